//! The stored form of surfaces, whose images are shared among different ones too.

use bevy_orrery_scene::{Image, Surface};
use serde::{Deserialize, Serialize};

use super::packing::{Packing, Pool};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Surfaces {
    /// With a blank image in each texture.
    surfaces: Pool<Surface>,
    /// One for each texture of each distinct surface, in their order.
    images: Pool<Image>,
}

fn images_of(surfaces: &mut Pool<Surface>) -> impl Iterator<Item = &mut Image> {
    let textures = surfaces.distinct.iter_mut().flat_map(|surface| surface.textures_mut());
    textures.flatten().map(|texture| &mut texture.image)
}

impl Packing<Surface> for Surfaces {
    fn pack(values: &[Surface]) -> Self {
        let (mut surfaces, blank) = (Pool::pack(values), Image::new("", []));
        let take = |image| std::mem::replace(image, blank.clone());
        let images: Vec<_> = images_of(&mut surfaces).map(take).collect();
        Self { surfaces, images: Pool::pack(&images) }
    }

    fn unpack(mut self, len: usize) -> Option<Vec<Surface>> {
        let images = self.images.unpack(images_of(&mut self.surfaces).count())?;
        images_of(&mut self.surfaces).zip(images).for_each(|(blank, image)| *blank = image);
        self.surfaces.unpack(len)
    }
}
