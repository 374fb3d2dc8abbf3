//! Where poses are read from: a world, or a system's queries.

use std::marker::PhantomData;

use bevy_ecs::prelude::*;
use bevy_ecs::query::{QueryData, ROQueryItem};
use bevy_ecs::system::SystemParam;
use bevy_orrery_ecs::{Climb, ClimbingQuery, Unfiltered};
use bevy_orrery_propagate::Propagate;
use glam::DVec3;

use super::member::{MemberData, transform_parent};
use super::plain::{self, PlainFilter, PlainLine};
use super::{Member, ReadPoses};
use crate::edits::OwnSpace;
use crate::far::{Carriers, FarLink, Origin, Rider};
use crate::interpolation::{Clock, Rebased, Steps, steps_of};
use crate::kinds::cast;
use crate::pose::{Driven, PoseFrame, base_of};
use crate::{NodeError, NodeKind, Transform};

/// How many folders [`Source::member`] looks through, to save working out a carrier that is not there.
const FEW_FOLDERS: usize = 8;

/// What the reads need of a world. Each method gives `None` for a missing entity.
pub trait Source<K: NodeKind> {
    /// The entity, without its carrier.
    #[doc(hidden)]
    fn bare_member(&self, entity: Entity) -> Option<Member<K>>;

    #[doc(hidden)]
    fn far_link(&self, entity: Entity) -> Option<FarLink>;

    #[doc(hidden)]
    fn origin(&self) -> DVec3;

    /// Fills `line` for `node`, and returns true, if that is known to be [`plain`].
    #[doc(hidden)]
    fn plain_line<'a>(&'a self, _node: Entity, _line: &mut PlainLine<'a, K>) -> bool {
        false
    }

    /// The entity whose pose the local transform of `entity` counts from.
    #[doc(hidden)]
    fn transform_parent(&self, entity: Entity) -> Option<Option<Entity>> {
        Some(self.bare_member(entity)?.parent)
    }

    /// The entity, with its carrier.
    #[doc(hidden)]
    fn member(&self, entity: Entity) -> Option<Member<K>> {
        self.member_among(entity, &mut Carriers::default())
    }

    /// Like [`member`](Self::member), for many entities of a world that does not change meanwhile.
    #[doc(hidden)]
    fn member_among(&self, entity: Entity, carriers: &mut Carriers) -> Option<Member<K>> {
        let mut member = self.bare_member(entity)?;
        let parent = |member: &Member<K>| self.bare_member(member.parent?);
        let follows_other = || {
            let mut above = std::iter::successors(parent(&member), parent).enumerate();
            let nearest = above.find(|(far, it)| it.is_node() || *far == FEW_FOLDERS);
            nearest.is_some_and(|(_, nearest)| nearest.local.is_none())
        };
        if member.may_have_carrier(follows_other) {
            member.find_carrier(self, carriers);
        }
        Some(member)
    }
}

/// What [`ReadPoses`] needs besides. It keeps that from being implemented elsewhere.
pub trait AuthoredSource<K: NodeKind>: Source<K> {
    /// The authored value of `local`, which is the transform of `node`.
    #[doc(hidden)]
    fn authored(&self, node: Entity, local: K::Local) -> K::Local;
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

    #[inline]
    pub(crate) fn climb(&self, node: Entity, line: &mut PlainLine<'w, K>) -> bool {
        Climb::of(self.0)
            .is_some_and(|it| plain::climb(&it, &PlainFilter::<K>::of(self.0), node, line))
    }
}

impl<K: NodeKind> Source<K> for WorldPoses<'_, K> {
    #[inline]
    fn plain_line<'a>(&'a self, node: Entity, line: &mut PlainLine<'a, K>) -> bool {
        self.climb(node, line)
    }

    fn bare_member(&self, entity: Entity) -> Option<Member<K>> {
        self.0.get_entity(entity).ok().map(Member::of)
    }

    fn far_link(&self, entity: Entity) -> Option<FarLink> {
        self.0.get_entity(entity).ok().map(FarLink::of)
    }

    fn origin(&self) -> DVec3 {
        self.0.get_resource().map_or(DVec3::ZERO, Origin::position)
    }

    fn transform_parent(&self, entity: Entity) -> Option<Option<Entity>> {
        Some(transform_parent::<K>(self.0.get_entity(entity).ok()?))
    }
}

impl<K: NodeKind> AuthoredSource<K> for WorldPoses<'_, K> {
    fn authored(&self, node: Entity, local: K::Local) -> K::Local {
        let base = || base_of(&local, self.0.get(node), self.0.get_resource()).unwrap_or(local);
        steps_of::<K>(self.0, node).map_or_else(base, |steps| steps.current)
    }
}

type FarData<K> = (
    Option<&'static <K as crate::kinds::Precisions>::Other>,
    Option<&'static Rider>,
    Has<OwnSpace>,
);

/// The [`Source`] of a system. `L` is a reference to the local transform.
#[derive(SystemParam)]
pub struct Links<'w, 's, K: NodeKind, L: LocalAccess<K>> {
    members: ClimbingQuery<'w, 's, Local<K>, MemberData<K, L>>,
    plain: bevy_ecs::system::Local<'s, PlainFilter<K>>,
    far: Query<'w, 's, FarData<K>, Unfiltered>,
    origin: Option<Res<'w, Origin>>,
}

