//! Gives a node its authored pose back when no player samples it any more.

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_orrery_ecs::{Owners, Targets};
use bevy_orrery_transform::internals::pose::{Driven, DrivenWeights, Properties};
use bevy_orrery_transform::{MorphWeights, Transform};

use super::channels::Channels;
use super::links::children_in_rig;
use super::{Binding, Claims, Plays, show_outcome};
use crate::ClipPlayer;

/// The nodes whose records may name a player that does not write them.
#[derive(Resource, Default)]
pub(crate) struct Unclaimed {
    pub nodes: Vec<Entity>,
    /// The visibilities to write at the end of the step, in order.
    pub outcomes: Vec<(Entity, Option<bool>)>,
    /// For each player that was removed, the nodes that were `PlayedBy` it.
    played: EntityHashMap<Vec<Entity>>,
}

/// The hook of `ClipPlayer`.
pub(crate) fn note_removal(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some(binding) = world.get_mut::<Binding>(entity).map(|mut it| std::mem::take(&mut *it))
    else {
        return;
    };
    let played = world.get::<Plays>(entity).map(|plays| plays.iter().collect());
    if let Some(mut unclaimed) = world.get_resource_mut::<Unclaimed>() {
        unclaimed.add(&binding.channels);
        unclaimed.played.extend(played.filter(|_| binding.node_count() > 0).map(|it| (entity, it)));
    }
}

impl Unclaimed {
    pub(super) fn add(&mut self, dropped: &Channels) {
        self.nodes.extend(dropped.nodes());
        self.outcomes.extend(dropped.votes.withdrawals());
    }

    /// Releases those of the nodes that no player has claimed by now. Call it after all are posed.
    ///
    /// A node that is still in its rig returns to its base. One that the program has taken out, as for a
    /// ragdoll, is handed over in the pose that it shows.
    pub fn release(&mut self, world: &mut World, claims: &Claims) {
        let (mut rigs, mut nodes) = (Rigs::default(), std::mem::take(&mut self.nodes));
        for node in nodes.drain(..) {
            let Ok(entity) = world.get_entity(node) else { continue };
            // Whether it is to be released, and if so whether it is in its rig.
            let mut verdict = |player, owners: &Owners, targets: fn(&Channels) -> &Targets| {
                let binding = world.get::<Binding>(player);
                let is_claimed =
                    binding.is_some_and(|it| owners.gives(node, targets(&it.channels)));
                (!is_claimed).then(|| rigs.has(world, Some(self), player, node))
            };
            let driven = entity.get::<Driven>().filter(|it| it.sampled() != Properties::NONE);
            let moved =
                driven.and_then(|it| verdict(it.player, &claims.transforms, Channels::moved));
            let driven = entity.get::<DrivenWeights>().filter(|it| it.sampled() > 0);
            let morphed =
                driven.and_then(|it| verdict(it.player, &claims.weights, Channels::morphed));
            moved
                .into_iter()
                .for_each(|returns| release_transform(world.entity_mut(node), returns));
            morphed
                .into_iter()
                .for_each(|returns| release_weights(world.entity_mut(node), returns));
        }
        self.nodes = nodes;
        self.played.clear();
        self.outcomes.drain(..).for_each(|outcome| show_outcome(world, outcome));
    }
}

fn release_transform(mut node: EntityWorldMut, returns: bool) {
    match node.get_components_mut::<(&mut Transform, &mut Driven)>() {
        Ok((mut local, mut driven)) => {
            let (driven, mut new) = (driven.bypass_change_detection(), *local);
            if !returns {
                driven.rebase(new, &new);
                // Interpolation finds a new base by this flag.
                local.set_changed();
            }
            driven.set_sampled(&mut new, Properties::NONE);
            local.set_if_neq(new);
        }
        Err(_) => _ = node.remove::<Driven>(),
    }
}

fn release_weights(mut node: EntityWorldMut, returns: bool) {
    if let Some(driven) = node.take::<DrivenWeights>().filter(|_| returns)
        && let Some(mut weights) = node.get_mut::<MorphWeights>()
    {
        let base = driven.base(&weights, true);
        weights.set_if_neq(base);
    }
}

/// The entities of each player that has been asked about.
#[derive(Default)]
pub(super) struct Rigs([EntityHashMap<EntityHashSet>; 2]);

impl Rigs {
    /// Whether `node` is in the rig of `player`, which may have been removed.
    pub fn has(
        &mut self,
        world: &World,
        unclaimed: Option<&Unclaimed>,
        player: Entity,
        node: Entity,
    ) -> bool {
        let others = || unclaimed.and_then(|it| it.played.get(&player)).map_or(&[][..], |it| it);
        // Most nodes are found without the rigs of the players below, which would be walked again for each.
        self.0.iter_mut().zip([false, true]).any(|(rigs, is_deep)| {
            rigs.entry(player)
                .or_insert_with(|| rig_of(world, player, others(), is_deep))
                .contains(&node)
        })
    }
}

/// The entities on and below `player` and `others`, whatever their names. It goes below other players only
/// if it `is_deep`.
fn rig_of(world: &World, player: Entity, others: &[Entity], is_deep: bool) -> EntityHashSet {
    let tops = others.iter().chain([&player]).filter_map(|&top| world.get_entity(top).ok());
    let (mut waiting, mut rig) = (Vec::from_iter(tops), EntityHashSet::new());
    while let Some(node) = waiting.pop() {
        if rig.insert(node.id())
            && (is_deep || node.id() == player || !node.contains::<ClipPlayer>())
        {
            waiting.extend(children_in_rig(world, node));
        }
    }
    rig
}
