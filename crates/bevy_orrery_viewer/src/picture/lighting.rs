//! Turns the scene's lights into the numbers that the shader takes.

use bevy_orrery::prelude::*;
use bevy_orrery::scene::PlacedLight;

use super::Look;
use crate::document::Document;

/// Of more lights than this, those nearest to the eye shine.
pub const MOST_LIGHTS: usize = 128;
/// The light on a well lit surface, before the shader compresses it.
const WELL_LIT: f32 = 2.2;

/// A light, as `scene.wgsl` has it.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Lamp {
    /// From the eye.
    position: [f32; 3],
    /// One if it has a position, and zero if it is directional.
    is_near: f32,
    direction: [f32; 3],
    inverse_range: f32,
    power: [f32; 3],
    padding: f32,
    /// The strength at an angle from the axis is `cosine * cone[0] + cone[1]`, clamped and squared.
    cone: [f32; 4],
}

pub fn lamps(lights: &[PlacedLight], view: &View, look: &Look) -> Vec<Lamp> {
    let eye = view.transform();
    let everywhere = Lamp { cone: [0.0, 1.0, 0.0, 0.0], ..Lamp::default() };
    if lights.is_empty() || look.headlight {
        // From over the shoulder, which shows more of a shape than from the eye itself.
        let direction = (eye.rotation * Vec3::new(0.35, -0.1, -1.0).normalize()).into();
        return vec![Lamp { direction, power: [WELL_LIT * 0.8; 3], ..everywhere }];
    }
    let lamp = |&PlacedLight { light, position, direction, .. }: &PlacedLight| {
        let mut lamp = Lamp {
            direction: direction.into(),
            power: (light.color * light.intensity * look.exposure.exp2()).into(),
            ..everywhere
        };
        if light.kind != LightKind::Directional {
            (lamp.position, lamp.is_near) = ((position - eye.translation).into(), 1.0);
            lamp.inverse_range = light.range.map_or(0.0, f32::recip);
        }
        if let LightKind::Spot { inner_angle, outer_angle } = light.kind {
            let slope = (inner_angle.cos() - outer_angle.cos()).max(1e-3).recip();
            lamp.cone = [slope, -outer_angle.cos() * slope, 0.0, 0.0];
        }
        lamp
    };
    let mut lamps: Vec<_> = lights.iter().map(lamp).collect();
    let distance = |lamp: &Lamp| Vec3::from(lamp.position).length();
    lamps.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    lamps.truncate(MOST_LIGHTS);
    lamps
}

/// Files give their lights anything from a candle's strength to the sun's. This finds the exposure
/// under which the middle of the scene is well lit.
pub fn exposure_for(document: &Document) -> f32 {
    let (index, world) = (document.index(), &document.world);
    let Some(bounds) = index.bounds() else { return 0.0 };
    let shown = world.visit().flatten().filter(|occurrence| occurrence.visible);
    let strengths = shown.filter_map(|occurrence| {
        let light = world.get::<Light>(occurrence.path.node())?;
        let distance = occurrence.transform.translation().distance(bounds.center());
        let falloff = distance.max(bounds.size().length() / 4.0).powi(-2);
        let share = match light.kind {
            LightKind::Directional => 1.0,
            LightKind::Spot { outer_angle, .. } => falloff * outer_angle.sin().powi(2),
            _ => falloff,
        };
        Some(light.intensity * light.color.max_element() * share)
    });
    Some((WELL_LIT / strengths.sum::<f32>()).log2()).filter(|it| it.is_finite()).unwrap_or(0.0)
}
