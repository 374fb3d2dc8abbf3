//! Writes meshes, from the primitives of the files and from new ones, each once.

use bevy_ecs::prelude::*;
use glam::Vec3;
use serde_json::{Value, json};

use super::Base;
use super::MeshWriter;
use crate::json::{self, as_index};
use crate::list::List;
use crate::read::Geometry;
use crate::schema::{DRACO, VARIANTS};
use crate::write::draft::without;
use crate::write::extensions::is_understood;
use crate::write::merged::Merged;
use crate::{Extras, MeshLabel};

/// One primitive of a mesh that is to be written. What is `None` is as in the file.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Piece {
    /// Which of the file's parts it was. `None` if it is new.
    pub part: Option<usize>,
    /// An index into the encoded geometry.
    geometry: Option<usize>,
    material: Option<usize>,
    /// Whether a material of its variants needs coordinates that its new geometry lacks.
    loses_variants: bool,
}

#[derive(PartialEq, Eq, Hash)]
pub struct MeshKey {
    /// The index in the draft of the mesh that it is made from.
    base: Option<usize>,
    role: Role,
    pieces: Vec<Piece>,
    label: MeshLabel,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// The mesh of the file's node.
    Own,
    /// One part of it, on another node.
    Stray,
    /// One that the file's skin and morph weights do not fit.
    Bare,
}

impl MeshWriter<'_, '_> {
    /// The primitive for `geometry` with the material of `material_node`, which was that part of that mesh.
    pub fn piece(
        &mut self,
        material_node: EntityRef,
        geometry: &Geometry,
        size: Vec3,
        was: Option<(&Base, usize)>,
    ) -> Result<Piece, String> {
        let mut piece = Piece {
            part: was.map(|it| it.1),
            geometry: None,
            material: None,
            loses_variants: false,
        };
        let source = was.map(|(base, _)| &self.sources[base.tie.source]);
        let (content, part) =
            (source.map(|it| it.content.clone()), was.map(|(base, at)| &base.parts.parts[at]));
        let old = content.as_ref().zip(part).map(|(content, part)| content.material(part.material));
        let base = source
            .zip(part)
            .and_then(|(it, part)| Some(it.offsets[List::Materials] + part.material?));
        piece.material = self.material(material_node, old, base)?;
        if part.is_none_or(|part| part.geometry != *geometry) {
            piece.geometry = Some(self.written.geometry.add(self.draft, geometry, size)?);
            let variants = was.map_or(Vec::new(), |(base, part)| self.variants_of(base, part));
            piece.loses_variants =
                variants.into_iter().any(|it| !self.lacking_sets(it, geometry).is_empty());
        }
        if let Some(material) = piece.material.or(piece.geometry.and(base)) {
            piece.material = self.without_unplaced_textures(material, geometry).or(piece.material);
        }
        Ok(piece)
    }

    /// The materials that the variants of a part give it.
    fn variants_of(&self, base: &Base, part: usize) -> Vec<usize> {
        let primitives = &self.draft.lists[List::Meshes][base.index]["primitives"];
        let mappings =
            &primitives[base.parts.parts[part].primitive]["extensions"][VARIANTS]["mappings"];
        json::items(mappings).iter().filter_map(|mapping| as_index(&mapping["material"])).collect()
    }

    /// The index of a mesh of these pieces, which may be `base` itself.
    pub fn mesh(
        &mut self,
        base: Option<&Base>,
        role: Role,
        pieces: Vec<Piece>,
        label: MeshLabel,
    ) -> usize {
        let unedited = |part| Piece {
            part: Some(part),
            geometry: None,
            material: None,
            loses_variants: false,
        };
        if let Some(Base { index, parts, .. }) = base
            && role != Role::Bare
            && label == parts.label
            && pieces.iter().copied().eq((0..parts.parts.len()).map(unedited))
        {
            return *index;
        }
        let role = if base.is_some() { role } else { Role::Bare };
        let key = MeshKey { base: base.map(|base| base.index), role, pieces, label };
        if let Some(&known) = self.written.meshes.get(&key) {
            return known;
        }
        let json = self.mesh_json(base, &key);
        let index =
            self.draft.push_edited(List::Meshes, json, key.base.filter(|_| role == Role::Own));
        *self.written.meshes.entry(key).or_insert(index)
    }

    fn mesh_json(&mut self, base: Option<&Base>, key: &MeshKey) -> Value {
        let old = key.base.map_or(&Value::Null, |index| &self.draft.lists[List::Meshes][index]);
        let (old_primitives, parts) =
            (json::items(&old["primitives"]), base.map_or(&[][..], |base| &base.parts.parts));
        let mut stale = Vec::new();
        let primitive = |piece: &Piece| {
            let old = piece.part.and_then(|part| old_primitives.get(parts[part].primitive));
            let mut primitive = old.cloned().unwrap_or_else(|| json!({}));
            if let Some(geometry) = piece.geometry {
                // Any other extension is about the old vertices.
                let variants = primitive["extensions"]
                    .get(VARIANTS)
                    .filter(|_| !piece.loses_variants)
                    .cloned();
                let names =
                    primitive["extensions"].as_object().into_iter().flat_map(|it| it.keys());
                stale.extend(
                    names
                        .filter(|&it| it != DRACO && (it != VARIANTS || piece.loses_variants))
                        .cloned(),
                );
                primitive = without(
                    &primitive,
                    &["attributes", "indices", "mode", "targets", "extensions"],
                );
                json::set(&mut primitive, &["extensions", VARIANTS], variants);
                let mut merged = Merged::default();
                merged.add(primitive);
                merged.add(self.written.geometry.primitives[geometry].clone());
                primitive = merged.finish();
            }
            piece.material.into_iter().for_each(|material| primitive["material"] = material.into());
            primitive
        };
        let mut primitives: Vec<_> = key.pieces.iter().map(primitive).collect();
        if key.role == Role::Own {
            // Those that draw nothing have no entity.
            let is_idle =
                |at: &usize| parts.binary_search_by_key(at, |part| part.primitive).is_err();
            primitives.extend(
                (0..old_primitives.len()).filter(is_idle).map(|at| old_primitives[at].clone()),
            );
        }
        let is_bare = key.role == Role::Bare;
        let mut mesh =
            without(old, if is_bare { &["primitives", "weights"] } else { &["primitives"] });
        // An unknown extension of a mesh, such as `EXT_mesh_manifold`, is about its primitives as they were.
        if key
            .pieces
            .iter()
            .map(|it| it.part.filter(|_| it.geometry.is_none()))
            .ne((0..parts.len()).map(Some))
        {
            let names = old["extensions"].as_object().into_iter().flat_map(|it| it.keys());
            for name in names.filter(|name| !is_understood(name)) {
                json::set(&mut mesh, &["extensions", name], None);
                stale.push(name.clone());
            }
        }
        mesh["primitives"] = primitives.into();
        set_label(&mut mesh, key.label.name.as_deref(), key.label.extras.as_ref());
        for name in stale {
            self.draft.lose(
                format_args!("the extension {name:?}"),
                "it is about vertices that have been replaced",
            );
        }
        mesh
    }
}

pub fn set_label(json: &mut Value, name: Option<&str>, extras: Option<&Extras>) {
    json::set(json, &["name"], name.map(Value::from));
    json::set(json, &["extras"], extras.map(|extras| extras.as_json().into()));
}
