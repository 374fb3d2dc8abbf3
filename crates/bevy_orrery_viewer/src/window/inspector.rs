//! The selection's path and poses.

use anyhow::{Result, ensure};
use bevy_ecs::prelude::*;
use bevy_orrery::glam::EulerRot;
use bevy_orrery::prelude::*;
use bevy_orrery::scene::{StrokeKind, Strokes};
use eframe::egui::{Button, DragValue, Grid, Label, RichText, Ui};

use super::morphs;
use crate::document::{Document, skin_of, turn};

/// Of a longer path, only the end is shown.
const LONGEST_PATH: usize = 24;

#[derive(Default)]
pub struct Inspector {
    local: Angles,
    world: Angles,
}

/// Degrees about X, Y and Z. Many give one rotation, so those that were typed are kept for as long
/// as they still give it.
#[derive(Default)]
struct Angles(Vec3);

impl Angles {
    fn rotation(&self) -> Quat {
        let Vec3 { x, y, z } = self.0.map(f32::to_radians);
        Quat::from_euler(EulerRot::ZYX, z, y, x)
    }

    fn follow(&mut self, rotation: Quat) -> &mut Vec3 {
        if ![rotation, -rotation].iter().any(|it| it.abs_diff_eq(self.rotation(), 1e-5)) {
            let (z, y, x) = rotation.to_euler(EulerRot::ZYX);
            self.0 = Vec3::new(x, y, z).map(f32::to_degrees);
        }
        &mut self.0
    }
}

/// Shows the three parts of `pose`, and returns it as edited, if it was.
fn pose_fields(
    ui: &mut Ui,
    title: &str,
    pose: Transform,
    angles: &mut Angles,
    step: f32,
) -> Option<Transform> {
    let mut edited = pose;
    let row = |ui: &mut Ui, name: &str, vector: &mut Vec3, speed: f32| {
        ui.label(name);
        let fields = ["x", "y", "z"].into_iter().zip(vector.as_mut()).map(|(axis, number)| {
            let field = DragValue::new(number).speed(speed).update_while_editing(false);
            let field = ui.add_sized([64.0, 18.0], field.custom_formatter(|it, _| format(it)));
            field.accessible_name(format!("{title} {name} {axis}")).changed()
        });
        let changed = fields.filter(|&changed| changed).count() > 0;
        ui.end_row();
        changed
    };
    ui.add_space(6.0);
    ui.strong(title);
    Grid::new(title).spacing([4.0, 4.0]).show(ui, |ui| {
        row(ui, "position", &mut edited.translation, step);
        if row(ui, "rotation", angles.follow(pose.rotation), 0.5) {
            edited.rotation = angles.rotation();
        }
        row(ui, "scale", &mut edited.scale, 0.005 * pose.scale.abs().max_element().max(0.01));
    });
    Some(edited).filter(|edited| *edited != pose && pose.is_finite())
}

/// About five digits, with no sign on a zero that rounding left.
fn format(number: f64) -> String {
    let decimals = (4.0 - number.abs().max(1.0).log10().floor()).max(0.0) as usize;
    let rounded = format!("{number:.decimals$}").parse().unwrap_or(number);
    (rounded + 0.0).to_string()
}

fn describe(world: &World, node: Entity) -> Vec<String> {
    let (is_skinned, node) = (skin_of(world, node).is_some(), world.entity(node));
    let shape = node.get::<Shape>().map(|shape| match shape {
        Shape::Mesh(mesh) => format!("A mesh of {} triangles", mesh.triangles().len()),
        _ => "A simple shape".to_owned(),
    });
    let strokes = node.get::<Strokes>().map(|strokes| match strokes.kind() {
        StrokeKind::Points => format!("{} points", strokes.indices().len()),
        StrokeKind::Lines => format!("{} lines", strokes.indices().len() / 2),
    });
    let light = node.get::<Light>().map(|light| match light.kind {
        LightKind::Directional => format!("A directional light of {} lux", light.intensity),
        LightKind::Point => format!("A point light of {} candela", light.intensity),
        _ => format!("A spot light of {} candela", light.intensity),
    });
    let plain = [
        (node.contains::<Camera>(), "A camera"),
        (is_skinned, "It has a skin, so a drag moves its joints, and this pose does not move it"),
        (node.contains::<Use>(), "A use of a shared subtree"),
        (node.contains::<Shear>(), "It has shear, which the fields below leave as it is"),
    ];
    let plain = plain.map(|(is, text)| is.then(|| text.to_owned()));
    [shape, strokes, light].into_iter().chain(plain).flatten().collect()
}

impl Inspector {
    pub fn show(&mut self, ui: &mut Ui, document: &mut Document) -> Result<()> {
        let Some(path) = document.selection().cloned() else {
            ui.label("Click a node to select it.");
            return Ok(());
        };
        let (node, line) = (path.node(), document.line_of(&path));
        let cut = line.len().saturating_sub(LONGEST_PATH);
        let names = line[cut..].iter().map(|step| document.name_of(step.node()));
        let names: Vec<_> = (cut > 0).then(|| "…".to_owned()).into_iter().chain(names).collect();
        ui.add(Label::new(RichText::new(names.join(" / ")).strong()).wrap());
        describe(&document.world, node).into_iter().for_each(|fact| _ = ui.label(fact));
        if let others @ 1.. = document.world.resource::<Selection>().len() - 1 {
            ui.label(format!("Selected with {others} more"));
        }
        if !path.uses().is_empty() {
            ui.label("In a shared subtree: an edit shows in every use");
        }
        let Some(&local) = document.world.get::<Transform>(node) else { return Ok(()) };
        let global = document.world.occurrence_transform(&path)?;
        let world = global.compute_transform();
        let step = document.index().bounds().map_or(1.0, |all| all.size().length()) / 1000.0;

        let new_local = pose_fields(ui, "Local", local, &mut self.local, step);
        let new_world = pose_fields(ui, "World", world, &mut self.world, step);
        ui.add_space(6.0);
        let can_reset = document.world.get::<RestPose>(node).is_some();
        if ui.add_enabled(can_reset, Button::new("Reset to the rest pose")).clicked() {
            document.reset(node)?;
        }
        morphs::sliders(ui, document, node)?;
        if let Some(new) = new_local {
            document.edit(node, |world| {
                ensure!(new.is_finite(), NodeError::NotFinite(node));
                world.entity_mut(node).insert(new);
                Ok(())
            })?;
        }
        new_world.map_or(Ok(()), |new| {
            document.edit(node, |it| {
                // Only the part that was edited is applied, so that any shear stays.
                if new.translation != world.translation {
                    Ok(it.translate_occurrence(&path, new.translation - world.translation)?)
                } else if new.rotation != world.rotation {
                    turn(it, &path, global.translation(), new.rotation * world.rotation.inverse())
                } else {
                    let stretch = Transform::from_scale(new.scale / world.scale);
                    Ok(it.set_occurrence_transform(&path, global.mul_transform(stretch))?)
                }
            })
        })
    }
}
