//! What a stored scene keeps of the files that its nodes came from: each file once, with its buffers and
//! images. Its meshes, images and clips are not stored again, but are decoded from it.

use std::collections::HashMap;
use std::sync::Arc;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_orrery_animation::Clip;
use bevy_orrery_scene::{Image, MemoryBudget, Mesh, Strokes};
use bytes::Bytes;
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use crate::budget::Budget;
use crate::error::invalid;
use crate::list::List;
use crate::origin::{PartId, Spawn};
use crate::read::{Blueprint, Chunks, Content, Folders, Geometry, Notes, is_embedded};
use crate::{Gltf, GltfError, GltfSource, Import};

/// The imports that some nodes came from. A node goes by its number in the stored scene.
#[derive(Default)]
pub struct Imports {
    /// Oldest first.
    spawns: Vec<Arc<Spawn>>,
    nodes: Vec<Node>,
}

/// A [`GltfSource`].
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Node {
    number: u32,
    spawn: u32,
    node: u32,
    order: u32,
    /// The part and the instance.
    part: Option<(u32, u32)>,
    /// False for a clone.
    is_original: bool,
}

/// The stored form of [`Imports`]. `B` is that of some bytes.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PackedImports<B> {
    files: Vec<PackedFile<B>>,
    /// For each, its file unless it was of nodes only, and its scene.
    spawns: Vec<(Option<usize>, Option<usize>)>,
    nodes: Vec<Node>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PackedFile<B> {
    text: String,
    binary: Option<B>,
    other_chunks: Vec<B>,
    /// Each file that it names, with the URIs by which it does.
    externals: Vec<(Vec<String>, B)>,
    /// Those that were decoded.
    scenes: Vec<Option<usize>>,
}

/// Something that is decoded from a file.
#[expect(missing_docs, reason = "each is named for its type")]
pub enum Asset {
    Mesh(Mesh),
    Strokes(Strokes),
    Image(Image),
    Clip(Clip),
}

/// Names an [`Asset`] by its file's position among the stored ones, and its indices in that file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "they are glTF's")]
pub enum AssetId {
    Primitive { file: usize, mesh: usize, primitive: usize },
    Image { file: usize, image: usize },
    Animation { file: usize, scene: Option<usize>, animation: usize },
}

impl Imports {
    /// Those of `nodes`.
    pub fn of(world: &World, nodes: impl Iterator<Item = Entity>) -> Self {
        let sources =
            (0..).zip(nodes).filter_map(|(at, it)| Some((at, it, world.get::<GltfSource>(it)?)));
        let sources: Vec<_> = sources.collect();
        let mut spawns: IndexMap<_, _> =
            sources.iter().map(|(.., it)| (it.spawn.serial, &it.spawn)).collect();
        spawns.sort_unstable_keys();
        let node = |&(number, entity, source): &(u32, Entity, &GltfSource)| Node {
            number,
            spawn: spawns.get_index_of(&source.spawn.serial).unwrap_or_default() as u32,
            node: source.node,
            order: source.order,
            part: source.part.map(|it| (it.part, it.instance)),
            is_original: source.spawn.entity(source.node as usize) == Some(entity),
        };
        Self {
            nodes: sources.iter().map(node).collect(),
            spawns: spawns.into_values().cloned().collect(),
        }
    }

