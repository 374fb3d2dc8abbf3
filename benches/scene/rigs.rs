//! The upkeep of 1,000 skinned characters of 64 joints, beside the pass.

use std::cell::LazyCell;

use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;
use bevy_orrery::scene::VertexData;
use bevy_orrery::scene::deform::Skin;

use orrery_bench::duel::Ratio::Costs;
use orrery_bench::duel::{ROUNDS, row, timed};

const RIGS: usize = 1000;
const JOINTS: u32 = 64;
const LIMB: u32 = 8;

/// The world, and the joints of each character.
fn crowd() -> (World, Vec<Vec<Entity>>) {
    let ball = Shape::Sphere { radius: 1.0 }.mesh().0.clone();
    let pairs = |vertex| [0, 1].map(|next| ((vertex as u32 + next) % JOINTS, 0.5));
    let influences: Vec<_> = (0..ball.positions().len()).map(pairs).collect();
    let mesh = ball.with_vertex_data(VertexData::default().with_influences(&influences));
    let (mut world, shape) = (World::new(), Shape::Mesh(mesh.expect("a sound mesh")));
    let rig = |n: usize| {
        let place = Transform::from_xyz((n % 32) as f32 * 4.0, 0.0, (n / 32) as f32 * 4.0);
        let (root, mut joints) = (world.spawn(place).id(), Vec::new());
        for joint in 0..JOINTS {
            let parent = joints.last().copied().filter(|_| joint % LIMB > 0).unwrap_or(root);
            joints.push(world.spawn((Transform::from_xyz(0.0, 0.1, 0.0), Parent(parent))).id());
        }
        let skin = Skin::new(joints.clone(), [Affine3A::IDENTITY; JOINTS as usize]);
        world.spawn((shape.clone(), skin.expect("a sound skin"), Parent(root)));
        joints
    };
    let rigs = (0..RIGS).map(rig).collect();
    update_scene(&mut world);
    (world, rigs)
}

pub fn rows() {
    let mut crowd = LazyCell::new(crowd);
    for (job, moving) in [
        ("Skins: all of 1,000 move", RIGS),
        ("Skins: 10 of them move", 10),
        ("Skins: none moves", 0),
    ] {
        row(job, ROUNDS, Costs(" passes", None), |[ours, pass]| {
            let (world, rigs) = &mut *crowd;
            for &joint in rigs[..moving].iter().flatten() {
                world.get_mut::<Transform>(joint).expect("a node").rotation *=
                    Quat::from_rotation_z(0.01);
            }
            timed(pass, || propagate_world::<Transform>(world));
            assert!(timed(ours, || update_scene(world).bounds()).is_some());
        });
    }
}
