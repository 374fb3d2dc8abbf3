//! Switches and levels of detail.

use bevy_orrery_scene::switch::*;
use bevy_orrery_scene::{InheritedVisibility, RayCast};

use crate::*;

fn from(z: f32) -> View {
    View::new(&Camera::perspective(90_f32.to_radians()), &at(0.0, 0.0, z).into(), WINDOW).unwrap()
}

fn drawn(world: &mut World, view: &View) -> Vec<NodePath> {
    let batches = update_scene(world).draw_list(view).unwrap().batches;
    let mut paths: Vec<_> =
        batches.into_iter().flat_map(|it| it.instances).map(|it| it.path).collect();
    paths.sort_by_key(|path| (path.uses().first().map(|it| it.index()), path.node().index()));
    paths
}

/// Each ball lies below a child that is a bare folder.
fn family<const N: usize>(world: &mut World, parent: impl Bundle) -> (Entity, [Entity; N]) {
    let parent = world.spawn(parent).id();
    let ball = |()| {
        let folder = world.spawn(Parent(parent)).id();
        world.spawn((BALL, Parent(folder))).id()
    };
    (parent, [(); N].map(ball))
}

#[test]
fn a_switch_shows_one_child_all_or_none() {
    let mut world = World::new();
    let (switch, balls) = family::<3>(&mut world, Switch::All);
    let expect = |world: &mut World, shown: &[usize]| {
        let shown: Vec<NodePath> = shown.iter().map(|&at| balls[at].into()).collect();
        let met = world.visit().map(Result::unwrap).filter(|it| it.visible);
        let mut met: Vec<_> =
            met.map(|it| it.path).filter(|it| balls.contains(&it.node())).collect();
        met.sort_by_key(|path| path.node().index());
        assert_eq!(met, shown);
        assert_eq!(drawn(world, &front()), shown);
        for ball in balls {
            let is_shown = shown.contains(&ball.into());
            assert_eq!(world.get::<InheritedVisibility>(ball).unwrap().get(), is_shown);
            assert_eq!(world.exact_bounds_of(ball, None).unwrap().is_some(), is_shown);
        }
    };
    expect(&mut world, &[0, 1, 2]);
    for (value, shown) in
        [(Switch::None, &[][..]), (Switch::Child(7), &[]), (Switch::Child(1), &[1])]
    {
        *world.get_mut(switch).unwrap() = value;
        expect(&mut world, shown);
    }
    world.get_mut::<Children>(switch).unwrap().swap(1, 2);
    expect(&mut world, &[2]);
    let first = world.get::<Children>(switch).unwrap()[0];
    world.entity_mut(first).remove::<Parent>();
    expect(&mut world, &[0, 1]);
    world.entity_mut(switch).remove::<Switch>();
    expect(&mut world, &[0, 1, 2]);
}

#[test]
fn each_view_and_each_use_has_its_own_level() {
    let mut world = World::new();
    let (tree, balls) = family::<3>(&mut world, Lod::by_distance([15.0, 50.0, 70.0]).unwrap());
    for (z, level) in [(14.0, 0), (15.0, 1), (49.0, 1), (60.0, 2), (900.0, 2)] {
        assert_eq!(drawn(&mut world, &from(z)), [balls[level].into()]);
        let (index, view) = (world.resource::<SceneIndex>(), from(z));
        let hit = index.pick_pixel(&view, WINDOW / 2.0).unwrap().unwrap();
        assert_eq!(hit.path.node(), balls[level]);
        let hits = index.cast_all(RayCast::new(towards(0.0, 0.0)).with_view(&view)).unwrap();
        assert_eq!((hits.len(), hits[0].path.node()), (1, balls[level]));
        assert_eq!(index.overlapping_sphere(Vec3::ZERO, 5.0, |_| true).unwrap(), [balls[0].into()]);
    }
    let shared = world.share(tree).unwrap();
    let users = [0.0, -30.0, -55.0].map(|z| world.spawn((Use::new(&shared), at(0.0, 0.0, z))).id());
    let expected = [0, 1, 2].map(|level| NodePath::new(&[users[level]], balls[level]));
    assert_eq!(drawn(&mut world, &front()), expected);
    world.entity_mut(tree).remove::<Lod>();
    assert_eq!(drawn(&mut world, &front()).len(), 9);
}