    /// Whether no node has a source.
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Gives `entities` their sources. Unless that is done `in_place`, they are of new imports.
    pub fn insert(&self, world: &mut World, entities: &[Entity], in_place: bool) {
        let imported: EntityHashSet =
            self.nodes.iter().filter(|_| in_place).map(|it| entities[it.number as usize]).collect();
        for &entity in entities.iter().filter(|_| in_place) {
            if let Ok(mut entity) = world.get_entity_mut(entity)
                && !imported.contains(&entity.id())
            {
                entity.remove::<GltfSource>();
            }
        }
        let anew = |old: &Arc<Spawn>| {
            let new = Spawn::new(old.content.clone(), old.rig.clone(), old.scene);
            *new.entities_mut() =
                old.entities().iter().map(|it| it.and(Some(Entity::PLACEHOLDER))).collect();
            new
        };
        let spawns: Vec<_> =
            self.spawns.iter().map(|it| if in_place { it.clone() } else { anew(it) }).collect();
        for &Node { number, spawn, node, order, part, is_original } in &self.nodes {
            let (entity, spawn) = (entities[number as usize], spawns[spawn as usize].clone());
            if is_original && let Some(slot) = spawn.entities_mut().get_mut(node as usize) {
                *slot = Some(entity);
            }
            let part = part.map(|(part, instance)| PartId { part, instance });
            if let Ok(mut entity) = world.get_entity_mut(entity) {
                entity.insert(GltfSource { spawn, node, order, part });
            }
        }
    }

    fn files(&self) -> IndexMap<*const Content, &Content> {
        self.spawns
            .iter()
            .filter_map(|it| it.content.as_ref())
            .map(|it| (Arc::as_ptr(it), &**it))
            .collect()
    }

    /// All that the files hold, in the order of the ids. One may come under several.
    pub fn assets(&self) -> Vec<(AssetId, Asset)> {
        let mut all = Vec::new();
        for (file, content) in self.files().into_values().enumerate() {
            let decoded = content.decoded();
            let scenes = decoded
                .rigs
                .keys()
                .flat_map(|&it| content.file.tree.walk(it, &mut Notes::default()));
            let meshes: IndexSet<_> =
                scenes.flatten().filter_map(|it| content.file.tree.nodes[it.0].mesh).collect();
            for mesh in meshes {
                all.extend(decoded.meshes[&mesh].parts.iter().map(|part| {
                    let asset = match part.geometry.clone() {
                        Geometry::Mesh(mesh) => Asset::Mesh(mesh),
                        Geometry::Strokes(strokes) => Asset::Strokes(strokes),
                    };
                    (AssetId::Primitive { file, mesh, primitive: part.primitive }, asset)
                }));
            }
            for (image, found) in content.images.iter().enumerate() {
                all.extend(
                    found.clone().map(|it| (AssetId::Image { file, image }, Asset::Image(it))),
                );
            }
            for (&scene, rig) in &decoded.rigs {
                let clips = rig.clips.iter().cloned().map(Asset::Clip).enumerate();
                all.extend(
                    clips
                        .map(|(animation, it)| (AssetId::Animation { file, scene, animation }, it)),
                );
            }
        }
        all.sort_by_key(|&(id, _)| id);
        all
    }

    /// The form to store.
    pub fn pack<B: From<Bytes>>(&self) -> PackedImports<B> {
        let files = self.files();
        let file = |spawn: &Spawn| files.get_index_of(&Arc::as_ptr(spawn.content.as_ref()?));
        PackedImports {
            spawns: self.spawns.iter().map(|it| (file(it), it.scene)).collect(),
            files: files.values().map(|content| PackedFile::of(content)).collect(),
            nodes: self.nodes.clone(),
        }
    }
}

