//! An image, and how it lies on a mesh.

use glam::{Affine2, Vec2};

use super::Image;

/// An image, and how it is read. (0, 0) is the top left corner of the image, and (1, 1) the bottom
/// right.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Texture {
    /// The picture.
    pub image: Image,
    /// How it is filtered and repeated.
    pub sampler: Sampler,
    /// The `n` of the attribute `TEXCOORD_n` that places it.
    pub uv_set: u32,
    /// Added to the coordinates last.
    pub offset: Vec2,
    /// Turns the coordinates counter-clockwise about the corner, as the image is seen, in radians.
    pub rotation: f32,
    /// Multiplies the coordinates first.
    pub scale: Vec2,
}

/// How a [`Texture`] is filtered and repeated. The default is smooth, with mipmaps, and repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Sampler {
    /// Where a texel is larger than a pixel.
    pub magnify: Filter,
    /// Where it is smaller.
    pub minify: Filter,
    /// Between mipmaps. With `None` there are none.
    pub mipmaps: Option<Filter>,
    /// Beyond the image, across and down.
    pub wrap: [Wrap; 2],
}

/// How a value is found between texels, or between mipmaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Filter {
    /// The nearest is taken.
    Nearest,
    /// Its neighbours are mixed.
    Linear,
}

/// What lies beyond the edge of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Wrap {
    /// The image again.
    Repeat,
    /// The image, mirrored each time.
    Mirror,
    /// Its last texel.
    Clamp,
}

impl Texture {
    /// A texture that lies on `TEXCOORD_0` as it is.
    pub fn new(image: Image) -> Self {
        let sampler = Sampler::default();
        Self { image, sampler, uv_set: 0, offset: Vec2::ZERO, rotation: 0.0, scale: Vec2::ONE }
    }

    /// Takes a vertex's texture coordinates to the place in the image.
    pub fn image_from_uv(&self) -> Affine2 {
        // The second axis points down.
        Affine2::from_scale_angle_translation(self.scale, -self.rotation, self.offset)
    }

    /// A key that is equal for equal textures.
    pub(super) fn key(&self) -> impl Eq + std::hash::Hash + use<> {
        let Self { ref image, sampler, uv_set, offset, rotation, scale } = *self;
        let placement = [offset.x, offset.y, rotation, scale.x, scale.y].map(f32::to_bits);
        (image.id(), sampler, uv_set, placement)
    }
}

impl Default for Sampler {
    fn default() -> Self {
        let smooth = Filter::Linear;
        Self { magnify: smooth, minify: smooth, mipmaps: Some(smooth), wrap: [Wrap::Repeat; 2] }
    }
}
