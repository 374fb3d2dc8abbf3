//! Whether a shared subtree shows a node, as the world is now.

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_orrery_ecs::Unfiltered;

use super::source::{shown_by, unshared_children};
use crate::reachability::leads_to;
use crate::{SharedRoot, Use};

/// The uses of each root. It is made when first needed, and the hooks of `Use` keep it.
#[derive(Resource, Default)]
pub(crate) struct Users(EntityHashMap<EntityHashSet>);

/// Whether `node` is at or below `root`, or in a subtree that a use there shows, at any depth.
pub(super) fn shows(world: &mut World, root: Entity, node: Entity) -> bool {
    if !world.contains_resource::<Users>() {
        let mut users = Users::default();
        for (user, used) in world.query_filtered::<(Entity, &Use), Unfiltered>().iter(world) {
            users.0.entry(used.root()).or_default().insert(user);
        }
        world.insert_resource(users);
    }
    let (world, users) = (&*world, &world.resource::<Users>().0);
    let down = |entity| unshared_children(world, entity).chain(shown_by(world, entity));
    let up = |entity| {
        let is_shared = world.get::<SharedRoot>(entity).is_some();
        let parent = world.get(entity).map(ChildOf::parent).filter(|_| !is_shared);
        users.get(&entity).filter(|_| is_shared).into_iter().flatten().copied().chain(parent)
    };
    leads_to([root, node], down, up)
}

impl Users {
    pub fn note(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
        if let Some(root) = world.get(entity).map(Use::root)
            && let Some(mut users) = world.get_resource_mut::<Users>()
        {
            users.0.entry(root).or_default().insert(entity);
        }
    }

    pub fn forget(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
        if let Some(root) = world.get(entity).map(Use::root)
            && let Some(mut users) = world.get_resource_mut::<Users>()
            && users.0.get_mut(&root).is_some_and(|users| users.remove(&entity) && users.is_empty())
        {
            users.0.remove(&root);
        }
    }
}
