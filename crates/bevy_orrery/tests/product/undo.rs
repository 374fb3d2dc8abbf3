//! Stored scenes as an editor's history, and as levels that are loaded into a running game.

use super::*;

/// A focus that has flown 500 from a base, on which a gun aims along -Z. `before` is called ahead of the flight.
fn flight<T>(before: impl FnOnce(&mut World, Entity) -> T) -> (World, [Entity; 2], T) {
    let mut world = World::new();
    let eye = world.spawn((Transform64::IDENTITY, FloatingOrigin::default())).id();
    let base = world.spawn(Transform64::IDENTITY).id();
    frame(&mut world, 0.0);
    let gun = world
        .spawn((Transform::IDENTITY, Parent(base), Aim::new(Vec3::NEG_Z, Vec3::NEG_Z * 10.0)))
        .id();
    let result = before(&mut world, base);
    world.get_mut::<Transform64>(eye).unwrap().translation.x = 500.0;
    frame(&mut world, 0.0);
    (world, [base, gun], result)
}

#[test]
fn a_stored_goal_keeps_its_place_under_any_origin() {
    let check = |world: &mut World, gun| {
        frame(world, 0.0);
        assert_near(shown(world, gun).forward(), Vec3::NEG_Z);
    };
    let (mut world, [base, gun], before) =
        flight(|world, base| StoredScene::of_subtree(world, base).unwrap());
    let after = StoredScene::of_subtree(&world, base).unwrap();
    before.restore(&mut world).unwrap();
    check(&mut world, gun);
    for (stored, mut world) in [(&before, flight(|_, _| ()).0), (&after, World::new())] {
        let gun = stored.spawn(&mut world).entities[&gun];
        check(&mut world, gun);
    }
}

#[test]
fn a_node_that_a_despawn_released_is_attached_again_as_it_was() {
    let mut world = World::new();
    let ship = world.spawn(Transform64::from_xyz(1e6, 0.0, 0.0)).id();
    let hand = world.spawn((Transform::from_scale(Vec3::new(3.0, 1.0, 1.0)), Parent(ship))).id();
    let sword =
        world.spawn((Transform::from_rotation(Quat::from_rotation_z(0.7)), AttachedTo(hand))).id();
    let pod = world.spawn((Transform64::from_xyz(1.0, 0.0, 0.0), AttachedTo(ship))).id();
    let poses = |world: &World| [sword, pod].map(|it| world.absolute_transform(it).unwrap());
    let (before, stored) = (poses(&world), StoredScene::of_subtree(&world, ship).unwrap());
    world.despawn_subtree(ship).unwrap();
    stored.restore(&mut world).unwrap();
    assert_eq!(poses(&world), before);
}

#[test]
fn two_despawns_are_undone_with_the_references_between_them() {
    let mut world = World::new();
    let ball = world.spawn(Transform::from_xyz(5.0, 0.0, 0.0)).id();
    let gun = world.spawn((Transform::IDENTITY, Aim::new(Vec3::NEG_Z, ball))).id();
    let history = [ball, gun].map(|node| {
        let stored = StoredScene::of_subtree(&world, node).unwrap();
        world.despawn(node);
        stored
    });
    let [gun, ball] = [1, 0].map(|step| history[step].restore(&mut world).unwrap().roots[0]);
    assert_eq!(world.get::<Aim>(gun).unwrap().goal, ball.into());
}

#[test]
fn an_undo_despawns_only_what_has_been_spawned_into_the_scene_since() {
    let mut world = World::new();
    let inventory = world.spawn(Name::new("inventory")).id();
    let [table, cup] = [10.0, 2.0].map(|x| world.spawn(Transform::from_xyz(x, 0.0, 0.0)).id());
    let drawer = bone(&mut world, "drawer", table, Vec3::Z);
    let (whole, part) =
        (StoredScene::of_scene(&world).unwrap(), StoredScene::of_subtree(&world, table).unwrap());
    world.entity_mut(drawer).detach_in_place().unwrap();
    let tray = bone(&mut world, "tray", drawer, Vec3::Y);
    world.entity_mut(cup).reparent_in_place(tray).unwrap();
    part.restore(&mut world).unwrap();
    assert!(world.get_entity(tray).is_err() && world.get::<Parent>(cup).is_none());
    assert_eq!(world.get(cup), Some(&Transform::from_xyz(2.0, 0.0, 0.0)));

    let sword = bone(&mut world, "sword", inventory, Vec3::Y);
    let menu = world.spawn(children![Name::new("button")]).id();
    let group = world.spawn(children![Transform::IDENTITY]).id();
    whole.restore(&mut world).unwrap();
    assert_eq!(
        [inventory, menu, sword, group].map(|it| world.get_entity(it).is_ok()),
        [true, true, false, false]
    );
}

#[test]
fn a_reference_to_a_shared_subtree_outlives_an_undo() {
    let mut world = World::new();
    let before = StoredScene::of_scene(&world).unwrap();
    let chair = world.spawn(Shape::cuboid(1.0, 1.0, 1.0)).id();
    let chair = world.share(chair).unwrap();
    world.spawn(Use::new(&chair));
    before.restore(&mut world).unwrap();
    assert_eq!(update_scene(&mut world).bounds(), None);
    world.spawn(Use::new(&chair));
    assert!(update_scene(&mut world).bounds().is_some());
}

#[test]
fn no_despawned_camera_stays_active() {
    let mut world = World::new();
    let empty = StoredScene::of_scene(&world).unwrap();
    let camera = world.spawn(Camera::perspective(1.0)).id();
    world.insert_resource(ActiveCamera(camera.into()));
    let level = StoredScene::of_scene(&world).unwrap();
    world.despawn(camera);
    let camera = level.spawn(&mut world).roots[0];
    assert_eq!(world.resource::<ActiveCamera>().0, camera.into());
    empty.restore(&mut world).unwrap();
    assert!(!world.contains_resource::<ActiveCamera>());
}

#[test]
fn a_goal_keeps_its_place_in_a_game_that_is_saved_just_before_the_first_shift() {
    let mut world = World::new();
    let eye = world.spawn((Transform64::IDENTITY, FloatingOrigin::default())).id();
    frame(&mut world, 0.0);
    let gun = world
        .spawn((Transform::IDENTITY, Rider::default(), Aim::new(Vec3::NEG_Z, Vec3::NEG_Z * 10.0)))
        .id();
    world.get_mut::<Transform64>(eye).unwrap().translation.x = 500.0;
    let mut later = World::new();
    let gun = StoredScene::of_scene(&world).unwrap().spawn(&mut later).entities[&gun];
    frame(&mut later, 0.0);
    assert_near(shown(&later, gun).forward(), Vec3::NEG_Z);
}
