//! Finds the targets that may have come, gone or changed.
//!
//! It compares each table's entities with a copy. Unlike observers, that costs a spawn nothing, and
//! sees every way in which an entity can enter or leave Bevy's query.

use bevy_animation::{AnimatedBy, AnimationTargetId};
use bevy_ecs::change_detection::{ContiguousRef, Tick};
use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;
use bevy_ecs::resource::IsResource;
use bevy_platform::collections::HashMap;

/// Rows are passed over in runs of this many, with no branch for each.
const RUN: usize = 256;

/// What Bevy's system plays.
pub type TargetQuery<'w, 's> = Query<
    'w,
    's,
    (Entity, Ref<'static, AnimationTargetId>, Ref<'static, AnimatedBy>),
    Without<IsResource>,
>;

#[derive(Default)]
pub struct Census {
    /// By the id of their table.
    rolls: HashMap<Option<u32>, Roll>,
    /// May list an entity twice, or one that is as it was.
    suspects: Vec<Entity>,
}

/// The targets in one table, as they were last seen.
#[derive(Default)]
struct Roll {
    entities: Vec<Entity>,
    is_called: bool,
}

impl Census {
    pub fn take(&mut self, targets: &TargetQuery, entities: &Entities) -> &[Entity] {
        let Self { rolls, suspects } = self;
        suspects.clear();
        if let Ok(tables) = targets.contiguous_iter() {
            for (present, ids, players) in tables {
                let Some(&first) = present.first() else { continue };
                let table =
                    entities.get_spawned(first).ok().map(|location| location.table_id.as_u32());
                rolls.entry(table).or_default().call(present, suspects);
                note_changed(present, &ids, suspects);
                note_changed(present, &players, suspects);
            }
        } else {
            // A disabling component is stored sparsely, so a table may hold targets and others.
            let mut present = Vec::new();
            for (entity, id, player) in targets {
                present.push(entity);
                suspects.extend((id.is_changed() || player.is_changed()).then_some(entity));
            }
            rolls.entry(None).or_default().call(&present, suspects);
        }
        rolls.retain(|_, roll| {
            if !roll.is_called {
                suspects.append(&mut roll.entities);
            }
            std::mem::take(&mut roll.is_called)
        });
        suspects
    }
}

impl Roll {
    fn call(&mut self, present: &[Entity], suspects: &mut Vec<Entity>) {
        self.is_called = true;
        let common = present.len().min(self.entities.len());
        suspects.extend(self.entities.drain(common..));
        for (before, now) in self.entities.chunks_mut(RUN).zip(present.chunks(RUN)) {
            let bits = before.iter().zip(now).map(|(a, b)| a.to_bits() ^ b.to_bits());
            if bits.fold(0, |all, bits| all | bits) != 0 {
                for (before, &now) in before.iter_mut().zip(now).filter(|(a, b)| *a != *b) {
                    suspects.extend([std::mem::replace(before, now), now]);
                }
            }
        }
        suspects.extend(&present[common..]);
        self.entities.extend(&present[common..]);
    }
}

fn note_changed<C>(entities: &[Entity], column: &ContiguousRef<C>, suspects: &mut Vec<Entity>) {
    let age = |tick: Tick| column.this_run_tick().get().wrapping_sub(tick.get());
    let is_new = |&tick: &Tick| age(tick) < age(column.last_run_tick());
    for (entities, ticks) in entities.chunks(RUN).zip(column.changed_ticks_slice().chunks(RUN)) {
        if ticks.iter().fold(false, |any, tick| any | is_new(tick)) {
            let rows = entities.iter().zip(ticks);
            suspects.extend(rows.filter(|(_, tick)| is_new(tick)).map(|(entity, _)| entity));
        }
    }
}
