//! Opening, spawning, playing and exporting a model.

use std::cell::LazyCell;
use std::hint::black_box;

use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;
use gltf::animation::util::ReadOutputs;
use orrery_bench::duel::Ratio::Costs;
use orrery_bench::duel::{ROUNDS, row, timed};
use orrery_bench::shapes::{Shape as Tree, rig, uniform};

use crate::trees::{names, spawn};

/// A clip that turns each of `nodes` but the first, by its name alone.
pub fn clip(names: &[String]) -> Clip {
    let times: Vec<_> = (0..30).map(|key| key as f32 / 30.0).collect();
    let keys: Vec<_> = times.iter().map(|&time| Quat::from_rotation_x(time)).collect();
    let track =
        |name: &String| Track::new(name.as_str(), times.clone(), Values::Rotation(keys.clone()));
    Clip::new("sway", names[1..].iter().map(track)).unwrap()
}

/// A mesh of so many vertices that follows `joints`.
pub fn skinned(joints: &[Entity], vertices: u32) -> impl Bundle + use<> {
    let positions =
        (0..vertices).map(|it| Vec3::new((it / 2) as f32, (it % 2) as f32, 0.0)).collect();
    let triangles = (2..vertices).map(|it| [it - 2, it - 1, it]).collect();
    let influences: Vec<_> = (0..vertices).map(|it| [(it % joints.len() as u32, 1.0)]).collect();
    let mesh = Mesh::new_smooth(positions, vec![Vec3::Z; vertices as usize], triangles).unwrap();
    let mesh = mesh.with_vertex_data(VertexData::default().with_influences(&influences)).unwrap();
    (Shape::Mesh(mesh), Skin::new(joints.to_vec(), vec![Affine3A::IDENTITY; joints.len()]).unwrap())
}

/// The file of an animated and skinned model.
pub fn model(tree: &Tree, vertices: u32) -> Vec<u8> {
    let (mut world, names) = (World::new(), names(tree.len()));
    let nodes = spawn(&mut world, tree, &names);
    world.spawn((skinned(&nodes, vertices), Parent(nodes[0])));
    world.entity_mut(nodes[0]).insert(ClipPlayer::new([clip(&names)]));
    Export::of_scene(&world).unwrap().to_glb().unwrap()
}

/// Parses a file with the crate `gltf`, and reads all its accessors into lists.
fn unpack(bytes: &[u8]) {
    let file = gltf::Gltf::from_slice(bytes).unwrap();
    fn keep<T>(items: Option<impl Iterator<Item = T>>) {
        black_box(items.map(Vec::from_iter));
    }
    for primitive in file.meshes().flat_map(|mesh| mesh.primitives()) {
        let reader = primitive.reader(|_| file.blob.as_deref());
        keep(reader.read_positions());
        keep(reader.read_normals());
        keep(reader.read_indices().map(|it| it.into_u32()));
        keep(reader.read_joints(0).map(|it| it.into_u16()));
        keep(reader.read_weights(0).map(|it| it.into_f32()));
    }
    file.skins()
        .for_each(|skin| keep(skin.reader(|_| file.blob.as_deref()).read_inverse_bind_matrices()));
    for channel in file.animations().flat_map(|it| it.channels()) {
        let reader = channel.reader(|_| file.blob.as_deref());
        keep(reader.read_inputs());
        let Some(ReadOutputs::Rotations(keys)) = reader.read_outputs() else {
            panic!("the model only turns")
        };
        keep(Some(keys.into_f32()));
    }
}

pub fn frame(world: &mut World) {
    animate(world, 0.01);
    update_scene(world);
}

fn import(file: &Gltf, world: &mut World) -> Entity {
    file.spawn(world, &Import::default()).unwrap().player.unwrap()
}

pub fn rows() {
    for (tree, vertices) in [(rig(), 5000), (uniform(7, 4), 300_000)] {
        let (bytes, names, len) =
            (LazyCell::new(|| model(&tree, vertices)), names(tree.len()), tree.len());
        let (mut world, mut plain) = (World::new(), World::new());
        let mut spawn_plain = |times: &mut _, also: &dyn Fn()| {
            let top = timed(times, || (also(), spawn(&mut plain, &tree, &names)[0]).1);
            plain.despawn(top);
        };
        row(
            &format!("Gltf::from_slice and a spawn, {len} nodes"),
            31,
            Costs(" times", Some(1.0)),
            |times| {
                let bytes: &[u8] = &bytes;
                let top =
                    timed(&mut times[0], || import(&Gltf::from_slice(bytes).unwrap(), &mut world));
                world.despawn(top);
                spawn_plain(&mut times[1], &|| unpack(bytes));
            },
        );
        let file = LazyCell::new(|| Gltf::from_slice(&bytes).unwrap());
        row(
            &format!("A further Gltf::spawn, {len} nodes"),
            ROUNDS,
            Costs(" times", Some(1.5)),
            |times| {
                let top = timed(&mut times[0], || import(&file, &mut world));
                world.despawn(top);
                spawn_plain(&mut times[1], &|| {});
            },
        );
        row(
            &format!("The first frame after it, {len} nodes"),
            ROUNDS,
            Costs(" spawns", Some(0.5)),
            |times| {
                let top = timed(&mut times[1], || import(&file, &mut world));
                world.get_mut::<ClipPlayer>(top).unwrap().play(0).unwrap();
                timed(&mut times[0], || frame(&mut world));
                world.despawn(top);
                frame(&mut world);
            },
        );
    }

    let mut crowds = LazyCell::new(|| {
        let file = Gltf::from_slice(&model(&rig(), 5000)).unwrap();
        [1000, 1].map(|count| {
            let mut world = World::new();
            let top = (0..count).map(|_| import(&file, &mut world)).reduce(|_, last| last).unwrap();
            (world, top)
        })
    });
    row("Export::of_subtree of one model among 1,000", 31, Costs(" times", Some(2.0)), |times| {
        for ((world, top), times) in crowds.iter_mut().zip(times) {
            timed(times, || Export::of_subtree(world, *top).unwrap());
        }
    });
}
