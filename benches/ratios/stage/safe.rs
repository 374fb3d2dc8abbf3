//! A pass in safe code, to show what the engine's `unsafe` buys. It suits only a fixed hierarchy in
//! which all moves: it has an order ready-made, looks for no changes, and asks a query for each node.

use bevy_ecs::prelude::*;
use bevy_orrery::{GlobalTransform, Transform};

/// Each node, depth-first, with its depth.
type Order = Vec<(Entity, usize)>;

pub fn pass(
    mut nodes: Query<(&Transform, &mut GlobalTransform)>,
    roots: Query<Entity, (With<Transform>, Without<ChildOf>)>,
    children: Query<&Children>,
    mut order: Local<Order>,
) {
    let mut waiting: Order =
        roots.iter().filter(|_| order.is_empty()).map(|root| (root, 0)).collect();
    waiting.reverse();
    while let Some((node, depth)) = waiting.pop() {
        order.push((node, depth));
        waiting.extend(
            children.get(node).into_iter().flatten().rev().map(|&child| (child, depth + 1)),
        );
    }
    let mut line: Vec<GlobalTransform> = Vec::new();
    for &(node, depth) in order.iter() {
        let (&local, mut global) = nodes.get_mut(node).expect("the hierarchy is fixed");
        line.truncate(depth);
        line.push(line.last().map_or(local.into(), |parent| parent.mul_transform(local)));
        global.set_if_neq(line[depth]);
    }
}
