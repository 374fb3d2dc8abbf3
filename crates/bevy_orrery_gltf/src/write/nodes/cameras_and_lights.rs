//! Cameras and lights in the terms of glTF.

use std::f32::consts::FRAC_PI_2;

use bevy_ecs::prelude::*;
use bevy_orrery_scene::{Camera, Lens, Light, LightKind};
use serde_json::Value;

use super::NodeWriter;
use crate::json;
use crate::list::List;
use crate::read::Content;
use crate::schema::{LIGHTS, Node};
use crate::write::copies::Tie;

/// A component that is an item of a list in a file, and that a node names.
trait ListItem: Component + Copy + PartialEq {
    const LIST: List;
    /// Where a node names it.
    const PATH: &[&str];
    /// What goes when a node loses it.
    const OWNER: &[&str] = Self::PATH;

    fn in_file(content: &Content) -> &[Option<Self>];

    /// Writes it over `json`, whose name, extras and extensions stay.
    fn write(&self, json: &mut Value) -> Result<(), String>;
}

impl NodeWriter<'_, '_> {
    pub fn add_camera_and_light(
        &mut self,
        entity: EntityRef,
        own: Option<Tie>,
        node: &mut Node,
    ) -> Result<(), String> {
        self.add_item(entity.get::<Camera>(), own, &mut node.rest.0)?;
        self.add_item(entity.get::<Light>(), own, &mut node.rest.0)
    }

    fn add_item<F: ListItem>(
        &mut self,
        now: Option<&F>,
        own: Option<Tie>,
        node: &mut Value,
    ) -> Result<(), String> {
        let named = json::as_index(F::PATH.iter().fold(&*node, |value, key| &value[key]));
        let imported = named.zip(own).and_then(|(index, own)| {
            let source = &self.sources[own.source];
            F::in_file(&source.content)[index - source.offsets[F::LIST]]
        });
        match now {
            _ if now == imported.as_ref() => {}
            None => json::set(node, F::OWNER, None),
            Some(item) => {
                let mut json =
                    named.map_or(Value::Null, |it| self.draft.lists[F::LIST][it].clone());
                item.write(&mut json)?;
                json::set(node, F::PATH, Some(self.draft.push_edited(F::LIST, json, named).into()));
            }
        }
        Ok(())
    }
}

/// Sets or removes numbers in the object at `path`.
fn set_numbers(json: &mut Value, path: &[&str], numbers: &[(&str, Option<f32>)]) {
    for &(key, number) in numbers {
        let path = [path, &[key]].concat();
        match number {
            Some(number) => json::set_numbers(json, &path, &[number]),
            None => json::set(json, &path, None),
        }
    }
}

impl ListItem for Camera {
    const LIST: List = List::Cameras;
    const PATH: &[&str] = &["camera"];

    fn in_file(content: &Content) -> &[Option<Self>] {
        &content.cameras
    }

    fn write(&self, json: &mut Value) -> Result<(), String> {
        self.check().map_err(|error| error.to_string())?;
        let (kind, other, own) = match self.lens {
            Lens::Perspective { fov_y, .. } => (
                "perspective",
                "orthographic",
                [("yfov", Some(fov_y)), ("aspectRatio", self.aspect)],
            ),
            Lens::Orthographic { height, near, .. } if near >= 0.0 => {
                let (ymag, aspect) = (height / 2.0, self.aspect.unwrap_or(1.0));
                (
                    "orthographic",
                    "perspective",
                    [("xmag", ymag * aspect), ("ymag", ymag)].map(|(key, size)| {
                        let sign = json["orthographic"][key].as_f64().unwrap_or(1.0) as f32;
                        (key, Some(size.copysign(sign)))
                    }),
                )
            }
            _ => return Err("glTF has no camera that sees behind itself".into()),
        };
        let (near, far) = self.lens.depths();
        set_numbers(json, &[kind], &[own, [("znear", Some(near)), ("zfar", far)]].concat());
        json::set(json, &["type"], Some(kind.into()));
        json::set(json, &[other], None);
        Ok(())
    }
}

impl ListItem for Light {
    const LIST: List = List::Lights;
    const PATH: &[&str] = &["extensions", LIGHTS, "light"];
    const OWNER: &[&str] = &["extensions", LIGHTS];

    fn in_file(content: &Content) -> &[Option<Self>] {
        &content.lights
    }

    fn write(&self, json: &mut Value) -> Result<(), String> {
        let (kind, range) = match self.kind {
            LightKind::Directional => ("directional", None),
            LightKind::Point => ("point", self.range),
            LightKind::Spot { inner_angle, outer_angle }
                if inner_angle >= 0.0 && outer_angle > 0.0 =>
            {
                // glTF wants the inner cone strictly within the outer.
                let outer = outer_angle.min(FRAC_PI_2.next_down());
                let inner = inner_angle.min(outer.next_down());
                let cone = [("innerConeAngle", Some(inner)), ("outerConeAngle", Some(outer))];
                set_numbers(json, &["spot"], &cone);
                ("spot", self.range)
            }
            _ => return Err("the angles of its light's cone must be above zero".into()),
        };
        // A colour above one moves into the intensity.
        let boost = self.color.max_element().max(1.0);
        let (color, intensity) = (self.color / boost, self.intensity * boost);
        if !(color.extend(intensity).is_finite()
            && color.extend(intensity).min_element() >= 0.0
            && range.is_none_or(|range| range > 0.0))
        {
            return Err("its light's colour, intensity or range is negative or not finite".into());
        }
        let range = range.filter(|range| range.is_finite());
        set_numbers(json, &[], &[("range", range)]);
        for (key, numbers) in [("intensity", &[intensity][..]), ("color", color.as_ref())] {
            if json.get(key).is_some() || numbers.iter().any(|&it| it != 1.0) {
                json::set_numbers(json, &[key], numbers);
            }
        }
        json::set(json, &["type"], Some(kind.into()));
        if kind != "spot" {
            json::set(json, &["spot"], None);
        }
        Ok(())
    }
}
