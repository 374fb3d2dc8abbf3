//! A file's materials, in our terms. A bad member costs that member alone.

use bevy_orrery_scene::{AlphaMode, Image, Material, Sampler, Texture};
use glam::{Vec2, Vec3, Vec4};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::document::Document;
use super::report::Notes;
use crate::GltfError;
use crate::list::{List, Place};
use crate::schema::sampling::{FILTERS, WRAPS};
use crate::schema::{
    EMISSIVE_STRENGTH, IMAGE_FORMATS, PBR, TEXTURE_SLOTS, TEXTURE_TRANSFORM, UNLIT, meaning,
};

/// That of a primitive with none, which an empty material is too.
pub fn default_material() -> Material {
    let mut material = Material::default();
    material.metallic = 1.0;
    material
}

pub fn read(
    document: &Document,
    images: &[Option<Image>],
    notes: &mut Notes,
) -> Result<Vec<Material>, GltfError> {
    let samplers = each(document, List::Samplers, notes, sampler)?;
    let textures = each(document, List::Textures, notes, |it| texture(it, images, &samplers))?;
    each(document, List::Materials, notes, |it| material(it, &textures))
}

fn each<T>(
    document: &Document,
    list: List,
    notes: &mut Notes,
    read: impl Fn(&mut Members) -> T,
) -> Result<Vec<T>, GltfError> {
    let item = |index| {
        let (value, place) = (document.value(list, index, notes), list.at(index));
        let value = &notes.optional(place, value)?.unwrap_or_default();
        Ok(read(&mut Members { value, place, notes }))
    };
    (0..document.len(list)).map(item).collect()
}

/// Reads the members of one item, and lists those that make no sense.
struct Members<'a> {
    value: &'a Value,
    place: Place,
    notes: &'a mut Notes,
}

impl Members<'_> {
    fn has(&self, path: &[&str]) -> Option<&Value> {
        path.iter().try_fold(self.value, |value, key| value.get(key))
    }

    fn get<T: DeserializeOwned, U>(
        &mut self,
        path: &[&str],
        check: impl Fn(T) -> Option<U>,
    ) -> Option<U> {
        let found = T::deserialize(self.has(path)?).ok().and_then(check);
        if found.is_none() {
            let place = format_args!("{}.{}", self.place, path.join("."));
            self.notes.dropped(place, "glTF allows no such value there");
        }
        found
    }

    fn number(&mut self, path: &[&str]) -> Option<f32> {
        self.get(path, |number: f32| number.is_finite().then_some(number))
    }

    fn share(&mut self, path: &[&str]) -> f32 {
        self.number(path).map_or(1.0, |share| share.clamp(0.0, 1.0))
    }

    fn pair(&mut self, path: &[&str]) -> Option<Vec2> {
        self.get(path, |pair| Some(Vec2::from_array(pair)).filter(|pair| pair.is_finite()))
    }

    fn color(&mut self, path: &[&str]) -> Option<Vec4> {
        let color = self.get(path, |parts: Vec<f32>| match parts[..] {
            [red, green, blue] => Some(Vec4::new(red, green, blue, 1.0)),
            [red, green, blue, alpha] => Some(Vec4::new(red, green, blue, alpha)),
            _ => None,
        });
        color.map(|color| color.clamp(Vec4::ZERO, Vec4::ONE))
    }
}

fn sampler(json: &mut Members) -> Sampler {
    let mut sampler = Sampler::default();
    let filter = |code| meaning(&FILTERS, code);
    sampler.magnify = json.get(&["magFilter"], filter).map_or(sampler.magnify, |it| it.0);
    if let Some(filters) = json.get(&["minFilter"], filter) {
        (sampler.minify, sampler.mipmaps) = filters;
    }
    for (wrap, key) in sampler.wrap.iter_mut().zip(["wrapS", "wrapT"]) {
        *wrap = json.get(&[key], |code| meaning(&WRAPS, code)).unwrap_or(*wrap);
    }
    sampler
}

