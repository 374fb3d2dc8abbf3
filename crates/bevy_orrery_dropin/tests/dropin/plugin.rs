//! What the plugin does beside computing matrices.

use bevy_app::prelude::*;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_orrery_dropin::prelude::*;
use bevy_transform::prelude::*;
use bevy_transform::systems::{
    StaticTransformOptimizations, mark_dirty_trees, propagate_parent_transforms,
    sync_simple_transforms,
};
use orrery_testkit::{start_threads, warnings_of};

fn app() -> App {
    start_threads();
    let mut app = App::new();
    app.add_plugins(OrreryTransformPlugin::default());
    app
}

fn along(x: f32) -> Transform {
    Transform::from_xyz(x, 0.0, 0.0)
}

fn x_of(app: &App, node: Entity) -> f32 {
    app.world().get::<GlobalTransform>(node).unwrap().translation().x
}

#[test]
fn the_pass_is_in_bevys_set_after_start_up_and_each_update() {
    #[derive(Resource, Default)]
    struct Seen(Vec<f32>);
    fn animate(mut root: Single<&mut Transform, Without<ChildOf>>) {
        root.translation.x += 10.0;
    }
    fn watch(child: Single<&GlobalTransform, With<ChildOf>>, mut seen: ResMut<Seen>) {
        seen.0.push(child.translation().x);
    }
    let mut app = app();
    let set = TransformSystems::Propagate;
    let systems = || (watch.after(set.clone()), animate.before(set.clone()));
    app.init_resource::<Seen>()
        .add_systems(PostStartup, systems())
        .add_systems(PostUpdate, systems());
    app.world_mut().spawn((along(0.0), children![along(1.0)]));
    app.update();
    assert_eq!(app.world().resource::<Seen>().0, [11.0, 21.0]);
}

/// Runs `test` with Bevy's plugin, with ours, and with both, and returns the three results.
fn under_each_plugin<T>(test: impl Fn(App) -> T) -> [T; 3] {
    let [mut stock, ours, mut both] = [App::new(), app(), app()];
    stock.add_plugins(TransformPlugin);
    both.add_plugins(TransformPlugin);
    [stock, ours, both].map(test)
}

#[test]
fn systems_that_are_ordered_against_bevys_functions_keep_their_order() {
    #[derive(Resource, Default)]
    struct Seen(Vec<f32>);
    let results = under_each_plugin(|mut app| {
        let world = app.init_resource::<Seen>().world_mut();
        let [root, lone] = [along(0.0); 2].map(|local| world.spawn(local).id());
        let leaf = world.spawn((along(1.0), ChildOf(root))).id();
        let push = |node, by| {
            move |mut locals: Query<&mut Transform>| {
                locals.get_mut(node).unwrap().translation.x += by
            }
        };
        let watch = |node| {
            move |poses: Query<&GlobalTransform>, mut seen: ResMut<Seen>| {
                seen.0.push(poses.get(node).unwrap().translation().x);
            }
        };
        let systems = || {
            (
                watch(leaf).before(mark_dirty_trees),
                push(root, 10.0).before(mark_dirty_trees),
                push(root, 100.0).after(mark_dirty_trees).before(propagate_parent_transforms),
                watch(leaf).after(propagate_parent_transforms),
                push(lone, 5.0).after(propagate_parent_transforms).before(sync_simple_transforms),
                watch(lone).after(sync_simple_transforms),
            )
                .chain()
        };
        app.add_systems(PostStartup, systems()).add_systems(PostUpdate, systems());
        app.update();
        app.world_mut().remove_resource::<Seen>().unwrap().0
    });
    let [stock, ours, both] = results;
    assert_eq!(stock, [0.0, 111.0, 5.0, 111.0, 221.0, 10.0]);
    assert_eq!(ours, stock);
    // There our pass may come at any point, which only the first read of each round can tell.
    assert_eq!([1, 2, 4, 5].map(|read| both[read]), [111.0, 5.0, 221.0, 10.0]);
}

#[test]
fn a_game_that_names_none_of_bevys_functions_gets_one_system() {
    let mut app = app();
    app.update();
    assert_eq!(app.get_schedule(PostUpdate).unwrap().systems_len(), 1);
}

#[test]
fn an_inserted_global_transform_stands_unless_the_node_had_none() {
    let results = under_each_plugin(|mut app| {
        let world = app.world_mut();
        let [root, lone, bare] = [along(10.0); 3].map(|local| world.spawn(local).id());
        let leaf = world.spawn((along(1.0), ChildOf(root))).id();
        world.entity_mut(bare).remove::<GlobalTransform>();
        (0..2).for_each(|_| app.update());
        for node in [leaf, lone, bare] {
            app.world_mut().entity_mut(node).insert(GlobalTransform::from_xyz(50.0, 0.0, 0.0));
        }
        app.update();
        [leaf, lone, bare].map(|node| x_of(&app, node))
    });
    assert_eq!(results, [[50.0, 50.0, 10.0]; 3]);
}

