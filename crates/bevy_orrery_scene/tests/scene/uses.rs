//! Edits of one use, and searches through uses.

use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemOnce;
use bevy_orrery_scene::prelude::*;
use bevy_orrery_scene::{SceneCommands, SharedRoot};
use bevy_orrery_transform::prelude::*;

use crate::*;

const RED: Material = Material::rgb(1.0, 0.0, 0.0);
const BLUE: Material = Material::rgb(0.0, 0.0, 1.0);

fn share(world: &mut World, bundle: impl Bundle) -> Shared {
    let root = world.spawn(bundle).id();
    world.share(root).unwrap()
}

/// The place and the material of each shape that is drawn, from left to right.
fn picture(world: &mut World) -> Vec<([i32; 3], Material)> {
    let (list, mut shapes) = (update_scene(world).draw_list(&front()).unwrap(), Vec::new());
    for batch in list.batches {
        let places =
            batch.instances.iter().map(|it| it.world_from_mesh.translation.round().as_ivec3());
        shapes.extend(places.map(|place| (place.to_array(), batch.material.clone())));
    }
    shapes.sort_by_key(|&(place, _)| place);
    shapes
}

#[test]
fn a_material_on_a_use_replaces_those_that_it_shows() {
    let mut world = World::new();
    let ball = share(&mut world, (BALL, RED));
    let blue = share(&mut world, (Use::new(&ball), BLUE));
    world.spawn((Use::new(&ball), at(0.0, 0.0, 0.0)));
    world.spawn((Use::new(&blue), at(1.0, 0.0, 0.0)));
    let outermost = world.spawn((Use::new(&blue), at(2.0, 0.0, 0.0), Material::default())).id();
    let materials =
        |world: &mut World| picture(world).into_iter().map(|it| it.1).collect::<Vec<_>>();
    assert_eq!(materials(&mut world), [RED, BLUE, Material::default()]);
    world.entity_mut(outermost).insert(Shape::cuboid(1.0, 1.0, 1.0));
    assert!(
        [[BLUE, Material::default()], [Material::default(), BLUE]]
            .iter()
            .any(|it| *it == materials(&mut world)[2..])
    );
}

