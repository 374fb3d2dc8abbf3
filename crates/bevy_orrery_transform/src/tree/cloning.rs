//! Lets a component name any node of a subtree that is cloned.
//!
//! Bevy clones a subtree breadth-first. A node is mapped only once its parent has been cloned, and
//! spawned only when its own turn comes.

use bevy_ecs::entity::{ComponentCloneCtx, EntityHashSet, SourceComponent};
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::relationship::Relationship;
use bevy_ecs::world::DeferredWorld;

use super::Walks;

/// On a node whose turn is yet to come, for the clones that name it.
#[derive(Component, Default)]
#[component(storage = "SparseSet", clone_behavior = Custom(tell_waiters))]
struct Awaited(Vec<Waiter>);

struct Waiter {
    source: Entity,
    clone: Entity,
    /// Has the clone's component name the second of the pair in place of the first.
    remap: fn(&mut World, Entity, (Entity, Entity)),
}

/// Lists the entities of a component, and changes none.
struct Named(EntityHashSet);

impl EntityMapper for Named {
    fn get_mapped(&mut self, source: Entity) -> Entity {
        self.0.insert(source);
        source
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}

/// The `clone_behavior` of a component whose entities may lie deeper than its own.
pub fn clone_and_map_late<C: Component + Clone>(
    own: &SourceComponent,
    ctx: &mut ComponentCloneCtx,
) {
    let Some(mut component) = own.read::<C>().cloned() else { return };
    if ctx.linked_cloning() {
        let (source, clone, mut named) = (ctx.source(), ctx.target(), Named(Default::default()));
        C::map_entities(&mut component, &mut named);
        ctx.queue_deferred(move |world, mapper| {
            let mut is_mapped = |entity| mapper.get_mapped(entity) != entity;
            for node in named.0 {
                if !is_mapped(node)
                    && world.ancestors(node).is_ok_and(|mut it| it.any(&mut is_mapped))
                {
                    let mut node = world.entity_mut(node);
                    let waiter = Waiter { source, clone, remap: remap::<C> };
                    node.entry::<Awaited>().or_default().get_mut().0.push(waiter);
                }
            }
        });
    }
    ctx.write_target_component(component);
}

fn remap<C: Component>(world: &mut World, clone: Entity, mut pair: (Entity, Entity)) {
    let _ = world.modify_component(clone, |it: &mut C| C::map_entities(it, &mut pair));
}

fn tell_waiters(_: &SourceComponent, ctx: &mut ComponentCloneCtx) {
    let pair = (ctx.source(), ctx.target());
    ctx.queue_deferred(move |world, mapper| {
        let awaited = world.get_entity_mut(pair.0).ok().and_then(|mut it| it.take::<Awaited>());
        for Waiter { source, clone, remap } in awaited.unwrap_or_default().0 {
            // Otherwise it is left over from a cloning whose filter kept it from getting here.
            if mapper.get_mapped(source) == clone {
                remap(world, clone, pair);
            }
        }
    });
}

/// The `on_add` hook of a relationship whose target may be a clone that is yet to be spawned, at
/// which Bevy's own hook would panic.
pub fn spawn_target_early<R: Relationship>(mut world: DeferredWorld, context: HookContext) {
    if let Some(target) = world.get(context.entity).map(R::get)
        && target != Entity::PLACEHOLDER
        && world.get_entity(target).is_err()
    {
        world.commands().queue(move |world: &mut World| _ = world.spawn_empty_at(target));
    }
}
