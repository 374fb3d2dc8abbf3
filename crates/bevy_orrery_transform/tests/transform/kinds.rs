//! Nodes in double precision and in 2D.

use bevy_ecs::prelude::*;
use bevy_orrery_propagate::propagate_world;
use bevy_orrery_transform::prelude::*;

use crate::*;

#[test]
fn a_far_pose_is_exact_as_seen_from_a_camera_beside_it() {
    let mut world = World::new();
    let [camera, node] = chain(&mut world, [3e7, 0.25].map(|x| Transform64::from_xyz(x, 0.0, 0.0)));
    propagate_world::<Transform64>(&mut world);
    let [camera, node] = [camera, node].map(|node| world.get::<GlobalTransform64>(node).unwrap());
    let near = GlobalTransform::from_xyz(0.25, 0.0, 0.0);
    assert_eq!(
        (node.seen_from(camera), node.relative_to(camera.translation())),
        (Some(near), near)
    );
}

#[test]
fn edits_in_double_precision_keep_it() {
    let mut world = World::new();
    let [parent, node] = [1, 2].map(|seed| {
        let local = Transform64::from(any_transform(seed))
            .with_translation(DVec3::splat(3e7 + seed as f64));
        world.spawn(local).id()
    });
    let mut node = world.entity_mut(node);
    let mut node = node.as_kind::<Transform64>();
    let before = node.current_global_transform().unwrap().affine();
    node.reparent_in_place(parent).unwrap();
    assert!(node.current_global_transform().unwrap().affine().abs_diff_eq(before, 1e-8));
}

#[test]
fn layers_add_up_and_survive_edits() {
    let mut world = World::new();
    let parent = Transform2d::from_xy(10.0, 0.0).with_layer(5.0).with_rotation(QUARTER);
    let [parent, node] = chain(
        &mut world,
        [parent, Transform2d::from_xy(2.0, 0.0).with_layer(1.0).with_rotation(7.0)],
    );
    let pose = |world: &mut World| {
        propagate_world::<Transform2d>(world);
        *world.get::<GlobalTransform2d>(node).unwrap()
    };
    let first = pose(&mut world);
    assert_near(first.translation().extend(first.layer()), [10.0, 2.0, 6.0]);

    world.get_mut::<Transform2d>(parent).unwrap().scale = Vec2::new(-3.0, 1.0);
    world.entity_mut(node).as_kind::<Transform2d>().set_global_translation(Vec2::ONE).unwrap();
    assert_eq!(world.get::<Transform2d>(node).unwrap().rotation, 7.0);
    let before = pose(&mut world);
    assert_near(before.translation().extend(before.layer()), [1.0, 1.0, 6.0]);
    world.entity_mut(node).as_kind::<Transform2d>().detach_in_place().unwrap();
    let after = pose(&mut world);
    assert!(after.affine().abs_diff_eq(before.affine(), 1e-5) && after.layer() == 6.0);
}

#[test]
fn a_2d_node_keeps_its_pose_under_any_parent() {
    for seed in 0..300 {
        let mut world = World::new();
        let [a, b, node] = [0, 1, 2].map(|n| {
            let Transform { translation: at, scale, .. } = any_transform(seed * 3 + n);
            world
                .spawn(
                    Transform2d::from_xy(at.x, at.y)
                        .with_rotation(at.z)
                        .with_scale(scale.truncate()),
                )
                .id()
        });
        let mut node = world.entity_mut(node);
        let mut node = node.as_kind::<Transform2d>();
        let before = node.current_global_transform().unwrap();
        for parent in [a, b] {
            node.reparent_in_place(parent).unwrap();
            assert!(
                node.current_global_transform()
                    .unwrap()
                    .affine()
                    .abs_diff_eq(before.affine(), 1e-4)
            );
            node.set_global_transform(before).unwrap();
            assert!(
                node.current_global_transform()
                    .unwrap()
                    .affine()
                    .abs_diff_eq(before.affine(), 1e-4)
            );
        }
    }
}

#[test]
fn an_ancestor_of_another_kind_counts_as_identity() {
    let mut world = World::new();
    let top = world.spawn(at(10.0, 0.0, 0.0)).id();
    let flat = world.spawn((Transform2d::from_xy(100.0, 0.0), Parent(top))).id();
    let leaf = world.spawn((at(1.0, 0.0, 0.0), Parent(flat))).id();
    propagate_world::<Transform2d>(&mut world);
    assert_eq!(pose(&mut world, leaf).translation.x, 11.0);
    assert_eq!(world.get::<GlobalTransform2d>(flat).unwrap().translation().x, 100.0);
}

#[test]
fn an_f64_node_turns_by_an_f64_angle() {
    let mut world = World::new();
    let mut sun = world.spawn(Transform64::IDENTITY);
    let mut sun = sun.as_kind::<Transform64>();
    sun.rotate_axis(DVec3::Z, std::f64::consts::PI, Space::Own).unwrap();
    let earth = sun.current_global_transform().unwrap().transform_point(DVec3::X * 1.5e11);
    assert!(earth.abs_diff_eq(DVec3::X * -1.5e11, 1e-3), "{earth}");
}

#[test]
fn a_2d_node_takes_any_matrix_and_keeps_its_layer() {
    let mut world = World::new();
    let mut node = world.spawn(Transform2d::IDENTITY.with_layer(3.0));
    let mut node = node.as_kind::<Transform2d>();
    let matrix = glam::Affine2::from_cols_array(&[1.0, 0.5, 1.0, -2.0, 7.0, 8.0]);
    node.set_local_matrix(matrix).unwrap();
    let pose = node.current_global_transform().unwrap();
    assert!(pose.affine().abs_diff_eq(matrix, 1e-6) && pose.layer() == 3.0, "{pose:?}");
}
