//! How a stored scene stood in its world: its entities, those around it, and the origin.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::{EntityHashMap, EntityIndexSet};
use bevy_ecs::prelude::*;
use bevy_orrery_transform::internals::pose::shift_origin;
use bevy_orrery_transform::worlds::Attachments;
use serde::{Deserialize, Serialize};

use super::columns::number_of;
use super::finite::is_finite;
use super::parts::{Authored, Part, Plain};
use crate::prelude::*;

/// An entity goes by its position in `entities`. A scene of version 1 has the default.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Context {
    /// See [`token_of`].
    world: Option<u64>,
    /// The world's change tick. Entities that are spawned afterwards have a later one.
    tick: u32,
    /// The [first ids](Successors) of the nodes, and then of the other entities that they name.
    pub entities: Vec<Entity>,
    /// The nodes that had another id by then, each with that id.
    successors: Vec<(u32, Entity)>,
    /// False for a subtree.
    pub is_whole: bool,
    /// For a subtree: the parent of its top, and the top's position among that one's children.
    pub parent: Option<(u32, usize)>,
    /// Each entity outside that is attached to a node, that node, and the entity's pose.
    attached: Vec<(u32, u32, Option<LocalPose>)>,
    /// What goals that are points count from.
    origin: Option<DVec3>,
    /// See `Origin::is_placed`.
    is_origin_placed: bool,
    /// The steps of its path, or none.
    active_camera: Vec<u32>,
}

/// All that a release from an attachment rewrites.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct LocalPose {
    single: Option<Transform>,
    double: Option<Transform64>,
    planar: Option<Transform2d>,
    shear: Option<Shear>,
    rider: Option<Rider>,
}

impl LocalPose {
    fn of(world: &World, node: Entity) -> Self {
        Self {
            single: world.poses().authored_transform(node).ok(),
            double: WorldPoses::<Transform64>::new(world).authored_transform(node).ok(),
            planar: WorldPoses::<Transform2d>::new(world).authored_transform(node).ok(),
            shear: world.get(node).copied(),
            rider: world.get(node).copied(),
        }
    }

    fn write(&self, node: &mut EntityWorldMut) {
        Authored::<Transform>::set(node, self.single);
        Authored::<Transform64>::set(node, self.double);
        Authored::<Transform2d>::set(node, self.planar);
        Plain::set(node, self.shear);
        Plain::set(node, self.rider);
    }
}

/// Tells a world from all others, in any run of any program.
fn token_of(world: &World) -> u64 {
    static RUN: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    // A number of JSON is exact in 53 bits.
    RUN.hash_one(world.id()) >> 11
}

/// A node that a restore brings back has a new id. Stored scenes know it by its first id, so that all
/// snapshots of one history agree on it.
#[derive(Resource, Default)]
pub(super) struct Successors {
    /// By the first id.
    latest: EntityHashMap<Entity>,
    /// By the latest id.
    first: EntityHashMap<Entity>,
}

impl Successors {
    /// The id that the entity with this first id has, or last had.
    pub fn latest(world: &World, first: Entity) -> Entity {
        world.get_resource::<Self>().and_then(|it| it.latest.get(&first).copied()).unwrap_or(first)
    }

    pub fn replace(&mut self, first: Entity, new: Entity) {
        self.latest.insert(first, new).and_then(|old| self.first.remove(&old));
        self.first.insert(new, first);
    }
}

impl Context {
    /// The first `len` of `entities` are the nodes. A subtree has a `top`.
    pub fn of(
        world: &World,
        mut entities: EntityIndexSet,
        len: usize,
        top: Option<Entity>,
    ) -> Self {
        let nodes: Vec<_> = entities.iter().take(len).copied().collect();
        let steps = world.get_resource::<ActiveCamera>().filter(|_| top.is_none());
        let steps =
            steps.into_iter().flat_map(|it| it.0.uses().iter().copied().chain([it.0.node()]));
        let active_camera = steps
            .map(|it| number_of(world, &mut entities, it))
            .collect::<Option<_>>()
            .unwrap_or_default();
        let parent = top.and_then(|top| {
            let parent = world.get::<ChildOf>(top)?.parent();
            let position = world.get::<Children>(parent)?.iter().position(|it| it == top)?;
            Some((number_of(world, &mut entities, parent)?, position))
        });
        let mut attached = Vec::new();
        for (target, &node) in (0..).zip(&nodes) {
            for entity in world.get::<Attachments>(node).into_iter().flat_map(|it| it.iter()) {
                let local = Some(LocalPose::of(world, entity)).filter(is_finite);
                let number =
                    number_of(world, &mut entities, entity).filter(|&it| it as usize >= len);
                attached.extend(number.map(|number| (number, target, local)));
            }
        }
        let origin = world.get_resource().map_or(DVec3::ZERO, Origin::position);
        let successors = world.get_resource::<Successors>();
        let first =
            |it: Entity| successors.and_then(|all| all.first.get(&it).copied()).unwrap_or(it);
        Self {
            world: Some(token_of(world)),
            successors: (0..).zip(nodes).filter(|&(_, it)| first(it) != it).collect(),
            entities: entities.into_iter().map(first).collect(),
            is_whole: top.is_none(),
            parent,
            attached,
            origin: Some(origin),
            is_origin_placed: Origin::is_placed(world),
            tick: world.as_unsafe_world_cell_readonly().increment_change_tick().get(),
            active_camera,
        }
    }

