//! What holds on any tree: unevenly scaled, mirrored, sheared, and with `Inherit`.

use bevy_ecs::prelude::*;
use bevy_orrery_transform::prelude::*;
use orrery_testkit::for_all;
use proptest::prelude::any;

use crate::*;

/// Calls `test` with a world of two chains, their last nodes, and a seed.
pub fn on_any_tree(test: impl Fn(&mut World, [Entity; 2], u64)) {
    for_all(400, any::<u32>(), |seed| {
        let (mut world, seed) = (World::new(), u64::from(seed) << 8);
        let [a, b, c, node] = chain(&mut world, [0, 1, 2, 3].map(|n| any_transform(seed + n)));
        let [d, other] = chain(&mut world, [4, 5].map(|n| any_transform(seed + n)));
        let bit = |n: u32| seed >> (8 + n) & 1 == 1;
        if bit(0) {
            world.entity_mut(d).insert(Parent(a));
        }
        if bit(1) && bit(2) {
            world.entity_mut(b).remove::<Transform>();
        }
        if bit(3) {
            let inherit = Inherit { translation: bit(4), rotation: bit(5), scale: bit(6) };
            world.entity_mut(if bit(7) { c } else { node }).insert(inherit);
        }
        if bit(8) {
            world.entity_mut(if bit(9) { c } else { node }).insert(Shear {
                xy: 0.3,
                xz: -0.5,
                yz: 0.2,
            });
        }
        test(&mut world, [node, other], seed + 6);
    });
}

fn any_matrix(seed: u64) -> Affine3A {
    any_transform(seed).compute_affine() * any_transform(seed + 1).compute_affine()
}

#[test]
fn a_pose_that_is_set_is_read_back() {
    on_any_tree(|world, [node, _], seed| {
        world.entity_mut(node).set_global_transform(any_matrix(seed).into()).unwrap();
        assert_alike(pose(world, node), any_matrix(seed));
    });
}

#[test]
fn setting_the_translation_or_the_rotation_leaves_the_rest() {
    on_any_tree(|world, [node, _], seed| {
        let (before, Transform { translation, rotation, .. }) =
            (pose(world, node), any_transform(seed));
        world.entity_mut(node).set_global_translation(translation).unwrap();
        assert_alike(pose(world, node), Affine3A { translation: translation.into(), ..before });
        world.entity_mut(node).set_global_rotation(rotation).unwrap();
        let after = pose(world, node);
        assert_near(after.translation, translation);
        assert!(after.x_axis.normalize().dot((rotation * Vec3::X).into()).abs() > 0.9999);
        assert!(after.y_axis.normalize().dot((rotation * Vec3::Z).into()).abs() < 1e-3);
        let shape =
            |pose: Affine3A| Affine3A::from_mat3((pose.matrix3.transpose() * pose.matrix3).into());
        assert_alike(shape(after), shape(before));
    });
}

#[test]
fn a_rotation_that_is_read_turned_and_set_turns_the_node_alike() {
    on_any_tree(|world, [node, _], seed| {
        let axis = any_transform(seed).translation.normalize();
        for turn in [0.0, 0.6].map(|angle| Quat::from_axis_angle(axis, angle)) {
            let before = pose(world, node);
            let wanted = turn * GlobalTransform::from(before).rotation();
            let matrix3 = (Affine3A::from_quat(turn) * before).matrix3;
            for _ in 0..2 {
                world.entity_mut(node).set_global_rotation(wanted).unwrap();
                assert_alike(pose(world, node), Affine3A { matrix3, ..before });
            }
        }
    });
}

#[test]
fn reparenting_and_detaching_keep_the_pose() {
    on_any_tree(|world, [node, other], _| {
        let before = pose(world, node);
        world.entity_mut(node).reparent_in_place(other).unwrap();
        assert_alike(pose(world, node), before);
        world.entity_mut(node).detach_in_place().unwrap();
        assert_alike(pose(world, node), before);
        assert!(!world.entity(node).contains::<Parent>());
    });
}

#[test]
fn a_batch_may_hold_a_node_and_its_ancestors() {
    on_any_tree(|world, [node, other], _| {
        let batch = [node, world.ancestors(node).unwrap().next().unwrap(), node];
        let before = batch.map(|node| pose(world, node));
        world.commands().entity(other).adopt_in_place(&batch);
        world.flush();
        batch
            .into_iter()
            .zip(before)
            .for_each(|(node, before)| assert_alike(pose(world, node), before));
        assert_eq!(&world.get::<Children>(other).unwrap()[..], &batch[..2]);
    });
}

#[test]
fn conversions_agree_with_the_matrices_and_round_trip() {
    on_any_tree(|world, [node, other], seed| {
        let parent = world.get::<Parent>(node).unwrap().parent();
        let spaces = [
            (Space::Own, pose(world, node)),
            (Space::Parent, pose(world, parent)),
            (Space::World, Affine3A::IDENTITY),
            (Space::Of(other), pose(world, other)),
        ];
        let Transform { translation: point, scale: vector, .. } = any_transform(seed);
        let normal = vector.cross(point).normalize();
        for ((from, world_from), (to, world_to)) in
            spaces.into_iter().flat_map(|a| spaces.map(|b| (a, b)))
        {
            let [there, back] = [(from, to), (to, from)]
                .map(|(a, b)| world.poses().conversion(node, a, b).unwrap());
            assert_alike(world_to * there.transform().affine(), world_from);
            let ray = back.ray(there.ray(Ray::new(point, vector)));
            assert!(ray.origin.abs_diff_eq(point, 1e-2) && ray.direction.abs_diff_eq(vector, 1e-3));
            assert!(there.normal(normal).dot(there.vector(vector).normalize()).abs() < 1e-4);
            assert!(there.normal(normal).dot(there.vector(normal)) > 0.0);
        }
    });
}

#[test]
fn moves_in_the_world_are_rigid_and_exact() {
    on_any_tree(|world, [node, _], seed| {
        let (before, Transform { translation, rotation, .. }) =
            (pose(world, node), any_transform(seed));
        world.entity_mut(node).rotate_around(Vec3::ZERO, rotation, Space::World).unwrap();
        world.entity_mut(node).translate(translation, Space::World).unwrap();
        assert_alike(
            pose(world, node),
            Affine3A::from_rotation_translation(rotation, translation) * before,
        );
    });
}

#[test]
fn looking_at_a_point_aims_exactly() {
    on_any_tree(|world, [node, _], seed| {
        let target = any_transform(seed).translation * 10.0;
        world.entity_mut(node).look_at(target, Vec3::Y).unwrap();
        let found = GlobalTransform::from(pose(world, node));
        assert_near(found.forward(), (target - found.translation()).normalize());
        assert!(found.up().dot(found.forward().cross(Vec3::Y)).abs() < 1e-3);
    });
}

#[test]
fn any_matrix_can_be_a_local_even_a_flat_one() {
    let mut world = World::new();
    let node = world.spawn(Transform::IDENTITY).id();
    for seed in 0..2000 {
        let mut matrix = any_matrix(seed);
        let (x, y, z) = (matrix.x_axis, matrix.y_axis, matrix.z_axis);
        let zero = x * 0.0;
        let pick =
            |own, digit: u64| [own, own, zero, x, y * -2.0, x + z][(seed / digit % 6) as usize];
        (matrix.x_axis, matrix.y_axis, matrix.z_axis) = (pick(x, 1), pick(y, 6), pick(z, 36));
        world.entity_mut(node).set_local_matrix(matrix).unwrap();
        assert_alike(pose(&mut world, node), matrix);
    }
}