impl<B: From<Bytes>> PackedFile<B> {
    fn of(content: &Content) -> Self {
        let document = &content.file.document;
        let buffers = (0..document.len(List::Buffers)).map(|it| content.buffers.get(it).cloned());
        let images = content.images.iter().map(|it| it.clone().map(Bytes::from_owner));
        let items = buffers
            .enumerate()
            .map(|it| (List::Buffers, it))
            .chain(images.enumerate().map(|it| (List::Images, it)));
        // Where two buffers name one file, the longer has all that either needs.
        let mut by_uri = IndexMap::<String, Bytes>::new();
        for (list, (index, bytes)) in items {
            let json = document.value(list, index, &mut Notes::default()).unwrap_or_default();
            let uri = json["uri"]
                .as_str()
                .filter(|it| !is_embedded(it) && json.get("bufferView").is_none());
            if let Some((uri, bytes)) = uri.zip(bytes) {
                let known = by_uri.entry(uri.into()).or_default();
                *known = if bytes.len() > known.len() { bytes } else { known.clone() };
            }
        }
        let mut externals = IndexMap::<_, (Vec<_>, B)>::new();
        for (uri, bytes) in by_uri {
            externals
                .entry((bytes.as_ptr(), bytes.len()))
                .or_insert_with(|| (Vec::new(), bytes.into()))
                .0
                .push(uri);
        }
        Self {
            text: document.text.clone(),
            binary: content.file.binary.clone().map(B::from),
            other_chunks: content.file.other_chunks.iter().cloned().map(B::from).collect(),
            externals: externals.into_values().collect(),
            scenes: content.decoded().rigs.keys().copied().collect(),
        }
    }
}

impl<B: Into<Bytes>> PackedImports<B> {
    /// Decodes the files, for a scene of `len` nodes. They share the budget. No disk is read.
    pub fn unpack(self, len: usize, budget: MemoryBudget) -> Result<Imports, GltfError> {
        let (mut budget, mut decoded) = (Budget::new(budget), HashMap::new());
        for (index, PackedFile { text, binary, other_chunks, externals, scenes }) in
            self.files.into_iter().enumerate()
        {
            let mut folders = Folders::default();
            for (uris, bytes) in externals {
                let bytes: Bytes = bytes.into();
                folders.held.extend(uris.into_iter().map(|uri| (uri, bytes.clone())));
            }
            let others = other_chunks.into_iter().map(B::into).collect();
            let chunks = Chunks { text, binary: binary.map(B::into), others };
            let gltf = Gltf::of_chunks(chunks, folders, budget, Notes::default())?;
            for scene in IndexSet::<_>::from_iter(scenes) {
                let mut import = Import::default();
                import.scene = scene;
                let blueprint = Blueprint::new(&gltf, &import)?;
                budget = blueprint.budget;
                decoded.insert((index, scene), blueprint.into_bare_spawn());
            }
        }
        let damaged = || invalid("the stored imports", "they name what is not stored");
        let mut spawns = Vec::new();
        for (file, scene) in self.spawns {
            let like =
                file.map(|file| decoded.get(&(file, scene)).ok_or_else(damaged)).transpose()?;
            let rig = like.map(|it| it.rig.clone()).unwrap_or_default();
            let spawn = Spawn::new(
                like.and_then(|it| it.content.clone()),
                rig,
                like.map_or(scene, |it| it.scene),
            );
            if let Some(like) = like {
                let bytes = 2 * size_of_val(&like.entities()[..]) as u64;
                budget.spend(bytes, "nodes", "the stored imports")?;
                spawn.entities_mut().clone_from(&like.entities());
            }
            spawns.push(spawn);
        }
        let is_sound = |it: &Node| {
            (it.number as usize) < len
                && spawns.get(it.spawn as usize).is_some_and(|spawn| spawn.has(it.node, it.part))
        };
        self.nodes
            .iter()
            .all(is_sound)
            .then_some(Imports { spawns, nodes: self.nodes })
            .ok_or_else(damaged)
    }
}

impl Spawn {
    /// Whether it has spawned that node, or that part and instance of it.
    fn has(&self, node: u32, part: Option<(u32, u32)>) -> bool {
        let Some(content) = &self.content else { return true };
        let has_part = |(part, instance): (u32, u32)| {
            let decoded = content.decoded();
            let parts = content.file.tree.nodes[node as usize]
                .mesh
                .map_or(0, |it| decoded.meshes[&it].parts.len());
            let instances = decoded.instances.get(&(node as usize)).map_or(1, |it| it.len());
            (part as usize) < parts && (instance as usize) < instances
        };
        self.entity(node as usize).is_some() && part.is_none_or(has_part)
    }
}
