//! Where poses are read from: a world, or a system's queries.

use std::marker::PhantomData;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_orrery_propagate::Propagate;

use super::member::{MemberData, transform_parent};
use super::{Member, ReadPoses};
use crate::tree::Unfiltered;
use crate::{NodeError, NodeKind, Transform, seam};

/// Keeps [`ReadPoses`] from being implemented elsewhere. Both give `None` for a missing entity.
pub trait Source<K: NodeKind> {
    #[doc(hidden)]
    fn member(&self, entity: Entity) -> Option<Member<K>>;

    #[doc(hidden)]
    fn transform_parent(&self, entity: Entity) -> Option<Option<Entity>> {
        Some(self.member(entity)?.parent)
    }
}

type Local<K> = <K as Propagate>::Local;

/// [`ReadPoses`] on a `World`, from `world.poses()`.
#[derive(Clone, Copy, Debug)]
pub struct WorldPoses<'w, K = Transform>(&'w World, PhantomData<K>);

impl<'w, K: NodeKind> WorldPoses<'w, K> {
    /// Reads the nodes of kind `K` in `world`.
    pub fn new(world: &'w World) -> Self {
        Self(world, PhantomData)
    }
}

impl<K: NodeKind> Source<K> for WorldPoses<'_, K> {
    fn member(&self, entity: Entity) -> Option<Member<K>> {
        let entity = self.0.get_entity(entity).ok()?;
        Some(Member::of(entity).riding_on(seam::carrier::<K>(self.0, entity)))
    }

    fn transform_parent(&self, entity: Entity) -> Option<Option<Entity>> {
        Some(transform_parent::<K>(self.0.get_entity(entity).ok()?))
    }
}

/// The system parameter for [`ReadPoses`]. It reads the local transforms of all entities, disabled
/// ones too; a system that writes them takes [`PosesMut`] instead.
#[derive(SystemParam)]
pub struct Poses<'w, 's, K: NodeKind = Transform> {
    entities: Query<'w, 's, MemberData<K, &'static Local<K>>, Unfiltered>,
}

impl<K: NodeKind> Source<K> for Poses<'_, '_, K> {
    fn member(&self, entity: Entity) -> Option<Member<K>> {
        Some(Member::from_data(entity, self.entities.get(entity).ok()?))
    }
}

/// The system parameter for [`ReadPoses`] in a system that also writes transforms. A read sees
/// each write at once.
///
/// It takes the place of a `Query<&mut Transform>`, with which it would conflict. Write through
/// [`transform_mut`](Self::transform_mut), or edit in any space through [`node_mut`](Self::node_mut).
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use bevy_orrery_transform::prelude::*;
/// # #[derive(Component)] struct Follows(Entity);
/// fn follow(followers: Query<(Entity, &Follows)>, mut poses: PosesMut) -> Result {
///     for (follower, &Follows(leader)) in &followers {
///         let to_parent = poses.conversion(follower, Space::Of(leader), Space::Parent)?;
///         poses.transform_mut(follower)?.translation = to_parent.point(Vec3::new(0.0, 2.0, 5.0));
///     }
///     Ok(())
/// }
/// # Schedule::default().add_systems(follow).run(&mut World::new());
/// ```
#[derive(SystemParam)]
pub struct PosesMut<'w, 's, K: NodeKind = Transform> {
    entities: Query<'w, 's, MemberData<K, &'static mut Local<K>>, Unfiltered>,
}

impl<K: NodeKind> PosesMut<'_, '_, K> {
    /// The local transform of `node`, to write.
    pub fn transform_mut(&mut self, node: Entity) -> Result<Mut<'_, K::Local>, NodeError> {
        let (local, ..) = self.entities.get_mut(node).map_err(|_| NodeError::Missing(node))?;
        local.ok_or(NodeError::NotANode(node))
    }
}

impl<K: NodeKind> Source<K> for PosesMut<'_, '_, K> {
    fn member(&self, entity: Entity) -> Option<Member<K>> {
        Some(Member::from_data(entity, self.entities.get(entity).ok()?))
    }
}

impl<K: NodeKind> ReadPoses<K> for WorldPoses<'_, K> {}
impl<K: NodeKind> ReadPoses<K> for Poses<'_, '_, K> {}
impl<K: NodeKind> ReadPoses<K> for PosesMut<'_, '_, K> {}
