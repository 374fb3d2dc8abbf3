//! Attachments and the floating origin, as the scene sees them.

use bevy_orrery_scene::VertexData;
use bevy_orrery_scene::deform::Skin;
use bevy_orrery_scene::switch::Lod;
use bevy_orrery_transform::worlds::prelude::*;
use glam::DVec3;

use crate::*;

#[test]
fn an_attached_shape_is_where_its_target_is_and_belongs_to_its_owner() {
    let mut world = World::new();
    let [bag, hand] = [at(50.0, 0.0, 0.0), at(3.0, 0.0, 0.0)].map(|pose| world.spawn(pose).id());
    let sword = world.spawn((BALL, Parent(bag), AttachedTo(hand))).id();
    world.entity_mut(hand).insert(Visibility::Hidden);
    assert_eq!(pick(&mut world, towards(3.0, 0.0)).unwrap().path, sword.into());
    let cached = world.resource::<SceneIndex>().bounds_of(&world, bag, None);
    for bounds in [cached, world.exact_bounds_of(bag, None), world.exact_bounds(None)] {
        assert_near(bounds.unwrap().unwrap().center(), [3.0, 0.0, 0.0]);
    }
    for end in [bag, hand, sword] {
        assert_eq!(
            world.share(end).err(),
            Some(NodeError::CrossesSharedSubtree { node: sword, root: end }.into())
        );
    }
    world.entity_mut(hand).insert(Parent(bag));
    let shared = world.share(bag).unwrap();
    world.spawn((Use::new(&shared), at(-53.0, 0.0, 0.0)));
    assert_eq!(pick(&mut world, towards(0.0, 0.0)).unwrap().path.node(), sword);

    world.entity_mut(hand).insert(AttachedTo(sword));
    assert_eq!(world.visit().map(Result::unwrap).count(), 2);
    assert_eq!(world.exact_bounds(None), Ok(None));
    assert!(world.visit_from(hand).is_err());
}

#[test]
fn an_unshared_node_follows_a_target_that_is_pinned() {
    let mut world = World::new();
    let root = world.spawn(Transform::IDENTITY).id();
    let sword = world.spawn((at(1.0, 0.0, 0.0), Parent(root))).id();
    let upright = Inherit { rotation: false, ..Inherit::ALL };
    let label = world.spawn((Transform::IDENTITY, upright, Parent(root))).id();
    world.entity_mut(sword).insert(AttachedTo(label));
    let shared = world.share(root).unwrap();
    let turn = Transform::from_rotation(Quat::from_rotation_z(90_f32.to_radians()));
    let user = world.spawn((Use::new(&shared), turn)).id();
    let copy = world.unshare(user).unwrap();
    let its_sword = world.get::<Children>(copy).unwrap()[0];
    assert_near(world.occurrence_transform(its_sword).unwrap().translation(), Vec3::Y);
}

#[test]
fn a_skin_and_its_level_are_right_in_the_frame_of_a_shift() {
    let mut world = World::new();
    let far = |x| Transform64::from_translation(DVec3::new(x, 0.0, 0.0));
    let [ship, eye] = [4e12, 0.0].map(|x| world.spawn(far(x)).id());
    world.entity_mut(eye).insert(FloatingOrigin::default());
    let pilot = (Rider::default(), Lod::by_distance([100.0]).unwrap(), Parent(ship));
    let pilot = world.spawn(pilot).id();
    let joint = world.spawn((at(0.25, 0.0, 0.0), Parent(pilot))).id();
    let data = VertexData::default().with_influences(&[[(0, 1.0)]; 3]);
    let skin = Skin::new(vec![joint], [Affine3A::IDENTITY]).unwrap();
    let body = (Shape::Mesh(triangle().with_vertex_data(data).unwrap()), skin, Parent(joint));
    let body = world.spawn(body).id();
    world.spawn(Parent(pilot));
    assert!(update_scene(&mut world).draw_list(&front()).unwrap().batches.is_empty());

    world.entity_mut(eye).insert(far(4e12));
    let hit = update_scene(&mut world).pick_pixel(&front(), WINDOW / 2.0).unwrap();
    assert_eq!(hit.unwrap().path, body.into());
    assert_eq!(world.deformed_vertices(body).unwrap().positions[2], Vec3::new(0.25, 1.0, 0.0));
    assert_eq!(world.exact_bounds(None).unwrap().unwrap().max.x, 1.25);
}
