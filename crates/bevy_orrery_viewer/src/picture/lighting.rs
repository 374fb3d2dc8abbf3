//! Turns the scene's lights into the numbers that the shader takes.

use bevy_orrery::prelude::*;
use bevy_orrery::scene::PlacedLight;

use super::Look;
use crate::document::Document;

/// Of more lights than this, those nearest to the eye shine.
pub const MOST_LIGHTS: usize = 128;
/// The light, in lux, under which a matt surface shows nearly its own colour.
const WELL_LIT: f32 = 2.8;
/// The share of the environment that is left beside a scene's own lights.
const DIMMED: f32 = 0.3;

/// A light, as `frame.wgsl` has it.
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

pub struct Lighting {
    pub lamps: Vec<Lamp>,
    /// What the built-in environment is multiplied by.
    pub environment: f32,
    /// What all light is multiplied by.
    pub exposure: f32,
}

impl Lighting {
    pub fn new(lights: &[PlacedLight], gain: f32, view: &View, look: &Look) -> Self {
        let (eye, exposure) = (view.transform(), look.exposure.exp2());
        if lights.is_empty() || look.headlight {
            // From over the shoulder, which shows more of a shape than from the eye itself.
            let direction = (eye.rotation * Vec3::new(0.45, -0.35, -1.0).normalize()).into();
            let lamps = vec![Lamp { direction, power: [WELL_LIT * 0.4; 3], ..Lamp::everywhere() }];
            return Self { lamps, environment: 1.0, exposure };
        }
        Self { lamps: lamps(lights, gain, eye.translation), environment: DIMMED, exposure }
    }
}

impl Lamp {
    fn everywhere() -> Self {
        Self { cone: [0.0, 1.0, 0.0, 0.0], ..Self::default() }
    }
}

fn lamps(lights: &[PlacedLight], gain: f32, eye: Vec3) -> Vec<Lamp> {
    let lamp = |&PlacedLight { light, position, direction, .. }: &PlacedLight| {
        let mut lamp = Lamp {
            direction: direction.into(),
            power: (light.color * light.intensity * gain).into(),
            ..Lamp::everywhere()
        };
        if light.kind != LightKind::Directional {
            (lamp.position, lamp.is_near) = ((position - eye).into(), 1.0);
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

/// Files give their lights anything from a candle's strength to the sun's. This finds the factor
/// under which the middle of the scene is well lit.
pub fn lamp_gain_for(document: &Document) -> f32 {
    let (index, world) = (document.index(), &document.world);
    let Some(bounds) = index.bounds() else { return 1.0 };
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
    Some(WELL_LIT / strengths.sum::<f32>()).filter(|it| it.is_normal()).unwrap_or(1.0)
}
