//! What one column holds of each node: a component, or a value that is not simply one.

use std::marker::PhantomData;

use bevy_ecs::prelude::*;
use bevy_orrery_animation::internals::storing::{Fits, Handover};
use bevy_orrery_animation::{ClipPlayer, NamePath};
use bevy_orrery_transform::internals::pose::{previous_step, restore_authored};
use bevy_orrery_transform::{MorphWeights, NodeEdits, NodeKind, ReadPoses, WorldNodes, WorldPoses};

/// Reads one part of a node, and gives it back.
pub trait Part: 'static {
    type Value: Clone + Send + Sync + 'static;

    /// Whether a value that names a missing entity must be left out.
    fn is_relationship() -> bool {
        false
    }

    fn reader(world: &World) -> impl FnMut(EntityRef) -> Option<Self::Value>;

    /// With `None`, the node is to lack it.
    fn set(node: &mut EntityWorldMut, value: Option<Self::Value>);

    fn map_entities(_value: &mut Self::Value, _mapper: &mut impl EntityMapper) {}
}

/// The component `C`, as it is.
pub struct Plain<C>(PhantomData<C>);

impl<C: Component + Clone> Part for Plain<C> {
    type Value = C;

    fn is_relationship() -> bool {
        C::relationship_accessor().is_some()
    }

    fn reader(_: &World) -> impl FnMut(EntityRef) -> Option<C> {
        |node| node.get().cloned()
    }

    fn set(node: &mut EntityWorldMut, value: Option<C>) {
        match value {
            Some(value) => _ = node.insert(value),
            None if node.contains::<C>() => _ = node.remove::<C>(),
            None => {}
        }
    }

    fn map_entities(value: &mut C, mapper: &mut impl EntityMapper) {
        C::map_entities(value, mapper);
    }
}

/// The authored local transform of the kind `K`.
pub(super) struct Authored<K>(PhantomData<K>);

impl<K: NodeKind> Part for Authored<K> {
    type Value = K::Local;

    fn reader(world: &World) -> impl FnMut(EntityRef) -> Option<K::Local> {
        |node| {
            node.get::<K::Local>()?;
            WorldPoses::<K>::new(world).authored_transform(node.id()).ok()
        }
    }

    fn set(node: &mut EntityWorldMut, value: Option<K::Local>) {
        match value {
            Some(local) => restore_authored::<K>(node, local, None),
            None if node.contains::<K::Local>() => _ = node.remove::<(K::Local, K::Global)>(),
            None => {}
        }
    }
}

/// Where an interpolated node was before its last fixed step. It must come after [`Authored`].
pub(super) struct PreviousStep<K>(PhantomData<K>);

impl<K: NodeKind> Part for PreviousStep<K> {
    type Value = K::Local;

    fn reader(world: &World) -> impl FnMut(EntityRef) -> Option<K::Local> {
        |node| previous_step::<K>(world, node.id())
    }

    fn set(node: &mut EntityWorldMut, previous: Option<K::Local>) {
        if let Some(&local) = previous.and(node.get::<K::Local>()) {
            restore_authored::<K>(node, local, previous);
        }
    }
}

pub(super) struct AuthoredWeights;

impl Part for AuthoredWeights {
    type Value = MorphWeights;

    fn reader(world: &World) -> impl FnMut(EntityRef) -> Option<MorphWeights> {
        |node| {
            node.get::<MorphWeights>()?;
            world.authored_weights(node.id())
        }
    }

    fn set(node: &mut EntityWorldMut, value: Option<MorphWeights>) {
        match value {
            Some(weights) => _ = node.set_weights(weights),
            None => Plain::<MorphWeights>::set(node, None),
        }
    }
}

/// The node that each path of a player's clips has led to. It must come after the player.
pub(super) struct Bindings;

impl Part for Bindings {
    type Value = Vec<(NamePath, Entity, u32)>;

    fn reader(world: &World) -> impl FnMut(EntityRef) -> Option<Self::Value> {
        |node| {
            node.get::<ClipPlayer>()?;
            Some(Fits::list(world, node.id())).filter(|fits| !fits.is_empty())
        }
    }

    fn set(node: &mut EntityWorldMut, fits: Option<Self::Value>) {
        Fits::restore(node, fits.into_iter().flatten());
    }

    fn map_entities(fits: &mut Self::Value, mapper: &mut impl EntityMapper) {
        fits.iter_mut().for_each(|(_, node, _)| *node = mapper.get_mapped(*node));
    }
}

/// The pose of a node that has just left its rig. It must come after the authored values.
impl Part for Handover {
    type Value = Self;

    fn reader(world: &World) -> impl FnMut(EntityRef) -> Option<Self> {
        Self::finder(world)
    }

    fn set(node: &mut EntityWorldMut, handover: Option<Self>) {
        handover.into_iter().for_each(|it| it.restore(node));
    }
}
