//! Prepares the pass of visibility: keeps a [`Choice`] on each child of a switch or an LOD node and on
//! no other entity, and a [`Visibility`] on each entity that needs the result.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_orrery_ecs::{Unfiltered, Watched, changed, read_removals};

use bevy_orrery_transform::internals::pose::SampledVisibility;

use super::items::IsItem;
use crate::switch::{Choice, Level, Lod, Switch};
use crate::{SharedRoot, Visibility};

type Chooses = (Or<(With<Switch>, With<Lod>)>, Unfiltered);
type IsAstray = (With<Choice>, Or<(Without<ChildOf>, Without<Visibility>)>, Unfiltered);
type Child = (Option<&'static ChildOf>, Option<&'static Choice>, Has<Visibility>);
type Parent = (&'static Children, Option<&'static Switch>, Has<Lod>);

/// What can make a choice wrong.
#[derive(SystemParam)]
pub(crate) struct Changes<'w, 's> {
    switches: Watched<'w, 's, Switch>,
    lods: Watched<'w, 's, Lod>,
    families: Watched<'w, 's, Children, Chooses>,
    links: Watched<'w, 's, ChildOf, (With<Choice>, Unfiltered)>,
    astray: Query<'w, 's, Entity, IsAstray>,
    lost_switches: RemovedComponents<'w, 's, Switch>,
    lost_lods: RemovedComponents<'w, 's, Lod>,
    lost_choices: RemovedComponents<'w, 's, Choice>,
}

impl Changes<'_, '_> {
    /// The entities whose children may need other choices, and those that may need another.
    fn suspects(&mut self) -> [Vec<Entity>; 2] {
        let (mut parents, mut children) = (Vec::new(), Vec::from_iter(&self.astray));
        let is_known = read_removals(&mut self.lost_switches, |entity| parents.push(entity))
            & read_removals(&mut self.lost_lods, |entity| parents.push(entity))
            & read_removals(&mut self.lost_choices, |entity| children.push(entity));
        if is_known {
            parents.extend(changed(&self.switches).into_iter().map(|(entity, _)| entity));
            parents.extend(changed(&self.lods).into_iter().map(|(entity, _)| entity));
            parents.extend(changed(&self.families).into_iter().map(|(entity, _)| entity));
            children.extend(changed(&self.links).into_iter().map(|(entity, _)| entity));
        } else {
            parents.extend(self.families.iter().map(|(entity, _)| entity));
            children.extend(self.links.iter().map(|(entity, _)| entity));
        }
        [parents, children]
    }
}

type LacksVisibility =
    (Or<(IsItem, With<SharedRoot>, With<SampledVisibility>)>, Without<Visibility>, Unfiltered);

/// The pass writes only entities with a `Visibility`.
pub(crate) fn restore_visibility(nodes: Query<Entity, LacksVisibility>, mut commands: Commands) {
    for node in &nodes {
        commands.entity(node).try_insert(Visibility::Inherited);
    }
}

pub(crate) fn mark_choices(
    mut changes: Changes,
    families: Query<Parent, Unfiltered>,
    members: Query<Child, Unfiltered>,
    mut commands: Commands,
) {
    let [mut parents, children] = changes.suspects();
    for child in children {
        let Ok((link, choice, _)) = members.get(child) else { continue };
        match link.map(ChildOf::parent).filter(|&parent| changes.families.contains(parent)) {
            Some(parent) => parents.push(parent),
            None if choice.is_some() => _ = commands.entity(child).try_remove::<Choice>(),
            None => {}
        }
    }
    parents.sort_unstable();
    parents.dedup();
    for parent in parents {
        let Ok((children, switch, is_lod)) = families.get(parent) else { continue };
        for (position, child) in children.iter().enumerate() {
            let Ok((_, old, has_visibility)) = members.get(child) else { continue };
            let new = Choice {
                is_off: switch.is_some_and(|switch| !switch.shows(position)),
                level: is_lod.then(|| Level::new(parent, position, children.len())),
            };
            if switch.is_none() && !is_lod {
                commands.entity(child).try_remove::<Choice>();
            } else if old != Some(&new) || !has_visibility {
                commands.entity(child).try_insert(new);
            }
        }
    }
}
