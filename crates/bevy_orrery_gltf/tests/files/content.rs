//! Attributes, materials, points and lines, names and extras: in, to a renderer, and out.

use bevy_orrery_gltf::{Extras, GltfSource, MeshLabel};
use bevy_orrery_scene::prelude::*;
use bevy_orrery_scene::{AlphaMode, DrawList, Filter, StrokeKind, Strokes, Wrap};
use bevy_orrery_transform::prelude::*;

use crate::*;

fn draw_list(world: &mut World) -> DrawList {
    let eye = world.spawn((Camera::orthographic(100.0), Transform::from_xyz(0.0, 0.0, 50.0))).id();
    let view = world.view(eye, Vec2::ONE).unwrap();
    world.despawn(eye);
    update_scene(world).draw_list(&view).unwrap()
}

/// The world of a file; that of its export; and that of an export of the components alone.
fn worlds(file: &Value, name: &str) -> [World; 3] {
    let (mut bare, imported) = world_of(file);
    assert_eq!(imported.omissions, []);
    let again = world_of(&exported(&bare)).0;
    for entity in bare.query_filtered::<Entity, With<GltfSource>>().iter(&bare).collect::<Vec<_>>()
    {
        bare.entity_mut(entity).remove::<GltfSource>();
    }
    [world_of(file).0, again, world_of(&kept(&Export::of_scene(&bare).unwrap(), name)).0]
}

#[test]
fn attributes_and_morph_targets_follow_the_vertices_that_are_kept() {
    let mut data = Data::default();
    let positions = data.floats(3, &[[9.0; 3].as_slice(), &CORNERS].concat());
    let colors = json!({ "componentType": 5121, "type": "VEC4", "count": 4, "normalized": true });
    let attributes = json!({
        "POSITION": positions,
        "TEXCOORD_0": data.floats(2, &[9.0, 9.0, 0.0, 0.0, 0.5, 0.0, 0.0, 0.5]),
        "COLOR_0": data.accessor(&[[9; 4], [0; 4], [255, 51, 0, 255], [0; 4]].concat(), colors),
        "_HEAT": data.floats(1, &[9.0, 10.0, 20.0, 30.0]),
    });
    let indices = data.bytes("SCALAR", 3, &[3, 1, 2]);
    let sparse = json!({
        "count": 1,
        "indices": { "bufferView": data.view(&[2]), "componentType": 5121 },
        "values": { "bufferView": data.view(&[0_f32, 0.0, 2.0].map(f32::to_le_bytes).concat()) },
    });
    let primitive =
        json!({ "attributes": attributes, "indices": indices, "targets": [{ "POSITION": 5 }] });
    let mut file = data.complete(with(triangle(), "/meshes/0/primitives/0", primitive));
    let target = json!({ "componentType": 5126, "type": "VEC3", "count": 4, "sparse": sparse });
    file["accessors"].as_array_mut().unwrap().push(target);

    for world in worlds(&file, "attributes") {
        let (mesh, _) = world.get::<Shape>(named(&world, "tri")).unwrap().mesh();
        assert_eq!((mesh.positions()[1], mesh.triangles()), (Vec3::X, &[[2, 0, 1]][..]));
        let data = mesh.vertex_data();
        assert_eq!(data.attributes["TEXCOORD_0"].get(1), [0.5, 0.0]);
        assert_eq!(data.attributes["COLOR_0"].get(1), [1.0, 0.2, 0.0, 1.0]);
        assert!(data.attributes["_HEAT"].iter().eq([[10.0], [20.0], [30.0]]));
        assert!(data.morph_targets[0]["POSITION"].iter().eq([[0.0; 3], [0.0, 0.0, 2.0], [0.0; 3]]));
    }
}

