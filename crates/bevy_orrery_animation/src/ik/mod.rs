//! Turns bones towards goals, after the clips have posed them.

mod apply;
mod order;
pub(crate) mod origin;
mod solve;

pub(crate) use apply::{constrain, unconstrain};
use bevy_ecs::entity::{EntityMapper, MapEntities};
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
#[cfg(feature = "bevy_reflect")]
use bevy_ecs::reflect::ReflectComponent;
use bevy_ecs::world::DeferredWorld;
use bevy_orrery_transform::internals::tree::clone_and_map_late;
use glam::Vec3;

/// The first constraint brings it. It has the observer of the origin.
#[derive(Resource)]
pub(crate) struct InUse(Entity);

/// The hook of the constraints.
fn note_constraint(mut world: DeferredWorld, context: HookContext) {
    crate::plugin::check_plugin(world.reborrow(), context);
    let is_ready = |world: &World| {
        world.get_resource::<InUse>().is_some_and(|it| world.get::<Observer>(it.0).is_some())
    };
    if !is_ready(&world) {
        world.commands().queue(move |world: &mut World| {
            if !is_ready(world) {
                let observer = world.add_observer(origin::shift_goals).id();
                world.insert_resource(InUse(observer));
            }
        });
    }
}

/// A point in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery::animation"
)]
#[non_exhaustive]
pub enum Goal {
    /// This one. It counts from the floating origin, and is rewritten when that shifts, so it keeps its place.
    Point(Vec3),
    /// Wherever this node's origin is in that frame. While it is gone, nothing is turned.
    Node(Entity),
}

impl Goal {
    fn node(self) -> Option<Entity> {
        if let Self::Node(node) = self { Some(node) } else { None }
    }
}

impl From<Vec3> for Goal {
    fn from(point: Vec3) -> Self {
        Self::Point(point)
    }
}

impl From<Entity> for Goal {
    fn from(node: Entity) -> Self {
        Self::Node(node)
    }
}

impl MapEntities for Goal {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        if let Self::Node(node) = self {
            *node = mapper.get_mapped(*node);
        }
    }
}

/// Two-bone IK, on a foot or a hand: turns the node's parent and grandparent so that the node comes
/// to a goal, or as near as the limb is long.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(clone_behavior = Custom(clone_and_map_late::<Self>), on_add = note_constraint)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    reflect(Component, Clone),
    type_path = "bevy_orrery::animation"
)]
#[non_exhaustive]
pub struct Reach {
    /// Where the node's origin should be.
    #[entities]
    pub goal: Goal,
    /// What the knee or the elbow points to. With none, it bends as it was posed.
    #[entities]
    pub pole: Option<Goal>,
    /// Whether the node turns with the limb. If not, the default, it keeps its rotation in the world.
    pub turns_tip: bool,
    /// From 0, which leaves the pose alone, to 1, the default.
    pub weight: f32,
}

impl Reach {
    /// For a point or a node.
    pub fn new(goal: impl Into<Goal>) -> Self {
        Self { goal: goal.into(), pole: None, turns_tip: false, weight: 1.0 }
    }

    /// The same with a [`pole`](Self::pole).
    #[must_use]
    pub fn with_pole(self, pole: impl Into<Goal>) -> Self {
        Self { pole: Some(pole.into()), ..self }
    }
}

/// Turns its node, such as a head or a turret, towards a goal. It yaws about its [`AimUp`] axis and then
/// pitches, so its sides stay level.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(clone_behavior = Custom(clone_and_map_late::<Self>), on_add = note_constraint)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    reflect(Component, Clone),
    type_path = "bevy_orrery::animation"
)]
#[non_exhaustive]
pub struct Aim {
    /// What it looks at.
    #[entities]
    pub goal: Goal,
    /// The direction that is aimed, in the node's own space.
    pub forward: Vec3,
    /// How far it may turn from how it was posed, in radians. The default is no limit.
    pub limit: f32,
    /// From 0, which leaves the pose alone, to 1, the default.
    pub weight: f32,
}

impl Aim {
    /// Aims the node's own direction `forward` at a point or a node.
    pub fn new(forward: Vec3, goal: impl Into<Goal>) -> Self {
        Self { goal: goal.into(), forward, limit: std::f32::consts::PI, weight: 1.0 }
    }

    /// The same with a [`limit`](Self::limit).
    #[must_use]
    pub fn with_limit(self, limit: f32) -> Self {
        Self { limit, ..self }
    }
}

/// Beside an [`Aim`]: the node's up direction, in its own space.
///
/// A node without one gets it when it is first aimed. That is +Y, unless +Y is what is aimed, or lies level
/// in the world while another axis stands upright. With a zero vector, the node turns the shortest way.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    reflect(Component, Clone),
    type_path = "bevy_orrery::animation"
)]
pub struct AimUp(pub Vec3);
