//! A node follows one entity, and is owned by another.

use bevy_orrery_transform::internals::tree::{OwnSpace, attachment_across};
use orrery_testkit::warnings_of;

use crate::*;

/// A knight at 10 whose turned hand is at 11, a bag at 100, and a sword in the bag at 101.
fn armoury(world: &mut World) -> [Entity; 4] {
    let knight = world.spawn(at(10.0)).id();
    let hand = world.spawn((at(1.0).with_rotation(about_z(90.0)), Parent(knight))).id();
    let bag = world.spawn(at(100.0)).id();
    [knight, hand, bag, world.spawn((at(1.0), Parent(bag))).id()]
}

#[test]
fn a_node_follows_its_target_and_dies_with_its_owner() {
    let world = &mut World::new();
    let [knight, hand, bag, sword] = armoury(world);
    world.entity_mut(sword).attach(hand).unwrap();
    assert_near(passed(world, sword), [11.0, 1.0, 0.0]);
    world.entity_mut(knight).insert(at(20.0));
    world.entity_mut(bag).insert(at(200.0));
    assert_near(passed(world, sword), [21.0, 1.0, 0.0]);
    world.despawn(bag);
    assert!(world.get_entity(sword).is_err() && world.get_entity(hand).is_ok());
}

#[test]
fn a_long_chain_of_attachments_is_right_in_one_pass() {
    let world = &mut World::new();
    let nodes: Vec<_> = (0..50_000).map(|_| world.spawn(at(1.0)).id()).collect();
    nodes.windows(2).for_each(|pair| _ = world.entity_mut(pair[0]).insert(AttachedTo(pair[1])));
    assert_eq!(passed(world, nodes[0]).x, 50_000.0);
    world.entity_mut(nodes[49_999]).insert(at(2.0));
    assert_eq!(passed(world, nodes[0]).x, 50_001.0);
}

#[test]
fn attaching_releasing_and_another_owner_keep_the_pose() {
    let world = &mut World::new();
    let [knight, hand, _, sword] = armoury(world);
    world.commands().entity(sword).attach_in_place(hand);
    world.flush();
    assert_near(passed(world, sword), [101.0, 0.0, 0.0]);
    world.entity_mut(knight).insert(at(15.0));
    let chest = world.spawn(at(-7.0)).id();
    world.entity_mut(sword).reparent_in_place(chest).unwrap();
    assert_eq!(world.get(sword), Some(&AttachedTo(hand)));
    assert_near(passed(world, sword), [106.0, 0.0, 0.0]);
    world.commands().entity(sword).release_in_place();
    world.flush();
    world.entity_mut(knight).insert(at(0.0));
    assert_near(passed(world, sword), [106.0, 0.0, 0.0]);
    assert_near(world.get::<Transform>(sword).unwrap().translation, [113.0, 0.0, 0.0]);
}

#[test]
fn a_node_stays_when_its_target_is_despawned_in_any_way() {
    let ways: [fn(&mut World, Entity, Entity); 3] = [
        |world, _, hand| _ = world.despawn(hand),
        |world, knight, _| _ = world.despawn(knight),
        |world, knight, _| world.despawn_subtree(knight).unwrap(),
    ];
    for despawn in ways {
        let world = &mut World::new();
        let [knight, hand, bag, sword] = armoury(world);
        world.entity_mut(sword).attach(hand).unwrap();
        let gem = world.spawn((at(1.0), AttachedTo(sword))).id();
        passed(world, sword);
        // No pass sees this move.
        world.entity_mut(knight).insert(at(30.0));
        despawn(world, knight, hand);
        assert_near(passed(world, sword), [31.0, 1.0, 0.0]);
        assert_near(passed(world, gem), [31.0, 2.0, 0.0]);
        assert_eq!((world.get(sword), world.get::<AttachedTo>(sword)), (Some(&Parent(bag)), None));
    }
}

#[test]
fn the_end_of_a_chain_stays_when_the_rest_goes_with_no_flush_between() {
    // The order of the links decides that of the rows, and so which goes first.
    for order in [[1, 2, 3], [3, 2, 1]] {
        let world = &mut World::new();
        let chain = [30.0, 1.0, 2.0, 4.0].map(|x| world.spawn(at(x)).id());
        order.into_iter().for_each(|n| world.entity_mut(chain[n]).attach(chain[n - 1]).unwrap());
        world.despawn_all_where::<Entity, ()>(|entity| chain[1..3].contains(&entity));
        assert_near(passed(world, chain[3]), [37.0, 0.0, 0.0]);
    }
}

#[test]
fn a_despawn_closes_no_cycle() {
    let world = &mut World::new();
    let [_, hand, bag, sword] = armoury(world);
    world.entity_mut(sword).attach(hand).unwrap();
    world.entity_mut(bag).attach_in_place(sword).unwrap();
    world.despawn(hand);
    assert_near(passed(world, sword), [11.0, 1.0, 0.0]);
    assert_near(passed(world, bag), [100.0, 0.0, 0.0]);
}

