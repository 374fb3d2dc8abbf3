//! Keeps the blocks at least half full as nodes leave them.

use std::sync::atomic::Ordering::Relaxed;

use super::{Edge, Plan, Source};
use crate::forest::NONE;
use crate::journal::recycle;
use crate::mask::{BLOCK, Mask};

impl Plan {
    /// Empties each block that has become more than half holes. Its nodes move within their wave,
    /// so nothing below them has to move, and each eviction pays for at most one move.
    ///
    /// No slot may be marked yet.
    pub fn tidy(&mut self) {
        while let Some(id) = self.thinned.pop() {
            let block = &self.blocks[id as usize];
            let live = block.live.len() as u32;
            let released = block.used == 0;
            if !released && (live == 0 || (block.used - live) * 2 > self.block_size) {
                let wave = &mut self.waves[block.wave as usize];
                wave.open.take_if(|open| *open == id);
                if live > 0 {
                    self.move_nodes(id, live);
                }
                self.release(id);
            }
        }
        recycle(&mut self.thinned);
    }

    fn move_nodes(&mut self, from: u32, count: u32) {
        let old = from as usize;
        let to = self.open_block(self.blocks[old].wave, count);
        let mut moved = [0; BLOCK];
        for index in self.blocks[old].live.iter().map(usize::from) {
            let slot = &self.bodies[old].slots[index];
            let (entity, rare) = (slot.entity, slot.is_rare());
            let (table, row) = (slot.table.load(Relaxed), slot.row.load(Relaxed));
            let at = match slot.source() {
                Source::Root => self.push_under(to, entity, NONE, rare),
                Source::Inside(parent) if self.blocks[old].heads.has(index as u8) => {
                    let parent = self.bodies[old].slots[usize::from(parent)].entity;
                    self.push_under(to, entity, parent, rare)
                }
                Source::Inside(parent) => {
                    self.push(to, entity, Source::Inside(moved[usize::from(parent)]), rare)
                }
                Source::Import(position) => {
                    let parent = self.blocks[old].imports[usize::from(position)];
                    self.push_under(to, entity, parent, rare)
                }
            };
            let slot = &mut self.bodies[to as usize].slots[usize::from(at.slot)];
            (slot.table, slot.row) = (table.into(), row.into());
            moved[index] = at.slot;
        }
        for index in 0..self.blocks[old].edges.len() {
            let edge = self.blocks[old].edges[index];
            if self.is_current(from, &edge) {
                self.add_edge(to, Edge { from: moved[usize::from(edge.from)], ..edge });
            }
        }
    }

    fn release(&mut self, id: u32) {
        let block = &mut self.blocks[id as usize];
        [block.live, block.inner, block.heads, block.grafts] = [Mask::default(); 4];
        block.used = 0;
        (block.edges, block.imports) = (Vec::new(), Vec::new());
        block.epoch = block.epoch.wrapping_add(1);
        let (list, position) = (&mut self.waves[block.wave as usize].blocks, block.position);
        list.swap_remove(position as usize);
        if let Some(&swapped) = list.get(position as usize) {
            self.blocks[swapped as usize].position = position;
        }
        self.free.push(id);
    }
}
