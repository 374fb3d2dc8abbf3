//! Follows joints, skins and morph weights.

use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_orrery_ecs::{Unfiltered, Watched, changed, read_removals, reader};
use bevy_orrery_propagate::internals::Moves;
use bevy_orrery_transform::{GlobalTransform, Transform};
use glam::Affine3A;

use crate::SceneIndex;
use crate::deform::{DeformedBy, Drivers, DriversData, MorphWeights, Skin};
use crate::index::Rigs;

#[derive(SystemParam)]
pub(crate) struct RigChanges<'w, 's> {
    poses: Watched<'w, 's, GlobalTransform, (With<Transform>, Unfiltered)>,
    pass: Moves<'w, 's, Transform>,
    skins: Watched<'w, 's, Skin>,
    weights: Watched<'w, 's, MorphWeights>,
    sources: Watched<'w, 's, DeformedBy>,
    drivers: Query<'w, 's, DriversData<'static>, Unfiltered>,
    lost_poses: RemovedComponents<'w, 's, GlobalTransform>,
    lost_locals: RemovedComponents<'w, 's, Transform>,
    lost_skins: RemovedComponents<'w, 's, Skin>,
    lost_weights: RemovedComponents<'w, 's, MorphWeights>,
    lost_sources: RemovedComponents<'w, 's, DeformedBy>,
    entities: &'w Entities,
}

impl RigChanges<'_, '_> {
    pub(super) fn follow(&mut self, index: &mut SceneIndex) {
        let deformations = &mut index.deformations;
        if deformations.is_empty() {
            self.lost_poses.clear();
            self.lost_locals.clear();
            self.lost_skins.clear();
            self.lost_weights.clear();
            return self.lost_sources.clear();
        }
        let most = deformations.most_notes();
        let moved = self.pass.up_to(&self.poses, most);
        let mut note = |entity| deformations.note(entity);
        let is_known = read_removals(&mut self.lost_poses, &mut note)
            & read_removals(&mut self.lost_locals, &mut note)
            & read_removals(&mut self.lost_skins, &mut note)
            & read_removals(&mut self.lost_weights, &mut note)
            & read_removals(&mut self.lost_sources, &mut note);
        if is_known && moved.len() <= most {
            moved.into_iter().for_each(|(entity, _)| note(entity));
            changed(&self.skins).into_iter().for_each(|(entity, _)| note(entity));
            changed(&self.weights).into_iter().for_each(|(entity, _)| note(entity));
            changed(&self.sources).into_iter().for_each(|(entity, _)| note(entity));
        } else {
            deformations.note_all();
        }
        let drivers = &self.drivers;
        match reader(&self.poses, self.entities) {
            Some(poses) => index.deform(&Columns { poses, drivers }),
            None => {
                let poses = |entity| Some(self.poses.get(entity).ok()?.1.into_inner());
                index.deform(&Columns { poses, drivers });
            }
        }
    }
}

struct Columns<'a, 'w, 's, F> {
    poses: F,
    drivers: &'a Query<'w, 's, DriversData<'static>, Unfiltered>,
}

impl<'a, F: Fn(Entity) -> Option<&'a GlobalTransform> + Sync> Rigs for Columns<'a, '_, '_, F> {
    #[inline]
    fn pose_of(&self, entity: Entity) -> Option<Affine3A> {
        (self.poses)(entity).map(GlobalTransform::affine)
    }

    fn drivers_on(&self, entity: Entity) -> Drivers<'_> {
        self.drivers.get(entity).map(Drivers::new).unwrap_or_default()
    }
}
