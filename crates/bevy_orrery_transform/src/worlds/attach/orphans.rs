//! Leaves a node where it is when its target is despawned.
//!
//! Bevy despawns a subtree from the top, so a target's ancestors are gone before it is. The poses are
//! therefore read when the top goes.

use bevy_ecs::lifecycle::{DespawnEvent, HookContext};
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_orrery_propagate::internals::{Listener, listen};

use super::{AttachedTo, Attachments};
use crate::tree::children_of;
use crate::worlds::mover::AllKinds;

/// The observer of despawns. The first attachment brings it.
#[derive(Resource)]
struct Watching(Entity);

/// The hook of [`Attachments`].
pub(super) fn watch_despawns(mut world: DeferredWorld, _: HookContext) {
    let is_watching = |world: &World| {
        world.get_resource::<Watching>().is_some_and(|it| world.get::<Observer>(it.0).is_some())
    };
    if !is_watching(&world) {
        world.commands().queue(move |world: &mut World| {
            if !is_watching(world) {
                let lists = [
                    world.register_component::<Children>(),
                    world.register_component::<Attachments>(),
                ];
                let observer = listen::<DespawnEvent, _>(world, Releaser, lists);
                world.insert_resource(Watching(observer));
            }
        });
    }
}

#[derive(Component)]
struct Releaser;

impl Listener<DespawnEvent> for Releaser {
    fn hear(mut world: DeferredWorld, &DespawnEvent { entity: top }: &DespawnEvent) {
        let is_gone = |link: &ChildOf| world.get_entity(link.parent()).is_err();
        if world.get(top).is_some_and(is_gone) {
            return;
        }
        let mut movers = AllKinds::new(&world);
        let mut releases = Vec::new();
        for node in attached_below(&world, top) {
            // One with no pose to keep is released by Bevy, with its local transform.
            let planned = movers.plan(node, world.get(node).map(ChildOf::parent));
            releases.extend(planned.map(|planned| (node, planned)));
        }
        drop(movers);
        for (node, planned) in releases {
            world.commands().queue(move |world: &mut World| {
                if let Ok(mut node) = world.get_entity_mut(node) {
                    planned.apply(&mut node);
                }
                if let Ok(mut node) = world.get_entity_mut(node) {
                    node.remove::<AttachedTo>();
                }
            });
        }
    }
}

/// The nodes that are attached to `top`, or to something that it owns.
fn attached_below(world: &World, top: Entity) -> Vec<Entity> {
    let (mut waiting, mut attached) = (vec![top], Vec::new());
    while let Some(entity) = waiting.pop() {
        attached.extend(world.get::<Attachments>(entity).into_iter().flat_map(|all| all.iter()));
        // Only a cycle leads back to the top.
        waiting.extend(children_of(world, entity).filter(|&child| child != top));
    }
    attached
}
