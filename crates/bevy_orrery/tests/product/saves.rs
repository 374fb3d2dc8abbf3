//! Stored scenes: through text, bytes and files, and restored in place.

use std::path::Path;

use serde_json::{Value, json};

use super::*;

fn shared_file(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(path)
}

fn through_json(stored: &StoredScene) -> StoredScene {
    serde_json::from_str(&serde_json::to_string(stored).unwrap()).unwrap()
}

/// A new world with the scene of `world`, and the entity that each of `nodes` has there.
fn reloaded<const N: usize>(world: &World, nodes: [Entity; N]) -> (World, [Entity; N]) {
    let mut later = World::new();
    let new = through_json(&StoredScene::of_scene(world).unwrap()).spawn(&mut later).entities;
    (later, nodes.map(|node| new[&node]))
}

/// A triangle that follows `count` joints, which are beside it.
fn skinned(world: &mut World, count: usize) -> (Entity, Vec<Entity>) {
    let top = world.spawn(Transform::IDENTITY).id();
    let joints: Vec<_> =
        (0..count).map(|n| bone(world, "joint", top, Vec3::X * n as f32)).collect();
    let data = VertexData::default().with_influences(&[[(count as u32 - 1, 1.0)]; 3]);
    let mesh =
        Mesh::new(Vec3::AXES.into(), vec![[0, 1, 2]]).unwrap().with_vertex_data(data).unwrap();
    let skin = Skin::new(joints.clone(), vec![Affine3A::IDENTITY; count]).unwrap();
    (world.spawn((Shape::Mesh(mesh), skin, Parent(top))).id(), joints)
}

#[test]
fn an_interpolated_body_is_stored_where_its_last_step_put_it() {
    let mut app = app(0.03, 0.1);
    app.add_systems(FixedUpdate, |mut it: Single<&mut Transform>| it.translation.x += 600.0);
    let body = app.world_mut().spawn((Transform::IDENTITY, Interpolated)).id();
    run(&mut app, 11);
    assert!(place(app.world(), body).x < 1500.0);
    let (later, [body]) = reloaded(app.world(), [body]);
    assert_eq!(later.poses().authored_transform(body).unwrap().translation.x, 1800.0);
}

#[test]
fn a_root_and_a_rider_keep_their_distance() {
    let mut world = World::new();
    let ship =
        world.spawn((Transform64::from_xyz(1000.0, 0.0, 0.0), FloatingOrigin::default())).id();
    let root = world.spawn(Transform::IDENTITY).id();
    let rider = world.spawn(Rider::from_offset(DVec3::X * 1009.0)).id();
    frame(&mut world, 0.0);
    world.get_mut::<Transform64>(ship).unwrap().translation.x += 60.0;
    frame(&mut world, 0.0);
    let (mut later, [root, rider]) = reloaded(&world, [root, rider]);
    for _ in 0..2 {
        assert_eq!(later.poses().relative_transform(rider, root).unwrap().translation().x, 9.0);
        frame(&mut later, 0.0);
    }
}

#[test]
fn a_shared_subtree_with_an_attachment_keeps_its_uses() {
    let mut world = World::new();
    let top = world.spawn(Transform::IDENTITY).id();
    world.spawn((Shape::Sphere { radius: 1.0 }, Parent(top), AttachedTo(top)));
    let shared = world.share(top).unwrap();
    world.spawn_batch(
        [1.0, 2.0, 3.0].map(|x| (Use::new(&shared), Transform::from_xyz(x, 0.0, 0.0))),
    );
    let (later, []) = reloaded(&world, []);
    let balls = later.visit().flatten().filter(|it| it.depth == 2);
    assert!(balls.map(|it| it.transform.translation().x).eq([1.0, 2.0, 3.0]));
}

#[test]
fn a_number_that_json_cannot_hold_fails_the_store_and_names_its_node() {
    let spoilers: [fn(&mut EntityWorldMut); 3] = [
        |it| _ = it.insert(Transform::from_xyz(f32::NAN, 0.0, 0.0)),
        |it| _ = it.insert(Aim::new(Vec3::Z, Vec3::X).with_limit(f32::INFINITY)),
        |it| _ = it.insert(Material::rgb(f32::NAN, 0.0, 0.0)),
    ];
    for spoil in spoilers {
        let mut world = World::new();
        spoil(&mut world.spawn((Name::new("turret"), Transform::IDENTITY)));
        let stored = StoredScene::of_scene(&world).unwrap();
        assert!(serde_json::to_string(&stored).unwrap_err().to_string().contains("turret"));
        assert!(
            postcard::from_bytes::<StoredScene>(&postcard::to_allocvec(&stored).unwrap()).is_ok()
        );
    }
}

