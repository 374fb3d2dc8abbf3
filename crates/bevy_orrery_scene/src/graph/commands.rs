//! The edits of the scene, from an ordinary system.

use bevy_ecs::prelude::*;
use bevy_orrery_transform::GlobalTransform;
use bevy_orrery_transform::internals::Sealed;
use glam::{Quat, Vec3};

use super::edits::take_out;
use super::{NodePath, SceneEdits};
use crate::{Shared, View};

/// [`SceneEdits`] on `Commands`. Failures go to Bevy's error handler.
pub trait SceneCommands: Sealed {
    /// See [`SceneEdits::share`]. The reference can be used at once.
    fn share(&mut self, root: Entity) -> Shared;

    /// See [`SceneEdits::set_use`].
    fn set_use(&mut self, node: Entity, shared: &Shared);

    /// See [`SceneEdits::unshare`].
    fn unshare(&mut self, node: Entity);

    /// See [`SceneEdits::set_occurrence_transform`].
    fn set_occurrence_transform(&mut self, path: impl Into<NodePath>, pose: GlobalTransform);

    /// See [`SceneEdits::translate_occurrence`].
    fn translate_occurrence(&mut self, path: impl Into<NodePath>, offset: Vec3);

    /// See [`SceneEdits::rotate_occurrence`].
    fn rotate_occurrence(&mut self, path: impl Into<NodePath>, pivot: Vec3, rotation: Quat);

    /// See [`SceneEdits::set_view`].
    fn set_view(&mut self, camera: impl Into<NodePath>, view: &View);
}

impl SceneCommands for Commands<'_, '_> {
    fn share(&mut self, root: Entity) -> Shared {
        let shared = Shared::promised(root);
        let kept = shared.clone();
        self.queue(move |world: &mut World| take_out(world, root, |marker| marker.adopt(&kept)));
        shared
    }

    fn set_use(&mut self, node: Entity, shared: &Shared) {
        let shared = shared.clone();
        self.queue(move |world: &mut World| world.set_use(node, &shared));
    }

    fn unshare(&mut self, node: Entity) {
        self.queue(move |world: &mut World| world.unshare(node).map(drop));
    }

    fn set_occurrence_transform(&mut self, path: impl Into<NodePath>, pose: GlobalTransform) {
        let path = path.into();
        self.queue(move |world: &mut World| world.set_occurrence_transform(path, pose));
    }

    fn translate_occurrence(&mut self, path: impl Into<NodePath>, offset: Vec3) {
        let path = path.into();
        self.queue(move |world: &mut World| world.translate_occurrence(path, offset));
    }

    fn rotate_occurrence(&mut self, path: impl Into<NodePath>, pivot: Vec3, rotation: Quat) {
        let path = path.into();
        self.queue(move |world: &mut World| world.rotate_occurrence(path, pivot, rotation));
    }

    fn set_view(&mut self, camera: impl Into<NodePath>, view: &View) {
        let (path, view) = (camera.into(), *view);
        self.queue(move |world: &mut World| world.set_view(path, &view));
    }
}
