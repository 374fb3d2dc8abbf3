//! Which extensions a file has, and which of them forbid us to renumber anything.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::json;
use crate::schema::{
    DRACO, IMAGE_FORMATS, INSTANCING, LIGHTS, MESHOPT, POINTER, TEXTURE_TRANSFORM, XMP,
};

/// The extensions that objects have, each with whether it may hold an index that we do not know of.
#[derive(Default)]
pub struct Found(pub BTreeMap<String, bool>);

/// Whether `references` knows of all the indices in an extension.
fn is_understood(name: &str) -> bool {
    [DRACO, INSTANCING, LIGHTS, POINTER, TEXTURE_TRANSFORM, XMP].contains(&name)
        || MESHOPT.contains(&name)
        || IMAGE_FORMATS.iter().any(|format| format.extension == Some(name))
        || name.starts_with("KHR_materials_")
        || name.starts_with("KHR_node_")
}

fn parts(value: &Value) -> impl Iterator<Item = &Value> {
    json::items(value).iter().chain(value.as_object().into_iter().flat_map(|it| it.values()))
}

fn may_hold_an_index(value: &Value) -> bool {
    value.is_u64() || parts(value).any(may_hold_an_index)
}

impl Found {
    /// Adds those in `value`, at any depth. The JSON reader limits that.
    pub fn add(&mut self, value: &Value) {
        for (name, extension) in value["extensions"].as_object().into_iter().flatten() {
            let is_opaque = !is_understood(name) && may_hold_an_index(extension);
            match self.0.get_mut(name) {
                Some(known) => *known |= is_opaque,
                None => _ = self.0.insert(name.clone(), is_opaque),
            }
        }
        parts(value).for_each(|part| self.add(part));
    }

    pub fn opaque(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(_, is_opaque)| **is_opaque).map(|(name, _)| name.as_str())
    }

    /// Removes the opaque ones from `value`, at any depth.
    pub fn strip(&self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.strip(item)),
            Value::Object(members) => members.retain(|key, member| {
                self.strip(member);
                let Some(all) = member.as_object_mut().filter(|_| key == "extensions") else {
                    return true;
                };
                all.retain(|name, _| self.0.get(name) != Some(&true));
                !all.is_empty()
            }),
            _ => {}
        }
    }
}
