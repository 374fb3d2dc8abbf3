//! Turns a file's meshes and instances into ours, each once.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, btree_map};
use std::fmt::Display;
use std::sync::Arc;

use bevy_orrery_transform::Transform;
use glam::{Quat, Vec3};

use super::Content;
use super::accessors::{Accessors, Made};
use super::catalog::{index, instance_accessors};
use super::geometry::Geometry;
use super::report::Notes;
use super::rig::Rig;
use super::tree::Link;
use crate::budget::Budget;
use crate::error::{invalid, item};
use crate::list::List;
use crate::schema::{Node, Primitive};
use crate::{Extras, GltfError, MeshLabel};

/// One mesh of the file.
pub struct Parts {
    pub label: MeshLabel,
    /// The primitives that draw something.
    pub parts: Vec<Part>,
    /// The part that a node without instances shows itself. The others get children.
    pub own: Option<usize>,
    /// The most that a primitive has.
    pub morph_targets: usize,
}

pub struct Part {
    /// Its position in the file's mesh.
    pub primitive: usize,
    pub geometry: Geometry,
    /// A material that the file has.
    pub material: Option<usize>,
}

/// What the spawns of one file have decoded so far, and share.
#[derive(Default)]
pub struct Decoded {
    pub meshes: HashMap<usize, Arc<Parts>>,
    /// By node.
    pub instances: HashMap<usize, Arc<[Transform]>>,
    geometry: HashMap<Primitive, Option<Geometry>>,
    /// By scene.
    pub rigs: BTreeMap<Option<usize>, Arc<Rig>>,
    pub made: Made,
    pub notes: Notes,
}

impl Decoded {
    /// Decodes the mesh and the instances of a node, unless that has been done.
    pub fn add(
        &mut self,
        content: &Content,
        node: usize,
        budget: &mut Budget,
    ) -> Result<(), GltfError> {
        let (tree, Self { meshes, instances, geometry, made, notes, .. }) =
            (&content.file.tree, self);
        let (Some(mesh), place) = (tree.nodes[node].mesh, tree.place(node)) else { return Ok(()) };
        let (catalog, buffers) = (&content.catalog, &content.buffers);
        let mut accessors = Accessors { catalog, buffers, made, notes, budget: *budget };
        if let Entry::Vacant(new) = meshes.entry(mesh) {
            new.insert(Arc::new(accessors.parts(content, mesh, geometry, place)?));
        }
        if !meshes[&mesh].parts.is_empty()
            && !instances.contains_key(&node)
            && let Some(poses) = accessors.instances(&tree.nodes[node], place)?
        {
            instances.insert(node, poses);
        }
        *budget = accessors.budget;
        Ok(())
    }

    /// The rig of a scene whose nodes have all been added.
    pub fn rig(
        &mut self,
        content: &Content,
        scene: Option<usize>,
        links: &[Link],
        budget: &mut Budget,
    ) -> Result<Arc<Rig>, GltfError> {
        let Self { meshes, rigs, made, notes, .. } = self;
        let (catalog, buffers) = (&content.catalog, &content.buffers);
        let accessors = &mut Accessors { catalog, buffers, made, notes, budget: *budget };
        if let btree_map::Entry::Vacant(new) = rigs.entry(scene) {
            new.insert(Arc::new(Rig::read(content, links, meshes, accessors)?));
        }
        *budget = accessors.budget;
        Ok(rigs[&scene].clone())
    }
}

impl Accessors<'_> {
    fn parts(
        &mut self,
        content: &Content,
        mesh: usize,
        known: &mut HashMap<Primitive, Option<Geometry>>,
        referrer: impl Display,
    ) -> Result<Parts, GltfError> {
        let found = item(&self.catalog.meshes, List::Meshes, mesh, referrer)?;
        let mut parts = Vec::new();
        for (position, primitive) in found.primitives.iter().enumerate() {
            let place = &format!("meshes[{mesh}].primitives[{position}]");
            let key = primitive.geometry();
            let geometry = match known.get(&key) {
                Some(geometry) => geometry.clone(),
                None => {
                    let mut geometry = self.geometry(primitive, place);
                    if primitive.is_optional() {
                        geometry = self.notes.optional(place, geometry).map(Option::flatten);
                    }
                    known.entry(key).or_insert(geometry?).clone()
                }
            };
            let place = format_args!("{place}.material");
            let material = content.link(List::Materials, &primitive.material, place, self.notes);
            parts.extend(geometry.map(|geometry| Part { primitive: position, geometry, material }));
        }
        let is_solid = |&part: &usize| matches!(parts[part].geometry, Geometry::Mesh(_));
        let solid: Vec<_> = (0..parts.len()).filter(is_solid).take(2).collect();
        let own = match solid[..] {
            [only] => Some(only),
            _ => (parts.len() == 1).then_some(0),
        };
        let extras = Extras::of_member(found.extras.as_deref());
        Ok(Parts {
            label: MeshLabel { name: found.name.as_deref().map(Into::into), extras },
            parts,
            own,
            morph_targets: found.primitives.iter().map(|it| it.targets.len()).max().unwrap_or(0),
        })
    }

    /// The poses of the instances of the node at `place`, unless it gives none.
    fn instances(
        &mut self,
        node: &Node,
        place: impl Display + Copy,
    ) -> Result<Option<Arc<[Transform]>>, GltfError> {
        let [translations, rotations, scales] = instance_accessors(node).map(|named| {
            named.map(|(it, width)| self.vectors(index(it, place)?, Some(width), place)).transpose()
        });
        let all = [translations?, rotations?, scales?];
        let Some(count) = all.iter().flatten().map(|it| it.len()).next() else { return Ok(None) };
        if all.iter().flatten().any(|other| other.len() != count) {
            return Err(invalid(place, "its instance attributes differ in count"));
        }
        let [translations, rotations, scales] = all.each_ref().map(Option::as_ref);
        let instance = |index: usize| Transform {
            translation: translations.map_or(Vec3::ZERO, |all| Vec3::from_array(all.get(index))),
            rotation: rotations
                .map_or(Quat::IDENTITY, |all| unit(Quat::from_array(all.get(index)))),
            scale: scales.map_or(Vec3::ONE, |all| Vec3::from_array(all.get(index))),
        };
        match (0..count).find(|&index| !instance(index).is_finite()) {
            Some(index) => Err(invalid(place, format!("its instance {index} is not finite"))),
            None => Ok(Some((0..count).map(instance).collect())),
        }
    }
}

/// A rotation in bytes or shorts is off its unit length, and would scale its instance.
fn unit(rotation: Quat) -> Quat {
    let is_unit = (rotation.length_squared() - 1.0).abs() < 1e-6;
    if is_unit {
        rotation
    } else {
        Quat::from_vec4(glam::Vec4::from(rotation).normalize_or(rotation.into()))
    }
}
