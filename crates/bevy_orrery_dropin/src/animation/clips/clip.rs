//! One of Bevy's clips, compiled for our sampler.

use bevy_animation::animation_curves::{AnimatableProperty, AnimationCurve, WeightsCurve};
use bevy_animation::{AnimationClip, AnimationTargetId, VariableCurve, animated_field};
use bevy_curve::{ConstantCurve, Interval};
use bevy_orrery_animation::internals::{Curves, Kind};
use bevy_transform::components::Transform;

use super::events::Events;
use super::keys::Keys;
use super::seal::Seal;
use crate::animation::SlowReason;

/// What we can animate. The first three are in the order of a target's channels.
#[derive(Clone, Copy, PartialEq)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
}

impl Property {
    fn of(curve: &dyn AnimationCurve) -> Option<Self> {
        let weights = WeightsCurve(ConstantCurve::new(Interval::EVERYWHERE, Vec::<f32>::new()));
        match curve.evaluator_id() {
            id if id == weights.evaluator_id() => Some(Self::Weights),
            id if id == animated_field!(Transform::translation).evaluator_id() => {
                Some(Self::Translation)
            }
            id if id == animated_field!(Transform::rotation).evaluator_id() => Some(Self::Rotation),
            id if id == animated_field!(Transform::scale).evaluator_id() => Some(Self::Scale),
            _ => None,
        }
    }
}

/// One of Bevy's curves. It is one of ours for every four numbers.
pub struct Track {
    pub target: AnimationTargetId,
    pub property: Property,
    /// How many numbers a value has.
    pub width: usize,
}

pub struct Clip {
    pub tracks: Vec<Track>,
    /// Those of the tracks, in their order.
    pub curves: Curves,
    /// The targets that Bevy must play while this clip has a say. They have no tracks.
    pub refused: Vec<(AnimationTargetId, SlowReason)>,
    /// `None` if they cannot be read, so that any target may have some.
    pub events: Option<Vec<Events>>,
    seal: Seal,
}

impl Clip {
    pub fn compile(source: &mut AnimationClip) -> Self {
        Self::with(source, keys_of_target)
    }

    /// Leaves every target to Bevy.
    pub fn refuse(source: &mut AnimationClip, reason: SlowReason) -> Self {
        Self::with(source, |_| Err(reason))
    }

    fn with(
        source: &mut AnimationClip,
        read: impl Fn(&[VariableCurve]) -> Result<Vec<(Property, Keys)>, SlowReason>,
    ) -> Self {
        let (mut tracks, mut all_keys, mut refused) = (Vec::new(), Vec::new(), Vec::new());
        for (&target, curves) in source.curves() {
            let found = read(curves).inspect_err(|&reason| refused.push((target, reason)));
            for (property, keys) in found.into_iter().flatten() {
                tracks.push(Track { target, property, width: keys.width });
                all_keys.push(keys);
            }
        }
        let curves = Curves::new(&all_keys.iter().flat_map(Keys::curves).collect::<Vec<_>>());
        Self { tracks, curves, refused, events: Events::of(source), seal: Seal::new(source) }
    }

    /// Whether `source` is still what this was compiled from.
    pub fn matches(&self, source: &AnimationClip) -> bool {
        self.seal.is_intact(source) && self.events == Events::of(source)
    }
}

fn keys_of_target(curves: &[VariableCurve]) -> Result<Vec<(Property, Keys)>, SlowReason> {
    let mut found = Vec::<(Property, Keys)>::new();
    for VariableCurve(curve) in curves {
        let property = Property::of(&**curve).ok_or(SlowReason::OtherProperty)?;
        if found.iter().any(|&(earlier, _)| earlier == property) {
            return Err(SlowReason::ConflictingCurves);
        }
        let kind = if property == Property::Rotation { Kind::Rotation } else { Kind::Vector };
        let keys = Keys::of(&**curve, kind)
            .filter(|keys| property == Property::Weights || keys.width <= 4)
            .ok_or(SlowReason::UnknownCurve)?;
        found.push((property, keys));
    }
    Ok(found)
}
