//! The present pose of each item that a skin or morph weights can move.
//!
//! Skinned vertices are in the space of their scope, so their slot has the identity for a
//! pose. That of its node is kept here.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use bevy_ecs::entity::{Entity, EntityHashMap, EntityHashSet};
use bevy_orrery_ecs::jobs::{job_len, share, threads_for};
use glam::{Affine3A, Vec3};

use super::{Item, SceneIndex};
use crate::deform::{Deformation, Drivers, Geometry};
use crate::{Aabb, Mesh, Shape, Strokes};

/// The fewest items that are worth a thread.
const ITEMS_PER_THREAD: usize = 32;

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

    /// What takes its vertices to the space of its scope.
    #[inline]
    pub fn pose(&self, node_pose: Affine3A) -> Affine3A {
        if self.deformation.is_skinned() { Affine3A::IDENTITY } else { node_pose }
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
    #[inline]
    pub fn posed_mesh(&self) -> Option<&Posed> {
        Some(&self.mesh.as_ref()?.1)
    }

    #[inline]
    pub fn posed_strokes(&self) -> Option<&Posed> {
        Some(&self.strokes.as_ref()?.1)
    }

    /// Whether its mesh or its strokes are.
    pub fn is_skinned(&self) -> bool {
        self.posed_mesh()
            .into_iter()
            .chain(self.posed_strokes())
            .any(|it| it.deformation.is_skinned())
    }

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
        let threads = threads_for(taken.len(), ITEMS_PER_THREAD);
        let job_len = job_len(taken.len(), threads);
        share(taken.chunks_mut(job_len), threads, |items| {
            let mut spare = Deformation::default();
            items.iter_mut().for_each(|(node, deformed)| deformed.read(*node, rigs, &mut spare));
        });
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
            let deformed = &self.deformations.items[&entity];
            // A move gives any slot its node's pose, whether that is new or not.
            let was_moved = || {
                self.find(entity)
                    .is_some_and(|(leaves, key)| leaves.slot(key).pose() != Affine3A::IDENTITY)
            };
            if deformed.has_changed || deformed.is_skinned() && was_moved() {
                self.measure_again(entity);
            }
        }
    }
}
