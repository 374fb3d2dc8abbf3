//! Finds the targets that may have come, gone or changed.
//!
//! It compares each table's entities with a copy. Unlike observers, that costs a spawn nothing, and
//! sees every way in which an entity can enter or leave Bevy's query.

use bevy_animation::{AnimatedBy, AnimationTargetId};
use bevy_ecs::change_detection::ContiguousRef;
use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;
use bevy_ecs::resource::IsResource;
use bevy_orrery_ecs::{Ones, Window};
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
pub struct TargetChanges {
    /// By the id of their table.
    tables_seen: HashMap<Option<u32>, Seen>,
    /// May list an entity twice, or one that is as it was.
    suspects: Vec<Entity>,
}

/// The targets in one table, as they were last seen.
#[derive(Default)]
struct Seen {
    entities: Vec<Entity>,
    is_present: bool,
}

impl TargetChanges {
    pub fn find(&mut self, targets: &TargetQuery, entities: &Entities) -> &[Entity] {
        let Self { tables_seen, suspects } = self;
        suspects.clear();
        if let Ok(tables) = targets.contiguous_iter() {
            for (present, ids, players) in tables {
                let Some(&first) = present.first() else { continue };
                let table =
                    entities.get_spawned(first).ok().map(|location| location.table_id.as_u32());
                tables_seen.entry(table).or_default().compare(present, suspects);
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
            tables_seen.entry(None).or_default().compare(&present, suspects);
        }
        tables_seen.retain(|_, seen| {
            if !seen.is_present {
                suspects.append(&mut seen.entities);
            }
            std::mem::take(&mut seen.is_present)
        });
        suspects
    }
}

impl Seen {
    fn compare(&mut self, present: &[Entity], suspects: &mut Vec<Entity>) {
        self.is_present = true;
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
    let window = Window::new(Some(column.last_run_tick()), column.this_run_tick());
    for (entities, ticks) in entities.chunks(64).zip(column.changed_ticks_slice().chunks(64)) {
        suspects.extend(Ones(window.bits(ticks)).map(|row| entities[row]));
    }
}