#[test]
fn size_on_screen_follows_the_scale_the_lens_and_the_window() {
    let mut world = World::new();
    let (node, balls) = family::<2>(&mut world, Lod::by_screen_size(2.0, [100.0]).unwrap());
    let flat = |height| View::new(&Camera::orthographic(height), &at(0.0, 0.0, 5.0).into(), WINDOW);
    let small = View::new(&Camera::new(front().lens()), &at(0.0, 0.0, 7.9).into(), WINDOW / 2.0);
    // Two units are 100 of 800 pixels where the view is 16 high.
    let views = [from(7.9), from(8.1), flat(15.9).unwrap(), flat(16.1).unwrap(), small.unwrap()];
    for (view, level) in views.iter().zip([0, 1, 0, 1, 1]) {
        assert_eq!(drawn(&mut world, view), [balls[level].into()]);
    }
    world.entity_mut(node).insert(scaled(1.0, -3.0, 1.0));
    assert_eq!(drawn(&mut world, &from(23.0)), [balls[0].into()]);
    let behind = Lod::by_screen_size(2.0, [100.0]).unwrap().with_center(Vec3::Z * -2.0);
    world.entity_mut(node).insert(behind.unwrap());
    assert_eq!(drawn(&mut world, &from(23.0)), [balls[1].into()]);
}

#[test]
fn levels_nest_and_take_their_lights_along() {
    let mut world = World::new();
    let outer = world.spawn(Lod::by_distance([100.0]).unwrap()).id();
    let (_, balls) = family::<2>(&mut world, (Lod::by_distance([20.0]).unwrap(), Parent(outer)));
    world.entity_mut(balls[0]).insert(Light::new(LightKind::Point, 1.0));
    world.spawn(Parent(outer));
    for (z, shown, lights) in [(10.0, &balls[..1], 1), (50.0, &balls[1..], 0), (200.0, &[], 0)] {
        assert!(drawn(&mut world, &from(z)).iter().map(NodePath::node).eq(shown.iter().copied()));
        assert_eq!(update_scene(&mut world).draw_list(&from(z)).unwrap().lights.len(), lights);
    }
}

#[test]
fn a_use_is_not_unshared_among_children_that_are_chosen_from() {
    let mut world = World::new();
    let ball = world.spawn(BALL).id();
    let shared = world.share(ball).unwrap();
    let user = world.spawn((Use::new(&shared), Switch::None)).id();
    assert_eq!(world.unshare(user), Err(SceneError::ChoosesChildren(user)));
    assert_eq!(drawn(&mut world, &front()), [NodePath::new(&[user], ball)]);
}

#[test]
fn the_plugin_switches_at_once_and_flushes_no_commands_of_others() {
    let mut app = bevy_app::App::new();
    let spawn = |mut commands: Commands| _ = commands.spawn((BALL, at(100.0, 0.0, 0.0)));
    app.add_systems(bevy_app::PostUpdate, spawn).add_plugins(OrreryScenePlugin::default());
    for _ in 0..3 {
        family::<2>(app.world_mut(), Switch::None);
        app.update();
        assert_eq!(app.world().resource::<SceneIndex>().pick(towards(0.0, 0.0)), Ok(None));
    }
}

#[test]
fn bad_limits_are_refused() {
    assert_eq!(Lod::by_distance([1.0, f32::INFINITY]), Err(SceneError::BadLimit(1)));
    assert_eq!(Lod::by_distance([-1.0]), Err(SceneError::BadLimit(0)));
    assert_eq!(Lod::by_distance([1.0, 3.0, 2.0]), Err(SceneError::UnsortedLimit(2)));
    assert_eq!(Lod::by_screen_size(1.0, [10.0, 20.0]), Err(SceneError::UnsortedLimit(1)));
    assert_eq!(Lod::by_screen_size(0.0, [10.0]), Err(SceneError::BadDiameter));
    assert_eq!(Lod::by_distance([1.0; Lod::MAX_LEVELS]), Err(SceneError::TooManyLevels));
    assert_eq!(
        Lod::by_distance([]).unwrap().with_center(Vec3::NAN),
        Err(SceneError::NotFinite("centre of the levels of detail"))
    );
}
