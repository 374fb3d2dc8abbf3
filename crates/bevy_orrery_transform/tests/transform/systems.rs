//! Edits from an ordinary system.

use bevy_ecs::prelude::*;
use bevy_ecs::system::{RunSystemOnce, SystemState};
use bevy_orrery_transform::prelude::*;

use crate::properties::on_any_tree;
use crate::*;

#[test]
fn a_system_aims_exactly_and_reads_the_result_under_any_parent() {
    on_any_tree(|world, [node, _], seed| {
        let target = any_transform(seed).translation * 10.0;
        let aim = move |mut poses: PosesMut| {
            poses.node_mut(node).look_at(target, Vec3::Y).unwrap();
            poses.current_global_transform(node).unwrap()
        };
        let read = world.run_system_once(aim).unwrap();
        assert_near(read.forward(), (target - read.translation()).normalize());
        assert_eq!(pose(world, node), read.affine());
    });
}

#[test]
fn a_system_edits_as_the_world_does_or_refuses_to_change_the_shear() {
    on_any_tree(|world, [node, other], seed| {
        let Transform { translation, rotation, scale } = any_transform(seed);
        let mut state = SystemState::<PosesMut>::new(world);
        let local = |world: &World| {
            let shear = world.get::<Shear>(node).copied().unwrap_or_default();
            (*world.get::<Transform>(node).unwrap(), shear)
        };
        macro_rules! compare {
            ($($edit:ident $arguments:tt),*) => {$(
                let before = local(world);
                let result = state.get_mut(world).unwrap().node_mut(node).$edit $arguments;
                let in_system = local(world);
                world.entity_mut(node).insert(before).$edit $arguments.unwrap();
                let (transform, shear) = local(world);
                let change = (shear.matrix() - before.1.matrix()).abs().to_cols_array();
                if result.is_ok() {
                    assert_eq!(in_system, (transform, before.1));
                    assert!(change.iter().all(|&change| change < 1e-4));
                } else {
                    assert_eq!((result, in_system), (Err(NodeError::WouldShear(node)), before));
                    assert!(change.iter().any(|&change| change > 1e-5));
                }
            )*};
        }
        for space in [Space::Own, Space::Parent, Space::World, Space::Of(other)] {
            compare!(translate(translation, space), rotate_around(translation, rotation, space));
        }
        compare!(
            set_global_translation(translation),
            set_global_rotation(rotation),
            scale(scale, Space::Own),
            scale(scale, Space::World)
        );
    });
}

#[test]
fn a_system_that_edits_may_read_the_modifiers_and_write_the_rest_pose() {
    let mut world = World::new();
    let node = world.spawn((at(1.0, 0.0, 0.0), Shear { xy: 0.3, ..Shear::NONE })).id();
    let gone = world.spawn_empty().id();
    world.despawn(gone);
    let system = move |mut poses: PosesMut, _: Query<(&Shear, &Inherit, &mut RestPose)>| {
        [node, gone].map(|node| poses.node_mut(node).rotate(about_z(90.0), Space::World))
    };
    assert_eq!(world.run_system_once(system).unwrap(), [Ok(()), Err(NodeError::Missing(gone))]);
    assert_near(pose(&mut world, node).x_axis, Vec3::Y);
}
