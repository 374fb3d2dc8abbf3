//! Gives each curve of the clips that play a channel.

use bevy_ecs::prelude::*;
use bevy_orrery_transform::Transform;

use super::{Binding, BoundClip, Claims, Concern, LayerChannels, Names, SPARE_CLIPS, Unclaimed};
use crate::clip::Part;
use crate::root_motion::Root;
use crate::{Clip, ClipPlayer, Mask, RootMotion, Track, Values};

/// The channel of a curve that has no node. No pose has it.
const UNBOUND: u32 = u32::MAX;

/// For each of the [tracks](Clip::tracks) of `clip`, the node that it would move if the player on
/// `player` played it now. A track without one is passed over.
pub fn bound_nodes(world: &World, player: Entity, clip: &Clip) -> Vec<Option<Entity>> {
    let mut fits = world.get::<Binding>(player).map(|it| it.fits.clone()).unwrap_or_default();
    let (names, paths) = (Names::of(world, player, 0), &clip.compiled().paths);
    names.review(&mut fits);
    let nodes = names.nodes_of(paths, &mut fits);
    let can_set = |track: &Track, node| {
        matches!(track.values, Values::Weights(_) | Values::Visibility(_))
            || world.get::<Transform>(node).is_some()
    };
    clip.compiled()
        .keys_by_path()
        .map(|(path, it)| nodes[path].filter(|&node| can_set(it, node)))
        .collect()
}

impl Binding {
    /// Whether [`bind`](Self::bind) has work to do.
    pub(crate) fn needs_binding(
        &mut self,
        player: &ClipPlayer,
        motion: Option<&RootMotion>,
    ) -> bool {
        if !self.is_current {
            return !self.channels.parts.is_empty() || player.played().next().is_some();
        }
        !player
            .played()
            .all(|(_, index, _)| self.align(index, player) || self.bind_as_twin(index, player))
            || !player.layers.iter().map(|it| &it.mask).eq(self.layers.iter().map(|it| &it.mask))
            || motion != self.root.as_ref().map(|root| &root.settings)
    }

    /// Binds the clips that `player` plays to the nodes below `entity`. Adds the nodes that it may have
    /// let go of to `former`.
    pub(crate) fn bind(
        &mut self,
        (world, entity, player): (&World, Entity, &ClipPlayer),
        claims: &mut Claims,
        former: &mut Unclaimed,
    ) {
        let paths = player.played().map(|it| it.2.compiled().paths.len()).max().unwrap_or(0);
        let names = Names::of(world, entity, paths);
        let motion = world.get::<RootMotion>(entity);
        if !self.is_current || motion != self.root.as_ref().map(|root| &root.settings) {
            former.add(&std::mem::take(&mut self.channels));
            self.clips.clear();
            self.concern = Concern::of(&names, paths);
            names.review(&mut self.fits);
            self.root = motion.map(|it| Root::new(it, &names, (world, entity)).into());
        }
        for (_, index, clip) in player.played() {
            if !self.align(index, player) {
                let bound = self.bind_clip(clip, &names, claims);
                self.add_clip_at(index, bound, player);
            }
        }
        self.drop_old_clips(player);
        self.layers.resize_with(player.layers.len(), LayerChannels::default);
        for (channels, layer) in self.layers.iter_mut().zip(&player.layers) {
            channels.mask.clone_from(&layer.mask);
            channels.masked.clear();
            if layer.mask != Mask::default() {
                let holds = names.held_by(&layer.mask);
                channels.masked.extend(self.channels.parts.iter().map(|&(node, _)| !holds(node)));
            }
        }
        if let Some(root) = &mut self.root {
            root.read_chain(world);
            let holds = |layer: &LayerChannels| root.bone().is_some_and(names.held_by(&layer.mask));
            root.is_held = self.layers.iter().map(holds).collect();
            let mut walks = player.played().filter_map(|(_, index, clip)| {
                Some((self.clips[index].as_ref()?.walk.as_deref()?, clip))
            });
            root.choose_up(walks.next(), world);
        }
        if let Some(concern) = &mut self.concern {
            concern.add_paths(motion.map(|motion| &motion.bone));
            concern.find_nodes(world, entity, &names, &self.fits);
        }
        if let Some(misfit) = self.misfit(player, &names).filter(|_| !self.has_warned) {
            log::warn!("the player on {entity} {misfit}");
            self.has_warned = true;
        }
        (self.is_current, self.is_grouped) = (true, false);
        self.touch();
    }

