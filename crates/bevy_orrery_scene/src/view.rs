//! What a camera sees: projections, pixels and rays.

use bevy_orrery_transform::{GlobalTransform, Ray, Transform};
use glam::{Mat4, Vec2, Vec3, Vec4};

use crate::{Camera, Lens, SceneError, Viewport};

/// The depths that the near and the far plane project to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DepthRange {
    /// As in OpenGL and glTF.
    NegativeOneToOne,
    /// As in wgpu, Vulkan, Metal and Direct3D.
    ZeroToOne,
    /// The same, reversed: near is 1. With a floating-point depth buffer it is the most precise.
    OneToZero,
}

/// A camera with its pose and its place in a window.
///
/// *Window* pixels count from the window's top left corner, and *viewport* pixels from the
/// viewport's. In both, Y runs down, and the middle of the first pixel is (0.5, 0.5).
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// With a scale of one.
    pub(crate) pose: Transform,
    pub(crate) lens: Lens,
    pub(crate) viewport: Viewport,
    pub(crate) drawn: Option<Drawn>,
}

/// The view that a camera had at one update of the scene.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Drawn {
    update: usize,
    pose: Transform,
    lens: Lens,
    viewport: Viewport,
}

impl PartialEq for View {
    fn eq(&self, other: &Self) -> bool {
        (self.pose, self.lens, self.viewport) == (other.pose, other.lens, other.viewport)
    }
}

impl View {
    /// The view of `camera` from `pose`, in a window of this many pixels.
    pub fn new(
        camera: &Camera,
        pose: &GlobalTransform,
        window_size: Vec2,
    ) -> Result<Self, SceneError> {
        camera.check()?;
        let mut viewport =
            camera.viewport.unwrap_or(Viewport { position: Vec2::ZERO, size: window_size });
        if !(viewport.size.cmpgt(Vec2::ZERO).all()
            && (viewport.position + viewport.size).is_finite())
        {
            return Err(SceneError::BadCamera("its viewport has no area"));
        }
        if !pose.affine().is_finite() {
            return Err(SceneError::BadCamera("its pose is not finite"));
        }
        if let Some(aspect) = camera.aspect {
            let size =
                viewport.size.min(Vec2::new(viewport.size.y * aspect, viewport.size.x / aspect));
            viewport =
                Viewport { position: viewport.position + (viewport.size - size) / 2.0, size };
        }
        let pose =
            Transform::from_translation(pose.translation()).looking_to(pose.forward(), pose.up());
        Ok(Self { pose, lens: camera.lens, viewport, drawn: None })
    }

    /// A copy that is no camera's, to be changed.
    pub(crate) fn detached(&self) -> Self {
        Self { drawn: None, ..*self }
    }

    pub(crate) fn as_drawn_in(&self, update: usize) -> Drawn {
        Drawn { update, pose: self.pose, lens: self.lens, viewport: self.viewport }
    }

    /// Its camera's view at that update, if it is known.
    pub(crate) fn at_update(&self, update: usize) -> Option<Self> {
        let Drawn { pose, lens, viewport, .. } = self.drawn.filter(|it| it.update == update)?;
        Some(Self { pose, lens, viewport, drawn: None })
    }

    /// The camera's pose in the world, with a scale of one.
    pub fn transform(&self) -> Transform {
        self.pose
    }

    /// How it projects.
    pub fn lens(&self) -> Lens {
        self.lens
    }

    /// The part of the window that it fills.
    pub fn viewport(&self) -> Viewport {
        self.viewport
    }

    /// The matrix from the camera's space to clip space, where +Y is up.
    pub fn projection(&self, range: DepthRange) -> Mat4 {
        let (at_near, at_far) = match range {
            DepthRange::NegativeOneToOne => (-1.0, 1.0),
            DepthRange::ZeroToOne => (0.0, 1.0),
            DepthRange::OneToZero => (1.0, 0.0),
        };
        let (scale, span) = (self.half_size(1.0).recip(), at_far - at_near);
        // The last two columns: depth is `slope * z + offset`, over `-z` in perspective.
        let (z, w) = match self.lens {
            Lens::Perspective { near, far, .. } => {
                let offset = -span * near * far.map_or(1.0, |far| far / (far - near));
                let slope = -at_far - far.map_or(0.0, |far| span * near / (far - near));
                (Vec4::new(0.0, 0.0, slope, -1.0), Vec4::Z * offset)
            }
            Lens::Orthographic { near, far, .. } => {
                let slope = -span / (far - near);
                (Vec4::Z * slope, Vec4::new(0.0, 0.0, at_near + slope * near, 1.0))
            }
        };
        Mat4::from_cols(Vec4::X * scale.x, Vec4::Y * scale.y, z, w)
    }

    /// The matrix from the world to clip space.
    pub fn clip_from_world(&self, range: DepthRange) -> Mat4 {
        self.projection(range) * self.pose.compute_affine().inverse()
    }

    /// The viewport pixel that a point of the world falls on, which may be outside the viewport.
    /// `None` if the point is behind a perspective camera.
    pub fn world_to_viewport(&self, point: Vec3) -> Option<Vec2> {
        let seen = self.pose.rotation.inverse() * (point - self.pose.translation);
        let half = Some(self.half_size(-seen.z)).filter(|half| half.y > 0.0)?;
        Some((seen.truncate() / half * Vec2::new(0.5, -0.5) + 0.5) * self.viewport.size)
    }

    /// Like [`world_to_viewport`](Self::world_to_viewport), in window pixels.
    pub fn world_to_window(&self, point: Vec3) -> Option<Vec2> {
        Some(self.world_to_viewport(point)? + self.viewport.position)
    }

    /// The ray in the world through a viewport pixel. It starts on the near plane, and its direction
    /// is of unit length.
    pub fn viewport_to_ray(&self, pixel: Vec2) -> Ray {
        let ndc = (pixel / self.viewport.size - 0.5) * Vec2::new(2.0, -2.0);
        let at = |depth: f32| (ndc * self.half_size(depth)).extend(-depth);
        let direction = self.pose.rotation * (at(1.0) - at(0.0)).normalize();
        Ray::new(self.pose * at(self.lens.depths().0), direction)
    }

    /// Like [`viewport_to_ray`](Self::viewport_to_ray), for a window pixel.
    pub fn window_to_ray(&self, pixel: Vec2) -> Ray {
        self.viewport_to_ray(pixel - self.viewport.position)
    }

    /// How long a pixel is in the world, as far ahead as `point` is.
    pub fn pixel_size_at(&self, point: Vec3) -> f32 {
        let depth = (point - self.pose.translation).dot(self.pose.forward());
        2.0 * self.half_size(depth.max(self.lens.depths().0)).y / self.viewport.size.y
    }

    /// How long a pixel is at the camera, and how much longer with each unit of depth.
    pub(crate) fn pixel_growth(&self) -> [f64; 2] {
        let at = |depth| 2.0 * f64::from(self.half_size(depth).y) / f64::from(self.viewport.size.y);
        [at(0.0), at(1.0) - at(0.0)]
    }

    /// Half the width and height of what is seen this far ahead.
    pub(crate) fn half_size(&self, depth: f32) -> Vec2 {
        let half = match self.lens {
            Lens::Perspective { fov_y, .. } => (fov_y / 2.0).tan() * depth,
            Lens::Orthographic { height, .. } => height / 2.0,
        };
        Vec2::new(half * self.viewport.size.x / self.viewport.size.y, half)
    }
}
