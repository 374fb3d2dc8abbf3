//! What a renderer is given, in batches.

use bevy_ecs::entity::Entity;
use bevy_platform::collections::{Equivalent, HashMap};
use glam::{Affine3A, Vec3};

use crate::deform::Deformation;
use crate::{Light, Material, Mesh, NodePath, Strokes};

/// What a renderer needs to draw one view.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DrawList {
    /// The shapes whose boxes reach into the view.
    pub batches: Vec<Batch>,
    /// The points and lines whose boxes do.
    pub strokes: Vec<StrokeBatch>,
    /// All lights that are not hidden, in the view or not.
    pub lights: Vec<PlacedLight>,
    /// For the skinned instances: each joint's matrix from the mesh at rest to the world, or to the space of
    /// the shared subtree that the instance is in. A joint that no vertex follows has the identity.
    /// See [`Instance::first_joint`].
    pub joint_matrices: Vec<Affine3A>,
    /// For the morphed instances. See [`Instance::first_weight`].
    pub morph_weights: Vec<f32>,
    spare: Spare,
}

/// Occurrences that can be drawn in one instanced call.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Batch {
    /// Their triangles. The simple shapes come as meshes too.
    pub mesh: Mesh,
    /// What they are drawn with.
    pub material: Material,
    /// Whether they are mirrored, so that clockwise triangles are the front ones.
    pub flipped: bool,
    /// At least one.
    pub instances: Vec<Instance>,
}

/// Occurrences of points or lines that can be drawn in one instanced call.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StrokeBatch {
    /// Their points or lines.
    pub strokes: Strokes,
    /// What they are drawn with.
    pub material: Material,
    /// At least one.
    pub instances: Vec<Instance>,
}

/// One occurrence in a [`Batch`] or a [`StrokeBatch`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// Takes the mesh's positions to the world, once they are morphed and skinned. It includes the
    /// size of a simple shape. For a skinned instance it is the identity, or the pose of its shared subtree.
    pub world_from_mesh: Affine3A,
    /// Which occurrence it is.
    pub path: NodePath,
    /// Where its joint matrices and its morph weights start, or [`NONE`].
    starts: [u32; 2],
}

const NONE: u32 = u32::MAX;

impl Instance {
    #[inline]
    pub(in crate::index) fn new(world_from_mesh: Affine3A, path: NodePath) -> Self {
        Self { world_from_mesh, path, starts: [NONE; 2] }
    }

    /// If it is skinned, where its matrices start in [`DrawList::joint_matrices`]. They are as many
    /// as the [`joint_count`](crate::deform::Influences::joint_count) of its mesh or strokes.
    pub fn first_joint(&self) -> Option<u32> {
        Some(self.starts[0]).filter(|&start| start != NONE)
    }

    /// If it has morph weights, where they start in [`DrawList::morph_weights`]. There is one for
    /// each morph target.
    pub fn first_weight(&self) -> Option<u32> {
        Some(self.starts[1]).filter(|&start| start != NONE)
    }
}

/// One occurrence of a light.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlacedLight {
    /// The light, as on its node.
    pub light: Light,
    /// Where it is in the world.
    pub position: Vec3,
    /// Where it shines in the world, of unit length.
    pub direction: Vec3,
    /// Which occurrence it is.
    pub path: NodePath,
}

/// The memory that a list keeps from one filling to the next. It is no part of the list's value.
#[derive(Clone, Debug, Default)]
struct Spare {
    /// The position of each batch in its list.
    positions: HashMap<(Key, Material), usize>,
    /// Empty lists. The first batch takes the last.
    instances: Vec<Vec<Instance>>,
    /// The [starts](Instance::starts) of each shared node, for its shape or else for its strokes.
    starts: HashMap<(Entity, bool), [u32; 2]>,
}

/// With a material, this is equal for what can be drawn together: the id of the mesh or of the strokes,
/// and two bits that say which it is, and whether a mesh is flipped.
type Key = u64;

/// Finds a batch with no clone of its material.
#[derive(Hash)]
struct Lookup<'a>(Key, &'a Material);

impl Equivalent<(Key, Material)> for Lookup<'_> {
    #[inline]
    fn equivalent(&self, (key, material): &(Key, Material)) -> bool {
        (self.0, self.1) == (*key, material)
    }
}

impl PartialEq for Spare {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Spare {
    /// The batch for this geometry and material. A `new` one is made from an empty list of instances.
    #[inline]
    fn batch<'a, B>(
        &mut self,
        batches: &'a mut Vec<B>,
        key: Key,
        material: &Material,
        new: impl FnOnce(Vec<Instance>) -> B,
    ) -> &'a mut B {
        let position = self.positions.get(&Lookup(key, material)).copied().unwrap_or_else(|| {
            self.positions.insert((key, material.clone()), batches.len());
            batches.push(new(self.instances.pop().unwrap_or_default()));
            batches.len() - 1
        });
        &mut batches[position]
    }
}

impl DrawList {
    pub(in crate::index) fn clear(&mut self) {
        let shapes = self.batches.drain(..).map(|batch| batch.instances);
        for mut instances in shapes.chain(self.strokes.drain(..).map(|it| it.instances)).rev() {
            instances.clear();
            self.spare.instances.push(instances);
        }
        self.spare.positions.clear();
        self.spare.starts.clear();
        self.lights.clear();
        self.joint_matrices.clear();
        self.morph_weights.clear();
    }

    /// Gives `instance` its morph weights and its joint matrices. All occurrences of a node share them.
    pub(in crate::index) fn deform(
        &mut self,
        instance: &mut Instance,
        is_strokes: bool,
        by: &Deformation,
    ) {
        let Self { joint_matrices, morph_weights, spare, .. } = self;
        let mut add = || {
            let mut starts = [NONE; 2];
            if by.is_skinned() {
                starts[0] = joint_matrices.len() as u32;
                joint_matrices.extend_from_slice(&by.joints);
            }
            if !by.weights.is_empty() {
                starts[1] = morph_weights.len() as u32;
                morph_weights.extend_from_slice(&by.weights);
            }
            starts
        };
        instance.starts = match instance.path.uses() {
            [] => add(),
            _ => *spare.starts.entry((instance.path.node(), is_strokes)).or_insert_with(add),
        };
    }

    #[inline]
    pub(in crate::index) fn add_mesh(
        &mut self,
        mesh: &Mesh,
        material: &Material,
        flipped: bool,
        instance: Instance,
    ) {
        let batch = self.spare.batch(
            &mut self.batches,
            mesh.id() << 2 | u64::from(flipped),
            material,
            |instances| Batch {
                mesh: mesh.clone(),
                material: material.clone(),
                flipped,
                instances,
            },
        );
        push(&mut batch.instances, instance);
    }

    pub(in crate::index) fn add_strokes(
        &mut self,
        strokes: &Strokes,
        material: &Material,
        instance: Instance,
    ) {
        let batch =
            self.spare.batch(&mut self.strokes, strokes.id() << 2 | 2, material, |instances| {
                StrokeBatch { strokes: strokes.clone(), material: material.clone(), instances }
            });
        push(&mut batch.instances, instance);
    }
}

/// A short list grows fourfold: in a new draw list, doubling spends more on copies than on instances.
#[inline]
fn push(instances: &mut Vec<Instance>, instance: Instance) {
    if instances.len() == instances.capacity() && instances.len() < 1024 {
        instances.reserve(instances.len() * 3);
    }
    instances.push(instance);
}
