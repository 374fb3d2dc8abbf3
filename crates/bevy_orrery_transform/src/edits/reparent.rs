//! Gives nodes another parent without moving them.

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;

use super::target::write_to;
use super::{Draft, NodeMut};
use crate::spaces::{Member, Pose};
use crate::tree::queue_to_leave;
use crate::{NodeError, NodeKind};

/// Marks the top of a shared subtree. The poses at and below it are not in the world, but in a space
/// that is shown in any number of places.
#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub struct OwnSpace;

/// An entity's pose, and the top of the space that it is in, unless that is the world.
type Footing = (Pose, Option<Entity>);

impl<K: NodeKind> NodeMut<'_, '_, K> {
    /// Makes the node the last child of `parent`, and keeps its pose in the world.
    pub fn reparent_in_place(&mut self, parent: Entity) -> Result<(), NodeError> {
        self.relink(&[self.node], Some(parent))
    }

    /// Makes the node a root, and keeps its pose in the world.
    pub fn detach_in_place(&mut self) -> Result<(), NodeError> {
        self.relink(&[self.node], None)
    }

    /// Makes `nodes` the last children of this entity, and keeps their poses in the world. All
    /// move or none does, in linear time.
    pub fn adopt_in_place(&mut self, nodes: &[Entity]) -> Result<(), NodeError> {
        self.relink(nodes, Some(self.node))
    }

    /// Makes roots of this entity's children, and keeps their poses in the world. All move or none
    /// does, in linear time.
    pub fn detach_children_in_place(&mut self) -> Result<(), NodeError> {
        let (world, parent) = (self.target.world(), self.node);
        let listed = world.get::<Children>(parent).into_iter().flatten().copied();
        let children: Vec<_> =
            listed.filter(|&child| world.get(child) == Some(&ChildOf(parent))).collect();
        self.relink(&children, None)
    }

    fn relink(&mut self, nodes: &[Entity], parent: Option<Entity>) -> Result<(), NodeError> {
        let lineage = self.lineage(parent)?;
        let forbidden: EntityHashSet = lineage.0.iter().map(|member| member.entity).collect();
        let (mut known, mut seen) = (EntityHashMap::default(), EntityHashSet::default());
        let (above, space) = self.footing_of(parent, &mut known)?;
        let (mut movers, mut locals) = (Vec::new(), Vec::new());
        for &node in nodes.iter().filter(|&&node| seen.insert(node)) {
            if let Some(parent) = parent.filter(|_| forbidden.contains(&node)) {
                return Err(NodeError::WouldCycle { node, parent });
            }
            let member = self.member(node)?;
            let (old_above, old_space) = self.footing_of(member.parent, &mut known)?;
            if let Some(root) =
                space.or(old_space).filter(|_| space != old_space && !self.has_own_space(node))
            {
                return Err(NodeError::CrossesSharedSubtree { node, root });
            }
            let mut draft = Draft::new(&member, old_above)?;
            if member.parent != parent {
                draft.change_parent(parent, above)?;
                locals.push(draft.check::<EntityWorldMut>()?);
                movers.push(node);
            }
        }
        self.target.world_scope(|world| {
            queue_to_leave(world, &movers);
            for (node, local) in movers.into_iter().zip(locals) {
                // An observer of an earlier step may have despawned it.
                let Ok(mut node) = world.get_entity_mut(node) else { continue };
                write_to::<K>(&mut node, local);
                match parent {
                    _ if node.is_despawned() => {}
                    Some(parent) => _ = node.insert(ChildOf(parent)),
                    None => _ = node.remove::<ChildOf>(),
                }
            }
        });
        Ok(())
    }

    fn has_own_space(&self, entity: Entity) -> bool {
        self.target.world().get::<OwnSpace>(entity).is_some()
    }

    /// `known` keeps the footings of the ancestors, so that each is read once; `None` there marks
    /// the climb in progress.
    fn footing_of(
        &self,
        entity: Option<Entity>,
        known: &mut EntityHashMap<Option<Footing>>,
    ) -> Result<Footing, NodeError> {
        let (mut climbed, mut next) = (Vec::<Member<K>>::new(), entity);
        let (mut pose, mut space) = (Pose::IDENTITY, None);
        while let Some(member) = next.and_then(|entity| self.member(entity).ok()) {
            if let Some(&found) = known.get(&member.entity) {
                (pose, space) = found.ok_or(NodeError::Cycle(member.entity))?;
                break;
            }
            known.insert(member.entity, None);
            next = member.parent;
            climbed.push(member.placed()?);
        }
        for member in climbed.iter().rev() {
            pose = pose.then(member);
            space = Some(member.entity).filter(|&entity| self.has_own_space(entity)).or(space);
            known.insert(member.entity, Some((pose, space)));
        }
        Ok((pose, space))
    }
}
