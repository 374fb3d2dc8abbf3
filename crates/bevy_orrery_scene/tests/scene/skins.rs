//! Skins and morph targets.

use bevy_ecs::system::RunSystemOnce;
use bevy_orrery_scene::deform::*;
use bevy_orrery_scene::query::Coverage;
use bevy_orrery_scene::{Attribute, DrawList, Instance, StrokeKind, Strokes, VertexData};

use crate::*;

const CORNERS: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Y];

/// The triangle of [`CORNERS`], which faces +Z.
fn unit(data: VertexData) -> Shape {
    let mesh = Mesh::new_smooth(CORNERS.into(), vec![Vec3::Z; 3], vec![[0, 1, 2]]).unwrap();
    mesh.with_vertex_data(data).unwrap().into()
}

fn following(pairs: &[(u32, f32)]) -> VertexData {
    VertexData::default().with_influences(&[pairs; 3])
}

fn skin(joints: &[Entity]) -> Skin {
    Skin::new(joints.to_vec(), vec![Affine3A::IDENTITY; joints.len()]).unwrap()
}

fn corner(world: &World, path: impl Into<NodePath>, vertex: usize) -> Vec3 {
    world.deformed_vertices(path).unwrap().positions[vertex]
}

#[track_caller]
fn assert_spans(world: &mut World, from: impl Into<Vec3>, to: impl Into<Vec3>) {
    let (from, to) = (from.into(), to.into());
    for bounds in [update_scene(world).bounds(), world.exact_bounds(None).unwrap()] {
        assert_near(bounds.unwrap().min, from);
        assert_near(bounds.unwrap().max, to);
    }
}

fn shade(list: &DrawList) -> Vec<Vec<Vec3>> {
    let all = list.batches.iter().flat_map(|it| it.instances.iter().map(|one| (&it.mesh, one)));
    all.map(|(mesh, instance)| shade_instance(list, mesh, instance)).collect()
}

/// Its vertices, as a vertex shader works them out.
pub fn shade_instance(list: &DrawList, mesh: &Mesh, instance: &Instance) -> Vec<Vec3> {
    let place = |vertex: usize| {
        let mut point = mesh.positions()[vertex];
        if let Some(first) = instance.first_weight() {
            let weights = &list.morph_weights[first as usize..];
            for (target, &weight) in mesh.vertex_data().morph_targets.iter().zip(weights) {
                point += Vec3::from(target["POSITION"].get(vertex)) * weight;
            }
        }
        if let Some(first) = instance.first_joint() {
            let influences = mesh.influences().unwrap();
            let moved = |at: usize| {
                let joint = list.joint_matrices[(first + influences.joints()[at]) as usize];
                joint.transform_point3(point) * influences.weights()[at]
            };
            point =
                (vertex * influences.per_vertex()..).take(influences.per_vertex()).map(moved).sum();
        }
        instance.world_from_mesh.transform_point3(point)
    };
    (0..mesh.positions().len()).map(place).collect()
}

#[test]
fn a_skin_is_bounded_drawn_and_picked_where_its_joint_is() {
    let mut world = World::new();
    let joint = world.spawn(Transform::IDENTITY).id();
    let node = world.spawn((unit(following(&[(0, 1.0)])), skin(&[joint]))).id();
    assert!(pick(&mut world, towards(0.2, 0.2)).is_some());
    world.entity_mut(joint).insert(at(10.0, 0.0, 0.0));
    for node_pose in [Transform::IDENTITY, at(-7.0, 3.0, 0.0), scaled(0.01, 0.0, 0.01)] {
        world.entity_mut(node).insert(node_pose);
        assert_spans(&mut world, [10.0, 0.0, 0.0], [11.0, 1.0, 0.0]);
        assert_eq!(pick(&mut world, towards(0.2, 0.2)), None);
        assert_eq!(pick(&mut world, towards(10.2, 0.2)).unwrap().path, node.into());
        let seen_from = |x: f32| {
            let view = View::new(&Camera::perspective(0.5), &at(x, 0.0, 10.0).into(), WINDOW);
            shade(&world.resource::<SceneIndex>().draw_list(&view.unwrap()).unwrap())
        };
        assert!(seen_from(0.0).is_empty());
        assert_eq!(seen_from(10.0), [CORNERS.map(|corner| corner + Vec3::X * 10.0)]);
    }
}

