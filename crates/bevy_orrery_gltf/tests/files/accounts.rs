//! After any edits, each difference between an export and its source is an edit's or is listed, and each
//! reference means what it meant.

use std::collections::BTreeSet;

use bevy_orrery_animation::prelude::*;
use bevy_orrery_scene::prelude::*;
use bevy_orrery_transform::prelude::*;
use fastrand::Rng;
use orrery_testkit::{count, tally};

use crate::pointers::{pointers, pointing};
use crate::*;

const LISTS: [&str; 11] = [
    "/nodes",
    "/scenes",
    "/meshes",
    "/materials",
    "/textures",
    "/samplers",
    "/images",
    "/cameras",
    "/skins",
    "/animations",
    "/extensions/KHR_lights_punctual/lights",
];
/// The members that hold indices, and the lists that those are of.
const REFERENCES: [(&str, &str); 20] = [
    ("children", "/nodes"),
    ("nodes", "/nodes"),
    ("node", "/nodes"),
    ("joints", "/nodes"),
    ("skeleton", "/nodes"),
    ("mesh", "/meshes"),
    ("material", "/materials"),
    ("index", "/textures"),
    ("source", "/images"),
    ("camera", "/cameras"),
    ("skin", "/skins"),
    ("light", LISTS[10]),
    ("attributes", "/accessors"),
    ("targets", "/accessors"),
    ("indices", "/accessors"),
    ("input", "/accessors"),
    ("output", "/accessors"),
    ("inverseBindMatrices", "/accessors"),
    ("animation", "/animations"),
    ("sampler", "/samplers"),
];

fn items<'a>(file: &'a Value, list: &str) -> &'a [Value] {
    file.pointer(list).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// The stage with a name on each item, more pointers, and maybe unknown extensions that name items.
fn source(has_unknown: bool) -> Value {
    let mut file = with(stage(), "/cameras/0/perspective/zfar", json!(99.00000001));
    let channels =
        ["/cameras/0/perspective/zfar", "/extensions/KHR_lights_punctual/lights/0/intensity"]
            .map(|it| pointing(0, it));
    file["animations"][1]["channels"].as_array_mut().unwrap().extend(channels);
    for list in LISTS.into_iter().chain(["/accessors"]) {
        for (index, item) in
            file.pointer_mut(list).unwrap().as_array_mut().unwrap().iter_mut().enumerate()
        {
            item.as_object_mut().unwrap().entry("name").or_insert(format!("{list} {index}").into());
        }
    }
    let names = json!({ "node": 9, "mesh": 2, "material": 3, "animation": 1, "skin": 0, "camera": 0, "input": 10 });
    let owners = ["", "/nodes/5", "/materials/1", "/animations/1", "/cameras/0"]
        .into_iter()
        .filter(|_| has_unknown);
    owners.fold(file, |file, owner| with_extension(file, owner, "ACME_names", names.clone()))
}

/// `value`, with the names of items in the place of their indices. `list` is that of the member that it is in.
fn resolved(file: &Value, value: &Value, list: Option<&str>) -> Value {
    let member = |key: &str, member: &Value| match key {
        "extras" => member.clone(),
        // In a channel it is a position in the animation.
        "sampler" if value.get("target").is_some() => resolved(file, member, None),
        "pointer" => {
            let text = member.as_str().unwrap();
            let list = LISTS.iter().find(|list| text.starts_with(**list)).unwrap();
            let (index, rest) = text[list.len() + 1..].split_once('/').unwrap();
            json!([items(file, list)[index.parse::<usize>().unwrap()]["name"], rest])
        }
        _ => {
            resolved(file, member, REFERENCES.iter().find(|it| it.0 == key).map(|it| it.1).or(list))
        }
    };
    match (value, list) {
        (Value::Number(index), Some(list)) => {
            items(file, list)[index.as_u64().unwrap() as usize]["name"].clone()
        }
        (Value::Number(number), None) => number.as_f64().into(),
        (Value::Array(all), _) => all.iter().map(|it| resolved(file, it, list)).collect(),
        (Value::Object(all), _) => {
            all.iter().map(|(key, it)| (key.clone(), member(key, it))).collect()
        }
        _ => value.clone(),
    }
}

/// Adds the paths at which two values differ. Lists of other lengths differ as a whole.
fn differences(path: String, [old, new]: [&Value; 2], all: &mut Vec<String>) {
    match (old, new) {
        (Value::Object(a), Value::Object(b)) => {
            let keys = BTreeSet::from_iter(a.keys().chain(b.keys()));
            keys.into_iter()
                .for_each(|key| differences(format!("{path}/{key}"), [&old[key], &new[key]], all));
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            a.iter().zip(b).for_each(|(a, b)| differences(path.clone(), [a, b], all));
        }
        _ => all.extend((old != new).then_some(path)),
    }
}

