//! Keeps track of the riders whose seats are out of date.

use bevy_ecs::lifecycle::{AddEvent, DiscardEvent, HookContext, RemoveEvent};
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_orrery_propagate::internals::{Listener, listen};
use fixedbitset::FixedBitSet;
use glam::DVec3;

use super::{Origin, OrreryOriginPlugin, Rider, Seats};
use crate::edits::OwnSpace;
use crate::tree::Unfiltered;
use crate::worlds::AttachedTo;
use crate::worlds::reminder::remind;
use crate::{Inherit, Shear, Transform, Transform64};

/// The first rider brings it. Its change tick is when riders were last carried.
#[derive(Resource, Default)]
pub struct Riders {
    pub(super) stale: Stale,
    /// The one that the bridges have.
    pub(super) origin: DVec3,
    pub(super) seats: Seats,
    pub(super) observers: Vec<Entity>,
}

/// Each rider with an old seat is in `tops`, or lies below one of those by way of `read` entities.
#[derive(Default)]
pub(super) struct Stale {
    /// By index, the entities that seats were worked out from, and that have not changed since.
    read: FixedBitSet,
    pub tops: Vec<Entity>,
}

impl Stale {
    pub fn note_read(&mut self, entity: Entity) {
        self.read.grow_and_insert(entity.index_u32() as usize);
    }

    pub fn note_change(&mut self, entity: Entity) {
        if self.read.contains(entity.index_u32() as usize) {
            self.read.remove(entity.index_u32() as usize);
            self.tops.push(entity);
        }
    }

    pub fn note_rider(&mut self, rider: Entity) {
        self.note_read(rider);
        self.note_change(rider);
    }
}

/// The hook of [`Rider`].
pub(super) fn note_rider(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if is_watching(&world) {
        world.resource_mut::<Riders>().bypass_change_detection().stale.note_rider(entity);
    } else {
        world.commands().queue(watch);
    }
}

/// The resource and its observers are entities, which a program that despawns everything takes along.
fn is_watching(world: &World) -> bool {
    let riders = world.get_resource::<Riders>();
    riders.is_some_and(|it| it.observers.iter().all(|&it| world.get::<Observer>(it).is_some()))
}

fn watch(world: &mut World) {
    if is_watching(world) {
        return;
    }
    remind::<OrreryOriginPlugin>(world, "Rider");
    world.init_resource::<Origin>();
    let old: Vec<_> = world.query_filtered::<Entity, With<Watcher>>().iter(world).collect();
    old.into_iter().for_each(|observer| _ = world.try_despawn(observer));

    let links = [world.register_component::<ChildOf>(), world.register_component::<AttachedTo>()];
    let parts = [
        world.register_component::<Transform>(),
        world.register_component::<Transform64>(),
        world.register_component::<Shear>(),
        world.register_component::<Inherit>(),
        world.register_component::<OwnSpace>(),
    ];
    let observers = vec![
        listen::<AddEvent, _>(world, Watcher, links.into_iter().chain(parts)),
        listen::<DiscardEvent, _>(world, Watcher, links),
        listen::<RemoveEvent, _>(world, Watcher, parts),
    ];
    // No origin equals NaN, so the next run gives each bridge the present one.
    let mut riders = Riders { observers, origin: DVec3::NAN, ..Riders::default() };
    let mut all = world.query_filtered::<Entity, (With<Rider>, Unfiltered)>();
    all.iter(world).for_each(|rider| riders.stale.note_rider(rider));
    world.insert_resource(riders);
}

/// Listens for what change ticks do not tell.
#[derive(Component)]
pub struct Watcher;

macro_rules! note_each {
    ($($event:ty),*) => {$(
        impl Listener<$event> for Watcher {
            fn hear(mut world: DeferredWorld, event: &$event) {
                if let Some(mut riders) = world.get_resource_mut::<Riders>() {
                    riders.bypass_change_detection().stale.note_change(event.entity);
                }
            }
        }
    )*};
}

note_each!(AddEvent, DiscardEvent, RemoveEvent);
