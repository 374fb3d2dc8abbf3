//! A ray, and which of its hits count.

use bevy_orrery_transform::Ray;

use crate::{NodePath, View};

/// A ray in the world with limits and a filter, for [`SceneIndex::cast`](crate::index::SceneIndex::cast).
///
/// ```
/// # use bevy_ecs::world::World;
/// # use bevy_orrery_scene::{RayCast, prelude::*};
/// # use bevy_orrery_transform::prelude::*;
/// # let mut world = World::new();
/// # world.spawn(Shape::Sphere { radius: 1.0 });
/// # let index = update_scene(&mut world);
/// let hit = index.pick(Ray::new(Vec3::new(0.3, 0.2, 5.0), Vec3::NEG_Z))?.unwrap();
/// let bounced = Ray::new(hit.point, Vec3::NEG_Z.reflect(hit.normal));
/// assert_eq!(index.cast(RayCast::new(bounced).with_near(1e-4))?, None);
/// # Ok::<(), SceneError>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct RayCast<'a> {
    pub(in crate::index) ray: Ray,
    pub(in crate::index) near: f32,
    pub(in crate::index) far: f32,
    pub(in crate::index) back_faces: bool,
    pub(in crate::index) filter: Option<&'a dyn Fn(&NodePath) -> bool>,
    pub(in crate::index) view: Option<&'a View>,
}

impl<'a> RayCast<'a> {
    /// All hits of `ray` count, on either side of a face.
    pub const fn new(ray: Ray) -> Self {
        Self { ray, near: 0.0, far: f32::INFINITY, back_faces: true, filter: None, view: None }
    }

    /// Surfaces nearer than this to the ray's origin are passed through. It is in the world's units,
    /// whatever the length of the ray's direction.
    pub const fn with_near(self, near: f32) -> Self {
        Self { near, ..self }
    }

    /// Surfaces farther than this from the ray's origin are not reached.
    pub const fn with_far(self, far: f32) -> Self {
        Self { far, ..self }
    }

    /// Whether the back of a face is hit, or passed through. A shape's material has no say in it.
    pub const fn with_back_faces(self, back_faces: bool) -> Self {
        Self { back_faces, ..self }
    }

    /// Only the occurrences that `filter` accepts are hit.
    pub const fn with_filter(self, filter: &'a dyn Fn(&NodePath) -> bool) -> Self {
        Self { filter: Some(filter), ..self }
    }

    /// The levels of detail that `view` draws are hit, and not the finest.
    pub const fn with_view(self, view: &'a View) -> Self {
        Self { view: Some(view), ..self }
    }
}

impl std::fmt::Debug for RayCast<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("RayCast")
            .field("ray", &self.ray)
            .field("limits", &(self.near..=self.far))
            .field("back_faces", &self.back_faces)
            .finish_non_exhaustive()
    }
}