#[derive(Component, Clone)]
struct Watches(#[entities] Entity);

#[test]
fn an_unshared_use_looks_the_same_and_is_edited_alone() {
    let mut world = World::new();
    let ball = share(&mut world, (BALL, RED));
    let rig = share(&mut world, (Name::new("rig"), at(0.0, 1.0, 0.0)));
    let hand = (Name::new("hand"), BALL, at(1.0, 0.0, 0.0), Parent(rig.root()));
    let hand = world.spawn(hand).id();
    world.entity_mut(rig.root()).insert(Watches(hand)).with_children(|rig| {
        rig.spawn((BALL, Inherit { translation: false, ..Inherit::ALL }, at(0.0, 0.0, -2.0)));
        rig.spawn((Shape::cuboid(1.0, 1.0, 1.0), at(0.0, 2.0, 0.0), Use::new(&ball)));
    });
    world.entity_mut(ball.root()).insert(at(0.0, 0.0, -1.0));
    world.spawn((Use::new(&rig), at(-4.0, 0.0, 0.0)));
    let user =
        world.spawn((Use::new(&rig), at(4.0, 0.0, 0.0), BLUE, children![Name::new("own")])).id();
    let before = picture(&mut world);

    let copy = world.unshare(user).unwrap();
    assert_eq!((picture(&mut world), before.len()), (before.clone(), 8));
    assert_eq!(world.get::<Children>(user).unwrap()[0], copy);
    let copied_hand = world.get::<Watches>(copy).unwrap().0;
    assert_eq!(world.find_by_names(user, ["rig", "hand"]), Some(copied_hand));
    world.entity_mut(copied_hand).insert(at(2.0, 0.0, 0.0));
    assert_eq!(picture(&mut world), [&before[..7], &[([6, 1, 0], BLUE)]].concat());
    assert_eq!(world.unshare(user), Err(SceneError::NotAUse(user)));
}

#[test]
fn a_deep_subtree_is_unshared_with_little_stack() {
    let mut world = World::new();
    let chain = share(&mut world, Transform::IDENTITY);
    (0..20_000)
        .fold(chain.root(), |parent, _| world.spawn((Transform::IDENTITY, Parent(parent))).id());
    let user = world.spawn(Use::new(&chain)).id();
    let copy = world.unshare(user).unwrap();
    assert_eq!(world.depth_first(copy).unwrap().count(), 20_001);
}

#[test]
fn no_node_keeps_its_pose_across_the_edge_of_a_shared_subtree() {
    let mut world = World::new();
    let group = share(&mut world, (Transform::IDENTITY, children![BALL]));
    world.spawn_batch([10.0, 0.0].map(|x| (Use::new(&group), at(x, 0.0, 0.0))));
    let cup = world.spawn(at(10.0, 0.0, 0.0)).id();
    let picked = pick(&mut world, towards(10.0, 0.0)).unwrap().path.node();
    let refusal = |node| Err(NodeError::CrossesSharedSubtree { node, root: group.root() });
    assert_eq!(world.entity_mut(cup).reparent_in_place(picked), refusal(cup));
    assert_eq!(world.entity_mut(picked).reparent_in_place(cup), refusal(picked));
    assert_eq!(world.entity_mut(picked).detach_in_place(), refusal(picked));
    assert!(!world.entity(cup).contains::<Parent>());

    let sibling = world.spawn((at(1.0, 0.0, 0.0), Parent(group.root()))).id();
    assert_eq!(world.entity_mut(sibling).reparent_in_place(picked), Ok(()));
    world.entity_mut(group.root()).remove::<SharedRoot>();
    assert_eq!(world.entity_mut(cup).reparent_in_place(picked), Ok(()));
}

#[test]
fn a_system_shares_uses_and_moves_through_commands() {
    let mut world = World::new();
    let edit = |mut commands: Commands| {
        let [ball, left, right] = [(); 3].map(|()| commands.spawn(Transform::IDENTITY).id());
        commands.entity(ball).insert(BALL);
        let (first, second) = (commands.share(ball), commands.share(ball));
        commands.set_use(left, &first);
        commands.set_use(right, &first);
        commands.unshare(right);
        commands.set_occurrence_transform(NodePath::new(&[left], ball), at(-2.0, 0.0, 0.0).into());
        commands.translate_occurrence(right, Vec3::Y * 3.0);
        commands.rotate_occurrence(right, Vec3::ZERO, Quat::from_rotation_z(-90_f32.to_radians()));
        let camera = commands.spawn(Camera::orthographic(1.0)).id();
        commands.set_view(camera, &front());
        (left, camera, second)
    };
    let (left, camera, second) = world.run_system_once(edit).unwrap();
    assert_eq!(picture(&mut world), [-2, 3].map(|x| ([x, 0, 0], Material::default())));
    assert_eq!(world.view(camera, WINDOW), Ok(front()));

    world.despawn(left);
    let root = second.root();
    let is_kept = |world: &mut World| {
        update_scene(world);
        world.get_entity(root).is_ok()
    };
    assert!(is_kept(&mut world));
    drop(second);
    assert!(!is_kept(&mut world));
}

#[test]
fn a_name_is_found_at_any_depth_and_in_each_use() {
    let mut world = World::new();
    let leg = share(&mut world, children![Name::new("leg")]);
    let nameless = (0..60).fold(share(&mut world, BALL), |inner, _| {
        share(&mut world, children![Use::new(&inner), Use::new(&inner)])
    });
    let table = share(&mut world, children![Use::new(&leg), Use::new(&nameless), Use::new(&leg)]);
    let room = world
        .spawn(children![Use::new(&table), Use::new(&table), children![Name::new("leg")]])
        .id();
    let nestings: Vec<_> =
        world.visit().named("leg").map(|it| it.unwrap().path.uses().len()).collect();
    assert_eq!(nestings, [2, 2, 2, 2, 0]);
    assert_eq!(world.visit_from(room).unwrap().named("arm").count(), 0);
    assert_eq!(world.depth_first(room).unwrap().named("leg").count(), 1);
}
