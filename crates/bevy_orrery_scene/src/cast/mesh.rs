//! A ray against a mesh, through a tree of its triangles.

use std::sync::{Arc, OnceLock};

use bevy_orrery_transform::Ray;
use glam::{DAffine3, DVec3, Vec3A};

use super::triangle::ShearedRay;
use super::{Contact, HitLimits};
use crate::spatial::{Below, SlabRay, Tree, neighbours_together};
use crate::{Aabb, Mesh};

/// The tree of one mesh. It is made at the first query that reaches the mesh.
#[derive(Default)]
pub(crate) struct MeshTree {
    /// The triangles, neighbours together. Finding this order is most of the work.
    order: Arc<OnceLock<Vec<u32>>>,
    fitted: OnceLock<Tree>,
}

impl MeshTree {
    /// The tree for the same triangles on other vertices. It needs only new boxes.
    pub fn moved(&self) -> Self {
        Self { order: self.order.clone(), fitted: OnceLock::new() }
    }
}

pub(crate) fn tree_of(mesh: &Mesh) -> &Tree {
    let box_of = |triangle| {
        let [a, b, c] = mesh.corners(triangle).map(Vec3A::from);
        Aabb { min: a.min(b).min(c).into(), max: a.max(b).max(c).into() }
    };
    let boxes = (0..mesh.triangles().len() as u32).map(|triangle| (triangle, box_of(triangle)));
    let MeshTree { order, fitted } = mesh.tree();
    fitted
        .get_or_init(|| Tree::new(order.get_or_init(|| neighbours_together(boxes)).clone(), box_of))
}

/// `ray` is in the mesh's space.
pub(super) fn cast(mesh: &Mesh, ray: &Ray<DVec3>, mut limits: HitLimits) -> Option<Contact> {
    let tree = tree_of(mesh);
    let (slabs, sheared) = (SlabRay::new(ray, limits.near, &tree.bounds()?), ShearedRay::new(ray));
    let (mut waiting, mut nearest) = (Vec::with_capacity(64), None);
    waiting.push((Below::Branch(tree.top()?), 0.0));
    while let Some((next, rank)) = waiting.pop() {
        match next {
            _ if slabs.distance(rank) > limits.far => {}
            Below::Branch(branch) => slabs
                .choose(tree.boxes(branch))
                .push_onto(&mut waiting, |lane| tree.below(branch, lane)),
            Below::Entry(triangle) => {
                if let Some(hit) =
                    sheared.meet(triangle, mesh.corners(triangle).map(DVec3::from), limits)
                {
                    limits.far = hit.distance;
                    nearest = Some(hit);
                }
            }
        }
    }
    nearest
}

/// For a pose with a zero scale: brings each triangle to the ray.
pub(super) fn cast_flattened(
    mesh: &Mesh,
    pose: &DAffine3,
    ray: &Ray<DVec3>,
    limits: HitLimits,
) -> Option<Contact> {
    let sheared = ShearedRay::new(ray);
    let contacts = (0..mesh.triangles().len() as u32).filter_map(|triangle| {
        let corners = mesh.corners(triangle).map(|corner| pose.transform_point3(corner.into()));
        sheared.meet(triangle, corners, limits)
    });
    contacts.min_by(|a, b| a.distance.total_cmp(&b.distance))
}
