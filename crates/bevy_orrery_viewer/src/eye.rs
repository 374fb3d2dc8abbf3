//! Where the viewer looks from: a free camera, or one of the scene's.

use anyhow::Result;
use bevy_orrery::prelude::*;

use crate::document::Document;

const FIELD_OF_VIEW: f32 = 0.7;
/// The near plane of the free camera, as a share of the distance to its pivot.
const NEAR: f32 = 1e-3;
/// How many hidden sides of faces a pick passes through.
const BACK_FACES: usize = 64;

pub struct Eye {
    pose: Transform,
    lens: Lens,
    /// The point that the free camera orbits.
    pivot: Vec3,
    /// The camera of the scene that is in use. Moving the eye leaves it, and never edits it.
    through: Option<NodePath>,
}

impl Eye {
    /// An eye whose free camera sees all of the scene, in a picture of this size.
    pub fn overlooking(document: &Document, size: Vec2, through: Option<NodePath>) -> Self {
        let mut eye = Self {
            pose: Transform::from_xyz(2.0, 1.9, 4.0).looking_at(Vec3::ZERO, Vec3::Y),
            lens: Camera::perspective(FIELD_OF_VIEW).lens,
            pivot: Vec3::ZERO,
            through: None,
        };
        if let Ok(view) = eye.view(document, size) {
            eye.frame(document, &view, false);
        }
        Self { through, ..eye }
    }

    pub fn through(&self) -> Option<&NodePath> {
        self.through.as_ref()
    }

    pub fn look_through(&mut self, camera: Option<NodePath>) {
        self.through = camera;
    }

    pub fn view(&self, document: &Document, size: Vec2) -> Result<View> {
        Ok(match &self.through {
            Some(camera) => document.world.view(camera, size)?,
            None => View::new(&Camera::new(self.lens), &self.pose.into(), size)?,
        })
    }

    /// The point that `view`, which is this eye's, orbits.
    pub fn pivot(&self, document: &Document, view: &View) -> Vec3 {
        let (pose, bounds) = (view.transform(), document.index().bounds());
        match bounds.filter(|_| self.through.is_some()) {
            Some(bounds) => {
                let ahead = (bounds.center() - pose.translation).dot(pose.forward());
                pose.translation + pose.forward() * ahead.max(bounds.size().length() / 8.0)
            }
            None => self.pivot,
        }
    }

    /// Becomes a free camera with this view and pivot, unless rounding has made them one point.
    pub fn move_to(&mut self, view: &View, pivot: Vec3) {
        let (pose, mut lens) = (view.transform(), view.lens());
        let distance = pose.translation.distance(pivot);
        if let Lens::Perspective { near, far, .. } = &mut lens {
            (*near, *far) = (distance * NEAR, None);
        }
        let is_apart = distance > pivot.abs().max_element() * 1e-5 && distance.is_finite();
        if is_apart && Camera::new(lens).check().is_ok() {
            *self = Self { pose, lens, pivot, through: None };
        }
    }

    /// Fills the view with the selection, or with the whole scene.
    pub fn frame(&mut self, document: &Document, view: &View, selection: bool) {
        let around = |center: Vec3, reach: f32| Aabb { min: center - reach, max: center + reach };
        let bounds = document.bounds(selection).or_else(|| {
            let reach = document.bounds(false).map_or(1.0, |all| all.size().length() / 16.0);
            let pose = document.world.occurrence_transform(document.selection()?).ok()?;
            Some(around(pose.translation(), reach))
        });
        let bounds = bounds.unwrap_or(around(Vec3::ZERO, 1.0));
        self.move_to(&manipulate::frame(view, &bounds), bounds.center());
    }
}

/// What the picture shows at `pixel`. A plain pick would also hit the sides that are not drawn.
pub fn seen_at(document: &Document, view: &View, pixel: Vec2) -> Option<Hit> {
    let index = document.index();
    let mut hit = index.pick_pixel(view, pixel).ok()??;
    let Ray { origin, direction } = view.window_to_ray(pixel);
    for _ in 0..BACK_FACES {
        let material = document.world.get::<Material>(hit.path.node());
        if hit.normal.dot(direction) <= 0.0 || material.is_some_and(|it| it.double_sided) {
            return Some(hit);
        }
        let step = (hit.point.distance(origin) + hit.point.length()) * 1e-5;
        hit = index.pick(Ray::new(hit.point + direction * step, direction)).ok()??;
    }
    None
}
