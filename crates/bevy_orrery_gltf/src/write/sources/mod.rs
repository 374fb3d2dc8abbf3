//! Puts the lists of the imported files into the draft, one file after another.

mod data;

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;

use bevy_orrery_transform::Transform;
use serde_json::Value;

use crate::json::{self, Object};
use crate::list::{List, Lists};
use crate::read::{Content, Notes, Parts};
use crate::schema::Node;
use crate::write::draft::{Draft, without};
use crate::write::extensions::{Found, unknown_members};
use crate::write::merged::Merged;
use crate::write::references;
use crate::write::rigs::animations::Channels;
use crate::write::survey::Home;

pub const CLASH: &str = "an earlier import has another value there";

/// A file that some of the exported nodes came from.
pub struct Source {
    pub content: Arc<Content>,
    pub home: Home,
    /// Whether all of it is carried over. If not, it is only what the exported nodes need.
    pub is_whole: bool,
    /// Where its items start in the draft's lists. The nodes are there only if it is whole.
    pub offsets: Lists<usize>,
    /// Its scenes, skins and animations, which still have its own numbers for nodes.
    pub held: Lists<Vec<Value>>,
    pub channels: Channels,
    pub meshes: HashMap<usize, Arc<Parts>>,
    pub instances: HashMap<usize, Arc<[Transform]>>,
    /// Whether its items keep their numbers. If not, its opaque extensions are taken out.
    pub is_pinned: bool,
    extensions: Found,
}

/// A file's JSON, as values.
struct Parsed {
    home: Home,
    is_whole: bool,
    lists: Lists<Vec<Value>>,
    extensions: Found,
}

/// The objects of which an export has one for all its files.
#[derive(Default)]
struct Common {
    root: Merged,
    buffer: Merged,
}

pub fn add(draft: &mut Draft, homes: Vec<Home>, is_scene: bool) -> Vec<Source> {
    let parse = |home| Parsed::new(home, is_scene, draft);
    let mut files: Vec<_> = homes.into_iter().map(parse).collect();
    // Only the first file can keep its numbers, so that should be one that needs them.
    let needs_numbers = |file: &Parsed| {
        let mut unknown = unknown_members(&file.home.content.file.document.root);
        file.is_whole && file.extensions.opaque().next().or(unknown.next()).is_some()
    };
    let pinned = files.iter().position(needs_numbers).inspect(|&at| files[..=at].rotate_right(1));
    let mut common = Common::default();
    let append = |(index, file)| draft.append(file, &mut common, pinned.is_some() && index == 0);
    let sources = files.into_iter().enumerate().map(append).collect();
    (draft.root, draft.buffer) = (common.root.finish(), common.buffer.finish());
    sources
}

impl Parsed {
    fn new(home: Home, is_scene: bool, draft: &mut Draft) -> Self {
        let (file, mut extensions) = (&home.content.file, Found::default());
        let mut item =
            |list: List, index| match file.document.value(list, index, &mut Notes::default()) {
                Ok(item) if item.is_object() || list == List::Packets => item,
                _ => {
                    draft.lose(list.at(index), "it cannot be read, and is left empty");
                    Object::new().into()
                }
            };
        let lists = Lists::new(|list| {
            let len = if list == List::Nodes { 0 } else { file.document.len(list) };
            (0..len).map(|index| item(list, index)).collect::<Vec<_>>()
        });
        let items = List::ALL.iter().flat_map(|&list| &lists[list]);
        let nodes = file.tree.nodes.iter().map(|node| &node.rest.0);
        items.chain(nodes).chain([&file.document.root]).for_each(|it| extensions.add(it));
        Self { is_whole: is_scene || home.is_complete(), home, lists, extensions }
    }
}

impl Source {
    /// The number in the draft of one of its items, if it has that item.
    fn shifted(&self, list: List, index: usize) -> Option<usize> {
        let offset = if is_held(list) || list == List::Nodes { 0 } else { self.offsets[list] };
        (index < self.content.file.document.len(list)).then(|| offset + index)
    }

    fn strip(&self, item: &mut Value) {
        if !self.is_pinned {
            self.extensions.strip(item, &mut |_| {});
        }
    }

    /// Takes the opaque extensions out of a second copy of an item. Their indices are those of the first.
    pub fn strip_from_copy(&self, item: &mut Value, draft: &mut Draft) {
        self.extensions.strip(item, &mut |name| {
            let problem =
                "it is unknown and may hold indices, so a second copy of its object lacks it";
            draft.lose(format_args!("the extension {name:?}"), problem);
        });
    }

    /// One of its nodes as the draft needs it, but with no children and with its own skin.
    pub fn node(&self, index: usize) -> Node {
        let json = &self.content.file.tree.nodes[index];
        let Node { name, mesh, extras, rest, .. } = json;
        let (name, extras, rest) = (name.clone(), extras.clone(), rest.clone());
        let mut node = Node { name, mesh: *mesh, extras, rest, ..json.pose_alone() };
        self.strip(&mut node.rest.0);
        references::of_node(&mut node, &mut |list, index| self.shifted(list, index));
        node
    }
}

/// The joints of a skin, with null for each that is none of so many nodes. Vertices name joints by
/// their slots, so none may be taken out.
fn joint_slots(skin: &Value, nodes: usize) -> Option<Value> {
    let slot = |joint| json::as_index(joint).filter(|&joint| joint < nodes);
    Some(skin["joints"].as_array()?.iter().map(slot).collect())
}

