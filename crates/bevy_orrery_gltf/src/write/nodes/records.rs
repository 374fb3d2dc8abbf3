//! Tells each copy of a file what became of its nodes, clips and weights.

use std::collections::HashSet;

use bevy_ecs::prelude::*;
use bevy_orrery_animation::{Clip, ClipPlayer};
use bevy_orrery_scene::NodePath;
use bevy_orrery_transform::MorphWeights;

use super::NodeWriter;
use super::deformed::{Skinned, driver};
use crate::GltfSource;
use crate::write::copies::Tie;
use crate::write::draft::Parent;

impl NodeWriter<'_, '_> {
    /// Tells a copy which of its clips the player at `path` has, and which its import's now lacks.
    pub fn note_clips(&mut self, path: &NodePath, tie: Tie) {
        let Some(player) = self.world.get::<ClipPlayer>(path.node()) else { return };
        let copy = &mut self.copies[tie.copy];
        let is_imported = tie.part.is_none() && copy.spawn.rig.player() == Some(tie.node);
        if is_imported {
            copy.player = Some(path.clone());
        }
        let held: HashSet<_> = player.clips().iter().map(Clip::tracks_id).collect();
        for (index, clip) in copy.spawn.rig.clips.iter().enumerate() {
            if held.contains(&clip.tracks_id()) {
                copy.kept_clips.insert(index);
            } else if is_imported {
                copy.dropped_clips.insert(index);
            }
        }
    }

    /// Tells a copy whose weights those of a node are: its own, or, where only parts of it are
    /// exported, the ones that those borrow from it.
    pub fn note_weights(&mut self, path: &NodePath, tie: Tie) {
        let copy = &mut self.copies[tie.copy];
        if copy.spawn.rig.deformed.get(&tie.node).is_none_or(|it| it.weights.is_empty()) {
            return;
        }
        let owner = driver::<MorphWeights>(self.world, self.world.entity(path.node()));
        let owner = owner.map(|(owner, _)| owner);
        let is_the_node = |owner: &Entity| {
            self.world.get::<GltfSource>(*owner).is_some_and(|it| {
                (it.spawn.serial, it.node as usize) == (copy.spawn.serial, tie.node)
                    && it.part.is_none()
            })
        };
        if tie.part.is_none() {
            copy.weights.insert(tie.node, path.clone());
            copy.unmorphed.extend(owner.filter(|&it| it != path.node()).map(|_| tie.node));
        } else if let Some(owner) = owner.filter(is_the_node) {
            copy.weights.entry(tie.node).or_insert_with(|| NodePath::new(path.uses(), owner));
        }
    }

    /// Tells a copy which node of the draft an occurrence became.
    pub fn record(&mut self, tie: Tie, index: usize, parent: Option<usize>, is_rigged: bool) {
        let (copy, tree) =
            (&mut self.copies[tie.copy], &self.sources[tie.source].content.file.tree);
        if tie.part.is_some() {
            return;
        }
        copy.nodes.insert(tie.node, index);
        copy.is_relinked |= match tree.parents[tie.node] {
            Some(in_file) => parent.is_none() || parent != copy.nodes.get(&in_file).copied(),
            None => parent.is_some(),
        };
        if !is_rigged && tree.nodes[tie.node].mesh.is_some() {
            copy.unmorphed.insert(tie.node);
        }
    }

    /// Gives the nodes that were in no spawned scene their places.
    pub fn add_unspawned_nodes(&mut self) {
        for (index, source) in self.sources.iter().enumerate().filter(|(_, it)| it.is_whole) {
            let (copy, first) = (&mut self.copies[index], source.offsets[crate::list::List::Nodes]);
            let tree = &source.content.file.tree;
            let is_unspawned = |node: &usize| copy.spawn.entity(*node).is_none();
            for node in (0..tree.nodes.len()).filter(is_unspawned) {
                let (mut json, children) = (source.node(node), tree.nodes[node].children.iter());
                json.children =
                    children.filter(|it| is_unspawned(it)).map(|it| first + it).collect();
                let skinned = Skinned { node: first + node, copy: Some(index), in_world: None };
                self.skinned.extend(json.rest.0.get("skin").map(|_| skinned));
                self.draft.nodes[first + node] = json;
                self.draft.parents[first + node] =
                    tree.parents[node].map_or(Parent::Nothing, |it| Parent::Node(first + it));
                copy.nodes.insert(node, first + node);
            }
        }
    }
}
