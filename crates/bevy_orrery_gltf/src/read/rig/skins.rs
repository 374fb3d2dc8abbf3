//! Reads the skins and the morph weights of a scene's nodes.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_orrery_scene::deform::{Influences, Skin};
use bevy_orrery_scene::internals::cost;
use glam::{Affine3A, Mat4};
use serde::Deserialize;

use super::Reader;
use crate::GltfError;
use crate::error::{invalid, no_item};
use crate::json;
use crate::list::List;
use crate::read::catalog::instance_accessors;
use crate::read::meshes::{Part, Parts};
use crate::read::tree::Link;
use crate::schema::Node;

/// What deforms the mesh of one node.
pub struct Deformed {
    pub skeleton: Option<Arc<Skeleton>>,
    /// One for each morph target.
    pub weights: Vec<f32>,
}

/// One of the file's skins.
pub struct Skeleton {
    pub joints: Vec<usize>,
    pub inverse_binds: Arc<[Affine3A]>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SkinJson {
    joints: Vec<usize>,
    inverse_bind_matrices: Option<usize>,
}

impl Reader<'_, '_> {
    pub fn read_deformed(&mut self, scene: &[Link], meshes: &HashMap<usize, Arc<Parts>>) {
        // By mesh, by skin, and by both.
        let (mut admitted, mut skeletons, mut fitted) =
            (HashMap::new(), HashMap::new(), HashMap::new());
        for &(index, _) in scene {
            let (node, place) = (&self.file.tree.nodes[index], self.file.tree.place(index));
            let is_deformed =
                |mesh: &usize| meshes[mesh].morph_targets > 0 || node.rest.0.get("skin").is_some();
            let Some(mesh) = node.mesh.filter(is_deformed) else { continue };
            if !*admitted.entry(mesh).or_insert_with(|| self.admit(mesh, &meshes[&mesh])) {
                continue;
            }
            let place = format_args!("the skin of {place}");
            let skin =
                self.content.link(List::Skins, &node.rest.0["skin"], place, &mut self.rig.notes);
            let skeleton = skin.and_then(|skin| {
                let skeleton = skeletons.entry(skin).or_insert_with(|| {
                    let skeleton = self.skeleton(skin);
                    self.rig.optional(List::Skins.at(skin), skeleton)
                });
                let skeleton = skeleton.clone()?;
                let misfit = fitted.entry((skin, mesh)).or_insert_with(|| {
                    skeleton.misfit(&meshes[&mesh]).map(|it| format!("meshes[{mesh}].{it}"))
                });
                self.rig.optional(
                    place,
                    misfit.as_ref().map_or(Ok(skeleton), |it| Err(invalid(place, it))),
                )
            });
            let bytes = self.cost(node, &meshes[&mesh], skeleton.as_deref());
            let room = self.accessors.budget.spend(
                bytes,
                "joints and morph weights",
                self.file.tree.place(index),
            );
            if self.rig.optional(place, room).is_none() || self.rig.refusal.is_some() {
                return;
            }
            let weights = self.weights(index, mesh, meshes[&mesh].morph_targets);
            if skeleton.is_some() || !weights.is_empty() {
                self.rig.deformed.insert(index, Deformed { skeleton, weights });
            }
        }
        self.rig.skeletons = skeletons;
    }

    /// The bytes that it takes to deform the primitives and the instances of one node.
    fn cost(&self, node: &Node, mesh: &Parts, skeleton: Option<&Skeleton>) -> u64 {
        let first =
            instance_accessors(node).into_iter().flatten().find_map(|it| json::as_index(it.0));
        let instances = first
            .and_then(|it| self.content.catalog.accessor(it, "").ok())
            .map_or(1, |it| it.0.count);
        let joints = skeleton.map_or(0, |it| it.joints.len()) as u64;
        let each = joints * cost::FOLLOWED_JOINT + mesh.morph_targets as u64 * cost::WEIGHT;
        each.saturating_mul(mesh.parts.len() as u64)
            .saturating_mul(instances)
            .saturating_add(joints * cost::LISTED_JOINT)
    }

