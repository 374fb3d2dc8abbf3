//! What is written comes back.

use bevy_ecs::prelude::*;
use bevy_orrery_gltf::{Export, Gltf, GltfError, Import};
use bevy_orrery_scene::prelude::*;
use bevy_orrery_transform::prelude::*;
use orrery_testkit::any_pose;

use crate::*;

fn any_transform(seed: u64) -> Transform {
    let (translation, rotation, scale) = any_pose(seed);
    Transform { translation, rotation, scale }
}

/// A scene with each kind of node, shear, `Inherit`, a folder and a shared subtree.
fn everything(seed: u64) -> (World, Entity) {
    let mut world = World::new();
    let node =
        |name: &'static str| (Name::new(name), any_transform(seed * 100 + name.len() as u64));
    let shear = Shear { xy: 0.4, xz: -0.7, yz: seed as f64 };
    let part = world
        .spawn((
            node("part"),
            shear,
            Shape::Cone { radius: 1.0, height: 2.0 },
            Material::rgba(1.0, 0.0, 0.0, 0.5),
        ))
        .id();
    let part = world.share(part).unwrap();
    let top = world
        .spawn((
            node("top"),
            children![
                (node("first use"), Use::new(&part)),
                (node("\"second\"\nuse"), Use::new(&part), Visibility::Hidden),
                (
                    Name::new("folder"),
                    children![(
                        node("upright"),
                        Inherit { rotation: false, ..Inherit::ALL },
                        Shape::cuboid(1.0, 2.0, 0.0)
                    )]
                ),
                (
                    node("flat"),
                    Shear { xy: std::f64::consts::FRAC_PI_2, ..shear },
                    Camera::orthographic(4.0).with_aspect(2.0)
                ),
                (
                    node("spot light"),
                    Light::new(LightKind::Spot { inner_angle: 0.1, outer_angle: 0.2 }, 7.0)
                        .with_range(3.0),
                    Camera::perspective(1.0)
                ),
            ],
        ))
        .id();
    (world, top)
}

/// The named occurrences, each with its pose and what else it has.
fn described(world: &World, top: Option<Entity>) -> Vec<(String, Affine3A)> {
    let visit = top.map_or(world.visit(), |top| world.visit_from(top).unwrap());
    let describe = |at: bevy_orrery_scene::Occurrence| {
        let node = world.entity(at.path.node());
        let surface = node.get::<Shape>().map(|shape| {
            (shape.mesh().0.triangles().len(), node.get::<Material>().copied().unwrap_or_default())
        });
        let facts =
            (node.get::<Name>()?, at.visible, surface, node.get::<Camera>(), node.get::<Light>());
        Some((format!("{facts:?}"), at.transform.affine()))
    };
    visit.map(Result::unwrap).filter_map(describe).collect()
}

#[track_caller]
fn assert_same(first: &[(String, Affine3A)], second: &[(String, Affine3A)]) {
    assert_eq!(first.len(), second.len());
    for (a, b) in first.iter().zip(second) {
        assert!(a.0 == b.0 && a.1.abs_diff_eq(b.1, 1e-4), "{a:?} became {b:?}");
    }
}

/// `ORRERY_EXPORTS` names a folder to keep the files in, for the validator.
#[test]
fn a_scene_comes_back_from_both_formats() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = std::env::var_os("ORRERY_EXPORTS")
        .map_or(temporary.path().into(), std::path::PathBuf::from);
    for (seed, ending) in (0..40).zip(["glb", "GLTF"].into_iter().cycle()) {
        let world = if seed < 2 { World::new() } else { everything(seed).0 };
        let path = folder.join(format!("everything {seed}.{ending}"));
        Export::of_scene(&world).unwrap().with_copyright("ours").save(&path).unwrap();
        assert_eq!(Gltf::open(&path).unwrap().copyright(), Some("ours"));
        let (again, imported) = load_with(Gltf::open(&path), &Import::default()).unwrap();
        assert_same(&described(&world, None), &described(&again, None));
        assert_eq!(imported.omissions, []);
        let [a, b] = [&world, &again].map(|world| {
            world.exact_bounds(None).unwrap().map_or(Vec3::ZERO, |bounds| bounds.size())
        });
        assert!(a.abs_diff_eq(b, 0.05));
    }
}

#[test]
fn a_subtree_keeps_its_pose_in_the_world() {
    let (world, top) = everything(1);
    let used = world.find_by_names(top, ["first use"]).unwrap();
    let bytes = Export::of_subtree(&world, used).unwrap().to_glb().unwrap();
    let (again, _) = load_with(Gltf::from_slice(&bytes), &Import::default()).unwrap();
    assert_same(&described(&world, Some(used)), &described(&again, None));
}

#[test]
fn an_export_that_fails_says_why_and_leaves_no_file() {
    let (folder, (mut world, top)) = (tempfile::tempdir().unwrap(), everything(1));
    let export = Export::of_scene(&world).unwrap();
    std::fs::create_dir(folder.path().join("taken.glb")).unwrap();
    assert!(matches!(export.save(folder.path().join("taken.glb")), Err(GltfError::Io { .. })));
    assert!(matches!(export.save(folder.path().join("a.obj")), Err(GltfError::UnknownFormat(_))));
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    world.spawn((Name::new("lost"), Transform::from_xyz(f32::NAN, 0.0, 0.0), Parent(top)));
    let error = Export::of_scene(&world).unwrap_err();
    assert_eq!(error.to_string(), "top/lost cannot be exported: its transform is not finite");
}

#[test]
#[ignore = "slow: counts up to the limit"]
fn an_export_stops_at_its_limit_of_nodes() {
    let mut world = World::new();
    let mut root = world.spawn(Transform::IDENTITY).id();
    for _ in 0..64 {
        let shared = world.share(root).unwrap();
        root = world.spawn(children![Use::new(&shared), Use::new(&shared)]).id();
    }
    assert!(matches!(Export::of_scene(&world), Err(GltfError::TooLarge { .. })));
}
