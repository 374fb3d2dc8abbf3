//! The one door through which the scene is edited.

use anyhow::{Result, bail};
use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;

use super::history::NodeState;
use super::{Document, Summary};

fn show(world: &mut World, node: Entity, visibility: Visibility) -> Result<()> {
    world.entity_mut(node).insert(visibility);
    Ok(())
}

/// Turns an occurrence in the world. About its own origin, not even rounding changes its
/// translation, which would count as an edit of that.
pub fn turn(world: &mut World, path: &NodePath, pivot: Vec3, rotation: Quat) -> Result<()> {
    if path.uses().is_empty() && world.occurrence_transform(path)?.translation() == pivot {
        return Ok(world.entity_mut(path.node()).rotate(rotation, Space::World)?);
    }
    Ok(world.rotate_occurrence(path, pivot, rotation)?)
}

impl Document {
    /// Runs `change`, which may edit `node` alone, so that it can be undone.
    pub fn edit<E: Into<anyhow::Error>>(
        &mut self,
        node: Entity,
        change: impl FnOnce(&mut World) -> Result<(), E>,
    ) -> Result<()> {
        self.edit_from(vec![NodeState::of(&self.world, node)], change)
    }

    /// Runs `change` on each of the selection's movers, as one edit.
    pub fn move_selection<E: Into<anyhow::Error>>(
        &mut self,
        change: impl Fn(&mut World, &NodePath) -> Result<(), E>,
    ) -> Result<()> {
        self.edit_each(&self.selected.clone().movers, change)
    }

    fn edit_each<E: Into<anyhow::Error>>(
        &mut self,
        paths: &[NodePath],
        change: impl Fn(&mut World, &NodePath) -> Result<(), E>,
    ) -> Result<()> {
        let before = paths.iter().map(|path| NodeState::of(&self.world, path.node())).collect();
        self.edit_from(before, |world| paths.iter().try_for_each(|path| change(world, path)))
    }

    /// If `change` fails, the nodes are put back as they were `before`.
    fn edit_from<E: Into<anyhow::Error>>(
        &mut self,
        before: Vec<NodeState>,
        change: impl FnOnce(&mut World) -> Result<(), E>,
    ) -> Result<()> {
        if let Err(error) = change(&mut self.world) {
            before.iter().for_each(|state| _ = state.swap_in(&mut self.world));
            self.is_posed = false;
            return Err(self.explain(error.into()));
        }
        self.edited(&before)?;
        self.history.record(before, &self.world);
        Ok(())
    }

    pub fn undo(&mut self) -> Result<()> {
        let before = self.history.undo(&mut self.world);
        self.stepped(&before)
    }

    pub fn redo(&mut self) -> Result<()> {
        let before = self.history.redo(&mut self.world);
        self.stepped(&before)
    }

    fn stepped(&mut self, before: &[NodeState]) -> Result<()> {
        self.is_posed = false;
        self.edited(before)
    }

    /// Gives `node` the pose that the file did, also in the parts where a clip hides an edit.
    pub fn reset(&mut self, node: Entity) -> Result<()> {
        self.edit(node, |world| world.entity_mut(node).reset_transform())
    }

    pub fn toggle_hidden(&mut self, node: Entity) -> Result<()> {
        let other = self.other_visibility(node);
        self.edit(node, |world| show(world, node, other))
    }

    /// Hides the whole selection, or shows it if its last node is hidden.
    pub fn toggle_selection_hidden(&mut self) -> Result<()> {
        let Some(last) = self.selected.tops.last() else { return Ok(()) };
        let other = self.other_visibility(last.node());
        self.edit_each(&self.selected.clone().tops, |world, top| show(world, top.node(), other))
    }

    fn other_visibility(&self, node: Entity) -> Visibility {
        if self.is_hidden(node) { Visibility::Inherited } else { Visibility::Hidden }
    }

    pub fn is_hidden(&self, node: Entity) -> bool {
        self.world.get(node) == Some(&Visibility::Hidden)
    }

    /// Puts `path` below `parent`, or at the top of the scene, and keeps its pose in the world.
    pub fn reparent(&mut self, path: &NodePath, parent: Option<&NodePath>) -> Result<()> {
        let node = path.node();
        if path.uses() != parent.map_or(&[][..], NodePath::uses) {
            bail!(
                "\"{}\" cannot enter or leave a shared subtree, which its other uses show too",
                self.name_of(node)
            );
        }
        let before = NodeState::of(&self.world, node).with_position(&self.world);
        // A node that leaves the player's rig would stand still, though the file's clips name it.
        let leaves_rig =
            self.is_in_rig(node) && !parent.is_some_and(|it| self.is_in_rig(it.node()));
        let player = self.player.filter(|&player| leaves_rig && player != node);
        self.edit_from(vec![before], |world| {
            let mut entity = world.entity_mut(node);
            match parent {
                Some(parent) => entity.reparent_in_place(parent.node())?,
                None => entity.detach_in_place()?,
            }
            if let Some(player) = player {
                entity.insert(PlayedBy(player));
            }
            anyhow::Ok(())
        })
    }

    fn is_in_rig(&self, node: Entity) -> bool {
        let mut line = self.world.ancestors(node).into_iter().flatten().chain([node]);
        line.any(|it| Some(it) == self.player || self.world.get::<PlayedBy>(it).is_some())
    }

    fn edited(&mut self, before: &[NodeState]) -> Result<()> {
        if !before.is_empty() {
            self.set_playing(false);
        }
        if before.iter().any(|state| state.was_rearranged(&self.world)) {
            self.revision += 1;
            self.summary = Summary::of(&mut self.world)?;
            self.change_selection(|_| {});
        }
        Ok(())
    }

    /// Puts names in place of the entity ids in a refusal.
    fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        let fault = match error.downcast_ref() {
            Some(&SceneError::Node(fault)) => Some(fault),
            _ => error.downcast_ref().copied(),
        };
        let name = |node| self.name_of(node);
        anyhow::Error::msg(match fault {
            Some(NodeError::WouldCycle { node, parent }) => {
                format!(
                    "\"{}\" cannot go under \"{}\", which is part of it",
                    name(node),
                    name(parent)
                )
            }
            Some(NodeError::NotInvertible(node)) => {
                format!("\"{}\" has a scale of zero, so nothing can be placed in it", name(node))
            }
            Some(NodeError::NotFinite(node)) => format!("\"{}\" needs finite numbers", name(node)),
            _ => return error,
        })
    }
}
