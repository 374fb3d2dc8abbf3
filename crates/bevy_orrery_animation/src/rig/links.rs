//! The components that say which nodes a player has, and what they are called.

use bevy_ecs::prelude::*;
#[cfg(feature = "bevy_reflect")]
use bevy_ecs::reflect::ReflectComponent;

/// What tracks call this node, in place of its `Name`.
///
/// It tells apart siblings that have one name or none, and fits a rig to clips that were made for
/// other names.
#[derive(Component, Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    reflect(Component, Clone),
    type_path = "bevy_orrery::animation"
)]
pub struct Alias(pub String);

/// Makes tracks find this node as a child of that entity, wherever it hangs.
///
/// So one player can move several roots, as the clips of a glTF file do.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    reflect(Component, Clone),
    type_path = "bevy_orrery::animation"
)]
#[relationship(relationship_target = Plays)]
#[component(on_add = bevy_orrery_transform::internals::spawn_target_early::<Self>)]
pub struct PlayedBy(#[entities] pub Entity);

/// The nodes that are [`PlayedBy`] this one.
#[derive(Component, Debug)]
#[relationship_target(relationship = PlayedBy)]
pub struct Plays(Vec<Entity>);

/// The entity that tracks take for the parent of `node`.
pub(crate) fn parent_in_rig(node: EntityRef) -> Option<Entity> {
    node.get().map(|&PlayedBy(player)| player).or_else(|| node.get().map(ChildOf::parent))
}

/// Each entity whose [`parent_in_rig`] may be `node`.
pub(super) fn listed_below(node: EntityRef<'_>) -> impl DoubleEndedIterator<Item = Entity> {
    let children = node.get::<Children>().map_or(&[][..], |children| children);
    children.iter().chain(node.get::<Plays>().map_or(&[][..], |plays| &plays.0)).copied()
}

pub(super) fn name_in_rig(node: EntityRef<'_>) -> Option<&str> {
    node.get().map(|Alias(name)| name.as_str()).or_else(|| node.get().map(Name::as_str))
}
