//! Inputs that have gone wrong in other scene graphs.

use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemOnce;
use bevy_orrery_transform::prelude::*;

use crate::*;

#[test]
fn a_pose_can_be_read_straight_after_spawning() {
    let mut world = World::new();
    let [_, child] = chain(&mut world, [at(10.0, 0.0, 0.0), at(0.0, 2.0, 0.0)]);
    let read = world.entity_mut(child).current_global_transform().unwrap();
    assert_eq!(read.translation(), Vec3::new(10.0, 2.0, 0.0));
}

#[test]
fn a_system_that_writes_transforms_reads_its_own_writes_through_hidden_ancestors() {
    let mut world = World::new();
    world.register_disabling_component::<orrery_testkit::Hidden>();
    let [top, middle, leaf] = chain(&mut world, [at(1.0, 0.0, 0.0); 3]);
    world.entity_mut(top).insert(bevy_ecs::entity_disabling::Disabled);
    world.entity_mut(middle).insert(orrery_testkit::Hidden);
    let system = move |mut poses: PosesMut, hierarchy: Hierarchy| {
        poses.transform_mut(top).unwrap().translation.x = 10.0;
        let x = poses.current_global_transform(leaf).unwrap().translation().x;
        (x, hierarchy.depth_first(top).unwrap().count())
    };
    assert_eq!(world.run_system_once(system).unwrap(), (12.0, 3));
}

#[test]
fn nodes_that_were_just_spawned_reparent_in_place() {
    let mut world = World::new();
    let node = world.spawn(at(5.0, 0.0, 0.0)).id();
    let parent = at(1.0, 0.0, 0.0).with_rotation(about_z(90.0)).with_scale(Vec3::splat(2.0));
    let parent = world.spawn(parent).id();
    world.commands().entity(node).reparent_in_place(parent);
    world.flush();
    let local = world.get::<Transform>(node).unwrap();
    assert_near(local.translation, [0.0, -2.0, 0.0]);
    assert_near(local.scale, [0.5; 3]);
    assert!(local.rotation.abs_diff_eq(about_z(-90.0), 1e-6));
    assert_eq!((world.get(node), world.get::<Shear>(node)), (Some(&Parent(parent)), None));
}

#[test]
fn shear_comes_and_goes_with_an_uneven_parent() {
    let mut world = World::new();
    let [parent, node] =
        chain(&mut world, [scaled(2.0, 1.0, 1.0), Transform::from_rotation(about_z(45.0))]);
    world.entity_mut(node).detach_in_place().unwrap();
    let (found, root) = (pose(&mut world, node), 2_f32.sqrt());
    assert_near(found.x_axis, [root, root / 2.0, 0.0]);
    assert_near(found.y_axis, [-root, root / 2.0, 0.0]);
    assert!(world.entity(node).contains::<Shear>());
    world.entity_mut(node).reparent_in_place(parent).unwrap();
    assert!(!world.entity(node).contains::<Shear>());
    assert_alike(pose(&mut world, node), found);
}

#[test]
fn a_mirror_stays_on_its_axis() {
    for (axis, degrees) in Vec3::AXES.into_iter().flat_map(|axis| [(axis, 0.0), (axis, 170.0)]) {
        let mut world = World::new();
        let mirror = Transform::from_scale(1.0 - 2.0 * axis).with_rotation(about_z(degrees));
        let [_, node] = chain(&mut world, [mirror, Transform::from_translation(2.0 * axis)]);
        world.entity_mut(node).detach_in_place().unwrap();
        let local = world.get::<Transform>(node).unwrap();
        assert_near(local.translation, mirror.rotation * axis * -2.0);
        assert_eq!(local.scale, mirror.scale);
        assert!(local.rotation.angle_between(mirror.rotation) < 1e-3);
    }
}

#[test]
fn a_zero_scale_has_no_inverse_and_leaves_no_trace() {
    let mut world = World::new();
    let [top, node] =
        chain(&mut world, [at(1.0, 2.0, 3.0).with_scale(Vec3::ZERO), at(5.0, 0.0, 0.0)]);
    assert_near(pose(&mut world, node).translation, [1.0, 2.0, 3.0]);
    let inverse = world.poses().conversion(node, Space::World, Space::Own);
    assert_eq!(inverse.unwrap_err(), NodeError::NotInvertible(node));
    world.get_mut::<Transform>(top).unwrap().scale = Vec3::ONE;
    assert_near(pose(&mut world, node).translation, [6.0, 2.0, 3.0]);
}

