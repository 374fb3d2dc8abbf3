//! Keeps the blocks at least half full as nodes leave them.

use super::block::{Edge, Header};
use super::blocks::Blocks;
use super::mask::BLOCK;
use super::place::{BlockId, SlotId};
use super::slot::Source;
use crate::lists::recycle;

impl Blocks {
    /// Empties each block that has become more than half holes. Its nodes move within their wave,
    /// so nothing below them has to move, and each eviction pays for at most one move.
    ///
    /// No slot may be marked yet.
    pub fn tidy(&mut self) {
        while let Some(id) = self.thinned.pop() {
            let header = &self.headers[id.index()];
            let live = header.live.len() as u32;
            let released = header.used == 0;
            if !released && (live == 0 || (header.used - live) * 2 > self.size) {
                self.waves[header.wave as usize].open.take_if(|open| *open == id);
                if live > 0 {
                    self.move_nodes(id, live);
                }
                self.release(id);
            }
        }
        recycle(&mut self.thinned);
    }

    fn move_nodes(&mut self, from: BlockId, count: u32) {
        let to = self.open_block(self.headers[from.index()].wave, count);
        let first = SlotId { block: to, slot: self.headers[to.index()].used as u8 };
        let mut moved = [0; BLOCK];
        for old in self.headers[from.index()].live.iter() {
            let block = self.get(from);
            let slot = &block.slots()[usize::from(old)];
            let (node, hint) = ((slot.entity(), slot.recipe()), slot.hint());
            let at = match slot.source() {
                Source::Root => self.push_head(to, node, None),
                Source::Import(position) => {
                    let parent = block.imports()[usize::from(position)].entity();
                    self.push_head(to, node, Some(parent))
                }
                Source::Inside(parent) if block.header.heads.has(old) => {
                    self.push_head(to, node, Some(block.slots()[usize::from(parent)].entity()))
                }
                Source::Inside(parent) => {
                    self.push(to, node, Source::Inside(moved[usize::from(parent)]))
                }
            };
            self.slots[to.index()][usize::from(at.slot)].set_hint(hint);
            moved[usize::from(old)] = at.slot;
        }
        self.close_pieces(first);
        self.live -= count as usize;
        for edge in std::mem::take(&mut self.headers[from.index()].edges) {
            if self.is_current(from, &edge) {
                self.add_edge(to, Edge { from: moved[usize::from(edge.from)], ..edge });
            }
        }
    }

    fn release(&mut self, id: BlockId) {
        let header = &mut self.headers[id.index()];
        let (list, position) = (&mut self.waves[header.wave as usize].blocks, header.position);
        *header = Header { epoch: header.epoch.wrapping_add(1), ..Header::default() };
        list.swap_remove(position as usize);
        if let Some(swapped) = list.get(position as usize) {
            self.headers[swapped.index()].position = position;
        }
        self.free.push(id);
    }
}
