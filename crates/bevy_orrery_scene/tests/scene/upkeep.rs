//! Short sequences of edits after which the index must not be stale.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_orrery_scene::prelude::*;
use bevy_orrery_transform::prelude::*;

use crate::*;

const CUBE: Shape = Shape::cuboid(1.0, 1.0, 1.0);
const LAMP: Light = Light::new(LightKind::Point, 1.0);

fn hits(world: &World) -> usize {
    world.resource::<SceneIndex>().pick_all(towards(0.0, 0.0)).unwrap().len()
}

/// After an update: whether there are bounds, and how many hits, instances and lights.
fn census(world: &mut World) -> (bool, [usize; 3]) {
    let list = update_scene(world).draw_list(&front()).unwrap();
    let instances = list.batches.iter().map(|batch| batch.instances.len()).sum();
    (world.resource::<SceneIndex>().bounds().is_some(), [hits(world), instances, list.lights.len()])
}

fn right_end(world: &World, top: Entity) -> Option<f32> {
    let bounds = world.resource::<SceneIndex>().bounds_of(world, top, None).unwrap();
    bounds.map(|bounds| (bounds.max.x * 100.0).round() / 100.0)
}

#[test]
fn a_shape_that_reuses_an_entity_index_has_one_entry() {
    for way in ["despawned", "released", "by turns"] {
        let mut app = App::new();
        app.add_plugins(OrreryScenePlugin::default());
        let mut turns = [true, way != "by turns"].into_iter().cycle();
        let mut update = |app: &mut App| match turns.next() {
            Some(true) => _ = update_scene(app.world_mut()),
            _ => app.update(),
        };
        let group = app.world_mut().spawn(Transform::IDENTITY).id();
        app.world_mut().spawn_batch(vec![(Transform::IDENTITY, Parent(group)); 200]);
        update(&mut app);
        if way == "released" {
            drop(app.world_mut().share(group).unwrap());
            update(&mut app);
        } else {
            app.world_mut().despawn(group);
        }
        let balls: Vec<_> = (0..200).map(|_| app.world_mut().spawn(BALL).id()).collect();
        assert!(balls.iter().any(|ball| ball.generation().to_bits() > 0));
        for _ in 0..2 {
            update(&mut app);
            assert_eq!(hits(app.world()), 200, "{way}");
        }
        balls.into_iter().for_each(|ball| _ = app.world_mut().despawn(ball));
        update(&mut app);
        assert_eq!(hits(app.world()), 0, "{way}");
    }
}

#[test]
fn a_node_that_loses_its_visibility_inherits() {
    let mut world = World::new();
    let parent = world.spawn(Transform::IDENTITY).id();
    let nodes = [world.spawn(BALL).id(), world.spawn(LAMP).id()];
    nodes
        .into_iter()
        .for_each(|node| _ = world.entity_mut(node).insert((Visibility::Hidden, Parent(parent))));
    assert_eq!(census(&mut world), (false, [0; 3]));
    nodes.into_iter().for_each(|node| _ = world.entity_mut(node).remove::<Visibility>());
    assert_eq!(census(&mut world), (true, [1; 3]));
    world.entity_mut(parent).insert(Visibility::Hidden);
    assert_eq!(census(&mut world), (false, [0; 3]));
    world.entity_mut(parent).remove::<Visibility>();
    assert_eq!(census(&mut world), (true, [1; 3]));
    let _shared = world.share(parent).unwrap();
    assert_eq!(census(&mut world), (false, [0; 3]));
}

#[test]
fn a_shape_without_a_transform_is_where_its_parent_is() {
    let mut world = World::new();
    let (parent, ball) =
        (world.spawn(at(2.0, 0.0, 0.0)).id(), world.spawn((BALL, at(5.0, 0.0, 0.0))).id());
    let assert_at = |world: &mut World, x: f32| {
        assert_near(update_scene(world).bounds().unwrap().center(), [x, 0.0, 0.0]);
        let met = world.visit().map(Result::unwrap).find(|it| it.path.node() == ball);
        assert_eq!(met.unwrap().transform.translation().x, x);
    };
    assert_at(&mut world, 5.0);
    world.entity_mut(ball).remove::<Transform>();
    assert_at(&mut world, 0.0);
    world.entity_mut(ball).insert(Parent(parent));
    assert_at(&mut world, 2.0);
    world.entity_mut(parent).insert(at(3.0, 0.0, 0.0));
    assert_at(&mut world, 3.0);
    // Its `GlobalTransform` has stood at 5 all along.
    world.entity_mut(ball).insert(at(2.0, 0.0, 0.0));
    assert_at(&mut world, 5.0);
}

