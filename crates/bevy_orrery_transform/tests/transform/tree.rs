//! Walks, names and bulk edits.

use bevy_ecs::prelude::*;
use bevy_orrery_transform::prelude::*;

use crate::{at, chain};

/// 1 > (2 > (3, 4 > 5), 6, 7 > 8, 9, 10), named by number.
fn ten() -> (World, Vec<Entity>) {
    let (mut world, mut nodes) = (World::new(), Vec::new());
    for (number, parent) in (1..).zip([0, 1, 2, 2, 4, 1, 1, 7, 1, 1]) {
        let mut node = world.spawn(Name::new(format!("{number}")));
        if parent > 0 {
            node.insert(Parent(nodes[parent - 1]));
        }
        nodes.push(node.id());
    }
    (world, nodes)
}

#[test]
fn walks_go_in_their_order_and_can_be_pruned() {
    let (world, nodes) = ten();
    let numbers = |walk: &mut dyn Iterator<Item = Entity>| {
        walk.map(|node| world.get::<Name>(node).unwrap().as_str()).collect::<Vec<_>>().join(" ")
    };
    let cut = |node| node == nodes[3] || node == nodes[6];
    assert_eq!(numbers(&mut world.depth_first(nodes[0]).unwrap()), "1 2 3 4 5 6 7 8 9 10");
    assert_eq!(numbers(&mut world.breadth_first(nodes[0]).unwrap()), "1 2 6 7 9 10 3 4 8 5");
    assert_eq!(numbers(&mut world.ancestors(nodes[4]).unwrap()), "4 2 1");
    assert_eq!(numbers(&mut world.depth_first(nodes[0]).unwrap().prune(cut)), "1 2 3 6 9 10");
    assert_eq!(numbers(&mut world.breadth_first(nodes[0]).unwrap().prune(cut)), "1 2 6 9 10 3");
}

#[test]
fn a_path_of_names_is_found_past_a_namesake() {
    let (mut world, nodes) = ten();
    world.entity_mut(nodes[6]).insert(Name::new("2"));
    assert_eq!(world.find_by_names(nodes[0], "2/4/5".split('/')), Some(nodes[4]));
    assert_eq!(world.find_by_names(nodes[0], ["2", "8"]), Some(nodes[7]));
    assert_eq!(world.find_by_names(nodes[0], ["4"]), None);
}

#[test]
fn a_printed_tree_keeps_names_on_one_line() {
    let (mut world, nodes) = ten();
    world.entity_mut(nodes[4]).insert(Name::new("a\nb"));
    world.entity_mut(nodes[2]).remove::<Name>();
    let expected = format!(
        "\"2\" ({})\n  {}\n  \"4\" ({})\n    \"a\\nb\" ({})\n",
        nodes[1], nodes[2], nodes[3], nodes[4]
    );
    assert_eq!(world.format_tree(nodes[1]).unwrap(), expected);
}

#[test]
fn no_walk_hangs_on_a_cycle() {
    for top in [1, 3, 4] {
        let (mut world, nodes) = ten();
        world.entity_mut(nodes[0]).insert(Parent(nodes[top]));
        for &node in &nodes {
            assert!(matches!(world.depth_first(node), Err(NodeError::Cycle(_))));
            assert!(world.breadth_first(node).is_err() && world.ancestors(node).is_err());
        }
        assert!(world.despawn_subtree(nodes[0]).is_err());
    }
}

#[test]
fn a_chain_of_a_hundred_thousand_is_read_flattened_and_despawned() {
    let mut world = World::new();
    let [top, other] = [(); 2].map(|()| world.spawn(Transform::IDENTITY).id());
    let grow = |world: &mut World| {
        (0..100_000).fold(top, |parent, _| world.spawn((at(1.0, 0.0, 0.0), Parent(parent))).id())
    };
    let leaf = grow(&mut world);
    assert_eq!(world.poses().current_global_transform(leaf).unwrap().translation().x, 100_000.0);
    assert!(world.format_tree(top).unwrap().len() < 100_000 * 150);
    let all: Vec<_> = world.depth_first(top).unwrap().skip(1).collect();
    world.entity_mut(other).adopt_in_place(&all).unwrap();
    assert_eq!(world.get(leaf), Some(&at(100_000.0, 0.0, 0.0)));
    grow(&mut world);
    world.commands().despawn_subtree(top);
    world.commands().despawn_subtree(other);
    world.flush();
    assert_eq!(world.query::<&Transform>().iter(&world).count(), 0);
}

#[test]
fn siblings_leave_in_bulk_each_from_the_end_of_the_list() {
    let mut world = World::new();
    let [parent, kept] = chain(&mut world, [Transform::IDENTITY; 2]);
    let leavers: Vec<_> = world.spawn_batch((0..100_000).map(|_| Parent(parent))).collect();
    world.flush();
    // The hook has taken the leaver out by now. Had it been anywhere but last, another would be.
    let order = leavers.clone();
    world.add_observer(
        move |_: On<Remove<Parent>>, lists: Query<&Children>, mut left: Local<usize>| {
            *left += 1;
            assert_eq!(lists.get(parent).unwrap().last(), Some(order.get(*left).unwrap_or(&kept)));
        },
    );
    world.unlink_all(&leavers).unwrap();
    assert_eq!(&world.get::<Children>(parent).unwrap()[..], [kept]);
    assert!(leavers.iter().all(|&leaver| !world.entity(leaver).contains::<Parent>()));
}
