//! The pass of each scene in each of the four apps, under criterion.
//!
//! `cargo bench --bench passes -- humanoids` runs some. An app runs many frames in a row here, so
//! caches are warmer than in `ratios`, which alternates the apps.

#[expect(dead_code, unused_imports, reason = "`ratios` uses the rest")]
mod stage;

use std::time::Duration;

use bevy_orrery_propagate::testing::Tuning;
use criterion::{Criterion, SamplingMode};
use stage::{Role, SCENES};

fn main() {
    stage::start_threads(None);
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    let roles = [
        ("bevy_static_on", Role::Bevy(true)),
        ("bevy_static_off", Role::Bevy(false)),
        ("orrery", Role::Ours(Tuning::default())),
        ("drop_in", Role::DropIn(Tuning::default())),
    ];
    for scene in SCENES {
        let mut group = criterion.benchmark_group(scene.name);
        group.sampling_mode(SamplingMode::Flat);
        for (name, role) in roles {
            let mut show = None;
            group.bench_function(name, |bencher| {
                let show = show.get_or_insert_with(|| role.stage(scene));
                bencher.iter_custom(|frames| (0..frames).map(|_| show.frame().pass).sum());
            });
        }
    }
    criterion.final_summary();
}
