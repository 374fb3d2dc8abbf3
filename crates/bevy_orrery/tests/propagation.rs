//! Hierarchies that have gone wrong in other scene graphs, through the plugin.

#[cfg(target_family = "wasm")]
#[macro_use]
extern crate orrery_testkit as wasm_bindgen_test;

use bevy_app::prelude::*;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;
use orrery_testkit::warnings_of;

fn app() -> App {
    let mut app = App::new();
    app.add_plugins(OrreryPlugin::default());
    app
}

/// Spawns each translation below the one before.
fn chain<const N: usize>(app: &mut App, translations: [[f32; 3]; N]) -> [Entity; N] {
    let mut parent = None;
    translations.map(|[x, y, z]| {
        let mut node = app.world_mut().spawn(Transform::from_xyz(x, y, z));
        if let Some(parent) = parent {
            node.insert(Parent(parent));
        }
        *parent.insert(node.id())
    })
}

fn position(app: &App, node: Entity) -> [f32; 3] {
    app.world().get::<GlobalTransform>(node).unwrap().translation().into()
}

fn set_x(app: &mut App, node: Entity, x: f32) {
    app.world_mut().get_mut::<Transform>(node).unwrap().translation.x = x;
}

#[derive(Resource, Default)]
struct Flagged(usize);

/// Counts, in each frame, the world transforms that the frame's own pass flags.
fn count_flagged(app: &mut App) {
    fn count(changed: Query<(), Changed<GlobalTransform>>, mut flagged: ResMut<Flagged>) {
        flagged.0 = changed.count();
    }
    app.init_resource::<Flagged>().add_systems(PostUpdate, count.after(OrrerySystems::Propagate));
}

fn flagged_in_a_frame(app: &mut App) -> usize {
    app.update();
    app.world().resource::<Flagged>().0
}

const X: [f32; 3] = [1.0, 0.0, 0.0];
const TEN: [f32; 3] = [10.0, 0.0, 0.0];

#[test]
fn an_unlink_is_seen_after_frames_with_no_pass() {
    let mut app = app();
    let [_, middle, leaf] = chain(&mut app, [TEN, X, [0.0, 1.0, 0.0]]);
    app.update();
    app.world_mut().entity_mut(middle).remove::<Parent>();
    (0..3).for_each(|_| app.world_mut().clear_trackers());
    app.update();
    assert_eq!([position(&app, middle), position(&app, leaf)], [X, [1.0, 1.0, 0.0]]);
}

#[test]
fn a_disabled_child_follows_its_parent() {
    let mut app = app();
    let [parent, child] = chain(&mut app, [TEN, X]);
    app.world_mut().entity_mut(child).insert(Disabled);
    app.update();
    set_x(&mut app, parent, 20.0);
    (0..3).for_each(|_| app.update());
    app.world_mut().entity_mut(child).remove::<Disabled>();
    assert_eq!(position(&app, child), [21.0, 0.0, 0.0]);
}

#[test]
fn an_entity_without_a_transform_counts_as_identity() {
    let mut app = app();
    let [top] = chain(&mut app, [TEN]);
    let folder = app.world_mut().spawn((Parent(top), GlobalTransform::IDENTITY)).id();
    let leaf = app.world_mut().spawn((Transform::from_xyz(1.0, 0.0, 0.0), Parent(folder))).id();
    app.update();
    assert_eq!([position(&app, folder), position(&app, leaf)], [[0.0; 3], [11.0, 0.0, 0.0]]);
}

#[test]
fn only_values_that_differ_are_flagged() {
    let mut app = app();
    count_flagged(&mut app);
    let [root] = chain(&mut app, [TEN]);
    let leaves = (0..1000).map(|_| (Transform::IDENTITY, Parent(root)));
    let leaves: Vec<_> = app.world_mut().spawn_batch(leaves).collect();
    assert_eq!(flagged_in_a_frame(&mut app), 1001);
    set_x(&mut app, root, 10.0);
    assert_eq!(flagged_in_a_frame(&mut app), 0);
    set_x(&mut app, leaves[500], 1.0);
    assert_eq!(flagged_in_a_frame(&mut app), 1);
}

