//! Undo and redo. A step is the state of the edited nodes on the other side of it.

use bevy_ecs::prelude::*;
use bevy_orrery::PoseModifiers;
use bevy_orrery::prelude::*;

/// All that an edit can change of a node. The pose is the authored one.
#[derive(Clone, PartialEq)]
pub struct NodeState {
    pub node: Entity,
    transform: Option<Transform>,
    modifiers: PoseModifiers,
    weights: Option<MorphWeights>,
    visibility: Option<Visibility>,
    parent: Option<Entity>,
    played_by: Option<Entity>,
    /// Its position among its parent's children. That takes a search, so only a reparent notes it.
    position: Option<usize>,
}

impl NodeState {
    pub fn of(world: &World, node: Entity) -> Self {
        let entity = world.entity(node);
        Self {
            node,
            transform: world.poses().authored_transform(node).ok(),
            modifiers: PoseModifiers::of(entity),
            weights: world.authored_weights(node),
            visibility: entity.get().copied(),
            parent: entity.get().map(Parent::parent),
            played_by: entity.get().map(|&PlayedBy(player)| player),
            position: None,
        }
    }

    pub fn with_position(self, world: &World) -> Self {
        let siblings = self.parent.and_then(|parent| world.get::<Children>(parent));
        Self {
            position: siblings.and_then(|all| all.iter().position(|it| it == self.node)),
            ..self
        }
    }

    /// The node's present state, in as much detail as this one.
    fn now(&self, world: &World) -> Self {
        let now = Self::of(world, self.node);
        if self.position.is_some() || self.parent != now.parent {
            now.with_position(world)
        } else {
            now
        }
    }

    /// Whether the node has changed since in more than its pose.
    pub fn was_rearranged(&self, world: &World) -> bool {
        let now = self.now(world);
        (self.parent, self.position, self.visibility) != (now.parent, now.position, now.visibility)
    }

    /// Gives the node this state, and returns the one that it had.
    pub fn swap_in(&self, world: &mut World) -> Self {
        fn set<C: Component>(entity: &mut EntityWorldMut, component: Option<C>) {
            match component {
                Some(component) => entity.insert(component),
                None => entity.remove::<C>(),
            };
        }
        let old = self.now(world);
        let mut entity = world.entity_mut(self.node);
        // Neither can fail, as the node had them.
        _ = self.transform.map(|local| entity.teleport(local));
        _ = self.weights.clone().map(|weights| entity.set_weights(weights));
        self.modifiers.write(&mut entity);
        set(&mut entity, self.visibility);
        if old.played_by != self.played_by {
            set(&mut entity, self.played_by.map(PlayedBy));
        }
        if (old.parent, old.position) != (self.parent, self.position) {
            set(&mut entity, self.parent.map(Parent));
            if let Some((parent, position)) = self.parent.zip(self.position) {
                world.entity_mut(parent).insert_child(position, self.node);
            }
        }
        old
    }
}

/// Each step has a number of its own, by which the saved state is known.
type Step = (u64, Vec<NodeState>);

#[derive(Default)]
pub struct History {
    done: Vec<Step>,
    undone: Vec<Step>,
    steps: u64,
    saved: Option<u64>,
    /// Whether more edits of the same nodes belong to the last step, as those of one drag do.
    open: bool,
}

impl History {
    /// Notes that some nodes, which were as in `before`, have just been edited.
    pub fn record(&mut self, before: Vec<NodeState>, world: &World) {
        if before.iter().all(|state| *state == state.now(world)) {
            return;
        }
        self.undone.clear();
        let goes_on =
            |(_, last): &Step| last.iter().map(|it| it.node).eq(before.iter().map(|it| it.node));
        if !(self.open && self.done.last().is_some_and(goes_on)) {
            self.steps += 1;
            self.done.push((self.steps, before));
        }
        self.open = true;
    }

    /// Makes the next edit a step of its own.
    pub fn close_step(&mut self) {
        self.open = false;
    }

    /// Returns the states that were replaced.
    pub fn undo(&mut self, world: &mut World) -> Vec<NodeState> {
        self.close_step();
        shift(&mut self.done, &mut self.undone, world)
    }

    /// Returns the states that were replaced.
    pub fn redo(&mut self, world: &mut World) -> Vec<NodeState> {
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

fn shift(from: &mut Vec<Step>, to: &mut Vec<Step>, world: &mut World) -> Vec<NodeState> {
    let Some((number, states)) = from.pop() else { return Vec::new() };
    let replaced: Vec<_> = states.iter().map(|state| state.swap_in(world)).collect();
    to.push((number, replaced.clone()));
    replaced
}
