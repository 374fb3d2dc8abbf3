//! Reads whole columns. A `Changed` filter, or `Query::get`, takes several times as long.

use bevy_ecs::change_detection::{ContiguousRef, Tick};
use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;
use bevy_ecs::query::ArchetypeFilter;
use bevy_orrery_propagate::internals::prefetch;

/// How many ticks ahead their memory is asked for.
const AHEAD: usize = 1024;

pub(super) type Watched<'w, 's, C, F> = Query<'w, 's, (Entity, Ref<'static, C>), F>;

/// The rows that changed since the system last ran.
pub(super) fn changed<'a, C: Component, F: ArchetypeFilter>(
    query: &'a Watched<C, F>,
) -> Vec<(Entity, &'a C)> {
    changed_up_to(query, usize::MAX)
}

/// Like [`changed`], but it may stop once it has found more than `most`.
pub(super) fn changed_up_to<'a, C: Component, F: ArchetypeFilter>(
    query: &'a Watched<C, F>,
    most: usize,
) -> Vec<(Entity, &'a C)> {
    let Ok(tables) = query.contiguous_iter() else {
        // A disabling component in a sparse set rules out whole tables.
        let rows = query.iter().filter(|(_, value)| value.is_changed());
        return rows.map(|(entity, value)| (entity, value.into_inner())).collect();
    };
    let (mut found, mut rows) = (Vec::new(), Vec::new());
    for (entities, column) in tables {
        let first = column.last_run_tick().get().wrapping_add(1);
        let len = column.this_run_tick().get().wrapping_sub(column.last_run_tick().get());
        let is_new = |tick: &Tick| tick.get().wrapping_sub(first) < len;
        let (values, ticks) = ContiguousRef::split(column);
        if ticks.summary_tick_is_changed() == Some(false) {
            continue;
        }
        let (chunks, rest) = ticks.changed().as_chunks::<32>();
        for (start, ticks) in (0..).step_by(32).zip(chunks) {
            // The CPU's own prefetching stops at the end of each page.
            [0, 16]
                .into_iter()
                .for_each(|line| prefetch(ticks.as_ptr().wrapping_add(AHEAD + line)));
            let bit = |(row, tick)| if is_new(tick) { 1_u32 << row } else { 0 };
            let mut bits: u32 = ticks.iter().enumerate().map(bit).fold(0, |bits, bit| bits | bit);
            while bits != 0 {
                let row = start + bits.trailing_zeros() as usize;
                prefetch(&entities[row]);
                rows.push(row);
                bits &= bits - 1;
            }
            if found.len() + rows.len() > most {
                break;
            }
        }
        let rest = (chunks.len() * 32..).zip(rest).filter(|(_, tick)| is_new(tick));
        let rows = rows.drain(..).chain(rest.map(|(row, _)| row));
        found.extend(rows.map(|row| (entities[row], &values[row])));
    }
    found
}

/// What gives the value of any entity that `query` has, unless it cannot be read by whole tables.
pub(super) fn reader<'a, C: Component, F: ArchetypeFilter>(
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
