//! Takes out of a restored scene what it did not have.
//!
//! Only entities that were spawned after the scene was stored are despawned. An older one holds data that no
//! snapshot may have, so it is just taken out from below the scene's nodes.

use bevy_ecs::entity::EntityIndexSet;
use bevy_ecs::prelude::*;
use bevy_orrery_scene::SharedRoot;

use super::context::Context;
use super::structure::{is_node, tops};
use crate::prelude::*;

/// Takes the older entities out from below the scene's `nodes`, where they stand. Returns the newer ones, which are
/// to be despawned once no node is below them any more.
pub(super) fn sort_out(
    world: &mut World,
    context: &Context,
    nodes: &EntityIndexSet,
) -> Vec<Entity> {
    let children = |world: &World, node| {
        Vec::from_iter(world.get::<Children>(node).into_iter().flat_map(|it| it.iter()))
    };
    // Each comes with whether its parent is of the scene or is to be despawned.
    let below = nodes.iter().flat_map(|&node| children(world, node)).map(|it| (it, true));
    let tops = context.is_whole.then(|| tops(world)).into_iter().flatten();
    // A shared subtree goes by itself, once the program has no reference to it.
    let tops = tops.filter(|&top| world.get::<SharedRoot>(top).is_none()).map(|it| (it, false));
    let mut waiting: Vec<_> = below.chain(tops).collect();
    let (mut older, mut newer) = (Vec::new(), Vec::new());
    while let Some((entity, must_leave)) = waiting.pop() {
        let Some(it) = world.get_entity(entity).ok().filter(|_| !nodes.contains(&entity)) else {
            continue;
        };
        let is_new = context.is_older_than(world, it);
        // A hierarchy with no node in it, such as that of a user interface, is no part of a scene.
        let has_node = || {
            world.depth_first(entity).is_ok_and(|mut all| {
                all.any(|it| world.get_entity(it).is_ok_and(|it| is_node(&it)))
            })
        };
        let goes = is_new && (must_leave || has_node());
        newer.extend(goes.then_some(entity));
        older.extend((!is_new && must_leave).then_some(entity));
        if goes || !is_new && context.is_whole {
            waiting.extend(children(world, entity).into_iter().map(|child| (child, goes)));
        }
    }
    for entity in older {
        if let Ok(mut entity) = world.get_entity_mut(entity)
            && entity.detach_in_place().is_err()
        {
            entity.remove::<ChildOf>();
        }
    }
    newer
}
