//! What a frame does with the program's writes, in each of its schedules.

use orrery_testkit::warnings_of;

use super::*;

#[test]
fn an_edit_of_the_sampled_pose_never_piles_up() {
    let holds: [fn(&mut ClipPlayer); 3] = [
        ClipPlayer::pause,
        |it| _ = it.playback_mut(0).unwrap().set_repeat(Repeat::Once),
        |it| _ = it.playback_mut(0).unwrap().set_speed(0.0).unwrap(),
    ];
    for hold in holds {
        let mut app = app(0.1, 0.1);
        let lower = |mut hips: Single<&mut Transform, With<Name>>| hips.translation.y -= 0.05;
        app.add_systems(
            PostUpdate,
            lower.after(OrrerySystems::Animate).before(OrrerySystems::Propagate),
        );
        let world = app.world_mut();
        let rig = world
            .spawn((Transform::IDENTITY, playing("idle", [slide("hips", Vec3::Y, Vec3::Y)])))
            .id();
        let hips = bone(world, "hips", rig, Vec3::Y * 0.7);
        hold(player(world, rig));
        run(&mut app, 60);
        assert_near(place(app.world(), hips), Vec3::Y * 0.95);
        assert_eq!(
            app.world().poses().authored_transform(hips).unwrap().translation,
            Vec3::Y * 0.7
        );
    }
}

#[test]
fn writes_in_steps_and_between_them_add_up() {
    let mut app = app(1.0 / 143.0, 1.0 / 64.0);
    app.add_systems(FixedUpdate, |mut it: Single<&mut Transform>| it.translation.x += 1.0);
    app.add_systems(Update, |mut it: Single<&mut Transform>| it.translation.x += 0.001);
    let body = app.world_mut().spawn((Transform::IDENTITY, Interpolated)).id();
    run(&mut app, 144);
    let authored = app.world().poses().authored_transform(body).unwrap().translation.x;
    assert!((authored - 64.144).abs() < 0.005, "{authored}");
    assert!((63.144..64.144).contains(&place(app.world(), body).x));
}

#[test]
fn a_mirror_in_a_step_keeps_the_full_width() {
    let mut app = app(0.025, 0.1);
    app.add_systems(FixedUpdate, |mut it: Single<&mut Transform>| it.scale.x *= -1.0);
    let sprite = app.world_mut().spawn((Transform::IDENTITY, Interpolated)).id();
    let widths = [(); 16].map(|()| {
        app.update();
        shown(app.world(), sprite).affine().x_axis.x
    });
    assert!(widths.iter().all(|it| it.abs() == 1.0) && widths.contains(&-1.0), "{widths:?}");
}

#[test]
fn physics_goes_as_far_at_any_frame_rate() {
    for rate in [25, 50, 125] {
        let mut app = app(1.0 / rate as f64, 0.02);
        app.add_systems(FixedUpdate, |mut body: Single<(&mut Transform, &ClipPlayer)>| {
            let travel = body.1.travel().translation;
            body.0.translation += travel;
        });
        let (world, mut motion) = (app.world_mut(), RootMotion::new("hips"));
        motion.moves_node = false;
        let walk = playing("walk", [slide("hips", Vec3::Y, Vec3::new(2.0, 1.0, 0.0))]);
        let body = world.spawn((Transform::IDENTITY, walk, motion)).id();
        bone(world, "hips", body, Vec3::Y);
        run(&mut app, 5 * rate);
        player(app.world_mut(), body).pause();
        run(&mut app, 10);
        assert_near(place(app.world(), body), Vec3::X * 10.0);
    }
}

#[test]
fn a_component_without_its_plugin_gets_one_warning_that_names_it() {
    let cases: [(fn(&mut Commands), _); 4] = [
        (|it| _ = it.spawn(ClipPlayer::default()), "OrreryAnimationPlugin"),
        (
            |it| _ = it.spawn((Transform::IDENTITY, Aim::new(Vec3::Z, Vec3::X))),
            "OrreryAnimationPlugin",
        ),
        (|it| _ = it.spawn((Transform::IDENTITY, Interpolated)), "OrreryInterpolationPlugin"),
        (|it| _ = it.spawn(Transform2d::IDENTITY), "OrreryPlugins"),
    ];
    for (spawn, plugin) in cases {
        let (mut bare, mut whole) = (App::new(), app(0.1, 0.1));
        bare.add_plugins(OrreryPlugin::default());
        let [bare, whole] = [&mut bare, &mut whole].map(|app| {
            app.add_systems(Update, move |mut commands: Commands| spawn(&mut commands));
            warnings_of(|| run(app, 4))
        });
        assert!(matches!(&bare[..], [only] if only.contains(plugin)), "{bare:?}");
        assert_eq!(whole, [""; 0]);
    }
}

#[test]
fn the_plugins_take_a_time_plugin_before_or_after_them() {
    let (mut before, mut after) = (App::new(), App::new());
    before.add_plugins((bevy_time::TimePlugin, OrreryPlugins));
    after.add_plugins((OrreryPlugins, bevy_time::TimePlugin));
    for mut app in [before, after] {
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)));
        let node = app
            .world_mut()
            .spawn((Transform::IDENTITY, playing("go", [slide("", Vec3::ZERO, Vec3::X)])))
            .id();
        run(&mut app, 4);
        assert_near(place(app.world(), node), Vec3::X * 0.3);
    }
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn the_frames_of_a_bare_world_keep_no_memory() {
    let mut world = World::new();
    let rig = world
        .spawn((Transform::IDENTITY, playing("go", [slide("ball", Vec3::ZERO, Vec3::X)])))
        .id();
    let mut frames = |count| {
        for _ in 0..count {
            let ball =
                world.spawn((Name::new("ball"), Shape::Sphere { radius: 1.0 }, Parent(rig))).id();
            frame(&mut world, 0.1);
            world.despawn(ball);
            update_scene(&mut world);
            // Bevy keeps a record of each removal until this call, which an app makes in each frame.
            world.clear_trackers();
        }
    };
    frames(1000);
    assert!(allocation_counter::measure(|| frames(5000)).bytes_current < 1000);
    world.spawn(Shape::Sphere { radius: 1.0 });
    (0..100).for_each(|_| _ = update_scene(&mut world));
    let idle =
        allocation_counter::measure(|| (0..20_000).for_each(|_| _ = update_scene(&mut world)));
    assert_eq!(idle.bytes_current, 0);
}

#[test]
fn points_count_in_all_bounds() {
    let mut world = World::new();
    let points = Strokes::new(
        StrokeKind::Points,
        vec![Vec3::ZERO, Vec3::X * 7.0],
        vec![0, 1],
        VertexData::default(),
    );
    world.spawn(points.unwrap());
    for bounds in [update_scene(&mut world).bounds(), world.exact_bounds(None).unwrap()] {
        assert_near(bounds.unwrap().size(), Vec3::X * 7.0);
    }
}
