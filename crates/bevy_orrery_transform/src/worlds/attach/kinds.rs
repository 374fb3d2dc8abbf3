//! An attachment concerns each kind of transform that a node has.

use std::any::Any;

use bevy_ecs::prelude::*;

use crate::worlds::Rider;
use crate::worlds::mover::{Move, Mover, apply};
use crate::{NodeError, Transform, Transform2d, Transform64};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Kinds {
    pub single: bool,
    pub double: bool,
    planar: bool,
}

impl Kinds {
    pub const NONE: Self = Self { single: false, double: false, planar: false };

    pub fn of(node: EntityRef) -> Self {
        Self {
            single: node.contains::<Transform>(),
            double: node.contains::<Transform64>(),
            planar: node.contains::<Transform2d>(),
        }
    }

    /// Those that count from the node's target. One that rides on its own f64 pose stays with that.
    pub fn moved(node: EntityRef) -> Self {
        let all = Self::of(node);
        Self { single: all.single && !(all.double && node.contains::<Rider>()), ..all }
    }

    pub fn meets(self, other: Self) -> bool {
        self.single && other.single || self.double && other.double || self.planar && other.planar
    }
}

/// Plans changes of target.
pub(super) struct AllKinds<'w> {
    world: &'w World,
    single: Mover<'w, Transform>,
    double: Mover<'w, Transform64>,
    planar: Mover<'w, Transform2d>,
}

/// What to write to one node, for each kind.
pub(crate) struct Moves {
    pub single: Option<Move<Transform>>,
    double: Option<Move<Transform64>>,
    planar: Option<Move<Transform2d>>,
}

impl<'w> AllKinds<'w> {
    pub fn new(world: &'w World) -> Self {
        Self {
            world,
            single: Mover::new(world),
            double: Mover::new(world),
            planar: Mover::new(world),
        }
    }

    /// Whether an f32 node is to ride even if it was not carried before.
    pub fn boarding(mut self, boards: bool) -> Self {
        self.single.boards = boards;
        self
    }

    pub fn plan(&mut self, node: Entity, parent: Option<Entity>) -> Result<Moves, NodeError> {
        let kinds =
            Kinds::moved(self.world.get_entity(node).map_err(|_| NodeError::Missing(node))?);
        if kinds == Kinds::NONE {
            return Err(NodeError::NotANode(node));
        }
        Ok(Moves {
            single: if kinds.single { self.single.plan(node, parent)? } else { None },
            double: if kinds.double { self.double.plan(node, parent)? } else { None },
            planar: if kinds.planar { self.planar.plan(node, parent)? } else { None },
        })
    }
}

impl Moves {
    /// That of the local transform `L`.
    pub fn get<L: Component>(&self) -> Option<&Move<L>> {
        let all: [&dyn Any; 3] = [&self.single, &self.double, &self.planar];
        all.into_iter().find_map(<dyn Any>::downcast_ref::<Option<Move<L>>>)?.as_ref()
    }

    pub fn apply(self, node: &mut EntityWorldMut) {
        self.single.into_iter().for_each(|planned| apply::<Transform>(node, planned));
        self.double.into_iter().for_each(|planned| apply::<Transform64>(node, planned));
        self.planar.into_iter().for_each(|planned| apply::<Transform2d>(node, planned));
    }
}