#[test]
fn joint_matrices_lead_to_the_world() {
    let mut world = World::new();
    let joint = world.spawn(at(1.0, 0.0, 0.0)).id();
    let pose = at(2.0, 1.0, 0.0).with_scale(Vec3::splat(0.01));
    world.spawn((unit(following(&[(0, 1.0)])), skin(&[joint]), pose));
    let list = update_scene(&mut world).draw_list(&front()).unwrap();
    assert_eq!(list.batches[0].instances[0].world_from_mesh, Affine3A::IDENTITY);
    assert_eq!(list.joint_matrices, [Affine3A::from_translation(Vec3::X)]);
    assert_near(shade(&list)[0][1], Vec3::X * 2.0);
}

#[test]
fn weights_are_made_to_add_up_to_one() {
    let mut world = World::new();
    let joints = [(); 2].map(|()| world.spawn(at(3000.0, 0.0, 0.0)).id());
    let node = world.spawn((unit(following(&[(0, 0.5), (1, 0.48)])), skin(&joints))).id();
    assert_eq!(corner(&world, node, 1), Vec3::X * 3001.0);
    let view = View::new(&Camera::perspective(1.0), &at(3000.0, 0.0, 9.0).into(), WINDOW).unwrap();
    assert_near(shade(&update_scene(&mut world).draw_list(&view).unwrap())[0][1], Vec3::X * 3001.0);
}

#[test]
fn a_vertex_follows_any_number_of_joints() {
    let mut world = World::new();
    let joints: Vec<_> = (0..11).map(|x| world.spawn(at(x as f32, 0.0, 0.0)).id()).collect();
    let pairs: Vec<_> = (0..11).map(|joint| (joint, 1.0)).collect();
    let data = VertexData::default().with_influences(&[&pairs[..], &pairs[..3], &[]]);
    let node = world.spawn((unit(data), skin(&joints))).id();
    let expected = [Vec3::X * 5.0, Vec3::X * 2.0, Vec3::Y];
    let shaded = shade(&update_scene(&mut world).draw_list(&front()).unwrap());
    for vertex in 0..3 {
        assert_near(corner(&world, node, vertex), expected[vertex]);
        assert_near(shaded[0][vertex], expected[vertex]);
    }
}

#[test]
fn morph_targets_come_before_the_skin_and_turn_the_normals() {
    let mut world = World::new();
    let joint = world.spawn(Transform::from_rotation(Quat::from_rotation_y(90_f32.to_radians())));
    let joint = joint.id();
    let mut data = following(&[(0, 1.0)]).with_morph_target(&[Vec3::Z * 2.0; 3]);
    data.morph_targets[0].insert("NORMAL".into(), Attribute::new(&[[0.0, -1.0, 0.0]; 3]));
    let node = world.spawn((unit(data), at(0.0, 5.0, 0.0))).id();
    assert_spans(&mut world, [0.0, 5.0, 0.0], [1.0, 6.0, 0.0]);
    world.entity_mut(node).insert(MorphWeights(vec![1.0, 9.0]));
    assert_spans(&mut world, [0.0, 5.0, 2.0], [1.0, 6.0, 2.0]);
    assert_eq!(pick(&mut world, towards(0.2, 5.2)).unwrap().distance, 8.0);
    world.get_mut::<MorphWeights>(node).unwrap().0[0] = -1.0;
    assert_eq!(pick(&mut world, towards(0.2, 5.2)).unwrap().distance, 12.0);

    world.entity_mut(node).insert(skin(&[joint]));
    assert_spans(&mut world, [-2.0, 0.0, -1.0], [-2.0, 1.0, 0.0]);
    let vertices = world.run_system_once(move |scene: Scene| scene.deformed_vertices(node));
    assert_near(
        vertices.unwrap().unwrap().normals.unwrap()[0],
        Vec3::new(1.0, 1.0, 0.0).normalize(),
    );
    world.entity_mut(node).remove::<(Skin, MorphWeights)>();
    assert_spans(&mut world, [0.0, 5.0, 0.0], [1.0, 6.0, 0.0]);
}

