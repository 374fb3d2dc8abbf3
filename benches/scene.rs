//! Picks, bounds and draw lists on 100,000 shapes, each beside a plain loop over all of them.

use std::hint::black_box;
use std::time::Instant;

use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;
use fastrand::Rng;

const GROUPS: usize = 1000;
const SHAPES_A_GROUP: usize = 100;
/// The side of the square that the shapes stand on.
const SIDE: f32 = 1000.0;
const ROUNDS: usize = 101;

type Shapes = QueryState<(Entity, &'static GlobalTransform, &'static Shape, &'static Material)>;

fn anywhere(rng: &mut Rng, size: Vec3) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5) * size
}

/// Spawns `count` turned boxes around `parent`.
fn spawn_boxes(world: &mut World, rng: &mut Rng, parent: Entity, count: usize) -> Vec<Entity> {
    let one = |number| {
        let pose = Transform::from_translation(anywhere(rng, Vec3::new(60.0, 10.0, 60.0)))
            .with_rotation(Quat::from_scaled_axis(anywhere(rng, Vec3::splat(4.0))));
        let material = Material::rgb((number % 8) as f32 / 8.0, 0.5, 0.5);
        world.spawn((pose, Shape::cuboid(1.0, 2.0, 1.5), material, Parent(parent))).id()
    };
    (0..count).map(one).collect()
}

fn plain_pick(world: &World, shapes: &mut Shapes, ray: Ray) -> Option<Entity> {
    let hits = shapes.iter(world).filter_map(|(entity, pose, shape, _)| {
        let (local_from_world, bounds) = (pose.affine().inverse(), shape.bounds());
        let origin = local_from_world.transform_point3(ray.origin);
        let direction = local_from_world.transform_vector3(ray.direction);
        let [a, b] = [bounds.min, bounds.max].map(|corner| (corner - origin) / direction);
        let (enters, leaves) = (a.min(b).max_element(), a.max(b).min_element());
        (0.0 <= enters && enters <= leaves).then_some((enters, entity))
    });
    hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, entity)| entity)
}

fn world_box(pose: &GlobalTransform, shape: &Shape) -> Aabb {
    let (matrix, bounds) = (pose.affine(), shape.bounds());
    let (center, half) =
        (matrix.transform_point3(bounds.center()), matrix.matrix3.abs() * (bounds.size() / 2.0));
    Aabb { min: center - half, max: center + half }
}

fn plain_bounds(world: &World, shapes: &mut Shapes) -> Option<Aabb> {
    shapes.iter(world).map(|(_, pose, shape, _)| world_box(pose, shape)).reduce(Aabb::union)
}

/// The matrices of the shapes that reach into the view, by material.
fn plain_draw_list(world: &World, shapes: &mut Shapes, view: &View) -> [Vec<Affine3A>; 8] {
    let clip = view.clip_from_world(DepthRange::NegativeOneToOne);
    let planes = [0, 1, 2].map(|axis| [clip.row(3) + clip.row(axis), clip.row(3) - clip.row(axis)]);
    let mut batches: [Vec<_>; 8] = Default::default();
    for (_, pose, shape, material) in shapes.iter(world) {
        let Aabb { min, max } = world_box(pose, shape);
        let mut planes = planes.as_flattened().iter().map(|plane| (plane.truncate(), plane.w));
        if planes
            .all(|(normal, offset)| (normal * min).max(normal * max).element_sum() + offset >= 0.0)
        {
            batches[(material.color.x * 8.0) as usize].push(pose.affine());
        }
    }
    batches
}

/// Runs `work`, and notes how many microseconds it took.
fn timed<T>(times: &mut Vec<f64>, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = black_box(work());
    times.push(start.elapsed().as_secs_f64() * 1e6);
    result
}

/// Plays `round`, which notes our time and the plain loop's, and prints the medians.
fn compare(job: &str, target: f64, mut round: impl FnMut(&mut [Vec<f64>; 2])) {
    let mut times = Default::default();
    (0..ROUNDS).for_each(|_| round(&mut times));
    let [ours, plain] = times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    });
    let miss = if plain / ours < target { " !" } else { "" };
    println!("| {job} | {plain:.0} | {ours:.1} | {target}x | {:.1}x{miss} |", plain / ours);
}