#[test]
fn what_hangs_below_an_entity_without_a_transform_is_left_alone() {
    let mut app = app();
    let top = app.world_mut().spawn(along(10.0)).id();
    let folder = app.world_mut().spawn(ChildOf(top)).id();
    let placed = GlobalTransform::from_xyz(-5.0, 0.0, 0.0);
    let leaf = app.world_mut().spawn((along(1.0), placed, ChildOf(folder))).id();
    app.update();
    assert_eq!(x_of(&app, leaf), -5.0);
    app.world_mut().entity_mut(folder).insert(along(100.0));
    app.update();
    assert_eq!(x_of(&app, leaf), 111.0);
}

#[test]
fn another_plugins_write_stands_until_the_node_moves() {
    let mut app = app();
    let top = app.world_mut().spawn(along(10.0)).id();
    let leaf = app.world_mut().spawn((along(1.0), ChildOf(top))).id();
    app.update();
    *app.world_mut().get_mut(top).unwrap() = GlobalTransform::from_xyz(50.0, 0.0, 0.0);
    *app.world_mut().get_mut(leaf).unwrap() = along(2.0);
    app.update();
    assert_eq!([x_of(&app, top), x_of(&app, leaf)], [50.0, 52.0]);
}

#[test]
fn disabled_nodes_and_late_passes_are_right() {
    let mut app = app();
    let top = app.world_mut().spawn(along(10.0)).id();
    let asleep = app.world_mut().spawn((along(1.0), ChildOf(top), Disabled)).id();
    let leaving = app.world_mut().spawn((along(2.0), ChildOf(top))).id();
    app.update();
    *app.world_mut().get_mut(top).unwrap() = along(20.0);
    app.world_mut().entity_mut(leaving).remove::<ChildOf>();
    (0..3).for_each(|_| app.world_mut().clear_trackers());
    app.update();
    assert_eq!([x_of(&app, asleep), x_of(&app, leaving)], [21.0, 2.0]);
}

#[test]
fn a_parent_without_a_global_transform_is_warned_of() {
    let mut app = app();
    app.edit_schedule(Last, |last| _ = last.set_executor(SingleThreadedExecutor::new()));
    app.world_mut().spawn(children![along(1.0)]);
    let warnings = warnings_of(|| app.update());
    assert!(matches!(&warnings[..], [only] if only.contains("B0004")), "{warnings:?}");
}

#[test]
fn code_that_sets_the_static_optimizations_still_runs() {
    let mut app = app();
    app.add_systems(Startup, |mut setting: ResMut<StaticTransformOptimizations>| {
        *setting = StaticTransformOptimizations::Disabled;
    });
    app.update();
    assert!(!app.world().resource::<StaticTransformOptimizations>().is_enabled());
}

#[test]
fn the_stock_plugin_beside_ours_is_reported_in_either_order() {
    start_threads();
    let (mut first, mut last) = (App::new(), App::new());
    first.add_plugins((TransformPlugin, OrreryTransformPlugin::default()));
    last.add_plugins((OrreryTransformPlugin::default(), TransformPlugin));
    for mut app in [first, last] {
        let warnings = warnings_of(|| app.finish());
        assert!(matches!(&warnings[..], [only] if only.contains("with_orrery()")));
        let top = app.world_mut().spawn(along(10.0)).id();
        let leaf = app.world_mut().spawn((along(1.0), ChildOf(top))).id();
        app.update();
        assert_eq!(x_of(&app, leaf), 11.0);
    }
    assert_eq!(warnings_of(|| app().finish()), [""; 0]);
}

#[test]
fn one_line_puts_our_plugin_in_the_place_of_bevys() {
    struct Defaults;
    impl PluginGroup for Defaults {
        fn build(self) -> bevy_app::PluginGroupBuilder {
            bevy_app::PluginGroupBuilder::start::<Self>()
                .add(bevy_time::TimePlugin)
                .add(TransformPlugin)
        }
    }
    let mut app = App::new();
    let ship = app.world_mut().spawn(along(1.0)).id();
    let mast = app.world_mut().spawn((along(2.0), ChildOf(ship))).id();
    app.add_plugins(Defaults.with_orrery()).update();
    assert!(
        app.is_plugin_added::<OrreryTransformPlugin>() && !app.is_plugin_added::<TransformPlugin>()
    );
    assert_eq!(x_of(&app, mast), 3.0);
}
