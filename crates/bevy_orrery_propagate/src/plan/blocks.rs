//! The blocks and their waves, and how nodes enter and leave them.

use bevy_ecs::entity::{Entity, EntityIndex};

use super::block::{Block, Edge, Header};
use super::marks::Marks;
use super::mask::BLOCK;
use super::place::{BlockId, INDEX_LIMIT, Place, Places, SlotId};
use super::slot::{Recipe, Slot, Source};
use crate::lists::{bytes_of, reserve_tightly};

#[derive(Default)]
pub(super) struct Wave {
    pub blocks: Vec<BlockId>,
    /// The block that takes newcomers.
    pub open: Option<BlockId>,
}

#[derive(Default)]
pub(super) struct Blocks {
    pub places: Places,
    pub waves: Vec<Wave>,
    pub headers: Vec<Header>,
    pub slots: Vec<[Slot; BLOCK]>,
    pub reach: Vec<[u8; BLOCK]>,
    pub marks: Marks,
    pub free: Vec<BlockId>,
    /// Blocks that lost a node since the last tidying.
    pub thinned: Vec<BlockId>,
    /// Slots that are used in a block.
    pub size: u32,
    /// Live slots in all.
    pub live: usize,
}

impl Blocks {
    pub fn new(size: usize) -> Self {
        Self { size: size.clamp(2, BLOCK) as u32, ..Self::default() }
    }

