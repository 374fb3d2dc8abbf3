//! Reads and edits on Bevy's components.

use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemOnce;
use bevy_orrery_dropin::prelude::*;
use bevy_transform::prelude::*;
use glam::{Quat, Vec3};

fn turned() -> Transform {
    Transform::from_xyz(1.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(0.8))
}

#[test]
fn a_reparent_keeps_the_pose_and_a_read_equals_the_pass() {
    let mut world = World::new();
    let parent = world.spawn(turned().with_scale(Vec3::splat(-2.0))).id();
    let node = world.spawn_empty().id();
    world.commands().entity(node).place(turned()).reparent_in_place(parent);
    world.flush();
    let read = world
        .run_system_once(move |poses: Poses| poses.current_global_transform(node).unwrap())
        .unwrap();
    propagate_world::<BevyTransform>(&mut world);
    assert_eq!(world.get(node), Some(&read));
    assert!(read.affine().abs_diff_eq(turned().compute_affine(), 1e-6));
    assert_eq!(world.get::<RestPose>(node).unwrap().transform, turned());
}

#[test]
fn losing_shear_is_an_error_but_aiming_still_works() {
    let mut world = World::new();
    let parent = world.spawn(Transform::from_scale(Vec3::new(2.0, 1.0, 1.0))).id();
    let mut node = world.spawn((turned(), ChildOf(parent)));
    assert_eq!(node.detach_in_place(), Err(NodeError::WouldShear(node.id())));
    assert_eq!((node.get(), node.get()), (Some(&turned()), Some(&ChildOf(parent))));
    node.look_at(Vec3::new(5.0, 4.0, 0.0), Vec3::Z).unwrap();
    assert!(
        node.current_global_transform()
            .unwrap()
            .forward()
            .abs_diff_eq(Vec3::new(0.6, 0.8, 0.0), 1e-5)
    );
}

#[test]
fn the_rotation_of_a_mirrored_node_is_set_as_bevy_reads_it() {
    for scale in [[-1.0, 1.0, 1.0], [1.0, -2.0, 1.0], [-1.0, -1.0, 3.0], [-1.0; 3]] {
        let mut world = World::new();
        let mut node = world.spawn(turned().with_scale(scale.into()));
        let before = node.current_global_transform().unwrap();
        node.set_global_rotation(before.rotation()).unwrap();
        assert!(
            node.current_global_transform().unwrap().affine().abs_diff_eq(before.affine(), 1e-5)
        );
        let wanted = Quat::from_rotation_y(2.5);
        node.set_global_rotation(wanted).unwrap();
        assert!(node.current_global_transform().unwrap().rotation().angle_between(wanted) < 1e-2);
    }
}

#[test]
fn a_system_aims_a_node_and_reads_the_result() {
    let mut world = World::new();
    let parent = world.spawn(turned()).id();
    let node = world.spawn((Transform::IDENTITY, ChildOf(parent))).id();
    let aim = move |mut poses: PosesMut| {
        poses.node_mut(node).look_at(Vec3::new(1.0, 5.0, 0.0), Vec3::Z).unwrap();
        poses.current_global_transform(node).unwrap().forward()
    };
    assert!(world.run_system_once(aim).unwrap().abs_diff_eq(Vec3::Y, 1e-6));
}

#[test]
fn what_no_pass_places_is_not_read_or_edited() {
    let mut world = World::new();
    let folder = world.spawn_empty().id();
    let mut node = world.spawn((turned(), ChildOf(folder)));
    assert_eq!(node.current_global_transform(), Err(NodeError::Unplaced(folder)));
    assert_eq!(node.detach_in_place(), Err(NodeError::Unplaced(folder)));
}
