//! Lets a component name any node of a subtree that Bevy's linked cloning copies.
//!
//! Bevy clones a subtree breadth-first. A node is mapped only once its parent's list of children has
//! been cloned, and is spawned only when it is cloned itself.

use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

use bevy_ecs::entity::{ComponentCloneCtx, EntityHashMap, EntityHashSet, SourceComponent};
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::relationship::Relationship;
use bevy_ecs::world::DeferredWorld;

use super::Descent;

/// On a node that is yet to be cloned, for the clones that name it.
#[derive(Component, Clone, Default)]
#[component(storage = "SparseSet", clone_behavior = Custom(hand_over), on_insert = tell_waiters)]
struct Awaited {
    waiters: Vec<Waiter>,
    /// Set on the node's clone, which tells the waiters once it has all its components.
    original: Option<Entity>,
}

/// A cloned component that names nodes which are yet to be cloned.
#[derive(Clone)]
struct Waiter {
    source: Entity,
    clone: Entity,
    /// How many nodes it waits for, and the clones of those that have come.
    awaited: usize,
    clones: Arc<Mutex<EntityHashMap<Entity>>>,
    remap: fn(&mut World, Entity, &mut EntityHashMap<Entity>),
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
        let (pair, mut named) = ((ctx.source(), ctx.target()), Named(Default::default()));
        C::map_entities(&mut component, &mut named);
        // The source's own children may be mapped after this, with another of its components.
        named.0.retain(|&node| ctx.entity_mapper().get_mapped(node) == node);
        ctx.queue_deferred(move |world, mapper| {
            let mut cloned = Descent::default();
            named.0.retain(|&node| is_cloned(node, world, mapper, &mut cloned));
            wait_for::<C>(named.0.into_iter(), pair, world);
        });
    }
    ctx.write_target_component(component);
}

fn prepare_link<R: Relationship>(_: &SourceComponent, ctx: &mut ComponentCloneCtx) {
    if ctx.linked_cloning() {
        let pair = (ctx.source(), ctx.target());
        ctx.queue_deferred(move |world, mapper| {
            let Some(target) = world.get(pair.0).map(R::get) else { return };
            let mapped = mapper.get_mapped(target);
            // To clone a target may empty its list of sources, so the link is made anew after that.
            let is_early = world.spawn_empty_at(mapped).is_ok();
            if is_early
                || world.get::<Awaited>(target).is_some()
                || mapped == target && is_cloned(target, world, mapper, &mut Descent::default())
            {
                wait_for::<R>([target].into_iter(), pair, world);
            }
        });
    }
}

/// Whether `node` is part of what is being cloned.
fn is_cloned(
    node: Entity,
    world: &World,
    mapper: &mut dyn EntityMapper,
    known: &mut Descent<bool>,
) -> bool {
    let read = |entity: Entity| {
        let parent = world.get_entity(entity).ok()?.get::<ChildOf>();
        let is_mapped = mapper.get_mapped(entity) != entity;
        Some((is_mapped, parent.map(ChildOf::parent).filter(|_| !is_mapped)))
    };
    known.value(Some(node), false, read, |above, &own| Ok(above || own)).unwrap_or(false)
}

/// Maps the `C` of `clone` again when all of `nodes` have been cloned.
fn wait_for<C: Component>(
    nodes: impl ExactSizeIterator<Item = Entity>,
    (source, clone): (Entity, Entity),
    world: &mut World,
) {
    let remap = |world: &mut World, clone, clones: &mut EntityHashMap<Entity>| {
        let _ = world.modify_component(clone, |it: &mut C| C::map_entities(it, clones));
    };
    let waiter = Waiter { source, clone, awaited: nodes.len(), clones: Arc::default(), remap };
    for node in nodes {
        let mut node = world.entity_mut(node);
        node.entry::<Awaited>().or_default().get_mut().waiters.push(waiter.clone());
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
        for waiter in waiters {
            let Ok(mut clones) = waiter.clones.lock() else { continue };
            clones.insert(original, entity);
            if clones.len() == waiter.awaited {
                (waiter.remap)(world, waiter.clone, &mut clones);
            }
        }
    });
}