#[test]
fn a_copy_of_a_rig_has_its_own_pose_and_uses_share_one() {
    let mut world = World::new();
    let rig = world.spawn(Transform::IDENTITY).id();
    let joint = world.spawn((Transform::IDENTITY, Parent(rig))).id();
    let body = world.spawn((skin(&[joint]), at(0.0, 0.0, 99.0), Parent(rig))).id();
    let part = world.spawn((unit(following(&[(0, 1.0)])), DeformedBy(body), Parent(body))).id();

    let copy = world.entity_mut(rig).clone_and_spawn_with_opt_out(|it| _ = it.linked_cloning(true));
    let [_, its_joint, _, its_part] = world.depth_first(copy).unwrap().collect::<Vec<_>>()[..]
    else {
        panic!("the copy has other nodes");
    };
    world.entity_mut(its_joint).insert(at(2.0, 0.0, 0.0));
    assert_eq!([corner(&world, its_part, 0).x, corner(&world, part, 0).x], [2.0, 0.0]);
    assert_spans(&mut world, [0.0; 3], [3.0, 1.0, 0.0]);
    world.despawn(copy);

    let shared = world.share(rig).unwrap();
    let users = [-3.0, 3.0].map(|y| world.spawn((Use::new(&shared), at(0.0, y, 0.0))).id());
    world.entity_mut(joint).insert(at(1.0, 0.0, 0.0));
    assert_spans(&mut world, [1.0, -3.0, 0.0], [2.0, 4.0, 0.0]);
    let list = update_scene(&mut world).draw_list(&front()).unwrap();
    assert_eq!(list.joint_matrices.len(), 1);
    for (instance, shaded) in list.batches[0].instances.iter().zip(shade(&list)) {
        assert_eq!(world.deformed_vertices(&instance.path).unwrap().positions, shaded);
    }
    world.unshare(users[1]).unwrap();
    world.entity_mut(joint).insert(at(-1.0, 0.0, 0.0));
    assert_spans(&mut world, [-1.0, -3.0, 0.0], [2.0, 4.0, 0.0]);
}

#[test]
fn a_mirrored_rig_keeps_its_front() {
    let mut world = World::new();
    let joint = world.spawn(scaled(-1.0, 1.0, 1.0)).id();
    let node = world.spawn((unit(following(&[(0, 1.0)])), skin(&[joint]))).id();
    assert_eq!(pick(&mut world, towards(-0.2, 0.2)).unwrap().normal, Vec3::Z);
    assert!(update_scene(&mut world).draw_list(&front()).unwrap().batches[0].flipped);
    assert_eq!(world.deformed_vertices(node).unwrap().normals.unwrap()[0], Vec3::Z);
}

#[test]
fn strokes_are_deformed_too() {
    let mut world = World::new();
    let joint = world.spawn(at(5.0, 0.0, 0.0)).id();
    let data = following(&[(0, 1.0)]).with_morph_target(&[Vec3::Y * 5.0; 3]);
    let points = Strokes::new(StrokeKind::Points, CORNERS.into(), vec![0], data).unwrap();
    let drivers = (skin(&[joint]), MorphWeights(vec![1.0]));
    let node = world.spawn((points, drivers, at(0.0, 0.0, 99.0))).id();
    assert_eq!(corner(&world, node, 0), Vec3::new(5.0, 5.0, 0.0));
    let (index, pixel) = (update_scene(&mut world), Vec2::new(600.0, 200.0));
    let list = index.draw_list(&front()).unwrap();
    let instance = &list.strokes[0].instances[0];
    assert_eq!((instance.first_joint(), instance.first_weight()), (Some(0), Some(0)));
    let world_from_rest = instance.world_from_mesh * list.joint_matrices[0];
    assert_eq!(world_from_rest.translation, Vec3::new(5.0, 0.0, 0.0).into());
    assert!(index.pick_near_pixel(&front(), pixel, 1.0, |_| true).unwrap().is_some());
    let found =
        index.in_rectangle(&front(), [pixel - 1.0, pixel + 1.0], Coverage::Enclosed, |_| true);
    assert_eq!(found.unwrap(), [node.into()]);
}