/// A shared or a mutable reference to the local transform of `K`.
pub trait LocalAccess<K: NodeKind>: QueryData<ReadOnly = &'static Local<K>> + 'static {}

impl<K: NodeKind, L: QueryData<ReadOnly = &'static Local<K>> + 'static> LocalAccess<K> for L {}

impl<K: NodeKind, L: LocalAccess<K>> Source<K> for Links<'_, '_, K, L> {
    #[inline]
    fn plain_line<'a>(&'a self, node: Entity, line: &mut PlainLine<'a, K>) -> bool {
        plain::climb(self.members.climb(), &self.plain, node, line)
    }

    fn bare_member(&self, entity: Entity) -> Option<Member<K>> {
        Some(Member::from_data(entity, self.members.query().get(entity).ok()?))
    }

    fn far_link(&self, entity: Entity) -> Option<FarLink> {
        let Member { parent, local, modifiers, .. } = self.bare_member(entity)?;
        let (other, rider, has_own_space) = self.far.get(entity).ok()?;
        Some(FarLink {
            parent,
            single: local.as_ref().and_then(cast).or(other.and_then(cast)),
            double: local.as_ref().and_then(cast).or(other.and_then(cast)),
            modifiers,
            rider: rider.copied(),
            has_own_space,
        })
    }

    fn origin(&self) -> DVec3 {
        self.origin.as_deref().map_or(DVec3::ZERO, Origin::position)
    }
}

type Records<K> = (Option<&'static Driven>, Option<&'static Steps<K>>, Option<&'static Rebased<K>>);

/// What tells a system the authored pose.
#[derive(SystemParam)]
struct Authoring<'w, 's, K: NodeKind> {
    records: Query<'w, 's, Records<K>, Unfiltered>,
    frame: Option<Res<'w, PoseFrame>>,
    clock: Option<Res<'w, Clock<K>>>,
}

impl<K: NodeKind> Authoring<'_, '_, K> {
    fn authored(&self, node: Entity, local: K::Local) -> K::Local {
        let (driven, steps, rebased): ROQueryItem<Records<K>> =
            self.records.get(node).unwrap_or_default();
        let base = base_of(&local, driven, self.frame.as_deref()).unwrap_or(local);
        steps.map_or(base, |it| it.settled(&base, rebased, self.clock.as_deref()).current)
    }
}

/// The system parameter for [`ReadPoses`]. It reads the local transforms of all entities, disabled
/// ones too, and in 3D those of both precisions. A system that writes them takes [`PosesMut`] instead.
#[derive(SystemParam)]
pub struct Poses<'w, 's, K: NodeKind = Transform> {
    links: Links<'w, 's, K, &'static Local<K>>,
    authoring: Authoring<'w, 's, K>,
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
    links: Links<'w, 's, K, &'static mut Local<K>>,
    authoring: Authoring<'w, 's, K>,
}

impl<K: NodeKind> PosesMut<'_, '_, K> {
    /// The local transform of `node`, to write.
    pub fn transform_mut(&mut self, node: Entity) -> Result<Mut<'_, K::Local>, NodeError> {
        let (local, ..) = self.links.members.get_mut(node).map_err(|_| NodeError::Missing(node))?;
        local.ok_or(NodeError::NotANode(node))
    }
}

macro_rules! read_through_links {
    ($($param:ident),*) => {$(
        impl<K: NodeKind> Source<K> for $param<'_, '_, K> {
            #[inline]
            fn plain_line<'a>(&'a self, node: Entity, line: &mut PlainLine<'a, K>) -> bool {
                self.links.plain_line(node, line)
            }

            fn bare_member(&self, entity: Entity) -> Option<Member<K>> {
                self.links.bare_member(entity)
            }

            fn far_link(&self, entity: Entity) -> Option<FarLink> {
                self.links.far_link(entity)
            }

            fn origin(&self) -> DVec3 {
                self.links.origin()
            }
        }

        impl<K: NodeKind> AuthoredSource<K> for $param<'_, '_, K> {
            fn authored(&self, node: Entity, local: K::Local) -> K::Local {
                self.authoring.authored(node, local)
            }
        }

        impl<K: NodeKind> ReadPoses<K> for $param<'_, '_, K> {}
    )*};
}

read_through_links!(Poses, PosesMut);

impl<K: NodeKind> ReadPoses<K> for WorldPoses<'_, K> {}

impl<K: NodeKind, S: Source<K>> Source<K> for &S {
    #[inline]
    fn plain_line<'a>(&'a self, node: Entity, line: &mut PlainLine<'a, K>) -> bool {
        S::plain_line(self, node, line)
    }

    fn bare_member(&self, entity: Entity) -> Option<Member<K>> {
        S::bare_member(self, entity)
    }

    fn far_link(&self, entity: Entity) -> Option<FarLink> {
        S::far_link(self, entity)
    }

    fn origin(&self) -> DVec3 {
        S::origin(self)
    }
}
