//! Has Bevy's own system play some targets, after ours.
//!
//! It writes again each field of a transform that we wrote, so we need not leave those out.

use bevy_animation::animate_targets;
use bevy_ecs::prelude::*;
use bevy_ecs::system::{
    Adapt, IntoAdapterSystem, ParamBuilder, QueryParamBuilder, RunSystemError, SystemParamBuilder,
};

use super::SlowReason;
use super::frame::Animator;
use super::graphs::Layout;
use super::rigs::Rig;

/// Why Bevy plays a target in this frame. Of several causes, the least counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Slow(SlowReason),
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

    pub fn add_target(&mut self, entity: Entity, cause: Cause) {
        self.targets.push((entity, cause));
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
            self.by_slot[slot] = Some(self.by_slot[slot].map_or(cause, |other| other.min(cause)));
            rig.withheld.extend(layout.has_morphs(slot).then_some(slot));
        }
        let wanted = rig.bound().filter_map(|(entity, slot)| Some((entity, self.by_slot[slot]?)));
        self.targets.extend(wanted);
    }

    pub fn slow(&self) -> Vec<(Entity, SlowReason)> {
        let slow = self.targets.iter().filter_map(|&(entity, cause)| match cause {
            Cause::Slow(reason) => Some((entity, reason)),
            Cause::Event => None,
        });
        slow.collect()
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

/// Returns whether there are any. `lists` is scratch memory.
fn mark_targets(world: &mut World, mut lists: Local<[Vec<Entity>; 2]>) -> bool {
    lists.swap(0, 1);
    let [now, before] = &mut *lists;
    let targets = &mut world.resource_mut::<Animator>().into_inner().handover.targets;
    targets.sort_unstable();
    targets.dedup_by_key(|(entity, _)| *entity);
    now.clear();
    now.extend(targets.iter().map(|&(entity, _)| entity));
    if now != before {
        for &entity in before.iter().filter(|entity| now.binary_search(entity).is_err()) {
            _ = world.get_entity_mut(entity).map(|mut it| _ = it.remove::<PlayedByBevy>());
        }
    }
    for &entity in &*now {
        _ = world.get_entity_mut(entity).map(|mut it| _ = it.insert_if_new(PlayedByBevy));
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
