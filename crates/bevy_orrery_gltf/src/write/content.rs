//! Cameras, lights and materials in the terms of glTF.

use std::f32::consts::FRAC_PI_2;

use bevy_orrery_scene::{Camera, Lens, Light, LightKind, Material};
use serde_json::{Value, json};

pub fn camera(camera: &Camera) -> Result<Value, String> {
    camera.check().map_err(|error| error.to_string())?;
    match camera.lens {
        Lens::Perspective { fov_y, near, far } => Ok(json!({
            "type": "perspective",
            "perspective": { "yfov": fov_y, "znear": near, "zfar": far, "aspectRatio": camera.aspect },
        })),
        Lens::Orthographic { height, near, far } if near >= 0.0 => {
            let (ymag, aspect) = (height / 2.0, camera.aspect.unwrap_or(1.0));
            Ok(json!({
                "type": "orthographic",
                "orthographic": { "xmag": ymag * aspect, "ymag": ymag, "znear": near, "zfar": far },
            }))
        }
        _ => Err("glTF has no camera that sees behind itself".into()),
    }
}

pub fn light(light: &Light) -> Result<Value, String> {
    let (kind, range, spot) = match light.kind {
        LightKind::Directional => ("directional", None, None),
        LightKind::Point => ("point", light.range, None),
        LightKind::Spot { inner_angle, outer_angle } if inner_angle >= 0.0 && outer_angle > 0.0 => {
            // glTF wants the inner cone strictly within the outer.
            let outer = outer_angle.min(FRAC_PI_2.next_down());
            let cone = json!({ "innerConeAngle": inner_angle.min(outer.next_down()), "outerConeAngle": outer });
            ("spot", light.range, Some(cone))
        }
        _ => return Err("the angles of its light's cone must be above zero".into()),
    };
    // A colour above one moves into the intensity.
    let boost = light.color.max_element().max(1.0);
    let (color, intensity) = (light.color / boost, light.intensity * boost);
    if !(color.extend(intensity).is_finite()
        && color.extend(intensity).min_element() >= 0.0
        && range.is_none_or(|range| range > 0.0))
    {
        return Err("its light's colour, intensity or range is negative or not finite".into());
    }
    let range = range.filter(|range| range.is_finite());
    Ok(
        json!({ "type": kind, "color": color.to_array(), "intensity": intensity, "range": range, "spot": spot }),
    )
}

pub fn material(material: &Material) -> Result<Value, String> {
    if material.color.is_nan() {
        return Err("its colour is not a number".into());
    }
    let color = material.color.to_array().map(|part| part.clamp(0.0, 1.0));
    Ok(json!({
        "pbrMetallicRoughness": { "baseColorFactor": color, "metallicFactor": 0 },
        "alphaMode": (color[3] < 1.0).then_some("BLEND"),
        "doubleSided": material.double_sided.then_some(true),
    }))
}
