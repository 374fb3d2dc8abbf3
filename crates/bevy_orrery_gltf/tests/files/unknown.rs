//! An edit never leaves what we do not understand naming something else.

use bevy_orrery_animation::prelude::*;
use bevy_orrery_scene::prelude::*;
use bevy_orrery_transform::prelude::*;

use crate::*;

#[track_caller]
fn assert_lists(losses: &[String], what: &str) {
    assert!(losses.iter().any(|loss| loss.contains(what)), "{losses:?}");
}

#[test]
fn animations_and_skins_keep_their_numbers_when_earlier_ones_go() {
    let mut file =
        with_extension(stage(), "", "ACME_autoplay", json!({ "animation": 1, "skin": 1 }));
    file["skins"].as_array_mut().unwrap().push(json!({ "name": "second", "joints": [9] }));
    let (mut world, _) = world_of(&file);
    ["body", "rig"].into_iter().for_each(|name| _ = world.despawn(named(&world, name)));
    let (out, losses) = saved(&world, "numbers kept");
    assert_eq!(
        (&out["animations"][1]["name"], &out["skins"][1]["name"]),
        (&json!("polish"), &json!("second"))
    );
    assert_lists(&losses, "animations[0]");
    assert_eq!(world_of(&out).0.visit().named("crate").count(), 1);
}

#[test]
fn a_second_copy_of_a_node_lacks_an_extension_that_names_the_first() {
    let (file, mut world) =
        (Gltf::from_slice(stage_with_levels().to_string().as_bytes()).unwrap(), World::new());
    (0..2).for_each(|_| _ = file.spawn(&mut world, &Import::default()).unwrap());
    let (out, losses) = saved(&world, "second copy");
    assert_eq!(out.to_string().matches(r#""ACME_levels":"#).count(), 1);
    assert_lists(&losses, "ACME_levels");
}

#[test]
fn a_single_root_is_declared_while_it_is_one() {
    let mut file =
        with(triangle(), "/nodes", json!([{ "children": [1] }, { "name": "tri", "mesh": 0 }]));
    file["extensionsUsed"] = json!(["GODOT_single_root"]);
    let (mut world, _) = world_of(&file);
    assert_eq!(exported(&world)["extensionsUsed"], file["extensionsUsed"]);
    world.entity_mut(named(&world, "tri")).detach_in_place().unwrap();
    let (out, losses) = saved(&world, "two roots");
    assert_eq!(out["extensionsUsed"], Value::Null);
    assert_lists(&losses, "GODOT_single_root");
}

/// The triangle as a `.glb`, with a view of 24 bytes at 40, and `edit`.
fn binary(edit: impl FnOnce(&mut Value)) -> Vec<u8> {
    let mut file = with(triangle(), "/buffers/0", json!({ "byteLength": 64 }));
    file["bufferViews"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "buffer": 0, "byteOffset": 40, "byteLength": 24 }));
    edit(&mut file);
    let mut data: Vec<_> = CORNERS.iter().flat_map(|it| it.to_le_bytes()).collect();
    data.resize(64, 7);
    glb(file.to_string().as_bytes(), &data)
}

fn export_of(bytes: &[u8]) -> Export {
    Export::of_scene(&load_with(Gltf::from_slice(bytes), &Import::default()).unwrap().0).unwrap()
}

#[test]
fn a_table_of_doubles_stays_aligned_and_its_schema_is_listed() {
    let table = json!({ "schemaUri": "schema.json", "propertyTables": [{ "values": 1 }] });
    let export = export_of(&binary(|it| {
        *it = with_extension(it.take(), "", "EXT_structural_metadata", table)
    }));
    let bytes = export.to_glb().unwrap();
    let start = bytes.windows(24).position(|it| it == [7; 24]).unwrap();
    assert_eq!(
        [
            start as u64 % 8,
            kept(&export, "table")["bufferViews"][1]["byteOffset"].as_u64().unwrap() % 8
        ],
        [0; 2]
    );
    assert_lists(&texts(export.losses()), "schema.json");
}

#[test]
fn an_unknown_chunk_is_kept() {
    let mut file = [&binary(|_| {})[..], b"\x08\0\0\0ACMEPAYLOAD!"].concat();
    let length = file.len() as u32;
    file[8..12].copy_from_slice(&length.to_le_bytes());
    let once = export_of(&file).to_glb().unwrap();
    assert!(export_of(&once).to_glb().unwrap().ends_with(b"\x08\0\0\0ACMEPAYLOAD!"));
}

