//! Draw lists of a field whose groups are LOD nodes, beside those of plain groups.

use std::cell::LazyCell;

use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;
use bevy_orrery::scene::DrawList;
use bevy_orrery::scene::switch::Lod;

use crate::field::{Field, SIDE, spawn_boxes};
use orrery_bench::duel::Ratio::Costs;
use orrery_bench::duel::{ROUNDS, row, timed};

/// Each group's boxes become its finest level. It gets two more, of ten boxes and of one.
fn with_levels() -> Field {
    let mut field = Field::new();
    let Field { world, rng, groups, .. } = &mut field;
    for &group in &*groups {
        let boxes = world.get::<Children>(group).expect("a group").to_vec();
        world.spawn((Transform::IDENTITY, Parent(group))).add_children(&boxes);
        for count in [10, 1] {
            let level = world.spawn((Transform::IDENTITY, Parent(group))).id();
            spawn_boxes(world, rng, level, count);
        }
        let lod = Lod::by_distance([SIDE / 5.0, SIDE / 2.0]).expect("they rise");
        world.entity_mut(group).insert(lod);
    }
    // The plain field was indexed in one go, and so is this one.
    world.remove_resource::<SceneIndex>();
    update_scene(world);
    field
}

fn count(list: &DrawList) -> usize {
    list.batches.iter().map(|batch| batch.instances.len()).sum()
}

pub fn rows() {
    let mut fields = LazyCell::new(|| [with_levels(), Field::new()]);
    for (job, height, most, share) in [
        (
            "Levels: a draw list of LOD nodes at their finest, and of plain groups",
            0.1,
            Some(1.3),
            1,
        ),
        ("Levels: the same from afar, where they are at their coarsest", 0.6, None, 100),
    ] {
        row(job, ROUNDS, Costs(" times", most), |times| {
            let view = fields[1].any_view(SIDE * height);
            let [ours, plain] = [0, 1].map(|side| {
                let index = fields[side].world.resource::<SceneIndex>();
                count(
                    &timed(&mut times[side], || index.draw_list(&view)).expect("nothing is shared"),
                )
            });
            assert!((ours * share).abs_diff(plain) <= plain / 5 * usize::from(share > 1));
        });
    }
}