/// Whether a list is written anew for each copy of its file.
fn is_held(list: List) -> bool {
    matches!(list, List::Scenes | List::Skins | List::Animations)
}

impl Draft {
    fn append(&mut self, file: Parsed, common: &mut Common, is_pinned: bool) -> Source {
        let Parsed { home, is_whole, mut lists, extensions } = file;
        let content = home.content.clone();
        let (document, nodes) = (&content.file.document, &content.file.tree.nodes);
        self.declare(&content, &extensions, is_pinned);
        let (meshes, instances) = {
            let decoded = content.decoded();
            (decoded.meshes.clone(), decoded.instances.clone())
        };
        let mut source = Source {
            content: content.clone(),
            home,
            is_whole,
            offsets: Lists::new(|list| self.len(list)),
            held: Lists::default(),
            channels: Channels::default(),
            meshes,
            instances,
            is_pinned,
            extensions,
        };

        let mut is_named = Lists::new(|list| vec![false; document.len(list)]);
        let mut shift = |place: &dyn Display, list, index| {
            let shifted = source.shifted(list, index);
            match shifted {
                Some(_) => is_named[list][index] = true,
                None => self.lose_reference(place, list, index),
            }
            shifted
        };
        for list in List::ALL {
            for (index, item) in lists[list].iter_mut().enumerate() {
                source.strip(item);
                let slots = (list == List::Skins).then(|| joint_slots(item, nodes.len())).flatten();
                references::of_item(list, item, &mut |to, at| shift(&list.at(index), to, at));
                slots.into_iter().for_each(|slots| item["joints"] = slots);
            }
        }
        for (index, node) in nodes.iter().enumerate() {
            let mut shift = |to, at| shift(&List::Nodes.at(index), to, at);
            node.mesh.and_then(|mesh| shift(List::Meshes, mesh));
            references::of_item(List::Nodes, &mut node.rest.0.clone(), &mut shift);
        }
        let mut root = own_members(&document.root);
        source.strip(&mut root);
        references::of_any_object(&mut root["asset"], &mut |to, at| shift(&"asset", to, at));
        for key in unknown_members(&document.root).filter(|_| !is_pinned) {
            json::set(&mut root, &[key], None);
            self.lose(
                key.escape_debug(),
                "it is unknown and may hold indices, which have changed, so it is left out",
            );
        }
        if is_pinned {
            root["asset"]["version"] = document.root["asset"]["version"].clone();
        }
        for chunk in content.file.other_chunks.iter().filter(|_| is_whole) {
            let place = format_args!("the chunk \"{}\"", chunk[4..8].escape_ascii());
            self.lose(place, "only a .glb holds it");
            self.chunks.push(chunk.clone());
        }
        for path in common.root.add(root) {
            self.lose(path, CLASH);
        }
        for &node in content.file.tree.bad_nodes.iter().filter(|_| is_whole) {
            self.lose(List::Nodes.at(node), "its members that cannot be read are left out");
        }

        let (buffers, views) =
            (std::mem::take(&mut lists[List::Buffers]), &mut lists[List::BufferViews]);
        let absent = self.take_buffers(&content, views, buffers, &mut common.buffer, is_pinned);
        self.take_data(&content, views, &absent);
        self.take_pictures(&content, &mut lists[List::Images], is_pinned);
        self.push_blanks(if is_whole { nodes.len() } else { 0 });
        for list in List::ALL {
            let items = std::mem::take(&mut lists[list]);
            if is_pinned {
                self.pinned[list] =
                    if is_held(list) { items.len() } else { self.len(list) + items.len() };
            }
            if is_held(list) {
                source.held[list] = items;
                continue;
            }
            let unnamed = (0..items.len()).filter(|&index| is_whole && !is_named[list][index]);
            self.spare[list].extend(unnamed.map(|index| source.offsets[list] + index));
            self.lists[list].extend(items);
        }
        source.channels = Channels::new(&mut source.held[List::Animations]);
        source
    }

    fn lose_reference(&mut self, place: &dyn Display, list: List, index: usize) {
        let target = match index {
            references::NO_INDEX => format!("one of the {} by what is no index", list.name()),
            _ => format!("{}, which its file lacks", list.at(index)),
        };
        self.lose(place, format_args!("it names {target}, and that reference is left out"));
    }

    fn declare(&mut self, content: &Content, extensions: &Found, is_pinned: bool) {
        let names = |key| content.file.document.extension_names(key);
        // Some extensions have no object. The others are declared if an object is left that has them.
        let bodiless = names("extensionsUsed").filter(|&name| !extensions.0.contains_key(name));
        self.used.extend(bodiless.map(Into::into));
        self.required.extend(names("extensionsRequired").map(Into::into));
        for name in extensions.opaque().filter(|_| !is_pinned) {
            let problem =
                "it is unknown and may hold indices, which have changed, so it is left out";
            self.lose(format_args!("the extension {name:?}"), problem);
        }
    }
}

/// The members of a root that are neither lists nor worked out anew.
fn own_members(root: &Value) -> Value {
    let mut own = without(root, &["scene", "extensionsUsed", "extensionsRequired"]);
    own["asset"] = without(&root["asset"], &["version", "minVersion", "generator"]);
    for (list, name) in List::ALL.iter().filter_map(|list| Some((list, list.extension()?))) {
        json::set(&mut own, &["extensions", name, list.name()], None);
        if json::is_empty_object(&own["extensions"][name]) {
            json::set(&mut own, &["extensions", name], None);
        }
    }
    own
}
