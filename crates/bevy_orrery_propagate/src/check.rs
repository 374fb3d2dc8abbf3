//! The check that an engine agrees with its world, and its vital statistics.

use bevy_ecs::entity::EntityIndex;
use bevy_ecs::relationship::Relationship;
use bevy_ecs::world::World;

use crate::engine::Engine;
use crate::hearing::Interest;
use crate::plan::Kind;
use crate::rule::Propagate;
use crate::watch::has_nodes;

macro_rules! require {
    ($holds:expr, $($message:tt)+) => {
        if !$holds {
            return Err(format!($($message)+));
        }
    };
}

pub(crate) use require;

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
    /// The most jobs that a wave of the last pass was cut into.
    pub jobs: usize,
    /// Whether the last pass probed for changes, in place of scanning for them.
    pub probed: bool,
    /// Whether the next pass surveys all entities for edits.
    pub surveys: bool,
}

/// The size of the records of `P` in `world`.
pub fn stats<P: Propagate>(world: &World) -> Stats {
    world.get_resource::<Engine<P>>().map_or_else(Stats::default, |engine| {
        let waves = (0..).map_while(|wave| engine.plan.wave(wave)).map(<[_]>::len);
        Stats {
            bytes: engine.bytes(),
            blocks: waves.clone().sum(),
            waves: waves.filter(|&blocks| blocks > 0).count(),
            journal: engine.patch.journal.entries().len(),
            jobs: engine.history.most_jobs,
            probed: engine.history.probed,
            surveys: engine.hearing.needs_survey,
        }
    })
}

/// Checks, just after a pass, that the records agree with each other and with the world.
pub fn check<P: Propagate>(world: &World) -> Result<(), String> {
    let Engine { plan, ids, hearing, .. } =
        world.get_resource::<Engine<P>>().ok_or("there is no engine")?;
    if hearing.interest == Interest::FirstNode {
        require!(!has_nodes(world, ids), "the engine is dormant, but there are nodes");
        return Ok(());
    }
    let (forest, entities) = (plan.forest(), world.entities());
    for index in (0..entities.len().max(forest.len() as u32)).filter_map(EntityIndex::from_raw_u32)
    {
        let entity = entities.resolve_from_index(index);
        let link = world.get::<P::Link>(entity).map(Relationship::get);
        let parent = link.filter(|&up| entities.contains(up) && up.index_u32() < entities.len());
        let has_local = world.get::<P::Local>(entity).is_some();
        if index.index() as usize >= forest.len() {
            require!(parent.is_none() && !has_local, "{entity} has no record");
            continue;
        }
        let record = forest[index];
        let has = |id| world.get_entity(entity).is_ok_and(|it| it.contains_id(id));
        require!(
            record.parent == parent.map(|up| up.index())
                || ids.overriding_link.is_some_and(|link| has(link.id())),
            "{entity} has the wrong parent"
        );
        require!(has_local == (record.kind != Kind::Folder), "{entity} has the wrong kind");
    }
    plan.check(P::FOLDERS)
}
