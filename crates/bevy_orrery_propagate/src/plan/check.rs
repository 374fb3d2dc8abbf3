//! The checker of the plan's invariants.

use bevy_ecs::entity::EntityIndex;

use super::place::SlotId;
use super::{BlockId, Place, Plan, Source, Touched};
use crate::check::require;
use crate::rule::Folders;

impl Plan {
    /// Checks, just after a pass, that the blocks agree with each other and with the forest.
    pub fn check(&self, folders: Folders) -> Result<(), String> {
        let mut listed = 0;
        for entity in (0..self.forest.len() as u32).filter_map(EntityIndex::from_raw_u32) {
            let named = |why| format!("entity {entity}: {why}");
            listed += self.check_children(entity).map_err(named)? as i64;
            listed -= i64::from(self.forest[entity].parent.is_some());
            self.check_place(entity, folders).map_err(named)?;
        }
        require!(listed == 0, "a child is missing from its parent's list");
        self.check_blocks()
    }

    fn check_children(&self, entity: EntityIndex) -> Result<usize, String> {
        let forest = &self.forest;
        let children: Vec<_> = forest.children(entity).take(forest.len() + 1).collect();
        for (position, &child) in children.iter().enumerate() {
            let previous = children[(position + children.len() - 1) % children.len()];
            require!(forest[child].parent == Some(entity), "it lists a stranger");
            require!(forest[child].previous == Some(previous), "its list is torn");
        }
        Ok(children.len())
    }

    fn check_place(&self, entity: EntityIndex, folders: Folders) -> Result<(), String> {
        let record = self.forest[entity];
        let above = record.parent.map(|parent| self.places().get(parent));
        let is_node = record.kind.is_written();
        let (anchor, is_reached) = match above {
            None | Some(Place::Slot(_) | Place::Lone) => (record.parent, true),
            Some(Place::Folder { anchor }) => (anchor, folders == Folders::Transparent),
            Some(Place::Pending | Place::Cyclic | Place::Skipped) => (None, false),
        };
        match self.places().get(entity) {
            Place::Pending => require!(false, "it was left pending"),
            Place::Cyclic => require!(above == Some(Place::Cyclic), "it is cyclic for no reason"),
            Place::Skipped => require!(
                folders == Folders::Opaque && !(is_node && is_reached),
                "it is skipped for no reason"
            ),
            Place::Folder { anchor: own } => {
                require!(!is_node && is_reached && own == anchor, "it is a wrong folder");
            }
            Place::Lone => require!(record.is_unlinked(), "it is not lone"),
            Place::Slot(at) => {
                require!(is_node && is_reached, "it should have no slot");
                self.check_slot(entity, at, anchor)?;
            }
        }
        Ok(())
    }

    fn check_slot(
        &self,
        entity: EntityIndex,
        at: SlotId,
        anchor: Option<EntityIndex>,
    ) -> Result<(), String> {
        let block = self.block(at.block);
        let (header, slot) = (block.header, &block.slots()[usize::from(at.slot)]);
        require!(header.live.has(at.slot) && slot.entity() == entity, "its slot is not its own");
        let is_head = header.heads.has(at.slot);
        match (slot.source(), self.places().slot(anchor)) {
            (Source::Root, _) if anchor.is_none() && is_head => {}
            (Source::Inside(parent), Some(up)) => {
                let is_ahead = up == SlotId { slot: parent, ..at } && parent < at.slot;
                require!(is_ahead && header.inner.has(parent), "its parent is not ahead");
                require!(is_head == header.grafts.has(at.slot), "it is a graft, unnoticed");
            }
            (Source::Import(position), Some(up)) if is_head => {
                let upper = self.block(up.block).header;
                let import = header.imports[usize::from(position)].entity();
                require!(Some(import) == anchor, "it imports a stranger");
                require!(upper.wave < header.wave, "its parent is not in an earlier wave");
                let wakes = upper.edges.iter().any(|edge| {
                    (edge.from, edge.block, edge.epoch) == (up.slot, at.block, header.epoch)
                        && (edge.first..=edge.last).contains(&at.slot)
                });
                require!(wakes, "no edge leads to it");
            }
            _ => require!(false, "its source is wrong"),
        }
        // It reaches the later slots that hang, within its piece, from it or from one it reaches.
        let reach = block.reach[usize::from(at.slot)];
        for later in header.live.iter().filter(|&later| later > at.slot) {
            let hangs = matches!(
                block.slots()[usize::from(later)].source(),
                Source::Inside(up) if (at.slot..=reach).contains(&up) && !header.heads.has(later)
            );
            require!(hangs == (later <= reach), "its reach is wrong");
        }
        Ok(())
    }

    fn check_blocks(&self) -> Result<(), String> {
        let mut live = 0;
        for id in (0..self.block_count() as u32).map(BlockId) {
            let block = self.block(id);
            require!(self.marks().take_touched(id) == Touched::default(), "{id:?} is still marked");
            let wave = self.wave(block.header.wave as usize).unwrap_or_default();
            let listed = wave.get(block.header.position as usize) == Some(&id);
            require!(listed == (block.header.used > 0), "{id:?} is wrongly listed");
            for slot in block.header.live.iter() {
                let place = self.places().get(block.slots()[usize::from(slot)].entity());
                require!(place == Place::Slot(SlotId { block: id, slot }), "{id:?} holds a stray");
                live += 1;
            }
        }
        require!(live == self.len(), "the live slots are miscounted");
        Ok(())
    }
}
