//! Finds the players below which a name or a link has changed.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_orrery_transform::internals::Unfiltered;

use crate::rig::Plays;
use crate::{Alias, ClipPlayer, PlayedBy};

/// The entities on which `C` was set, edited or removed.
#[derive(SystemParam)]
struct Edited<'w, 's, C: Component> {
    changed: Query<'w, 's, Entity, (Changed<C>, Unfiltered)>,
    removed: RemovedComponents<'w, 's, C>,
}

impl<C: Component> Edited<'_, '_, C> {
    /// Returns whether the list is whole.
    fn list(&mut self, found: &mut Vec<Entity>) -> bool {
        self.changed.iter().for_each(|node| found.push(node));
        list_removed(&mut self.removed, found)
    }
}

/// Returns whether the list is whole. Removals are forgotten after two frames.
fn list_removed<C: Component>(removed: &mut RemovedComponents<C>, found: &mut Vec<Entity>) -> bool {
    let missed = removed.messages().map_or(0, |all| removed.reader().missed_messages(all));
    found.extend(removed.read());
    missed == 0
}

#[derive(SystemParam)]
pub(crate) struct Watch<'w, 's> {
    children: Edited<'w, 's, Children>,
    plays: Edited<'w, 's, Plays>,
    played: Edited<'w, 's, PlayedBy>,
    names: Edited<'w, 's, Name>,
    aliases: Edited<'w, 's, Alias>,
    new_players: Query<'w, 's, Entity, (Added<ClipPlayer>, Unfiltered)>,
    old_players: RemovedComponents<'w, 's, ClipPlayer>,
    players: Query<'w, 's, Entity, (With<ClipPlayer>, Unfiltered)>,
}

impl Watch<'_, '_> {
    /// Lists the nodes at which a rig may have changed since the last call.
    pub fn list(&mut self, found: &mut Vec<Entity>) {
        if self.players.is_empty() {
            return;
        }
        found.extend(&self.new_players);
        let is_whole = list_removed(&mut self.old_players, found)
            & self.children.list(found)
            & self.plays.list(found)
            & self.played.list(found)
            & self.names.list(found)
            & self.aliases.list(found);
        if !is_whole {
            found.extend(&self.players);
        }
    }
}

/// Makes each player at or above one of `nodes` bind anew.
pub(crate) fn unbind_above(world: &mut World, nodes: &mut Vec<Entity>, seen: &mut EntityHashSet) {
    while let Some(node) = nodes.pop() {
        if let Ok(mut node) = world.get_entity_mut(node)
            && seen.insert(node.id())
        {
            nodes.extend(node.get().map(ChildOf::parent));
            nodes.extend(node.get().map(|&PlayedBy(player)| player));
            if let Some(mut player) = node.get_mut::<ClipPlayer>() {
                player.bypass_change_detection().rig.bound_to = None;
            }
        }
    }
    seen.clear();
}
