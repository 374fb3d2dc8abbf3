//! The scene index: its upkeep beside the pass, and its queries beside a plain loop.

mod field;
mod levels;
mod plain;
mod queries;
mod rigs;
mod sharing;

use std::cell::LazyCell;

use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;

use field::{BOX, Field, SIDE};
use orrery_bench::duel::Ratio::{Costs, Faster};
use orrery_bench::duel::{ROUNDS, row, timed};

fn reads(field: &mut Field, when: &str) {
    row(&format!("A pick{when}"), ROUNDS, Faster(169.0), |times| field.pick(times));
    let mut seen = Vec::new();
    row(&format!("A draw list that sees 1%{when}"), ROUNDS, Faster(15.0), |times| {
        seen.push(field.draw(times))
    });
    assert!(
        seen.is_empty() || (0.008..0.013).contains(&(seen.iter().sum::<f64>() / seen.len() as f64))
    );
}

fn moving() {
    let passes = |most| Costs(" passes", most);
    let mut field = Field::new();
    reads(&mut field, "");
    row("1% of the boxes move", ROUNDS, Faster(10.0), |times| field.jitter(times));
    let slow = field.travel(field.groups.clone(), BOX / 20.0, SIDE / 2.0);
    row("Every group moves a twentieth of a box", ROUNDS, passes(Some(3.0)), slow);
    let fast = field.travel(field.groups.clone(), BOX * 5.0, SIDE / 2.0);
    row("Every group moves five boxes", ROUNDS, passes(Some(6.0)), fast);
    reads(&mut field, ", after that");
    let apart = field.travel(field.boxes.clone(), BOX / 20.0, 30.0);
    row("Every box goes its own way, a twentieth of a box", ROUNDS, passes(None), apart);
    row("1% of the boxes are replaced", ROUNDS, passes(None), |times| field.churn(times));
}

fn shared() {
    let mut worlds = LazyCell::new(|| [10_000, 1000].map(sharing::lamps));
    row(
        "Nothing moves: 10,000 shared subtrees, and 1,000",
        1001,
        Costs(" times", Some(1.2)),
        |times| {
            for (world, times) in worlds.iter_mut().zip(times) {
                let ray = Ray::new(Vec3::Y * SIDE, Vec3::Y);
                assert_eq!(timed(times, || update_scene(world).pick(ray)), Ok(None));
            }
        },
    );
    let (sizes, ten_times) = ([20_000, 2000], || Costs(" times", Some(15.0)));
    row("`set_use` on 20,000 shared parts, and on 2,000", 7, ten_times(), |times| {
        sizes.iter().zip(times).for_each(|(&parts, it)| sharing::town(parts, it, &mut Vec::new()));
    });
    row("The first update of those", 7, ten_times(), |times| {
        sizes.iter().zip(times).for_each(|(&parts, it)| sharing::town(parts, &mut Vec::new(), it));
    });
}

/// The first pick of a mesh of 180,000 triangles whose vertices have moved, and of a new one.
fn bending() {
    const STRIDE: u32 = 301;
    let wave = |time: f32| -> Vec<_> {
        let places = (0..STRIDE * STRIDE).map(|n| ((n % STRIDE) as f32, (n / STRIDE) as f32));
        places.map(|(x, z)| Vec3::new(x, 9.0 * (x / 9.0 + z / 7.0 + time).sin(), z)).collect()
    };
    let corners = (0..STRIDE * (STRIDE - 1)).filter(|n| n % STRIDE < STRIDE - 1);
    let triangles: Vec<_> = corners
        .flat_map(|a| [[a, a + STRIDE, a + 1], [a + 1, a + STRIDE, a + STRIDE + 1]])
        .collect();
    let first = Mesh::new(wave(0.0), triangles.clone()).expect("a sound mesh");
    let (mut world, mut time) = (World::new(), 0.0);
    let node = world.spawn_empty().id();
    let mut pick = |mesh: Result<Mesh, _>| {
        world.entity_mut(node).insert(Shape::Mesh(mesh.expect("a sound mesh")));
        update_scene(&mut world).pick(Ray::new(Vec3::splat(99.0), Vec3::new(0.3, -1.0, 0.2)))
    };
    row(
        "Bend a mesh and pick it; make a new one and pick it",
        21,
        Costs(" times", None),
        |[ours, theirs]| {
            time += 0.1;
            let (positions, same, triangles) = (wave(time), wave(time), triangles.clone());
            let hit = timed(ours, || pick(first.with_vertices(positions, None)));
            assert!(
                matches!(hit, Ok(Some(_)))
                    && hit == timed(theirs, || pick(Mesh::new(same, triangles)))
            );
        },
    );
}

fn main() {
    orrery_bench::main(|orrery_bench::NoArguments {}| {
        print();
        Ok(())
    });
}

fn print() {
    orrery_bench::duel::heading();
    moving();
    queries::rows();
    levels::rows();
    rigs::rows();
    shared();
    bending();
    let uses = sharing::bytes(|world, shared, pose| _ = world.spawn((pose, Use::new(shared))));
    let plain = sharing::bytes(|world, _, pose| {
        _ = world.spawn((pose, Shape::cuboid(1.0, 1.0, 1.0), Material::default()))
    });
    orrery_bench::say!(
        "\n10,000 uses of a 1,000-node subtree take {:.1} MB; 11,000 nodes take {:.1} MB.",
        uses / 1e6,
        plain / 1e6
    );
}
