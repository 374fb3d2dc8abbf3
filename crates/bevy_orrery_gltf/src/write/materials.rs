//! Writes materials. An edited one keeps all else that its file gave it.

use std::collections::HashMap;

use bevy_ecs::prelude::*;
use bevy_orrery_scene::AlphaMode;
use glam::{Vec3, Vec4};
use serde_json::{Value, json};

use super::Builder;
use super::pieces::set_label;
use super::sources::Source;
use super::textures::{Textures, retain_uses};
use crate::json::{set, short};
use crate::list::List;
use crate::read::{Geometry, Look};
use crate::schema::{PBR, UNLIT};

/// Indices into the draft's materials.
#[derive(Default)]
pub struct Known {
    /// Those of the files that have a name.
    imported: HashMap<Look, usize>,
    /// By the material that each was made from.
    written: HashMap<(Option<usize>, Look), usize>,
    /// The same, and by the sets of coordinates whose textures it lacks.
    stripped: HashMap<(usize, Vec<u64>), usize>,
    /// The sets of coordinates that a material needs.
    uv_sets: HashMap<usize, Vec<u64>>,
    textures: Textures,
}

impl Known {
    pub fn learn(&mut self, Source { content, offsets, .. }: &Source) {
        let looks = (offsets[List::Materials]..).zip(&content.looks);
        for (index, look) in looks.filter(|(_, look)| look.label.name.is_some()) {
            self.imported.entry(look.clone()).or_insert(index);
        }
        for (index, image) in (offsets[List::Images]..).zip(&content.images) {
            self.textures.images.extend(image.as_ref().map(|image| (image.id(), index)));
        }
    }
}

impl Builder<'_> {
    /// The material that the components of `entity` make, unless that is still `old`. It is written
    /// over a copy of `base`.
    pub fn material(
        &mut self,
        entity: EntityRef,
        old: Option<&Look>,
        base: Option<usize>,
    ) -> Result<Option<usize>, String> {
        let look = Look {
            material: entity.get().copied().unwrap_or_default(),
            surface: entity.get().cloned().unwrap_or_default(),
            label: entity.get().cloned().unwrap_or_default(),
        };
        if old == Some(&look) {
            return Ok(None);
        }
        // It may have been given another of the files' materials, whose extensions then come along.
        let (Known { imported, written, textures, .. }, key) = (&mut self.materials, (base, look));
        if let Some(&index) = imported.get(&key.1).or(written.get(&key)) {
            return Ok(Some(index));
        }
        let old = old.cloned().unwrap_or_else(Look::of_nothing);
        let mut json =
            base.map_or(json!({}), |base| self.draft.lists[List::Materials][base].clone());
        patch_factors(&mut json, &old, &key.1)?;
        textures.patch(&mut self.draft, &mut json, &old, &key.1)?;
        let index = self.draft.push_edited(List::Materials, json, base);
        Ok(Some(*written.entry(key).or_insert(index)))
    }

    /// The sets of texture coordinates that a material needs, and that `geometry` lacks.
    pub fn lacking_sets(&mut self, material: usize, geometry: &Geometry) -> Vec<u64> {
        let needed = self.materials.uv_sets.entry(material).or_insert_with(|| {
            let mut sets = Vec::new();
            retain_uses(&mut self.draft.lists[List::Materials][material], &mut |set| {
                sets.push(set);
                true
            });
            sets
        });
        let attributes = &geometry.vertex_data().attributes;
        needed
            .iter()
            .copied()
            .filter(|set| !attributes.contains_key(&format!("TEXCOORD_{set}")))
            .collect()
    }

    /// A copy of a material without the textures that `geometry` cannot place, if there are any.
    pub fn without_unplaced_textures(
        &mut self,
        material: usize,
        geometry: &Geometry,
    ) -> Option<usize> {
        let lacking =
            Some(self.lacking_sets(material, geometry)).filter(|sets| !sets.is_empty())?;
        Some(*self.materials.stripped.entry((material, lacking)).or_insert_with_key(
            |(_, lacking)| {
                let mut json = self.draft.lists[List::Materials][material].clone();
                retain_uses(&mut json, &mut |set| !lacking.contains(&set));
                self.draft.lose(
                    "Surface",
                    "a texture is left out, as its mesh has no coordinates for it",
                );
                self.draft.push(List::Materials, json)
            },
        ))
    }
}

/// The colour as glTF has it, with the opacity of a mask in it.
fn base_color(Look { material, surface, .. }: &Look) -> Vec4 {
    match surface.alpha_mode {
        AlphaMode::Mask { .. } => material.color.with_w(material.color.w * surface.mask_opacity),
        _ => material.color,
    }
}

fn patch_factors(json: &mut Value, old: &Look, new: &Look) -> Result<(), String> {
    let (color, surface) = (base_color(new), &new.surface);
    let (mode, old_mode) = (surface.alpha_mode_with(&new.material), old.surface.alpha_mode);
    let (name, cutoff) = match mode {
        AlphaMode::Blend => (Some("BLEND"), None),
        AlphaMode::Mask { cutoff } => (Some("MASK"), Some(cutoff)),
        _ => (None, None),
    };
    if color.is_nan() {
        return Err("its colour is not a number".into());
    }
    let factors =
        [surface.metallic, surface.roughness, surface.normal_scale, surface.occlusion_strength];
    if !(Vec4::from(factors).is_finite()
        && surface.emissive.extend(cutoff.unwrap_or(0.0)).is_finite())
    {
        return Err("a number of its surface is not finite".into());
    }
    let share = |number: f32| short(number.clamp(0.0, 1.0));
    let mut patch = |has_changed: bool, path: &[&str], value: Option<Value>| {
        if has_changed {
            set(json, path, value);
        }
    };
    let is_recolored = color != base_color(old) || mode != old_mode;
    patch(is_recolored, &[PBR, "baseColorFactor"], Some(color.to_array().map(share).into()));
    patch(mode != old_mode, &["alphaMode"], name.map(Value::from));
    patch(mode != old_mode, &["alphaCutoff"], cutoff.map(|cutoff| short(cutoff.max(0.0)).into()));
    let is_double = new.material.double_sided;
    patch(
        is_double != old.material.double_sided,
        &["doubleSided"],
        is_double.then_some(true.into()),
    );
    let was = &old.surface;
    patch(
        surface.metallic != was.metallic,
        &[PBR, "metallicFactor"],
        Some(share(surface.metallic).into()),
    );
    patch(
        surface.roughness != was.roughness,
        &[PBR, "roughnessFactor"],
        Some(share(surface.roughness).into()),
    );
    patch(surface.unlit != was.unlit, &["extensions", UNLIT], surface.unlit.then(|| json!({})));
    // Light above one moves into a factor of its own.
    let (has_new_glow, strength) =
        (surface.emissive != was.emissive, surface.emissive.max_element());
    let glow: Vec3 = surface.emissive / strength.max(1.0);
    patch(has_new_glow, &["emissiveFactor"], Some(glow.to_array().map(share).into()));
    let path = ["extensions", "KHR_materials_emissive_strength", "emissiveStrength"];
    patch(has_new_glow && strength > 1.0, &path, Some(short(strength).into()));
    set_label(json, new.label.name.as_deref(), &new.label.extras);
    Ok(())
}
