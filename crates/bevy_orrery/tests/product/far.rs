//! f32 nodes and f64 nodes in one tree.

use super::*;

#[test]
fn an_f32_node_or_a_model_follows_its_f64_parent() {
    let mut app = app(0.1, 0.1);
    let world = app.world_mut();
    let ship = world.spawn(Transform64::from_xyz(500.0, 0.0, 0.0)).id();
    let mast = world.spawn(Transform::IDENTITY).id();
    let imported = model(world, mast).spawn(world, &Import::default().under(ship)).unwrap();
    world.entity_mut(mast).insert(Parent(ship));
    app.update();
    for node in [mast, imported.roots[0]] {
        assert_eq!(place(app.world(), node), Vec3::X * 500.0);
    }
}

#[test]
fn the_next_system_reads_a_rider_where_its_ship_now_is() {
    #[derive(Resource, Default)]
    struct Seen(Vec<f32>);
    let fly = |mut ship: Single<&mut Transform64>| ship.translation.x += 1.0;
    let look = |rider: Single<Entity, With<Rider>>, poses: Poses, mut seen: ResMut<Seen>| {
        seen.0.push(poses.current_global_transform(*rider).unwrap().translation().x);
    };
    let mut app = app(0.1, 0.1);
    app.init_resource::<Seen>().add_systems(Update, (fly, look).chain());
    app.world_mut().spawn((Transform64::IDENTITY, children![Rider::default()]));
    run(&mut app, 3);
    assert_eq!(app.world().resource::<Seen>().0, [1.0, 2.0, 3.0]);
}

#[test]
fn a_turret_that_rides_aims_from_where_it_is() {
    let mut world = World::new();
    let aim = Aim::new(Vec3::Z, Vec3::new(50.0, 0.0, 10.0));
    let ship = world.spawn(Transform64::from_xyz(50.0, 0.0, 0.0)).id();
    let on_ship = world.spawn((Rider::default(), aim, Parent(ship))).id();
    let by_offset = world.spawn((Rider::from_offset(DVec3::X * 50.0), aim)).id();
    frame(&mut world, 0.1);
    for turret in [on_ship, by_offset] {
        assert_near(shown(&world, turret).back(), Vec3::Z);
    }
}

#[test]
fn an_aim_is_on_an_f64_goal_or_its_rider_in_the_frame_that_it_moves() {
    let mut app = app(0.1, 0.1);
    app.add_systems(Update, |mut ship: Single<&mut Transform64>| ship.translation.z += 7.0);
    let world = app.world_mut();
    let ship = world.spawn(Transform64::from_xyz(50.0, 0.0, 0.0)).id();
    let rider = world.spawn((Rider::default(), Parent(ship))).id();
    let turrets =
        [ship, rider].map(|it| world.spawn((Transform::IDENTITY, Aim::new(Vec3::Z, it))).id());
    for z in [7.0, 14.0, 21.0] {
        app.update();
        for turret in turrets {
            assert_near(shown(app.world(), turret).back(), Vec3::new(50.0, 0.0, z).normalize());
        }
    }
}

#[test]
fn a_foot_stays_planted_when_the_origin_shifts() {
    for has_focus_from_start in [true, false] {
        let mut app = app(0.1, 0.1);
        let world = app.world_mut();
        let (body, step) = (world.spawn(Rider::default()).id(), Vec3::new(0.0, 0.5, 0.3));
        let [.., foot] = leg(world, body, Vec3::Y * 2.0, Vec3::Z * 0.1);
        world.entity_mut(foot).insert(Reach::new(step).with_pole(Vec3::new(0.0, 1.0, 5.0)));
        let camera = world.spawn(Transform64::IDENTITY).id();
        if has_focus_from_start {
            world.entity_mut(camera).insert(FloatingOrigin::default());
        }
        app.update();
        let far = (Transform64::from_xyz(101.0, 0.0, 0.0), FloatingOrigin::default());
        app.world_mut().entity_mut(camera).insert(far);
        for _ in 0..2 {
            app.update();
            assert_near(place(app.world(), foot), step - Vec3::X * 101.0);
        }
    }
}

#[test]
fn far_tiles_of_a_file_keep_their_distance_under_a_floating_origin() {
    const NORTH: f64 = 4774952.09987;
    let tiles = [NORTH, NORTH + 10.3, 4774960.0]
        .map(|y| format!(r#"{{"translation":[0,{y},0]}}"#))
        .join(",");
    // As roots, and below a node that turns the axes.
    for (above, up) in
        [("", DVec3::Y), (r#",{"children":[0,1,2],"rotation":[1,0,0,0]}"#, DVec3::NEG_Y)]
    {
        let text = format!(r#"{{"asset":{{"version":"2.0"}},"nodes":[{tiles}{above}]}}"#);
        let mut world = World::new();
        let file = Gltf::from_slice(text.as_bytes()).unwrap();
        let tiles = file.spawn(&mut world, &Import::default()).unwrap().nodes;
        world.spawn((Transform64::from_translation(up * NORTH), FloatingOrigin::default()));
        for _ in 0..2 {
            frame(&mut world, 0.0);
            for (tile, y) in tiles.iter().zip([0.0, 10.3, 7.90013]) {
                assert_near(place(&world, tile.unwrap()), up.as_vec3() * y);
                world.entity_mut(tile.unwrap()).reset_transform().unwrap();
            }
        }
    }
}

#[test]
fn clicks_from_a_fast_ship_hit_what_was_drawn() {
    #[derive(Resource, Default)]
    struct Hits(Vec<Option<Entity>>);
    let fly = |mut ship: Single<&mut Transform64>| ship.translation.x += 100.0 / 60.0;
    let click = |eye: Single<Entity, With<Camera>>,
                 scene: Scene,
                 index: Res<SceneIndex>,
                 mut hits: ResMut<Hits>| {
        let view = scene.view(*eye, Vec2::splat(800.0)).unwrap();
        hits.0
            .push(index.pick_pixel(&view, Vec2::splat(400.0)).unwrap().map(|hit| hit.path.node()));
    };
    let mut app = app(1.0 / 60.0, 0.1);
    let world = app.world_mut();
    let ship = world.spawn((Transform64::IDENTITY, FloatingOrigin::default())).id();
    world.spawn((Camera::perspective(1.0), Parent(ship)));
    let button =
        (Shape::Sphere { radius: 0.05 }, Transform::from_xyz(0.0, 0.0, -1.0), Parent(ship));
    let button = world.spawn(button).id();
    app.update();
    app.init_resource::<Hits>().add_systems(Update, (fly, click).chain());
    run(&mut app, 100);
    assert_eq!(app.world().resource::<Hits>().0, [Some(button); 100]);
}
