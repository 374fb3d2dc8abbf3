//! What moves and deforms the nodes of one scene. A model can do without any part of it, so a bad
//! part is listed and left out.

mod clips;
mod naming;
mod skins;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Display;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_orrery_animation::{Alias, Clip, ClipPlayer, PlayedBy};
use bevy_orrery_scene::deform::Skin;
use bevy_orrery_transform::MorphWeights;

use super::accessors::Accessors;
use super::meshes::Parts;
use super::report::Notes;
use super::tree::Link;
use super::{Content, File};
use crate::GltfError;
use crate::error::copy_of;
use naming::Naming;
use skins::{Deformed, Skeleton};

/// All nodes go by their indices in the file.
#[derive(Default)]
pub struct Rig {
    /// One for each of the file's animations.
    pub clips: Vec<Clip>,
    pub deformed: BTreeMap<usize, Deformed>,
    /// The skins that the scene names, by their indices. `None` if one was left out.
    pub skeletons: HashMap<usize, Option<Arc<Skeleton>>>,
    /// `None` if the scene has nothing that a clip could move.
    naming: Option<Naming>,
    /// The nodes whose translation a clip sets.
    pub translated: HashSet<usize>,
    pub notes: Notes,
    /// The error of the first track that was skipped.
    fault: Option<GltfError>,
    /// What went over the budget, if anything has.
    refusal: Option<GltfError>,
}

/// A rig in the making.
struct Reader<'a, 'b> {
    file: &'a File,
    content: &'a Content,
    accessors: &'a mut Accessors<'b>,
    /// For each node of the file.
    is_in_scene: Vec<bool>,
    rig: Rig,
}

impl Rig {
    /// `meshes` has those of the scene.
    pub fn read(
        content: &Content,
        scene: &[Link],
        meshes: &HashMap<usize, Arc<Parts>>,
        accessors: &mut Accessors,
    ) -> Result<Self, GltfError> {
        let file = &*content.file;
        let mut is_in_scene = vec![false; file.tree.nodes.len()];
        scene.iter().for_each(|&(node, _)| is_in_scene[node] = true);
        let mut reader = Reader { file, content, accessors, is_in_scene, rig: Self::default() };
        reader.read_deformed(scene, meshes);
        reader.rig.refusal.take().map_or(Ok(()), Err)?;
        reader.read_clips(scene);
        reader.rig.refusal.take().map_or(Ok(reader.rig), Err)
    }

    /// The node that gets the player, if there are clips.
    pub fn player(&self) -> Option<usize> {
        self.naming.as_ref().map(|naming| naming.player)
    }

    /// What tracks call a node, if that is not just its name.
    pub fn alias(&self, node: usize) -> Option<&String> {
        self.naming.as_ref()?.aliases.get(&node)
    }

    /// The clips of the file's `animations`, unless one has lost a track or none has any.
    pub fn whole_clips(&self, animations: usize) -> Result<Vec<Clip>, GltfError> {
        match &self.fault {
            Some(fault) => Err(copy_of(fault, "animations")),
            None if animations > 0 && self.clips.iter().all(|clip| clip.track_count() == 0) => {
                Err(GltfError::NothingAnimated { animations })
            }
            None => Ok(self.clips.clone()),
        }
    }

    /// Gives its components to the entities that the nodes got. Returns the one with the player.
    pub fn insert(&self, world: &mut World, entities: &[Option<Entity>]) -> Option<Entity> {
        let entity = |node: &usize| entities[*node].expect("the rig is of this scene");
        for (node, Deformed { skeleton, weights }) in &self.deformed {
            let mut node = world.entity_mut(entity(node));
            if let Some(skeleton) = skeleton {
                let joints = skeleton.joints.iter().map(entity).collect();
                let skin = Skin::new(joints, skeleton.inverse_binds.clone());
                node.insert(skin.expect("it was checked as it was read"));
            }
            if !weights.is_empty() {
                node.insert(MorphWeights(weights.clone()));
            }
        }
        let Naming { player, adopted, aliases, .. } = self.naming.as_ref()?;
        for (node, alias) in aliases {
            world.entity_mut(entity(node)).insert(Alias(alias.clone()));
        }
        if self.clips.is_empty() {
            return None;
        }
        let player =
            world.entity_mut(entity(player)).insert(ClipPlayer::new(self.clips.clone())).id();
        for root in adopted {
            world.entity_mut(entity(root)).insert(PlayedBy(player));
        }
        Some(player)
    }

    /// The part at `place`, if it could be read.
    fn optional<T>(&mut self, place: impl Display, part: Result<T, GltfError>) -> Option<T> {
        self.notes.optional(place, part).unwrap_or_else(|refusal| {
            self.refusal.get_or_insert(refusal);
            None
        })
    }
}