#[test]
fn the_new_lists_of_a_later_version_still_name_their_data() {
    let mut file = with(stage(), "/asset/version", json!("2.1"));
    let view = file["accessors"][10]["bufferView"].clone();
    file["files"] = json!([{ "bufferView": view, "mimeType": "text/plain" }]);
    let (mut world, _) = world_of(&file);
    ["posts", "body"].into_iter().for_each(|name| _ = world.despawn(named(&world, name)));
    let out = exported(&world);
    assert_eq!((&out["asset"]["version"], &out["files"]), (&json!("2.1"), &file["files"]));
    assert_eq!(at(&out, "bufferViews", &view)["byteLength"], 12);

    let part = Export::of_subtree(&world, named(&world, "crate")).unwrap();
    assert_eq!(kept(&part, "part of a later version")["files"], Value::Null);
    assert_lists(&texts(part.losses()), "files");
}

#[test]
fn an_extension_about_a_mesh_goes_with_its_vertices() {
    let file =
        with_extension(triangle(), "/meshes/0", "EXT_mesh_manifold", json!({ "mergeIndices": 0 }));
    let (mut world, imported) = world_of(&file);
    world.entity_mut(imported.roots[0]).insert(Material::rgb(1.0, 0.0, 0.0));
    assert_eq!(exported(&world)["meshes"][0]["extensions"], file["meshes"][0]["extensions"]);
    world.entity_mut(imported.roots[0]).insert(Shape::cuboid(1.0, 1.0, 1.0));
    let (out, losses) = saved(&world, "no longer manifold");
    assert!(!out.to_string().contains("manifold"));
    assert_lists(&losses, "EXT_mesh_manifold");
}

#[test]
fn a_texture_with_another_wrap_keeps_all_forms_of_its_image() {
    let file = with_extension(stage(), "/textures/0", "KHR_texture_basisu", json!({ "source": 1 }));
    let (mut world, _) = world_of(&file);
    for mut material in world.query::<&mut Material>().iter_mut(&mut world) {
        material
            .color_texture
            .iter_mut()
            .for_each(|it| it.sampler.wrap[1] = bevy_orrery_scene::Wrap::Mirror);
    }
    let out = exported(&world);
    let texture = at(
        &out,
        "textures",
        &by_name(&out, "materials", "skin")["pbrMetallicRoughness"]["baseColorTexture"]["index"],
    );
    let forms = [&texture["source"], &texture["extensions"]["KHR_texture_basisu"]["source"]];
    assert_eq!(forms.map(|it| &at(&out, "images", it)["name"]), ["face", "grain"]);
    assert_eq!(
        *at(&out, "samplers", &texture["sampler"]),
        json!({ "wrapS": 33071, "wrapT": 33648 })
    );
}

#[test]
fn the_variant_of_another_mesh_stays_as_it_was() {
    let mut file = stage();
    // Now one primitive has "black", and the crate has it by night.
    file["meshes"][0]["primitives"][1]["material"] = 0.into();
    file["scenes"][0]["nodes"] = json!([9]);
    file["nodes"][8] = json!({});
    let (mut world, _) = world_of(&file);
    let is_black = |it: &Mut<Material>| it.name.as_deref() == Some("black");
    world
        .query::<&mut Material>()
        .iter_mut(&mut world)
        .filter(is_black)
        .for_each(|mut it| it.color.x = 1.0);
    let (out, _) = saved(&world, "variant");
    let night = &by_name(&out, "meshes", "box")["primitives"][0]["extensions"]["KHR_materials_variants"]
        ["mappings"][0];
    assert_eq!(*at(&out, "materials", &night["material"]), file["materials"][2]);
}

