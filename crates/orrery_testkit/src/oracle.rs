//! What a pass must give, by plain recursion.

use bevy_ecs::prelude::*;
use bevy_ecs::relationship::Relationship;
use bevy_orrery_propagate::testing::{Tuning, check, tune};
use bevy_orrery_propagate::{Folders, Propagate, propagate_world};

use crate::edits::{Global, Link, Local};
use crate::{Edit, Editor, Subject};

/// The entity is on or below a cycle, or an opaque folder.
struct LeftAlone;

/// The value that `entity` hands to its children. More than `fuel` ancestors mean a cycle.
fn value<S: Subject>(
    world: &World,
    entity: Entity,
    fuel: usize,
) -> Result<Option<Global<S>>, LeftAlone> {
    let node = world.entity(entity);
    let (has_local, has_global) = (node.contains::<Local<S>>(), node.contains::<Global<S>>());
    if fuel == 0 || S::Rule::FOLDERS == Folders::Opaque && !(has_local && has_global) {
        return Err(LeftAlone);
    }
    let parent = node.get::<Link<S>>().map(Relationship::get);
    let above = match parent.filter(|&parent| world.get_entity(parent).is_ok()) {
        Some(parent) => value::<S>(world, parent, fuel - 1)?,
        None => None,
    };
    Ok(if has_local { Some(S::expected(above.as_ref(), node)) } else { above })
}

/// Runs a pass, and checks the value and the change flag of each of `entities`.
pub fn checked_pass<S: Subject>(world: &mut World, entities: &[Entity]) {
    let before: Vec<_> = entities.iter().map(|&e| world.get::<Global<S>>(e).cloned()).collect();
    world.clear_trackers();
    propagate_world::<S::Rule>(world);
    check::<S::Rule>(world).unwrap();
    for (&entity, before) in entities.iter().zip(before) {
        let Some(before) = before else { continue };
        let expected = match value::<S>(world, entity, entities.len() + 1) {
            Ok(Some(value)) if world.entity(entity).contains::<Local<S>>() => value,
            _ => before.clone(),
        };
        let found = world.entity(entity).get_ref::<Global<S>>().unwrap();
        // The debug form tells -0 from 0 and is the same for all NaNs.
        let [before, expected, value] = [&before, &expected, &*found].map(|v| format!("{v:?}"));
        assert_eq!(value, expected, "the value of {entity}");
        assert_eq!(found.is_changed(), before != expected, "the flag of {entity}");
    }
}

/// Plays a script, and checks every pass. The engine comes in only at the first.
pub fn play<S: Subject>(tuning: Tuning, script: &[(Edit, u64)]) {
    let mut world = World::new();
    let mut editor = Editor::<S>::new(&mut world);
    let mut tuning = Some(tuning);
    for &(edit, seed) in script.iter().chain([&(Edit::Pass, 0)]) {
        editor.apply(&mut world, edit, seed);
        if edit == Edit::Pass {
            tuning.take().into_iter().for_each(|tuning| tune::<S::Rule>(&mut world, tuning));
            checked_pass::<S>(&mut world, &editor.entities);
        }
    }
}
