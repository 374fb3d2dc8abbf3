//! Which passes the plugins run, and when.

#[cfg(target_family = "wasm")]
#[macro_use]
extern crate orrery_testkit as wasm_bindgen_test;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_orrery::PropagatePlugin;
use bevy_orrery::prelude::*;
use orrery_testkit::warnings_of;

/// What is logged over some frames, in which nodes of all kinds appear.
fn warnings_with(plugin: OrreryPlugin, set_up: impl FnOnce(&mut App)) -> Vec<String> {
    let mut app = App::new();
    set_up(app.add_plugins(plugin));
    assert_eq!(warnings_of(|| app.update()), [""; 0]);
    warnings_of(|| {
        for _ in 0..3 {
            app.world_mut().spawn((Transform64::IDENTITY, children![Transform2d::IDENTITY]));
            app.update();
        }
    })
}

#[test]
fn a_kind_whose_pass_is_off_gets_one_warning_that_names_the_call() {
    let plugin = OrreryPlugin::default;
    for (plugin, call) in [(plugin().with_2d(), ".with_f64()"), (plugin().with_f64(), ".with_2d()")]
    {
        let warnings = warnings_with(plugin, |_| {});
        assert!(matches!(&warnings[..], [only] if only.contains(call)), "{warnings:?}");
    }
}

#[test]
fn a_pass_that_runs_by_other_means_gets_no_warning() {
    let warnings = warnings_with(OrreryPlugin::default(), |app| {
        app.add_systems(FixedPostUpdate, propagate::<Transform64>);
        app.add_systems(Update, propagate_world::<Transform2d>);
    });
    assert_eq!(warnings, [""; 0]);
}

#[test]
fn nodes_that_come_in_a_batch_at_the_end_of_a_frame_get_one_warning() {
    let mut app = App::new();
    app.add_plugins(OrreryPlugin::default()).add_systems(Last, |mut commands: Commands| {
        commands.spawn_batch([Transform64::IDENTITY; 3]);
    });
    let warnings = warnings_of(|| (0..3).for_each(|_| app.update()));
    assert!(matches!(&warnings[..], [only] if only.contains(".with_f64()")), "{warnings:?}");
}

#[test]
fn a_program_with_no_such_node_runs_only_its_pass() {
    let systems = |app: &mut App| {
        app.update();
        let schedules = app.world().resource::<Schedules>().iter();
        schedules.map(|(_, schedule)| schedule.systems_len()).sum::<usize>()
    };
    let bare = systems(&mut App::new());
    // One after start-up, and one after each update.
    assert_eq!(systems(App::new().add_plugins(OrreryPlugin::default())), bare + 2);
}

#[test]
fn a_pass_that_is_added_twice_runs_once_in_both_sets() {
    #[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
    struct Ours;
    let mut app = App::new();
    app.add_plugins((
        OrreryPlugin::default().with_f64().with_2d(),
        PropagatePlugin::<Transform>::default(),
        PropagatePlugin::<Transform>::default().in_set(Ours),
    ));
    assert_eq!(warnings_of(|| app.update()), [""; 0]);
    let graph = app.get_schedule(PostUpdate).unwrap().graph();
    let sets = [OrrerySystems::Propagate.intern(), Ours.intern()];
    assert_eq!(sets.map(|set| graph.systems_in_set(set).unwrap().len()), [3, 1]);
}
