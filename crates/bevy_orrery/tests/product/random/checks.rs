//! What must hold after each frame.

use bevy_orrery::animation::Goal;
use bevy_orrery::scene::SharedRoot;

use super::game::{STEP, Velocity};
use super::plain::{Shown, assert_alike, leaders};
use super::*;

pub const COUNTED: [&str; 9] = [
    "f32 pose",
    "f64 pose",
    "origin shifted",
    "driven",
    "let go",
    "aimed",
    "drawn",
    "drawn through a use",
    "picked",
];

pub type Authored = (Option<Transform>, Option<Transform64>, MorphWeights);

pub fn authored(world: &World, node: Entity) -> Authored {
    let double = WorldPoses::<Transform64>::new(world).authored_transform(node).ok();
    (
        world.poses().authored_transform(node).ok(),
        double,
        world.authored_weights(node).unwrap_or_default(),
    )
}

/// The same, as it is shown.
pub fn local(world: &World, node: Entity) -> Authored {
    (
        world.get(node).copied(),
        world.get(node).copied(),
        world.get(node).cloned().unwrap_or_default(),
    )
}

fn origin(world: &World) -> DVec3 {
    world.get_resource().map_or(DVec3::ZERO, Origin::position)
}

pub fn checked_frame(game: &mut Game, rng: &mut Rng) {
    checked_frame_of(game, [0.0, 0.01, 0.03, 0.11][rng.usize(..4)], rng);
}

pub fn checked_frame_of(game: &mut Game, seconds: f32, rng: &mut Rng) {
    let before: Vec<_> =
        game.living().into_iter().map(|it| (it, authored(game.world(), it))).collect();
    let sampled = Vec::from_iter(before.iter().map(|it| local(game.world(), it.0)));
    let old_origin = origin(game.world());
    game.frame(seconds);
    let world = game.world();
    if origin(world) != old_origin {
        count("origin shifted");
    }
    for ((node, before), sampled) in before.into_iter().zip(sampled) {
        // A shared subtree with no use is gone.
        let Ok(entity) = world.get_entity(node) else { continue };
        check_pose(world, entity);
        let walkers = entity.get::<Children>().into_iter().flatten().chain([&node]);
        let may_walk = walkers.into_iter().any(|&it| world.get::<RootMotion>(it).is_some());
        let now = authored(world, node);
        // A bone that has left its rig keeps the pose that it showed.
        let is_handed_over = now != before && is_among(&now, [&before, &sampled]);
        if !(entity.contains::<Velocity>() || may_walk || is_handed_over) {
            assert_eq!(now, before, "a frame has changed the authored pose of {node}");
        }
        if local(world, node) != now {
            count(if entity.contains::<Velocity>() { "between two steps" } else { "driven" });
        }
    }
    check_aims(game);
    check_index(game, rng);
}

/// Whether each property of `pose` is that of one of `poses`.
fn is_among(pose: &Authored, poses: [&Authored; 2]) -> bool {
    let any = |is_same: &dyn Fn(Transform, Transform) -> bool| {
        poses.iter().any(|it| pose.0.zip(it.0).is_none_or(|(a, b)| is_same(a, b)))
    };
    // The rotation may be that from before a constraint.
    any(&|a, b| a.translation == b.translation)
        && any(&|a, b| a.scale == b.scale)
        && poses.iter().any(|it| it.2 == pose.2)
        && pose.1 == poses[0].1
}

fn check_pose(world: &World, node: EntityRef) {
    if let Some(global) = node.get::<GlobalTransform>().filter(|_| node.contains::<Transform>()) {
        assert_alike(global.affine().as_daffine3(), plain::pose(world, node.id()));
        assert_eq!(world.poses().current_global_transform(node.id()), Ok(*global));
        count("f32 pose");
    }
    if let Some(global) = node.get::<GlobalTransform64>() {
        assert_alike(global.affine(), plain::pose_64(world, node.id()));
        count("f64 pose");
    }
}

