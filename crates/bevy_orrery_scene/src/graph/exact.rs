//! The least box around a subtree.

use std::collections::HashMap;
use std::rc::Rc;

use bevy_ecs::entity::{Entity, EntityHashMap};
use glam::{DAffine3, DMat3, DVec3};

use super::reads::product;
use super::source::Graph;
use super::{NodePath, Visit};
use crate::error::Budget;
use crate::{Aabb, MAX_SEARCHED, SceneError};

/// The least and the greatest corner.
type Extent = Option<[DVec3; 2]>;
/// The shown shapes and uses of a subtree, each with its pose.
type Contents = Rc<[(Entity, DAffine3)]>;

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
    let mut search = Search {
        graph,
        contents: EntityHashMap::default(),
        extents: HashMap::new(),
        budget: Budget::new(MAX_SEARCHED),
    };
    let extent = search.extent(&contents(graph, visit)?, &frame, 0)?;
    Ok(extent.map(|[min, max]| Aabb { min: min.as_vec3(), max: max.as_vec3() }))
}

fn contents<G: Graph>(graph: &G, visit: Visit<G>) -> Result<Contents, SceneError> {
    let mut contents = Vec::new();
    for occurrence in visit.unexpanded() {
        let occurrence = occurrence?;
        let (node, facts) = (occurrence.path.node(), graph.facts(occurrence.path.node()));
        if occurrence.visible && (facts.shape.is_some() || facts.target.is_some()) {
            contents.push((node, occurrence.transform.affine().as_daffine3()));
        }
    }
    Ok(contents.into())
}

struct Search<'a, G> {
    graph: &'a G,
    contents: EntityHashMap<Contents>,
    /// By shared subtree, and the bits of a matrix without its translation.
    extents: HashMap<(Entity, [u64; 9]), Extent>,
    budget: Budget,
}

impl<G: Graph> Search<'_, G> {
    fn extent(
        &mut self,
        contents: &Contents,
        frame: &DAffine3,
        nesting: usize,
    ) -> Result<Extent, SceneError> {
        let mut all: Extent = None;
        for (node, pose) in contents.iter() {
            let (facts, pose) = (self.graph.facts(*node), *frame * *pose);
            let used = facts
                .target
                .map(|root| self.shared_extent(root, pose.matrix3, nesting + 1))
                .transpose()?;
            let used =
                used.flatten().map(|corners| corners.map(|corner| corner + pose.translation));
            let parts = facts.shape.map(|shape| shape.extent(&pose)).into_iter().chain(used);
            for [min, max] in
                parts.filter(|corners| corners.iter().all(|corner| corner.as_vec3().is_finite()))
            {
                all = Some(all.map_or([min, max], |[least, most]| [least.min(min), most.max(max)]));
            }
        }
        Ok(all)
    }

    fn shared_extent(
        &mut self,
        root: Entity,
        axes: DMat3,
        nesting: usize,
    ) -> Result<Extent, SceneError> {
        let key = (root, axes.to_cols_array().map(|number| (number + 0.0).to_bits()));
        if let Some(&known) = self.extents.get(&key) {
            return Ok(known);
        }
        if !self.graph.facts(root).is_shared_root {
            return Ok(None);
        }
        self.budget.spend(nesting)?;
        if !self.contents.contains_key(&root) {
            let visit = Visit::of_subtree(self.graph, &[], DAffine3::IDENTITY, root)?;
            self.contents.insert(root, contents(self.graph, visit)?);
        }
        let extent =
            self.extent(&self.contents[&root].clone(), &DAffine3::from_mat3(axes), nesting)?;
        self.extents.insert(key, extent);
        Ok(extent)
    }
}