#[test]
fn nodes_in_f64_and_2d_are_attached_too() {
    let world = &mut World::new();
    let hand = world.spawn((far(1e9), Transform2d::from_xy(3.0, 0.0))).id();
    let probe = world.spawn(far(1e9 + 0.25)).id();
    let sprite = world.spawn(Transform2d::from_xy(4.0, 0.0)).id();
    [probe, sprite].into_iter().for_each(|it| world.entity_mut(it).attach_in_place(hand).unwrap());
    world.entity_mut(hand).insert((far(2e9), Transform2d::from_xy(5.0, 0.0)));
    for _ in 0..2 {
        propagate_world::<Transform64>(world);
        propagate_world::<Transform2d>(world);
        assert_eq!(world.get::<GlobalTransform64>(probe).unwrap().translation().x, 2e9 + 0.25);
        assert_eq!(world.get::<GlobalTransform2d>(sprite).unwrap().translation().x, 6.0);
        _ = world.try_despawn(hand);
    }
}

#[test]
fn bad_attachments_are_refused_and_change_nothing() {
    let world = &mut World::new();
    let [knight, hand, bag, sword] = armoury(world);
    world.entity_mut(sword).attach(hand).unwrap();
    let flat = world.spawn(Transform::from_scale(Vec3::ZERO)).id();
    let root = world.spawn((at(0.0), OwnSpace)).id();
    let [shared, folder] = [world.spawn((at(0.0), Parent(root))).id(), world.spawn_empty().id()];
    let gone = world.spawn_empty().id();
    world.despawn(gone);
    let crosses = |node| NodeError::CrossesSharedSubtree { node, root };
    for (node, target, error) in [
        (sword, sword, NodeError::WouldCycle { node: sword, parent: sword }),
        (knight, sword, NodeError::WouldCycle { node: knight, parent: sword }),
        (sword, gone, NodeError::Missing(gone)),
        (sword, flat, NodeError::NotInvertible(flat)),
        (folder, hand, NodeError::NotANode(folder)),
        (sword, shared, crosses(sword)),
        (shared, hand, crosses(shared)),
        (root, hand, crosses(root)),
    ] {
        let state = |world: &World| (world.get(node).copied(), world.get(node).copied());
        let before: (Option<Transform>, Option<AttachedTo>) = state(world);
        assert_eq!(world.entity_mut(node).attach_in_place(target), Err(error));
        assert_eq!(state(world), before);
    }
    assert_eq!(world.entity_mut(bag).release_in_place(), Err(NodeError::NotAttached(bag)));

    // An owner may follow what it owns, but then cannot have it back.
    world.entity_mut(bag).attach(sword).unwrap();
    let would_cycle = NodeError::WouldCycle { node: sword, parent: bag };
    assert_eq!(world.entity_mut(sword).release_in_place(), Err(would_cycle));
    for (node, parent) in [(bag, sword), (knight, sword)] {
        let would_cycle = NodeError::WouldCycle { node, parent };
        assert_eq!(world.entity_mut(node).reparent_in_place(parent), Err(would_cycle));
    }
}

#[test]
fn a_cycle_that_is_inserted_is_survived() {
    let world = &mut World::new();
    let [knight, hand, ..] = armoury(world);
    passed(world, hand);
    world.entity_mut(knight).insert((at(20.0), AttachedTo(hand)));
    assert_eq!(warnings_of(|| propagate_world::<Transform>(world)).len(), 1);
    assert_eq!(drawn(world, hand).x, 11.0);
    assert!(matches!(world.poses().current_global_transform(hand), Err(NodeError::Cycle(_))));
    world.entity_mut(knight).remove::<AttachedTo>();
    assert_eq!(passed(world, hand).x, 21.0);
    world.entity_mut(knight).insert(AttachedTo(hand));
    assert!(world.despawn(knight));
}

#[test]
fn an_attachment_that_leaves_a_subtree_is_found() {
    let world = &mut World::new();
    let [knight, hand, bag, sword] = armoury(world);
    world.entity_mut(bag).insert(Parent(knight));
    world.entity_mut(sword).attach(hand).unwrap();
    let across = [knight, bag, hand].map(|top| attachment_across(world, top));
    assert_eq!(across, [None, Some(sword), Some(sword)]);
}

#[test]
fn a_copy_of_a_subtree_follows_its_own_targets_at_any_depth() {
    let world = &mut World::new();
    let (knight, post) = (world.spawn(at(10.0)).id(), world.spawn(at(-5.0)).id());
    let mut tool = |parent| world.spawn((at(0.5), Parent(parent))).id();
    let (sword, shield, leash, arm) = (tool(knight), tool(knight), tool(knight), tool(knight));
    let elbow = tool(arm);
    let (hand, badge) = (tool(elbow), tool(elbow));
    for (node, target) in [(sword, hand), (shield, arm), (leash, post), (badge, knight)] {
        world.entity_mut(node).attach(target).unwrap();
    }
    let mut copy = knight;
    for _ in 0..2 {
        copy =
            world.entity_mut(copy).clone_and_spawn_with_opt_out(|it| _ = it.linked_cloning(true));
    }
    world.entity_mut(copy).insert(at(50.0));
    for (top, x) in [(knight, 10.0), (copy, 50.0)] {
        let nodes: Vec<_> = world.depth_first(top).unwrap().collect();
        let found: Vec<_> = nodes.into_iter().map(|node| passed(world, node).x).collect();
        assert_eq!(found, [x, x + 2.0, x + 1.0, -4.5, x + 0.5, x + 1.0, x + 1.5, x + 0.5]);
    }
}