#[test]
fn a_read_between_an_edit_and_the_update_leaves_no_trace() {
    type Edit = fn(&mut World, Entity, Entity) -> Option<Shared>;
    let relink: Edit = |world, child, other| {
        world.entity_mut(child).insert(Parent(other));
        None
    };
    let share: Edit = |world, child, _| world.share(child).ok();
    let clear: Edit = |world, child, _| {
        world.entity_mut(child).clear();
        None
    };
    for (edit, other_end, child_end) in
        [(relink, 100.5, Some(100.5)), (share, 0.5, Some(100.5)), (clear, 0.5, None)]
    {
        for reads_child in [false, true] {
            let mut world = World::new();
            let [parent, other] = [(); 2].map(|()| world.spawn(CUBE).id());
            let child = world.spawn((CUBE, at(100.0, 0.0, 0.0), Parent(parent))).id();
            update_scene(&mut world);
            assert_eq!(right_end(&world, parent), Some(100.5));
            let _kept = edit(&mut world, child, other);
            right_end(&world, if reads_child { child } else { other });
            update_scene(&mut world);
            assert_eq!(
                [parent, other, child].map(|it| right_end(&world, it)),
                [Some(0.5), Some(other_end), child_end]
            );
        }
    }
}

#[test]
fn a_shared_root_is_no_part_of_its_parent() {
    let mut world = World::new();
    let (parent, root) = (world.spawn(CUBE).id(), world.spawn((CUBE, at(100.0, 0.0, 0.0))).id());
    let shared = world.share(root).unwrap();
    world.entity_mut(root).insert(Parent(parent));
    update_scene(&mut world);
    assert_eq!(
        (right_end(&world, parent), world.visit_from(parent).unwrap().count()),
        (Some(0.5), 1)
    );

    world.entity_mut(parent).insert(Visibility::Hidden);
    world.spawn(Use::new(&shared));
    assert_near(update_scene(&mut world).bounds().unwrap().center(), [100.0, 0.0, 0.0]);
    assert_near(world.exact_bounds(None).unwrap().unwrap().center(), [100.0, 0.0, 0.0]);
}

#[test]
fn a_removal_counts_while_the_index_is_out_of_the_world() {
    let mut world = World::new();
    let root = world.spawn(BALL).id();
    let shared = world.share(root).unwrap();
    let [ball, red] = [(); 2].map(|()| world.spawn((BALL, Material::rgb(1.0, 0.0, 0.0))).id());
    let user = world.spawn(Use::new(&shared)).id();
    assert_eq!(census(&mut world), (true, [3, 3, 0]));
    world.resource_scope::<SceneIndex, _>(|world, _| {
        world.entity_mut(ball).remove::<Shape>();
        world.entity_mut(red).remove::<Material>();
        world.entity_mut(user).remove::<Use>();
    });
    assert_eq!(census(&mut world), (true, [1, 1, 0]));
    assert_eq!(
        update_scene(&mut world).draw_list(&front()).unwrap().batches[0].material,
        Material::default()
    );
}

#[test]
fn a_draw_list_keeps_its_memory() {
    let mut world = World::new();
    world.spawn_batch((0..90).map(|n| (BALL, Material::rgb((n % 3) as f32, 0.0, 0.0))));
    let index = update_scene(&mut world);
    let mut list = index.draw_list(&front()).unwrap();
    list.batches.iter_mut().for_each(|batch| batch.instances.reserve(1000));
    index.draw_list_into(&front(), &mut list).unwrap();
    assert_eq!(list, index.draw_list(&front()).unwrap());
    assert!(
        list.batches.len() == 3 && list.batches.iter().all(|it| it.instances.capacity() > 1000)
    );
}

#[test]
fn a_released_subtree_spares_a_shared_root_below_it() {
    let mut world = World::new();
    let [outer, inner] = [1.0, 2.0].map(|x| world.spawn((BALL, at(x, 0.0, 0.0))).id());
    let [released, kept] = [outer, inner].map(|root| world.share(root).unwrap());
    world.entity_mut(inner).insert(Parent(outer));
    world.spawn(Use::new(&kept));
    drop(released);
    for _ in 0..2 {
        assert_near(update_scene(&mut world).bounds().unwrap().center(), [3.0, 0.0, 0.0]);
    }
    assert!(world.get_entity(outer).is_err());
}

#[test]
fn the_scene_needs_no_observers() {
    let mut world = World::new();
    let ball = world.spawn((BALL, Visibility::Hidden)).id();
    assert!(pick(&mut world, towards(0.0, 0.0)).is_none());
    let observers: Vec<_> = world.query_filtered::<Entity, With<Observer>>().iter(&world).collect();
    observers.into_iter().for_each(|observer| _ = world.despawn(observer));
    world.entity_mut(ball).remove::<Visibility>();
    assert!(pick(&mut world, towards(0.0, 0.0)).is_some());
}
