//! Writes materials. An edited one keeps all else that its file gave it.

use std::collections::HashMap;

use bevy_ecs::prelude::*;
use bevy_orrery_scene::{AlphaMode, Material};
use glam::{Vec3, Vec4};
use serde_json::{Value, json};

use super::MeshWriter;
use super::pieces::set_label;
use super::textures::{Textures, retain_uses};
use crate::Extras;
use crate::json::{set, short};
use crate::list::List;
use crate::read::{Geometry, default_material};
use crate::schema::{EMISSIVE_STRENGTH, PBR, UNLIT};
use crate::write::sources::Source;

/// Indices into the draft's materials.
#[derive(Default)]
pub struct Known {
    /// Those of the files that have a name.
    imported: HashMap<Material, usize>,
    /// By the material that each was made from.
    written: HashMap<(Option<usize>, Material), usize>,
    /// The same, and by the sets of coordinates whose textures it lacks.
    stripped: HashMap<(usize, Vec<u64>), usize>,
    /// The sets of coordinates that a material needs.
    uv_sets: HashMap<usize, Vec<u64>>,
    textures: Textures,
}

impl Known {
    pub fn learn(&mut self, Source { content, offsets, .. }: &Source) {
        let materials = (offsets[List::Materials]..).zip(&content.materials);
        for (index, material) in materials.filter(|(_, material)| material.name.is_some()) {
            self.imported.entry(material.clone()).or_insert(index);
        }
        for (index, image) in (offsets[List::Images]..).zip(&content.images) {
            self.textures.images.extend(image.as_ref().map(|image| (image.id(), index)));
        }
    }
}

impl MeshWriter<'_, '_> {
    /// The material of `entity`, unless that is still `old`. It is written
    /// over a copy of `base`.
    pub fn material(
        &mut self,
        entity: EntityRef,
        old: Option<&Material>,
        base: Option<usize>,
    ) -> Result<Option<usize>, String> {
        let material: Material = entity.get().cloned().unwrap_or_default();
        if old == Some(&material) {
            return Ok(None);
        }
        // It may have been given another of the files' materials, whose extensions then come along.
        let (Known { imported, written, textures, .. }, key) =
            (&mut self.written.materials, (base, material));
        if let Some(&index) = imported.get(&key.1).or(written.get(&key)) {
            return Ok(Some(index));
        }
        let old = old.cloned().unwrap_or_else(default_material);
        let mut json =
            base.map_or(json!({}), |base| self.draft.lists[List::Materials][base].clone());
        patch_factors(&mut json, &old, &key.1)?;
        textures.patch(self.draft, &mut json, &old, &key.1)?;
        let index = self.draft.push_edited(List::Materials, json, base);
        Ok(Some(*written.entry(key).or_insert(index)))
    }

    /// The sets of texture coordinates that a material needs, and that `geometry` lacks.
    pub fn lacking_sets(&mut self, material: usize, geometry: &Geometry) -> Vec<u64> {
        let needed = self.written.materials.uv_sets.entry(material).or_insert_with(|| {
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
        Some(*self.written.materials.stripped.entry((material, lacking)).or_insert_with_key(
            |(_, lacking)| {
                let mut json = self.draft.lists[List::Materials][material].clone();
                retain_uses(&mut json, &mut |set| !lacking.contains(&set));
                self.draft.lose(
                    "Material",
                    "a texture is left out, as its mesh has no coordinates for it",
                );
                self.draft.push(List::Materials, json)
            },
        ))
    }
}

fn patch_factors(json: &mut Value, old: &Material, new: &Material) -> Result<(), String> {
    let (color, mode, old_mode) = (new.color, new.alpha_mode, old.alpha_mode);
    let (name, cutoff) = match mode {
        AlphaMode::Blend => (Some("BLEND"), None),
        AlphaMode::Mask { cutoff } => (Some("MASK"), Some(cutoff)),
        _ => (None, None),
    };
    if color.is_nan() {
        return Err("its colour is not a number".into());
    }
    let factors = [new.metallic, new.roughness, new.normal_scale, new.occlusion_strength];
    if !(Vec4::from(factors).is_finite() && new.emissive.extend(cutoff.unwrap_or(0.0)).is_finite())
    {
        return Err("a number of its material is not finite".into());
    }
    let share = |number: f32| short(number.clamp(0.0, 1.0));
    let mut patch = |has_changed: bool, path: &[&str], value: Option<Value>| {
        if has_changed {
            set(json, path, value);
        }
    };
    patch(color != old.color, &[PBR, "baseColorFactor"], Some(color.to_array().map(share).into()));
    patch(mode != old_mode, &["alphaMode"], name.map(Value::from));
    patch(mode != old_mode, &["alphaCutoff"], cutoff.map(|cutoff| short(cutoff.max(0.0)).into()));
    let is_double = new.double_sided;
    patch(is_double != old.double_sided, &["doubleSided"], is_double.then_some(true.into()));
    patch(new.metallic != old.metallic, &[PBR, "metallicFactor"], Some(share(new.metallic).into()));
    patch(
        new.roughness != old.roughness,
        &[PBR, "roughnessFactor"],
        Some(share(new.roughness).into()),
    );
    patch(new.unlit != old.unlit, &["extensions", UNLIT], new.unlit.then(|| json!({})));
    // Light above one moves into a factor of its own.
    let (has_new_glow, strength) = (new.emissive != old.emissive, new.emissive.max_element());
    let glow: Vec3 = new.emissive / strength.max(1.0);
    patch(has_new_glow, &["emissiveFactor"], Some(glow.to_array().map(share).into()));
    // Where the extension is, it stays, as an animation may point to it.
    let has_strength = json["extensions"].get(EMISSIVE_STRENGTH[1]).is_some();
    if has_new_glow && (strength > 1.0 || has_strength) {
        set(json, &EMISSIVE_STRENGTH, Some(short(strength.max(1.0)).into()));
    }
    let extras = new.extras.as_deref().map(Extras::from_json).transpose();
    set_label(
        json,
        new.name.as_deref(),
        extras.map_err(|it| format!("its material's {it}"))?.as_ref(),
    );
    Ok(())
}