/// Makes an edit, and returns how the paths start at which it may differ.
fn edit(world: &mut World, file: &Gltf, nodes: &[Entity], rng: &mut Rng) -> Vec<String> {
    let node = nodes[rng.usize(..nodes.len())];
    let Some(name) = world.get::<Name>(node).map(Name::to_string) else { return Vec::new() };
    let above = world.get::<Parent>(node).map_or("stage/nodes".into(), |it| {
        format!("{}/children", world.get::<Name>(it.0).unwrap())
    });
    let own = |members: &[&str]| Vec::from_iter(members.iter().map(|it| format!("{name}/{it}")));
    let paths = |all: &[&str]| Vec::from_iter(all.iter().map(|&it| it.to_owned()));
    let mut entity = world.entity_mut(node);
    match rng.u8(..11) {
        0 if name != "crate" => {
            entity.get_mut::<Transform>().unwrap().scale.x += 1.0;
            own(&["scale"])
        }
        1 => {
            entity.insert(Visibility::Hidden);
            own(&["extensions"])
        }
        2 if name == "crate" => {
            entity.get_mut::<Material>().unwrap().roughness = 0.5;
            paths(&["wood/pbrMetallicRoughness/roughnessFactor", "polish/channels"])
        }
        3 if name == "eye" => {
            entity.get_mut::<Camera>().unwrap().lens =
                Lens::Perspective { fov_y: 1.0, near: 0.1, far: None };
            paths(&["lens/perspective/zfar", "polish/channels"])
        }
        3 | 4 if name == "eye" => {
            entity.get_mut::<Light>().unwrap().range = Some(2.0);
            paths(&["bulb/range", "polish/channels"])
        }
        5 if name == "crate" => {
            entity.insert(Shape::cuboid(1.0, 2.0, 3.0));
            paths(&["box/primitives/attributes", "box/primitives/indices"])
        }
        6 => {
            let gone = Vec::from_iter(
                world
                    .depth_first(node)
                    .unwrap()
                    .filter_map(|it| world.get(it).map(Name::to_string)),
            );
            world.despawn(node);
            [gone, vec![above, "gone".into()]].concat()
        }
        7 => {
            world.duplicate_subtree(node).unwrap();
            vec![above, "stage/nodes".into()]
        }
        8 => {
            file.spawn(world, &Import::default()).unwrap();
            paths(&["stage/nodes"])
        }
        9 if name == "rig" => {
            let walk =
                Clip::new("walk", [Track::new("hip", [0.0], Values::Scale(vec![Vec3::ONE]))])
                    .unwrap();
            entity.get_mut::<ClipPlayer>().unwrap().insert_clip(walk);
            paths(&["walk"])
        }
        _ => Vec::new(),
    }
}

#[test]
fn each_difference_of_an_export_is_an_edit_or_a_loss() {
    let effort = std::env::var("ORRERY_EFFORT").map_or(1, |effort| effort.parse().unwrap());
    let counts = tally(|| (0..400 * effort).for_each(account));
    counts.assert_each(100, &["same", "edited", "listed", "pointer", "unknown reference"]);
}

fn account(seed: u64) {
    let (mut rng, source) = (Rng::with_seed(seed), source(seed.is_multiple_of(2)));
    let (file, mut world) =
        (Gltf::from_slice(source.to_string().as_bytes()).unwrap(), World::new());
    let nodes = Vec::from_iter(
        file.spawn(&mut world, &Import::default()).unwrap().nodes.into_iter().flatten(),
    );
    let edited =
        Vec::from_iter((0..rng.u8(..16)).flat_map(|_| edit(&mut world, &file, &nodes, &mut rng)));
    if nodes.iter().all(|&it| world.get_entity(it).is_err()) {
        return;
    }
    let (out, losses) = saved(&world, &format!("account {seed}"));

    for list in LISTS {
        for (index, old) in items(&source, list).iter().enumerate() {
            let name = old["name"].as_str().unwrap();
            let places = [format!("{}[{index}]", &list[1..]), format!("{name:?}")];
            let is_listed =
                losses.iter().any(|loss| places.iter().any(|place| loss.contains(place)));
            let mut paths = Vec::new();
            match items(&out, list).iter().find(|it| it["name"] == name) {
                Some(new) => differences(
                    name.into(),
                    [&resolved(&source, old, None), &resolved(&out, new, None)],
                    &mut paths,
                ),
                // What only despawned nodes used goes with them.
                None if list != "/nodes"
                    && edited.iter().any(|it| it == "gone" || it.starts_with("box/")) =>
                {
                    continue;
                }
                None => paths.push(name.into()),
            }
            // Where the bytes of an image are is the container's matter.
            paths.retain(|it| {
                list != "/images"
                    || !["uri", "bufferView", "mimeType"].iter().any(|end| it.ends_with(end))
            });
            for path in &paths {
                let is_edit = edited.iter().any(|it| path.starts_with(it.as_str()));
                let is_lost = is_listed
                    || losses.iter().any(|loss| {
                        path.split('/').any(|it| it.contains('_') && loss.contains(it))
                    });
                assert!(
                    is_edit || is_lost,
                    "seed {seed}: {path} differs after {edited:?}, with {losses:?}"
                );
                count(if is_edit { "edited" } else { "listed" });
            }
            paths.is_empty().then(|| count("same"));
        }
    }
    for pointer in pointers(&out) {
        let has_default = !pointer.ends_with("zfar");
        let pointer = if has_default { pointer.rsplit_once('/').unwrap().0 } else { pointer };
        assert!(out.pointer(pointer).is_some(), "seed {seed}: {pointer}");
        count("pointer");
    }
    if let Some(names) = source["extensions"].get("ACME_names") {
        let found = resolved(&out, &out["extensions"]["ACME_names"], None);
        assert_eq!(found, resolved(&source, names, None), "seed {seed}");
        count("unknown reference");
    }
}
