//! Gives a node its mesh. The children that an import made for its primitives are folded back in.

pub mod geometry;
mod instances;
mod materials;
mod pieces;
mod textures;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_orrery_scene::{Shape, Strokes};
use bevy_orrery_transform::Transform;
use glam::Vec3;

use super::draft::Draft;
use super::sources::Source;
use super::survey::bindings::Bindings;
use crate::list::List;
use crate::read::{Geometry, Parts};
use crate::schema::{INSTANCING, Node};
use crate::write::copies::Tie;
use crate::write::nodes::poses;
use crate::{MeshLabel, json};
use pieces::Role;

pub struct MeshWriter<'a, 'w> {
    pub world: &'w World,
    pub draft: &'a mut Draft,
    pub sources: &'a [Source],
    pub bindings: &'a Bindings,
    pub written: &'a mut Written,
}

/// What is in the draft already, so that each is there once.
pub struct Written {
    geometry: geometry::Encoded,
    materials: materials::Known,
    meshes: HashMap<pieces::MeshKey, usize>,
}

impl Written {
    /// `sizes` are those that each simple shape comes in.
    pub fn new(sources: &[Source], sizes: HashMap<u64, HashSet<[u32; 3]>>) -> Self {
        let mut materials = materials::Known::default();
        sources.iter().for_each(|source| materials.learn(source));
        Self { geometry: geometry::Encoded::new(sizes), materials, meshes: HashMap::new() }
    }
}

/// The mesh that a node had in its file.
pub struct Base {
    pub tie: Tie,
    /// In the draft.
    pub index: usize,
    pub parts: Arc<Parts>,
    is_skinned: bool,
}

#[derive(Default)]
pub struct Shown {
    /// Nodes to add below it, for what its own mesh cannot hold.
    pub children: Vec<Node>,
    pub folded: EntityHashSet,
    /// Whether the channels for the weights of the file's node still apply to it.
    pub is_rigged: bool,
}

/// What an entity draws, each with the size that it is given.
pub fn drawn(entity: EntityRef<'_>) -> impl Iterator<Item = (Geometry, Vec3)> {
    let shape =
        entity.get().map(Shape::mesh).map(|(mesh, size)| (Geometry::Mesh(mesh.clone()), size));
    shape
        .into_iter()
        .chain(entity.get::<Strokes>().map(|it| (Geometry::Strokes(it.clone()), Vec3::ONE)))
}

impl Base {
    /// Whether `geometry` can be a primitive of this mesh, in the place of `part`.
    pub fn fits(&self, geometry: &Geometry, part: Option<usize>) -> bool {
        let Some(other) = self.parts.parts.get(part.unwrap_or(0)) else { return false };
        let data = geometry.vertex_data();
        let has_joints =
            ["JOINTS_0", "WEIGHTS_0"].iter().all(|&it| data.attributes.contains_key(it));
        part.is_some() && other.geometry == *geometry
            || data.morph_targets.len() == other.geometry.vertex_data().morph_targets.len()
                && (has_joints || !self.is_skinned)
    }
}

impl<'w> MeshWriter<'_, 'w> {
    fn base(&self, tie: Tie) -> Option<Base> {
        let source = &self.sources[tie.source];
        let node = &source.content.file.tree.nodes[tie.node];
        let (mesh, is_skinned) = (node.mesh?, node.rest.0.get("skin").is_some());
        let (index, parts) =
            (source.offsets[List::Meshes] + mesh, source.meshes.get(&mesh)?.clone());
        Some(Base { tie, index, parts, is_skinned })
    }

    /// `material_node` has the material that `entity` is drawn with: it is that entity, or a use above it.
    pub fn show(
        &mut self,
        entity: EntityRef<'w>,
        material_node: EntityRef<'w>,
        tie: Option<Tie>,
        node: &mut Node,
    ) -> Result<Shown, String> {
        let (base, mut shown) = (tie.and_then(|tie| self.base(tie)), Shown::default());
        let (base, stray) = (base.as_ref(), tie.and_then(|tie| tie.part));
        let is_instanced = stray.is_none()
            && tie.is_some_and(|tie| self.sources[tie.source].instances.contains_key(&tie.node));
        let own_part = stray.map(|it| it.part as usize).or(base.and_then(|base| base.parts.own));
        let label = entity.get().or(base.filter(|_| stray.is_some()).map(|base| &base.parts.label));
        let label: MeshLabel = label.cloned().unwrap_or_default();

        let (mut pieces, mut bare) = (Vec::new(), Vec::new());
        let mut own_part = own_part.filter(|_| !is_instanced);
        // In glTF, what deforms one primitive of a mesh deforms all.
        let mut kind = None;
        for (geometry, size) in drawn(entity) {
            let own =
                || (geometry.vertex_data().morph_targets.len(), geometry.influences().is_some());
            let (part, (size, stretch)) =
                (own_part.take(), self.written.geometry.divide(&geometry, size));
            let piece = self.piece(material_node, &geometry, size, base.zip(part))?;
            if stretch == Vec3::ONE
                && !is_instanced
                && base.map_or_else(
                    || *kind.get_or_insert(own()) == own(),
                    |it| it.fits(&geometry, part),
                )
            {
                pieces.push(piece);
            } else {
                let was_skinned = |base: &&Base| part.is_some() && base.is_skinned;
                if let Some(Base { tie, .. }) = base.filter(was_skinned).filter(|_| !own().1) {
                    let place = self.sources[tie.source].content.file.tree.place(tie.node);
                    self.draft.lose(place, "its skin does not fit its new mesh, which is rigid");
                }
                bare.push((piece, stretch));
            }
        }
        if let Some(base) = base.filter(|_| stray.is_none()) {
            pieces.extend(self.fold(
                entity,
                material_node,
                base,
                is_instanced,
                node,
                &mut shown.folded,
            )?);
        }
        pieces.sort_by_key(|piece| piece.part.unwrap_or(usize::MAX));

        let has_mesh = !pieces.is_empty() || base.is_some_and(|base| base.parts.parts.is_empty());
        let role = if stray.is_some() { Role::Stray } else { Role::Own };
        node.mesh = has_mesh.then(|| self.mesh(base, role, pieces, label.clone()));
        shown.is_rigged = has_mesh && base.is_some();
        match base {
            Some(base) if has_mesh && stray.is_some() => {
                let owner = self.sources[base.tie.source].node(base.tie.node).rest.0;
                for key in ["skin", "weights"] {
                    json::set(&mut node.rest.0, &[key], owner.get(key).cloned());
                }
                self.keep_instance_attributes(
                    base.tie,
                    stray.map_or(0, |it| it.instance as usize),
                    node,
                );
            }
            Some(_) if !has_mesh => {
                for path in [&["skin"][..], &["weights"], &["extensions", INSTANCING]] {
                    json::set(&mut node.rest.0, path, None);
                }
            }
            _ => {}
        }
        for (piece, stretch) in bare {
            let mesh = Some(self.mesh(base, Role::Bare, vec![piece], label.clone()));
            if node.mesh.is_none() && stretch == Vec3::ONE {
                node.mesh = mesh;
            } else {
                shown.children.push(Node { mesh, ..poses::node(Transform::from_scale(stretch))? });
            }
        }
        Ok(shown)
    }
}
