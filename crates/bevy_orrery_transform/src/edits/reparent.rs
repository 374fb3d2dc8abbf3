//! Gives nodes another parent without moving them.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;

use super::in_place::{Move, Mover};
use super::{AllKinds, Moves, NodeMut, OwnSpace, Spaces};
use crate::attach::AttachedTo;
use crate::spaces::Source;
use crate::tree::{line, queue_to_leave};
use crate::{NodeError, NodeKind, Walks, WorldPoses};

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
        let world = self.target.world();
        // Our own kinds share their links, so a node keeps its place in each that it has.
        if K::MODIFIERS {
            let mut all = AllKinds::new(world);
            let moves = plan::<K, _>(world, nodes, parent, |node, to| all.plan(node, to))?;
            self.target.world_scope(|world| link(world, moves, parent, Moves::apply));
        } else {
            let mut mover = Mover::<K>::new(world);
            let moves = plan::<K, _>(world, nodes, parent, |node, to| mover.plan(node, to))?;
            let apply = |planned: Option<Move<K>>, node: &mut EntityWorldMut| {
                planned.into_iter().for_each(|it| it.apply(node))
            };
            self.target.world_scope(|world| link(world, moves, parent, apply));
        }
        Ok(())
    }
}

/// Checks the move of `nodes` to `parent`. Returns those that have another now, with what `keep_in_place`
/// plans for them.
fn plan<K: NodeKind, M>(
    world: &World,
    nodes: &[Entity],
    parent: Option<Entity>,
    mut keep_in_place: impl FnMut(Entity, Option<Entity>) -> Result<M, NodeError>,
) -> Result<(Vec<Entity>, Vec<M>), NodeError> {
    let mut waiting: EntityHashSet = nodes.iter().copied().collect();
    parent.map_or(Ok(()), |parent| check_no_cycle::<K>(world, &waiting, parent))?;
    let mut spaces = Spaces::new(world);
    let space = spaces.of(parent)?;
    let (mut movers, mut moves) = (Vec::new(), Vec::new());
    for &node in nodes.iter().filter(|&node| waiting.remove(node)) {
        let entity = world.get_entity(node).map_err(|_| NodeError::Missing(node))?;
        let old_parent = entity.get().map(ChildOf::parent);
        let old_space = spaces.of(old_parent)?;
        if let Some(root) =
            space.or(old_space).filter(|_| space != old_space && !entity.contains::<OwnSpace>())
        {
            return Err(NodeError::CrossesSharedSubtree { node, root });
        }
        // A node that is attached only gets another owner.
        let planned = keep_in_place(node, AttachedTo::target_of::<K>(entity).or(parent))?;
        if old_parent != parent {
            movers.push(node);
            moves.push(planned);
        }
    }
    Ok((movers, moves))
}

fn link<M>(
    world: &mut World,
    (movers, moves): (Vec<Entity>, Vec<M>),
    parent: Option<Entity>,
    apply: impl Fn(M, &mut EntityWorldMut),
) {
    queue_to_leave(world, &movers);
    for (node, planned) in movers.into_iter().zip(moves) {
        // An observer of an earlier step may have despawned it.
        let Ok(mut node) = world.get_entity_mut(node) else { continue };
        apply(planned, &mut node);
        match parent {
            _ if node.is_despawned() => {}
            Some(parent) => _ = node.insert(ChildOf(parent)),
            None => _ = node.remove::<ChildOf>(),
        }
    }
}

/// A node can go below nothing that it owns, and follow nothing that follows it.
fn check_no_cycle<K: NodeKind>(
    world: &World,
    nodes: &EntityHashSet,
    parent: Entity,
) -> Result<(), NodeError> {
    let is_attached = |node| AttachedTo::target_of::<K>(world.entity(node)).is_some();
    let leaders = line(parent, |entity| WorldPoses::<K>::new(world).transform_parent(entity))?;
    let leader = leaders.into_iter().find(|&node| nodes.contains(&node) && !is_attached(node));
    let owner = world.ancestors(parent)?.chain([parent]).find(|node| nodes.contains(node));
    owner.or(leader).map_or(Ok(()), |node| Err(NodeError::WouldCycle { node, parent }))
}
