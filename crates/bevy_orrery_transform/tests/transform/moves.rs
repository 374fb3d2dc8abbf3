//! Moves in each space, and the rest pose.

use bevy_ecs::prelude::*;
use bevy_orrery_transform::prelude::*;

use crate::*;

/// A node at (10, 2, 0) whose X axis is the world's -X, a parent turned by a quarter and doubled,
/// and a camera at (0, 0, 5) whose X axis is the world's -Z.
fn stage() -> (World, Entity, Space) {
    let mut world = World::new();
    let parent = at(10.0, 0.0, 0.0).with_rotation(about_z(90.0)).with_scale(Vec3::splat(2.0));
    let node = at(1.0, 0.0, 0.0).with_rotation(about_z(90.0)).with_scale(Vec3::splat(3.0));
    let [_, node] = chain(&mut world, [parent, node]);
    let camera = world.spawn(at(0.0, 0.0, 5.0).with_rotation(Quat::from_rotation_y(QUARTER))).id();
    (world, node, Space::Of(camera))
}

#[test]
fn a_translation_follows_the_axes_of_its_space() {
    let camera = stage().2;
    for (space, expected) in [
        (Space::Own, [8.0, 2.0, 0.0]),
        (Space::Parent, [10.0, 4.0, 0.0]),
        (Space::World, [11.0, 2.0, 0.0]),
        (camera, [10.0, 2.0, -1.0]),
    ] {
        let (mut world, node, _) = stage();
        world.entity_mut(node).translate(Vec3::X, space).unwrap();
        assert_near(pose(&mut world, node).translation, expected);
    }
}

#[test]
fn a_turn_about_a_pivot_follows_the_axes_and_origin_of_its_space() {
    let camera = stage().2;
    for (space, axis, pivot) in [
        (Space::Own, Vec3::NEG_X, [10.0, -4.0, 0.0]),
        (Space::Parent, Vec3::Y, [8.0, 0.0, 0.0]),
        (Space::World, Vec3::X, [0.0, 1.0, 0.0]),
        (camera, Vec3::NEG_Z, [0.0, 1.0, 5.0]),
    ] {
        let (mut world, node, _) = stage();
        let (before, pivot) = (pose(&mut world, node), Affine3A::from_translation(pivot.into()));
        world.entity_mut(node).rotate_around(Vec3::Y, Quat::from_rotation_x(0.6), space).unwrap();
        let expected = pivot * Affine3A::from_axis_angle(axis, 0.6) * pivot.inverse() * before;
        assert_alike(pose(&mut world, node), expected);
    }
}

#[test]
fn a_stretch_follows_the_axes_of_its_space() {
    let camera = stage().2;
    for (space, axis) in [
        (Space::Own, Vec3::X),
        (Space::Parent, Vec3::Y),
        (Space::World, Vec3::X),
        (camera, Vec3::Z),
    ] {
        let (mut world, node, _) = stage();
        let before = pose(&mut world, node);
        world.entity_mut(node).scale(Vec3::new(-2.0, 1.0, 1.0), space).unwrap();
        let matrix3 = (Affine3A::from_scale(1.0 - 3.0 * axis) * before).matrix3;
        assert_alike(pose(&mut world, node), Affine3A { matrix3, ..before });
    }
}

#[test]
fn a_node_of_no_size_keeps_its_rotation_when_reparented() {
    let (mut world, node, _) = stage();
    world.get_mut::<Transform>(node).unwrap().scale = Vec3::ZERO;
    world.entity_mut(node).detach_in_place().unwrap();
    assert_near(world.get::<Transform>(node).unwrap().right(), Vec3::NEG_X);
}

#[test]
fn moves_build_on_the_placed_pose_and_a_reset_undoes_them() {
    let mut world = World::new();
    let [top, middle, leaf] = chain(&mut world, [at(1.0, 0.0, 0.0); 3]);
    for node in [top, leaf] {
        world.commands().entity(node).place(at(0.0, 5.0, 0.0)).translate(Vec3::X, Space::Own);
    }
    world
        .commands()
        .entity(leaf)
        .rotate(about_z(30.0), Space::Own)
        .scale(Vec3::new(2.0, 1.0, 1.0), Space::World);
    world.flush();
    assert_near(pose(&mut world, leaf).translation, [3.0, 10.0, 0.0]);
    world.entity_mut(top).reset_transform().unwrap();
    assert_near(pose(&mut world, leaf).translation, [2.0, 10.0, 0.0]);
    world.entity_mut(top).reset_subtree().unwrap();
    assert_eq!(pose(&mut world, leaf), Affine3A::from_translation(Vec3::new(1.0, 10.0, 0.0)));
    assert_eq!(world.entity_mut(middle).reset_transform(), Err(NodeError::NoRestPose(middle)));
}