    #[inline(always)]
    pub fn get(&self, id: BlockId) -> Block<'_> {
        let id = id.index();
        Block { header: &self.headers[id], slots: &self.slots[id], reach: &self.reach[id] }
    }

    /// Takes `entity` out of the plan. The caller must do the same for all below it.
    #[inline]
    pub fn evict(&mut self, entity: EntityIndex) {
        if let Place::Slot(at) = self.places.get(entity) {
            self.headers[at.block.index()].live.remove(at.slot);
            self.live -= 1;
            if self.thinned.last() != Some(&at.block) {
                self.thinned.push(at.block);
            }
        }
        self.places.set(entity, Place::Pending);
    }

    pub fn room(&self, block: BlockId) -> u32 {
        self.size - self.headers[block.index()].used
    }

    /// A block with room for `need` nodes below `parent`: its own, or one of the next wave.
    pub fn block_below(&mut self, parent: Option<EntityIndex>, need: u32) -> BlockId {
        match self.places.slot(parent) {
            Some(at) if self.room(at.block) >= need => at.block,
            Some(at) => self.open_block(self.headers[at.block.index()].wave + 1, need),
            None => self.open_block(0, need),
        }
    }

    /// A block of `wave` with room for `need` more slots.
    pub fn open_block(&mut self, wave: u32, need: u32) -> BlockId {
        if self.waves.len() <= wave as usize {
            self.waves.resize_with(wave as usize + 1, Wave::default);
        }
        if let Some(open) = self.waves[wave as usize].open
            && self.room(open) >= need
        {
            return open;
        }
        let id = self.free.pop().unwrap_or_else(|| self.new_block());
        let (list, header) = (&mut self.waves[wave as usize], &mut self.headers[id.index()]);
        (header.wave, header.position) = (wave, list.blocks.len() as u32);
        list.blocks.push(id);
        *list.open.insert(id)
    }

    fn new_block(&mut self) -> BlockId {
        let count = self.headers.len() + 1;
        assert!(count <= INDEX_LIMIT as usize / BLOCK, "the plan has outgrown 2^31 slots");
        reserve_tightly(&mut self.headers, count);
        reserve_tightly(&mut self.slots, count);
        reserve_tightly(&mut self.reach, count);
        self.headers.push(Header::default());
        self.slots.push(std::array::from_fn(|_| Slot::of(Entity::PLACEHOLDER.index())));
        self.reach.push([0; BLOCK]);
        self.marks.add_block();
        BlockId(count as u32 - 1)
    }

    /// Starts a piece of `block` with a child of `parent`, which has a slot in that block or in an
    /// earlier wave.
    pub fn push_head(
        &mut self,
        block: BlockId,
        (entity, recipe): (EntityIndex, Recipe),
        parent: Option<EntityIndex>,
    ) -> SlotId {
        let source = match parent.zip(self.places.slot(parent)) {
            Some((_, at)) if at.block == block => Source::Inside(at.slot),
            Some((parent, at)) => self.import(block, parent, at),
            None => Source::Root,
        };
        debug_assert_eq!(source == Source::Root, parent.is_none());
        let at = self.push(block, (entity, recipe), source);
        let header = &mut self.headers[block.index()];
        header.heads.insert(at.slot);
        header.runs.forget();
        if let Source::Inside(_) = source {
            header.grafts.insert(at.slot);
        }
        at
    }

    /// Appends a node to `block`, which must have room.
    #[inline]
    pub fn push(
        &mut self,
        block: BlockId,
        (entity, recipe): (EntityIndex, Recipe),
        source: Source,
    ) -> SlotId {
        let header = &mut self.headers[block.index()];
        let at = SlotId { block, slot: header.used as u8 };
        self.slots[block.index()][header.used as usize] = Slot::new(entity, source, recipe);
        self.reach[block.index()][header.used as usize] = at.slot;
        if let Source::Inside(parent) = source {
            header.inner.insert(parent);
        }
        header.live.insert(at.slot);
        header.used += 1;
        self.live += 1;
        self.places.set(entity, Place::Slot(at));
        at
    }

    /// Works out how far each slot reaches, from `first` to the end of its block.
    pub fn close_pieces(&mut self, first: SlotId) {
        let id = first.block.index();
        let (header, slots, reach) = (&self.headers[id], &self.slots[id], &mut self.reach[id]);
        for at in (usize::from(first.slot) + 1..header.used as usize).rev() {
            if let Source::Inside(parent) = slots[at].source()
                && !header.heads.has(at as u8)
            {
                let parent = usize::from(parent);
                reach[parent] = reach[parent].max(reach[at]);
            }
        }
    }

    /// Makes the next slot of `block` depend on `parent`, whose slot is `at`.
    fn import(&mut self, block: BlockId, parent: EntityIndex, at: SlotId) -> Source {
        let parent_wave = self.headers[at.block.index()].wave;
        let header = &mut self.headers[block.index()];
        assert!(parent_wave < header.wave);
        if header.imports.last().is_none_or(|last| last.entity() != parent) {
            header.imports.push(Slot::of(parent));
        }
        let source = Source::Import((header.imports.len() - 1) as u8);
        let (slot, epoch) = (header.used as u8, header.epoch);
        match self.headers[at.block.index()].edges.last_mut() {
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
    pub fn add_edge(&mut self, block: BlockId, edge: Edge) {
        let mut edges = std::mem::take(&mut self.headers[block.index()].edges);
        if edges.len() == edges.capacity() {
            edges.retain(|edge| self.is_current(block, edge));
            edges.reserve(edges.len());
        }
        edges.push(edge);
        self.headers[block.index()].edges = edges;
    }

    pub fn is_current(&self, block: BlockId, edge: &Edge) -> bool {
        self.headers[block.index()].live.has(edge.from)
            && self.headers[edge.block.index()].epoch == edge.epoch
    }

    pub fn bytes(&self) -> usize {
        let lists = self.headers.iter().map(|h| bytes_of(&h.edges) + bytes_of(&h.imports));
        let waves = self.waves.iter().map(|wave| bytes_of(&wave.blocks));
        lists.chain(waves).sum::<usize>()
            + self.places.bytes()
            + bytes_of(&self.waves)
            + bytes_of(&self.headers)
            + bytes_of(&self.slots)
            + bytes_of(&self.reach)
            + self.marks.bytes()
            + bytes_of(&self.free)
            + bytes_of(&self.thinned)
    }
}
