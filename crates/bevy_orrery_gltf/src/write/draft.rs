//! The file that is being put together.

use std::collections::BTreeSet;

use bevy_orrery_scene::Image;
use bytes::Bytes;
use indexmap::IndexSet;
use serde_json::Value;

use crate::json::Object;
use crate::list::{List, Lists};
use crate::schema::Node;
use crate::write::Loss;

/// Until the file is laid out, the `buffer` of a buffer view is an index into `blobs`, and a `uri`
/// of an image that is a number is an index into `pictures`.
#[derive(Default)]
pub struct Draft {
    pub nodes: Vec<Node>,
    /// For each node.
    pub parents: Vec<Parent>,
    /// Those of the scene that the world becomes.
    pub roots: Vec<usize>,
    /// All but the nodes. The buffers are only those that could not be read.
    pub lists: Lists<Vec<Value>>,
    pub blobs: Vec<Blob>,
    pub pictures: Vec<Picture>,
    /// The chunks of a `.glb` after its data, each with its header.
    pub chunks: Vec<Bytes>,
    /// The root's other members.
    pub root: Value,
    /// The members of the one buffer, apart from its data.
    pub buffer: Value,
    /// Extensions that are declared even if no object has them, and those that are required.
    pub used: IndexSet<String>,
    pub required: IndexSet<String>,
    /// The items that nothing referred to in their file either, and which so are kept.
    pub spare: Lists<Vec<usize>>,
    /// So many items at the start of each list keep their numbers.
    pub pinned: Lists<usize>,
    /// Pairs of a file's item and an edited copy, which gets its number if it has no user left.
    pub edits: Lists<Vec<(usize, usize)>>,
    pub losses: BTreeSet<Loss>,
}

/// What a node of the draft hangs from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parent {
    Node(usize),
    /// It is one of the `roots`.
    Scene,
    /// It is in another scene, or in none.
    Nothing,
    /// It only holds the number of a node that is gone.
    Blank,
}

/// The data of a buffer view.
pub enum Blob {
    /// With the offset that it had in its buffer, on which its alignment may depend.
    Data(Bytes, u64),
    /// None, as it is compressed under the extension of this name.
    Placeholder(&'static str),
    /// It is in this one of the buffers that could not be read.
    Absent(usize),
}

pub struct Picture {
    pub image: Image,
    /// The name of the file that it came from.
    pub file_name: Option<String>,
}

impl Draft {
    pub fn len(&self, list: List) -> usize {
        if list == List::Nodes { self.nodes.len() } else { self.lists[list].len() }
    }

    pub fn push(&mut self, list: List, item: Value) -> usize {
        self.lists[list].push(item);
        self.lists[list].len() - 1
    }

    /// Adds `item` as an edited copy of `original`, if there is one.
    pub fn push_edited(&mut self, list: List, item: Value, original: Option<usize>) -> usize {
        let index = self.push(list, item);
        self.edits[list].extend(original.map(|original| (original, index)));
        index
    }

    pub fn push_blob(&mut self, blob: Blob) -> usize {
        self.blobs.push(blob);
        self.blobs.len() - 1
    }

    /// What stands for `picture` as the `uri` of an image.
    pub fn push_picture(&mut self, picture: Picture) -> Value {
        self.pictures.push(picture);
        (self.pictures.len() - 1).into()
    }

    /// Adds a node below `parent` or as a root, in the blank `slot` if one is given.
    pub fn push_node(&mut self, node: Node, parent: Option<usize>, slot: Option<usize>) -> usize {
        let index = slot.unwrap_or_else(|| self.push_blanks(1));
        (self.nodes[index], self.parents[index]) =
            (node, parent.map_or(Parent::Scene, Parent::Node));
        parent.map_or(&mut self.roots, |parent| &mut self.nodes[parent].children).push(index);
        index
    }

    /// Returns the index of the first.
    pub fn push_blanks(&mut self, count: usize) -> usize {
        let first = self.nodes.len();
        self.nodes.resize_with(first + count, Node::default);
        self.parents.resize(first + count, Parent::Blank);
        first
    }

    pub fn lose(&mut self, place: impl ToString, problem: impl ToString) {
        self.losses.insert(Loss { place: place.to_string(), problem: problem.to_string() });
    }
}

/// The members of `item`, without those that are named.
pub fn without(item: &Value, keys: &[&str]) -> Value {
    let kept =
        item.as_object().into_iter().flatten().filter(|(key, _)| !keys.contains(&key.as_str()));
    kept.map(|(key, value)| (key.clone(), value.clone())).collect::<Object>().into()
}
