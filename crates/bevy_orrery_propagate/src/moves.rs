//! Hands on which nodes a pass recomputed, so that readers of the globals need not scan their ticks.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::{Entities, EntityIndex};
use bevy_ecs::prelude::*;
use bevy_ecs::query::ArchetypeFilter;
use bevy_ecs::system::{SystemChangeTick, SystemParam};
use bevy_orrery_ecs::{Summaries, Watched, Window, changed_up_to};

use crate::engine::Engine;
use crate::lists::bytes_of;
use crate::rule::Propagate;

/// How many ticks are scanned in the time that one listed entity is looked up.
const TICKS_PER_LOOK_UP: usize = 256;

/// The nodes that the last pass recomputed, while they are so few that a list beats a scan.
#[derive(Default)]
pub(crate) struct MoveLog {
    /// The first reader sets it. Until then a pass lists nothing.
    is_wanted: AtomicBool,
    /// Whether `nodes` has all whose global changed after `since`, up to the end of the pass.
    is_whole: AtomicBool,
    nodes: Mutex<Vec<EntityIndex>>,
    since: Tick,
    most: usize,
}

impl MoveLog {
    /// Starts a pass over so many `rows`. `clean_since` gives the last pass, if nothing has written a global since.
    pub fn start(
        &mut self,
        rows: impl FnOnce() -> usize,
        clean_since: impl FnOnce() -> Option<Tick>,
    ) {
        let since = self.is_wanted.get_mut().then(clean_since).flatten();
        *self.is_whole.get_mut() = since.is_some();
        if let Some(since) = since {
            (self.since, self.most) = (since, rows() / TICKS_PER_LOOK_UP + 4);
            let nodes = self.nodes.get_mut().unwrap_or_else(PoisonError::into_inner);
            nodes.clear();
            nodes.reserve(self.most);
        }
    }

    /// Lets `list` add about `count` nodes, unless they are too many.
    #[inline(always)]
    pub fn add(&self, count: usize, list: impl FnOnce(&mut Vec<EntityIndex>)) {
        if count > 0 && self.is_whole.load(Relaxed) {
            let mut nodes = self.nodes.lock().unwrap_or_else(PoisonError::into_inner);
            match nodes.len() + count <= self.most {
                true => list(&mut nodes),
                false => self.is_whole.store(false, Relaxed),
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.nodes.lock().map_or(0, |nodes| bytes_of(&nodes))
    }
}

/// Finds the globals of `P` that changed since the system last ran.
#[derive(SystemParam)]
pub struct Moves<'w, 's, P: Propagate> {
    engine: Option<Res<'w, Engine<P>>>,
    summaries: Summaries<'w, 's, <P as Propagate>::Global>,
    entities: &'w Entities,
    ticks: SystemChangeTick,
}

impl<P: Propagate> Moves<'_, '_, P> {
    /// The rows of `query` that changed. It may stop once it has more than `most`.
    pub fn up_to<'a, F: ArchetypeFilter>(
        &self,
        query: &'a Watched<P::Global, F>,
        most: usize,
    ) -> Vec<(Entity, &'a P::Global)> {
        let Some(nodes) = self.listed() else { return changed_up_to(query, most) };
        let rows = nodes
            .into_iter()
            .filter_map(|node| query.get(self.entities.resolve_from_index(node)).ok());
        rows.filter(|(_, global)| global.is_changed())
            .map(|(node, global)| (node, global.into_inner()))
            .collect()
    }

    /// The last pass's list, if only that pass has written a global since the system last ran.
    pub fn listed(&self) -> Option<Vec<EntityIndex>> {
        let Engine { moves, last_run, .. } = &**self.engine.as_ref()?;
        moves.is_wanted.store(true, Relaxed);
        let (last_read, now) = (self.ticks.last_run(), self.ticks.this_run());
        let is_whole = moves.is_whole.load(Relaxed)
            && !Window::new(Some(last_read), now).holds(moves.since)
            && !self.summaries.may_have_changed(Window::new(*last_run, now));
        let mut nodes = moves.nodes.lock().ok().filter(|_| is_whole)?.clone();
        // Threads list them in any order.
        nodes.sort_unstable_by_key(|node| node.index());
        nodes.dedup();
        Some(nodes)
    }
}
