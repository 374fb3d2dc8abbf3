//! A change of parent or target concerns each kind of transform that a node has.

use std::any::Any;

use bevy_ecs::prelude::*;

use super::in_place::{Move, Mover};
use crate::{NodeError, NodeKind, Transform, Transform2d, Transform64};

/// Plans changes of parent for all our own kinds.
pub(crate) struct AllKinds<'w> {
    world: &'w World,
    single: Mover<'w, Transform>,
    double: Mover<'w, Transform64>,
    planar: Mover<'w, Transform2d>,
}

/// What to write to one node, for each kind.
pub(crate) struct Moves {
    single: Option<Move<Transform>>,
    double: Option<Box<Move<Transform64>>>,
    planar: Option<Box<Move<Transform2d>>>,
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

    /// What keeps `node` in place once it follows `parent`.
    pub fn plan(&mut self, node: Entity, parent: Option<Entity>) -> Result<Moves, NodeError> {
        let entity = self.world.get_entity(node).map_err(|_| NodeError::Missing(node))?;
        let (double, planar) = (entity.contains::<Transform64>(), entity.contains::<Transform2d>());
        // Beside a `Transform64`, a `Transform` counts from that.
        let single = entity.contains::<Transform>() && !double;
        if !(single || double || planar) {
            return Err(NodeError::NotANode(node));
        }
        Ok(Moves {
            single: if single { self.single.plan(node, parent)? } else { None },
            double: if double { self.double.plan(node, parent)?.map(Box::new) } else { None },
            planar: if planar { self.planar.plan(node, parent)?.map(Box::new) } else { None },
        })
    }
}

impl Moves {
    /// That of the kind `K`.
    pub fn get<K: NodeKind>(&self) -> Option<&Move<K>> {
        let all: [Option<&dyn Any>; 3] = [
            self.single.as_ref().map(|it| it as _),
            self.double.as_deref().map(|it| it as _),
            self.planar.as_deref().map(|it| it as _),
        ];
        all.into_iter().flatten().find_map(<dyn Any>::downcast_ref)
    }

    pub fn apply(self, node: &mut EntityWorldMut) {
        self.single.into_iter().for_each(|planned| planned.apply(node));
        self.double.into_iter().for_each(|planned| planned.apply(node));
        self.planar.into_iter().for_each(|planned| planned.apply(node));
    }
}
