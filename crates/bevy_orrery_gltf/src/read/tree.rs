//! A file's nodes and scenes, checked to form trees.

use std::collections::BTreeSet;
use std::fmt;

use super::document::Document;
use super::report::Notes;
use crate::GltfError;
use crate::error::{invalid, no_item};
use crate::json::{self, as_index};
use crate::list::List;
use crate::schema::{Node, Scene};

/// How many bytes of a node's name a message quotes. Any number of messages may name one node.
const QUOTED: usize = 256;

pub struct Tree {
    pub nodes: Vec<Node>,
    /// Of each node. The root of a scene may have one, outside that scene.
    pub parents: Vec<Option<usize>>,
    /// The roots of each scene.
    pub scenes: Vec<Vec<usize>>,
    default_scene: Option<usize>,
    /// Those that were read only in part, and so cannot be spawned.
    pub bad_nodes: BTreeSet<usize>,
    bad_scenes: BTreeSet<usize>,
}

/// A node's place in the file, with its name if it has one.
#[derive(Clone, Copy)]
pub struct NodePlace<'a>(usize, Option<&'a str>);

/// A node of a scene, and its parent there.
pub type Link = (usize, Option<usize>);

impl Tree {
    pub fn new(document: &Document, notes: &mut Notes) -> Result<Self, GltfError> {
        let (mut nodes, mut bad_nodes) =
            (Vec::with_capacity(document.len(List::Nodes)), BTreeSet::new());
        for index in 0..document.len(List::Nodes) {
            nodes.push(read_node(document, index, notes).or_else(|_| {
                bad_nodes.insert(index);
                rest_of_node(document, index, notes)
            })?);
        }
        let (mut scenes, mut bad_scenes) = (Vec::new(), BTreeSet::new());
        for index in 0..document.len(List::Scenes) {
            scenes.push(read_roots(document, index, notes).unwrap_or_else(|error| {
                bad_scenes.insert(index);
                notes.dropped(format_args!("a part of {}", List::Scenes.at(index)), error);
                let scene = document.value(List::Scenes, index, notes).unwrap_or_default();
                let roots = json::items(&scene["nodes"]).iter().filter_map(as_index);
                roots.filter(|&root| root < nodes.len()).collect()
            }));
        }
        let default_scene = (document.root.get("scene"))
            .map(|index| as_index(index).ok_or_else(|| invalid("scene", "it is not an index")))
            .transpose()?;
        let mut tree = Self {
            parents: vec![None; nodes.len()],
            nodes,
            scenes,
            default_scene,
            bad_nodes,
            bad_scenes,
        };
        tree.find_parents(notes)?;
        tree.check_for_cycles()?;
        tree.mend_scenes(notes);
        Ok(tree)
    }

