//! A pose whose position has twice the digits of an f64.

use glam::{DAffine3, DVec3};

use crate::PoseModifiers;
use crate::decomposed::Decomposed;

/// At Neptune's distance an f64 is only good to a millimetre. With `rest`, what two nodes share of
/// their lineage adds the same rounding to both, and they stay steady against each other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FarPose {
    rounded: DAffine3,
    /// What the translation of `rounded` lacks.
    rest: DVec3,
}

impl FarPose {
    pub const IDENTITY: Self = Self { rounded: DAffine3::IDENTITY, rest: DVec3::ZERO };

    /// The pose of a node, if this is its parent's.
    #[inline(always)]
    pub fn then(self, local: &Decomposed, modifiers: &PoseModifiers) -> Self {
        let inherited = modifiers.inherited(&self.rounded);
        let rest = if modifiers.inherit.translation { self.rest } else { DVec3::ZERO };
        let mut pose = Self { rounded: inherited.origin, rest }.moved(local.translation);
        pose.rounded.matrix3 = inherited.axes * local.linear();
        pose
    }

    /// This pose, moved by `offset` along its own axes.
    #[inline(always)]
    pub fn moved(self, offset: DVec3) -> Self {
        let (from, step) = (self.rounded.translation, self.rounded.matrix3 * offset);
        // Knuth's two-sum, which finds what an addition has lost.
        let translation = from + step;
        let taken = translation - from;
        let lost = (from - (translation - taken)) + (step - taken);
        Self { rounded: DAffine3 { translation, ..self.rounded }, rest: self.rest + lost }
    }

    #[inline]
    pub fn relative_to(&self, origin: DVec3) -> DAffine3 {
        DAffine3 { translation: self.rounded.translation - origin + self.rest, ..self.rounded }
    }
}