#[test]
fn a_bad_skin_is_refused_or_has_no_say() {
    let mut world = World::new();
    let joint = world.spawn(at(5.0, 0.0, 0.0)).id();
    let error = SceneError::WrongCount { what: "inverse bind matrices", found: 0, expected: 1 };
    assert_eq!(Skin::new(vec![joint], []), Err(error));
    assert_eq!(Skin::new(vec![joint], [Affine3A::NAN]), Err(SceneError::BadInverseBind(0)));
    assert_eq!(world.deformed_vertices(joint), Err(SceneError::NoVertices(joint)));
    // A joint with no weight is not looked at.
    assert_eq!(skin(&[joint]).check(&following(&[(0, 1.0), (9, 0.0)])), Ok(()));

    for (index, named) in [(1.0, 1), (-1.0, u32::MAX), (0.5, u32::MAX), (f32::NAN, u32::MAX)] {
        let data = VertexData::default()
            .with("JOINTS_0", Attribute::new(&[[0.0], [0.0], [index]]))
            .with("WEIGHTS_0", Attribute::new(&[[1.0]; 3]));
        let error = SceneError::JointOutOfRange { vertex: 2, joint: named, joints: 1 };
        assert_eq!(skin(&[joint]).check(&data), Err(error));
        let node = world.spawn((unit(data), skin(&[joint]))).id();
        assert_eq!(world.deformed_vertices(node), Err(error));
        assert_spans(&mut world, [0.0; 3], [1.0, 1.0, 0.0]);
        assert_eq!(shade(&update_scene(&mut world).draw_list(&front()).unwrap()), [CORNERS]);
        world.despawn(node);
    }
}

#[test]
fn a_lost_joint_and_numbers_that_are_not_finite_do_no_harm() {
    let mut world = World::new();
    let joints = [4.0, 8.0].map(|x| world.spawn(at(x, 0.0, 0.0)).id());
    let data = following(&[(1, f32::NAN), (0, 1.0), (1, -3.0)]).with_morph_target(&[Vec3::Z; 3]);
    world.spawn((unit(data), skin(&joints), MorphWeights(vec![f32::NAN]), at(0.0, 2.0, 0.0)));
    assert_spans(&mut world, [4.0, 0.0, 0.0], [5.0, 1.0, 0.0]);

    world.entity_mut(joints[0]).insert(at(f32::NAN, 0.0, 0.0));
    assert_eq!([update_scene(&mut world).bounds(), world.exact_bounds(None).unwrap()], [None; 2]);
    world.entity_mut(joints[0]).insert(at(1.0, 0.0, 0.0));
    assert_spans(&mut world, [1.0, 0.0, 0.0], [2.0, 1.0, 0.0]);
    world.despawn(joints[0]);
    assert_spans(&mut world, [0.0, 2.0, 0.0], [1.0, 3.0, 0.0]);
}

#[test]
fn a_crowd_is_followed_whether_one_joint_moves_or_all() {
    orrery_testkit::start_threads();
    let (mut world, shape) = (World::new(), unit(following(&[(0, 1.0)])));
    let rigs = (0..300).map(|n| {
        let joint = world.spawn(at(n as f32 * 2.0, 0.0, 0.0)).id();
        (joint, world.spawn((shape.clone(), skin(&[joint]))).id())
    });
    let mut rigs: Vec<_> = rigs.map(|(joint, node)| (joint, node, 0.0)).collect();
    for step in [1, 299, 50, 2] {
        update_scene(&mut world);
        for (joint, _, z) in rigs.iter_mut().step_by(step) {
            *z += 1.0;
            world.get_mut::<Transform>(*joint).unwrap().translation.z = *z;
        }
        let index = update_scene(&mut world);
        for (n, &(_, node, z)) in rigs.iter().enumerate() {
            let hit = index.pick(towards(n as f32 * 2.0 + 0.2, 0.2)).unwrap().unwrap();
            assert_eq!((hit.path.node(), hit.point.z), (node, z));
        }
    }
}
