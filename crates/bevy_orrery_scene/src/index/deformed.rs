//! The present pose of each item that a skin or morph weights can move.
//!
//! A skinned shape's vertices are in the space of its scope, so its slot has the identity for a
//! pose. That of its node is kept here.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use bevy_ecs::entity::{Entity, EntityHashMap, EntityHashSet};
use bevy_tasks::{ComputeTaskPool, ParallelSliceMut, TaskPool};
use glam::{Affine3A, Mat3A, Vec3, Vec3A};

use super::moves::JOBS_A_THREAD;
use super::{Item, SceneIndex};
use crate::deform::{Deformation, Drivers, Geometry};
use crate::{Aabb, Mesh, Shape, Strokes};

/// The fewest items that are worth waking other threads for.
const FEWEST_SHARED: usize = 64;

/// By what factor the rounding of a skin may grow on its way through its node's space.
const WORST_LOSS: f32 = 256.0;

/// Where deformations are read from.
pub(crate) trait Rigs: Sync {
    /// `None` for an entity that is no node.
    fn pose_of(&self, entity: Entity) -> Option<Affine3A>;
    fn drivers_on(&self, entity: Entity) -> Drivers<'_>;
}

/// A mesh or strokes in one pose.
#[derive(Default)]
pub(super) struct Posed {
    pub deformation: Deformation,
    pub bounds: Option<Aabb>,
    pub is_mirrored: bool,
    /// Made when a query first needs the triangles.
    shape: OnceLock<Option<Shape>>,
}

impl Posed {
    /// The deformed `mesh`, and the scale that it needs. If the skin mirrors it, so does that scale,
    /// by which a query knows the fronts.
    pub fn shape(&self, mesh: &Mesh) -> Option<(&Shape, Vec3)> {
        let scale = Vec3::new(if self.is_mirrored { -1.0 } else { 1.0 }, 1.0, 1.0);
        let made = || self.bounds.and_then(|_| self.deformation.shape(mesh, scale));
        Some((self.shape.get_or_init(made).as_ref()?, scale))
    }

    /// The pose that a renderer is given with its joint matrices. It is the node's, so that one which
    /// knows no skins draws the mesh there, unless undoing that would cost the skin its precision.
    pub fn base(&self, node_pose: &Affine3A) -> Affine3A {
        let (axes, reach) = (node_pose.matrix3, node_pose.translation.abs().max_element());
        let norm = |axes: Mat3A| (axes.abs() * Vec3A::ONE).element_sum();
        let is_near = |it: Aabb| reach <= it.min.abs().max(it.max.abs()).max_element() * WORST_LOSS;
        let is_fit = node_pose.is_finite()
            && axes.determinant().is_normal()
            && norm(axes) * norm(axes.inverse()) <= WORST_LOSS
            && self.bounds.is_some_and(is_near);
        if is_fit || !self.deformation.is_skinned() { *node_pose } else { Affine3A::IDENTITY }
    }

    /// Returns whether it has changed.
    fn take_on(&mut self, geometry: Geometry, new: &mut Deformation) -> bool {
        let differs = self.deformation != *new || self.bounds.is_none();
        if differs {
            std::mem::swap(&mut self.deformation, new);
            self.bounds = self.deformation.bounds(geometry);
            self.is_mirrored = self.deformation.is_mirrored(geometry);
            self.shape.take();
        }
        differs
    }
}

#[derive(Default)]
pub(super) struct Deformed {
    pub node_pose: Affine3A,
    pub mesh: Option<(Mesh, Posed)>,
    pub strokes: Option<(Strokes, Posed)>,
    /// The other entities that it was read from, as [`Deformations::readers`] has them.
    inputs: Vec<Entity>,
    /// Those of the last reading, if they differ.
    new_inputs: Option<Vec<Entity>>,
    /// Whether a joint had no pose. Nothing may tell when it has one again.
    lacks_joint: bool,
    has_warned: bool,
    /// Whether the last reading found another pose.
    has_changed: bool,
}

impl Deformed {
    fn read(&mut self, node: Entity, rigs: &impl Rigs, spare: &mut Deformation) {
        let drivers = Drivers::of(node, |entity| rigs.drivers_on(entity));
        let joints = drivers.skin.map_or(&[][..], |skin| skin.joints());
        let source = drivers.source.map(|source| source.0);
        if self.inputs.split_at_checked(joints.len()) != Some((joints, source.as_slice())) {
            self.new_inputs = Some([joints, source.as_slice()].concat());
        }
        let pose = rigs.pose_of(node).unwrap_or(self.node_pose);
        self.has_changed = std::mem::replace(&mut self.node_pose, pose) != pose;
        self.lacks_joint = false;
        let mesh = self.mesh.as_mut().map(|(mesh, posed)| (mesh.geometry(), posed));
        let strokes = self.strokes.as_mut().map(|(strokes, posed)| (strokes.geometry(), posed));
        for (geometry, posed) in mesh.into_iter().chain(strokes) {
            let outcome = spare.read(geometry, drivers, &self.node_pose, |joint| {
                let pose = rigs.pose_of(joint);
                self.lacks_joint |= pose.is_none();
                pose
            });
            if let Err(error) = outcome
                && !std::mem::replace(&mut self.has_warned, true)
            {
                log::warn!("{node} is shown without its skin: {error}");
            }
            self.has_changed |= posed.take_on(geometry, spare);
        }
    }
}