#[test]
fn an_instance_that_gets_a_node_keeps_its_id() {
    let (mut world, _) = world_of(&stage());
    let second = world.get::<Children>(named(&world, "posts")).unwrap()[2];
    world.entity_mut(second).insert(Name::new("gatepost"));
    let (out, losses) = saved(&world, "named instance");
    let ids = &by_name(&out, "nodes", "gatepost")["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]
        ["_ID"];
    let view = at(&out, "bufferViews", &at(&out, "accessors", ids)["bufferView"]);
    let data = from_base64(out["buffers"][0]["uri"].as_str().unwrap().split_once(',').unwrap().1);
    assert_eq!(data[view["byteOffset"].as_u64().unwrap() as usize..][..4], 8_f32.to_le_bytes());
    assert_eq!(losses, [""; 0]);
}

#[test]
fn odd_attributes_of_a_new_mesh_make_a_valid_file() {
    let data = VertexData::default()
        .with("COLOR_0", Attribute::new(&[[2.0, 0.5, 0.0]; 3]))
        .with("TEXCOORD_1", Attribute::new(&[[0.5; 2]; 3]));
    let mut world = World::new();
    world.spawn(Shape::Mesh(
        Mesh::new(Vec3::AXES.into(), vec![[0, 1, 2]]).unwrap().with_vertex_data(data).unwrap(),
    ));
    let (out, losses) = saved(&world, "odd attributes");
    assert_lists(&losses, "clamped");
    let (world, imported) = world_of(&out);
    let attributes =
        &world.get::<Shape>(imported.roots[0]).unwrap().mesh().0.vertex_data().attributes;
    assert!(attributes.keys().eq(["COLOR_0", "TEXCOORD_0", "TEXCOORD_1"]));
    assert_eq!(attributes["COLOR_0"].get(0), [1.0, 0.5, 0.0]);
}

#[test]
fn a_replaced_clip_keeps_its_place() {
    let (mut world, imported) = world_of(&stage());
    let walk =
        Clip::new("walk", [Track::new("hip", [0.0], Values::Scale(vec![Vec3::ONE]))]).unwrap();
    world.get_mut::<ClipPlayer>(imported.player.unwrap()).unwrap().insert_clip(walk);
    let (out, _) = saved(&world, "replaced clip");
    assert!(list(&out, "animations").iter().map(|it| &it["name"]).eq(["walk", "polish"]));
    assert_eq!(list(&out["animations"][0], "channels").len(), 1);
}

#[test]
fn two_tracks_for_one_bone_become_one_channel() {
    let track = |path| Track::new(path, [0.0], Values::Scale(vec![Vec3::ONE]));
    let mut world = World::new();
    let player =
        ClipPlayer::new([Clip::new("go", [track("left/hand"), track("right/hand")]).unwrap()]);
    let rig = world.spawn((Transform::IDENTITY, player)).id();
    let [left, right] = ["left", "right"]
        .map(|it| world.spawn((Name::new(it), Transform::IDENTITY, Parent(rig))).id());
    let hand = world.spawn((Name::new("hand"), Transform::IDENTITY, Parent(left))).id();
    world.get_mut::<ClipPlayer>(rig).unwrap().play("go").unwrap();
    animate(&mut world, 0.1);
    world.entity_mut(hand).insert(Parent(right));
    animate(&mut world, 0.1);
    let (out, losses) = saved(&world, "one bone");
    assert_eq!((list(&out["animations"][0], "channels").len(), losses.len()), (1, 1));
}

#[test]
fn a_file_with_no_nodes_says_that_nothing_holds_its_material() {
    let (_, imported) = world_of(&json!({ "asset": { "version": "2.0" }, "materials": [{}] }));
    assert_lists(&texts(&imported.omissions), "materials");
}

#[test]
fn rotations_in_bytes_do_not_scale_and_a_mirrored_camera_keeps_its_sign() {
    let mut data = Data::default();
    let positions = data.floats(3, &CORNERS.map(|it| it * 100.0));
    let turn = data.accessor(
        &[0, 0, 91, 91],
        json!({ "componentType": 5120, "normalized": true, "type": "VEC4", "count": 1 }),
    );
    let (mut world, imported) = world_of(&data.complete(json!({
        "nodes": [{ "mesh": 0, "camera": 0, "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "ROTATION": turn } } } }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": positions } }] }],
        "cameras": [{ "type": "orthographic", "orthographic": { "xmag": -2, "ymag": 1, "znear": 0, "zfar": 10 } }],
    })));
    assert!((world.exact_bounds(None).unwrap().unwrap().max.y - 100.0).abs() < 1e-3);
    assert_lists(&texts(&imported.omissions), "the mirror of cameras[0]");
    world.get_mut::<Camera>(imported.roots[0]).unwrap().lens =
        Lens::Orthographic { height: 4.0, near: 0.0, far: 10.0 };
    assert_eq!(exported(&world)["cameras"][0]["orthographic"]["xmag"], -4);
}

#[test]
fn a_far_node_that_is_turned_keeps_its_digits() {
    let (mut world, imported) =
        world_of(&with(triangle(), "/nodes/0/translation", json!([0, 4774952.09987, 0])));
    for space in [Space::Own, Space::World] {
        world.entity_mut(imported.roots[0]).rotate_axis(Vec3::Y, 1.0, space).unwrap();
        assert_eq!(exported(&world)["nodes"][0]["translation"], json!([0, 4774952.09987, 0]));
    }
    world.entity_mut(imported.roots[0]).translate(Vec3::Y * 0.01, Space::World).unwrap();
    assert!(
        (exported(&world)["nodes"][0]["translation"][1].as_f64().unwrap() - 4774952.10987).abs()
            < 1e-4
    );
}

#[test]
fn a_strong_glow_is_one_number_and_is_saved_as_two() {
    let file = with(stage(), "/materials/1/emissiveFactor", json!([1, 1, 1]));
    let (mut world, _) = world_of(&with_extension(
        file,
        "/materials/1",
        "KHR_materials_emissive_strength",
        json!({ "emissiveStrength": 5 }),
    ));
    let mut wood = world.get_mut::<Material>(named(&world, "crate")).unwrap();
    assert_eq!(wood.emissive, Vec3::splat(5.0));
    wood.emissive *= 2.0;
    let wood = &saved(&world, "glow").0["materials"][1];
    assert_eq!(wood["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"], 10);
    assert_eq!(wood["emissiveFactor"], json!([1, 1, 1]));
}
