//! Sorts imported entities into copies of their file's nodes. A second spawn, each use of a shared
//! subtree and a cloned subtree are all copies, with skins and animations of their own.

use std::collections::{HashMap, HashSet};
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_orrery_scene::NodePath;

use super::sources::Source;
use crate::GltfSource;
use crate::origin::{PartId, Spawn};

pub struct FileCopy {
    pub source: usize,
    pub spawn: Arc<Spawn>,
    /// How many uses lead to it.
    nesting: usize,
    /// The copy that it is a clone of.
    pub original: Option<usize>,
    /// The draft's node for each of the file's that it has.
    pub nodes: HashMap<usize, usize>,
    /// The same, for the joints that it lacks.
    pub stand_ins: HashMap<usize, usize>,
    /// The file's nodes whose own node has lost its morph targets, or has another's weights.
    pub unmorphed: HashSet<usize>,
    /// For a node of the file, the occurrence that has its morph weights.
    pub weights: HashMap<usize, NodePath>,
    /// The occurrence that has the player of the import.
    pub player: Option<NodePath>,
    /// The file's animations that its player no longer has.
    pub dropped_clips: HashSet<usize>,
    /// Those that a player on any of its nodes has. They are not dropped.
    pub kept_clips: HashSet<usize>,
    /// Whether any node has another parent than in the file.
    pub is_relinked: bool,
}

/// What an occurrence is of a file.
#[derive(Clone, Copy)]
pub struct Tie {
    pub source: usize,
    pub copy: usize,
    /// In the file.
    pub node: usize,
    pub part: Option<PartId>,
}

impl FileCopy {
    pub fn new(source: usize, spawn: Arc<Spawn>, nesting: usize, original: Option<usize>) -> Self {
        let (nodes, stand_ins, unmorphed, weights, dropped_clips, kept_clips) = Default::default();
        let is_relinked = false;
        Self {
            source,
            spawn,
            nesting,
            original,
            player: None,
            nodes,
            stand_ins,
            unmorphed,
            weights,
            dropped_clips,
            kept_clips,
            is_relinked,
        }
    }
}

/// The first copy of each source is at that source's position.
#[derive(Default)]
pub struct Copies {
    all: Vec<FileCopy>,
    /// The copies that are no clones, by their spawn's serial and the uses that lead to them.
    originals: HashMap<(u64, Vec<Entity>), usize>,
}

impl Deref for Copies {
    type Target = [FileCopy];

    fn deref(&self) -> &[FileCopy] {
        &self.all
    }
}

impl DerefMut for Copies {
    fn deref_mut(&mut self) -> &mut [FileCopy] {
        &mut self.all
    }
}

/// Whether a copy is the one that keeps its file's numbers, and holds the rest of that file.
pub fn is_home(sources: &[Source], copy: usize) -> bool {
    sources.get(copy).is_some_and(|source| source.is_whole)
}

impl Copies {
    pub fn add_homes(&mut self, sources: &[Source]) {
        for (index, Source { home, .. }) in sources.iter().enumerate() {
            self.originals.insert((home.spawn.serial, home.uses.clone()), index);
            self.all.push(FileCopy::new(index, home.spawn.clone(), home.uses.len(), None));
        }
    }

    /// Finds the copy of an occurrence. A clone joins that of its `parent`, or else that of its last
    /// cloned sibling, if there is room.
    pub fn tie(
        &mut self,
        sources: &[Source],
        entity: EntityRef,
        uses: &[Entity],
        parent: Option<Tie>,
        last_clone: &mut Option<usize>,
    ) -> Option<Tie> {
        let &GltfSource { ref spawn, node, part, .. } = entity.get()?;
        let (content, node) = (spawn.content.as_ref()?, node as usize);
        let key = (spawn.serial, uses.to_vec());
        let original = *self.originals.entry(key).or_insert(self.all.len());
        if original == self.all.len() {
            let source = sources.iter().position(|it| Arc::ptr_eq(&it.content, content))?;
            self.all.push(FileCopy::new(source, spawn.clone(), uses.len(), None));
        }
        let source = self.all[original].source;
        let has_room = |&copy: &usize| {
            let copy = &self.all[copy];
            copy.original == Some(original)
                && copy.nesting == uses.len()
                && (part.is_some() || !copy.nodes.contains_key(&node))
        };
        let parents_copy = parent.map(|parent| parent.copy).filter(has_room);
        let copy = if spawn.entity(node) == Some(entity.id()) {
            original
        } else if part.is_some() {
            parents_copy.unwrap_or(original)
        } else {
            *last_clone = parents_copy.or(last_clone.filter(has_room));
            *last_clone.get_or_insert_with(|| {
                self.all.push(FileCopy::new(source, spawn.clone(), uses.len(), Some(original)));
                self.all.len() - 1
            })
        };
        Some(Tie { source, copy, node, part })
    }
}
