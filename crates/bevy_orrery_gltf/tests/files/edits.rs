//! An export holds all that its file had, with the world's edits.

use bevy_orrery_scene::prelude::*;
use bevy_orrery_transform::prelude::*;

use crate::*;

const KEPT_AS_WRITTEN: [&str; 13] = [
    "scene",
    "scenes",
    "nodes",
    "meshes",
    "materials",
    "textures",
    "samplers",
    "cameras",
    "skins",
    "animations",
    "accessors",
    "extensions",
    "extras",
];

/// The export of `file` after an edit, and the places of its losses.
fn edited(file: &Value, name: &str, edit: impl FnOnce(&mut World)) -> (Value, Vec<String>) {
    let (mut world, _) = world_of(file);
    edit(&mut world);
    let export = Export::of_scene(&world).unwrap();
    (kept(&export, name), export.losses().iter().map(|loss| loss.place.clone()).collect())
}

/// As the file would be read back, with no whole number written as a fraction.
fn normal(value: &Value) -> String {
    value.to_string().replace(".0,", ",").replace(".0]", "]")
}

#[track_caller]
fn assert_same_but(file: &Value, out: &Value, changed: &[&str]) {
    for key in KEPT_AS_WRITTEN {
        assert_eq!(
            normal(&file[key]) != normal(&out[key]),
            changed.contains(&key),
            "{key}: {:#}",
            out[key]
        );
    }
}

pub fn names<'a>(file: &'a Value, nodes: &Value) -> Vec<&'a str> {
    let name = |node| at(file, "nodes", node)["name"].as_str().unwrap_or("");
    nodes.as_array().into_iter().flatten().map(name).collect()
}

pub fn targets(file: &Value, animation: &Value) -> Vec<String> {
    let nodes = list(animation, "channels").iter().map(|it| it["target"]["node"].clone());
    texts(&names(file, &nodes.collect()))
}

fn part(world: &World, node: &str, position: usize) -> Entity {
    world.get::<Children>(named(world, node)).unwrap()[position]
}

#[test]
fn with_no_edit_everything_is_as_it_was() {
    for file in [stage(), stage_with_levels()] {
        let (out, losses) = edited(&file, "unedited", |_| {});
        assert_same_but(&file, &out, &[]);
        assert_eq!(
            (&out["extensionsUsed"].as_array().unwrap().len(), losses),
            (&list(&file, "extensionsUsed").len(), vec![])
        );
        assert_eq!(
            [&out["asset"]["copyright"], &out["asset"]["extras"]],
            [&file["asset"]["copyright"], &file["asset"]["extras"]]
        );
        assert_eq!(exported(&world_of(&out).0), out);
    }
}

#[test]
fn a_file_with_no_scene_gets_none_and_a_root_keeps_its_unused_parent() {
    let library = with(triangle(), "/nodes", json!([{ "mesh": 0 }, { "children": [0] }]));
    let mut loose = library.clone();
    loose.as_object_mut().unwrap().retain(|key, _| !key.starts_with("scene"));
    for file in [library, loose] {
        assert_same_but(&file, &exported(&world_of(&file).0), &[]);
    }
}

#[test]
fn another_scene_that_is_spawned_becomes_the_default() {
    let (world, _) = load(&stage(), &Import::default().scene(0)).unwrap();
    assert_same_but(&stage(), &exported(&world), &["scene"]);
}

#[test]
fn moves_renames_reparents_and_new_nodes_change_the_nodes_alone() {
    let (out, losses) = edited(&stage(), "moved", |world| {
        let [knee, node, eye] = ["knee", "crate", "eye"].map(|name| named(world, name));
        world.entity_mut(knee).insert((Name::new("shin"), Transform::from_xyz(0.1, 0.0, 0.0)));
        world.entity_mut(node).insert(Parent(knee));
        world.spawn((Name::new("new"), Parent(eye)));
    });
    assert_same_but(&stage(), &out, &["nodes"]);
    assert_eq!(
        out["nodes"][3],
        json!({ "name": "shin", "translation": [0.1, 0, 0], "children": [5], "extras": { "stiff": true } })
    );
    assert_eq!(
        (names(&out, &out["nodes"][7]["children"]), &out["nodes"][5]),
        (vec!["new"], &stage()["nodes"][5])
    );
    assert_eq!(losses, [""; 0]);
}

#[test]
fn a_despawn_takes_along_what_only_its_nodes_used() {
    let (out, losses) =
        edited(&stage(), "despawned", |world| _ = world.despawn(named(world, "body")));
    assert_eq!(names(&out, &out["scenes"][1]["nodes"]), ["rig", "set"]);
    assert_eq!(names(&out, &out["scenes"][0]["nodes"]), ["understudy"]);
    let counts = ["nodes", "meshes", "materials", "images", "skins"].map(|it| list(&out, it).len());
    assert_eq!(counts, [9, 2, 3, 1, 0]);
    assert_eq!(targets(&out, &out["animations"][0]), ["hip", "knee"]);
    assert!(
        out["animations"][1].to_string().contains("/materials/0/")
            && out["materials"][0]["name"] == "wood"
    );
    assert_eq!(losses, ["animations[0]"]);
}