/// All deformed items. Hidden ones are not among them.
#[derive(Default)]
pub(crate) struct Deformations {
    items: EntityHashMap<Deformed>,
    /// The bits of a joint, or of a node that lends its skin or weights, and of an item that reads it.
    readers: BTreeSet<(u64, u64)>,
    /// Those to read anew.
    stale: EntityHashSet,
    is_all_stale: bool,
}

impl Deformations {
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// The most changed entities for which to [`note`](Self::note) each is the faster way.
    pub fn most_notes(&self) -> usize {
        (self.items.len() + self.readers.len()) / 16
    }

    /// Takes note that the pose of `entity`, or a component on it that deforms, may have changed.
    pub fn note(&mut self, entity: Entity) {
        let readers = self.readers.range((entity.to_bits(), 0)..=(entity.to_bits(), u64::MAX));
        self.stale.extend(readers.map(|&(_, reader)| Entity::from_bits(reader)));
        self.stale.extend(self.items.contains_key(&entity).then_some(entity));
    }

    pub fn note_all(&mut self) {
        self.is_all_stale = true;
    }

    #[inline]
    pub(super) fn of(&self, entity: Entity, item: &Item) -> Option<&Deformed> {
        if item.is_deformed { self.items.get(&entity) } else { None }
    }

    /// Follows the geometry of `item`, if it is shown at `pose` and can be deformed. Returns whether so.
    pub(super) fn describe(&mut self, entity: Entity, item: &Item, pose: Option<Affine3A>) -> bool {
        let mesh = match &item.shape {
            Some(Shape::Mesh(mesh)) => Some(mesh).filter(|it| it.geometry().is_pliable()),
            _ => None,
        };
        let strokes = item.strokes().filter(|it| it.geometry().is_pliable());
        let Some(pose) = pose.filter(|_| mesh.is_some() || strokes.is_some()) else {
            self.remove(entity);
            return false;
        };
        let deformed = self.items.entry(entity).or_default();
        deformed.node_pose = pose;
        deformed.mesh = mesh.map(|mesh| (mesh.clone(), Posed::default()));
        deformed.strokes = strokes.map(|strokes| (strokes.clone(), Posed::default()));
        self.stale.insert(entity);
        true
    }

    #[inline]
    pub(super) fn remove(&mut self, entity: Entity) {
        if !self.is_empty()
            && let Some(deformed) = self.items.remove(&entity)
        {
            self.stale.remove(&entity);
            self.rewire(entity, &deformed.inputs, &[]);
        }
    }

    fn rewire(&mut self, reader: Entity, old: &[Entity], new: &[Entity]) {
        old.iter().for_each(|input| _ = self.readers.remove(&(input.to_bits(), reader.to_bits())));
        self.readers.extend(new.iter().map(|input| (input.to_bits(), reader.to_bits())));
    }

    /// Reads the stale items anew, and returns them.
    fn refresh(&mut self, rigs: &impl Rigs) -> Vec<Entity> {
        let mut entities: Vec<_> = match std::mem::take(&mut self.is_all_stale) {
            true => self.items.keys().copied().collect(),
            false => self.stale.iter().copied().collect(),
        };
        // Neighbours by index are most often neighbours in memory.
        entities.sort_unstable_by_key(|entity| entity.index_u32());
        self.stale.clear();
        let mut take = |entity| Some((entity, std::mem::take(self.items.get_mut(&entity)?)));
        let mut taken: Vec<_> = entities.iter().filter_map(|&entity| take(entity)).collect();
        let job = |_, items: &mut [(Entity, Deformed)]| {
            let mut spare = Deformation::default();
            items.iter_mut().for_each(|(node, deformed)| deformed.read(*node, rigs, &mut spare));
        };
        if taken.len() < FEWEST_SHARED {
            job(0, &mut taken);
        } else {
            let pool = ComputeTaskPool::get_or_init(TaskPool::default);
            let items_a_job = taken.len().div_ceil(pool.thread_num().max(1) * JOBS_A_THREAD);
            taken.par_chunk_map_mut(pool, items_a_job, job);
        }
        for (entity, mut deformed) in taken {
            if let Some(inputs) = deformed.new_inputs.take() {
                self.rewire(entity, &deformed.inputs, &inputs);
                deformed.inputs = inputs;
            }
            self.stale.extend(deformed.lacks_joint.then_some(entity));
            self.items.insert(entity, deformed);
        }
        entities
    }
}

impl SceneIndex {
    /// Gives the stale deformed items their poses and boxes. It must follow the moves.
    pub(crate) fn deform(&mut self, rigs: &impl Rigs) {
        for entity in self.deformations.refresh(rigs) {
            let Deformed { has_changed, mesh, .. } = &self.deformations.items[&entity];
            // A move gives any slot its node's pose, whether that is new or not.
            let was_moved = || {
                self.find(entity)
                    .is_some_and(|(leaves, key)| leaves.slot(key).pose() != Affine3A::IDENTITY)
            };
            if *has_changed
                || mesh.as_ref().is_some_and(|it| it.1.deformation.is_skinned()) && was_moved()
            {
                self.measure_again(entity);
            }
        }
    }
}
