//! The channels of a rig that show and hide nodes.
//!
//! Clips vote. A clip with a track gives its channel a `y` of 1, and an `x` of 1 if the node is visible. The
//! base is zero. So after blending, `y` is the weight of the clips that have a say.

use bevy_ecs::prelude::*;
use bevy_orrery_transform::internals::pose::SampledVisibility;
use glam::Vec4;

#[derive(Default)]
pub(crate) struct Votes {
    all: Vec<Vote>,
    /// Whether any outcome has changed since it was taken.
    pub has_news: bool,
}

struct Vote {
    node: Entity,
    channel: usize,
    is_sampled: bool,
    outcome: Option<bool>,
}

impl Votes {
    pub fn add(&mut self, node: Entity, channel: usize) {
        self.all.push(Vote { node, channel, is_sampled: false, outcome: None });
    }

    /// See `Channels::start`.
    pub fn start(&mut self, is_sampled: &[bool]) {
        self.all.iter_mut().for_each(|it| it.is_sampled = is_sampled[it.channel]);
    }

    #[inline]
    pub fn count(&mut self, pose: &[Vec4]) {
        for Vote { channel, is_sampled, outcome, .. } in &mut self.all {
            let votes = pose[*channel];
            let new = (*is_sampled && votes.y >= 0.5).then_some(votes.x >= 0.5 * votes.y);
            self.has_news |= std::mem::replace(outcome, new) != new;
        }
    }

    /// Each node with its outcome, if any has changed.
    pub fn take_news(&mut self) -> impl Iterator<Item = (Entity, Option<bool>)> {
        let all = if std::mem::take(&mut self.has_news) { &self.all[..] } else { &[] };
        all.iter().map(|it| (it.node, it.outcome))
    }

    /// What takes all outcomes back.
    pub fn withdrawals(&self) -> impl Iterator<Item = (Entity, Option<bool>)> {
        self.all.iter().map(|it| (it.node, None))
    }
}

pub(crate) fn show_outcome(world: &mut World, (node, outcome): (Entity, Option<bool>)) {
    let Ok(mut node) = world.get_entity_mut(node) else { return };
    match node.get_mut::<SampledVisibility>() {
        Some(mut old) => _ = old.set_if_neq(SampledVisibility(outcome)),
        None if outcome.is_some() => _ = node.insert(SampledVisibility(outcome)),
        None => {}
    }
}