/// `None` if it has no image. One of the core's formats is preferred to an extension's.
fn texture(json: &mut Members, images: &[Option<Image>], samplers: &[Sampler]) -> Option<Texture> {
    let mut image = |path: &[&str]| json.get(path, |index: usize| images.get(index))?.clone();
    let mut extensions = IMAGE_FORMATS.iter().filter_map(|format| format.extension);
    let image = image(&["source"])
        .or_else(|| extensions.find_map(|name| image(&["extensions", name, "source"])));
    let mut texture = Texture::new(image?);
    texture.sampler =
        json.get(&["sampler"], |index: usize| samplers.get(index).copied()).unwrap_or_default();
    Some(texture)
}

fn material(json: &mut Members, textures: &[Option<Texture>]) -> Material {
    let mut material = Material::default();
    material.metallic = json.share(&[PBR, "metallicFactor"]);
    material.roughness = json.share(&[PBR, "roughnessFactor"]);
    material.emissive = json.color(&["emissiveFactor"]).map_or(Vec3::ZERO, Vec4::truncate);
    material.emissive *= json
        .get(&EMISSIVE_STRENGTH, |it: f32| (it.is_finite() && it >= 0.0).then_some(it))
        .unwrap_or(1.0);
    material.normal_scale = json.number(&["normalTexture", "scale"]).unwrap_or(1.0);
    material.occlusion_strength = json.share(&["occlusionTexture", "strength"]);
    material.unlit = json.has(&["extensions", UNLIT]).is_some();
    let cutoff = json.number(&["alphaCutoff"]).map_or(0.5, |cutoff| cutoff.max(0.0));
    let modes = [
        ("OPAQUE", AlphaMode::Opaque),
        ("MASK", AlphaMode::Mask { cutoff }),
        ("BLEND", AlphaMode::Blend),
    ];
    let mode = json.get(&["alphaMode"], |name: String| meaning(&modes, &*name.to_uppercase()));
    material.alpha_mode = mode.unwrap_or_default();
    for (slot, path) in material.textures_mut().into_iter().zip(TEXTURE_SLOTS) {
        *slot = placed_texture(json, path, textures);
    }

    // Its factor alone would make the whole surface glow.
    if material.emissive_texture.is_none()
        && json.has(&["emissiveTexture", "index"]).is_some()
        && material.emissive != Vec3::ZERO
    {
        material.emissive = Vec3::ZERO;
        let name =
            json.value["name"].as_str().map(|name| format!(" ({name:?})")).unwrap_or_default();
        json.notes.dropped(
            format_args!("the glow of {}{name}", json.place),
            "its emissive texture has no image",
        );
    }
    material.color = json.color(&[PBR, "baseColorFactor"]).unwrap_or(Vec4::ONE);
    material.double_sided = json.get(&["doubleSided"], Some).unwrap_or(false);
    material.extras = json.value["extras"].as_str().map(Into::into);
    material.name = json.get(&["name"], |name: String| Some(name.into()));
    material
}

fn placed_texture(
    json: &mut Members,
    slot: &[&str],
    textures: &[Option<Texture>],
) -> Option<Texture> {
    let own = |key| [slot, &[key]].concat();
    let moved = |key| [slot, &["extensions", TEXTURE_TRANSFORM, key]].concat();
    let mut texture = json.get(&own("index"), |index: usize| textures.get(index))?.clone()?;
    texture.uv_set = json
        .get(&moved("texCoord"), Some)
        .or_else(|| json.get(&own("texCoord"), Some))
        .unwrap_or(0);
    texture.offset = json.pair(&moved("offset")).unwrap_or(Vec2::ZERO);
    texture.rotation = json.number(&moved("rotation")).unwrap_or(0.0);
    texture.scale = json.pair(&moved("scale")).unwrap_or(Vec2::ONE);
    Some(texture)
}
