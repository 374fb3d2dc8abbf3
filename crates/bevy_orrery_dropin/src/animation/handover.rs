//! Has Bevy's own system play some targets, after ours.

use bevy_animation::animate_targets;
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_ecs::system::{
    Adapt, IntoAdapterSystem, ParamBuilder, QueryParamBuilder, RunSystemError, SystemParamBuilder,
};

use super::clips::ClipId;
use super::frame::Animator;
use super::graphs::Layout;
use super::rigs::Rig;
use super::{SlowReason, SlowTarget};

/// Why Bevy plays a target in this frame.
#[derive(Clone, Copy)]
pub enum Cause {
    Slow(SlowReason, Option<ClipId>),
    /// It then writes the pose again that we wrote.
    Event,
}

/// On the targets that Bevy's system sees. It is sparse, so that to add it moves no row.
#[derive(Component)]
#[component(storage = "SparseSet", clone_behavior = Ignore)]
struct PlayedByBevy;

#[derive(Default)]
pub struct Handover {
    targets: Vec<(Entity, Cause)>,
    /// Of the rig at hand.
    slots: Vec<(usize, Cause)>,
    by_slot: Vec<Option<Cause>>,
}

impl Handover {
    pub fn clear(&mut self) {
        self.targets.clear();
    }

    pub fn add_slots(&mut self, slots: impl Iterator<Item = (usize, Cause)>) {
        self.slots.extend(slots);
    }

    /// Adds the targets that `rig` has in the slots which were added since the last call.
    pub fn take_slots_from(&mut self, rig: &mut Rig, layout: &Layout) {
        rig.withheld.clear();
        if self.slots.is_empty() {
            return;
        }
        self.by_slot.clear();
        self.by_slot.resize(layout.slots(), None);
        for (slot, cause) in self.slots.drain(..) {
            if let Cause::Slow(..) = cause {
                rig.withheld.grow_and_insert(slot);
                self.by_slot[slot] = Some(cause);
            }
            self.by_slot[slot].get_or_insert(cause);
        }
        let wanted = rig.bound().filter_map(|(entity, slot)| Some((entity, self.by_slot[slot]?)));
        self.targets.extend(wanted);
    }

    pub fn slow(&self) -> impl Iterator<Item = SlowTarget> {
        self.targets.iter().filter_map(|&(entity, cause)| match cause {
            Cause::Slow(reason, clip) => Some(SlowTarget { entity, reason, clip }),
            Cause::Event => None,
        })
    }
}

/// A system that runs Bevy's on the targets of the [`Handover`], and is ordered as Bevy's is.
pub fn hand_over(world: &mut World) -> impl System<In = (), Out = ()> + use<> {
    let marked = QueryParamBuilder::new(|query| _ = query.with::<PlayedByBevy>());
    let any = || ParamBuilder;
    let bevys = (any(), any(), any(), any(), any(), marked, any())
        .build_state(world)
        .build_system(animate_targets);
    IntoSystem::into_system(mark_targets.pipe(IntoAdapterSystem::new(OnlyIfTrue, bevys)))
}

/// Returns whether there are any. `lists` are those of this frame and of the last.
fn mark_targets(
    world: &mut World,
    mut lists: Local<[Vec<Entity>; 2]>,
    mut kept: Local<EntityHashSet>,
) -> bool {
    lists.swap(0, 1);
    let [now, before] = &mut *lists;
    now.clear();
    now.extend(world.resource::<Animator>().handover.targets.iter().map(|&(entity, _)| entity));
    if now != before {
        kept.clear();
        kept.extend(now.iter().copied());
        for &entity in before.iter().filter(|&entity| !kept.contains(entity)) {
            _ = world.get_entity_mut(entity).map(|mut it| _ = it.remove::<PlayedByBevy>());
        }
    }
    for &entity in &*now {
        if world.get_entity(entity).is_ok_and(|it| !it.contains::<PlayedByBevy>()) {
            world.entity_mut(entity).insert(PlayedByBevy);
        }
    }
    !now.is_empty()
}

/// Bevy's system takes microseconds to find that it has nothing to do.
struct OnlyIfTrue;

impl<S: System<In = (), Out = ()>> Adapt<S> for OnlyIfTrue {
    type In = In<bool>;
    type Out = ();

    fn adapt(
        &mut self,
        is_needed: bool,
        run: impl FnOnce(()) -> Result<(), RunSystemError>,
    ) -> Result<(), RunSystemError> {
        if is_needed { run(()) } else { Ok(()) }
    }
}
