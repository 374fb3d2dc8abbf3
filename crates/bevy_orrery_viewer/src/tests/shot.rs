use std::io::Cursor;
use std::sync::LazyLock;

use bevy_orrery::glam::UVec2;
use bevy_orrery::scene::{Attribute, Filter, Image, Texture, VertexData};
use image::{ImageFormat, RgbaImage};

use super::*;
use crate::eye::Eye;
use crate::picture::Look;
use crate::render::Gpu;
use crate::screenshot;

pub const SIZE: UVec2 = UVec2::new(240, 160);

/// A picture of a world, whose lights have the strength that they state.
pub struct Shot {
    pub document: Document,
    pub view: View,
    pub image: RgbaImage,
}

impl Shot {
    pub fn of(mut world: World, camera: Camera, from: Vec3) -> Self {
        static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());
        let pose = Transform::from_translation(from).looking_at(Vec3::ZERO, Vec3::Y);
        let camera = world.spawn((camera, pose)).id();
        let mut document = Document::new(world).unwrap();
        document.lamp_gain = 1.0;
        let eye = Eye::overlooking(&document, SIZE.as_vec2(), Some(camera.into()));
        let image = screenshot::take(&GPU, &mut document, &eye, &Look::default(), SIZE).unwrap();
        Self { view: eye.view(&document, SIZE.as_vec2()).unwrap(), document, image }
    }

    /// Five units of the plane z = 0, seen head on.
    pub fn flat(world: World) -> Self {
        Self::of(world, Camera::orthographic(5.0), Vec3::Z * 9.0)
    }

    pub fn at(&self, x: f32, y: f32) -> [u8; 3] {
        let pixel = self.view.world_to_window(Vec3::new(x, y, 0.0)).unwrap().as_uvec2();
        let [red, green, blue, _] = self.image.get_pixel(pixel.x, pixel.y).0;
        [red, green, blue]
    }

    pub fn red_at(&self, x: f32, y: f32) -> u8 {
        self.at(x, y)[0]
    }
}

pub fn unlit() -> Material {
    unlit_in(Material::default())
}

pub fn unlit_in(mut material: Material) -> Material {
    material.unlit = true;
    material
}

/// A square from -2 to 2 that faces +Z, with an image upright on it.
pub fn square(data: VertexData) -> Shape {
    let uvs = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];
    let corners = uvs.map(|[u, v]| Vec3::new(4.0 * u - 2.0, 2.0 - 4.0 * v, 0.0));
    let mesh = Mesh::new_smooth(corners.into(), vec![Vec3::Z; 4], vec![[0, 1, 2], [0, 2, 3]]);
    mesh.unwrap().with_vertex_data(data.with("TEXCOORD_0", Attribute::new(&uvs))).unwrap().into()
}

pub fn png(width: u32, texels: &[[u8; 4]]) -> Vec<u8> {
    let image = RgbaImage::from_raw(width, texels.len() as u32 / width, texels.concat()).unwrap();
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// A texture whose texels have sharp edges.
pub fn texture(width: u32, texels: &[[u8; 4]]) -> Texture {
    let mut texture = Texture::new(Image::new("image/png", png(width, texels)));
    texture.sampler.magnify = Filter::Nearest;
    texture
}
