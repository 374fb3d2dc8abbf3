//! Tells a user which targets we play.

use std::fmt::{self, Display, Formatter};

use bevy_animation::AnimationClip;
use bevy_asset::AssetId;
use bevy_ecs::prelude::*;
use bevy_platform::hash::FixedHasher;
use indexmap::IndexMap;

use super::frame::Animator;

/// Who played the animation targets in the last frame. It prints as a few lines for a log.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AnimationReport {
    /// How many targets are on the fast path. Events do not take a target off it.
    pub fast: usize,
    /// How many were given no value: no clip that plays has a curve for them, or all are masked.
    pub idle: usize,
    /// The targets that Bevy's own code played.
    pub slow: Vec<SlowTarget>,
}

/// A target that is not on the fast path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SlowTarget {
    /// The entity with the `AnimationTargetId`.
    pub entity: Entity,
    /// One of the reasons, if there are several.
    pub reason: SlowReason,
    /// The clip that it is about, unless it is about the graph.
    pub clip: Option<AssetId<AnimationClip>>,
}

/// Why a target is left to Bevy. It is only while the cause has weight in the target's pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SlowReason {
    /// A curve animates something other than a field of `Transform` or the morph weights.
    OtherProperty,
    /// A curve is of a type whose keys cannot be had, or has a value that is not finite.
    UnknownCurve,
    /// A clip has two curves for one property, or clips differ in their number of morph weights.
    ConflictingCurves,
    /// A clip is edited in every frame.
    RestlessClip,
    /// A clip node of the graph has children.
    IrregularGraph,
}

impl AnimationReport {
    /// `None` unless the [plugin](super::OrreryAnimationPlugin) has taken over, which it does at the
    /// end of the first update.
    pub fn of(world: &World) -> Option<Self> {
        world.get_resource::<Animator>().map(Animator::report)
    }
}

impl Display for AnimationReport {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        let Self { fast, idle, slow } = self;
        write!(formatter, "animation targets: {fast} fast, {idle} idle, {} slow", slow.len())?;
        let mut groups = IndexMap::with_hasher(FixedHasher);
        for &SlowTarget { entity, reason, .. } in slow {
            groups.entry(reason).or_insert((0, entity)).0 += 1;
        }
        groups.into_iter().try_for_each(|(reason, (count, example))| {
            write!(formatter, "\n  {count}, such as {example}: {reason}")
        })
    }
}

impl Display for SlowReason {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::OtherProperty => "a curve animates neither the transform nor the morph weights",
            Self::UnknownCurve => "the keys of a curve cannot be had",
            Self::ConflictingCurves => "curves for one property do not fit together",
            Self::RestlessClip => "a clip is edited in every frame",
            Self::IrregularGraph => "a clip node of the graph has children",
        })
    }
}
