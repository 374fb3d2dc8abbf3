//! Random edits, under the drop-in and under stock Bevy or plain recursion.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_orrery_dropin::prelude::*;
use bevy_orrery_propagate::Kernel;
use bevy_orrery_propagate::testing::tune;
use bevy_transform::prelude::*;
use bevy_transform::systems::StaticTransformOptimizations;
use orrery_testkit::{
    Edit, Editor, Subject, any_pose, for_all, kernels, play, script, tunings, wild_pose,
};
use proptest::prelude::any;

/// Bevy's components. `==` fails on NaN, so only the comparison with recursion is `WILD`.
struct Poses<const WILD: bool>;

impl<const WILD: bool> Subject for Poses<WILD> {
    type Rule = BevyTransform;

    fn local(seed: u64) -> Transform {
        let (translation, rotation, scale) = if WILD { wild_pose(seed) } else { any_pose(seed) };
        Transform { translation, rotation, scale }
    }

    fn expected(parent: Option<&GlobalTransform>, node: EntityRef) -> GlobalTransform {
        let local = *node.get::<Transform>().unwrap();
        parent.map_or(local.into(), |parent| *parent * local)
    }
}

/// The edits after which stock Bevy is right.
const ORDINARY: &[Edit] = {
    use Edit::*;
    &[
        SpawnRoot,
        SpawnChild,
        SpawnTree,
        Despawn,
        Move,
        Move,
        RelinkSafely,
        Unlink,
        ToggleTag,
        InsertLocal,
        Pass,
        Pass,
    ]
};

fn equals_stock_bevy(kernel: Kernel) {
    for_all(
        60,
        (tunings(kernel), any::<bool>(), script(ORDINARY)),
        |(tuning, optimized, script)| {
            use StaticTransformOptimizations::{Disabled, Enabled};
            let (mut stock, mut ours) = (App::new(), App::new());
            stock.add_plugins(TransformPlugin).insert_resource(if optimized {
                Enabled
            } else {
                Disabled
            });
            ours.add_plugins(OrreryTransformPlugin::default());
            tune::<BevyTransform>(ours.world_mut(), tuning);
            let [stock, ours] = [stock, ours].map(|mut app| {
                let mut editor = Editor::<Poses<false>>::new(app.world_mut());
                let mut history = Vec::new();
                for &(edit, seed) in script.iter().chain([&(Edit::Pass, 0)]) {
                    editor.apply(app.world_mut(), edit, seed);
                    if edit == Edit::Pass {
                        app.update();
                        let pose = |&node| *app.world().get::<GlobalTransform>(node).unwrap();
                        history.extend(editor.entities.iter().map(pose));
                    }
                }
                history
            });
            assert!(stock == ours);
        },
    );
}

#[test]
fn each_kernel_equals_bevy_and_plain_recursion() {
    for kernel in kernels() {
        equals_stock_bevy(kernel);
        for_all(60, (tunings(kernel), script(Edit::ALL)), |(tuning, script)| {
            play::<Poses<true>>(tuning, &script);
        });
    }
}