#[test]
fn a_hundred_turns_by_single_degrees_do_not_drift() {
    let start = Transform::from_rotation(about_z(30.0)).with_scale(Vec3::new(1.0, 2.0, 3.0));
    for space in [Space::Own, Space::World] {
        let mut world = World::new();
        let [_, node] = chain(&mut world, [Transform::from_rotation(about_z(10.0)), start]);
        let mut node = world.entity_mut(node);
        (0..36_000).for_each(|_| node.rotate_axis(Vec3::X, 1_f32.to_radians(), space).unwrap());
        let end = node.get::<Transform>().unwrap();
        assert!(
            (end.rotation.length() - 1.0).abs() < 1e-6
                && end.rotation.angle_between(start.rotation) < 1e-2
        );
        assert_eq!((end.scale, node.get::<Shear>()), (start.scale, None));
    }
}

#[test]
fn a_world_point_converts_to_a_nodes_space() {
    let mut world = World::new();
    let node = world
        .spawn(at(10.0, 0.0, 0.0).with_rotation(about_z(90.0)).with_scale(Vec3::splat(2.0)))
        .id();
    let inward = world.poses().conversion(node, Space::World, Space::Own).unwrap();
    assert_near(inward.point(Vec3::new(10.0, 4.0, 0.0)), [2.0, 0.0, 0.0]);
}

#[test]
fn a_normal_stays_at_right_angles_under_an_uneven_scale() {
    let mut world = World::new();
    let node = world.spawn(scaled(2.0, 1.0, 1.0)).id();
    let outward = world.poses().conversion(node, Space::Own, Space::World).unwrap();
    assert_near(outward.normal(Vec3::new(1.0, 1.0, 0.0).normalize()), [0.4472, 0.8944, 0.0]);
}

#[test]
fn a_node_takes_only_what_it_inherits() {
    let parent = at(10.0, 0.0, 0.0).with_rotation(about_z(90.0)).with_scale(Vec3::splat(2.0));
    for (translation, rotation, scale, origin, x_axis) in [
        (true, false, true, [10.0, 2.0, 0.0], [2.0, 0.0, 0.0]),
        (true, false, false, [10.0, 2.0, 0.0], [1.0, 0.0, 0.0]),
        (true, true, false, [10.0, 2.0, 0.0], [0.0, 1.0, 0.0]),
        (false, true, true, [0.0, 2.0, 0.0], [0.0, 2.0, 0.0]),
        (false, false, false, [1.0, 0.0, 0.0], [1.0, 0.0, 0.0]),
    ] {
        let mut world = World::new();
        let [_, node] = chain(&mut world, [parent, at(1.0, 0.0, 0.0)]);
        pose(&mut world, node);
        world.entity_mut(node).insert(Inherit { translation, rotation, scale });
        let found = pose(&mut world, node);
        assert_near(found.translation, origin);
        assert_near(found.x_axis, x_axis);
    }
}

#[test]
fn a_child_of_a_turned_parent_looks_at_a_world_point() {
    let mut world = World::new();
    let [_, node] = chain(
        &mut world,
        [Transform::from_rotation(Quat::from_rotation_y(QUARTER)), Transform::IDENTITY],
    );
    world.entity_mut(node).look_at(Vec3::new(0.0, 0.0, -5.0), Vec3::Y).unwrap();
    assert_alike(pose(&mut world, node), Affine3A::IDENTITY);
}

#[test]
fn neighbours_far_from_the_origin_are_exact_to_each_other() {
    let mut world = World::new();
    let [top, a] = chain(&mut world, [at(3e7, 1e30, 0.0), at(0.25, 0.5, 0.0)]);
    let b = world.spawn((at(0.125, 0.0, 0.0), Parent(top))).id();
    assert_eq!(
        world.poses().relative_transform(a, b),
        Ok(GlobalTransform::from_xyz(0.125, 0.5, 0.0))
    );
}
