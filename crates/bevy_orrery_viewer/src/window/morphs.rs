//! The sliders for a mesh's morph weights.

use anyhow::Result;
use bevy_ecs::prelude::*;
use bevy_orrery::gltf::MeshLabel;
use bevy_orrery::scene::deform::{DeformedBy, MorphWeights};
use eframe::egui::{Slider, SliderClamping, Ui};
use serde_json::Value;

use crate::document::Document;

/// Exporters agree on putting the targets' names in the `extras` of the mesh.
fn target_names(node: EntityRef) -> Option<Value> {
    let mut extras: Value = node.get::<MeshLabel>()?.extras.as_ref()?.parse().ok()?;
    Some(extras.get_mut("targetNames")?.take())
}

/// Shows the weights that deform `node`, if there are any.
pub fn sliders(ui: &mut Ui, document: &mut Document, node: Entity) -> Result<()> {
    let node = document.world.get(node).map_or(node, |&DeformedBy(owner)| owner);
    let Some(mut weights) = document.world.get::<MorphWeights>(node).cloned() else {
        return Ok(());
    };
    let (names, mut changed) =
        (target_names(document.world.entity(node)).unwrap_or_default(), false);
    ui.add_space(6.0);
    ui.strong("Morph weights");
    for (number, weight) in weights.0.iter_mut().enumerate() {
        let name = names[number].as_str().map_or_else(|| format!("target {number}"), str::to_owned);
        // A weight outside the range is allowed, and can be typed.
        let mut edited = *weight;
        let slider = Slider::new(&mut edited, 0.0..=1.0).clamping(SliderClamping::Never).text(name);
        if ui.add(slider).changed() && edited.is_finite() {
            (*weight, changed) = (edited, true);
        }
    }
    match changed {
        true => document
            .edit(node, |world| world.get_entity_mut(node).map(|mut it| _ = it.insert(weights))),
        false => Ok(()),
    }
}
