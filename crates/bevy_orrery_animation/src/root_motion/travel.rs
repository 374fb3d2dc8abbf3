//! How far a player has travelled in its last step, and the share of that which each fixed step gets.

use bevy_ecs::prelude::*;
use bevy_orrery_transform::Transform;
use bevy_orrery_transform::internals::pose::{Driven, PoseFrame, Properties};
use bevy_time::{Fixed, Time};
use glam::Quat;

use super::RootMotion;
use super::walk::Move;
use crate::ClipPlayer;
use crate::binding::Binding;

/// Each transform is a translation and a rotation, in the space that the node had before it.
///
/// It is stored with a player, so its fields keep their names and their order.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Travel {
    last: Transform,
    /// What no fixed step has had yet, and how long it took.
    pending: Transform,
    pending_seconds: f32,
    /// The share of the fixed step that is running.
    #[cfg_attr(feature = "serde", serde(skip))]
    in_step: Option<Transform>,
}

impl Travel {
    #[cfg(feature = "serde")]
    pub fn check(&self) -> Result<(), crate::AnimationError> {
        let is_finite = self.last.is_finite() && self.pending.is_finite();
        let seconds = if is_finite { self.pending_seconds } else { f32::NAN };
        crate::error::checked("the travel of root motion", seconds, 0.0..).map(drop)
    }

    fn add(&mut self, last: Transform, seconds: f32) {
        let pending = Some(then(self.pending, last)).filter(Transform::is_finite);
        *self = Self {
            last,
            pending: pending.unwrap_or_default(),
            pending_seconds: self.pending_seconds + seconds.abs(),
            in_step: None,
        };
    }

    /// Takes the share of a fixed step of this many `seconds`, which is one of the frame's `steps_left`.
    ///
    /// A step takes its own length of time, so that the speed is even. After a long frame it takes more,
    /// so that no more than one step's worth is left waiting.
    fn begin_step(&mut self, seconds: f32, steps_left: f32) {
        let taken = seconds.max((self.pending_seconds - seconds) / steps_left);
        let share = if taken < self.pending_seconds { taken / self.pending_seconds } else { 1.0 };
        let Transform { translation, rotation, .. } = self.pending;
        let part = Quat::IDENTITY.slerp(rotation, share).normalize();
        self.in_step = Some(Transform::from_translation(translation * share).with_rotation(part));
        self.pending = Transform::from_translation(part.conjugate() * translation * (1.0 - share))
            .with_rotation((part.conjugate() * rotation).normalize());
        self.pending_seconds *= 1.0 - share;
    }
}

/// `first`, and then a translation and a rotation in the space that it leads to.
fn then(first: Transform, second: Transform) -> Transform {
    let is_straight = second.rotation == Quat::IDENTITY;
    Transform {
        translation: first.transform_point(second.translation),
        rotation: if is_straight {
            first.rotation
        } else {
            (first.rotation * second.rotation).normalize()
        },
        scale: first.scale,
    }
}

/// Moves the authored pose of `node`, while the frame is open.
pub(crate) fn move_node(world: &mut World, node: Entity, by: Transform) {
    let Ok(mut node) = world.get_entity_mut(node) else { return };
    let Ok((mut local, driven)) =
        node.get_components_mut::<(&mut Transform, Option<&mut Driven>)>()
    else {
        return;
    };
    let Some(mut driven) = driven.filter(|it| it.sampled() != Properties::NONE) else {
        *local = then(*local, by);
        return;
    };
    let (base, player) = (then(driven.base(&local, true), by), driven.player);
    *local = driven.sampled().select(&local, &base);
    driven.bypass_change_detection().rebase(base, &local);
    let has_new_base = driven.sampled().translation || driven.sampled().rotation;
    world.resource_mut::<PoseFrame>().touched.extend(has_new_base.then_some(player));
}

impl ClipPlayer {
    /// Where [`RootMotion`] takes the node, in the node's own space before the move.
    ///
    /// In the fixed schedules it is the share of that fixed step, so physics that adds it in each step
    /// goes the same way at any frame rate. Elsewhere it is the travel of the player's last step.
    pub fn travel(&self) -> Transform {
        self.travel.as_ref().map_or(Transform::IDENTITY, |it| it.in_step.unwrap_or(it.last))
    }

    /// Works out the travel of the step of this many `seconds` that the clips have just made.
    pub(crate) fn measure_travel(&mut self, binding: &Binding, seconds: f32) {
        let Some(root) = &binding.root else {
            self.travel.take_if(|_| binding.is_current);
            self.travel.iter_mut().for_each(|it| it.add(Transform::IDENTITY, seconds));
            return;
        };
        let mut travel = Move::NONE;
        let layers = self.layers.iter().zip(&root.is_held);
        for (layer, _) in layers.filter(|&(layer, &is_held)| is_held && !layer.is_additive) {
            let below = travel;
            for active in layer.active_clips(&self.clips) {
                if let Some(walk) = binding.walk_of(active.index) {
                    let (own, share) =
                        (root.travel_of(walk, &active), active.weight * layer.weight.min(1.0));
                    travel.offset += (own.offset - below.offset) * share;
                    travel.angle += (own.angle - below.angle) * share;
                }
            }
        }
        let last =
            Transform::from_translation(travel.offset).with_rotation(root.rotation(travel.angle));
        self.travel.get_or_insert_default().add(last, seconds);
    }
}

type Walkers<'w, 's> = Query<'w, 's, &'static mut ClipPlayer, With<RootMotion>>;

/// Runs before each fixed step.
pub(crate) fn share_travel(mut players: Walkers, time: Option<Res<Time<Fixed>>>) {
    let Some(time) = time else { return };
    for mut player in &mut players {
        if let Some(travel) = &mut player.bypass_change_detection().travel {
            travel.begin_step(time.delta_secs(), time.overstep_fraction().floor() + 1.0);
        }
    }
}

/// Runs after the last fixed step of a frame.
pub(crate) fn end_sharing(mut players: Walkers) {
    for mut player in &mut players {
        player.bypass_change_detection().travel.iter_mut().for_each(|it| it.in_step = None);
    }
}
