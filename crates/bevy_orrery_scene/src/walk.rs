//! The one walk through uses of shared subtrees. Visits, bounds, picks and draw lists all visitor it.

use bevy_ecs::entity::Entity;
use glam::DAffine3;

use crate::{MAX_NESTING, NodePath, SceneError};

/// A depth-first walk over occurrences, with no recursion.
///
/// Its owner takes each `N` that waits, and adds those below that it wants. At a use it may
/// [`enter`](Self::enter): what it adds from then on lies in the shared subtree, until that has
/// nothing left. `S` is what the owner keeps for each subtree that it is in.
pub(crate) struct Walk<N, S> {
    /// The last is next.
    pub waiting: Vec<N>,
    /// The uses that lead to where it is, outermost first.
    uses: Vec<Entity>,
    here: Level<S>,
    outer: Vec<Level<S>>,
}

struct Level<S> {
    /// How many of the waiting belong to outer levels.
    floor: usize,
    world_from_subtree: DAffine3,
    state: S,
}

impl<N, S> Walk<N, S> {
    /// Starts in the subtree that `uses` lead to, or in the scene if there are none.
    pub fn new(uses: &[Entity], world_from_subtree: DAffine3, state: S) -> Self {
        let here = Level { floor: 0, world_from_subtree, state };
        Self { waiting: Vec::with_capacity(64), uses: uses.to_vec(), here, outer: Vec::new() }
    }

    #[inline]
    pub fn next(&mut self) -> Option<N> {
        while self.leave().is_some() {}
        self.waiting.pop()
    }

    /// Leaves the subtree that it is in, if that has nothing left, and returns its state.
    #[inline]
    pub fn leave(&mut self) -> Option<S> {
        if self.waiting.len() > self.here.floor {
            return None;
        }
        let outer = self.outer.pop()?;
        self.uses.pop();
        Some(std::mem::replace(&mut self.here, outer).state)
    }

    /// Goes into the subtree that `user` shows. `pose` is the use's, in the subtree that it is in.
    ///
    /// `state` gets the matrix from the inner subtree to the world, and may decline with `None`.
    /// Returns whether it went in.
    pub fn enter(
        &mut self,
        user: Entity,
        pose: &DAffine3,
        state: impl FnOnce(&DAffine3) -> Result<Option<S>, SceneError>,
    ) -> Result<bool, SceneError> {
        let world_from_subtree = self.here.world_from_subtree * *pose;
        let Some(state) = state(&world_from_subtree)? else { return Ok(false) };
        if self.uses.len() >= MAX_NESTING {
            return Err(SceneError::TooDeep);
        }
        self.uses.push(user);
        let inner = Level { floor: self.waiting.len(), world_from_subtree, state };
        self.outer.push(std::mem::replace(&mut self.here, inner));
        Ok(true)
    }

    #[inline]
    pub fn uses(&self) -> &[Entity] {
        &self.uses
    }

    /// The occurrence of `node` in the subtree that it is in.
    #[inline]
    pub fn path(&self, node: Entity) -> NodePath {
        NodePath::new(&self.uses, node)
    }

    #[inline]
    pub fn world_from_subtree(&self) -> &DAffine3 {
        &self.here.world_from_subtree
    }

    #[inline]
    pub fn state(&self) -> &S {
        &self.here.state
    }

    pub fn state_mut(&mut self) -> &mut S {
        &mut self.here.state
    }
}
