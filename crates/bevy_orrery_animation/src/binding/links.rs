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
#[require(bevy_orrery_transform::internals::tree::ClonedLink<Self>)]
pub struct PlayedBy(#[entities] pub Entity);

/// The nodes that are [`PlayedBy`] this one.
#[derive(Component, Debug)]
#[relationship_target(relationship = PlayedBy)]
pub struct Plays(Vec<Entity>);

/// The entities that tracks take for the children of `node`.
pub(super) fn children_in_rig<'w>(
    world: &'w World,
    node: EntityRef<'w>,
) -> impl DoubleEndedIterator<Item = EntityRef<'w>> {
    let spawned = |list: &'w [Entity]| list.iter().filter_map(|&it| world.get_entity(it).ok());
    let own = spawned(node.get::<Children>().map_or(&[], |children| children));
    let parent = Some(ChildOf(node.id()));
    let own =
        own.filter(move |child| child.get() == parent.as_ref() && !child.contains::<PlayedBy>());
    own.chain(spawned(node.get::<Plays>().map_or(&[], |plays| &plays.0)))
}

pub(super) fn name_in_rig(node: EntityRef<'_>) -> Option<&str> {
    node.get().map(|Alias(name)| name.as_str()).or_else(|| node.get().map(Name::as_str))
}
