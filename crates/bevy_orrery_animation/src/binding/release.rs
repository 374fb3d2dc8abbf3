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
use super::{Binding, Claims, Plays};

/// The nodes whose records may name a player that does not write them.
#[derive(Resource, Default)]
pub(crate) struct Unclaimed {
    pub nodes: Vec<Entity>,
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
        unclaimed.nodes.extend(binding.channels.nodes());
        unclaimed.played.extend(played.filter(|_| binding.node_count() > 0).map(|it| (entity, it)));
    }
}

impl Unclaimed {
    /// Releases those of the nodes that no player has claimed by now. Call it after all are posed.
    ///
    /// A node that is still in its rig returns to its base. One that the program has taken out, as for a
    /// ragdoll, is handed over in the pose that it shows.
    pub fn release(&mut self, world: &mut World, claims: &Claims) {
        let mut rigs = EntityHashMap::<EntityHashSet>::new();
        for node in self.nodes.drain(..) {
            let Ok(entity) = world.get_entity(node) else { continue };
            // Whether it is to be released, and if so whether it is in its rig.
            let mut verdict = |player, owners: &Owners, targets: fn(&Channels) -> &Targets| {
                let binding = world.get::<Binding>(player);
                let is_claimed =
                    binding.is_some_and(|it| owners.gives(node, targets(&it.channels)));
                let rig = || rig_of(world, player, self.played.get(&player).map_or(&[], |it| it));
                (!is_claimed).then(|| rigs.entry(player).or_insert_with(rig).contains(&node))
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
        self.played.clear();
    }
}

fn release_transform(mut node: EntityWorldMut, returns: bool) {
    match node.get_components_mut::<(&mut Transform, &mut Driven)>() {
        Ok((mut local, mut driven)) => {
            let (driven, mut new) = (driven.bypass_change_detection(), *local);
            if !returns {
                driven.rebase(new, &new);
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

/// The entities on and below `player` and `others`, whatever their names and their own players.
fn rig_of(world: &World, player: Entity, others: &[Entity]) -> EntityHashSet {
    let tops = others.iter().chain([&player]).filter_map(|&top| world.get_entity(top).ok());
    let (mut waiting, mut rig) = (Vec::from_iter(tops), EntityHashSet::new());
    while let Some(node) = waiting.pop() {
        if rig.insert(node.id()) {
            waiting.extend(children_in_rig(world, node));
        }
    }
    rig
}
