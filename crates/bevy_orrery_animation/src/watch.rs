//! Finds the players below which a name or a link has changed, and the records that came by cloning.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_orrery_ecs::{Unfiltered, Watched, for_each_changed, read_removals};
use bevy_orrery_transform::internals::pose::{Driven, DrivenWeights};
use bevy_orrery_transform::worlds::AttachedTo;

use crate::binding::{Binding, Plays, names_below};
use crate::{Alias, ClipPlayer, PlayedBy};

/// The entities on which `C` was set, edited or removed.
#[derive(SystemParam)]
struct Edited<'w, 's, C: Component> {
    changed: Watched<'w, 's, C>,
    removed: RemovedComponents<'w, 's, C>,
}

impl<C: Component> Edited<'_, '_, C> {
    /// Returns whether the list is whole.
    fn list(&mut self, found: &mut Vec<Entity>) -> bool {
        for_each_changed(&self.changed, None, |node, _| found.push(node));
        read_removals(&mut self.removed, |node| found.push(node))
    }
}

#[derive(SystemParam)]
pub(crate) struct Watch<'w, 's> {
    children: Edited<'w, 's, Children>,
    links: Edited<'w, 's, ChildOf>,
    plays: Edited<'w, 's, Plays>,
    played: Edited<'w, 's, PlayedBy>,
    attached: Edited<'w, 's, AttachedTo>,
    names: Edited<'w, 's, Name>,
    aliases: Edited<'w, 's, Alias>,
    new_players: Query<'w, 's, Entity, (Added<ClipPlayer>, Unfiltered)>,
    old_players: RemovedComponents<'w, 's, ClipPlayer>,
    players: Query<'w, 's, Entity, (With<ClipPlayer>, Unfiltered)>,
    records: (Watched<'w, 's, Driven>, Watched<'w, 's, DrivenWeights>),
}

impl Watch<'_, '_> {
    /// Lists the nodes at which a rig may have changed since the last call. With `edited`, it also lists there
    /// the nodes whose own name or link has.
    pub fn list_edits(&mut self, found: &mut Vec<Entity>, edited: Option<&mut Vec<Entity>>) {
        if self.players.is_empty() {
            return;
        }
        found.extend(&self.new_players);
        let mut is_whole = read_removals(&mut self.old_players, |node| found.push(node))
            & self.played.list(found)
            & self.attached.list(found)
            & self.names.list(found)
            & self.aliases.list(found);
        let own = found.len();
        is_whole &= self.children.list(found) & self.plays.list(found);
        if !is_whole {
            found.extend(&self.players);
        }
        if let Some(edited) = edited.filter(|_| !found.is_empty()) {
            edited.extend(&found[..own]);
            if !(self.links.list(edited) && is_whole) {
                edited.extend(&self.players);
            }
        }
        self.links.removed.clear();
    }

    /// Lists the nodes that have got a record since the last call.
    pub fn list_arrivals(&self, found: &mut Vec<Entity>) {
        for_each_changed(&self.records.0, None, |node, _| found.push(node));
        for_each_changed(&self.records.1, None, |node, _| found.push(node));
    }
}

/// Makes each player at or above one of `nodes` bind anew, unless it can tell that none of `edited` matters.
pub(crate) fn unbind_above(
    world: &mut World,
    nodes: &mut Vec<Entity>,
    edited: Option<&[Entity]>,
    seen: &mut EntityHashSet,
) {
    let mut doubtful = Vec::new();
    while let Some(node) = nodes.pop() {
        if let Ok(mut node) = world.get_entity_mut(node)
            && seen.insert(node.id())
        {
            nodes.extend(node.get().map(ChildOf::parent));
            nodes.extend(node.get().map(|&PlayedBy(player)| player));
            let id = node.id();
            match node.get_mut::<Binding>() {
                Some(binding) if binding.has_concern() && edited.is_some() => doubtful.push(id),
                Some(mut binding) => binding.is_current = false,
                None => {}
            }
        }
    }
    seen.clear();
    if let Some(edited) = edited.filter(|_| !doubtful.is_empty()) {
        let arrived = names_below(world, edited);
        doubtful.retain(|&it| {
            world.get::<Binding>(it).is_some_and(|it| it.is_touched(edited, &arrived))
        });
    }
    for player in doubtful {
        world.get_mut::<Binding>(player).into_iter().for_each(|mut it| it.is_current = false);
    }
}
