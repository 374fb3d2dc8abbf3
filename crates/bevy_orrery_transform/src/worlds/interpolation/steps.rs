//! The two ends of a node's last step, and what its local transform holds between turns.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;

use super::Interpolate;

/// A node's local transform before and after the last step, as of the last turn.
#[derive(Component, Clone, Copy)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Steps<L: Component> {
    pub previous: L,
    pub current: L,
}

/// One end of a step.
#[derive(Clone, Copy)]
pub(crate) enum Moment {
    Previous,
    Current,
}

impl<L: Component + Copy> Steps<L> {
    pub fn at_rest(local: L) -> Self {
        Self { previous: local, current: local }
    }

    pub fn at(&self, moment: Moment) -> L {
        match moment {
            Moment::Previous => self.previous,
            Moment::Current => self.current,
        }
    }

    /// Takes in what has been written to the local transform since the last turn.
    #[inline]
    pub fn settle<K>(&mut self, written: &L, phase: Phase)
    where
        L: Interpolate<K>,
    {
        match phase {
            Phase::Stepping => self.current = *written,
            Phase::Showing(fraction) => {
                self.take_edits(&self.previous.blend(&self.current, fraction), written);
            }
        }
    }

    /// A field that was written from outside the steps has been so for the whole step.
    pub fn take_edits<K>(&mut self, shown: &L, written: &L)
    where
        L: Interpolate<K>,
    {
        self.previous.take_edits(shown, written);
        self.current.take_edits(shown, written);
    }
}

/// What the local transforms hold.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Phase {
    /// The true pose.
    Stepping,
    /// The pose at this fraction of the last step.
    Showing(f64),
}

/// The state of the interpolation of `L`. The first node that is interpolated brings it.
#[derive(Resource)]
pub(super) struct Clock<L: Component> {
    pub phase: Phase,
    /// That of the last turn, which no other write has.
    pub turned: Tick,
    /// The local transforms that changes of parent gave, which their steps need not blend to exactly.
    pub rebased: EntityHashMap<L>,
    /// [`Self::settled`], for code that serves all kinds of node.
    settled: fn(&Self, EntityRef) -> Option<Steps<L>>,
}

impl<L: Component + Copy> Clock<L> {
    pub fn new<K>(phase: Phase, turned: Tick) -> Self
    where
        L: Interpolate<K>,
    {
        Self { phase, turned, rebased: EntityHashMap::default(), settled: Self::settled::<K> }
    }

    /// The steps of `node`, with what has been written since the last turn.
    pub fn settled<K>(&self, node: EntityRef) -> Option<Steps<L>>
    where
        L: Interpolate<K>,
    {
        let (mut steps, written) = (*node.get::<Steps<L>>()?, node.get::<L>()?);
        match self.rebased.get(&node.id()) {
            Some(shown) => steps.take_edits(shown, written),
            None => steps.settle(written, self.phase),
        }
        Some(steps)
    }
}

/// The two ends of the step of `node`, if it is interpolated.
pub(crate) fn steps_of<L: Component + Copy>(world: &World, node: Entity) -> Option<Steps<L>> {
    let clock = world.get_resource::<Clock<L>>()?;
    (clock.settled)(clock, world.get_entity(node).ok()?)
}

/// Gives `node` other steps, which go with the local transform that it is about to get.
pub(crate) fn rebase<L: Component + Copy>(node: &mut EntityWorldMut, steps: Steps<L>, local: L) {
    let Some(mut old) = node.get_mut::<Steps<L>>() else { return };
    *old = steps;
    let entity = node.id();
    if let Some(mut clock) = node.get_resource_mut::<Clock<L>>()
        && clock.phase != Phase::Stepping
    {
        clock.rebased.insert(entity, local);
    }
}
