//! Where the origin is, and the entity that it follows.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
#[cfg(feature = "bevy_reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use glam::{DVec3, Vec3};

use crate::reminder::{Reminder, remind};
use crate::spaces::{Lineage, Source};
use crate::{GlobalTransform64, NodeError, Transform, WorldNodes};

/// Makes the [`Origin`] follow this entity: an f64 node, a [`Rider`](super::Rider), or a node below either.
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
    pub fn from_radius(radius: f64) -> Result<Self, NodeError> {
        let is_fit = radius.is_finite() && radius >= 0.0;
        if is_fit { Ok(Self { radius }) } else { Err(NodeError::BadRadius) }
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
    type Error = NodeError;

    fn try_from(stored: Unchecked) -> Result<Self, NodeError> {
        Self::from_radius(stored.radius)
    }
}

impl Default for FloatingOrigin {
    /// A radius of 100. Within it, f32 is good to a hundredth of a millimetre.
    fn default() -> Self {
        Self { radius: 100.0 }
    }
}

/// The point that each `GlobalTransform` counts from. Their axes are the world's.
#[derive(Resource, Debug, Default)]
pub struct Origin {
    position: DVec3,
    focus: Option<Entity>,
    /// Whether it was said that this focus cannot be followed.
    has_warned: bool,
    /// Whether a plugin or a call moves it.
    pub(super) is_followed: bool,
    is_placed: bool,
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

    /// Whether an entity of `world` has the [`FloatingOrigin`].
    #[doc(hidden)]
    pub fn is_floating(world: &World) -> bool {
        let focus = world.get_resource::<Self>().and_then(|origin| origin.focus);
        focus.is_some_and(|focus| world.get::<FloatingOrigin>(focus).is_some())
    }

    /// Whether it has come to a focus yet. Its first move treats goals differently.
    #[doc(hidden)]
    pub fn is_placed(world: &World) -> bool {
        world.get_resource::<Self>().is_some_and(|origin| origin.is_placed)
    }

    /// Whether `node` keeps its absolute pose when the origin shifts. If not, it goes along.
    #[doc(hidden)]
    pub fn leaves_in_place(world: &World, node: Entity) -> bool {
        locate(&world.poses(), node).is_ok_and(|(_, stays)| stays)
    }

    /// An absolute position as it counts from the origin.
    pub fn to_relative(&self, point: DVec3) -> Vec3 {
        (point - self.position).as_vec3()
    }
}

/// Says that the [`Origin`] has moved. It is triggered, and written as a message, just before the pass
/// that shows it.
#[derive(Event, Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OriginShifted {
    /// Where it was.
    pub from: DVec3,
    /// Where it is.
    pub to: DVec3,
    /// Set if the origin only now comes to its first focus. It is when that focus was added.
    #[doc(hidden)]
    pub first_focus: Option<Tick>,
}

impl Reminder for FloatingOrigin {
    fn is_met(world: &World) -> bool {
        world.get_resource::<Origin>().is_some_and(|origin| origin.is_followed)
    }

    fn warning() -> String {
        "an entity has FloatingOrigin, which has no effect until OrreryOriginPlugin is added".into()
    }
}

fn take_focus(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    remind::<FloatingOrigin>(world.reborrow());
    world.commands().queue(move |world: &mut World| {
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

/// The absolute pose of `node`, and whether it stays when the origin shifts.
pub(crate) fn locate(
    source: &(impl Source<Transform> + ?Sized),
    node: Entity,
) -> Result<(GlobalTransform64, bool), NodeError> {
    let mut lineage = Lineage::of(source, Some(node))?;
    let stays = lineage.0.iter().all(|member| member.modifiers.inherit.translation);
    let carrier = lineage.0.first_mut().and_then(|top| top.carrier.as_deref_mut());
    let stays = carrier.is_some_and(|it| stays && it.origin.take().is_some());
    let mut pose = lineage.affine();
    if !stays {
        pose.translation += source.origin();
    }
    Ok((pose.into(), stays))
}

pub(super) fn has_focus(origin: Option<Res<Origin>>) -> bool {
    origin.is_some_and(|origin| origin.focus.is_some())
}

/// Moves the origin now, if the next pass would, and returns whether it did. With no schedule, any pass would.
pub fn follow_early(world: &mut World, is_scheduled: bool) -> bool {
    let position = |world: &World| {
        world
            .get_resource::<Origin>()
            .filter(|it| it.is_followed || !is_scheduled)
            .map(Origin::position)
    };
    let Some(before) = position(world) else { return false };
    follow_focus(world);
    position(world) != Some(before)
}

/// Moves the origin to its focus, if that has strayed.
pub(crate) fn follow_focus(world: &mut World) {
    let Some(focus) = world.get_resource::<Origin>().and_then(|it| it.focus) else { return };
    let Some(floating) = world.get_entity(focus).ok().and_then(|it| it.get_ref::<FloatingOrigin>())
    else {
        return;
    };
    let (radius, added) = (floating.radius, floating.added());
    // On a cycle it has no pose, and the pass warns of that.
    let Ok((pose, stays)) = locate(&world.poses(), focus) else { return };
    let mut origin = world.resource_mut::<Origin>();
    origin.bypass_change_detection().is_followed = true;
    let (from, to) = (origin.position, pose.translation());
    let was_placed = std::mem::replace(&mut origin.bypass_change_detection().is_placed, true);
    if !stays {
        if !std::mem::replace(&mut origin.bypass_change_detection().has_warned, true) {
            log::warn!(
                "the origin cannot follow {focus}, whose position counts from the origin itself. \
                 Give it or its root a Transform64 or a Rider"
            );
        }
    } else if to.is_finite() && from.distance(to) > radius {
        shift(world, to, (!was_placed).then_some(added));
    }
}

/// Places the origin, and says so if that moves it.
pub fn shift_origin(world: &mut World, to: DVec3) {
    shift(world, to, None);
}

fn shift(world: &mut World, to: DVec3, first_focus: Option<Tick>) {
    let mut origin = world.get_resource_or_init::<Origin>();
    origin.bypass_change_detection().is_placed = true;
    if origin.position == to {
        return;
    }
    let shift =
        OriginShifted { from: std::mem::replace(&mut origin.position, to), to, first_focus };
    world.get_resource_mut::<Messages<_>>().into_iter().for_each(|mut it| _ = it.write(shift));
    world.trigger(shift);
    world.flush();
}
