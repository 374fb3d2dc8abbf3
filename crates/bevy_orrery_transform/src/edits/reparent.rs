//! Gives nodes another parent without moving them.

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;

use super::target::write_to;
use super::{Draft, NodeMut};
use crate::spaces::{Member, Pose};
use crate::tree::queue_to_leave;
use crate::{NodeError, NodeKind};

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
        let (above, mut known, mut seen) =
            (lineage.pose(), EntityHashMap::default(), EntityHashSet::default());
        let (mut movers, mut locals) = (Vec::new(), Vec::new());
        for &node in nodes.iter().filter(|&&node| seen.insert(node)) {
            if let Some(parent) = parent.filter(|_| forbidden.contains(&node)) {
                return Err(NodeError::WouldCycle { node, parent });
            }
            let member = self.member(node)?;
            let mut draft = Draft::new(&member, self.pose_of(member.parent, &mut known)?)?;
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

    /// The pose of `entity`. `known` keeps those of its ancestors, so that each is read once;
    /// `None` there marks the climb in progress.
    fn pose_of(
        &self,
        entity: Option<Entity>,
        known: &mut EntityHashMap<Option<Pose>>,
    ) -> Result<Pose, NodeError> {
        let (mut climbed, mut next, mut pose) = (Vec::<Member<K>>::new(), entity, Pose::IDENTITY);
        while let Some(member) = next.and_then(|entity| self.member(entity).ok()) {
            if let Some(&found) = known.get(&member.entity) {
                pose = found.ok_or(NodeError::Cycle(member.entity))?;
                break;
            }
            known.insert(member.entity, None);
            next = member.parent;
            climbed.push(member.placed()?);
        }
        for member in climbed.iter().rev() {
            pose = pose.then(member);
            known.insert(member.entity, Some(pose));
        }
        Ok(pose)
    }
}
