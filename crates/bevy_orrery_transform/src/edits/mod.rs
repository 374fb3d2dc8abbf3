//! Checked edits of a node's pose and parent.

mod all_kinds;
mod ancestry;
mod authored;
mod draft;
mod extension;
mod in_place;
mod moves;
mod offset;
mod reparent;
mod rest;
mod snapshot;
mod target;

use std::marker::PhantomData;

use bevy_ecs::prelude::*;

use crate::spaces::plain::{self, PlainLine};
use crate::spaces::{Lineage, Member};
use crate::{NodeError, NodeKind, PosesMut, Transform};
pub(crate) use all_kinds::{AllKinds, Moves};
pub use ancestry::OwnSpace;
pub(crate) use ancestry::{Ancestry, Spaces};
pub(crate) use draft::Checked;
use draft::Draft;
pub use extension::{NodeCommands, NodeEdits, WorldNodes};
pub(crate) use offset::clear_offset;
pub use rest::RestPose;
use target::Target;
pub(crate) use target::write_to;

/// Edits one node of the kind `K`.
///
/// For the usual kind the same methods are on `EntityWorldMut` and `EntityCommands`. For another,
/// write `entity.as_kind::<Transform2d>()`. In a system, [`PosesMut::node_mut`] gives one with the
/// edits that change only the local transform.
///
/// Each edit works from the present local transforms, never from the last pass. It writes the
/// local transform, and adds or removes [`Shear`](crate::Shear); the next pass writes the global
/// one. An edit that fails changes nothing.
pub struct NodeMut<'a, 'w, K = Transform, T = EntityWorldMut<'w>> {
    pub(crate) target: &'a mut T,
    pub(crate) node: Entity,
    kind: PhantomData<(K, &'w ())>,
}

impl<'a, 'w, K: NodeKind> NodeMut<'a, 'w, K> {
    /// Edits `entity`.
    pub fn new(entity: &'a mut EntityWorldMut<'w>) -> Self {
        Self { node: entity.id(), target: entity, kind: PhantomData }
    }
}

impl<'w, K: NodeKind> PosesMut<'w, '_, K> {
    /// The edits that set and move `node` in any space. A read sees each at once.
    ///
    /// A node keeps the [`Shear`](crate::Shear) that it has. Where an uneven scale above it calls
    /// for another, `look_at` turns it within its parent, which aims as exactly, and the other
    /// edits fail with [`NodeError::WouldShear`].
    ///
    /// ```
    /// # use bevy_ecs::prelude::*;
    /// # use bevy_orrery_transform::prelude::*;
    /// # #[derive(Component)] struct Gun { target: Vec3, muzzle: Entity }
    /// fn aim(guns: Query<(Entity, &Gun)>, mut poses: PosesMut) -> Result {
    ///     for (node, gun) in &guns {
    ///         poses.node_mut(node).look_at(gun.target, Vec3::Y)?;
    ///         let muzzle = poses.current_global_transform(gun.muzzle)?;
    ///         println!("fired from {} along {}", muzzle.translation(), muzzle.forward());
    ///     }
    ///     Ok(())
    /// }
    /// # Schedule::default().add_systems(aim).run(&mut World::new());
    /// ```
    pub fn node_mut(&mut self, node: Entity) -> NodeMut<'_, 'w, K, Self> {
        NodeMut { target: self, node, kind: PhantomData }
    }
}

impl<K: NodeKind, T: Target<K>> NodeMut<'_, '_, K, T> {
    /// The node's pose in the world. It equals what the next pass gives.
    pub fn current_global_transform(&self) -> Result<K::Global, NodeError> {
        Lineage::global_of(&*self.target, self.node)
    }

    fn lineage(&self, entity: Option<Entity>) -> Result<Lineage<K>, NodeError> {
        Lineage::of(&*self.target, entity)
    }

    fn member(&self, entity: Entity) -> Result<Member<K>, NodeError> {
        self.target.member(entity).ok_or(NodeError::Missing(entity))
    }

    #[inline(always)]
    fn draft(&self) -> Result<Draft<K>, NodeError> {
        let mut line = PlainLine::<K>::new();
        if self.target.plain_line(self.node, &mut line) {
            let member = Member::plain(line[0], line.get(1).map(|it| it.0));
            return Draft::new(&member, plain::pose::<K>(&line[1..]));
        }
        self.draft_by_lineage()
    }

    fn draft_by_lineage(&self) -> Result<Draft<K>, NodeError> {
        let mut lineage = self.lineage(Some(self.node))?;
        let member = lineage.0.pop().ok_or(NodeError::Missing(self.node))?;
        Draft::new(&member, lineage.pose())
    }

    fn commit(&mut self, draft: &Draft<K>) -> Result<(), NodeError> {
        self.target.write(self.node, draft.check::<T>()?)
    }

    /// Like `commit`, but a node that can ride keeps a translation that is too long for f32 in f64.
    fn commit_far(&mut self, draft: &mut Draft<K>) -> Result<(), NodeError> {
        if draft.rides && draft.has_moved() {
            draft.check::<T>()?;
            draft.local.translation -= self.target.take_excess(draft.local.translation);
        }
        self.commit(draft)
    }
}