#[test]
fn an_f64_keeps_its_bits_through_json() {
    let (mut world, mut rng) = (World::new(), fastrand::Rng::with_seed(1));
    let mut any = || Transform64::from_xyz(rng.f64() * 1e12, rng.f64(), rng.f64() * 1e-9);
    let nodes = [(); 500].map(|()| world.spawn(any()).id());
    let (later, copies) = reloaded(&world, nodes);
    assert_eq!(copies.map(|it| later.get::<Transform64>(it)), nodes.map(|it| world.get(it)));
}

#[test]
fn a_mesh_that_is_stored_alone_finds_its_joints_again() {
    let mut world = World::new();
    let (mesh, joints) = skinned(&mut world, 24);
    let stored = StoredScene::of_subtree(&world, mesh).unwrap();
    world.despawn(mesh);
    for back in [stored.spawn(&mut world), stored.restore(&mut world).unwrap()] {
        assert_eq!(world.get::<Skin>(back.entities[&mesh]).unwrap().joints(), joints);
    }
}

#[test]
fn an_undo_brings_back_a_joint_for_all_that_name_it() {
    let mut world = World::new();
    let (mesh, joints) = skinned(&mut world, 3);
    let (joint, top) = (joints[1], world.get::<Parent>(mesh).unwrap().parent());
    let hat = world.spawn((Transform::from_xyz(0.0, 1.0, 0.0), AttachedTo(joint))).id();
    let before = StoredScene::of_subtree(&world, joint).unwrap();
    // Each round starts from entities that the last one made.
    let mut now = joint;
    for _ in 0..2 {
        world.despawn(now);
        now = before.restore(&mut world).unwrap().entities[&joint];
        assert_eq!(world.get::<Skin>(mesh).unwrap().joints(), [joints[0], now, joints[2]]);
        assert_eq!(world.get::<Children>(top).unwrap()[..], [joints[0], now, joints[2], mesh]);
        assert_eq!(
            (world.get(hat), world.get(hat)),
            (Some(&AttachedTo(now)), Some(&Transform::from_xyz(0.0, 1.0, 0.0)))
        );
    }
    assert!(matches!(before.restore(&mut World::new()), Err(StoreError::OtherWorld)));
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs files")]
fn a_save_that_fails_leaves_the_old_file_and_no_other() {
    let (mut world, folder) = (World::new(), tempfile::tempdir().unwrap());
    let (mesh, _) = skinned(&mut world, 2);
    let paths = ["game.json", "game.scene"].map(|name| folder.path().join(name));
    paths.iter().for_each(|path| StoredScene::of_scene(&world).unwrap().save(path).unwrap());
    world.entity_mut(mesh).insert(Transform::from_xyz(f32::NAN, 0.0, 0.0));
    let spoiled = StoredScene::of_scene(&world).unwrap();
    assert!(
        matches!(spoiled.save(&paths[0]), Err(StoreError::NotFinite { node, .. }) if node == mesh)
    );
    assert!(matches!(spoiled.save(folder.path().join("no/such")), Err(StoreError::Io { .. })));
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    for path in paths {
        let mut later = World::new();
        let mesh = StoredScene::open(path).unwrap().spawn(&mut later).entities[&mesh];
        assert_eq!(later.deformed_vertices(mesh).unwrap().positions[0], Vec3::X * 2.0);
    }
}

fn models_in(folder: &Path, found: &mut Vec<std::path::PathBuf>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            models_in(&path, found);
        } else if path.extension().is_some_and(|it| it == "gltf" || it == "glb") {
            found.push(path);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_stored_model_exports_to_the_same_file_and_is_no_larger() {
    let (mut paths, mut compared) = (Vec::new(), 0);
    ["gltf", "gltf-rich", "gltf-export-cases"]
        .iter()
        .for_each(|it| models_in(&shared_file(it), &mut paths));
    let (folder, mut sizes) = (tempfile::tempdir().unwrap(), [0; 3]);
    for path in paths {
        let mut world = World::new();
        if Gltf::open(&path).and_then(|it| it.spawn(&mut world, &Import::default())).is_err() {
            continue;
        }
        let direct = Export::of_scene(&world).unwrap().to_glb().unwrap();
        sizes[2] += direct.len() as u64;
        for (name, size) in ["game.scene", "game.json"].into_iter().zip(&mut sizes) {
            let (file, mut later) = (folder.path().join(name), World::new());
            StoredScene::of_scene(&world).unwrap().save(&file).unwrap();
            StoredScene::open(&file).unwrap().spawn(&mut later);
            assert!(Export::of_scene(&later).unwrap().to_glb().unwrap() == direct, "{path:?}");
            *size += file.metadata().unwrap().len();
        }
        compared += 1;
    }
    println!("{compared} models; bytes as a binary scene, as JSON and as GLB: {sizes:?}");
    assert!(
        compared > 50 && sizes[0] < sizes[2] * 5 / 4 && sizes[1] < sizes[2] * 7 / 4,
        "{compared}: {sizes:?}"
    );
}

#[test]
#[ignore = "needs ../shared"]
fn a_scene_of_real_models_in_version_1_opens_whole() {
    let mut world = World::new();
    StoredScene::open(shared_file("stored-22ec328/moving.json")).unwrap().spawn(&mut world);
    let expected = std::fs::read(shared_file("stored-22ec328/moving.expected.json")).unwrap();
    let (places, exported): (Vec<(String, [f32; 3])>, Value) =
        serde_json::from_slice(&expected).unwrap();
    frame(&mut world, 0.2);
    let name = |it: &NodePath| world.get::<Name>(it.node()).map(Name::to_string);
    let found = Vec::from_iter(
        world.visit().flatten().filter_map(|it| Some((name(&it.path)?, it.transform))),
    );
    assert_eq!(found.len(), places.len());
    for ((name, pose), wanted) in found.iter().zip(&places) {
        assert_eq!(*name, wanted.0);
        assert_near(pose.translation(), wanted.1.into());
    }

    let json = json_of(&Export::of_scene(&world).unwrap());
    assert_eq!(json["images"].as_array().unwrap().len(), exported["images"]);
    let look = |it: &Value| {
        let surface = &it["pbrMetallicRoughness"];
        json!([
            it["name"],
            it["alphaMode"],
            surface["baseColorFactor"].as_array().map(|it| it[3].as_f64()),
            surface["baseColorTexture"]["extensions"].is_object()
        ])
    };
    let looks = Vec::from_iter(json["materials"].as_array().unwrap().iter().map(look));
    for wanted in exported["looks"].as_array().unwrap() {
        let it: Value = wanted.as_str().unwrap().parse().unwrap();
        let wanted =
            json!([it[0], it[1], it[3].as_array().map(|it| it[3].as_f64()), it[4].is_object()]);
        assert!(looks.contains(&wanted), "{wanted} is not among {looks:?}");
    }
}

fn json_of(export: &Export) -> Value {
    serde_json::Deserializer::from_slice(&export.to_glb().unwrap()[20..])
        .into_iter()
        .next()
        .unwrap()
        .unwrap()
}

/// A shared subtree for each level, which uses the next one twice.
fn doubling(levels: usize) -> World {
    let mut world = World::new();
    let mut top = world.spawn(Shape::Sphere { radius: 1.0 }).id();
    for _ in 0..levels {
        let shared = world.share(top).unwrap();
        top = world.spawn(children![Use::new(&shared), Use::new(&shared)]).id();
    }
    world
}

#[test]
fn an_export_of_millions_of_occurrences_is_refused_before_it_is_made() {
    let (mut world, []) = reloaded(&doubling(22), []);
    assert!(update_scene(&mut world).bounds().is_some());
    let held = allocation_counter::measure(|| {
        assert!(matches!(Export::of_scene(&world), Err(GltfError::TooLarge { .. })));
    });
    assert!(held.bytes_max < 1 << 20);
}

#[test]
fn a_stored_ring_of_attachments_loads_with_linear_work() {
    let allocations = |count: usize| {
        let mut world = World::new();
        let nodes = Vec::from_iter(world.spawn_batch(vec![
            (
                Transform::IDENTITY,
                Shape::Sphere { radius: 1.0 }
            );
            count
        ]));
        world.insert_batch((0..count).map(|it| (nodes[it], AttachedTo(nodes[(it + 1) % count]))));
        let stored = through_json(&StoredScene::of_scene(&world).unwrap());
        let mut later = World::new();
        let work = allocation_counter::measure(|| {
            stored.spawn(&mut later);
            frame(&mut later, 0.1);
            // Nodes on a cycle have no pose, and are left out.
            assert_eq!(later.visit().count(), 0);
            Export::of_scene(&later).unwrap();
        });
        work.bytes_total
    };
    assert!(allocations(20_000) < 20 * allocations(2000));
}

#[test]
fn a_stored_speed_cannot_flood_a_frame_with_events() {
    #[derive(Resource, Default)]
    struct Heard(usize);
    let mut world = World::new();
    let clip = Clip::new("go", [slide("", Vec3::ZERO, Vec3::X)]).unwrap();
    let mut player = ClipPlayer::new([clip
        .with_events((0..2000).map(|it| (it as f32 / 2000.0, "tick")))
        .unwrap()]);
    (0..4).for_each(|it| _ = player.layer(it).play("go").unwrap().set_speed(1e30).unwrap());
    world.spawn((Transform::IDENTITY, player));
    let (mut world, []) = reloaded(&world, []);
    world.init_resource::<Heard>();
    world.add_observer(|_: On<ClipEvent>, mut heard: ResMut<Heard>| heard.0 += 1);
    frame(&mut world, 0.1);
    assert!((2000..100_000).contains(&world.resource::<Heard>().0));
}
