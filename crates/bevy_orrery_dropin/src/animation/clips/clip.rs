//! One of Bevy's clips, compiled for our sampler.

use std::ops::Range;
use std::sync::Arc;

use bevy_animation::animation_curves::{AnimatableProperty, AnimationCurve, WeightsCurve};
use bevy_animation::{AnimationClip, AnimationTargetId, VariableCurve, animated_field};
use bevy_curve::{ConstantCurve, Interval};
use bevy_orrery_animation::internals::sampling::{Curves, Kind};
use bevy_platform::collections::HashMap;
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
    pub property: Property,
    pub keys: Keys,
}

pub struct Clip {
    /// Target by target.
    pub tracks: Vec<Track>,
    /// The tracks of each target, or why Bevy must play it while this clip has a say.
    pub targets: HashMap<AnimationTargetId, Result<Range<usize>, SlowReason>>,
    /// `None` if they cannot be read, so that any target may have some.
    pub events: Option<HashMap<AnimationTargetId, Events>>,
    /// By the tracks that they hold.
    curves: HashMap<Vec<usize>, Arc<Curves>>,
    seal: Seal,
}

impl Clip {
    pub fn compile(source: &mut AnimationClip) -> Self {
        Self::with(source, tracks_of_target)
    }

    /// Leaves every target to Bevy.
    pub fn refuse(source: &mut AnimationClip, reason: SlowReason) -> Self {
        Self::with(source, |_| Err(reason))
    }

    fn with(
        source: &mut AnimationClip,
        read: impl Fn(&[VariableCurve]) -> Result<Vec<Track>, SlowReason>,
    ) -> Self {
        let (mut tracks, mut targets) = (Vec::new(), HashMap::new());
        for (&target, curves) in source.curves() {
            let first = tracks.len();
            let outcome = read(curves).map(|found| tracks.extend(found));
            targets.insert(target, outcome.map(|()| first..tracks.len()));
        }
        let (events, seal) = (Events::of(source), Seal::new(source));
        Self { tracks, targets, events, curves: HashMap::new(), seal }
    }

    /// Whether `source` is still what this was compiled from.
    pub fn matches(&self, source: &AnimationClip) -> bool {
        self.seal.is_intact(source) && self.events == Events::of(source)
    }

    /// Those of these tracks, laid out for sampling.
    pub fn curves(&mut self, tracks: Vec<usize>) -> Arc<Curves> {
        let known = &mut self.curves;
        if known.len() == known.capacity() && !known.contains_key(&tracks) {
            known.retain(|_, curves| Arc::strong_count(curves) > 1);
        }
        let lay_out = |tracks: &Vec<usize>| {
            let curves = tracks.iter().flat_map(|&track| self.tracks[track].keys.curves());
            Arc::new(Curves::new(&curves.collect::<Vec<_>>()))
        };
        known.entry(tracks).or_insert_with_key(lay_out).clone()
    }
}

fn tracks_of_target(curves: &[VariableCurve]) -> Result<Vec<Track>, SlowReason> {
    let mut found = Vec::<Track>::new();
    for VariableCurve(curve) in curves {
        let property = Property::of(&**curve).ok_or(SlowReason::OtherProperty)?;
        if found.iter().any(|earlier| earlier.property == property) {
            return Err(SlowReason::ConflictingCurves);
        }
        let kind = if property == Property::Rotation { Kind::Rotation } else { Kind::Vector };
        let keys = Keys::of(&**curve, kind)
            .filter(|keys| property == Property::Weights || keys.width <= 4)
            .ok_or(SlowReason::UnknownCurve)?;
        found.push(Track { property, keys });
    }
    Ok(found)
}
