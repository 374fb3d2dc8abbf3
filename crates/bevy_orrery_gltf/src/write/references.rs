//! Every place where one item of a file names another by its index.

use serde_json::Value;

use crate::json::as_index;
use crate::list::List::{self, *};
use crate::schema::{DRACO, INSTANCING, LIGHTS, Node, POINTER, VARIANTS, XMP};

/// Takes the list and the index that are named, and gives the index to put there. With `None` the
/// reference is removed.
pub type Renumber<'a> = &'a mut dyn FnMut(List, usize) -> Option<usize>;

/// Stands for a reference that is no index at all. No list has such an item.
pub const NO_INDEX: usize = usize::MAX;

/// A step that goes into every item of an array, or every member of an object.
const EACH: &str = "*";
const EXTENSIONS: &str = "extensions";

fn paths(list: List) -> &'static [(List, &'static [&'static str])] {
    match list {
        Scenes => &[(Nodes, &["nodes", EACH])],
        Nodes => &[
            (Cameras, &["camera"]),
            (Skins, &["skin"]),
            (Lights, &[EXTENSIONS, LIGHTS, "light"]),
            (Accessors, &[EXTENSIONS, INSTANCING, "attributes", EACH]),
        ],
        Animations => {
            &[(Accessors, &["samplers", EACH, "input"]), (Accessors, &["samplers", EACH, "output"])]
        }
        Skins => &[
            (Nodes, &["joints", EACH]),
            (Nodes, &["skeleton"]),
            (Accessors, &["inverseBindMatrices"]),
        ],
        Meshes => &[
            (Accessors, &["primitives", EACH, "attributes", EACH]),
            (Accessors, &["primitives", EACH, "targets", EACH, EACH]),
            (Accessors, &["primitives", EACH, "indices"]),
            (Materials, &["primitives", EACH, "material"]),
            (BufferViews, &["primitives", EACH, EXTENSIONS, DRACO, "bufferView"]),
            (Materials, &["primitives", EACH, EXTENSIONS, VARIANTS, "mappings", EACH, "material"]),
            (
                Variants,
                &["primitives", EACH, EXTENSIONS, VARIANTS, "mappings", EACH, "variants", EACH],
            ),
        ],
        Textures => &[(Images, &["source"]), (Samplers, &["sampler"])],
        Images => &[(BufferViews, &["bufferView"])],
        Accessors => &[
            (BufferViews, &["bufferView"]),
            (BufferViews, &["sparse", "indices", "bufferView"]),
            (BufferViews, &["sparse", "values", "bufferView"]),
        ],
        Cameras | Lights | Variants | Materials | Samplers | BufferViews | Buffers | Packets => &[],
    }
}

/// Passes each reference of an item of `list` through `renumber`.
pub fn of_item(list: List, item: &mut Value, renumber: Renumber) {
    for &(target, path) in paths(list) {
        follow(item, path, &mut |index| renumber(target, index));
    }
    of_any_object(item, renumber);
    match list {
        Materials => textures_in(item, renumber),
        Textures => {
            for name in crate::schema::IMAGE_FORMATS.iter().filter_map(|format| format.extension) {
                follow(item, &[EXTENSIONS, name, "source"], &mut |index| renumber(Images, index));
            }
        }
        Animations => {
            let channels = item.get_mut("channels").and_then(Value::as_array_mut);
            channels.into_iter().flatten().for_each(|channel| of_channel(channel, renumber));
        }
        _ => {}
    }
}

/// Those that even the `asset` may have.
pub fn of_any_object(object: &mut Value, renumber: Renumber) {
    follow(object, &[EXTENSIONS, XMP, "packet"], &mut |index| renumber(Packets, index));
}

pub fn of_node(node: &mut Node, renumber: Renumber) {
    node.children.retain_mut(|child| renumber(Nodes, *child).map(|new| *child = new).is_some());
    node.mesh = node.mesh.and_then(|mesh| renumber(Meshes, mesh));
    of_item(Nodes, &mut node.rest.0, renumber);
}

/// A pointer to an item that is removed is left with a path that names nothing.
pub fn of_channel(channel: &mut Value, renumber: Renumber) {
    follow(channel, &["target", "node"], &mut |index| renumber(Nodes, index));
    let pointer = ["target", EXTENSIONS, POINTER, "pointer"];
    let Some(Value::String(text)) =
        pointer.iter().try_fold(channel, |value, key| value.get_mut(key))
    else {
        return;
    };
    if let Some((list, index, rest)) = List::split_pointer(text) {
        let index = renumber(list, index).map_or("-".into(), |index| index.to_string());
        *text = format!("{}/{index}/{rest}", list.pointer());
    }
}

/// In glTF and all of its material extensions, a member whose name ends so is a use of a texture.
fn textures_in(value: &mut Value, renumber: Renumber) {
    let Some(members) = value.as_object_mut() else { return };
    members.retain(|key, member| {
        if !(key.ends_with("Texture") && member.get("index").is_some()) {
            textures_in(member, renumber);
            return true;
        }
        follow(member, &["index"], &mut |index| renumber(Textures, index));
        member.get("index").is_some()
    });
}

/// Returns whether `value` is to be kept.
fn follow(
    value: &mut Value,
    path: &[&str],
    renumber: &mut dyn FnMut(usize) -> Option<usize>,
) -> bool {
    match (path, value) {
        ([], value) => {
            return renumber(as_index(value).unwrap_or(NO_INDEX))
                .map(|new| *value = new.into())
                .is_some();
        }
        ([EACH, rest @ ..], Value::Array(items)) => {
            items.retain_mut(|it| follow(it, rest, renumber))
        }
        ([EACH, rest @ ..], Value::Object(members)) => {
            members.retain(|_, it| follow(it, rest, renumber))
        }
        ([key, rest @ ..], Value::Object(members)) => {
            let is_kept = members.get_mut(*key).is_none_or(|it| follow(it, rest, renumber));
            if !is_kept {
                members.remove(*key);
            }
        }
        _ => {}
    }
    true
}