    pub fn place(&self, node: usize) -> NodePlace<'_> {
        NodePlace(node, self.nodes[node].name.as_deref())
    }

    fn find_parents(&mut self, notes: &mut Notes) -> Result<(), GltfError> {
        for parent in 0..self.nodes.len() {
            for child in std::mem::take(&mut self.nodes[parent].children) {
                if child >= self.nodes.len() {
                    let place = format!("the children of {}", self.place(parent));
                    return Err(no_item(List::Nodes, child, self.nodes.len(), place));
                }
                match self.parents[child].replace(parent) {
                    None => self.nodes[parent].children.push(child),
                    Some(first) if first == parent => notes.repaired(
                        List::Nodes.at(parent),
                        "a child that it lists twice is taken once",
                    ),
                    Some(first) => {
                        let [first, second] = [first, parent].map(|node| self.place(node));
                        let problem = format!("it has two parents, {first} and {second}");
                        return Err(invalid(self.place(child), problem));
                    }
                }
            }
        }
        Ok(())
    }

    fn check_for_cycles(&self) -> Result<(), GltfError> {
        // Each climb signs the nodes that it passes. One that meets its own sign went round.
        let mut signs = vec![None; self.nodes.len()];
        for start in 0..self.nodes.len() {
            let mut line = std::iter::successors(Some(start), |&node| self.parents[node]);
            let met =
                line.find(|&node| signs[node].is_some() || signs[node].replace(start).is_some());
            if let Some(node) = met.filter(|&node| signs[node] == Some(start)) {
                return Err(invalid(self.place(node), "it is on a cycle: it is its own ancestor"));
            }
        }
        Ok(())
    }

    fn mend_scenes(&mut self, notes: &mut Notes) {
        let mut listed_in = vec![None; self.nodes.len()];
        for (scene, roots) in self.scenes.iter_mut().enumerate() {
            let (place, listed) = (List::Scenes.at(scene), roots.len());
            roots.retain(|&root| listed_in[root].replace(scene) != Some(scene));
            if roots.len() < listed {
                notes.repaired(place, "a root that it lists twice is taken once");
            }
        }
    }

    /// Fails if a scene, or one of its nodes, was read only in part.
    pub fn check_whole(
        &self,
        document: &Document,
        scene: Option<usize>,
        links: &[Link],
    ) -> Result<(), GltfError> {
        let notes = &mut Notes::default();
        if let Some(scene) = scene.filter(|scene| self.bad_scenes.contains(scene)) {
            read_roots(document, scene, notes)?;
        }
        let mut bad = links.iter().filter(|(node, _)| self.bad_nodes.contains(node));
        bad.try_for_each(|&(node, _)| read_node(document, node, notes).map(drop))
    }

    /// The scene that is `wanted`, or the default one. `None` if the file has no scenes.
    pub fn scene(&self, wanted: Option<usize>) -> Result<Option<usize>, GltfError> {
        let scenes = self.scenes.len();
        match (wanted, wanted.or(self.default_scene).unwrap_or(0)) {
            (Some(wanted), _) if wanted >= scenes.max(1) => {
                Err(GltfError::NoSuchScene { wanted, scenes })
            }
            (_, 0) if scenes == 0 => Ok(None),
            (_, scene) if scene < scenes => Ok(Some(scene)),
            (_, scene) => Err(no_item(List::Scenes, scene, scenes, "scene")),
        }
    }

    /// The nodes of a scene, depth-first. With no scene, that is all of them.
    pub fn walk(&self, scene: Option<usize>, notes: &mut Notes) -> Result<Vec<Link>, GltfError> {
        let mut waiting: Vec<Link> = match scene {
            Some(scene) => self.scenes[scene].iter().rev().map(|&root| (root, None)).collect(),
            None => {
                let all = (0..self.nodes.len()).rev();
                all.filter(|&node| self.parents[node].is_none()).map(|root| (root, None)).collect()
            }
        };
        let (mut links, mut is_met) = (Vec::new(), vec![false; self.nodes.len()]);
        while let Some((node, parent)) = waiting.pop() {
            if let Some((scene, parent)) = scene.zip(self.parents[node]).filter(|_| is_met[node]) {
                let parent = self.place(parent);
                let problem =
                    format!("it is both a root of scenes[{scene}] and a child of {parent}");
                return Err(invalid(self.place(node), problem));
            }
            if parent != self.parents[node] {
                notes.repaired(self.place(node), "its parent is outside the scene, and is ignored");
            }
            is_met[node] = true;
            links.push((node, parent));
            waiting.extend(self.nodes[node].children.iter().rev().map(|&it| (it, Some(node))));
        }
        Ok(links)
    }
}

fn read_node(document: &Document, index: usize, notes: &mut Notes) -> Result<Node, GltfError> {
    json::typed(document.value(List::Nodes, index, notes)?, List::Nodes.at(index))
}

/// A node without those bad members that the tree does not depend on.
fn rest_of_node(document: &Document, index: usize, notes: &mut Notes) -> Result<Node, GltfError> {
    let (mut node, place) = (document.value(List::Nodes, index, notes)?, List::Nodes.at(index));
    for key in ["matrix", "translation", "rotation", "scale", "mesh"] {
        let alone = json::typed::<Node>(serde_json::json!({ key: node[key] }), place);
        if notes.optional(format_args!("{place}.{key}"), alone)?.is_none() {
            json::set(&mut node, &[key], None);
        }
    }
    json::typed(node, place)
}

fn read_roots(
    document: &Document,
    index: usize,
    notes: &mut Notes,
) -> Result<Vec<usize>, GltfError> {
    let (place, count) = (List::Scenes.at(index), document.len(List::Nodes));
    let Scene { nodes } = json::typed(document.value(List::Scenes, index, notes)?, place)?;
    match nodes.iter().find(|&&root| root >= count) {
        Some(&root) => Err(no_item(List::Nodes, root, count, place)),
        None => Ok(nodes),
    }
}

impl fmt::Display for NodePlace<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self(node, Some(name)) => {
                write!(f, "nodes[{node}] ({:?})", &name[..name.floor_char_boundary(QUOTED)])
            }
            Self(node, None) => write!(f, "nodes[{node}]"),
        }
    }
}
