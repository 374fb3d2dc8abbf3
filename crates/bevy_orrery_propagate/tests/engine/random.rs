//! Random edits against plain recursion.

use bevy_orrery_propagate::Kernel;
use orrery_testkit::{Edit, for_all, play, script, tunings};

use crate::route::Routing;

#[test]
fn any_edits_give_the_recursive_result() {
    for_all(400, (tunings(Kernel::Portable), script(Edit::ALL)), |(tuning, script)| {
        play::<Routing>(tuning, &script);
    });
}

#[test]
fn any_edits_leave_what_is_below_an_opaque_folder_alone() {
    for_all(300, (tunings(Kernel::Portable), script(Edit::ALL)), |(tuning, script)| {
        play::<Routing<true>>(tuning, &script);
    });
}

#[test]
fn the_observers_may_be_despawned_at_any_time() {
    let edits = [Edit::ALL, &[Edit::DespawnObservers]].concat();
    for_all(100, (tunings(Kernel::Portable), script(&edits)), |(tuning, script)| {
        play::<Routing>(tuning, &script);
    });
}

#[test]
fn heavy_relinking_keeps_the_plan_true() {
    use Edit::{Despawn, Move, Pass, RelinkSafely as Relink, SpawnTree};
    let edits = [SpawnTree, SpawnTree, Relink, Relink, Relink, Relink, Despawn, Move, Pass, Pass];
    for_all(100, (tunings(Kernel::Portable), script(&edits)), |(tuning, script)| {
        play::<Routing>(tuning, &script);
    });
}
