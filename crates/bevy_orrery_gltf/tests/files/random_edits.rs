//! Whatever is done to some imports, their export shows what the world shows.

use bevy_orrery_gltf::Extras;
use bevy_orrery_scene::Strokes;
use bevy_orrery_scene::prelude::*;
use bevy_orrery_transform::prelude::*;
use fastrand::Rng;

use crate::edits::names;
use crate::*;

fn edit(world: &mut World, files: &[Gltf], rng: &mut Rng) {
    let nodes: Vec<_> = world.query_filtered::<Entity, With<Transform>>().iter(world).collect();
    let file = &files[rng.usize(..files.len())];
    let (Some(&node), Some(&other)) = (rng.choice(&nodes), rng.choice(&nodes)) else {
        return drop(file.spawn(world, &Import::default()).unwrap());
    };
    let number = rng.u8(1..5) as f32 / 4.0;
    match rng.u8(..17) {
        0 => _ = file.spawn(world, &Import::default().scene(rng.usize(..2)).under(node)).unwrap(),
        1 => {
            let (shared, _) = file.spawn_shared(world, &Import::default()).unwrap();
            world.spawn_batch([(); 2].map(|()| (Use::new(&shared), Parent(node))));
        }
        2 | 3 => _ = world.despawn(node),
        4 | 5
            if !world.depth_first(node).unwrap().any(|it| it == other)
                && [node, other].map(|it| world.shared_root_of(it)) == [Ok(None); 2] =>
        {
            world.entity_mut(node).insert(Parent(other));
        }
        6 => _ = world.entity_mut(node).remove::<Parent>(),
        7 => {
            _ = world.entity_mut(node).insert(
                Transform::from_xyz(number, 1.0, 0.0).with_rotation(Quat::from_rotation_z(number)),
            )
        }
        8 => _ = world.entity_mut(node).insert(Shear { xy: number.into(), ..Shear::NONE }),
        9 => _ = world.entity_mut(node).insert(Material::rgb(number, 0.0, 1.0)),
        10 => world.get_mut::<Material>(node).into_iter().for_each(|mut it| it.metallic = number),
        11 => _ = world.entity_mut(node).insert(Visibility::Hidden),
        12 => {
            _ = world
                .entity_mut(node)
                .clone_and_spawn_with_opt_out(|it| _ = it.linked_cloning(true))
        }
        13 => _ = world.entity_mut(node).remove::<(Shape, Camera, Light)>(),
        14 => _ = world.entity_mut(node).insert(Shape::cuboid(number, 1.0, 1.0)),
        15 if node != other => {
            _ = world.entity_mut(other).clone_components::<(Shape, Strokes)>(node)
        }
        _ => _ = world.entity_mut(node).insert(Extras::new(&number).unwrap()),
    }
}

/// Each thing that is shown or named, in words, with some points that pin its pose.
fn shown(world: &World) -> Vec<(String, Vec<Vec3>)> {
    let mut all = Vec::new();
    for at in world.visit().map(Result::unwrap) {
        let (node, look) = (world.entity(at.path.node()), world.entity(at.material_node));
        let color = look.get::<Material>().cloned().unwrap_or_default().color;
        let look = format!("{color} {}", look.get::<Material>().map_or(0.0, |it| it.metallic));
        let mut add = |what: String, points: &[Vec3], size: Vec3| {
            let points = points.iter().map(|&point| at.transform.transform_point(point * size));
            all.push((format!("{what} {}", at.visible), points.collect()));
        };
        if let Some((mesh, size)) = node.get().map(Shape::mesh) {
            add(format!("mesh {look}"), mesh.positions(), size);
        }
        if let Some(strokes) = node.get::<Strokes>() {
            add(format!("strokes {look}"), strokes.positions(), Vec3::ONE);
        }
        let facts =
            (node.get::<Name>(), node.get::<Extras>(), node.get::<Camera>(), node.get::<Light>());
        if facts != (None, None, None, None) {
            add(format!("{facts:?}"), &Vec3::AXES, Vec3::ONE);
        }
    }
    all
}

#[test]
fn an_export_shows_what_the_world_shows_and_its_rigs_name_the_right_nodes() {
    let effort = std::env::var("ORRERY_EFFORT").map_or(1, |effort| effort.parse().unwrap());
    let files = [stage(), stage_with_levels()]
        .map(|it| Gltf::from_slice(it.to_string().as_bytes()).unwrap());
    for seed in 0..150 * effort {
        let (mut world, mut rng) = (World::new(), Rng::with_seed(seed));
        (0..rng.u8(2..30)).for_each(|_| edit(&mut world, &files, &mut rng));
        let tops: Vec<_> = world.visit().map(|at| at.unwrap().path).collect();
        if let Some(top) = rng.choice(tops) {
            world_of(&kept(
                &Export::of_subtree(&world, top).unwrap(),
                &format!("random part {seed}"),
            ));
        }
        let out = kept(&Export::of_scene(&world).unwrap(), &format!("random {seed}"));
        let (again, imported) = world_of(&out);
        assert_eq!(imported.omissions, [], "seed {seed}");

        let mut found = shown(&again);
        for (what, points) in shown(&world) {
            let is_it = |other: &(String, Vec<Vec3>)| {
                (&other.0, other.1.len()) == (&what, points.len())
                    && other.1.iter().zip(&points).all(|(a, b)| a.abs_diff_eq(*b, 1e-3))
            };
            let position = found.iter().position(is_it);
            found.swap_remove(
                position.unwrap_or_else(|| panic!("seed {seed}: no {what} at {points:?}")),
            );
        }
        assert_eq!(found, [], "seed {seed}");

        for skin in list(&out, "skins") {
            let joints = names(&out, &skin["joints"]);
            assert!(matches!(joints[..], ["hip" | "", "knee" | ""]), "seed {seed}: {joints:?}");
        }
        for target in list(&out, "animations")
            .iter()
            .flat_map(|it| list(it, "channels"))
            .map(|it| &it["target"])
        {
            let node = || at(&out, "nodes", &target["node"]);
            match target["path"].as_str().unwrap() {
                // It holds the number of an animation that is gone.
                _ if target.get("node").is_none() => {}
                "translation" => assert_eq!(node()["name"], "hip", "seed {seed}"),
                "scale" => assert_eq!(node()["name"], "knee", "seed {seed}"),
                "weights" => assert_eq!(
                    at(&out, "meshes", &node()["mesh"])["weights"],
                    json!([0]),
                    "seed {seed}"
                ),
                _ => {}
            }
        }
    }
}
