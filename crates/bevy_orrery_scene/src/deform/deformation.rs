//! One pose of a mesh or of strokes, and the vertices and the box that follow from it.

use bevy_ecs::entity::Entity;
use glam::{Affine3A, DMat3, DVec3, Vec3};

use super::{DeformedBy, Geometry, MorphWeights, Skin};
use crate::{Aabb, Mesh, SceneError, Shape};

/// The components on one entity that deform.
#[derive(Clone, Copy, Default)]
pub struct Drivers<'a> {
    pub(crate) skin: Option<&'a Skin>,
    pub(crate) weights: Option<&'a MorphWeights>,
    pub(crate) source: Option<&'a DeformedBy>,
}

pub(crate) type DriversData<'a> =
    (Option<&'a Skin>, Option<&'a MorphWeights>, Option<&'a DeformedBy>);

impl<'a> Drivers<'a> {
    pub(crate) fn new((skin, weights, source): DriversData<'a>) -> Self {
        Self { skin, weights, source }
    }

    /// Those that count for `node`. `on` gives each entity's own.
    pub(crate) fn of(node: Entity, on: impl Fn(Entity) -> Self) -> Self {
        let own = on(node);
        let lent = own.source.map(|source| on(source.0)).unwrap_or_default();
        Self { skin: own.skin.or(lent.skin), weights: own.weights.or(lent.weights), ..own }
    }
}

/// Its results are in the space of the node's subtree if it is skinned, and else in the node's.
#[derive(Default, PartialEq)]
pub(crate) struct Deformation {
    /// For each joint that is followed, its pose times its inverse bind matrix. Those between them
    /// have the identity.
    pub joints: Vec<Affine3A>,
    /// None, or one for each morph target.
    pub weights: Vec<f32>,
}

impl Deformation {
    /// Takes on the pose that `drivers` give. A joint that has no pose stands in by `node_pose`.
    /// After an error it is morphed, but not skinned.
    pub fn read(
        &mut self,
        geometry: Geometry,
        drivers: Drivers,
        node_pose: &Affine3A,
        mut pose_of: impl FnMut(Entity) -> Option<Affine3A>,
    ) -> Result<(), SceneError> {
        self.joints.clear();
        self.weights.clear();
        if let Some(MorphWeights(weights)) = drivers.weights {
            self.weights.extend(weights.iter().map(|&it| if it.is_finite() { it } else { 0.0 }));
            self.weights.resize(geometry.data.morph_targets.len(), 0.0);
        }
        if let Some(skin) = drivers.skin
            && let Some(influences) = &geometry.rigging().influences
        {
            influences.check(skin.joints().len())?;
            self.joints.resize(influences.joint_count(), Affine3A::IDENTITY);
            for joint in geometry.rigging().joint_boxes.iter().map(|&(joint, _)| joint as usize) {
                let (pose, bind) = (pose_of(skin.joints()[joint]), &skin.inverse_binds()[joint]);
                self.joints[joint] = pose.map_or(*node_pose, |pose| pose * *bind);
            }
        }
        Ok(())
    }

    #[inline]
    pub fn is_skinned(&self) -> bool {
        !self.joints.is_empty()
    }

    /// Whether it leaves each vertex where it is.
    pub fn is_at_rest(&self) -> bool {
        !self.is_skinned() && self.morphs().next().is_none()
    }

    /// Whether the skin turns the winding, as the first joint that is followed does.
    pub fn is_mirrored(&self, geometry: Geometry) -> bool {
        self.is_skinned()
            && geometry.rigging().joint_boxes.first().is_some_and(|&(joint, _)| {
                self.joints[joint as usize].matrix3.as_dmat3().determinant() < 0.0
            })
    }

    /// The morph targets that count, with their weights.
    fn morphs(&self) -> impl Iterator<Item = (usize, f64)> {
        let weights = self.weights.iter().map(|&weight| f64::from(weight));
        weights.enumerate().filter(|&(_, weight)| weight != 0.0)
    }

    /// A box around the vertices, from one box a joint and a target. `None` if it is not finite.
    pub fn bounds(&self, geometry: Geometry) -> Option<Aabb> {
        if self.is_at_rest() {
            return Some(geometry.bounds);
        }
        let (rigging, mut least, mut most) = (geometry.rigging(), DVec3::ZERO, DVec3::ZERO);
        for (target, weight) in self.morphs() {
            let Aabb { min, max } = rigging.target_boxes[target];
            let [a, b] = [min, max].map(|offset| offset.as_dvec3() * weight);
            (least, most) = (least + a.min(b), most + a.max(b));
        }
        let is_morphed = (least, most) != (DVec3::ZERO, DVec3::ZERO);
        let morphed = |rest: Aabb| match is_morphed {
            true => Aabb {
                min: (rest.min.as_dvec3() + least).as_vec3(),
                max: (rest.max.as_dvec3() + most).as_vec3(),
            },
            false => rest,
        };
        if !self.is_skinned() {
            return Some(morphed(geometry.bounds)).filter(|it| it.size().is_finite());
        }
        // A vertex is a mean of where its joints put it, so it lies within their boxes' union.
        rigging.joint_boxes.iter().try_fold(Aabb::EMPTY, |all, &(joint, rest)| {
            Some(all.union(morphed(rest).transformed(&self.joints[joint as usize])?))
        })
    }

    /// `vectors` plus what the morph targets add to the attribute of this name.
    fn morphed(&self, geometry: Geometry, name: &str, vectors: &[Vec3]) -> Vec<DVec3> {
        let mut sums: Vec<_> = vectors.iter().copied().map(DVec3::from).collect();
        for (target, weight) in self.morphs() {
            let offsets = geometry.data.morph_targets[target].get(name);
            for (sum, offset) in sums.iter_mut().zip(offsets.into_iter().flat_map(|it| it.iter())) {
                *sum += Vec3::from_array(offset).as_dvec3() * weight;
            }
        }
        sums
    }

    /// Hands `apply` each vector with the mean of its vertex's joint matrices.
    fn skin(
        &self,
        geometry: Geometry,
        vectors: &mut [DVec3],
        apply: impl Fn(DMat3, DVec3, DVec3) -> DVec3,
    ) {
        let influences = self.is_skinned().then(|| geometry.rigging().influences.as_ref());
        let Some(influences) = influences.flatten() else { return };
        let joints: Vec<_> = self.joints.iter().map(Affine3A::as_daffine3).collect();
        for (vertex, vector) in vectors.iter_mut().enumerate() {
            let (mut axes, mut offset, mut sum) = (DMat3::ZERO, DVec3::ZERO, 0.0);
            for (joint, weight) in influences.of_vertex(vertex) {
                let (joint, weight) = (&joints[joint as usize], f64::from(weight));
                axes += joint.matrix3 * weight;
                offset += joint.translation * weight;
                sum += weight;
            }
            // The weights add up to 1 only in single precision.
            *vector = apply(axes * sum.recip(), offset / sum, *vector);
        }
    }

    pub fn positions(&self, geometry: Geometry) -> Vec<DVec3> {
        let mut positions = self.morphed(geometry, "POSITION", geometry.positions);
        self.skin(geometry, &mut positions, |axes, offset, point| axes * point + offset);
        positions
    }

    /// They are of any length.
    pub fn normals(&self, geometry: Geometry, at_rest: &[Vec3]) -> Vec<DVec3> {
        let mut normals = self.morphed(geometry, "NORMAL", at_rest);
        self.skin(geometry, &mut normals, |axes, _, normal| turn_normal(&axes, normal));
        normals
    }

    /// The deformed mesh after `scale`. `None` if it is not finite.
    pub fn shape(&self, mesh: &Mesh, scale: Vec3) -> Option<Shape> {
        let positions = self.positions(mesh.geometry());
        let positions = positions.iter().map(|point| point.as_vec3() * scale).collect();
        mesh.with_vertices(positions, None).ok().map(Shape::Mesh)
    }
}

/// A normal after `axes`, of any length. A matrix that flattens has one too.
pub(super) fn turn_normal(axes: &DMat3, normal: DVec3) -> DVec3 {
    let (x, y, z) = (axes.x_axis, axes.y_axis, axes.z_axis);
    let turned = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * normal;
    if axes.determinant() < 0.0 { -turned } else { turned }
}