#[test]
fn an_unknown_extension_keeps_every_number_as_it_is() {
    let file = stage_with_levels();
    let (out, losses) = edited(&file, "pinned", |world| _ = world.despawn(named(world, "crate")));
    assert_same_but(&file, &out, &["nodes"]);
    assert_eq!((&out["nodes"][5], &out["nodes"][9]["name"]), (&json!({}), &json!("spare")));
    assert_eq!((&out["nodes"][4]["extensions"], losses), (&file["nodes"][4]["extensions"], vec![]));
}

#[test]
fn a_skin_outlives_its_joints_despawns_and_reparents() {
    let (out, losses) =
        edited(&stage(), "joint gone", |world| _ = world.despawn(named(world, "knee")));
    let joints = &out["skins"][0]["joints"];
    assert_eq!(
        (names(&out, joints), &by_name(&out, "nodes", "hip")["children"][0]),
        (vec!["hip", ""], &joints[1])
    );
    assert_eq!(at(&out, "nodes", &joints[1]), &json!({ "translation": [0, -0.5, 0] }));
    assert_eq!(losses, ["animations[0]", "skins[0]"]);

    let (out, _) = edited(&stage(), "joint loose", |world| {
        _ = world.entity_mut(named(world, "knee")).remove::<Parent>()
    });
    assert_eq!(
        (names(&out, &out["skins"][0]["joints"]), out["skins"][0].get("skeleton")),
        (vec!["hip", "knee"], None)
    );
    let top = at(&out, "nodes", list(&out["scenes"][1], "nodes").last().unwrap());
    assert_eq!(names(&out, &top["children"]), ["rig", "knee"]);
}

#[test]
fn an_animated_node_keeps_its_own_transform_whatever_else_shapes_its_pose() {
    let (out, _) = edited(&stage(), "sheared joint", |world| {
        world.entity_mut(named(world, "hip")).insert(Shear { xy: 0.5, ..Shear::NONE });
    });
    assert_eq!(by_name(&out, "nodes", "hip"), &stage()["nodes"][2]);
    let (again, _) = world_of(&out);
    let knee = again.poses().current_global_transform(named(&again, "knee")).unwrap();
    assert!((knee.translation().x - (0.12346 - 0.5 * 0.5_f32.sin())).abs() < 1e-4, "{knee:?}");
}

#[test]
fn an_edited_material_keeps_its_extensions_and_its_number() {
    let (out, _) = edited(&stage(), "recoloured", |world| {
        let node = named(world, "crate");
        world.get_mut::<Material>(node).unwrap().color = glam::Vec4::new(0.0, 0.0, 1.0, 0.5);
        world.get_mut::<Material>(node).unwrap().roughness = 0.1;
        world.get_mut::<Material>(node).unwrap().alpha_mode = AlphaMode::Blend;
    });
    assert_same_but(&stage(), &out, &["materials"]);
    let pbr = json!({ "baseColorFactor": [0, 0, 1, 0.5], "roughnessFactor": 0.1 });
    let wanted = with(
        with(stage(), "/materials/1/pbrMetallicRoughness", pbr),
        "/materials/1/alphaMode",
        json!("BLEND"),
    );
    assert_eq!(out["materials"], wanted["materials"]);
}

#[test]
fn a_material_that_others_use_too_is_copied_for_an_edit() {
    let (out, _) = edited(&stage(), "one part recoloured", |world| {
        world.entity_mut(part(world, "body", 1)).insert(Material::rgb(1.0, 0.0, 0.0));
    });
    assert_same_but(&stage(), &out, &["materials", "meshes"]);
    assert_eq!(list(&out, "materials")[..4], list(&stage(), "materials")[..]);
    assert_eq!(out["meshes"], with(stage(), "/meshes/0/primitives/1/material", json!(4))["meshes"]);
}

#[test]
fn a_material_of_the_file_can_be_given_to_another_part() {
    let (out, _) = edited(&stage(), "material moved", |world| {
        let (giver, taker) = (named(world, "crate"), part(world, "body", 1));
        world.entity_mut(giver).clone_components::<Material>(taker);
    });
    assert_same_but(&stage(), &out, &["meshes"]);
    assert_eq!(out["meshes"][0]["primitives"][1]["material"], 1);
}

#[test]
fn a_use_s_material_is_exported_as_its_copy_s_is() {
    let (mut world, file) =
        (World::new(), Gltf::from_slice(stage().to_string().as_bytes()).unwrap());
    let (shared, _) = file.spawn_shared(&mut world, &Import::default()).unwrap();
    let used = world.spawn((Use::new(&shared), Material::rgb(0.0, 1.0, 0.0))).id();
    for _ in 0..2 {
        let (mut again, _) = world_of(&exported(&world));
        let colors: Vec<_> = again.query::<&Material>().iter(&again).cloned().collect();
        assert_eq!(colors, vec![Material::rgb(0.0, 1.0, 0.0); 9]);
        let _ = world.unshare(used);
    }
}

