//! Which extensions a file has, and which of them forbid us to renumber anything.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::json;
use crate::list::List;
use crate::schema::{
    DRACO, IMAGE_FORMATS, INSTANCING, LIGHTS, MESHOPT, POINTER, TEXTURE_TRANSFORM, XMP,
};
use crate::write::Loss;
use crate::write::draft::Draft;

/// The extensions that objects have, each with whether it may hold an index that we do not know of.
#[derive(Default)]
pub struct Found(pub BTreeMap<String, bool>);

/// Whether `references` knows of all the indices in an extension.
pub fn is_understood(name: &str) -> bool {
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

/// The members of a file's root that glTF 2.0 lacks, and that may hold an index. Its lists are not among them.
pub fn unknown_members(root: &Value) -> impl Iterator<Item = &str> {
    let members = root.as_object().into_iter().flatten();
    let unknown =
        members.filter(|(key, _)| !["asset", "scene", "extensions"].contains(&key.as_str()));
    unknown.filter(|(_, value)| may_hold_an_index(value)).map(|(key, _)| key.as_str())
}

/// Adds each URI in `value` that is within an extension and holds no data, with that one's name.
fn find_files<'a>(value: &'a Value, within: Option<&'a str>, files: &mut Vec<(&'a str, &'a str)>) {
    let is_data = |uri: &str| uri.get(..5).is_some_and(|it| it.eq_ignore_ascii_case("data:"));
    json::items(value).iter().for_each(|item| find_files(item, within, files));
    for (key, member) in value.as_object().into_iter().flatten() {
        let is_uri = key == "uri" || key.ends_with("Uri");
        files.extend(within.zip(member.as_str().filter(|uri| is_uri && !is_data(uri))));
        match member.as_object().filter(|_| key == "extensions") {
            Some(all) => all.iter().for_each(|(name, it)| find_files(it, Some(name), files)),
            None => find_files(member, within, files),
        }
    }
}

impl Draft {
    /// Lists the files that extensions name, as no import reads them.
    pub fn lose_files_of_extensions(&mut self) {
        let (items, mut files) = (List::ALL.iter().flat_map(|&list| &self.lists[list]), Vec::new());
        let all = items.chain(self.nodes.iter().map(|node| &node.rest.0));
        all.chain([&self.root, &self.buffer]).for_each(|it| find_files(it, None, &mut files));
        self.losses.extend(files.into_iter().map(|(name, uri)| Loss {
            place: format!("the extension {name:?}"),
            problem: format!("its file {uri:?} is not carried over, and only the URI is kept"),
        }));
    }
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

    /// Removes the opaque ones from `value`, at any depth, and names each to `gone`.
    pub fn strip(&self, value: &mut Value, gone: &mut dyn FnMut(&str)) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.strip(item, gone)),
            Value::Object(members) => members.retain(|key, member| {
                self.strip(member, gone);
                let Some(all) = member.as_object_mut().filter(|_| key == "extensions") else {
                    return true;
                };
                all.retain(|name, _| {
                    let is_opaque = self.0.get(name) == Some(&true);
                    is_opaque.then(|| gone(name)).is_none()
                });
                !all.is_empty()
            }),
            _ => {}
        }
    }
}
