//! Writes the scene that the world is, and the other scenes of the files.

use serde_json::Value;

use super::copies::FileCopy;
use crate::json;
use crate::list::List;
use crate::write::draft::{Draft, Parent, without};
use crate::write::merged::Merged;
use crate::write::sources::{CLASH, Source};

pub fn add(draft: &mut Draft, sources: &[Source], copies: &[FileCopy]) {
    // The scenes that were spawned become one, with the number of the first.
    let (mut main, mut members) = (None, Merged::default());
    for (source, home) in sources.iter().zip(copies).filter(|(it, _)| it.is_whole) {
        let (tree, first) = (&source.content.file.tree, source.offsets[List::Nodes]);
        for (index, (scene, roots)) in
            source.held[List::Scenes].iter().zip(&tree.scenes).enumerate()
        {
            let (place, mut scene) = (List::Scenes.at(index), without(scene, &["nodes"]));
            if home.spawn.scene == Some(index) {
                main.get_or_insert_with(|| draft.push(List::Scenes, Value::Null));
                for path in members.add(scene) {
                    draft.lose(format_args!("{place}.{path}"), CLASH);
                }
                continue;
            }
            let stays = |&root: &usize| match draft.parents[first + root] {
                Parent::Blank => false,
                Parent::Node(_) => tree.parents[root].is_some(),
                Parent::Scene | Parent::Nothing => true,
            };
            let kept: Vec<_> = roots.iter().copied().filter(stays).map(|it| first + it).collect();
            if kept.len() < roots.len() {
                draft.lose(place, "it loses a root that was despawned or given a parent");
            }
            json::set(&mut scene, &["nodes"], (!kept.is_empty()).then(|| kept.into()));
            draft.push(List::Scenes, scene);
        }

        // A root may have had a parent outside its scene.
        for (node, parent) in tree.parents.iter().enumerate() {
            if let Some(parent) = parent.filter(|&parent| home.spawn.entity(parent).is_none())
                && draft.parents[first + node] == Parent::Scene
            {
                draft.nodes[first + parent].children.push(first + node);
            }
        }
    }
    if !is_a_library(draft, sources, copies) {
        draft.add_main_scene(main, members.finish());
    }
}

/// Whether the export is of one file that had no scene, and has the nodes that it had.
fn is_a_library(draft: &Draft, sources: &[Source], copies: &[FileCopy]) -> bool {
    let ([source], [home]) = (sources, copies) else { return false };
    let count = source.content.file.tree.nodes.len();
    home.spawn.scene.is_none() && [home.nodes.len(), draft.nodes.len()] == [count; 2]
}

impl Draft {
    /// Makes a scene of the roots, with the number that is given or a new one, and the default.
    pub fn add_main_scene(&mut self, index: Option<usize>, mut scene: Value) {
        json::set(
            &mut scene,
            &["nodes"],
            (!self.roots.is_empty()).then(|| self.roots.clone().into()),
        );
        let index = index.unwrap_or_else(|| self.push(List::Scenes, Value::Null));
        self.lists[List::Scenes][index] = scene;
        json::set(&mut self.root, &["scene"], Some(index.into()));
    }
}
