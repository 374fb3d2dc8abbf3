//! Reads whole columns of a query. A `Changed` filter, or `Query::get`, takes several times as long.

use std::ops::ControlFlow;

use bevy_ecs::change_detection::{ContiguousRef, Tick};
use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;
use bevy_ecs::query::ArchetypeFilter;
use fearless_simd::{Level, dispatch};

use crate::prefetch::prefetch;
use crate::{Ones, Unfiltered, Window};

/// How many changed rows are gathered before their entities are read, so that the misses overlap.
const BATCH: usize = 64;

/// A query whose changes can be scanned for.
pub type Watched<'w, 's, C, F = Unfiltered> = Query<'w, 's, (Entity, Ref<'static, C>), F>;

/// Calls `each` with the rows that changed after `since`. `None` means since the system last ran,
/// which is also the earliest that `since` may be.
pub fn for_each_changed<'a, C: Component, F: ArchetypeFilter>(
    query: &'a Watched<C, F>,
    since: Option<Tick>,
    mut each: impl FnMut(Entity, &'a C),
) {
    let _ = scan(query, since, |entity, value| {
        each(entity, value);
        ControlFlow::Continue(())
    });
}

/// The rows that changed since the system last ran.
pub fn changed<'a, C: Component, F: ArchetypeFilter>(
    query: &'a Watched<C, F>,
) -> Vec<(Entity, &'a C)> {
    changed_up_to(query, usize::MAX)
}

/// Like [`changed`], but it stops once it has found more than `most`.
pub fn changed_up_to<'a, C: Component, F: ArchetypeFilter>(
    query: &'a Watched<C, F>,
    most: usize,
) -> Vec<(Entity, &'a C)> {
    let mut found = Vec::new();
    let _ = scan(query, None, |entity, value| {
        found.push((entity, value));
        if found.len() > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    found
}

#[inline]
fn scan<'a, C: Component, F: ArchetypeFilter>(
    query: &'a Watched<C, F>,
    since: Option<Tick>,
    mut each: impl FnMut(Entity, &'a C) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let Ok(tables) = query.contiguous_iter() else {
        // A disabling component in a sparse set rules out whole tables.
        let is_new = |it: &Ref<C>| since.map_or(it.is_changed(), |at| it.is_changed_after(at));
        let mut rows = query.iter().filter(|(_, value)| is_new(value));
        return rows.try_for_each(|(entity, value)| each(entity, value.into_inner()));
    };
    for (entities, column) in tables {
        let (values, ticks) = ContiguousRef::split(column);
        if ticks.summary_tick_is_changed() == Some(false) {
            continue;
        }
        let window = Window::new(since.or(Some(ticks.last_run())), ticks.this_run());
        let (mut rows, mut next) = ([0; BATCH + 64], 0);
        while next < entities.len() {
            for &row in gather(window, ticks.changed(), entities, &mut next, &mut rows) {
                each(entities[row as usize], &values[row as usize])?;
            }
        }
    }
    ControlFlow::Continue(())
}

/// Lists a batch of the changed rows from `next` on, and moves `next` past them.
fn gather<'a>(
    window: Window,
    ticks: &[Tick],
    entities: &[Entity],
    next: &mut usize,
    rows: &'a mut [u32; BATCH + 64],
) -> &'a [u32] {
    let (mut first, mut len) = (*next, 0);
    dispatch!(Level::new(), _ => {
        for ticks in ticks[first..].chunks(64) {
            for row in Ones(window.bits(ticks)).map(|bit| first + bit) {
                prefetch(&entities[row]);
                rows[len] = row as u32;
                len += 1;
            }
            first += 64;
            if len >= BATCH {
                break;
            }
        }
    });
    *next = first;
    &rows[..len]
}

/// What gives the value of any entity that `query` has, unless it cannot be read by whole tables.
pub fn reader<'a, C: Component, F: ArchetypeFilter>(
    query: &'a Watched<C, F>,
    all: &'a Entities,
) -> Option<impl Fn(Entity) -> Option<&'a C> + Sync> {
    let mut by_table: Vec<&[C]> = Vec::new();
    for (entities, column) in query.contiguous_iter().ok()? {
        if let Some(at) = entities.first().and_then(|&first| all.get_spawned(first).ok()) {
            by_table.resize(by_table.len().max(at.table_id.as_usize() + 1), &[]);
            by_table[at.table_id.as_usize()] = column.into_inner();
        }
    }
    Some(move |entity| {
        let at = all.get_spawned(entity).ok()?;
        by_table.get(at.table_id.as_usize())?.get(at.table_row.index())
    })
}