/// Each `Aim` at a node is on target, unless it may be on a cycle of constraints or share its bone.
fn check_aims(game: &Game) {
    let (world, living) = (game.world(), game.living());
    // Each constraint's node, its highest bone and its goals.
    let mut all = Vec::new();
    for &node in &living {
        all.extend(world.get::<Aim>(node).map(|it| (node, node, it.goal)));
        let top = leaders(world, node).take(3).last().unwrap();
        all.extend(world.get::<Reach>(node).map(|it| (node, top, it.goal)));
    }
    let is_below =
        |node, top| world.get_entity(node).is_ok() && leaders(world, node).any(|it| it == top);
    for &node in &living {
        let Some(&Aim { goal: Goal::Node(goal), .. }) = world.get(node) else { continue };
        let others = || all.iter().filter(|it| (it.0, it.1) != (node, node));
        let is_needed = others().any(|it| {
            is_below(it.0, node) || matches!(it.2, Goal::Node(goal) if is_below(goal, node))
        });
        let needs = others().any(|it| is_below(goal, it.1) || is_below(node, it.1));
        let has_turned_focus = living.iter().any(|&it| {
            world.get::<FloatingOrigin>(it).is_some() && all.iter().any(|by| is_below(it, by.1))
        });
        let is_in_one_space = world.get_entity(goal).is_ok()
            && world.shared_root_of(goal) == world.shared_root_of(node);
        if !is_in_one_space || is_below(goal, node) || is_needed && needs || has_turned_focus {
            continue;
        }
        let [(own, size), (goal, _)] = [node, goal].map(|it| plain::pose(world, it));
        let arm = goal.translation - own.translation;
        if arm.length() > 1e-3 * size && plain::is_plump(&own) {
            assert!(
                own.z_axis.normalize().distance(arm.normalize()) < 0.01,
                "{node} is off target"
            );
            count("aimed");
        }
    }
}

fn check_index(game: &Game, rng: &mut Rng) {
    let (world, mut shown) = (game.world(), Vec::new());
    let is_top =
        |&it: &Entity| world.get::<Parent>(it).is_none() && world.get::<SharedRoot>(it).is_none();
    game.living()
        .into_iter()
        .filter(is_top)
        .for_each(|top| plain::walk(world, top, &[], &mut shown));

    let index = world.resource::<SceneIndex>();
    let mut camera = Camera::orthographic(1e6);
    camera.lens = Lens::Orthographic { height: 1e6, near: 0.0, far: 1e6 };
    let view = View::new(&camera, &GlobalTransform::from_xyz(0.0, 0.0, 5e5), Vec2::ONE).unwrap();
    let list = index.draw_list(&view).unwrap();
    let drawn: Vec<_> = list.batches.iter().flat_map(|it| &it.instances).collect();
    assert!(
        drawn.len() <= shown.len()
            && drawn.iter().all(|drawn| shown.iter().any(|it| it.path == drawn.path))
    );
    // What was put below a flat node flies out of the view when that swells.
    shown.retain(|it| it.size < 1e5);
    for Shown { path, pose, size } in &shown {
        let Some(&Shape::Sphere { radius }) = world.get(path.node()) else { unreachable!() };
        let found = drawn.iter().find(|it| it.path == *path).expect("it is drawn").world_from_mesh;
        let wanted = *pose * DAffine3::from_scale(DVec3::splat(radius.into()));
        assert_alike(found.as_daffine3(), (wanted, *size));
        assert_alike(
            world.occurrence_transform(path).unwrap().affine().as_daffine3(),
            (*pose, *size),
        );
        count(if path.uses().is_empty() { "drawn" } else { "drawn through a use" });
    }
    if let Some(Shown { path, pose, .. }) =
        rng.choice(&shown).filter(|it| plain::is_plump(&it.pose))
    {
        let ray = Ray::new(pose.translation.as_vec3() + Vec3::Z * 50.0, Vec3::NEG_Z);
        assert!(index.pick_all(ray).unwrap().iter().any(|hit| hit.path == *path));
        count("picked");
    }
}

/// Once nothing drives them, all nodes show their authored poses.
pub fn let_go_of_all(game: &mut Game) {
    for node in game.living() {
        let mut node = game.world_mut().entity_mut(node);
        node.remove::<(Aim, Reach, Velocity)>()
            .get_mut()
            .into_iter()
            .for_each(|mut it: Mut<ClipPlayer>| it.stop());
    }
    game.frame(0.0);
    let before =
        Vec::from_iter(game.living().into_iter().map(|it| (it, authored(game.world(), it))));
    game.frame(3.0 * STEP as f32);
    for (node, authored) in before.into_iter().filter(|it| game.world().get_entity(it.0).is_ok()) {
        assert_eq!(local(game.world(), node), authored);
        assert_eq!(plain::sampled_visibility(game.world(), node), None);
        count("let go");
    }
}