/// The bytes of a world with a subtree of 1,000 nodes, and 10,000 of what `more` spawns.
fn bytes(more: impl Fn(&mut World, &Shared, Transform)) -> f64 {
    let (mut world, mut rng, mut kept) = (World::new(), Rng::with_seed(1), None);
    let usage = allocation_counter::measure(|| {
        let root = world.spawn(Transform::IDENTITY).id();
        spawn_boxes(&mut world, &mut rng, root, 999);
        let shared = kept.insert(world.share(root).expect("it was just spawned"));
        for _ in 0..10_000 {
            more(
                &mut world,
                shared,
                Transform::from_translation(anywhere(&mut rng, Vec3::splat(SIDE))),
            );
        }
        update_scene(&mut world);
    });
    usage.bytes_current as f64
}

fn main() -> Result<(), SceneError> {
    let (mut world, mut rng, mut nodes) = (World::new(), Rng::with_seed(2026), Vec::new());
    let ground = Vec3::new(SIDE, 0.0, SIDE);
    for _ in 0..GROUPS {
        let group = world.spawn(Transform::from_translation(anywhere(&mut rng, ground))).id();
        nodes.extend(spawn_boxes(&mut world, &mut rng, group, SHAPES_A_GROUP));
    }
    update_scene(&mut world);
    let mut shapes: Shapes = world.query();
    println!(
        "| Job | Plain loop µs | Ours µs | Target | Ratio |\n| --- | ---: | ---: | ---: | ---: |"
    );

    rng.shuffle(&mut nodes);
    compare("Bounds, with 1% moving", 10.0, |[ours, plain]| {
        for &node in &nodes[..nodes.len() / 100] {
            let mut local = world.get_mut::<Transform>(node).expect("a node");
            local.translation += anywhere(&mut rng, Vec3::splat(0.5));
        }
        // The plain loop needs the poses too, so neither is charged for the pass.
        propagate_world::<Transform>(&mut world);
        let cached = timed(ours, || update_scene(&mut world).bounds());
        let least = timed(plain, || plain_bounds(&world, &mut shapes));
        assert!(cached.zip(least).is_some_and(|(cached, least)| cached.contains(&least)));
    });

    let index = world.resource::<SceneIndex>();
    compare("A pick", 100.0, |[ours, plain]| {
        let from = anywhere(&mut rng, ground) + Vec3::Y * 100.0;
        let ray = Ray::new(from, anywhere(&mut rng, ground) - from);
        let hit = timed(ours, || index.pick(ray)).expect("nothing is shared");
        let expected = timed(plain, || plain_pick(&world, &mut shapes, ray));
        assert_eq!(hit.map(|hit| hit.path.node()), expected);
    });

    // From this height the camera sees a tenth of the side.
    let (camera, height) = (Camera::perspective(2.0 * 0.5_f32.atan()), SIDE / 10.0);
    let mut seen = 0;
    compare("A draw list", 10.0, |[ours, plain]| {
        let above =
            Transform::from_translation(anywhere(&mut rng, ground * 0.8) + Vec3::Y * height);
        let pose = above.looking_to(Vec3::NEG_Y, Vec3::Z).into();
        let view = View::new(&camera, &pose, Vec2::splat(800.0)).expect("a sound camera");
        let list = timed(ours, || index.draw_list(&view)).expect("nothing is shared");
        let expected = timed(plain, || plain_draw_list(&world, &mut shapes, &view));
        let count: usize = list.batches.iter().map(|batch| batch.instances.len()).sum();
        // A box that touches a plane may fall either way.
        assert!(count.abs_diff(expected.iter().map(Vec::len).sum()) <= 2);
        seen += count;
    });
    println!(
        "\nThe draw lists saw {:.1}% of the shapes.",
        100.0 * seen as f64 / (ROUNDS * nodes.len()) as f64
    );

    let uses = bytes(|world, shared, pose| _ = world.spawn((pose, Use::new(shared))));
    let plain = bytes(|world, _, pose| {
        _ = world.spawn((pose, Shape::cuboid(1.0, 1.0, 1.0), Material::default()))
    });
    println!(
        "10,000 uses of a 1,000-node subtree take {:.1} MB; 11,000 nodes take {:.1} MB.",
        uses / 1e6,
        plain / 1e6
    );
    Ok(())
}
