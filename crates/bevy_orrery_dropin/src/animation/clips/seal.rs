//! Tells whether a clip still has the curves that it had.
//!
//! Bevy plays an edited clip at once, but says which one it was only later in the frame. A curve
//! cannot be changed, only replaced, and its successor may well get its address. So each is put in
//! a wrapper that acts as the curve does, and whose end we can see.

use std::any::Any;
use std::fmt::{self, Debug, Formatter};
use std::sync::Arc;

use bevy_animation::animation_curves::{AnimationCurve, AnimationCurveEvaluator, EvaluatorId};
use bevy_animation::graph::AnimationNodeIndex;
use bevy_animation::{AnimationClip, AnimationEvaluationError, AnimationTargetId};
use bevy_curve::Interval;

/// The curves of a clip at one time.
pub struct Seal {
    addresses: Vec<(AnimationTargetId, usize)>,
    /// Each wrapper holds it too.
    token: Arc<()>,
}

impl Seal {
    pub fn new(clip: &mut AnimationClip) -> Self {
        let token = Arc::new(());
        for curve in clip.curves_mut().values_mut().flatten() {
            // A clone has no wrapper, so they never nest.
            curve.0 = Box::new(Sealed { curve: curve.0.clone_value(), _token: token.clone() });
        }
        Self { addresses: addresses(clip).collect(), token }
    }

    pub fn is_intact(&self, clip: &AnimationClip) -> bool {
        Arc::strong_count(&self.token) > self.addresses.len()
            && addresses(clip).eq(self.addresses.iter().copied())
    }
}

fn addresses(clip: &AnimationClip) -> impl Iterator<Item = (AnimationTargetId, usize)> {
    clip.curves().iter().flat_map(|(&target, curves)| {
        curves.iter().map(move |curve| (target, std::ptr::from_ref(&*curve.0).addr()))
    })
}

struct Sealed {
    curve: Box<dyn AnimationCurve>,
    _token: Arc<()>,
}

impl Debug for Sealed {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        self.curve.fmt(formatter)
    }
}

impl AnimationCurve for Sealed {
    fn clone_value(&self) -> Box<dyn AnimationCurve> {
        self.curve.clone_value()
    }

    fn domain(&self) -> Interval {
        self.curve.domain()
    }

    fn evaluator_id(&self) -> EvaluatorId<'_> {
        self.curve.evaluator_id()
    }

    fn create_evaluator(&self) -> Box<dyn AnimationCurveEvaluator> {
        self.curve.create_evaluator()
    }

    fn apply(
        &self,
        evaluator: &mut dyn AnimationCurveEvaluator,
        time: f32,
        weight: f32,
        node: AnimationNodeIndex,
    ) -> Result<(), AnimationEvaluationError> {
        self.curve.apply(evaluator, time, weight, node)
    }

    fn sample_clamped(&self, time: f32) -> Box<dyn Any> {
        self.curve.sample_clamped(time)
    }
}
