//! Lays the data out in one buffer, and writes the JSON.

mod check;
mod packing;
mod prune;
pub mod save;

use std::collections::HashMap;

use base64::Engine;
use byteorder::{ByteOrder, LittleEndian};
use bytes::Bytes;
use indexmap::IndexMap;
use serde::ser::{SerializeMap, Serializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::GltfError;
use crate::budget::MAX_BYTES;
use crate::error::invalid;
use crate::json::{Member, Written, as_index, set};
use crate::list::{List, Lists};
use crate::schema::{MESHOPT, Node};
use crate::write::Export;
use crate::write::draft::{Blob, Draft, Picture};
use crate::write::extensions::Found;
use crate::write::file::packing::Packed;

/// A draft that lacks only the places of its data, which depend on the format.
pub struct Finished {
    pub root: Value,
    pub node_count: usize,
    nodes: Box<RawValue>,
    /// Those of the root itself, but for the nodes.
    lists: Lists<Vec<Value>>,
    buffer: Value,
    blobs: Vec<Blob>,
    pictures: Vec<Picture>,
    chunks: Vec<Bytes>,
}

/// The lists that depend on the format.
pub struct Laid {
    images: Vec<Value>,
    views: Vec<Value>,
    buffers: Vec<Value>,
    /// The first buffer, in pieces. If there are none, there is no such buffer.
    pub data: Vec<Bytes>,
}

/// Gives the URI of a picture, unless it is to be in the buffer.
pub type PictureUri<'a> = &'a dyn Fn(usize) -> Option<String>;

impl Draft {
    pub fn finish(mut self) -> Export {
        let version = self.root["asset"].get("version").filter(|it| it.is_string()).cloned();
        set(&mut self.root, &["asset", "version"], version.or(Some("2.0".into())));
        set(&mut self.root, &["asset", "generator"], Some("bevy_orrery".into()));
        self.settle();
        self.check_animations();
        self.prune();
        self.check_single_root();
        for (list, name) in List::ALL.into_iter().filter_map(|list| Some((list, list.extension()?)))
        {
            let items = std::mem::take(&mut self.lists[list]);
            let items = (!items.is_empty()).then(|| items.into());
            set(&mut self.root, &["extensions", name, list.name()], items);
        }
        self.declare_extensions();
        self.lose_files_of_extensions();

        let mut text = Vec::new();
        let written =
            |node: &Node| WrittenNode(serde_json::to_value(node).expect("keys are strings"));
        (serde_json::Serializer::new(&mut text).collect_seq(self.nodes.iter().map(written)))
            .expect("extras are JSON");
        let nodes = serde_json::from_slice(&text).expect("it was just written");
        let Self { root, lists, buffer, blobs, pictures, chunks, losses, nodes: all, .. } = self;
        let file =
            Finished { root, node_count: all.len(), nodes, lists, buffer, blobs, pictures, chunks };
        Export { file, losses: losses.into_iter().collect() }
    }

    fn declare_extensions(&mut self) {
        let mut found = Found::default();
        let items = List::ALL.iter().flat_map(|&list| &self.lists[list]);
        let nodes = self.nodes.iter().map(|node| &node.rest.0);
        items.chain(nodes).chain([&self.root, &self.buffer]).for_each(|it| found.add(it));
        for view in &self.lists[List::BufferViews] {
            if let Some(Blob::Placeholder(name)) =
                as_index(&view["buffer"]).map(|it| &self.blobs[it])
            {
                self.required.insert((*name).into());
            }
        }
        self.used.extend(found.0.into_keys());
        self.required.retain(|name| self.used.contains(name));
        for (key, names) in [("extensionsUsed", &self.used), ("extensionsRequired", &self.required)]
        {
            set(
                &mut self.root,
                &[key],
                (!names.is_empty()).then(|| names.iter().cloned().collect()),
            );
        }
    }
}

#[derive(serde::Serialize)]
struct WrittenNode(#[serde(serialize_with = "write_value")] Value);

fn write_value<S: Serializer>(value: &Value, json: S) -> Result<S::Ok, S::Error> {
    serde::Serialize::serialize(&Written(value), json)
}

impl Finished {
    /// The pictures that images name, each with its index.
    pub fn pictures(&self) -> impl Iterator<Item = (usize, &Picture)> {
        let named = self.lists[List::Images].iter().filter_map(|image| as_index(&image["uri"]));
        named.map(|index| (index, &self.pictures[index]))
    }

    pub fn lay_out(&self, picture_uri: PictureUri) -> Laid {
        let (mut images, mut views) =
            (self.lists[List::Images].clone(), self.lists[List::BufferViews].clone());
        // Each window is a view, or its compressed form.
        let mut windows: Vec<(usize, Option<&str>, &Blob)> = Vec::new();
        for (index, view) in self.lists[List::BufferViews].iter().enumerate() {
            let compression = MESHOPT.into_iter().find(|name| view["extensions"][name].is_object());
            for (name, window) in [(None, view)]
                .into_iter()
                .chain(compression.map(|it| (Some(it), &view["extensions"][it])))
            {
                windows.extend(
                    as_index(&window["buffer"]).map(|blob| (index, name, &self.blobs[blob])),
                );
            }
        }
        let (mut embedded, mut views_of_pictures) = (Vec::new(), HashMap::new());
        for image in &mut images {
            let Some(index) = as_index(&image["uri"]) else { continue };
            let (uri, picture) = (picture_uri(index), &self.pictures[index].image);
            if uri.is_none() {
                let view = *views_of_pictures.entry(picture.id()).or_insert_with(|| {
                    embedded.push((views.len(), Blob::Data(Bytes::from_owner(picture.clone()), 0)));
                    views.push(json!({}));
                    views.len() - 1
                });
                image["bufferView"] = view.into();
            }
            set(image, &["uri"], uri.map(Value::from));
        }
        windows.extend(embedded.iter().map(|(view, blob)| (*view, None, blob)));

        let packed = Packed::new(windows.iter().filter_map(|window| match window.2 {
            Blob::Data(bytes, old_offset) => Some((bytes, *old_offset)),
            _ => None,
        }));
        let (mut offsets, mut buffers) = (packed.offsets.iter(), Vec::new());
        if packed.length > 0 {
            buffers.push(self.buffer.clone());
            set(&mut buffers[0], &["byteLength"], Some(packed.length.into()));
        }
        // After ours come those that are absent, and a placeholder for each kind of compression, with its length.
        let mut others = IndexMap::<Result<usize, &str>, u64>::new();
        for (view, name, blob) in windows {
            let window = match name {
                Some(name) => &mut views[view]["extensions"][name],
                None => &mut views[view],
            };
            window["buffer"] = match blob {
                Blob::Data(bytes, _) => {
                    (window["byteOffset"], window["byteLength"]) =
                        (offsets.next().copied().into(), bytes.len().into());
                    0
                }
                Blob::Placeholder(name) => {
                    let length = window["byteLength"].as_u64().unwrap_or(0).min(MAX_BYTES);
                    let entry = others.entry(Err(name));
                    let (index, room) = (entry.index(), entry.or_default());
                    (window["byteOffset"], *room) =
                        ((*room).into(), *room + length.next_multiple_of(4));
                    buffers.len() + index
                }
                Blob::Absent(buffer) => buffers.len() + others.insert_full(Ok(*buffer), 0).0,
            }
            .into();
        }
        buffers.extend(others.into_iter().map(|(other, length)| match other {
            Ok(absent) => self.lists[List::Buffers][absent].clone(),
            Err(name) => {
                json!({ "byteLength": length, "extensions": { name: { "fallback": true } } })
            }
        }));
        Laid { images, views, buffers, data: packed.pieces }
    }

    /// The JSON, with this URI for the buffer that has the data.
    pub fn json(&self, mut laid: Laid, uri: Option<String>) -> Vec<u8> {
        if !laid.data.is_empty() {
            set(&mut laid.buffers[0], &["uri"], uri.map(Value::from));
        }
        let mut text = Vec::new();
        let mut write = || {
            let mut json = serde_json::Serializer::new(&mut text);
            let mut root = json.serialize_map(None)?;
            for (key, value) in self.root.as_object().into_iter().flatten() {
                root.serialize_entry(key, &Member(key, value))?;
            }
            for list in List::ALL {
                let items = match list {
                    List::Images => &laid.images,
                    List::BufferViews => &laid.views,
                    List::Buffers => &laid.buffers,
                    _ => &self.lists[list],
                };
                // glTF allows no empty list.
                if list == List::Nodes && self.node_count > 0 {
                    root.serialize_entry(list.name(), &self.nodes)?;
                } else if !items.is_empty() {
                    root.serialize_entry(
                        list.name(),
                        &items.iter().map(Written).collect::<Vec<_>>(),
                    )?;
                }
            }
            root.end()
        };
        write().expect("extras are JSON");
        text
    }

    /// A `.glb` file, in pieces.
    pub fn glb(&self) -> Result<Vec<Bytes>, GltfError> {
        let laid = self.lay_out(&|_| None);
        let data = laid.data.clone();
        let mut json = self.json(laid, None);
        // So the data starts at a multiple of eight, after 28 bytes of headers.
        json.resize((json.len() + 4).next_multiple_of(8) - 4, b' ');
        let chunks = self.chunks.iter().map(|chunk| {
            let mut padded = chunk.to_vec();
            let length = (chunk.len() - 8).next_multiple_of(4);
            padded.resize(8 + length, 0);
            LittleEndian::write_u32(&mut padded, length as u32);
            padded
        });
        let chunks = Bytes::from_iter(chunks.flatten());
        let data_length: u64 = data.iter().map(|piece| piece.len() as u64).sum();
        let length = (20 + json.len() + chunks.len()) as u64
            + if data.is_empty() { 0 } else { 8 + data_length };
        if length > MAX_BYTES {
            return Err(invalid("the file", "a .glb holds at most 4 GiB: save a .gltf with files"));
        }
        let words = |words: &[u32]| {
            let mut bytes = vec![0; 4 * words.len()];
            LittleEndian::write_u32_into(words, &mut bytes);
            Bytes::from(bytes)
        };
        let [magic, json_tag, data_tag] =
            [b"glTF", b"JSON", b"BIN\0"].map(|it| u32::from_le_bytes(*it));
        let mut pieces =
            vec![words(&[magic, 2, length as u32, json.len() as u32, json_tag]), json.into()];
        pieces.extend((!data.is_empty()).then(|| words(&[data_length as u32, data_tag])));
        pieces.extend(data);
        pieces.push(chunks);
        Ok(pieces)
    }

    /// A `.gltf` file that needs no other.
    pub fn embedded(&self) -> String {
        let laid = self.lay_out(&|_| None);
        let mut uri = String::from("data:application/octet-stream;base64,");
        base64::engine::general_purpose::STANDARD.encode_string(laid.data.concat(), &mut uri);
        String::from_utf8(self.json(laid, Some(uri))).expect("JSON is UTF-8")
    }
}
