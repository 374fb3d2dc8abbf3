//! Deformed vertices, from the world as it is now.

use bevy_ecs::entity::Entity;
use bevy_orrery_transform::internals::reads::Memo;
use glam::{DAffine3, DVec3, Vec3};

use super::deformation::turn_normal;
use super::{Deformation, Drivers, Geometry};
use crate::graph::{Graph, product};
use crate::{NodePath, ReadScene, SceneError};

/// The vertices of one occurrence, in the world and in the order of its mesh or strokes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vertices {
    /// Where each is.
    pub positions: Vec<Vec3>,
    /// Of unit length, or zero where there is no direction. `None` if it has none at rest.
    pub normals: Option<Vec<Vec3>>,
}

pub(crate) fn vertices(graph: &impl ReadScene, path: &NodePath) -> Result<Vertices, SceneError> {
    let (node, pose) = (path.node(), graph.occurrence_conversion(Some(path), None)?.affine());
    let strokes_normals: Option<Vec<_>>;
    let (geometry, normals, scale) = match (graph.facts(node).shape, graph.facts(node).strokes) {
        (Some(shape), _) => {
            let (mesh, scale) = shape.mesh();
            (mesh.geometry(), mesh.normals(), scale)
        }
        (None, Some(strokes)) => {
            let normals = strokes.vertex_data().attributes.get("NORMAL");
            strokes_normals = normals.map(|it| it.iter().map(Vec3::from_array).collect());
            (strokes.geometry(), strokes_normals.as_deref(), Vec3::ONE)
        }
        (None, None) => return Err(SceneError::NoVertices(node)),
    };
    let (deformation, outcome) = deformation_of(graph, node, geometry);
    outcome?;
    let world_from_mesh = match deformation.is_skinned() {
        true => product(graph, path.uses())?,
        false => pose * DAffine3::from_scale(scale.into()),
    };
    let place = |point| world_from_mesh.transform_point3(point).as_vec3();
    let turn = |it: DVec3| turn_normal(&world_from_mesh.matrix3, it).normalize_or_zero();
    Ok(Vertices {
        positions: deformation.positions(geometry).into_iter().map(place).collect(),
        normals: normals.map(|at_rest| {
            let normals = deformation.normals(geometry, at_rest).into_iter();
            normals.map(|normal| turn(normal).as_vec3()).collect()
        }),
    })
}

use std::cell::RefCell;

/// How `node` deforms its `geometry`, and why its skin has no say, if that does not fit.
pub(crate) fn deformation_of(
    graph: &impl Graph,
    node: Entity,
    geometry: Geometry,
) -> (Deformation, Result<(), SceneError>) {
    let (poses, memo) = (graph.pose_source(), RefCell::new(Memo::default()));
    let pose_of = |entity| Some(memo.borrow_mut().global(&poses, Some(entity)).ok()??.affine());
    let mut deformation = Deformation::default();
    let outcome = deformation.read(
        geometry,
        Drivers::of(node, |entity| graph.drivers(entity)),
        &pose_of(node).unwrap_or_default(),
        |joint| graph.last_pose(joint).and_then(|_| pose_of(joint)),
    );
    (deformation, outcome)
}