    /// Binds the clip at `index` with no look at the world, if one for the same nodes and properties is bound.
    fn bind_as_twin(&mut self, index: usize, player: &ClipPlayer) -> bool {
        let (id, layout) = (player.clips[index].id(), player.clips[index].compiled().layout);
        // A walk is worked out from the keys.
        let twin = self
            .clips
            .iter()
            .flatten()
            .find(|it| it.layout == layout)
            .filter(|_| self.root.is_none());
        let Some(channels) = twin.map(|it| it.channels.clone()) else { return false };
        self.add_clip_at(index, BoundClip { id, layout, channels, walk: None }, player);
        self.drop_old_clips(player);
        true
    }

    fn add_clip_at(&mut self, index: usize, bound: BoundClip, player: &ClipPlayer) {
        self.clips.resize_with(self.clips.len().max(player.clips.len()), || None);
        self.clips.push(Some(bound));
        self.align(index, player);
    }

    fn drop_old_clips(&mut self, player: &ClipPlayer) {
        let spare = self.clips.len().saturating_sub(player.clips.len() + SPARE_CLIPS);
        if spare > 0 {
            self.clips.drain(player.clips.len()..player.clips.len() + spare);
        }
    }

    fn bind_clip(&mut self, clip: &Clip, names: &Names, claims: &mut Claims) -> BoundClip {
        let compiled = clip.compiled();
        let nodes = names.nodes_of(&compiled.paths, &mut self.fits);
        self.concern.iter_mut().for_each(|concern| concern.add_paths(&*compiled.paths));
        self.channels.reserve(compiled.paths.len());
        let moved = self.root.as_ref().and_then(|root| root.moved_node());
        let mut channel = |node, part| match part {
            // Root motion places that node.
            Part::Translation | Part::Rotation if Some(node) == moved => UNBOUND,
            _ => self.channels.of(node, part, claims),
        };
        let parts = compiled.parts.iter();
        let mut channels: Vec<_> =
            parts.map(|&(at, part)| nodes[at].map_or(UNBOUND, |it| channel(it, part))).collect();
        let walk = self.root.as_ref().and_then(|root| root.walk(clip, &nodes, channel));
        for held in walk.iter().flat_map(|walk| walk.channels()) {
            channels.extend((!channels.contains(&held)).then_some(held));
        }
        BoundClip {
            id: clip.id(),
            layout: compiled.layout,
            channels: compiled.share(&channels),
            walk: walk.map(Box::new),
        }
    }

    /// Why the player may not do what is asked of it.
    fn misfit(&self, player: &ClipPlayer, names: &Names) -> Option<String> {
        let is_unbound = |all: &[u32]| !all.is_empty() && all.iter().all(|&it| it == UNBOUND);
        let clip = player.played().find(|it| self.channels_of(it.1).is_some_and(is_unbound));
        let mut masked = player.layers.iter().flat_map(|layer| layer.mask.paths());
        let path = masked.find(|path| names.first_with(path).is_none());
        let misfit = clip.map(|(.., clip)| format!("any track of the clip {:?}", clip.name()));
        let misfit = misfit.or(path.map(|path| format!("the path {path:?} of a mask")));
        let misfit = misfit.map(|misfit| format!("has no node below it that fits {misfit}"));
        misfit.or_else(|| {
            self.root.as_ref()?.misfit(player, |path| Some(self.fits.0.get(path)?.node))
        })
    }
}