#[test]
fn a_part_that_was_moved_becomes_a_node_with_the_skin_and_the_weights() {
    let (out, _) = edited(&stage(), "part moved", |world| {
        world
            .entity_mut(part(world, "body", 1))
            .insert((Name::new("cape"), Transform::from_xyz(1.0, 0.0, 0.0)));
    });
    for (name, primitive) in [("body", 0), ("cape", 1)] {
        let node = by_name(&out, "nodes", name);
        assert_eq!(
            at(&out, "meshes", &node["mesh"])["primitives"],
            json!([stage()["meshes"][0]["primitives"][primitive]])
        );
        assert_eq!((&node["skin"], &node["weights"]), (&json!(0), &json!([0.25])));
    }
    assert_eq!(targets(&out, &out["animations"][0]), ["hip", "knee", "body", "cape"]);
}

#[test]
fn a_mesh_that_a_skin_does_not_fit_is_rigid() {
    let (out, losses) = edited(&stage(), "part replaced", |world| {
        world.despawn(part(world, "body", 0));
        world.entity_mut(part(world, "body", 0)).insert(Shape::cuboid(1.0, 1.0, 1.0));
    });
    assert_eq!(by_name(&out, "nodes", "body"), &json!({ "name": "body", "children": [10] }));
    assert_eq!(
        (list(&out, "skins"), losses),
        (&[][..], texts(&["animations[0]", r#"nodes[0] ("body")"#]))
    );
}

#[test]
fn instances_are_written_anew_with_their_own_attributes() {
    let (out, losses) = edited(&stage(), "instances", |world| {
        for gone in [part(world, "posts", 0), part(world, "posts", 1)] {
            world.despawn(gone);
        }
        for moved in [part(world, "posts", 2), part(world, "posts", 3)] {
            world.entity_mut(moved).insert(Transform::from_xyz(0.0, 6.0, 0.0));
        }
    });
    assert_same_but(&stage(), &out, &["nodes", "accessors"]);
    assert_eq!((list(&out, "nodes").len(), losses), (10, vec![]));
    // Read as the attributes of points, to see their numbers.
    let attributes =
        &by_name(&out, "nodes", "posts")["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
    let points = json!({ "attributes": { "POSITION": attributes["TRANSLATION"], "_ID": attributes["_ID"] }, "mode": 0 });
    let (world, _) = world_of(&with(out, "/meshes/1/primitives/0", points));
    let points = world.get::<bevy_orrery_scene::Strokes>(named(&world, "crate")).unwrap();
    assert_eq!(points.positions(), [Vec3::X * 2.0, Vec3::Y * 6.0]);
    assert!(points.vertex_data().attributes["_ID"].iter().eq([[8.0], [9.0]]));
}

#[test]
fn an_edited_camera_or_light_keeps_its_name_and_extras() {
    let (out, _) = edited(&stage(), "lamp", |world| {
        let mut eye = world.entity_mut(named(world, "eye"));
        eye.insert((Camera::orthographic(2.0), Visibility::Hidden))
            .get_mut::<Light>()
            .unwrap()
            .intensity = 5.0;
    });
    let lens = json!({ "xmag": 1, "ymag": 1, "znear": 0, "zfar": 1000 });
    assert_eq!(
        out["cameras"],
        json!([{ "name": "lens", "type": "orthographic", "orthographic": lens }])
    );
    let light = json!({ "name": "bulb", "type": "point", "extras": 1, "intensity": 5 });
    assert_eq!(out["extensions"]["KHR_lights_punctual"]["lights"], json!([light]));
    assert!(list(&out, "extensionsUsed").contains(&json!("KHR_node_visibility")));
}

#[test]
fn buffer_views_that_overlap_are_stored_once() {
    let mut data = Data::default();
    data.floats(3, &CORNERS.repeat(1000));
    let mut file = data.complete(triangle());
    let views = (0..500).map(|n| json!({ "buffer": 0, "byteOffset": 2 * n, "byteLength": 30_000 }));
    file["bufferViews"].as_array_mut().unwrap().extend(views);
    let out = exported(&world_of(&file).0);
    assert_eq!(
        (&out["bufferViews"], &out["buffers"][0]["byteLength"]),
        (&file["bufferViews"], &json!(36_000))
    );
}

#[test]
fn a_new_mesh_loses_the_textures_that_it_has_no_coordinates_for() {
    let mappings = "/meshes/1/primitives/0/extensions/KHR_materials_variants/mappings/0/material";
    let (out, losses) = edited(&with(stage(), mappings, json!(0)), "no coordinates", |world| {
        world.entity_mut(named(world, "crate")).insert(Shape::cuboid(1.0, 1.0, 1.0));
    });
    let material =
        at(&out, "materials", &by_name(&out, "meshes", "box")["primitives"][0]["material"]);
    assert_eq!(
        material["extensions"],
        json!({ "KHR_materials_clearcoat": { "clearcoatFactor": 1 } })
    );
    assert_eq!(losses, ["Material", r#"the extension "KHR_materials_variants""#]);
}