    /// Counts the influences and the offsets of a mesh, which are all read once it is deformed.
    fn admit(&mut self, index: usize, mesh: &Parts) -> bool {
        let numbers = mesh.parts.iter().map(|part| {
            let data = part.geometry.vertex_data();
            let influences = data.attributes.iter().filter(|(name, _)| name.starts_with("JOINTS_"));
            let offsets = data.morph_targets.iter().filter_map(|target| target.get("POSITION"));
            let influences = influences.map(|(_, joints)| 8 * joints.len() as u64);
            influences.chain(offsets.map(|it| 3 * it.len() as u64)).sum()
        });
        let place = format_args!("all that deforms {}", List::Meshes.at(index));
        let room = self.accessors.budget.spend_numbers(numbers.fold(0, u64::saturating_add), place);
        self.rig.optional(place, room).is_some()
    }

    fn skeleton(&mut self, skin: usize) -> Result<Arc<Skeleton>, GltfError> {
        let (place, tree) = (List::Skins.at(skin), &self.file.tree);
        let json = self.file.document.value(List::Skins, skin, &mut self.rig.notes)?;
        let SkinJson { joints, inverse_bind_matrices } = json::typed(json, place)?;
        for &joint in &joints {
            match self.is_in_scene.get(joint) {
                None => return Err(no_item(List::Nodes, joint, tree.nodes.len(), place)),
                Some(false) => {
                    let problem = format!("its joint {} is not in the scene", tree.place(joint));
                    return Err(invalid(place, problem));
                }
                Some(true) => {}
            }
        }
        self.accessors.budget.spend_numbers(16 * joints.len() as u64, place)?;
        let inverse_binds: Arc<[_]> = match inverse_bind_matrices {
            None => vec![Affine3A::IDENTITY; joints.len()].into(),
            // glTF allows more matrices than joints.
            Some(accessor) => (self.accessors.vectors(accessor, Some(16), place)?.iter())
                .take(joints.len())
                .map(|numbers| Affine3A::from_mat4(Mat4::from_cols_array(&numbers)))
                .collect(),
        };
        Skin::new(vec![Entity::PLACEHOLDER; joints.len()], inverse_binds.clone())
            .map_err(|error| invalid(place, error))?;
        Ok(Arc::new(Skeleton { joints, inverse_binds }))
    }

    /// Those of the node, or else of its mesh, or else zeros.
    fn weights(&mut self, node: usize, mesh: usize, targets: usize) -> Vec<f32> {
        let (tree, meshes) = (&self.file.tree, &self.content.catalog.meshes);
        let (own, of_mesh) = (tree.place(node), List::Meshes.at(mesh));
        let (owner, given): (&dyn Display, _) = match tree.nodes[node].rest.0.get("weights") {
            Some(given) => (&own, Some(given)),
            None => (&of_mesh, meshes[mesh].as_ref().ok().and_then(|it| it.weights.as_ref())),
        };
        let place = format_args!("the list of weights of {owner}");
        if targets == 0 {
            return Vec::new();
        }
        let Some(given) = given else { return vec![0.0; targets] };
        let finite = |weight: &serde_json::Value| {
            weight.as_f64().map(|it| it as f32).filter(|it| it.is_finite())
        };
        let numbers = given.as_array().and_then(|it| it.iter().take(targets).map(finite).collect());
        let numbers = numbers.ok_or_else(|| invalid(place, "it is no list of finite numbers"));
        let Some::<Vec<_>>(mut weights) = self.rig.optional(place, numbers) else {
            return vec![0.0; targets];
        };
        if json::items(given).len() != targets {
            let repair = format_args!("it is cut or filled with zeros, for {targets} targets");
            self.rig.notes.repaired(place, repair);
        }
        weights.resize(targets, 0.0);
        weights
    }
}

impl Skeleton {
    /// The first primitive that it cannot deform, and why.
    fn misfit(&self, mesh: &Parts) -> Option<String> {
        let needs = |part: &Part| part.geometry.influences().map_or(0, Influences::joint_count);
        let part = mesh.parts.iter().find(|part| needs(part) > self.joints.len())?;
        let (last, joints) = (needs(part) - 1, self.joints.len());
        let problem = format!("a vertex follows joint {last}, but the skin has {joints}");
        Some(format!("primitives[{}]: {problem}", part.primitive))
    }
}
