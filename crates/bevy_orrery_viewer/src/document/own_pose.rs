//! Keeps the poses that are saved apart from those that a clip shows.

use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;
use bevy_orrery::scene::deform::MorphWeights;

/// A node's pose as the file and the user's edits have it. In a scene with clips, each node has one.
#[derive(Component, Clone, PartialEq)]
pub struct OwnPose {
    transform: Transform,
    weights: Option<MorphWeights>,
}

type Posed<'a> = (&'a mut OwnPose, &'a mut Transform, Option<&'a mut MorphWeights>);

impl OwnPose {
    /// The pose that `node` is shown in.
    pub fn shown(node: EntityRef) -> Option<Self> {
        Some(Self { transform: *node.get()?, weights: node.get().cloned() })
    }

    pub fn give_to_all(world: &mut World) {
        let mut nodes = world.query::<EntityRef>();
        let poses: Vec<_> =
            nodes.iter(world).filter_map(|node| Some((node.id(), Self::shown(node)?))).collect();
        world.insert_batch(poses);
    }

    /// Takes over the parts of the shown pose that an edit has changed since `before`.
    pub fn adopt(world: &mut World, node: Entity, before: &Self) {
        fn adopt<T: PartialEq + Copy>(own: &mut T, before: T, after: T) {
            if before != after {
                *own = after;
            }
        }
        let Some((after, mut own)) =
            Self::shown(world.entity(node)).zip(world.get_mut::<Self>(node))
        else {
            return;
        };
        adopt(
            &mut own.transform.translation,
            before.transform.translation,
            after.transform.translation,
        );
        adopt(&mut own.transform.rotation, before.transform.rotation, after.transform.rotation);
        // A turn below a scaled parent leaves rounding in the scale. That is no wish for a clip's.
        let (old, new) = (before.transform.scale, after.transform.scale);
        if own.transform.scale == old || (new - old).abs().cmpgt(old.abs() * 1e-5).any() {
            adopt(&mut own.transform.scale, old, new);
        }
        if let (Some(own), Some(before), Some(after)) =
            (&mut own.weights, &before.weights, &after.weights)
        {
            for (own, (&before, &after)) in own.0.iter_mut().zip(before.0.iter().zip(&after.0)) {
                adopt(own, before, after);
            }
        }
    }

    /// Takes over all of the shown transform.
    pub fn adopt_transform(world: &mut World, node: Entity) {
        if let Ok((mut own, shown, _)) = world.query::<Posed>().get_mut(world, node) {
            own.transform = *shown;
        }
    }

    pub fn show_all(world: &mut World) {
        for (own, mut transform, weights) in world.query::<Posed>().iter_mut(world) {
            transform.set_if_neq(own.transform);
            weights.zip(own.weights.clone()).map(|(mut weights, own)| weights.set_if_neq(own));
        }
    }

    /// Lets `read` see the world in its own poses. No change is flagged, as none remains.
    pub fn peek<T>(world: &mut World, read: impl FnOnce(&World) -> T) -> T {
        let swap = |world: &mut World| {
            for (mut own, mut transform, weights) in world.query::<Posed>().iter_mut(world) {
                std::mem::swap(&mut own.transform, transform.bypass_change_detection());
                if let Some((own, mut weights)) = own.weights.as_mut().zip(weights) {
                    std::mem::swap(own, weights.bypass_change_detection());
                }
            }
        };
        swap(world);
        let outcome = read(world);
        swap(world);
        outcome
    }
}