    pub fn check(&self, len: usize) -> Result<(), String> {
        let attached = self.attached.iter().flat_map(|&(entity, node, _)| [entity, node]);
        let mut numbers =
            attached.chain(self.parent.map(|it| it.0)).chain(self.active_camera.iter().copied());
        let distinct = EntityIndexSet::from_iter(self.entities.iter().copied()).len();
        let is_sound = (self.entities.len() >= len
            || self.world.is_none() && self.entities.is_empty())
            && distinct == self.entities.len()
            && (len > 0 || self.parent.is_none())
            && numbers.all(|number| (number as usize) < distinct)
            && self.origin.is_none_or(DVec3::is_finite);
        if is_sound { Ok(()) } else { Err("the context of the scene is damaged".into()) }
    }

    /// The id that each entity had when the scene was stored.
    pub fn ids(&self) -> impl Iterator<Item = Entity> {
        let later = HashMap::<_, _>::from_iter(self.successors.iter().copied());
        (0..).zip(&self.entities).map(move |(number, first)| *later.get(&number).unwrap_or(first))
    }

    pub fn is_of(&self, world: &World) -> bool {
        self.world == Some(token_of(world))
    }

    /// What the entities outside a scene of `len` nodes are in `world`: placeholders, unless it is theirs.
    pub fn outside(&self, world: &World, len: usize) -> Vec<Entity> {
        let is_home = self.is_of(world);
        let now =
            |&first| if is_home { Successors::latest(world, first) } else { Entity::PLACEHOLDER };
        self.entities.iter().skip(len).map(now).collect()
    }

    /// Whether the scene, which is of `world`, was stored before `entity` was spawned.
    pub fn is_older_than(&self, world: &World, entity: EntityRef) -> bool {
        entity.spawn_tick().is_newer_than(Tick::new(self.tick), world.read_change_tick())
    }

    /// Gives `world` the stored origin if the scene brings a focus, or is whole and finds none. Returns how far
    /// the stored origin then is from the world's.
    pub fn set_origin(&self, world: &mut World, brings_focus: bool) -> DVec3 {
        let present = world.get_resource().map_or(DVec3::ZERO, Origin::position);
        let Some(origin) = self.origin.filter(|&it| it != present || self.is_origin_placed) else {
            return DVec3::ZERO;
        };
        if brings_focus || self.is_whole && !Origin::is_floating(world) {
            shift_origin(world, origin);
            return DVec3::ZERO;
        }
        origin - present
    }

    /// Makes the stored camera the active one, if it `replaces` any other or there is no other.
    pub fn set_active_camera(&self, world: &mut World, entities: &[Entity], replaces: bool) {
        let steps: Vec<_> = self.active_camera.iter().map(|&it| entities[it as usize]).collect();
        let exists = |camera: &ActiveCamera| world.get_entity(camera.0.node()).is_ok();
        let stored =
            steps.split_last().map(|(&node, uses)| ActiveCamera(NodePath::new(uses, node)));
        match (stored.filter(exists), world.get_resource().is_some_and(exists)) {
            (Some(stored), has_other) if replaces || !has_other => world.insert_resource(stored),
            (None, false) if replaces && self.is_whole => {
                _ = world.remove_resource::<ActiveCamera>()
            }
            _ => {}
        }
    }

    /// Attaches again what was released when its target was despawned.
    pub fn reattach(&self, world: &mut World, entities: &[Entity], is_new: impl Fn(u32) -> bool) {
        for &(entity, node, ref pose) in self.attached.iter().filter(|it| is_new(it.1)) {
            let (entity, target) = (entities[entity as usize], entities[node as usize]);
            if world.get_entity(target).is_ok()
                && let Ok(mut entity) = world.get_entity_mut(entity)
                && !entity.contains::<AttachedTo>()
            {
                pose.iter().for_each(|pose| pose.write(&mut entity));
                entity.insert(AttachedTo(target));
            }
        }
    }
}
