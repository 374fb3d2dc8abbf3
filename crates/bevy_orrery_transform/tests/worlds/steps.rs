//! Nodes that move in fixed steps, and are drawn between them.

use crate::*;

/// Checks the true position of `node` in the next step.
fn expect_in_step(game: &mut Game, node: Entity, x: f32) {
    game.in_next_step(move |world| {
        assert_near(
            world.poses().current_global_transform(node).unwrap().translation(),
            Vec3::X * x,
        );
    });
    game.play(STEP);
    assert!(game.resource::<Tasks>().0.is_empty());
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a clock")]
fn a_node_is_drawn_between_its_last_two_steps_and_then_rests() {
    let mut game = Game::new();
    let node = game.spawn((at(0.0), Interpolated)).id();
    [4.0, 8.0, 16.0].into_iter().for_each(|x| game.step_to(node, at(x)));
    let frames = [100, 25, 0, 50, 175].map(|time| game.x_after(time, node));
    assert_eq!(frames, [0.0, 1.0, 1.0, 3.0, 12.0]);
    assert!(!flags::<Transform, _>(&mut game, node, |game| game.play(0)));
    expect_in_step(&mut game, node, 16.0);
    assert_eq!(drawn(&game, node).x, 16.0);
    assert!(!flags::<Transform, _>(&mut game, node, |game| game.play(130)));
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a clock")]
fn a_child_swings_on_an_arc() {
    let mut game = Game::new();
    let parent = game.spawn((at(0.0), Interpolated)).id();
    let child = game.spawn((at(1.0), Parent(parent))).id();
    game.step_to(parent, Transform::from_rotation(about_z(90.0)));
    for (time, degrees) in [(125, 22.5), (25, 45.0)] {
        game.play(time);
        assert_near(drawn(&game, child), about_z(degrees) * Vec3::X);
        assert_near(game.get::<GlobalTransform>(child).unwrap().scale(), Vec3::ONE);
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a clock")]
fn small_and_large_turns_are_even() {
    let mut game = Game::new();
    let node = game.spawn((at(0.0), Interpolated)).id();
    game.play(30);
    for degrees in [0.01, 1.0, 10.0, 22.0, 24.0, 170.0] {
        game.entity_mut(node).teleport(Transform::from_rotation(about_z(40.0))).unwrap();
        game.step_to(node, Transform::from_rotation(about_z(40.0 + degrees)));
        game.play(STEP);
        let found = game.get::<Transform>(node).unwrap().rotation;
        assert!(found.abs_diff_eq(about_z(40.0 + 0.3 * degrees), 5e-7), "{degrees}: {found}");
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a clock")]
fn a_still_node_that_leaves_its_parent_stays_at_every_fraction() {
    for within_a_step in [false, true] {
        let mut game = Game::new();
        let parent = game.spawn((at(10.0), Interpolated)).id();
        let node = game.spawn((at(1.0), Interpolated, Parent(parent))).id();
        game.play(110);
        let leave = move |world: &mut World| world.entity_mut(node).detach_in_place().unwrap();
        if within_a_step {
            game.in_next_step(leave)
        } else {
            leave(&mut game)
        }
        assert_eq!([0; 12].map(|_| game.x_after(20, node)), [11.0; 12]);
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a clock")]
fn a_moving_node_keeps_its_course_through_a_change_of_parent_or_target() {
    let changes: [fn(&mut World, Entity, Entity); 2] = [
        |world, node, to| world.entity_mut(node).reparent_in_place(to).unwrap(),
        |world, node, to| world.entity_mut(node).attach_in_place(to).unwrap(),
    ];
    for (change, within_the_step) in changes.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let mut game = Game::new();
        let [train, boat] = [10.0, 50.0].map(|x| game.spawn((at(x), Interpolated)).id());
        let ball = game.spawn((at(1.0), Interpolated, Parent(train))).id();
        game.in_next_step(move |world| {
            for (node, x) in [(train, 16.0), (boat, 30.0), (ball, 3.0)] {
                world.entity_mut(node).insert(at(x));
            }
            if within_the_step {
                change(world, ball, boat);
            }
        });
        assert_eq!(game.x_after(125, ball), 13.0);
        if !within_the_step {
            change(&mut game, ball, boat);
        }
        assert_eq!([0, 25, 25].map(|time| game.x_after(time, ball)), [13.0, 15.0, 17.0]);
        expect_in_step(&mut game, ball, 19.0);
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a clock")]
fn a_shift_of_the_origin_does_not_bend_a_step() {
    for in_f64 in [false, true] {
        let mut game = Game::new();
        let node = game.spawn((Rider::default(), Interpolated)).id();
        if in_f64 {
            game.entity_mut(node).insert(far(999.0));
            game.step_to(node, far(1001.0));
        } else {
            game.entity_mut(node).insert(at(999.0));
            game.step_to(node, at(1001.0));
        }
        assert_eq!(game.x_after(125, node), 999.5);
        game.spawn((far(1000.0), FloatingOrigin::default()));
        assert_eq!(game.x_after(25, node), 0.0);
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a clock")]
fn a_step_is_smooth_when_its_edit_fills_the_offset() {
    let mut game = Game::new();
    let node = game.spawn((at(2046.0), Rider::default(), Interpolated)).id();
    game.in_next_step(move |world| {
        world.entity_mut(node).set_global_translation(Vec3::X * 2050.0).unwrap();
    });
    assert_eq!([125, 50].map(|time| game.x_after(time, node)), [2047.0, 2049.0]);
    assert_eq!(game.get::<Rider>(node).unwrap().offset.x, 2050.0);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a clock")]
fn a_teleport_shows_at_once() {
    let mut game = Game::new();
    let node = game.spawn((at(0.0), Interpolated)).id();
    game.in_next_step(move |world| _ = world.commands().entity(node).teleport(at(50.0)));
    assert_eq!(game.x_after(125, node), 50.0);
    // To where it happens to be drawn, which a plain write could not tell from none.
    game.step_to(node, at(54.0));
    assert_eq!(game.x_after(100, node), 51.0);
    game.entity_mut(node).teleport(at(51.0)).unwrap();
    assert_eq!(game.x_after(25, node), 51.0);

    assert_eq!(game.entity_mut(node).teleport(at(f32::NAN)), Err(NodeError::NotFinite(node)));
    assert_eq!(game.entity_mut(node).teleport(far(1.0)), Err(NodeError::NotANode(node)));
    expect_in_step(&mut game, node, 51.0);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a clock")]
fn a_write_from_outside_shows_at_once_and_leaves_the_other_fields_smooth() {
    let mut game = Game::new();
    let node = game.spawn((at(0.0), Interpolated)).id();
    game.step_to(node, at(4.0));
    game.play(125);
    game.get_mut::<Transform>(node).unwrap().rotation = about_z(90.0);
    game.get_mut::<Transform>(node).unwrap().translation.y = 7.0;
    game.play(25);
    assert_near(drawn(&game, node), [2.0, 7.0, 0.0]);
    game.get_mut::<Transform>(node).unwrap().translation.y = 0.0;
    assert_near(game.get::<GlobalTransform>(node).unwrap().right(), Vec3::Y);
    expect_in_step(&mut game, node, 4.0);
    game.get_mut::<Transform>(node).unwrap().translation.x = 70.0;
    assert_eq!(game.x_after(10, node), 70.0);
    expect_in_step(&mut game, node, 70.0);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a clock")]
fn a_2d_node_turns_the_short_way() {
    let mut game = Game::new();
    let node = game.spawn((Transform2d::IDENTITY.with_rotation(3.0), Interpolated)).id();
    game.step_to(node, Transform2d::from_xy(2.0, 0.0).with_rotation(-3.0).with_layer(5.0));
    game.play(150);
    let pose = game.get::<GlobalTransform2d>(node).unwrap();
    assert_near(pose.transform_point(Vec2::X).extend(pose.layer()), [0.0, 0.0, 5.0]);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a clock")]
fn a_system_in_a_step_reads_the_true_pose_of_a_rider() {
    let mut game = Game::new();
    let ship = game.spawn((far(0.0), Interpolated)).id();
    let hull = game.spawn((Rider::default(), Parent(ship))).id();
    game.step_to(ship, far(8.0));
    assert_eq!(game.x_after(150, hull), 4.0);
    let read = move |poses: Poses| poses.current_global_transform(hull).unwrap().translation().x;
    game.in_next_step(move |world| {
        use bevy_ecs::system::RunSystemOnce;
        assert_eq!(world.run_system_once(read).unwrap(), 8.0);
    });
    assert_eq!(game.x_after(50, hull), 8.0);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a clock")]
fn a_pose_that_is_not_finite_leaves_no_trace() {
    let mut game = Game::new();
    let node = game.spawn((at(f32::NAN), Interpolated)).id();
    game.step_to(node, at(3.0));
    assert_eq!([150, 10, 100].map(|time| game.x_after(time, node)), [3.0; 3]);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a clock")]
fn many_nodes_are_shared_among_threads() {
    orrery_testkit::start_threads();
    let mut game = Game::new();
    let nodes: Vec<_> =
        game.spawn_batch((0..40_000).map(|x| (at(x as f32), Interpolated))).collect();
    game.in_next_step(|world| {
        world.query::<&mut Transform>().iter_mut(world).for_each(|mut it| it.translation.x += 2.0);
    });
    for (time, lead) in [(125, 0.5), (50, 1.5), (50, 2.0)] {
        game.play(time);
        assert!(nodes.iter().zip(0..).all(|(&node, x)| drawn(&game, node).x == x as f32 + lead));
    }
}
