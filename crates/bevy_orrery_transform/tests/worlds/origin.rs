//! f32 subtrees on f64 nodes, and the origin that they count from.

use bevy_ecs::system::RunSystemOnce;
use bevy_orrery_transform::internals::tree::OwnSpace;
use orrery_testkit::warnings_of;

use crate::*;

/// An f64 node at `x`, and a rider on it.
fn ship(world: &mut World, x: f64) -> [Entity; 2] {
    let ship = world.spawn(far(x)).id();
    [ship, world.spawn((Rider::default(), Parent(ship))).id()]
}

fn absolute(world: &World, node: Entity) -> f64 {
    world.absolute_transform(node).unwrap().translation().x
}

fn shifts(game: &mut Game) -> Vec<(f64, f64)> {
    game.resource_mut::<Messages<OriginShifted>>().drain().map(|it| (it.from.x, it.to.x)).collect()
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a clock")]
fn the_origin_passes_to_another_entity_in_that_very_frame() {
    let mut game = Game::new();
    let home = game.spawn((far(0.0), FloatingOrigin::default())).id();
    let (scout, [_, buoy]) = (game.spawn(far(1e9)).id(), ship(&mut game, 1e9 + 0.25));
    assert_eq!(game.x_after(1, buoy), 1e9);
    game.entity_mut(scout).insert(FloatingOrigin::default());
    assert!(flags::<GlobalTransform, _>(&mut game, buoy, |game| game.play(1)));
    assert_eq!(drawn(&game, buoy).x, 0.25);
    assert_eq!(shifts(&mut game), [(0.0, 1e9)]);
    assert!(game.get::<FloatingOrigin>(home).is_none());
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a clock")]
fn still_nodes_stay_clean_until_the_focus_strays() {
    let mut game = Game::new();
    let ([carrier, deck], [_, buoy]) = (ship(&mut game, 1e9), ship(&mut game, 1e9 + 5.0));
    game.spawn((at(1.0), FloatingOrigin::from_radius(10.0).unwrap(), Parent(deck)));
    game.play(1);
    assert_eq!(shifts(&mut game), [(0.0, 1e9 + 1.0)]);
    for (x, strays) in [(3.0, false), (10.0, false), (10.5, true), (11.0, false)] {
        game.entity_mut(carrier).insert(far(1e9 + x));
        assert_eq!(flags::<GlobalTransform, _>(&mut game, buoy, |game| game.play(1)), strays);
        assert_eq!(shifts(&mut game).len(), usize::from(strays));
        assert_eq!(absolute(&game, deck), 1e9 + x);
    }
    let origin = game.resource::<Origin>();
    assert_eq!(origin.to_absolute(drawn(&game, buoy)), DVec3::X * (1e9 + 5.0));
    assert_eq!(origin.to_relative(DVec3::X * (1e9 + 5.0)), Vec3::X * -6.5);
}

/// The camera and the dial ride on different f64 nodes, each of which is only good to a millimetre.
#[test]
fn a_cockpit_at_neptune_is_steady_to_a_tenth_of_a_millimetre() {
    let world = &mut World::new();
    let neptune = world.spawn(far(NEPTUNE)).id();
    let [carrier, hull] = ship(world, 0.0);
    world.entity_mut(carrier).insert(Parent(neptune));
    let dial = world.spawn((Transform::from_xyz(0.3, 0.2, -0.7), Parent(hull))).id();
    let seat = world.spawn((Transform64::from_xyz(0.1, 0.4, 0.5), Parent(carrier))).id();
    let camera = world.spawn((Rider::default(), FloatingOrigin::default(), Parent(seat))).id();
    for frame in 0..2000 {
        let time = f64::from(frame) / 60.0;
        world.get_mut::<Transform64>(neptune).unwrap().translation.z = time * 54.3;
        let rotation = DQuat::from_scaled_axis(DVec3::new(0.3, 1.0, 0.2) * time);
        world.entity_mut(carrier).insert(far(3e7 + time * 31.7).with_rotation(rotation));
        passed(world, dial);
        let [dial, camera] =
            [dial, camera].map(|it| world.get::<GlobalTransform>(it).unwrap().affine());
        assert_near((camera.inverse() * dial).translation.into(), [0.2, -0.2, -1.2]);
    }
}

#[test]
fn a_node_follows_an_f64_parent_with_no_rider() {
    let world = &mut World::new();
    let [carrier, hull] = ship(world, 7.0);
    let plain = world.spawn((at(1.0), Parent(carrier))).id();
    let root = world.spawn((at(2.0), OwnSpace, Parent(carrier))).id();
    let shared = world.spawn((far(5.0), at(3.0), Rider::default(), Parent(root))).id();
    assert_eq!([hull, plain, shared].map(|it| passed(world, it).x), [7.0, 8.0, 17.0]);
    world.entity_mut(hull).remove::<Rider>();
    assert_eq!(passed(world, hull).x, 7.0);
    world.entity_mut(carrier).remove::<Transform64>();
    assert_eq!([hull, plain].map(|it| passed(world, it).x), [0.0, 1.0]);
}

#[test]
fn an_f64_node_follows_an_f32_parent() {
    let world = &mut World::new();
    let mount = world.spawn(at(1.0)).id();
    let folder = world.spawn(Parent(mount)).id();
    let probe = world.spawn((far(NEPTUNE), Parent(folder))).id();
    for x in [1.0, 2.5] {
        world.get_mut::<Transform>(mount).unwrap().translation.x = x;
        propagate_world::<Transform64>(world);
        let found = world.get::<GlobalTransform64>(probe).unwrap().translation().x;
        assert_eq!([found, absolute(world, probe)], [NEPTUNE + f64::from(x); 2]);
    }
}

#[test]
fn a_node_with_both_transforms_rides_on_itself() {
    let world = &mut World::new();
    let planet =
        world.spawn((far(NEPTUNE), Transform::from_scale(Vec3::splat(9.0)), Rider::default())).id();
    let moon =
        world.spawn((far(4e8), Rider::default(), FloatingOrigin::default(), Parent(planet))).id();
    assert_eq!([moon, planet].map(|it| passed(world, it).x), [0.0, -4e8]);
    assert_eq!(absolute(world, moon), NEPTUNE + 4e8);
}

#[test]
fn reads_and_edits_cross_the_bridge_with_no_pass() {
    let world = &mut World::new();
    let ([first, hull], [_, other]) = (ship(world, NEPTUNE), ship(world, NEPTUNE + 8.0));
    world.entity_mut(hull).insert(FloatingOrigin::default());
    passed(world, hull);
    world.entity_mut(first).insert(far(NEPTUNE + 2.0).with_rotation(about_z(90.0).as_dquat()));
    let poses = world.poses();
    assert_near(poses.relative_transform(other, hull).unwrap().translation(), [0.0, -6.0, 0.0]);
    let from_parent = poses.conversion(hull, Space::Parent, Space::World).unwrap();
    assert_near(from_parent.point(Vec3::X), [2.0, 1.0, 0.0]);

    let read = move |present: Poses| {
        let x = |pose: Result<GlobalTransform, _>| pose.unwrap().translation().x;
        assert_eq!(x(present.current_global_transform(hull)), 2.0);
        assert_eq!(present.absolute_transform(hull).unwrap().translation().x, NEPTUNE + 2.0);
        assert_eq!(present.absolute_transform(first).unwrap().translation().x, NEPTUNE + 2.0);
    };
    world.run_system_once(read).unwrap();
    world.entity_mut(hull).set_global_translation(Vec3::new(2.0, 3.0, 0.0)).unwrap();
    assert_near(world.get::<Transform>(hull).unwrap().translation, [3.0, 0.0, 0.0]);
    assert_near(passed(world, hull), [2.0, 3.0, 0.0]);
}

#[test]
fn cargo_keeps_its_place_from_ship_to_space_to_ship() {
    let world = &mut World::new();
    let ([first, hull], [second, deck]) = (ship(world, NEPTUNE), ship(world, NEPTUNE + 8.0));
    world.entity_mut(hull).insert(FloatingOrigin::default());
    let cargo = world.spawn((at(1.25), Parent(hull))).id();
    passed(world, cargo);

    world.entity_mut(cargo).detach_in_place().unwrap();
    assert_near(passed(world, cargo), [1.25, 0.0, 0.0]);
    world.entity_mut(first).insert(far(NEPTUNE + 500.0));
    assert_near(passed(world, cargo), [-498.75, 0.0, 0.0]);

    for (parent, x) in [(second, 9.0), (deck, 10.0)] {
        let before = absolute(world, cargo);
        world.entity_mut(cargo).reparent_in_place(parent).unwrap();
        world.entity_mut(second).insert(far(NEPTUNE + x));
        assert_eq!(absolute(world, cargo), before + 1.0);
        assert_near(passed(world, cargo), [x as f32 - 506.75, 0.0, 0.0]);
    }
}

/// Where a system reads `node` to be, with no pass.
fn read_by_system(world: &mut World, node: Entity) -> Vec3 {
    let read = move |poses: Poses| poses.current_global_transform(node).unwrap().translation();
    world.run_system_once(read).unwrap()
}

#[test]
fn cargo_keeps_its_place_below_a_planet_that_has_a_shape() {
    let world = &mut World::new();
    let planet = world.spawn((far(NEPTUNE), Rider::default())).id();
    let [carrier, hull] = ship(world, 9e7);
    world.entity_mut(carrier).insert((Parent(planet), FloatingOrigin::default()));
    let cargo = world.spawn((at(1.25), Parent(hull))).id();
    passed(world, cargo);
    for (parent, follows) in [(carrier, true), (hull, true), (planet, false), (hull, true)] {
        world.entity_mut(cargo).reparent_in_place(parent).unwrap();
        assert_near(read_by_system(world, cargo), [1.25, 0.0, 0.0]);
        world.entity_mut(carrier).insert(far(9e7 + 1.0));
        assert_near(passed(world, cargo), [if follows { 2.25 } else { 1.25 }, 0.0, 0.0]);
        world.entity_mut(carrier).insert(far(9e7));
        passed(world, cargo);
    }
    assert_eq!(world.get(cargo), Some(&Rider::default()));
}

#[test]
fn setting_a_far_pose_fills_the_offset_and_setting_a_local_one_clears_it() {
    let world = &mut World::new();
    let scout = world.spawn((far(NEPTUNE), FloatingOrigin::default())).id();
    let bullet = world.spawn(Rider::default()).id();
    passed(world, bullet);
    let clears: [fn(&mut EntityWorldMut, Entity); 3] = [
        |node, _| node.teleport(at(9.0)).unwrap(),
        |node, _| node.place(at(9.0)).unwrap(),
        |node, scout| node.insert(at(9.0)).attach(scout).unwrap(),
    ];
    for (clear, x) in clears.into_iter().zip([9.0, 9.0, NEPTUNE + 9.0]) {
        world.entity_mut(bullet).set_global_translation(Vec3::X * 1.5).unwrap();
        assert_near(read_by_system(world, bullet), [1.5, 0.0, 0.0]);
        assert_near(passed(world, bullet), [1.5, 0.0, 0.0]);
        clear(&mut world.entity_mut(bullet), scout);
        assert_eq!(absolute(world, bullet), x);
    }
}

#[test]
fn the_modifiers_of_a_node_that_rides_on_itself_act_once() {
    let world = &mut World::new();
    let turned = far(50.0).with_rotation(about_z(30.0).as_dquat());
    let parent = world.spawn(turned.with_scale(DVec3::new(1.0, 2.0, 3.0))).id();
    let moon = world.spawn((far(60.0), Rider::default())).id();
    world.entity_mut(moon).as_kind::<Transform64>().reparent_in_place(parent).unwrap();
    world.entity_mut(moon).translate(Vec3::ZERO, Space::World).unwrap();
    assert!(world.get::<Shear>(moon).is_some());
    for inherit in [Inherit::ALL, Inherit::NONE, Inherit { rotation: false, ..Inherit::ALL }] {
        world.entity_mut(moon).insert(inherit);
        passed(world, moon);
        propagate_world::<Transform64>(world);
        let expected = world.get::<GlobalTransform64>(moon).unwrap().affine().as_affine3a();
        assert!(world.get::<GlobalTransform>(moon).unwrap().affine().abs_diff_eq(expected, 1e-5));
    }
}

#[test]
fn a_node_that_is_attached_to_an_f64_node_rides_on_it() {
    let world = &mut World::new();
    let carrier = world.spawn(far(10.0)).id();
    let [first, second] = [1.0, 2.0].map(|x| world.spawn(at(x)).id());
    world.entity_mut(first).attach_in_place(carrier).unwrap();
    world.entity_mut(second).attach(carrier).unwrap();
    world.entity_mut(carrier).insert(far(20.0));
    assert_eq!([first, second].map(|node| passed(world, node).x), [11.0, 22.0]);
    let sprite = world.spawn(Transform2d::IDENTITY).id();
    let other_kind = NodeError::OtherKind { node: sprite, target: first };
    assert_eq!(world.entity_mut(sprite).attach(first), Err(other_kind));
}

#[test]
fn what_is_attached_to_a_ship_stays_in_space_when_that_is_despawned() {
    let world = &mut World::new();
    let [carrier, hull] = ship(world, NEPTUNE);
    let scout = world.spawn((far(NEPTUNE), FloatingOrigin::default())).id();
    let tool = world.spawn((at(0.5), AttachedTo(hull))).id();
    passed(world, tool);
    world.despawn(carrier);
    world.entity_mut(scout).insert(far(NEPTUNE + 200.0));
    assert_near(passed(world, tool), [-199.5, 0.0, 0.0]);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a clock")]
fn a_focus_that_cannot_be_followed_leaves_the_origin_alone() {
    let mut game = Game::new();
    game.spawn((at(500.0), FloatingOrigin::default()));
    assert_eq!(warnings_of(|| (0..3).for_each(|_| game.play(1))).len(), 1);
    let lost = game.spawn((far(f64::NAN), FloatingOrigin::default())).id();
    game.play(1);
    game.despawn(lost);
    game.play(1);
    assert_eq!((game.resource::<Origin>().position(), shifts(&mut game)), (DVec3::ZERO, vec![]));
    for radius in [-1.0, f64::INFINITY, f64::NAN] {
        assert!(matches!(FloatingOrigin::from_radius(radius), Err(NodeError::BadRadius)));
    }
}

#[test]
fn the_plugins_go_in_any_order_and_leave_no_systems_unordered() {
    use bevy_ecs::schedule::{LogLevel, ScheduleBuildSettings};
    for is_first in [false, true] {
        let (mut app, pass) = (App::new(), PropagatePlugin::<Transform64>::default());
        match is_first {
            true => app.add_plugins((OrreryOriginPlugin::default(), pass)),
            false => app.add_plugins((pass, OrreryOriginPlugin::default())),
        };
        let strict =
            ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..Default::default() };
        app.add_plugins(OrreryInterpolationPlugin::default()).configure_schedules(strict);
        let [carrier, hull] = ship(app.world_mut(), 7.0);
        app.update();
        app.world_mut().run_schedule(bevy_app::FixedMain);
        assert_eq!(drawn(app.world(), hull).x, 7.0);
        assert_eq!(app.world().get::<GlobalTransform64>(carrier).unwrap().translation().x, 7.0);
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a clock")]
fn a_missing_plugin_is_named_once() {
    let mut app = App::new();
    let warnings = warnings_of(|| {
        (0..2).for_each(|_| _ = app.world_mut().spawn((FloatingOrigin::default(), Interpolated)));
        (0..2).for_each(|_| app.update());
    });
    assert_eq!(warnings.len(), 2, "{warnings:?}");
    for plugin in ["OrreryOriginPlugin", "OrreryInterpolationPlugin"] {
        assert!(warnings.iter().any(|warning| warning.contains(plugin)));
    }
    let mut game = Game::new();
    game.spawn((far(0.0), FloatingOrigin::default(), Interpolated));
    assert!(warnings_of(|| game.play(1)).is_empty());
}

#[test]
fn riders_work_after_all_observers_were_despawned() {
    let world = &mut World::new();
    let [_, hull] = ship(world, 1.0);
    passed(world, hull);
    let observers: Vec<_> = world.query_filtered::<Entity, With<Observer>>().iter(world).collect();
    observers.into_iter().for_each(|observer| _ = world.despawn(observer));
    let [first, second] = [2.0, 3.0].map(|x| world.spawn(far(x)).id());
    world.entity_mut(hull).insert(Parent(first));
    assert_eq!(passed(world, hull).x, 2.0);
    // A new rider brings the observers back.
    ship(world, 0.0);
    passed(world, hull);
    world.entity_mut(hull).insert(Parent(second));
    assert_eq!(passed(world, hull).x, 3.0);
}

#[test]
fn a_deep_chain_of_riders_takes_linear_time() {
    let world = &mut World::new();
    let top = world.spawn(far(1.0)).id();
    let last =
        (0..50_000).fold(top, |up, _| world.spawn((far(1.0), Rider::default(), Parent(up))).id());
    assert_eq!(passed(world, last).x, 50_001.0);
    world.entity_mut(top).insert(far(2.0));
    assert_eq!(passed(world, last).x, 50_002.0);
}
