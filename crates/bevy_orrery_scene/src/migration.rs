//! Reads the components that version 0.1 stored beside a `Material`, and that are part of it now.
//!
//! Insert one on an entity, and it is merged into the entity's [`Material`]: at once if there is one, and
//! else at the next update of the scene. They are registered under the old type paths, so scenes that
//! were stored by reflection need nothing.

use std::sync::Arc;

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_orrery_ecs::Unfiltered;
#[cfg(feature = "bevy_reflect")]
use bevy_reflect::ReflectDeserialize;
use glam::Vec3;
use serde::Deserialize;

use crate::{AlphaMode, Material, Texture};

/// A stored `Surface`.
#[derive(Component, Clone, Debug, Deserialize)]
#[component(on_insert = merge_soon)]
#[serde(rename = "SurfaceData")]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    type_name = "Surface",
    reflect(opaque, Component, Clone, Debug, Deserialize)
)]
pub struct SurfaceV1 {
    metallic: f32,
    roughness: f32,
    emissive: Vec3,
    alpha_mode: AlphaMode,
    mask_opacity: f32,
    unlit: bool,
    color_texture: Option<Texture>,
    metallic_roughness_texture: Option<Texture>,
    normal_texture: Option<Texture>,
    normal_scale: f32,
    occlusion_texture: Option<Texture>,
    occlusion_strength: f32,
    emissive_texture: Option<Texture>,
}

/// A stored `MaterialLabel`.
#[derive(Component, Clone, Debug, Deserialize)]
#[component(on_insert = merge_soon)]
#[serde(rename = "MaterialLabel")]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    type_name = "MaterialLabel",
    reflect(opaque, Component, Clone, Debug, Deserialize)
)]
pub struct MaterialLabelV1 {
    name: Option<Arc<str>>,
    extras: Option<Arc<str>>,
}

impl SurfaceV1 {
    /// Gives `material` these fields.
    #[doc(hidden)]
    pub fn merge_into(self, material: &mut Material) {
        // An opaque surface left the choice to the colour's alpha, as `Material::rgba` does.
        if self.alpha_mode != AlphaMode::Opaque {
            material.alpha_mode = self.alpha_mode;
        }
        if let AlphaMode::Mask { .. } = self.alpha_mode {
            material.color.w *= self.mask_opacity;
        }
        macro_rules! copy {
            ($($field:ident),*) => {$(material.$field = self.$field;)*};
        }
        copy!(metallic, roughness, emissive, unlit, normal_scale, occlusion_strength);
        copy!(color_texture, metallic_roughness_texture, normal_texture);
        copy!(occlusion_texture, emissive_texture);
    }
}

impl MaterialLabelV1 {
    /// Gives `material` this name and these extras.
    #[doc(hidden)]
    pub fn merge_into(self, material: &mut Material) {
        (material.name, material.extras) = (self.name, self.extras);
    }
}

fn merge_soon(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if world.get::<Material>(entity).is_some() {
        world.commands().entity(entity).queue_silenced(merge);
    }
}

type IsWaiting = (Or<(With<SurfaceV1>, With<MaterialLabelV1>)>, Unfiltered);

pub(crate) fn merge_waiting(waiting: Query<Entity, IsWaiting>, mut commands: Commands) {
    for entity in &waiting {
        commands.entity(entity).queue_silenced(merge);
    }
}

fn merge(mut entity: EntityWorldMut) {
    let mut material = entity.get::<Material>().cloned().unwrap_or_default();
    entity.take::<SurfaceV1>().into_iter().for_each(|it| it.merge_into(&mut material));
    entity.take::<MaterialLabelV1>().into_iter().for_each(|it| it.merge_into(&mut material));
    entity.insert(material);
}