#[test]
fn a_cycle_is_named_and_other_trees_go_on() {
    let mut app = app();
    let ([a, b], [top, leaf]) = (chain(&mut app, [X, X]), chain(&mut app, [X, X]));
    app.update();
    app.world_mut().entity_mut(a).insert((Parent(b), Name::new("A")));
    app.world_mut().entity_mut(b).insert(Name::new("B"));
    set_x(&mut app, top, 5.0);
    let warnings = warnings_of(|| (0..3).for_each(|_| app.update()));
    assert!(matches!(&warnings[..], [only] if only.contains("\"A\"") && only.contains("\"B\"")));
    assert_eq!([position(&app, b)[0], position(&app, leaf)[0]], [2.0, 6.0]);
}

#[test]
fn a_relink_and_a_move_above_it_work_in_one_frame() {
    let mut app = app();
    let ([a, _, c], [x, y]) = (chain(&mut app, [X; 3]), chain(&mut app, [X; 2]));
    app.update();
    app.world_mut().entity_mut(x).insert(Parent(c));
    set_x(&mut app, a, 11.0);
    app.update();
    assert_eq!([position(&app, x)[0], position(&app, y)[0]], [14.0, 15.0]);
}

#[test]
fn entity_indices_may_be_reused_within_a_frame() {
    let mut app = app();
    let roots: Vec<_> = (0..500).map(|x| chain(&mut app, [[x as f32, 0.0, 0.0]])[0]).collect();
    for height in [1.0, 7.0] {
        for &root in &roots {
            app.world_mut().entity_mut(root).despawn_children();
        }
        let local = Transform::from_xyz(0.0, height, 0.0);
        let children =
            (0..5000).map(|n| app.world_mut().spawn((local, Parent(roots[n % 500]))).id());
        let children: Vec<_> = children.collect();
        app.update();
        for (n, &child) in children.iter().enumerate() {
            assert_eq!(position(&app, child), [(n % 500) as f32, height, 0.0]);
        }
    }
}

#[test]
fn passes_in_a_fixed_step_leave_nothing_for_the_frame() {
    let mut app = app();
    count_flagged(&mut app);
    let [parent, child] = chain(&mut app, [[0.0; 3], X]);
    let step = move |mut locals: Query<&mut Transform>| {
        locals.get_mut(parent).unwrap().translation.x += 1.0;
    };
    app.add_systems(FixedUpdate, (step, propagate::<Transform>).chain());
    app.update();
    for x in [2.0, 3.0, 4.0] {
        app.world_mut().run_schedule(FixedUpdate);
        assert_eq!(position(&app, child)[0], x);
    }
    let written =
        |app: &App| app.world().entity(child).get_ref::<GlobalTransform>().unwrap().last_changed();
    let before = written(&app);
    app.update();
    assert_eq!(written(&app), before);
}

#[test]
fn what_start_up_spawns_is_placed_before_the_first_update() {
    let mut app = App::new();
    let [_, early] = chain(&mut app, [TEN, X]);
    app.add_plugins(OrreryPlugin::default());
    app.add_systems(Startup, move |mut commands: Commands| {
        commands
            .entity(early)
            .insert(children![(Name::new("late"), Transform::from_xyz(1.0, 0.0, 0.0))]);
    });
    app.add_systems(
        Update,
        |late: Single<&GlobalTransform, With<Name>>, mut commands: Commands| {
            commands.insert_resource(Flagged(late.translation().x as usize));
        },
    );
    assert_eq!(flagged_in_a_frame(&mut app), 12);
}

#[test]
fn bad_numbers_leave_no_trace_once_mended() {
    let mut app = app();
    count_flagged(&mut app);
    let [top, _, leaf] = chain(&mut app, [TEN, X, X]);
    for bad in [f32::NAN, f32::INFINITY, 0.0] {
        for flagged in [3, 0] {
            app.world_mut().get_mut::<Transform>(top).unwrap().scale = Vec3::splat(bad);
            assert_eq!(flagged_in_a_frame(&mut app), flagged, "with a scale of {bad}");
        }
        app.world_mut().get_mut::<Transform>(top).unwrap().scale = Vec3::ONE;
        app.update();
        assert_eq!(position(&app, leaf), [12.0, 0.0, 0.0]);
    }
}
