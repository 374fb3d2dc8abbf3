//! Undo and redo. Each edit changes one node, so a step is that node's state on the other side of it.

use bevy_ecs::prelude::*;
use bevy_orrery::PoseModifiers;
use bevy_orrery::prelude::*;

/// All that an edit can change of a node.
#[derive(Clone, Copy, PartialEq)]
pub struct NodeState {
    pub node: Entity,
    transform: Option<Transform>,
    modifiers: PoseModifiers,
    visibility: Option<Visibility>,
    /// The parent, and the position among its children.
    place: Option<(Entity, usize)>,
}

impl NodeState {
    pub fn of(world: &World, node: Entity) -> Self {
        let entity = world.entity(node);
        let place = entity.get::<Parent>().and_then(|link| {
            let siblings = world.get::<Children>(link.parent())?;
            Some((link.parent(), siblings.iter().position(|sibling| sibling == node)?))
        });
        let (transform, modifiers) = (entity.get().copied(), PoseModifiers::of(entity));
        Self { node, transform, modifiers, visibility: entity.get().copied(), place }
    }

    /// Whether the two differ in more than the pose.
    pub fn stands_apart_from(&self, other: &Self) -> bool {
        (self.place, self.visibility) != (other.place, other.visibility)
    }

    /// Gives the node this state, and returns the one that it had.
    fn swap_in(&self, world: &mut World) -> Self {
        fn set<C: Component>(entity: &mut EntityWorldMut, component: Option<C>) {
            match component {
                Some(component) => entity.insert(component),
                None => entity.remove::<C>(),
            };
        }
        let old = Self::of(world, self.node);
        let mut entity = world.entity_mut(self.node);
        set(&mut entity, self.transform);
        self.modifiers.write(&mut entity);
        set(&mut entity, self.visibility);
        if old.place != self.place {
            set(&mut entity, self.place.map(|(parent, _)| Parent(parent)));
            if let Some((parent, position)) = self.place {
                world.entity_mut(parent).insert_child(position, self.node);
            }
        }
        old
    }
}

#[derive(Default)]
pub struct History {
    /// Each step has a number of its own, by which the saved state is known.
    done: Vec<(u64, NodeState)>,
    undone: Vec<(u64, NodeState)>,
    steps: u64,
    saved: Option<u64>,
    /// Whether more edits of the same node belong to the last step, as those of one drag do.
    open: bool,
}

impl History {
    /// Notes that a node, which was as in `before`, has just been edited.
    pub fn record(&mut self, before: NodeState, world: &World) {
        if before == NodeState::of(world, before.node) {
            return;
        }
        self.undone.clear();
        if !(self.open && self.done.last().is_some_and(|(_, last)| last.node == before.node)) {
            self.steps += 1;
            self.done.push((self.steps, before));
        }
        self.open = true;
    }

    /// Makes the next edit a step of its own.
    pub fn close_step(&mut self) {
        self.open = false;
    }

    /// Returns the state that was replaced, if there was a step to undo.
    pub fn undo(&mut self, world: &mut World) -> Option<NodeState> {
        self.close_step();
        shift(&mut self.done, &mut self.undone, world)
    }

    /// Returns the state that was replaced, if there was a step to redo.
    pub fn redo(&mut self, world: &mut World) -> Option<NodeState> {
        self.close_step();
        shift(&mut self.undone, &mut self.done, world)
    }

    pub fn can_undo(&self) -> bool {
        !self.done.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    pub fn mark_saved(&mut self) {
        self.close_step();
        self.saved = self.last_step();
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.saved != self.last_step()
    }

    fn last_step(&self) -> Option<u64> {
        self.done.last().map(|&(number, _)| number)
    }
}

fn shift(
    from: &mut Vec<(u64, NodeState)>,
    to: &mut Vec<(u64, NodeState)>,
    world: &mut World,
) -> Option<NodeState> {
    let (number, state) = from.pop()?;
    let replaced = state.swap_in(world);
    to.push((number, replaced));
    Some(replaced)
}
