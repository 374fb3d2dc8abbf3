//! What a good file becomes.

use bevy_ecs::prelude::*;
use bevy_orrery_gltf::{Gltf, GltfNode, Import, Omission};
use bevy_orrery_scene::Strokes;
use bevy_orrery_scene::prelude::*;
use bevy_orrery_transform::prelude::*;
use serde_json::json;

use crate::*;

#[test]
fn nodes_keep_their_order_names_mirror_and_shear() {
    let (mut world, file) =
        (World::new(), Gltf::from_slice(sample().to_string().as_bytes()).unwrap());
    let parent = world.spawn(Transform::from_xyz(0.0, 100.0, 0.0)).id();
    let imported = file.spawn(&mut world, &Import::default().under(parent).nodes_only()).unwrap();
    let order = world
        .depth_first(parent)
        .unwrap()
        .skip(1)
        .map(|node| world.get::<GltfNode>(node).unwrap().0);
    assert!(order.eq([0, 3, 1, 2]) && imported.nodes[4].is_none());
    let [mirror, leaning] =
        ["mirror", "leaning"].map(|name| world.find_by_names(parent, ["top", name]).unwrap());
    assert_eq!(world.get(mirror), Some(&Transform::from_scale(Vec3::new(1.0, -1.0, 1.0))));
    world.entity_mut(leaning).set_global_transform(GlobalTransform::IDENTITY).unwrap();
    world.entity_mut(leaning).reset_transform().unwrap();
    let pose = world.poses().current_global_transform(leaning).unwrap();
    assert!(pose.transform_point(Vec3::Y).abs_diff_eq(Vec3::new(11.0, 101.0, 5.0), 1e-4));
    assert_eq!(world.query::<&Shape>().iter(&world).count(), 0);
    let left_out =
        [Omission::Textures(1), Omission::OtherScenes(2), Omission::Materials(1), Omission::Extras];
    assert_eq!(imported.omissions, left_out);
}

#[test]
fn meshes_materials_cameras_lights_and_visibility_come_along() {
    let (world, imported) = load(&sample(), &Import::default()).unwrap();
    let [mesh, others] = [1, 2].map(|node| world.entity(imported.nodes[node].unwrap()));
    assert_eq!(mesh.get::<Shape>().unwrap().mesh().0.triangles(), [[0, 1, 2], [1, 3, 2]]);
    let mut opaque = Material::rgba(1.0, 0.5, 0.0, 0.5).with_double_sided(true);
    opaque.alpha_mode = AlphaMode::Opaque;
    assert_eq!(mesh.get(), Some(&opaque));
    let spot =
        Light::new(LightKind::Spot { inner_angle: 0.0, outer_angle: 0.5 }, 1.0).with_range(9.0);
    assert_eq!(
        (others.get(), others.get(), others.get()),
        (Some(&Camera::perspective(1.0)), Some(&spot), Some(&Visibility::Hidden))
    );
    assert!(matches!(imported.omissions[..], [Omission::MissingImage { index: 0, .. }]));
}

#[test]
fn a_sparse_fan_is_instanced_and_so_are_its_lines() {
    let (mut world, _) = load(&sample(), &Import::default().scene(1)).unwrap();
    let bounds = Aabb { min: Vec3::ZERO, max: Vec3::new(4.0, 4.0, 0.0) };
    assert_eq!(world.exact_bounds(None), Ok(Some(bounds)));
    let shapes: Vec<_> = world.query::<&Shape>().iter(&world).cloned().collect();
    assert_eq!(
        (shapes[0].mesh().0.triangles(), &shapes),
        (&[[1, 2, 0], [2, 3, 0]][..], &vec![shapes[0].clone(); 4])
    );
    assert_eq!(world.query::<&Strokes>().iter(&world).count(), 4);
    assert_eq!(load(&sample(), &Import::default().scene(2)).unwrap().1.roots, []);
}

#[test]
fn quantized_positions_are_scaled_if_normalized() {
    // Read as shorts, the upper half of the float 1 is 16,256.
    for (normalized, expected) in [(false, 16_256.0), (true, 16_256.0 / 32_767.0)] {
        let shorts = json!({ "bufferView": 0, "byteOffset": 2, "componentType": 5122, "normalized": normalized, "type": "VEC3", "count": 4 });
        let (world, _) = load(&sample_with("/accessors/0", shorts), &Import::default()).unwrap();
        assert_eq!(world.exact_bounds(None).unwrap().unwrap().size().z, expected);
    }
}

#[test]
fn a_file_is_imported_once_and_used_many_times() {
    let (mut world, file) =
        (World::new(), Gltf::from_slice(sample().to_string().as_bytes()).unwrap());
    let (shared, imported) = file.spawn_shared(&mut world, &Import::default()).unwrap();
    let uses = [1.0, 2.0]
        .map(|z| world.spawn((Use::new(&shared), Transform::from_xyz(0.0, 0.0, -z))).id());
    let hits = update_scene(&mut world)
        .pick_all(Ray::new(Vec3::new(10.2, -0.3, 5.0), Vec3::NEG_Z))
        .unwrap();
    assert!(
        hits.into_iter()
            .map(|hit| hit.path)
            .eq(uses.map(|used| NodePath::new(&[used], imported.nodes[1].unwrap())))
    );
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs files")]
fn ordinary_variants_load() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("my data")).unwrap();
    std::fs::write(folder.path().join("my data/❤.bin"), buffer()).unwrap();
    let text = format!(
        "\u{feff}{:#}\n",
        sample_with("/buffers/0/uri", json!("./my%20data/%E2%9D%A4.bin"))
    );
    std::fs::write(folder.path().join("MODEL.GLTF"), text.replace('\n', "\r\n")).unwrap();
    let (world, _) =
        load_with(Gltf::open(folder.path().join("MODEL.GLTF")), &Import::default()).unwrap();
    assert!(world.exact_bounds(None).unwrap().is_some());
}

#[test]
fn a_chain_of_a_hundred_thousand_nodes_loads_with_no_scene() {
    let nodes: Vec<_> =
        (1..100_000).map(|child| json!({ "children": [child] })).chain([json!({})]).collect();
    let (world, imported) =
        load(&json!({ "asset": { "version": "2.0" }, "nodes": nodes }), &Import::default())
            .unwrap();
    assert_eq!(world.depth_first(imported.roots[0]).unwrap().count(), 100_000);
}
