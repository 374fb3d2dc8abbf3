//! Writes the textures of a material, with their samplers and images, each once.

use std::collections::HashMap;

use bevy_orrery_scene::{Image, Material, Sampler, Texture};
use serde_json::{Value, json};

use crate::json::{as_index, set, set_numbers, short};
use crate::list::List;
use crate::schema::sampling::{FILTERS, WRAPS};
use crate::schema::{IMAGE_FORMATS, TEXTURE_SLOTS, TEXTURE_TRANSFORM, code};
use crate::write::draft::{Draft, Picture};

/// Indices into the draft's lists.
#[derive(Default)]
pub struct Textures {
    /// By their ids.
    pub images: HashMap<u64, usize>,
    /// These two also by the item that each is an edit of.
    textures: HashMap<(u64, Sampler, Option<usize>), usize>,
    samplers: HashMap<(Sampler, Option<usize>), usize>,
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
            let path = |keys: &[&'static str]| [slot, keys].concat();
            if old.is_none_or(|old| (&old.image, old.sampler) != (&new.image, new.sampler)) {
                let used = as_index(path(&["index"]).iter().fold(&*json, |it, key| &it[key]));
                let same_image = used.filter(|_| old.is_some_and(|old| old.image == new.image));
                set(json, &path(&["index"]), Some(self.texture(draft, new, same_image).into()));
            }
            let moved = |key| path(&["extensions", TEXTURE_TRANSFORM, key]);
            let old = old.cloned().unwrap_or_else(|| {
                set(json, &path(&["extensions", TEXTURE_TRANSFORM]), None);
                set(json, &path(&["texCoord"]), None);
                Texture::new(new.image.clone())
            });
            if new.uv_set != old.uv_set {
                set(json, &moved("texCoord"), None);
                set(json, &path(&["texCoord"]), (new.uv_set > 0).then(|| new.uv_set.into()));
            }
            for (key, new, old) in [
                ("offset", &new.offset.to_array()[..], &old.offset.to_array()[..]),
                ("rotation", &[new.rotation], &[old.rotation]),
                ("scale", new.scale.as_ref(), old.scale.as_ref()),
            ] {
                if new != old {
                    set_numbers(json, &moved(key), new);
                }
            }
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

    /// `old` is a texture with the same image. Its other forms of that, and all else that it has, are kept.
    fn texture(
        &mut self,
        draft: &mut Draft,
        Texture { image, sampler, .. }: &Texture,
        old: Option<usize>,
    ) -> usize {
        let key = (image.id(), *sampler, old);
        if let Some(&known) = self.textures.get(&key) {
            return known;
        }
        let mut json = old.map_or(json!({}), |old| draft.lists[List::Textures][old].clone());
        json["sampler"] = self.sampler(draft, *sampler, as_index(&json["sampler"])).into();
        if old.is_some() {
            return *self.textures.entry(key).or_insert(draft.push(List::Textures, json));
        }
        let source = Some(self.image(draft, image).into());
        let format = IMAGE_FORMATS.iter().find(|format| format.media_type == image.media_type());
        match format.and_then(|format| format.extension) {
            Some(name) => {
                draft.required.insert(name.into());
                set(&mut json, &["extensions", name, "source"], source);
            }
            None => set(&mut json, &["source"], source),
        }
        *self.textures.entry(key).or_insert(draft.push(List::Textures, json))
    }

    /// It is written over a copy of `old`. Members that are absent and have their default stay absent.
    fn sampler(&mut self, draft: &mut Draft, sampler: Sampler, old: Option<usize>) -> usize {
        let codes = |it: Sampler| {
            let filters =
                [(it.magnify, None), (it.minify, it.mipmaps)].map(|it| code(&FILTERS, it));
            [filters, it.wrap.map(|it| code(&WRAPS, it))].concat()
        };
        *self.samplers.entry((sampler, old)).or_insert_with(|| {
            let mut json = old.map_or(json!({}), |old| draft.lists[List::Samplers][old].clone());
            let members = ["magFilter", "minFilter", "wrapS", "wrapT"]
                .into_iter()
                .zip(codes(Sampler::default()));
            for ((key, default), code) in members.zip(codes(sampler)) {
                if old.is_none() || json.get(key).is_some() || code != default {
                    json[key] = code.into();
                }
            }
            draft.push(List::Samplers, json)
        })
    }

    fn image(&mut self, draft: &mut Draft, image: &Image) -> usize {
        *self.images.entry(image.id()).or_insert_with(|| {
            let uri = draft.push_picture(Picture { image: image.clone(), file_name: None });
            draft.push(List::Images, json!({ "mimeType": image.media_type(), "uri": uri }))
        })
    }
}
