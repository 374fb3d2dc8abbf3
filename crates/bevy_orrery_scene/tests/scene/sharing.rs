//! Shared subtrees, their uses and their paths.

use bevy_ecs::prelude::*;
use bevy_orrery_scene::prelude::*;
use bevy_orrery_scene::{MAX_NESTING, MAX_SEARCHED};
use bevy_orrery_transform::prelude::*;

use crate::*;

/// `levels` subtrees around a ball. Each has a use of the one before at each of `places(level)`.
fn nest<const N: usize>(
    world: &mut World,
    levels: usize,
    places: impl Fn(i32) -> [Transform; N],
) -> Shared {
    let ball = world.spawn((BALL, Name::new("ball"))).id();
    let ball = world.share(ball).unwrap();
    (0..levels as i32).fold(ball, |inner, level| {
        let root = world.spawn(Transform::IDENTITY).id();
        for place in places(level) {
            world.spawn((Use::new(&inner), place, Parent(root)));
        }
        world.share(root).unwrap()
    })
}

#[test]
fn an_edit_through_one_path_shows_in_every_use() {
    let mut world = World::new();
    let shared = nest(&mut world, 1, |_| [at(0.0, 3.0, 0.0)]);
    let doubled = at(5.0, 0.0, 0.0).with_scale(Vec3::splat(2.0));
    let [left, right] =
        [at(-5.0, 0.0, 0.0), doubled].map(|place| world.spawn((Use::new(&shared), place)).id());
    assert_eq!(pick(&mut world, towards(0.0, 0.0)), None);
    let path = pick(&mut world, towards(5.0, 6.0)).unwrap().path;
    assert_eq!((path.uses()[0], path.uses().len()), (right, 2));
    assert!(world.format_path(&path).unwrap().ends_with("/ball"));

    world.translate_occurrence(&path, Vec3::Y * 4.0).unwrap();
    let twin = pick(&mut world, towards(-5.0, 5.0)).unwrap().path;
    assert_eq!(twin, NodePath::new(&[left, path.uses()[1]], path.node()));
    assert_near(
        world.occurrence_conversion(Some(&twin), Some(&path)).unwrap().point(Vec3::ZERO),
        [-5.0, -2.5, 0.0],
    );
    world
        .rotate_occurrence(&path, Vec3::X * 5.0, Quat::from_rotation_z(std::f32::consts::PI))
        .unwrap();
    assert_near(world.occurrence_transform(&path).unwrap().translation(), [5.0, -10.0, 0.0]);
    let broken = NodePath::new(&[left], path.node());
    assert_eq!(world.occurrence_transform(&broken), Err(SceneError::BrokenPath(path.node())));
}

#[test]
fn a_subtree_is_freed_with_its_last_reference() {
    let mut world = World::new();
    let shared = nest(&mut world, 2, |_| [Transform::IDENTITY]);
    let uses = [(); 2].map(|()| world.spawn(Use::new(&shared)).id());
    assert_eq!((shared.references(), update_scene(&mut world).use_count(&shared)), (3, 2));
    drop(shared);
    let nodes_without = |world: &mut World, gone| {
        world.despawn(gone);
        (0..3).for_each(|_| _ = update_scene(world));
        world.query::<&Transform>().iter(world).count()
    };
    assert_eq!(uses.map(|gone| nodes_without(&mut world, gone)), [6, 0]);
}

#[test]
fn a_use_that_would_make_a_cycle_is_refused() {
    let mut world = World::new();
    let outer = nest(&mut world, 2, |_| [at(1.0, 0.0, 0.0)]);
    world.spawn(Use::new(&outer));
    let ball = pick(&mut world, towards(2.0, 0.0)).unwrap().path.node();
    assert_eq!(world.set_use(ball, &outer), Err(SceneError::UseCycle(ball)));
    assert!(!world.entity(ball).contains::<Use>());

    world.entity_mut(ball).insert(Use::new(&outer));
    assert_eq!(world.visit().find_map(Result::err), Some(SceneError::TooDeep));
    let warnings = orrery_testkit::warnings_of(|| _ = update_scene(&mut world));
    assert_eq!(warnings, [SceneError::UseCycle(ball).to_string()]);
    assert!(!world.entity(ball).contains::<Use>() && pick(&mut world, towards(2.0, 0.0)).is_some());
}

#[test]
fn two_to_the_sixty_fourth_occurrences_are_bounded_and_picked() {
    for spacing in [4.0, 0.0] {
        let mut world = World::new();
        let row = nest(&mut world, 64, |level| {
            [0.0, spacing * 2_f32.powi(level)].map(|x| at(x, 0.0, 0.0))
        });
        world.spawn(Use::new(&row));
        let exact = world.exact_bounds(None).unwrap().unwrap();
        assert_eq!((exact.min, exact.max.x), (Vec3::NEG_ONE, (spacing * 2_f32.powi(64)).max(1.0)));
        let index = update_scene(&mut world);
        assert!(index.bounds().unwrap().contains(&exact));
        let hit = index.pick(towards(spacing * 5.0, 0.6)).unwrap().unwrap();
        assert_eq!(hit.path.uses().len(), 65);
        assert_near(hit.point, [spacing * 5.0, 0.6, 0.8]);
        assert_eq!(index.pick(towards(0.9, 0.9)), Ok(None));
        let along = index.pick_all_where(Ray::new(Vec3::X * -9.0, Vec3::X), |_| false);
        assert_eq!(along, Err(SceneError::TooManyOccurrences(MAX_SEARCHED)));
    }
}

#[test]
fn a_draw_list_expands_only_what_it_sees_and_up_to_its_limit() {
    for (spacing, expected) in
        [(4.0, Ok(4)), (0.0, Err(SceneError::TooManyOccurrences(bevy_orrery_scene::MAX_DRAWN)))]
    {
        let mut world = World::new();
        let row = nest(&mut world, 30, |level| {
            [0.0, spacing * 2_f32.powi(level)].map(|x| at(x, 0.0, 0.0))
        });
        world.spawn(Use::new(&row));
        let list = update_scene(&mut world).draw_list(&front());
        assert_eq!(list.map(|list| list.batches[0].instances.len()), expected);
    }
}

#[test]
fn nesting_has_a_limit_and_needs_little_stack() {
    for (levels, error) in [(MAX_NESTING - 1, None), (20_000, Some(SceneError::TooDeep))] {
        let mut world = World::new();
        let shared = nest(&mut world, levels, |_| [Transform::IDENTITY]);
        world.spawn(Use::new(&shared));
        assert_eq!(
            [world.visit().find_map(Result::err), world.exact_bounds(None).err()],
            [error; 2]
        );
        let index = update_scene(&mut world);
        assert_eq!(
            [index.pick(towards(0.0, 0.0)).err(), index.draw_list(&front()).err()],
            [error; 2]
        );
    }
}