#[test]
fn a_batch_tells_its_renderer_the_whole_material() {
    let mut data = Data::default();
    let (positions, uvs) = (data.floats(3, &CORNERS), data.floats(2, &[0.0; 6]));
    let attributes = json!({ "POSITION": positions, "TEXCOORD_0": uvs, "TEXCOORD_1": uvs });
    let moved = json!({ "offset": [0.5, 0], "rotation": std::f32::consts::FRAC_PI_2, "scale": [2, 3], "texCoord": 1 });
    let mut file = data.complete(with(
        triangle(),
        "/meshes/0/primitives/0",
        json!({ "attributes": attributes, "material": 0 }),
    ));
    file["images"] = json!([{ "uri": data_uri(&png()), "mimeType": "image/jpeg" }]);
    file["samplers"] =
        json!([{ "magFilter": 9728, "minFilter": 9985, "wrapS": 33071, "wrapT": 33648 }]);
    file["textures"] = json!([{ "source": 0, "sampler": 0 }, { "source": 0 }]);
    file["materials"] = json!([{
        "pbrMetallicRoughness": {
            "baseColorFactor": [1, 0.5, 0, 0.75], "metallicFactor": 0.25, "roughnessFactor": 0.5,
            "baseColorTexture": { "index": 0, "extensions": { "KHR_texture_transform": moved } },
            "metallicRoughnessTexture": { "index": 1, "texCoord": 1 },
        },
        "occlusionTexture": { "index": 1, "strength": 0.5 },
        "emissiveTexture": { "index": 1 }, "emissiveFactor": [0, 1, 0],
        "alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true,
        "extensions": { "KHR_materials_unlit": {} },
    }]);
    for mut world in worlds(&file, "material") {
        let list = draw_list(&mut world);
        let [batch] = &list.batches[..] else { panic!("{list:?}") };
        let surface = &batch.material;
        assert_eq!((surface.color.to_array(), surface.double_sided), ([1.0, 0.5, 0.0, 0.75], true));
        assert_eq!(
            [surface.metallic, surface.roughness, surface.occlusion_strength],
            [0.25, 0.5, 0.5]
        );
        assert_eq!((surface.emissive, surface.unlit), (Vec3::Y, true));
        assert_eq!(surface.alpha_mode, AlphaMode::Mask { cutoff: 0.25 });
        assert_eq!(
            surface.textures().map(|it| it.map(|it| it.uv_set)),
            [Some(1), Some(1), None, Some(0), Some(0)]
        );

        let texture = surface.color_texture.as_ref().unwrap();
        assert!(surface.textures().iter().flatten().all(|other| other.image == texture.image));
        assert_eq!((texture.image.media_type(), texture.image.bytes()), ("image/png", &png()[..]));
        let sampler = texture.sampler;
        assert_eq!(
            (sampler.magnify, sampler.minify, sampler.mipmaps, sampler.wrap),
            (Filter::Nearest, Filter::Linear, Some(Filter::Nearest), [Wrap::Clamp, Wrap::Mirror])
        );
        // A quarter turn counter-clockwise takes right to up, which is -V.
        let place = texture.image_from_uv().transform_point2(Vec2::X);
        assert!(place.abs_diff_eq(Vec2::new(0.5, -2.0), 1e-6), "{place}");
    }
}

#[test]
fn a_normal_texture_keeps_its_scale_and_may_be_an_extension_s() {
    let mut file =
        with(stage(), "/materials/0", json!({ "normalTexture": { "index": 0, "scale": 2 } }));
    file["textures"][0] = json!({ "extensions": { "EXT_texture_webp": { "source": 1 } } });
    file["images"][1]["uri"] = data_uri(b"RIFF\0\0\0\0WEBP").into();
    let (mut world, _) = world_of(&file);
    let part = world.get::<Children>(named(&world, "body")).unwrap()[0];
    world.entity_mut(part).remove::<GltfSource>().insert(Name::new("part"));
    world.get_mut::<Material>(part).unwrap().name = None;
    world.get_mut::<Material>(part).unwrap().normal_scale *= 2.0;
    let (again, _) = world_of(&exported(&world));
    let surface = again.get::<Material>(named(&again, "part")).unwrap();
    assert_eq!(
        (surface.normal_texture.as_ref().unwrap().image.media_type(), surface.normal_scale),
        ("image/webp", 4.0)
    );
}

