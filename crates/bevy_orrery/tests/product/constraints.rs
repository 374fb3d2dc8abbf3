//! IK beside other constraints, and on rigs as modellers make them.

use super::*;

#[test]
fn a_hand_reaches_the_grip_in_the_other_hand_in_any_order_of_spawning() {
    for sides in [[-0.3, 0.3], [0.3, -0.3]] {
        let mut world = World::new();
        let chest = world.spawn(Transform::IDENTITY).id();
        let mut hands = sides.map(|x| leg(&mut world, chest, Vec3::X * x, Vec3::Z * 0.1)[2]);
        hands.rotate_left(usize::from(sides[0] > 0.0));
        let [left, right] = hands;
        let grip = bone(&mut world, "grip", right, Vec3::Z * 0.2);
        for hand in if sides[0] < 0.0 { [left, right] } else { [right, left] } {
            let reach =
                if hand == left { Reach::new(grip) } else { Reach::new(Vec3::new(0.1, -0.5, 1.0)) };
            world.entity_mut(hand).insert(reach);
        }
        frame(&mut world, 0.1);
        assert_near(place(&world, left), Vec3::new(0.1, -0.5, 1.2));
    }
}

#[test]
fn a_knee_that_rests_just_off_its_line_does_not_twist_the_thigh() {
    for bend in [Vec3::X, Vec3::NEG_Z] {
        let mut world = World::new();
        let body = world.spawn(Transform::IDENTITY).id();
        let [hip, knee, foot] = leg(&mut world, body, Vec3::Y * 2.0, bend * 0.002);
        world
            .entity_mut(foot)
            .insert(Reach::new(Vec3::Y * 0.4).with_pole(Vec3::new(0.0, 1.0, 5.0)));
        frame(&mut world, 0.1);
        assert_near(place(&world, foot), Vec3::Y * 0.4);
        assert!(place(&world, knee).z > 0.5);
        assert!(shown(&world, hip).right().angle_between(Vec3::X) < 0.01);
    }
}

#[test]
fn a_head_that_looks_aside_and_up_keeps_its_ears_level() {
    let mut world = World::new();
    let gaze = Quat::from_rotation_y(75f32.to_radians())
        * Quat::from_rotation_x(-35f32.to_radians())
        * Vec3::Z;
    let head = world.spawn((Transform::IDENTITY, Aim::new(Vec3::Z, gaze * 3.0))).id();
    frame(&mut world, 0.1);
    assert_near(shown(&world, head).back(), gaze);
    assert!(shown(&world, head).right().y.abs() < 1e-5);
}

#[test]
fn a_limb_with_a_rider_in_it_reaches() {
    let mut world = World::new();
    let body = world.spawn(Transform::IDENTITY).id();
    let [_, knee, foot] = leg(&mut world, body, Vec3::Y * 2.0, Vec3::Z * 0.1);
    world.entity_mut(knee).insert(Rider::from_offset(DVec3::NEG_Y));
    world.entity_mut(foot).insert(Reach::new(Vec3::Z));
    frame(&mut world, 0.1);
    assert_near(place(&world, foot), Vec3::Z);
}
