//! Remembers where each camera was at the last update, which is where the picture was drawn from.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_orrery_ecs::{Unfiltered, Watched, for_each_changed};
use bevy_orrery_transform::GlobalTransform;
use glam::Vec2;

use crate::view::Drawn;
use crate::{Camera, View};

/// It is apart from the index, which a program may take out of the world while it asks for a view.
#[derive(Resource, Default)]
pub struct DrawnCameras {
    update: Option<usize>,
    cameras: EntityHashMap<(Camera, GlobalTransform)>,
}

impl DrawnCameras {
    /// `uses` are the poses of the uses that lead to the camera, outermost first.
    pub(crate) fn view(
        &self,
        camera: Entity,
        uses: impl DoubleEndedIterator<Item = Option<GlobalTransform>>,
        window_size: Vec2,
    ) -> Option<Drawn> {
        let (camera, pose) = self.cameras.get(&camera)?;
        let pose = uses.rev().try_fold(*pose, |inner, outer| Some(outer? * inner))?;
        Some(View::new(camera, &pose, window_size).ok()?.as_drawn_in(self.update?))
    }
}

#[derive(SystemParam)]
pub(crate) struct Cameras<'w, 's> {
    all: Query<'w, 's, (Entity, &'static Camera, &'static GlobalTransform), Unfiltered>,
    lenses: Watched<'w, 's, Camera>,
    poses: Watched<'w, 's, GlobalTransform, (With<Camera>, Unfiltered)>,
    drawn: ResMut<'w, DrawnCameras>,
}

impl Cameras<'_, '_> {
    pub(super) fn record(&mut self, update: Option<usize>) {
        let Self { all, lenses, poses, drawn } = self;
        let is_new = std::mem::replace(&mut drawn.update, update).is_none();
        let cameras = &mut drawn.cameras;
        let entry = |(entity, &camera, &pose)| (entity, (camera, pose));
        // The entries of despawned cameras go once they are the majority.
        if is_new || cameras.len() > 2 * all.count() {
            return *cameras = all.iter().map(entry).collect();
        }
        let mut note = |entity| cameras.extend(all.get(entity).map(entry));
        for_each_changed(lenses, None, |entity, _| note(entity));
        for_each_changed(poses, None, |entity, _| note(entity));
    }
}
