//! No change to a file causes a panic, and what loads can be exported and loaded again.

use bevy_orrery_animation::{ClipPlayer, animate};
use bevy_orrery_scene::prelude::*;
use bevy_orrery_transform::prelude::*;
use fastrand::Rng;

use crate::*;

fn mutate(value: &mut Value, rng: &mut Rng) {
    let odd = [
        json!(0),
        json!(1),
        json!(2),
        json!(4),
        json!(-1),
        json!(5123),
        json!(1e38),
        json!(1e-44),
        json!(u32::MAX),
        json!(u64::MAX),
        json!(null),
        json!([]),
        json!([0, 0]),
        json!({}),
        json!({ "index": 0, "extras": [] }),
        json!(""),
    ];
    let mut parts: Vec<_> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    if parts.is_empty() || rng.u8(..12) == 0 {
        *value = rng.choice(odd).unwrap();
    } else {
        mutate(parts.swap_remove(rng.usize(..parts.len())), rng);
    }
}

fn damage(bytes: &mut [u8], rng: &mut Rng) {
    (0..rng.u8(1..3)).for_each(|_| bytes[rng.usize(..bytes.len())] = rng.u8(..));
}

/// Returns whether it loaded.
fn exercise(bytes: &[u8], rng: &mut Rng) -> bool {
    let file = Gltf::from_slice_with(bytes, &within(1 << 24));
    let import = if rng.u8(..4) == 0 { Import::default().scene(1) } else { Import::default() };
    let Ok((mut world, imported)) = load_with(file, &import) else { return false };
    if let Some(mut player) = imported.player.and_then(|player| world.get_mut::<ClipPlayer>(player))
    {
        let _ = player.play(rng.usize(..2));
    }
    animate(&mut world, rng.f32() * 2.0);
    update_scene(&mut world).pick(Ray::new(Vec3::new(0.2, 0.3, 5.0), Vec3::NEG_Z)).unwrap();
    let nodes: Vec<_> = world.query_filtered::<Entity, With<Transform>>().iter(&world).collect();
    if let Some(node) = rng.choice(nodes) {
        match rng.u8(..6) {
            0 => _ = world.despawn(node),
            1 => _ = world.entity_mut(node).remove::<Parent>(),
            2 => {
                _ = world
                    .entity_mut(node)
                    .insert((Material::rgb(0.5, 0.0, 0.0), Camera::perspective(0.5)))
            }
            3 => _ = Gltf::from_slice(bytes).unwrap().spawn(&mut world, &import).unwrap(),
            4 => _ = Export::of_subtree(&world, node).map(|export| export.to_glb()),
            _ => {}
        }
    }
    match Export::of_scene(&world) {
        Ok(export) => {
            let again = load_with(Gltf::from_slice(&export.to_glb().unwrap()), &Import::default());
            again.unwrap_or_else(|error| panic!("{error}\n{}", String::from_utf8_lossy(bytes)));
        }
        Err(error) => {
            assert!(matches!(error, GltfError::Unexportable { .. }), "{error}: {imported:?}")
        }
    }
    true
}

/// `ORRERY_EFFORT` multiplies the rounds, and is the seed.
fn fuzz(rounds: u64, mutant: impl Fn(&mut Rng) -> Vec<u8>) {
    let effort = std::env::var("ORRERY_EFFORT").map_or(1, |effort| effort.parse().unwrap());
    let (mut rng, rounds) = (Rng::with_seed(effort), rounds * effort);
    let loaded = (0..rounds).filter(|_| exercise(&mutant(&mut rng), &mut rng)).count() as u64;
    assert!((rounds / 20..rounds * 19 / 20).contains(&loaded), "{loaded} of {rounds} loaded");
}

fn fuzz_json(rounds: u64, files: &[Value]) {
    fuzz(rounds, |rng| {
        let mut file = rng.choice(files).unwrap().clone();
        (0..rng.u8(1..4)).for_each(|_| mutate(&mut file, rng));
        file.to_string().into_bytes()
    });
}

#[test]
fn no_change_to_the_json_causes_a_panic() {
    fuzz_json(2000, &[sample(), stage(), stage_with_levels()]);
}

#[test]
fn no_change_to_a_rig_causes_a_panic() {
    let mut spline = stage();
    spline["animations"][0]["samplers"][1] =
        json!({ "input": 6, "output": 11, "interpolation": "CUBICSPLINE" });
    let weights = json!({ "bufferView": 8, "componentType": 5126, "type": "SCALAR", "count": 6 });
    spline["accessors"].as_array_mut().unwrap().push(weights);
    assert_eq!(world_of(&spline).1.omissions, []);
    let parts = ["/animations/0", "/skins", "/nodes/0", "/meshes/0", "/accessors"];
    let whole =
        from_base64(spline["buffers"][0]["uri"].as_str().unwrap().split_once(',').unwrap().1);
    fuzz(600, |rng| {
        let (mut file, mut bytes) = (spline.clone(), whole.clone());
        mutate(file.pointer_mut(rng.choice(parts).unwrap()).unwrap(), rng);
        (0..rng.u8(..8)).for_each(|_| damage(&mut bytes, rng));
        with(file, "/buffers/0/uri", data_uri(&bytes).into()).to_string().into_bytes()
    });
}

#[test]
fn no_change_to_the_bytes_causes_a_panic() {
    let whole = Export::of_scene(&world_of(&stage()).0).unwrap().to_glb().unwrap();
    fuzz(1500, |rng| {
        let mut bytes = whole.clone();
        damage(&mut bytes, rng);
        bytes
    });
}

#[test]
#[cfg(all(feature = "draco", feature = "meshopt"))]
fn no_change_to_compressed_data_causes_a_panic() {
    use crate::compressed::{DRACO, draco_file, meshopt_file};
    fuzz(1000, |rng| {
        let mut stream = from_base64(rng.choice(DRACO).unwrap());
        damage(&mut stream, rng);
        draco_file(&stream).to_string().into_bytes()
    });
    fuzz(1000, |rng| {
        let case = rng.usize(..30);
        let damage = |stream: &mut Vec<u8>| (0..rng.u8(..2)).for_each(|_| damage(stream, rng));
        meshopt_file(case, damage).to_string().into_bytes()
    });
    fuzz_json(
        1000,
        &[draco_file(&from_base64(DRACO[0])), meshopt_file(1, |_| {}), meshopt_file(2, |_| {})],
    );
}
