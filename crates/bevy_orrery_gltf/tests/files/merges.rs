//! Exports of several imports, of copies, and of a part of one.

use bevy_orrery_scene::prelude::*;
use bevy_orrery_transform::prelude::*;

use crate::edits::{names, targets};
use crate::*;

/// Gives the names of `nodes` an ending.
fn mark(world: &mut World, nodes: impl IntoIterator<Item = Entity>, ending: &str) {
    for node in nodes {
        world
            .get_mut::<Name>(node)
            .into_iter()
            .for_each(|mut name| name.mutate(|it| it.push_str(ending)));
    }
}

#[track_caller]
fn assert_rig(out: &Value, ending: &str) {
    let [body, hip, knee] = ["body", "hip", "knee"].map(|name| format!("{name}{ending}"));
    let skin = at(out, "skins", &by_name(out, "nodes", &body)["skin"]);
    assert_eq!(names(out, &skin["joints"]), [&hip, &knee]);
    let mut walks = list(out, "animations").iter().filter(|it| it["name"] == "walk");
    assert!(walks.any(|walk| targets(out, walk) == [&*hip, &*knee, &*body]), "{ending}");
}

#[test]
fn two_files_become_one_whose_indices_all_still_hold() {
    let mut other = with(
        stage(),
        "/asset",
        json!({ "version": "2.0", "copyright": "a guest", "extras": { "by": "B" } }),
    );
    (other["extras"], other["materials"][1]["name"]) = (json!({ "level": 4 }), json!("oak"));
    other["images"][1]["name"] = json!("rings");
    let mut world = World::new();
    spawn(&stage(), &mut world);
    let second = spawn(&other, &mut world);
    mark(&mut world, second.nodes.into_iter().flatten(), " 2");
    let export = Export::of_scene(&world).unwrap();
    let out = kept(&export, "two files");

    assert_eq!(
        names(&out, &at(&out, "scenes", &out["scene"])["nodes"]),
        ["body", "rig", "set", "body 2", "rig 2", "set 2"]
    );
    assert_rig(&out, "");
    assert_rig(&out, " 2");
    let primitive =
        &at(&out, "meshes", &by_name(&out, "nodes", "crate 2")["mesh"])["primitives"][0];
    let texture = &at(&out, "materials", &primitive["material"])["extensions"]["KHR_materials_clearcoat"]
        ["clearcoatTexture"];
    assert_eq!(
        at(&out, "images", &at(&out, "textures", &texture["index"])["source"])["name"],
        "rings"
    );
    assert_eq!(
        primitive["extensions"]["KHR_materials_variants"]["mappings"],
        json!([{ "material": 6, "variants": [1] }])
    );
    assert!(
        out["animations"][3].to_string().contains("/materials/5/")
            && out["materials"][5]["name"] == "oak"
    );
    assert_eq!(out["asset"]["copyright"], "the stage's maker\na guest");
    assert_eq!(out["asset"]["extras"], json!({ "license": "CC0", "by": "B" }));
    assert_eq!(texts(export.losses()), ["extras: an earlier import has another value there"]);
}

#[test]
fn only_one_file_can_keep_an_unknown_extension_that_may_hold_indices() {
    let mut world = World::new();
    spawn(
        &with(triangle(), "/nodes/0/extensions", json!({ "ACME_note": { "text": "hi" } })),
        &mut world,
    );
    spawn(&stage_with_levels(), &mut world);
    let export = Export::of_scene(&world).unwrap();
    let out = kept(&export, "unknown extensions");
    assert_eq!(
        at(&out, "nodes", &by_name(&out, "nodes", "set")["extensions"]["ACME_levels"]["node"])["name"],
        "spare"
    );
    assert_eq!(by_name(&out, "nodes", "tri")["extensions"]["ACME_note"]["text"], "hi");
    assert_eq!(export.losses(), []);

    spawn(&stage_with_levels(), &mut world);
    let export = Export::of_scene(&world).unwrap();
    assert_eq!(export.to_gltf().matches("ACME_levels").count(), 2);
    assert_eq!(export.losses()[0].place, r#"the extension "ACME_levels""#);
}

#[test]
fn each_spawn_and_each_clone_has_its_own_skin_and_animation() {
    let (mut world, file) =
        (World::new(), Gltf::from_slice(stage().to_string().as_bytes()).unwrap());
    let holder = world.spawn(Transform::IDENTITY).id();
    let first = file.spawn(&mut world, &Import::default().under(holder)).unwrap();
    let second = file.spawn(&mut world, &Import::default()).unwrap();
    mark(&mut world, second.nodes.into_iter().flatten(), " 2");
    for (original, ending) in [(first.roots[0], " alone"), (holder, " 3")] {
        let clone = world.entity_mut(original).clone_and_spawn_with_opt_out(|it| {
            it.linked_cloning(true);
        });
        let nodes: Vec<_> = world.depth_first(clone).unwrap().collect();
        mark(&mut world, nodes, ending);
    }
    let out = kept(&Export::of_scene(&world).unwrap(), "copies");
    ["", " 2", " 3"].into_iter().for_each(|ending| assert_rig(&out, ending));
    let skin = at(&out, "skins", &by_name(&out, "nodes", "body alone")["skin"]);
    assert_eq!(
        (names(&out, &skin["joints"]), list(&out, "meshes").len()),
        (vec!["hip", "knee"], 3)
    );
}

#[test]
fn each_use_has_its_own_skin() {
    let (mut world, file) =
        (World::new(), Gltf::from_slice(stage().to_string().as_bytes()).unwrap());
    let (shared, _) = file.spawn_shared(&mut world, &Import::default()).unwrap();
    world.spawn_batch([(); 3].map(|()| Use::new(&shared)));
    let out = kept(&Export::of_scene(&world).unwrap(), "uses");
    let joints: std::collections::HashSet<_> =
        list(&out, "skins").iter().flat_map(|it| list(it, "joints")).collect();
    assert_eq!(
        (joints.len(), list(&out, "meshes").len(), list(&out, "animations").len()),
        (6, 3, 4)
    );
}

#[test]
fn a_subtree_takes_what_it_needs_and_the_licence() {
    let (world, _) = world_of(&stage());
    let out = kept(&Export::of_subtree(&world, named(&world, "crate")).unwrap(), "subtree");
    let counts =
        ["scenes", "nodes", "meshes", "materials", "images", "accessors", "skins", "animations"];
    assert_eq!(counts.map(|it| list(&out, it).len()), [1, 1, 1, 2, 1, 2, 0, 0]);
    assert_eq!(out["extensionsUsed"], json!(["KHR_materials_clearcoat", "KHR_materials_variants"]));
    assert_eq!(out["asset"]["extras"]["license"], "CC0");
}

#[test]
fn a_subtree_that_holds_a_whole_import_keeps_all_of_its_file() {
    let (mut world, text) = (World::new(), stage_with_levels().to_string());
    let holder = world.spawn(Transform::IDENTITY).id();
    Gltf::from_slice(text.as_bytes())
        .unwrap()
        .spawn(&mut world, &Import::default().under(holder))
        .unwrap();
    assert_eq!(
        Export::of_subtree(&world, holder).unwrap().to_gltf(),
        Export::of_scene(&world).unwrap().to_gltf()
    );
}
