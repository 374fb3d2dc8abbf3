//! Writes the textures of a material, with their samplers and images, each once.

use std::collections::HashMap;

use bevy_orrery_scene::{Image, Material, Sampler, Texture};
use glam::Vec2;
use serde_json::{Value, json};

use crate::json::{set, short};
use crate::list::List;
use crate::schema::sampling::{FILTERS, WRAPS};
use crate::schema::{IMAGE_FORMATS, TEXTURE_SLOTS, TEXTURE_TRANSFORM, code};
use crate::write::draft::{Draft, Picture};

/// Indices into the draft's lists.
#[derive(Default)]
pub struct Textures {
    /// By their ids.
    pub images: HashMap<u64, usize>,
    textures: HashMap<(u64, Sampler), usize>,
    samplers: HashMap<Sampler, usize>,
}

/// Takes out of a material each use of a texture, in an extension too, whose set of coordinates is
/// refused by `keeps`.
pub fn retain_uses(json: &mut Value, keeps: &mut dyn FnMut(u64) -> bool) {
    let Some(members) = json.as_object_mut() else { return };
    members.retain(|key, member| {
        if !(key.ends_with("Texture") && member.get("index").is_some()) {
            retain_uses(member, keeps);
            return true;
        }
        let moved = member["extensions"][TEXTURE_TRANSFORM]["texCoord"].as_u64();
        keeps(moved.or(member["texCoord"].as_u64()).unwrap_or(0))
    });
}

impl Textures {
    /// Writes into a material the textures in which `new` differs from `old`.
    pub fn patch(
        &mut self,
        draft: &mut Draft,
        json: &mut Value,
        old: &Material,
        new: &Material,
    ) -> Result<(), String> {
        for ((slot, old), new) in TEXTURE_SLOTS.into_iter().zip(old.textures()).zip(new.textures())
        {
            let Some(new) = new.filter(|&new| Some(new) != old) else {
                if new != old {
                    set(json, slot, None);
                }
                continue;
            };
            if !(new.offset.extend(new.rotation).is_finite() && new.scale.is_finite()) {
                return Err("the placement of one of its textures is not finite".into());
            }
            let mut put = |path: &[&str], value| set(json, &[slot, path].concat(), value);
            if old.is_none_or(|old| (&old.image, old.sampler) != (&new.image, new.sampler)) {
                put(&["index"], Some(self.texture(draft, new).into()));
            }
            put(&["texCoord"], (new.uv_set > 0).then(|| new.uv_set.into()));
            let pair = |pair: Vec2| pair.to_array().map(short);
            let is_moved = (new.offset, new.rotation, new.scale) != (Vec2::ZERO, 0.0, Vec2::ONE);
            let transform = json!({
                "offset": pair(new.offset), "rotation": short(new.rotation), "scale": pair(new.scale),
            });
            put(&["extensions", TEXTURE_TRANSFORM], is_moved.then_some(transform));
        }
        for (path, number, was) in [
            (["normalTexture", "scale"], new.normal_scale, old.normal_scale),
            (
                ["occlusionTexture", "strength"],
                new.occlusion_strength.clamp(0.0, 1.0),
                old.occlusion_strength,
            ),
        ] {
            if number != was && json.get(path[0]).is_some() {
                set(json, &path, Some(short(number).into()));
            }
        }
        Ok(())
    }

    fn texture(&mut self, draft: &mut Draft, Texture { image, sampler, .. }: &Texture) -> usize {
        if let Some(&known) = self.textures.get(&(image.id(), *sampler)) {
            return known;
        }
        let mut json = json!({ "sampler": self.sampler(draft, *sampler) });
        let source = Some(self.image(draft, image).into());
        let format = IMAGE_FORMATS.iter().find(|format| format.media_type == image.media_type());
        match format.and_then(|format| format.extension) {
            Some(name) => {
                draft.required.insert(name.into());
                set(&mut json, &["extensions", name, "source"], source);
            }
            None => set(&mut json, &["source"], source),
        }
        *self.textures.entry((image.id(), *sampler)).or_insert(draft.push(List::Textures, json))
    }

    fn sampler(&mut self, draft: &mut Draft, sampler: Sampler) -> usize {
        let json = || {
            json!({
                "magFilter": code(&FILTERS, (sampler.magnify, None)),
                "minFilter": code(&FILTERS, (sampler.minify, sampler.mipmaps)),
                "wrapS": code(&WRAPS, sampler.wrap[0]),
                "wrapT": code(&WRAPS, sampler.wrap[1]),
            })
        };
        *self.samplers.entry(sampler).or_insert_with(|| draft.push(List::Samplers, json()))
    }

    fn image(&mut self, draft: &mut Draft, image: &Image) -> usize {
        *self.images.entry(image.id()).or_insert_with(|| {
            let uri = draft.push_picture(Picture { image: image.clone(), file_name: None });
            draft.push(List::Images, json!({ "mimeType": image.media_type(), "uri": uri }))
        })
    }
}
