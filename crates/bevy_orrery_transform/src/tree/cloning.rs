//! Lets a component name any node of a subtree that is cloned.
//!
//! Bevy clones a subtree breadth-first. A node is mapped only once its parent has been cloned, and
//! spawned only when its own turn comes.

use std::marker::PhantomData;

use bevy_ecs::entity::{ComponentCloneCtx, EntityHashSet, SourceComponent};
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::relationship::Relationship;
use bevy_ecs::world::DeferredWorld;

use super::Walks;

/// On a node whose turn is yet to come, for the clones that name it.
#[derive(Component, Clone, Default)]
#[component(storage = "SparseSet", clone_behavior = Custom(hand_over), on_insert = tell_waiters)]
struct Awaited {
    waiters: Vec<Waiter>,
    /// Set on the node's clone, which tells the waiters once it has all its components.
    original: Option<Entity>,
}

#[derive(Clone, Copy)]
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

/// What a relationship requires whose target may be cloned after its source. Bevy gives it no
/// `clone_behavior` of its own, and panics at a target that is yet to be spawned.
#[derive(Component)]
#[component(storage = "SparseSet", clone_behavior = Custom(prepare_link::<R>))]
pub struct ClonedLink<R: Relationship>(PhantomData<R>);

impl<R: Relationship> Default for ClonedLink<R> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

/// The `clone_behavior` of a component whose entities may lie deeper than its own.
pub fn clone_and_map_late<C: Component + Clone>(
    own: &SourceComponent,
    ctx: &mut ComponentCloneCtx,
) {
    let Some(mut component) = own.read::<C>().cloned() else { return };
    if ctx.linked_cloning() {
        let (waiter, mut named) = (Waiter::new::<C>(ctx), Named(Default::default()));
        C::map_entities(&mut component, &mut named);
        ctx.queue_deferred(move |world, mapper| {
            named.0.retain(|&node| is_due(node, world, mapper));
            named.0.into_iter().for_each(|node| waiter.wait_for(node, world));
        });
    }
    ctx.write_target_component(component);
}

fn prepare_link<R: Relationship>(_: &SourceComponent, ctx: &mut ComponentCloneCtx) {
    if ctx.linked_cloning() {
        let waiter = Waiter::new::<R>(ctx);
        ctx.queue_deferred(move |world, mapper| {
            let Some(target) = world.get(waiter.source).map(R::get) else { return };
            // A target's turn may empty its list of sources, so the link is made anew after it.
            let is_early = world.spawn_empty_at(mapper.get_mapped(target)).is_ok();
            if is_early || world.get::<Awaited>(target).is_some() || is_due(target, world, mapper) {
                waiter.wait_for(target, world);
            }
        });
    }
}

/// Whether `node` is part of what is being cloned, and is not yet mapped.
fn is_due(node: Entity, world: &World, mapper: &mut dyn EntityMapper) -> bool {
    let mut is_mapped = |entity| mapper.get_mapped(entity) != entity;
    !is_mapped(node) && world.ancestors(node).is_ok_and(|mut above| above.any(is_mapped))
}

impl Waiter {
    fn new<C: Component>(ctx: &ComponentCloneCtx) -> Self {
        let remap = |world: &mut World, clone, mut pair| {
            let _ = world.modify_component(clone, |it: &mut C| C::map_entities(it, &mut pair));
        };
        Self { source: ctx.source(), clone: ctx.target(), remap }
    }

    fn wait_for(self, node: Entity, world: &mut World) {
        world.entity_mut(node).entry::<Awaited>().or_default().get_mut().waiters.push(self);
    }
}

fn hand_over(own: &SourceComponent, ctx: &mut ComponentCloneCtx) {
    let mut waiters = own.read::<Awaited>().map_or(Vec::new(), |it| it.waiters.clone());
    // Others are left over from a cloning whose filter kept it from getting here.
    waiters.retain(|waiter| ctx.entity_mapper().get_mapped(waiter.source) == waiter.clone);
    ctx.write_target_component(Awaited { waiters, original: Some(ctx.source()) });
}

fn tell_waiters(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some(Awaited { waiters, original: Some(original) }) = world.get(entity).cloned() else {
        return;
    };
    world.commands().queue(move |world: &mut World| {
        for node in [original, entity] {
            world.get_entity_mut(node).into_iter().for_each(|mut it| _ = it.remove::<Awaited>());
        }
        waiters.iter().for_each(|it| (it.remap)(world, it.clone, (original, entity)));
    });
}
