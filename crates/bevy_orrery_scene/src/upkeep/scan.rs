//! Finds the rows that changed. A `Changed` filter takes several times as long.

use bevy_ecs::change_detection::{ContiguousRef, Tick};
use bevy_ecs::prelude::*;
use bevy_ecs::query::ArchetypeFilter;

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
    let mut found = Vec::new();
    for (entities, column) in tables {
        let first = column.last_run_tick().get().wrapping_add(1);
        let len = column.this_run_tick().get().wrapping_sub(column.last_run_tick().get());
        let is_new = |tick: &Tick| tick.get().wrapping_sub(first) < len;
        let (values, ticks) = ContiguousRef::split(column);
        if ticks.summary_tick_is_changed() == Some(false) {
            continue;
        }
        for (chunk, ticks) in ticks.changed().chunks(32).enumerate() {
            let bit = |(row, tick)| u32::from(is_new(tick)) << row;
            let mut rows = ticks.iter().enumerate().map(bit).fold(0, |rows, bit| rows | bit);
            while rows != 0 {
                let row = chunk * 32 + rows.trailing_zeros() as usize;
                found.push((entities[row], &values[row]));
                rows &= rows - 1;
            }
            if found.len() > most {
                return found;
            }
        }
    }
    found
}
