//! Where the origin is, and the entity that it follows.

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
#[cfg(feature = "bevy_reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use glam::{DVec3, Vec3};

use super::absolute::locate;
use super::{AbsolutePoses, OrreryOriginPlugin};
use crate::tree::Unfiltered;
use crate::worlds::WorldsError;
use crate::worlds::reminder::remind;

/// Makes the [`Origin`] follow this entity: an f64 node, a [`Rider`](super::Rider), or a node below one.
///
/// The origin jumps to the entity whenever that is further from it than the radius. One entity has
/// this component at a time: inserting it takes it from the last.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(clone_behavior = Ignore, on_insert = take_focus)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Unchecked")
)]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component, Default, Clone, Debug, PartialEq)
)]
pub struct FloatingOrigin {
    radius: f64,
}

impl FloatingOrigin {
    /// A larger radius makes shifts rarer, and a smaller one makes what is near more exact.
    pub fn from_radius(radius: f64) -> Result<Self, WorldsError> {
        let is_fit = radius.is_finite() && radius >= 0.0;
        if is_fit { Ok(Self { radius }) } else { Err(WorldsError::BadRadius(radius)) }
    }

    /// How far the entity may stray from the origin.
    pub fn radius(&self) -> f64 {
        self.radius
    }
}

#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
#[serde(rename = "FloatingOrigin")]
struct Unchecked {
    radius: f64,
}

#[cfg(feature = "serde")]
impl TryFrom<Unchecked> for FloatingOrigin {
    type Error = WorldsError;

    fn try_from(stored: Unchecked) -> Result<Self, WorldsError> {
        Self::from_radius(stored.radius)
    }
}

impl Default for FloatingOrigin {
    /// A radius of 100. Within it, f32 is good to a hundredth of a millimetre.
    fn default() -> Self {
        Self { radius: 100.0 }
    }
}

/// The point that the `GlobalTransform`s of riders count from. Their axes are the world's.
#[derive(Resource, Debug, Default)]
pub struct Origin {
    position: DVec3,
    focus: Option<Entity>,
    /// Whether it was said that this focus cannot be followed.
    has_warned: bool,
}

impl Origin {
    /// Where it is, from the world's zero.
    pub fn position(&self) -> DVec3 {
        self.position
    }

    /// The absolute position of a point that counts from the origin, such as a pick's.
    pub fn to_absolute(&self, point: Vec3) -> DVec3 {
        self.position + point.as_dvec3()
    }

    /// An absolute position as it counts from the origin.
    pub fn to_relative(&self, point: DVec3) -> Vec3 {
        (point - self.position).as_vec3()
    }
}

/// Says that the [`Origin`] has moved. It is written just before the pass that shows it.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OriginShifted {
    /// Where it was.
    pub from: DVec3,
    /// Where it is.
    pub to: DVec3,
}

fn take_focus(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    world.commands().queue(move |world: &mut World| {
        remind::<OrreryOriginPlugin>(world, "FloatingOrigin");
        let mut origin = world.get_resource_or_init::<Origin>();
        // The resource is flagged only for a shift.
        let origin = origin.bypass_change_detection();
        origin.has_warned = false;
        let last = origin.focus.replace(entity).filter(|&last| last != entity);
        if let Some(mut last) = last.and_then(|last| world.get_entity_mut(last).ok()) {
            last.remove::<FloatingOrigin>();
        }
    });
}

/// Moves the origin to its focus, if that has strayed.
pub(super) fn follow_focus(
    mut poses: ParamSet<(AbsolutePoses, Option<ResMut<Origin>>)>,
    foci: Query<&FloatingOrigin, Unfiltered>,
    shifts: Option<ResMut<Messages<OriginShifted>>>,
) {
    let Some(focus) = poses.p1().and_then(|origin| origin.focus) else { return };
    let Ok(&FloatingOrigin { radius }) = foci.get(focus) else { return };
    // On a cycle it has no pose, and the pass warns of that.
    let Ok((pose, stays)) = locate(&poses.p0(), focus) else { return };
    let Some(mut origin) = poses.p1() else { return };
    let (from, to) = (origin.position, pose.translation());
    if !stays {
        if !std::mem::replace(&mut origin.bypass_change_detection().has_warned, true) {
            log::warn!(
                "the origin cannot follow {focus}, whose position counts from the origin itself. \
                 Put it below a Rider, or give it a Transform64"
            );
        }
    } else if to.is_finite() && from.distance(to) > radius {
        origin.position = to;
        shifts.into_iter().for_each(|mut shifts| _ = shifts.write(OriginShifted { from, to }));
    }
}
