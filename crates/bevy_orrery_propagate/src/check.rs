//! The checker of the engine's invariants, and its vital statistics.

use bevy_ecs::relationship::Relationship;
use bevy_ecs::world::World;

use crate::engine::Engine;
use crate::forest::{Forest, Kind, NONE};
use crate::plan::{Place, Plan, SlotId, Source};
use crate::raw::entity_at;
use crate::rule::{Folders, Propagate};

macro_rules! require {
    ($holds:expr, $($message:tt)+) => {
        if !$holds {
            return Err(format!($($message)+));
        }
    };
}

/// The size of an engine's records.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stats {
    /// Heap memory held.
    pub bytes: usize,
    /// Blocks in use.
    pub blocks: usize,
    /// Waves that have a block.
    pub waves: usize,
    /// Entries in the journal.
    pub journal: usize,
}

/// The size of the records of `P` in `world`.
pub fn stats<P: Propagate>(world: &World) -> Stats {
    world.get_resource::<Engine<P>>().map_or_else(Stats::default, |engine| {
        let waves = engine.records.plan.waves.iter().map(|wave| wave.blocks.len());
        Stats {
            bytes: engine.bytes(),
            blocks: waves.clone().sum(),
            waves: waves.filter(|&blocks| blocks > 0).count(),
            journal: engine.records.journal.entries().len(),
        }
    })
}

/// Checks, just after a pass, that the records agree with each other and with the world.
pub fn check<P: Propagate>(world: &World) -> Result<(), String> {
    let engine = world.get_resource::<Engine<P>>().ok_or("there is no engine")?;
    let (forest, plan) = (&engine.records.forest, &engine.records.plan);
    check_links::<P>(world, forest)?;
    for index in 0..forest.len() as u32 {
        check_place(forest, plan, index, P::FOLDERS)
            .map_err(|why| format!("entity {index}: {why}"))?;
    }
    check_blocks(plan)
}

fn check_links<P: Propagate>(world: &World, forest: &Forest) -> Result<(), String> {
    let mut listed = 0;
    for index in 0..world.entities().len().max(forest.len() as u32) {
        let entity = entity_at(world.entities(), index);
        let link = world.get::<P::Link>(entity).map(Relationship::get);
        let parent = link
            .filter(|&p| world.entities().contains(p) && p.index_u32() < world.entities().len())
            .map_or(NONE, |p| p.index_u32());
        let has_local = world.get::<P::Local>(entity).is_some();
        if index as usize >= forest.len() {
            require!(parent == NONE && !has_local, "{entity} has no record");
            continue;
        }
        let record = forest[index];
        require!(record.parent == parent, "{entity} has the wrong parent");
        require!(has_local == (record.kind != Kind::Folder), "{entity} has the wrong kind");
        let children: Vec<_> = forest.children(index).take(forest.len() + 1).collect();
        for (position, &child) in children.iter().enumerate() {
            let previous = children[(position + children.len() - 1) % children.len()];
            require!(forest[child].parent == index, "{entity} lists a stranger");
            require!(forest[child].previous == previous, "the list of {entity} is torn");
        }
        listed += children.len() as i64 - i64::from(parent != NONE);
    }
    require!(listed == 0, "a child is missing from its parent's list");
    Ok(())
}

fn check_place(forest: &Forest, plan: &Plan, index: u32, folders: Folders) -> Result<(), String> {
    let record = forest[index];
    let (place, above) = (plan.places.get(index), plan.places.get(record.parent));
    let is_node = matches!(record.kind, Kind::Plain | Kind::Modified);
    let anchor = match above {
        Place::Folder { anchor } => anchor,
        _ => record.parent,
    };
    let is_reached = match above {
        Place::Slot(_) | Place::Lone => true,
        Place::Folder { .. } => record.parent == NONE || folders == Folders::Transparent,
        Place::Pending | Place::Stranded | Place::Skipped => false,
    };
    match place {
        Place::Pending => require!(false, "it was left pending"),
        Place::Stranded => require!(above == Place::Stranded, "it is stranded for no reason"),
        Place::Skipped => require!(
            folders == Folders::Opaque && !(is_node && is_reached),
            "it is skipped for no reason"
        ),
        Place::Folder { anchor: own } => {
            require!(!is_node && is_reached && own == anchor, "it is a wrong folder");
        }
        Place::Lone => require!(is_node && is_reached && anchor == NONE, "it is not lone"),
        Place::Slot(at) => {
            require!(is_node && is_reached, "it should have no slot");
            check_slot(plan, index, at, anchor)?;
        }
    }
    Ok(())
}

fn check_slot(plan: &Plan, index: u32, at: SlotId, anchor: u32) -> Result<(), String> {
    let (block, body) = (&plan.blocks[at.block as usize], &plan.bodies[at.block as usize]);
    let slot = &body.slots[usize::from(at.slot)];
    require!(block.live.has(at.slot) && slot.entity == index, "its slot is not its own");
    let mut inside = at.slot;
    match (slot.source(), plan.places.get(anchor)) {
        (Source::Root, _) if anchor == NONE => {}
        (Source::Inside(parent), Place::Slot(up)) => {
            require!(
                up == SlotId { slot: parent, ..at } && parent < at.slot,
                "its parent is not ahead"
            );
            require!(block.inner.has(parent), "its parent does not spread");
            let same_piece = !(parent + 1..=at.slot).any(|slot| block.heads.has(slot));
            require!(same_piece || block.grafts.has(at.slot), "it is a graft, unnoticed");
            require!(same_piece || block.heads.has(at.slot), "it is not below its piece's head");
            inside = parent;
        }
        (Source::Import(position), Place::Slot(up)) => {
            let upper = &plan.blocks[up.block as usize];
            require!(block.imports[usize::from(position)] == anchor, "it imports a stranger");
            require!(upper.wave < block.wave, "its parent is not in an earlier wave");
            let wakes = upper.edges.iter().any(|edge| {
                (edge.from, edge.block, edge.epoch) == (up.slot, at.block, block.epoch)
                    && (edge.first..=edge.last).contains(&at.slot)
            });
            require!(wakes, "no edge leads to it");
        }
        _ => require!(false, "its source is wrong"),
    }
    require!(inside != at.slot || block.heads.has(at.slot), "it should head a piece");
    require!(body.parents[usize::from(at.slot)] == inside, "its two parents differ");
    Ok(())
}

fn check_blocks(plan: &Plan) -> Result<(), String> {
    for (id, (block, body)) in (0..).zip(plan.blocks.iter().zip(&plan.bodies)) {
        require!(!plan.marks.any_in(id), "block {id} is still marked");
        let listed =
            plan.waves[block.wave as usize].blocks.get(block.position as usize) == Some(&id);
        require!(listed == (block.used > 0), "block {id} is wrongly listed");
        for slot in block.live.iter() {
            let place = plan.places.get(body.slots[usize::from(slot)].entity);
            require!(place == Place::Slot(SlotId { block: id, slot }), "block {id} holds a stray");
        }
    }
    Ok(())
}
