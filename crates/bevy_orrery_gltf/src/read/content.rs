//! A node's pose, camera and light, in our terms.

use bevy_orrery_scene::{Camera, Lens, Light, LightKind};
use bevy_orrery_transform::{RestPose, Shear, Transform, decompose};
use glam::{DAffine3, DMat4, DVec3, Quat, Vec3};
use gltf::json::camera::Type as CameraType;
use gltf::json::extensions::scene::khr_lights_punctual::Type as LightType;
use gltf::json::validation::Checked::Valid;

use crate::GltfError;
use crate::error::{invalid, item};
use crate::schema::{Document, Node};

pub fn pose(node: &Node) -> Result<RestPose, &'static str> {
    let mut pose = RestPose {
        transform: Transform {
            translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
            rotation: node.rotation.map_or(Quat::IDENTITY, Quat::from_array),
            scale: node.scale.map_or(Vec3::ONE, Vec3::from),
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

pub fn camera(document: &Document, index: usize, referrer: &str) -> Result<Camera, GltfError> {
    let (camera, place) =
        (item(&document.cameras, "cameras", index, referrer)?, format!("cameras[{index}]"));
    let (lens, aspect) = match (camera.type_, &camera.perspective, &camera.orthographic) {
        (Valid(CameraType::Perspective), Some(lens), _) => (
            Lens::Perspective { fov_y: lens.yfov, near: lens.znear, far: lens.zfar },
            lens.aspect_ratio,
        ),
        (Valid(CameraType::Orthographic), _, Some(lens)) => {
            let height = 2.0 * lens.ymag.abs();
            (
                Lens::Orthographic { height, near: lens.znear, far: lens.zfar },
                Some((lens.xmag / lens.ymag).abs()),
            )
        }
        _ => {
            return Err(invalid(place, "its type is unknown, or it lacks the numbers of its type"));
        }
    };
    let mut camera = Camera::new(lens);
    camera.aspect = aspect;
    camera.check().map_err(|error| invalid(place, error))?;
    Ok(camera)
}

pub fn light(document: &Document, index: usize, referrer: &str) -> Result<Light, GltfError> {
    let lights =
        document.extensions.khr_lights_punctual.as_ref().map_or(&[][..], |all| &all.lights);
    let (found, place) = (item(lights, "lights", index, referrer)?, format!("lights[{index}]"));
    let kind = match (found.type_, &found.spot) {
        (Valid(LightType::Directional), _) => LightKind::Directional,
        (Valid(LightType::Point), _) => LightKind::Point,
        (Valid(LightType::Spot), Some(spot)) => LightKind::Spot {
            inner_angle: spot.inner_cone_angle,
            outer_angle: spot.outer_cone_angle,
        },
        _ => return Err(invalid(place, "its type is unknown, or it is a spot light with no cone")),
    };
    let mut light = Light::new(kind, found.intensity).with_color(found.color.into());
    light.range = found.range.filter(|&range| range > 0.0);
    Ok(light)
}
