//! What the skins and the players of the exported nodes name, and which nodes of the draft those became.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use bevy_orrery_animation::{Clip, ClipPlayer, Values, bound_nodes};
use bevy_orrery_scene::NodePath;
use bevy_orrery_scene::deform::Skin;

use crate::GltfSource;
use crate::write::nodes::deformed::driver;

#[derive(Default)]
pub struct Bindings {
    /// The occurrences that have a player.
    pub players: Vec<NodePath>,
    /// For each of those entities, the clips that did not come with it from a file.
    new_clips: EntityHashMap<Rc<[BoundClip]>>,
    /// The entities that have a skin whose joints are `named`.
    skinned: EntityHashSet,
    /// Joints, and those whose pose a new clip changes.
    named: EntityHashSet,
    /// The latter alone.
    moved: EntityHashSet,
    /// For each occurrence of the `named`, its node.
    nodes: HashMap<NodePath, usize>,
    /// For each occurrence of morph weights, the nodes that they deform, each with its count of targets.
    morphed: HashMap<NodePath, Vec<(usize, usize)>>,
}

pub struct BoundClip {
    pub clip: Clip,
    /// For each track.
    pub nodes: Vec<Option<Entity>>,
}

impl Bindings {
    /// Takes in an occurrence that is to be exported.
    pub fn meet(&mut self, world: &World, path: &NodePath) {
        let entity = world.entity(path.node());
        if let Some((owner, skin)) = driver::<Skin>(world, entity)
            && self.skinned.insert(owner)
        {
            self.named.extend(skin.joints());
        }
        if let Some(player) = entity.get::<ClipPlayer>() {
            self.players.push(path.clone());
            if !self.new_clips.contains_key(&entity.id()) {
                self.bind(world, entity, player);
            }
        }
    }

    fn bind(&mut self, world: &World, entity: EntityRef, player: &ClipPlayer) {
        let imported = entity.get::<GltfSource>().into_iter().flat_map(|it| &it.spawn.rig.clips);
        let imported: HashSet<_> = imported.map(Clip::tracks_id).collect();
        let new = player.clips().iter().filter(|clip| !imported.contains(&clip.tracks_id()));
        let bind = |clip: &Clip| BoundClip {
            nodes: bound_nodes(world, entity.id(), clip),
            clip: clip.clone(),
        };
        let new: Rc<[_]> = new.map(bind).collect();
        for (track, node) in new.iter().flat_map(|it| it.clip.tracks().iter().zip(&it.nodes)) {
            let node = node.filter(|_| !matches!(track.values, Values::Weights(_)));
            self.named.extend(node);
            self.moved.extend(node.filter(|_| !matches!(track.values, Values::Visibility(_))));
        }
        self.new_clips.insert(entity.id(), new);
    }

    pub fn new_clips(&self, player: Entity) -> Rc<[BoundClip]> {
        self.new_clips[&player].clone()
    }

    pub fn is_named(&self, entity: Entity) -> bool {
        self.named.contains(&entity)
    }

    pub fn is_moved(&self, entity: Entity) -> bool {
        self.moved.contains(&entity)
    }

    /// Notes the node that an occurrence became.
    pub fn place(&mut self, path: &NodePath, node: usize) {
        if self.is_named(path.node()) {
            self.nodes.insert(path.clone(), node);
        }
    }

    pub fn node(&self, path: &NodePath) -> Option<usize> {
        self.nodes.get(path).copied()
    }

    pub fn add_morphed(&mut self, weights: NodePath, node: usize, targets: usize) {
        self.morphed.entry(weights).or_default().push((node, targets));
    }

    pub fn morphed(&self, weights: &NodePath) -> &[(usize, usize)] {
        self.morphed.get(weights).map_or(&[], Vec::as_slice)
    }
}
