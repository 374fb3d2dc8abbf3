//! Walks and edits of whole subtrees, beside Bevy's own.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemState;
use bevy_orrery::prelude::*;
use orrery_bench::duel::Ratio::Costs;
use orrery_bench::duel::{ROUNDS, row, timed};
use orrery_bench::shapes::{Shape, rig, uniform};

/// Spawns a transform, a name and a link for each node.
pub fn spawn(world: &mut World, shape: &Shape, names: &[String]) -> Vec<Entity> {
    let mut nodes = Vec::with_capacity(shape.len());
    for (parent, name) in shape.iter().zip(names) {
        let own = (Transform::from_xyz(0.0, 0.1, 0.0), Name::new(name.clone()));
        nodes.push(match parent {
            Some(parent) => world.spawn((own, Parent(nodes[*parent]))).id(),
            None => world.spawn(own).id(),
        });
    }
    nodes
}

pub fn names(count: usize) -> Vec<String> {
    (0..count).map(|node| format!("bone {node}")).collect()
}

pub fn rows() {
    for shape in [rig(), uniform(7, 4)] {
        let (mut world, len) = (World::new(), shape.len());
        let top = spawn(&mut world, &shape, &names(len))[0];
        let level = Costs(" times", Some(1.0));
        let mut state = SystemState::<(Hierarchy, Query<&Children>)>::new(&mut world);
        row(&format!("depth_first in a system, {len} nodes"), ROUNDS, level, |times| {
            let (hierarchy, children) = state.get(&world).unwrap();
            let found = timed(&mut times[0], || hierarchy.depth_first(top).unwrap().count());
            assert_eq!(
                found,
                1 + timed(&mut times[1], || children.iter_descendants_depth_first(top).count())
            );
        });
        let clone = |world: &mut World| {
            world.entity_mut(top).clone_and_spawn_with_opt_out(|it| _ = it.linked_cloning(true))
        };
        row(&format!("duplicate_subtree, {len} nodes"), ROUNDS, level, |times| {
            let ours = timed(&mut times[0], || world.duplicate_subtree(top).unwrap());
            world.despawn(ours);
            let bevys = timed(&mut times[1], || clone(&mut world));
            world.despawn(bevys);
        });
        row(&format!("despawn_subtree, {len} nodes"), ROUNDS, level, |times| {
            let ours = clone(&mut world);
            timed(&mut times[0], || world.despawn_subtree(ours).unwrap());
            let bevys = clone(&mut world);
            timed(&mut times[1], || world.despawn(bevys));
        });
    }
}
