//! Writes the skins that were made in code, or that differ from their file's.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_orrery_scene::deform::Skin;
use bevy_orrery_scene::{NodePath, ReadScene};
use bevy_orrery_transform::{ReadPoses, Transform, WorldNodes};
use glam::{Affine3A, Mat4};
use serde_json::{Value, json};

use super::RigWriter;
use crate::list::List;
use crate::schema::Node;
use crate::write::draft::without;
use crate::write::meshes::geometry::floats;

/// What has been written, so that each is written once.
#[derive(Default)]
pub struct NewSkins {
    /// By the address of the matrices.
    accessors: HashMap<*const Affine3A, usize>,
    /// By the accessor and the joints.
    skins: HashMap<(usize, Vec<usize>), usize>,
}

impl RigWriter<'_, '_> {
    /// The draft's node for each joint of the skin of the occurrence at `path`, if it has one.
    pub fn joint_nodes(&self, path: &NodePath, skin: &Skin) -> Vec<Option<usize>> {
        let node = |&joint: &Entity| {
            self.world.get::<Transform>(joint)?;
            self.bindings.node(&NodePath::new(path.uses(), joint))
        };
        skin.joints().iter().map(node).collect()
    }

    /// Adds the skin for `node`, with the name and the other members of `in_file`.
    pub fn add_new_skin(
        &mut self,
        node: usize,
        (path, skin): &(NodePath, &Skin),
        in_file: &Value,
        known: &mut NewSkins,
    ) -> usize {
        let (mut binds, mut met) = (skin.inverse_binds().clone(), HashSet::new());
        let mut joints = Vec::with_capacity(binds.len());
        for (slot, found) in self.joint_nodes(path, skin).into_iter().enumerate() {
            joints.push(match found {
                Some(joint) if met.insert(joint) => joint,
                // glTF lists no joint twice.
                Some(joint) => self.draft.push_node(Node::default(), Some(joint), None),
                None => {
                    Arc::make_mut(&mut binds)[slot] = self.held_still(path.node(), skin, slot);
                    self.draft.push_node(Node::default(), Some(node), None)
                }
            });
        }
        let mut write = || {
            let numbers = binds.iter().flat_map(|&bind| Mat4::from(bind).to_cols_array());
            self.draft.push_accessor(&floats(16, numbers), None, false)
        };
        let accessor = if Arc::ptr_eq(&binds, skin.inverse_binds()) {
            *known.accessors.entry(binds.as_ptr()).or_insert_with(write)
        } else {
            let (accessor, node) = (write(), self.world.format_path(path).unwrap_or_default());
            let problem =
                "some of its joints are not exported, and their vertices stay as they are";
            self.draft.lose(format_args!("the Skin of {node}"), problem);
            accessor
        };
        *known.skins.entry((accessor, joints)).or_insert_with_key(|(_, joints)| {
            let mut json = without(in_file, &["skeleton"]);
            (json["joints"], json["inverseBindMatrices"]) = (json!(joints), accessor.into());
            self.draft.push(List::Skins, json)
        })
    }

    /// The matrix that takes the vertices of one joint to where they are now, in the space of `node`.
    fn held_still(&self, node: Entity, skin: &Skin, slot: usize) -> Affine3A {
        let (joint, poses) = (skin.joints()[slot], self.world.poses());
        let pose = |entity| Some(poses.current_global_transform(entity).ok()?.affine());
        let matrix = || {
            self.world.get::<Transform>(joint)?;
            Some(pose(node)?.inverse() * pose(joint)? * skin.inverse_binds()[slot])
        };
        matrix().filter(Affine3A::is_finite).unwrap_or(Affine3A::IDENTITY)
    }
}
