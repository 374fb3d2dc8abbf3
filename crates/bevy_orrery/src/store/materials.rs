//! The stored form of materials, whose images are shared among different ones too.

use bevy_orrery_scene::{Image, Material};
use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::library::{Library, Shelved};
use super::packing::{Blob, Packing, Pool};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Materials {
    /// With a blank image in each texture.
    materials: Pool<Material>,
    /// The media type and the bytes for each texture of each distinct material, in their order.
    images: Pool<Shelved<(String, Blob)>>,
}

/// The images of these materials. A material with no texture is not written to, and so stays small.
fn images_of(materials: &mut [Material]) -> impl Iterator<Item = &mut Image> {
    let textured = materials.iter_mut().filter(|it| it.textures().iter().any(Option::is_some));
    textured.flat_map(|it| it.textures_mut()).flatten().map(|texture| &mut texture.image)
}

/// Puts `images` in the textures of `materials`.
pub(super) fn fill_in(materials: &mut [Material], images: Vec<Image>) -> Result<(), String> {
    if images_of(materials).count() != images.len() {
        return Err("its images are not as many as its textures".into());
    }
    images_of(materials).zip(images).for_each(|(blank, image)| *blank = image);
    Ok(())
}

impl Packing<Material> for Materials {
    fn pack(values: &[Material], library: &Library) -> Self {
        let (mut materials, blank) = (Pool::new(values, Some, Material::clone), Image::new("", []));
        let take = |image| std::mem::replace(image, blank.clone());
        let images: Vec<_> = images_of(&mut materials.distinct).map(take).collect();
        let own =
            |image: &Image| (image.media_type().into(), Blob(Bytes::from_owner(image.clone())));
        let images =
            Pool::new(&images, |it| Some(it.id()), |it| library.images.pack(it.id(), || own(it)));
        Self { materials, images }
    }

    fn unpack(mut self, _: usize, library: &Library) -> Result<Vec<Material>, String> {
        let own = |(media_type, Blob(bytes)): (String, Blob)| Ok(Image::new(&media_type, bytes));
        let images = self.images.expand(|image| library.images.unpack(image, own))?;
        fill_in(&mut self.materials.distinct, images)?;
        self.materials.expand(Ok)
    }
}
