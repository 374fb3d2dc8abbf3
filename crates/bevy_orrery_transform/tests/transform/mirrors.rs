//! The rotation of a mirrored node, which is read and set.

use bevy_ecs::prelude::*;
use bevy_orrery_transform::prelude::*;

use crate::*;

#[test]
fn setting_the_rotation_that_was_read_moves_nothing() {
    for local in [
        scaled(-1.0, 1.0, 1.0).with_rotation(about_z(120.0)),
        scaled(-1.0, -1.0, 1.0),
        scaled(-1.0, -1.0, -1.0),
        scaled(0.0, -1.0, 1.0).with_rotation(about_z(120.0)),
    ] {
        let mut world = World::new();
        let node = world.spawn(local).id();
        let before = pose(&mut world, node);
        let read = GlobalTransform::from(before).rotation();
        world.entity_mut(node).set_global_rotation(read).unwrap();
        assert_alike(pose(&mut world, node), before);
    }
}

#[test]
fn a_mirrored_2d_node_is_set_as_it_is_read() {
    for scale in [Vec2::new(-1.0, 1.0), Vec2::new(1.0, -2.0), Vec2::NEG_ONE] {
        let mut world = World::new();
        let mut node = world.spawn(Transform2d::IDENTITY.with_scale(scale));
        let mut node = node.as_kind::<Transform2d>();
        let before = node.current_global_transform().unwrap();
        node.set_global_rotation(before.rotation()).unwrap();
        assert!(
            node.current_global_transform().unwrap().affine().abs_diff_eq(before.affine(), 1e-6)
        );
        for wanted in [2.0, -1.0, 0.0] {
            node.set_global_rotation(wanted).unwrap();
            assert!((node.current_global_transform().unwrap().rotation() - wanted).abs() < 1e-5);
        }
    }
}

#[test]
fn a_mirror_stays_on_its_axis_through_steps_and_jumps() {
    let steps = (0..72).map(|step| step as f32 * 5.0);
    let angles: Vec<_> = steps.chain([120.0, 120.0, 0.0, 90.0, -135.0, 0.0]).collect();
    for axis in Vec3::AXES {
        let mirror = Transform::from_scale(1.0 - 2.0 * axis);
        let mut world = World::new();
        let node = world.spawn(mirror).id();
        for rotation in angles.iter().copied().map(about_z) {
            world.entity_mut(node).set_global_rotation(rotation).unwrap();
            assert_alike(pose(&mut world, node), mirror.with_rotation(rotation).compute_affine());
        }
    }
}
