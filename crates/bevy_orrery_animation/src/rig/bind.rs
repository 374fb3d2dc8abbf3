//! Gives each curve of the clips that play a channel.

use std::hash::{BuildHasher, Hash, Hasher};

use bevy_ecs::prelude::*;
use bevy_orrery_transform::Transform;
use bevy_platform::collections::HashMap;
use bevy_platform::hash::FixedHasher;

use super::names::{Known, Names};
use super::{Claims, LayerChannels, Rest, Rig};
use crate::root_motion::Root;
use crate::{Clip, ClipPlayer, Mask, NamePath, RootMotion, Track, Values};

/// The channel of a curve that has no node. No pose has it.
const UNBOUND: u32 = u32::MAX;

/// For each of the [tracks](Clip::tracks) of `clip`, the node that it would move if the player on
/// `player` played it now. A track without one is passed over.
pub fn bound_nodes(world: &World, player: Entity, clip: &Clip) -> Vec<Option<Entity>> {
    let known = world.get::<ClipPlayer>(player).map(|player| player.rig.known.clone());
    let paths = &clip.compiled().paths;
    let nodes = Names::of(world, player).resolve(paths, &mut known.unwrap_or_default());
    let nodes: HashMap<_, _> = paths.iter().zip(nodes).collect();
    let can_set = |track: &Track, node| {
        matches!(track.values, Values::Weights(_)) || world.get::<Transform>(node).is_some()
    };
    clip.tracks().iter().map(|it| nodes[&it.target].filter(|&node| can_set(it, node))).collect()
}

/// What the nodes that the player on `player` has moved will hold again when it stops.
pub fn rests(world: &World, player: Entity) -> Vec<(Entity, Rest)> {
    let Some(ClipPlayer { rig, .. }) = world.get(player) else { return Vec::new() };
    let rests = rig.rests_among(&Names::of(world, player), &rig.known);
    rests.into_iter().map(|(node, _, rest)| (node, rest)).collect()
}

impl ClipPlayer {
    /// Whether [`bind`](Self::bind) has work to do.
    pub(crate) fn needs_binding(&self, entity: Entity, motion: Option<&RootMotion>) -> bool {
        let Self { rig, layers, clips, .. } = self;
        let mut played = layers.iter().flat_map(|it| it.clips()).filter(|&it| it < clips.len());
        if rig.bound_to != Some(entity) {
            let has_rests = !rig.copied.0.is_empty() || rig.channels.rests().next().is_some();
            return has_rests || played.next().is_some();
        }
        played.any(|clip| rig.clips.get(clip).is_none_or(Option::is_none))
            || !layers.iter().map(|it| &it.mask).eq(rig.layers.iter().map(|it| &it.mask))
            || motion != rig.root.as_ref().map(|root| &root.settings)
    }

    /// Binds the clips that play to the nodes below `entity`. The player is out of the world meanwhile.
    pub(crate) fn bind(&mut self, world: &World, entity: Entity, claims: &mut Claims) {
        let before = self.wiring();
        let Self { rig, layers, clips, .. } = self;
        let names = Names::of(world, entity);
        if rig.bound_to != Some(entity) {
            rig.start_over(&names, claims);
        }
        rig.clips.resize(clips.len(), None);
        let motion = world.get::<RootMotion>(entity);
        if motion != rig.root.as_ref().map(|root| &root.settings) {
            let root =
                |it: &RootMotion| Root::new(it, names.first_with(&it.bone), world, entity).into();
            rig.root = motion.map(root);
            rig.clips.fill(None);
        }
        for index in layers.iter().flat_map(|layer| layer.clips()) {
            if rig.clips.get(index).is_some_and(Option::is_none) {
                rig.bind_clip(index, &clips[index], &names, claims);
            }
        }
        rig.layers.resize_with(layers.len(), LayerChannels::default);
        for (channels, layer) in rig.layers.iter_mut().zip(layers) {
            channels.mask.clone_from(&layer.mask);
            channels.masked.clear();
            if layer.mask != Mask::default() {
                let holds = names.held_by(&layer.mask);
                channels.masked.extend(rig.channels.parts.iter().map(|&(node, _)| !holds(node)));
            }
        }
        if let Some(root) = &mut rig.root {
            let holds = |layer: &LayerChannels| root.bone.is_some_and(names.held_by(&layer.mask));
            root.is_held = rig.layers.iter().map(holds).collect();
        }
        self.warn_of_misfit(&names, entity);
        let rig = &mut self.rig;
        (rig.bound_to, rig.is_grouped) = (Some(entity), false);
        self.rig.is_due |= self.wiring() != before;
    }