#[test]
fn a_mask_whose_colour_is_below_its_cutoff_draws_nothing() {
    let material = json!({ "alphaMode": "MASK", "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 0.2] } });
    let file = with(
        with(triangle(), "/materials", json!([material])),
        "/meshes/0/primitives/0/material",
        json!(0),
    );
    for mut world in worlds(&file, "mask") {
        let node = named(&world, "tri");
        assert_eq!(
            world.get::<Material>(node).unwrap().alpha_mode,
            AlphaMode::Mask { cutoff: 0.5 }
        );
        assert_eq!(draw_list(&mut world).batches, []);
        let factor = |world: &World| {
            exported(world)["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"].clone()
        };
        world.get_mut::<Material>(node).unwrap().color.y = 1.0;
        assert_eq!(factor(&world), json!([1, 1, 0, 0.2]));
        world.get_mut::<Material>(node).unwrap().color.w = 0.5;
        assert_eq!(factor(&world), json!([1, 1, 0, 0.5]));
        assert_eq!(draw_list(&mut world).batches.len(), 1);
    }
}

#[test]
fn points_and_lines_are_drawn_apart_and_have_bounds_but_no_picks() {
    for (mode, kind, indices) in [
        (0, StrokeKind::Points, &[0, 1, 2][..]),
        (1, StrokeKind::Lines, &[0, 1]),
        (2, StrokeKind::Lines, &[0, 1, 1, 2, 2, 0]),
        (3, StrokeKind::Lines, &[0, 1, 1, 2]),
    ] {
        let file = with(triangle(), "/meshes/0/primitives/0/mode", json!(mode));
        for mut world in worlds(&file, &format!("mode {mode}")) {
            let (list, node) = (draw_list(&mut world), named(&world, "tri"));
            let ([], [batch]) = (&list.batches[..], &list.strokes[..]) else { panic!("{list:?}") };
            assert_eq!((batch.strokes.kind(), batch.strokes.indices()), (kind, indices));
            assert_eq!(world.get::<Strokes>(node), Some(&batch.strokes));
            let index = world.resource::<SceneIndex>();
            let exact = world.exact_bounds(None).unwrap().unwrap();
            assert!(exact.size().x == 1.0 && index.bounds().unwrap().contains(&exact));
            assert_eq!(index.pick(Ray::new(Vec3::Z, Vec3::NEG_Z)), Ok(None));
            world.entity_mut(node).insert(Transform::from_xyz(500.0, 0.0, 0.0));
            assert_eq!(draw_list(&mut world).strokes, []);
        }
    }
}

#[test]
fn a_hundred_spawns_share_their_meshes_materials_and_images() {
    let (mut world, file) =
        (World::new(), Gltf::from_slice(stage().to_string().as_bytes()).unwrap());
    (0..100).for_each(|_| _ = file.spawn(&mut world, &Import::default()).unwrap());
    let counts: Vec<_> =
        draw_list(&mut world).batches.iter().map(|it| it.instances.len()).collect();
    assert_eq!((counts.len(), counts.iter().sum::<usize>()), (4, 600));
    let out = exported(&world);
    for shared in ["meshes", "materials", "textures", "images", "accessors"] {
        assert_eq!(list(&out, shared).len(), list(&stage(), shared).len(), "{shared}");
    }
}

#[test]
fn names_and_extras_are_read_and_written() {
    let (mut world, _) = world_of(&stage());
    let [knee, hip, node] = ["knee", "hip", "crate"].map(|name| named(&world, name));
    assert_eq!(
        world.get::<Extras>(knee).unwrap().parse::<Value>().unwrap(),
        json!({ "stiff": true })
    );
    let (mesh, material) =
        (world.get::<MeshLabel>(node).unwrap(), world.get::<Material>(node).unwrap());
    assert_eq!(
        (mesh.name.as_deref(), mesh.extras.as_ref().unwrap().as_json()),
        (Some("box"), r#"{"mass":9}"#)
    );
    assert_eq!(material.name.as_deref(), Some("wood"));
    assert_eq!(material.extras.as_deref(), Some(r#"{"sound":"thud"}"#));

    let odd = r#"{"z": null, "a": [[], 1.0, 123456789012345678901234567890], "extras": "\"\n"}"#;
    world.entity_mut(knee).remove::<Extras>();
    world.entity_mut(hip).insert(Extras::from_json(odd).unwrap());
    world.get_mut::<MeshLabel>(node).unwrap().name = Some("chest".into());
    world.get_mut::<Material>(node).unwrap().extras = Some("[1, 2]".into());
    let text = Export::of_scene(&world).unwrap().to_gltf();
    let out: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(by_name(&out, "nodes", "knee").get("extras"), None);
    assert_eq!(by_name(&out, "meshes", "chest")["extras"], json!({ "mass": 9 }));
    assert_eq!(by_name(&out, "materials", "wood")["extras"], json!([1, 2]));
    let (again, _) = load_with(Gltf::from_slice(text.as_bytes()), &Import::default()).unwrap();
    assert_eq!(again.get::<Extras>(named(&again, "hip")).unwrap().as_json(), odd);
    assert!(Extras::from_json("{,}").is_err());
}

#[test]
fn extras_may_be_of_any_depth() {
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    let text = triangle().to_string().replace(r#""name""#, &format!(r#""extras":{deep},"name""#));
    let (world, _) = load_with(Gltf::from_slice(text.as_bytes()), &Import::default()).unwrap();
    assert!(Export::of_scene(&world).unwrap().to_gltf().contains(&deep));
}
