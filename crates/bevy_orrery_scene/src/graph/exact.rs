//! The least box around a subtree.

use std::collections::HashMap;
use std::sync::Arc;

use bevy_ecs::entity::{Entity, EntityHashMap};
use glam::{DAffine3, DVec3};
use smallvec::SmallVec;

use super::reads::product;
use super::source::{Facts, Graph, shown_by};
use super::{NodePath, Visit};
use crate::deform::{Deformation, Geometry, deformation_of};
use crate::error::Budget;
use crate::walk::Walk;
use crate::{Aabb, MAX_SEARCHED, SceneError, Shape};

/// The least and the greatest corner.
type Extent = Option<[DVec3; 2]>;
/// A shared root, and the bits of a matrix without its translation. Such uses have one extent.
type Attitude = (Entity, [u64; 9]);

/// A shown node with geometry or a use, and its pose within its subtree.
#[derive(Clone)]
struct Content {
    node: Entity,
    pose: DAffine3,
    /// Each with whether it is skinned, and so in the space of the subtree.
    parts: SmallVec<[(Part, bool); 1]>,
}

#[derive(Clone)]
enum Part {
    AtRest(Shape),
    /// The vertices that are drawn: of strokes, or of a mesh as it is deformed.
    Points(Arc<[DVec3]>),
}

impl Content {
    fn new(graph: &impl Graph, node: Entity, pose: DAffine3, facts: &Facts) -> Self {
        let deformed = |geometry: Geometry| match geometry.is_pliable() {
            true => deformation_of(graph, node, geometry).0,
            false => Deformation::default(),
        };
        let points = |deformation: Deformation, geometry, indices: &[u32]| {
            let positions = deformation.positions(geometry);
            let drawn = indices.iter().map(|&vertex| positions[vertex as usize]);
            (Part::Points(drawn.collect()), deformation.is_skinned())
        };
        let shape = facts.shape.map(|shape| match shape {
            Shape::Mesh(mesh)
                if let deformation = deformed(mesh.geometry())
                    && !deformation.is_at_rest() =>
            {
                points(deformation, mesh.geometry(), mesh.triangles().as_flattened())
            }
            _ => (Part::AtRest(shape.clone()), false),
        });
        let strokes =
            facts.strokes.map(|it| points(deformed(it.geometry()), it.geometry(), it.indices()));
        Self { node, pose, parts: shape.into_iter().chain(strokes).collect() }
    }
}

impl Part {
    fn extent(&self, matrix: &DAffine3) -> Extent {
        match self {
            Self::AtRest(shape) => Some(shape.extent(matrix)),
            Self::Points(points) => points.iter().try_fold(
                [DVec3::INFINITY, DVec3::NEG_INFINITY],
                |[min, max], &point| {
                    let point = Some(matrix.transform_point3(point)).filter(|it| it.is_finite())?;
                    Some([min.min(point), max.max(point)])
                },
            ),
        }
    }
}

/// The extent so far of one occurrence of a subtree. It counts from that subtree's origin, so it is
/// as exact for a use that is far away, and holds for the others with its attitude.
struct Measure {
    extent: Extent,
    attitude: Attitude,
    /// Where its origin is, from that of the subtree around it.
    offset: DVec3,
}

impl Measure {
    fn add(&mut self, part: Extent, offset: DVec3) {
        let part = part.map(|corners| corners.map(|corner| corner + offset));
        if let Some([min, max]) =
            part.filter(|it| it.iter().all(|corner| corner.as_vec3().is_finite()))
        {
            let [least, most] = self.extent.unwrap_or([min, max]);
            self.extent = Some([least.min(min), most.max(max)]);
        }
    }
}

pub(super) fn bounds<G: Graph>(
    graph: &G,
    top: Option<&NodePath>,
    space_from_world: &DAffine3,
) -> Result<Option<Aabb>, SceneError> {
    let (visit, frame) = match top {
        Some(top) => {
            let visit = Visit::of_subtree(graph, top.uses(), DAffine3::IDENTITY, top.node())?;
            (visit, *space_from_world * product(graph, top.uses())?)
        }
        None => (Visit::of_scene(graph), *space_from_world),
    };
    let whole =
        Measure { extent: None, attitude: (Entity::PLACEHOLDER, [0; 9]), offset: DVec3::ZERO };
    let mut walk = Walk::new(&[], frame, whole);
    walk.waiting = contents(graph, visit)?;
    let mut known_contents = EntityHashMap::<Vec<Content>>::default();
    let mut known_extents = HashMap::<Attitude, Extent>::new();
    let mut budget = Budget::new(MAX_SEARCHED);
    loop {
        while let Some(Measure { extent, attitude, offset }) = walk.leave() {
            known_extents.insert(attitude, extent);
            walk.state_mut().add(extent, offset);
        }
        let Some(Content { node, pose, parts }) = walk.next() else { break };
        let mut outer = *walk.world_from_subtree();
        if !walk.uses().is_empty() {
            outer.translation = DVec3::ZERO;
        }
        let placed = outer * pose;
        for (part, is_skinned) in parts {
            walk.state_mut()
                .add(part.extent(if is_skinned { &outer } else { &placed }), DVec3::ZERO);
        }

        let Some(root) = shown_by(graph, node) else { continue };
        let attitude = (root, placed.matrix3.to_cols_array().map(|it| (it + 0.0).to_bits()));
        if let Some(&extent) = known_extents.get(&attitude) {
            walk.state_mut().add(extent, placed.translation);
            continue;
        }
        budget.spend()?;
        let measure = Measure { extent: None, attitude, offset: placed.translation };
        walk.enter(node, &pose, |_| Ok(Some(measure)))?;
        if !known_contents.contains_key(&root) {
            let visit = Visit::of_subtree(graph, &[], DAffine3::IDENTITY, root)?;
            known_contents.insert(root, contents(graph, visit)?);
        }
        walk.waiting.extend_from_slice(&known_contents[&root]);
    }
    Ok(walk.state().extent.map(|[min, max]| Aabb { min: min.as_vec3(), max: max.as_vec3() }))
}

fn contents<G: Graph>(graph: &G, mut visit: Visit<G>) -> Result<Vec<Content>, SceneError> {
    let mut contents = Vec::new();
    while let Some(occurrence) = visit.next().transpose()? {
        visit.skip_use();
        let (node, facts) = (occurrence.path.node(), graph.facts(occurrence.path.node()));
        if !occurrence.visible {
            visit.skip_children();
        } else if facts.shape.is_some() || facts.strokes.is_some() || facts.target.is_some() {
            let pose = occurrence.transform.affine().as_daffine3();
            contents.push(Content::new(graph, node, pose, &facts));
        }
    }
    Ok(contents)
}
