//! The short way to the pose of a node whose ancestors are all plain nodes of its kind, as most are.

use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_orrery_ecs::{Climb, ClimbFilter};
use bevy_orrery_propagate::Folders;
use glam::{DAffine3, DVec3};
use smallvec::SmallVec;

use super::{Pose, Source, Space};
use crate::attach::AttachedTo;
use crate::far::Rider;
use crate::{Inherit, NodeKind, Shear};

/// Takes the nodes whose pose is just their parent's times their local transform.
pub struct PlainFilter<K>(pub(super) ClimbFilter, std::marker::PhantomData<fn() -> K>);

impl<K: NodeKind> PlainFilter<K> {
    #[inline]
    pub(super) fn of(world: &World) -> Self {
        #[inline]
        fn id<C: Component>(world: &World, counts: bool) -> Option<ComponentId> {
            const { assert!(matches!(C::STORAGE_TYPE, bevy_ecs::component::StorageType::Table)) };
            if counts { world.component_id::<C>() } else { None }
        }
        let without = [
            id::<Shear>(world, K::MODIFIERS),
            id::<Inherit>(world, K::MODIFIERS),
            id::<AttachedTo>(world, K::MODIFIERS),
            id::<K::Other>(world, K::HAS_OTHER),
            id::<Rider>(world, K::RIDES),
        ];
        let with = id::<K::Global>(world, K::FOLDERS == Folders::Opaque);
        Self(ClimbFilter { with, without }, std::marker::PhantomData)
    }
}

/// The query of a [`Source`] has registered all of those components by then.
impl<K: NodeKind> FromWorld for PlainFilter<K> {
    fn from_world(world: &mut World) -> Self {
        Self::of(world)
    }
}

/// A plain node and its plain ancestors, nearest first, with their local transforms.
pub type PlainLine<'a, K> =
    SmallVec<[(Entity, &'a <K as bevy_orrery_propagate::Propagate>::Local); 32]>;

/// Fills `line` for `node`. Returns false if it is not plain.
#[inline]
pub(super) fn climb<'a, K: NodeKind>(
    climb: &Climb<'a, K::Local>,
    filter: &PlainFilter<K>,
    node: Entity,
    line: &mut PlainLine<'a, K>,
) -> bool {
    climb.run(node, &filter.0, |entity, local| {
        // Floyd's test: on a cycle, some entity is also the one half as far along.
        let is_new = line.get(line.len() / 2).is_none_or(|it| it.0 != entity);
        line.push((entity, local));
        is_new
    })
}

/// The very value that a pass computes for `node`, if it is plain.
#[inline]
pub(crate) fn global<K: NodeKind>(
    source: &(impl Source<K> + ?Sized),
    node: Entity,
) -> Option<K::Global> {
    let mut line = PlainLine::<K>::new();
    source.plain_line(node, &mut line).then_some(())?;
    let (root, below) = line.split_last()?;
    Some(below.iter().rfold(K::root(root.1), |above, it| K::compose(&above, it.1)))
}

/// The pose of the first of `line` within the parent of its last.
#[inline(always)]
pub(crate) fn pose<K: NodeKind>(line: &[(Entity, &K::Local)]) -> Pose {
    let Some((top, below)) = line.split_last() else { return Pose::IDENTITY };
    let top = K::widen(top.1);
    let mut pose = Pose { affine: top.affine(), signs: DVec3::ONE.copysign(top.scale) };
    for (_, local) in below.iter().rev() {
        let local = K::widen(local);
        pose = Pose {
            affine: pose.affine * local.affine(),
            signs: pose.signs * DVec3::ONE.copysign(local.scale),
        };
    }
    pose
}

/// The poses of two spaces of `node` within their last common ancestor, if all of them are plain.
#[inline]
pub(super) fn branches<K: NodeKind>(
    source: &(impl Source<K> + ?Sized),
    node: Entity,
    [from, to]: [Space; 2],
) -> Option<[DAffine3; 2]> {
    let (mut first, mut second) = (PlainLine::<K>::new(), PlainLine::<K>::new());
    let (from, to) =
        (line_of(source, node, from, &mut first)?, line_of(source, node, to, &mut second)?);
    let shared = from.iter().rev().zip(to.iter().rev()).take_while(|(a, b)| a.0 == b.0).count();
    Some([
        pose::<K>(&from[..from.len() - shared]).affine,
        pose::<K>(&to[..to.len() - shared]).affine,
    ])
}

#[inline(always)]
fn line_of<'a, 'l, K: NodeKind>(
    source: &'a (impl Source<K> + ?Sized),
    node: Entity,
    space: Space,
    line: &'l mut PlainLine<'a, K>,
) -> Option<&'l [(Entity, &'a K::Local)]> {
    let (start, skipped) = match space {
        Space::Own => (node, 0),
        Space::Parent => (node, 1),
        Space::Of(other) => (other, 0),
        Space::World => return Some(&[]),
    };
    source.plain_line(start, line).then(|| &line[skipped..])
}