    /// Says, once for each player, why nothing may seem to happen.
    fn warn_of_misfit(&mut self, names: &Names, entity: Entity) {
        let Self { rig, layers, clips, .. } = self;
        let is_unbound =
            |channels: &[u32]| !channels.is_empty() && channels.iter().all(|&it| it == UNBOUND);
        let clip =
            clips.iter().zip(&rig.clips).find(|(_, it)| it.as_deref().is_some_and(is_unbound));
        let misfit = clip.map(|(clip, _)| format!("any track of the clip {:?}", clip.name()));
        let mut masked = layers.iter().flat_map(|layer| layer.mask.paths());
        let path = masked.find(|path| names.first_with(path).is_none());
        let misfit = misfit.or(path.map(|path| format!("the path {path:?} of a mask")));
        if let Some(misfit) = misfit.filter(|_| !rig.has_warned) {
            log::warn!("no node below the player on {entity} fits {misfit}");
            rig.has_warned = true;
        }
    }

    /// A hash of what the clips that play are bound to.
    fn wiring(&self) -> u64 {
        let (rig, mut hasher) = (&self.rig, FixedHasher.build_hasher());
        rig.root.as_ref().map(|root| (root.bone, root.settings.turns)).hash(&mut hasher);
        for (layer, own) in self.layers.iter().zip(&rig.layers) {
            for channels in layer.clips().filter_map(|clip| rig.clips.get(clip)?.as_deref()) {
                channels.len().hash(&mut hasher);
                for channel in channels.iter().map(|&channel| channel as usize) {
                    let node = rig.channels.parts.get(channel).map(|&(node, _)| node);
                    node.filter(|_| own.masked.get(channel) != Some(&true)).hash(&mut hasher);
                }
            }
        }
        hasher.finish()
    }
}

impl Rig {
    /// Forgets all but the rests of the nodes that are still there.
    fn start_over(&mut self, names: &Names, claims: &mut Claims) {
        let mut old = std::mem::take(self);
        (self.is_due, self.is_edited, self.shown) = (old.is_due, old.is_edited, old.shown);
        self.has_warned = old.has_warned;
        // If all are gone, this is another model.
        if old.known.values().any(|fit| names.has_below(fit.node)) {
            self.known = std::mem::take(&mut old.known);
        }
        for (node, path, rest) in old.rests_among(names, &self.known) {
            self.channels.resume(node, path, rest, claims);
        }
    }

    fn rests_among(&self, names: &Names, known: &Known) -> Vec<(Entity, &NamePath, Rest)> {
        let copied = self
            .copied
            .0
            .iter()
            .filter_map(|(path, rest)| Some((names.resolve_one(path, known)?, path, *rest)));
        self.channels.rests().filter(|&(node, ..)| names.has(node)).chain(copied).collect()
    }

    fn bind_clip(&mut self, index: usize, clip: &Clip, names: &Names, claims: &mut Claims) {
        let (paths, parts) = (&clip.compiled().paths, &clip.compiled().parts);
        let nodes = names.resolve(paths, &mut self.known);
        let channels = parts.iter().map(|&(at, part)| {
            nodes[at].map_or(UNBOUND, |node| self.channels.of(node, &paths[at], part, claims))
        });
        let channels = self.clips[index].insert(channels.collect());
        if let Some(root) = &mut self.root {
            root.bind(index, clip, &nodes, channels);
        }
    }
}
