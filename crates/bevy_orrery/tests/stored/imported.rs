//! A stored scene that holds a glTF file.

use fastrand::Rng;
use proptest::prelude::any;

use super::*;

/// An imported model that is edited, and in mid-play.
fn edited_model() -> World {
    let mut world = World::new();
    let file = Gltf::from_slice(include_bytes!("fixtures/moving-1.glb")).unwrap();
    let rig = file.spawn(&mut world, &Import::default()).unwrap().player.unwrap();
    world.get_mut::<ClipPlayer>(rig).unwrap().play("walk").unwrap();
    let tool = whole::find(&world, "tool");
    world.entity_mut(tool).insert((Shape::cuboid(1.0, 2.0, 3.0), Material::rgb(0.5, 0.0, 1.0)));
    animate(&mut world, 0.25);
    update_scene(&mut world);
    world
}

/// The poses after one more step, and the export.
fn future(mut world: World) -> (Vec<GlobalTransform>, Vec<u8>) {
    animate(&mut world, 0.25);
    update_scene(&mut world);
    let poses = world.visit().map(|it| it.unwrap().transform).collect();
    (poses, Export::of_scene(&world).unwrap().to_glb().unwrap())
}

#[test]
fn an_imported_model_plays_on_and_exports_alike() {
    let mut copies = whole::copies(&edited_model(), "imported", &[fixture!("imported-2")]);
    copies.push(rmp_serde::from_slice(include_bytes!("fixtures/imported-2.scene")).unwrap());
    for stored in copies {
        let mut world = World::new();
        stored.spawn(&mut world);
        assert!(future(world) == future(edited_model()));
    }
}

#[test]
fn no_damage_to_a_saved_scene_causes_a_panic() {
    let stored = [&edited_model(), sample().world(), moving::voyage().world()]
        .map(|world| rmp_serde::to_vec_named(&StoredScene::of_scene(world).unwrap()).unwrap());
    let opened = std::cell::Cell::new(0);
    orrery_testkit::for_all(1500, any::<u64>(), |seed| {
        let mut rng = Rng::with_seed(seed);
        let mut bytes = rng.choice(&stored).unwrap().clone();
        for _ in 0..rng.u8(1..3) {
            let (at, any) = (rng.usize(..bytes.len()), rng.u8(..));
            bytes[at] = rng.choice([0, 1, 2, 127, 255, any, bytes[at].wrapping_add(1)]).unwrap();
        }
        let Ok(stored) = rmp_serde::from_slice::<StoredScene>(&bytes) else { return };
        let mut world = World::new();
        stored.spawn(&mut world);
        animate(&mut world, 0.5);
        _ = update_scene(&mut world).pick(Ray::new(Vec3::Z * 5.0, Vec3::NEG_Z));
        _ = Export::of_scene(&world).map(|export| export.to_glb());
        _ = StoredScene::of_scene(&world).map(|again| again.restore(&mut world));
        opened.set(opened.get() + 1);
    });
    assert!(opened.get() > 100, "only {} opened", opened.get());
}
