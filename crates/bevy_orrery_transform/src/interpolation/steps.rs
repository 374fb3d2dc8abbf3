//! The two ends of a node's last fixed step.

use std::marker::PhantomData;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;

use super::Interpolate;
use crate::NodeKind;
use crate::pose::base_of;

/// A node's authored transform before and after the last step, as of the last change of phase.
#[derive(Component)]
#[component(clone_behavior = Custom(bevy_ecs::component::component_clone_via_clone::<Self>))]
pub struct Steps<K: NodeKind> {
    pub(crate) previous: K::Local,
    pub(crate) current: K::Local,
}

/// The base that an edit gave a node between two steps, where its steps need not blend to just that.
#[derive(Component)]
#[component(storage = "SparseSet")]
#[component(clone_behavior = Custom(bevy_ecs::component::component_clone_via_clone::<Self>))]
pub struct Rebased<K: NodeKind>(pub(super) K::Local);

impl<K: NodeKind> Clone for Steps<K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K: NodeKind> Copy for Steps<K> {}

impl<K: NodeKind> Clone for Rebased<K> {
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

/// What the local transforms of interpolated nodes hold.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Phase {
    /// The authored pose, while fixed steps run.
    Stepping,
    /// The pose at this fraction of the last step.
    #[cfg_attr(not(feature = "worlds"), expect(dead_code, reason = "only the plugin shows"))]
    Showing(f64),
}

/// The state of the interpolation of `K`. The first node that is interpolated brings it.
#[derive(Resource)]
pub struct Clock<K: NodeKind> {
    pub(super) phase: Phase,
    /// The tick of the last change of phase, which no other write has.
    #[cfg_attr(not(feature = "worlds"), expect(dead_code, reason = "only the plugin reads it"))]
    pub(super) changed: Tick,
    pub(super) kind: PhantomData<K>,
}

impl<K: NodeKind> Steps<K> {
    pub(crate) fn at_rest(local: K::Local) -> Self {
        Self { previous: local, current: local }
    }

    /// Takes in what has been written to the node's `base` since the phase began.
    #[inline]
    pub(super) fn settle(&mut self, base: &K::Local, phase: Phase) {
        match phase {
            Phase::Stepping => self.current = *base,
            Phase::Showing(fraction) => {
                self.shift(&self.previous.blend(&self.current, fraction), base);
            }
        }
    }

    /// Moves both ends by what `written` differs from `shown`.
    fn shift(&mut self, shown: &K::Local, written: &K::Local) {
        if shown != written {
            // As it is shown: a scale that changes sign has its new sign from the start.
            self.previous = self.previous.unmirrored(&self.current).shifted(shown, written);
            self.current = self.current.shifted(shown, written);
        }
    }

    /// These steps, with all that has been written to the node's `base`.
    pub(crate) fn settled(
        mut self,
        base: &K::Local,
        rebased: Option<&Rebased<K>>,
        clock: Option<&Clock<K>>,
    ) -> Self {
        match (clock.map(|clock| clock.phase), rebased) {
            (None | Some(Phase::Showing(_)), Some(Rebased(shown))) => self.shift(shown, base),
            (phase, _) => self.settle(base, phase.unwrap_or(Phase::Stepping)),
        }
        self
    }
}

/// The two ends of the step of `node`, if it is interpolated.
pub(crate) fn steps_of<K: NodeKind>(world: &World, node: Entity) -> Option<Steps<K>> {
    let node = world.get_entity(node).ok()?;
    let (steps, local) = (node.get::<Steps<K>>()?, node.get::<K::Local>()?);
    let base = base_of(local, node.get(), world.get_resource()).unwrap_or(*local);
    Some(steps.settled(&base, node.get(), world.get_resource()))
}

/// Whether fixed steps are running for the nodes of `K`.
pub(crate) fn is_stepping<K: NodeKind>(world: &World) -> bool {
    world.get_resource::<Clock<K>>().is_some_and(|clock| clock.phase == Phase::Stepping)
}

/// Gives `node` other steps, if it has any. They go with this `base`.
pub(crate) fn set_steps<K: NodeKind>(node: &mut EntityWorldMut, steps: Steps<K>, base: K::Local) {
    if !node.is_despawned() && node.contains::<Steps<K>>() {
        node.insert((steps, Rebased::<K>(base)));
    }
}

/// Where `node` was before the last fixed step, if it is interpolated and that step moved it.
pub fn previous_step<K: NodeKind>(world: &World, node: Entity) -> Option<K::Local> {
    steps_of::<K>(world, node).filter(|it| it.previous != it.current).map(|it| it.previous)
}

/// Gives `node` the local transform `authored`, whatever drives it. If it is interpolated, its last fixed
/// step becomes one from `previous` to there.
pub fn restore_authored<K: NodeKind>(
    node: &mut EntityWorldMut,
    authored: K::Local,
    previous: Option<K::Local>,
) {
    node.insert(authored);
    crate::pose::set_base(node, &authored);
    let steps = Steps::<K> { previous: previous.unwrap_or(authored), current: authored };
    match previous {
        Some(_) if !node.is_despawned() => _ = node.insert((steps, Rebased::<K>(authored))),
        _ => set_steps(node, steps, authored),
    }
}
