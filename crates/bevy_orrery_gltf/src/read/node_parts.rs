//! A node's pose, camera and light, in our terms.

use std::f32::consts::FRAC_PI_4;

use bevy_orrery_scene::{Camera, Lens, Light, LightKind};
use bevy_orrery_transform::{RestPose, Shear, Transform, decompose};
use glam::{DAffine3, DMat4, DQuat, DVec3, Quat, Vec3};
use serde::Deserialize;

use super::report::Notes;
use crate::GltfError;
use crate::error::invalid;
use crate::list::Place;
use crate::schema::Node;

/// How far rounding to f32 may move a node. In metres, it is a tenth of a millimetre.
const ROUNDING: f64 = 1e-4;

/// Whether a `Transform` can hold this translation.
pub fn fits_f32(translation: DVec3) -> bool {
    translation.as_vec3().as_dvec3().abs_diff_eq(translation, ROUNDING)
}

/// From this distance on, f32 has steps of two millimetres or more.
const FAR: f64 = 16384.0;

/// What f32 rounds off the translation of a node that is far from its parent. `None` for a near one.
pub fn far_digits(node: &Node) -> Option<DVec3> {
    let in_matrix = node.matrix.as_deref().map(|it| [it[12], it[13], it[14]]);
    let translation = DVec3::from(in_matrix.or(node.translation)?);
    (translation.abs().max_element() >= FAR).then(|| translation - translation.as_vec3().as_dvec3())
}

/// A node's pose with all the digits of the file.
pub fn exact_pose(node: &Node) -> DAffine3 {
    match node.matrix.as_deref() {
        Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(matrix)),
        None => DAffine3::from_scale_rotation_translation(
            node.scale.map_or(DVec3::ONE, DVec3::from),
            node.rotation.map_or(DQuat::IDENTITY, DQuat::from_array),
            node.translation.map_or(DVec3::ZERO, DVec3::from),
        ),
    }
}

pub fn pose(node: &Node) -> Result<RestPose, &'static str> {
    let mut pose = RestPose {
        transform: Transform {
            translation: node.translation.map_or(Vec3::ZERO, |it| DVec3::from(it).as_vec3()),
            rotation: node.rotation.map_or(Quat::IDENTITY, |it| DQuat::from_array(it).as_quat()),
            scale: node.scale.map_or(Vec3::ONE, |it| DVec3::from(it).as_vec3()),
        },
        shear: Shear::NONE,
    };
    if let Some(matrix) = node.matrix.as_deref().map(DMat4::from_cols_array) {
        if !matrix.row(3).truncate().abs_diff_eq(DVec3::ZERO, 1e-4) {
            return Err("its matrix has perspective");
        }
        (pose.transform, pose.shear) = decompose(&DAffine3::from_mat4(matrix));
    }
    if pose.transform.is_finite() { Ok(pose) } else { Err("its transform is not finite") }
}

#[derive(Deserialize)]
pub struct CameraJson {
    #[serde(rename = "type")]
    kind: Option<String>,
    perspective: Option<Perspective>,
    orthographic: Option<Orthographic>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Perspective {
    yfov: f32,
    znear: f32,
    zfar: Option<f32>,
    aspect_ratio: Option<f32>,
}

#[derive(Deserialize)]
struct Orthographic {
    xmag: f32,
    ymag: f32,
    znear: f32,
    zfar: f32,
}

pub fn camera(json: CameraJson, place: Place, notes: &mut Notes) -> Result<Camera, GltfError> {
    if json.orthographic.as_ref().is_some_and(|lens| lens.xmag.min(lens.ymag) < 0.0) {
        notes.dropped(
            format_args!("the mirror of {place}"),
            "a `Camera` has no negative width or height",
        );
    }
    let mut unless_zero = |number: Option<f32>, key: &str| {
        if number == Some(0.0) {
            notes.repaired(place, format_args!("its {key} of 0 is taken to mean none"));
        }
        number.filter(|&number| number != 0.0)
    };
    let (lens, aspect) = match (json.kind.as_deref(), json.perspective, json.orthographic) {
        (Some("perspective"), Some(lens), _) | (None, Some(lens), None) => {
            let far = unless_zero(lens.zfar, "zfar").filter(|&far| far != f32::INFINITY);
            let aspect = unless_zero(lens.aspect_ratio, "aspectRatio");
            (Lens::Perspective { fov_y: lens.yfov, near: lens.znear, far }, aspect)
        }
        (Some("orthographic"), _, Some(lens)) | (None, None, Some(lens)) => (
            Lens::Orthographic { height: 2.0 * lens.ymag.abs(), near: lens.znear, far: lens.zfar },
            Some((lens.xmag / lens.ymag).abs()),
        ),
        _ => {
            return Err(invalid(place, "its type is unknown, or it lacks the numbers of its type"));
        }
    };
    let mut camera = Camera::new(lens);
    camera.aspect = aspect;
    camera.check().map_err(|error| invalid(place, error))?;
    Ok(camera)
}

#[derive(Deserialize)]
pub struct LightJson {
    #[serde(rename = "type")]
    kind: String,
    color: Option<[f32; 3]>,
    intensity: Option<f32>,
    range: Option<f32>,
    spot: Option<Spot>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spot {
    inner_cone_angle: Option<f32>,
    outer_cone_angle: Option<f32>,
}

pub fn light(json: LightJson, place: Place, _: &mut Notes) -> Result<Light, GltfError> {
    let kind = match (json.kind.as_str(), json.spot.unwrap_or_default()) {
        ("directional", _) => LightKind::Directional,
        ("point", _) => LightKind::Point,
        ("spot", cone) => LightKind::Spot {
            inner_angle: cone.inner_cone_angle.unwrap_or(0.0),
            outer_angle: cone.outer_cone_angle.unwrap_or(FRAC_PI_4),
        },
        (other, _) => return Err(invalid(place, format!("its type {other:?} is unknown"))),
    };
    let color = json.color.map_or(Vec3::ONE, Vec3::from);
    let mut light = Light::new(kind, json.intensity.unwrap_or(1.0)).with_color(color);
    light.range = json.range.filter(|&range| range > 0.0);
    Ok(light)
}
