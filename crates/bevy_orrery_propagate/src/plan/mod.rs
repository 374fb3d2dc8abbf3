//! The order in which a pass computes the nodes.
//!
//! The plan is a set of blocks, each in a *wave*. Two invariants make it sound to sweep the blocks
//! of one wave in parallel, and they hold whatever the world looks like:
//!
//! - An entity has at most one live slot, the one that its [`Place`] names.
//! - A slot's parent is an earlier live slot of its block, or has a slot in an earlier wave.

mod block;
mod layout;
mod marks;
mod place;
mod tidy;

use std::sync::atomic::Ordering::Relaxed;

pub(crate) use block::{Block, Body, Edge, SOURCES, Slot, Source};
pub(crate) use layout::Layout;
pub(crate) use place::{INDEX_LIMIT, LONE, Place, Places, SlotId};

use crate::forest::NONE;
use crate::journal::{bytes_of, reserve_tightly};
use crate::kernel::prefetch;
use crate::mask::BLOCK;
use marks::Marks;

#[derive(Default)]
pub(crate) struct Wave {
    pub blocks: Vec<u32>,
    /// The block that takes newcomers.
    open: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Plan {
    pub places: Places,
    pub waves: Vec<Wave>,
    pub blocks: Vec<Block>,
    pub bodies: Vec<Body>,
    pub marks: Marks,
    free: Vec<u32>,
    /// Blocks that lost a node since the last tidying.
    thinned: Vec<u32>,
    block_size: u32,
}

impl Plan {
    pub fn new(block_size: usize) -> Self {
        Self { block_size: block_size.clamp(2, BLOCK) as u32, ..Self::default() }
    }

    /// Takes `entity` out of the plan. The caller must do the same for all below it.
    #[inline]
    pub fn evict(&mut self, entity: u32) {
        if let Place::Slot(at) = self.places.get(entity) {
            self.blocks[at.block as usize].live.remove(at.slot);
            if self.thinned.last() != Some(&at.block) {
                self.thinned.push(at.block);
            }
        }
        self.places.set(entity, Place::Pending);
    }

    fn room(&self, block: u32) -> u32 {
        self.block_size - self.blocks[block as usize].used
    }

    /// A block of `wave` with room for `need` more slots.
    fn open_block(&mut self, wave: u32, need: u32) -> u32 {
        if self.waves.len() <= wave as usize {
            self.waves.resize_with(wave as usize + 1, Wave::default);
        }
        if let Some(open) = self.waves[wave as usize].open
            && self.room(open) >= need
        {
            return open;
        }
        let id = self.free.pop().unwrap_or_else(|| self.new_block());
        let list = &mut self.waves[wave as usize];
        let block = &mut self.blocks[id as usize];
        (block.wave, block.position) = (wave, list.blocks.len() as u32);
        list.blocks.push(id);
        list.open = Some(id);
        id
    }

    fn new_block(&mut self) -> u32 {
        let id = self.blocks.len();
        assert!(id * BLOCK < INDEX_LIMIT as usize, "the plan has outgrown 2^31 slots");
        reserve_tightly(&mut self.blocks, id + 1);
        reserve_tightly(&mut self.bodies, id + 1);
        self.blocks.push(Block::default());
        self.bodies.push(Body::default());
        self.marks.add_block();
        id as u32
    }

    /// Appends a node to `block`, which must have room.
    #[inline]
    fn push(&mut self, block: u32, entity: u32, source: Source, rare: bool) -> SlotId {
        let (head, body) = (&mut self.blocks[block as usize], &mut self.bodies[block as usize]);
        let index = head.used as usize;
        let at = SlotId { block, slot: index as u8 };
        body.slots[index] = Slot::new(entity, source, rare);
        body.parents[index] = at.slot;
        if let Source::Inside(parent) = source {
            body.parents[index] = parent;
            head.inner.insert(parent);
            if head.grafts.has(parent) {
                head.grafts.insert(at.slot);
            }
        }
        head.live.insert(at.slot);
        head.used += 1;
        self.places.set(entity, Place::Slot(at));
        at
    }

    /// Starts a piece with a child of `parent`, which is `NONE`, or has a slot in `block` or an earlier wave.
    fn push_under(&mut self, block: u32, entity: u32, parent: u32, rare: bool) -> SlotId {
        let source = match self.places.get(parent) {
            Place::Slot(at) if at.block == block => Source::Inside(at.slot),
            Place::Slot(at) => self.import(block, parent, at),
            _ => Source::Root,
        };
        debug_assert_eq!(source == Source::Root, parent == NONE);
        let at = self.push(block, entity, source, rare);
        let head = &mut self.blocks[block as usize];
        head.heads.insert(at.slot);
        if let Source::Inside(_) = source {
            head.grafts.insert(at.slot);
        }
        at
    }

    /// Makes the next slot of `block` depend on `parent`, whose slot is `at`.
    fn import(&mut self, block: u32, parent: u32, at: SlotId) -> Source {
        let parent_wave = self.blocks[at.block as usize].wave;
        let head = &mut self.blocks[block as usize];
        assert!(parent_wave < head.wave);
        if head.imports.last() != Some(&parent) {
            head.imports.push(parent);
        }
        let source = Source::Import((head.imports.len() - 1) as u8);
        let (slot, epoch) = (head.used as u8, head.epoch);
        match self.blocks[at.block as usize].edges.last_mut() {
            Some(edge)
                if (edge.block, edge.epoch, edge.from) == (block, epoch, at.slot)
                    && edge.last + 1 == slot =>
            {
                edge.last = slot;
            }
            _ => self
                .add_edge(at.block, Edge { block, epoch, from: at.slot, first: slot, last: slot }),
        }
        source
    }

    /// Void edges are dropped whenever the list is about to grow, which is O(1) an edge.
    fn add_edge(&mut self, block: u32, edge: Edge) {
        let mut edges = std::mem::take(&mut self.blocks[block as usize].edges);
        if edges.len() == edges.capacity() {
            edges.retain(|edge| self.is_current(block, edge));
            edges.reserve(edges.len());
        }
        edges.push(edge);
        self.blocks[block as usize].edges = edges;
    }

    /// Asks for what a sweep reads of `block` first.
    #[inline(always)]
    pub fn prefetch(&self, block: u32) {
        let head: *const Block = &self.blocks[block as usize];
        (0..size_of::<Block>()).step_by(64).for_each(|byte| prefetch(head.wrapping_byte_add(byte)));
        self.marks
            .lines(block)
            .filter(|(touched, _)| touched.load(Relaxed))
            .for_each(|(_, line)| prefetch(line));
    }

    /// Marks the children that `edge` leads to.
    #[inline(always)]
    pub fn follow(&self, &Edge { block, epoch, first, last, .. }: &Edge) {
        if self.blocks[block as usize].epoch == epoch {
            self.marks.mark_range(block, first, last);
        }
    }

    pub fn is_current(&self, block: u32, edge: &Edge) -> bool {
        self.blocks[block as usize].live.has(edge.from)
            && self.blocks[edge.block as usize].epoch == edge.epoch
    }

    pub fn bytes(&self) -> usize {
        let lists = self.blocks.iter().map(|b| bytes_of(&b.edges) + bytes_of(&b.imports));
        let waves = self.waves.iter().map(|wave| bytes_of(&wave.blocks));
        lists.chain(waves).sum::<usize>()
            + self.places.bytes()
            + bytes_of(&self.waves)
            + bytes_of(&self.blocks)
            + bytes_of(&self.bodies)
            + self.marks.bytes()
            + bytes_of(&self.free)
            + bytes_of(&self.thinned)
    }
}
