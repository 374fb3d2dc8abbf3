//! The components that glTF has nothing for. Only what they do at present is exported.

use bevy_ecs::prelude::*;
use bevy_orrery_animation::{Aim, Alias, Reach, RootMotion};
use bevy_orrery_scene::switch::{Lod, Switch};
use bevy_orrery_scene::{Camera, SharedRoot};
use bevy_orrery_transform::worlds::AttachedTo;
use bevy_orrery_transform::{Inherit, PoseModifiers, Transform2d};

use super::NodeWriter;
use crate::{GltfNode, GltfSource};

/// Whether the switch of its parent turns `child` off, or it is a level of detail after the first.
pub fn is_turned_off(world: &World, child: EntityRef) -> bool {
    let link = child.get::<ChildOf>().filter(|_| !child.contains::<SharedRoot>());
    let Some(parent) = link.and_then(|it| world.get_entity(it.parent()).ok()) else { return false };
    let is_at = |at: usize| parent.get::<Children>().and_then(|it| it.get(at)) == Some(&child.id());
    let is_switched_on = match parent.get::<Switch>() {
        Some(&Switch::Child(position)) => is_at(position),
        other => other.is_none_or(|switch| *switch == Switch::All),
    };
    !is_switched_on || parent.contains::<Lod>() && !is_at(0)
}

impl NodeWriter<'_, '_> {
    pub fn note_losses(&mut self, entity: EntityRef, is_below_animated: bool) {
        let inherit = PoseModifiers::of(entity).inherit;
        let alias = entity.get::<Alias>().map(|alias| &alias.0);
        let imported_alias = || {
            let source = entity.get::<GltfSource>().filter(|it| it.part.is_none())?;
            source.spawn.rig.alias(source.node as usize)
        };
        let name = entity.get().map(Name::as_str);
        // An import of nodes alone gives its top nodes a source, and no others.
        let is_top = || {
            entity
                .get()
                .is_none_or(|it: &ChildOf| self.world.get::<GltfNode>(it.parent()).is_none())
        };
        let losses = [
            (
                entity.get().is_some_and(|it: &Camera| it.viewport.is_some()),
                "Viewport",
                "glTF has none",
            ),
            (entity.contains::<Transform2d>(), "Transform2d", "only poses in 3D are exported"),
            (
                inherit != Inherit::ALL && is_below_animated,
                "Inherit",
                "it is baked for one pose, and a clip moves a node above it",
            ),
            (
                alias.is_some_and(|it| name != Some(it.as_str()) && alias != imported_alias()),
                "Alias",
                "only a node's `Name` is exported",
            ),
            (
                entity.contains::<AttachedTo>(),
                "AttachedTo",
                "the node stays below its parent, and no longer follows its target",
            ),
            (entity.contains::<Switch>(), "Switch", "the children that are off are hidden"),
            (entity.contains::<Lod>(), "Lod", "all levels but the first are hidden"),
            (
                entity.contains::<Reach>()
                    || entity.contains::<Aim>()
                    || entity.contains::<RootMotion>(),
                "Reach, Aim or RootMotion",
                "glTF has none",
            ),
            (
                entity.contains::<GltfNode>() && !entity.contains::<GltfSource>() && is_top(),
                "GltfSource",
                "it is absent, so of that node's file only the components are exported",
            ),
        ];
        for (_, place, problem) in losses.into_iter().filter(|loss| loss.0) {
            self.draft.lose(place, problem);
        }
    }
}
