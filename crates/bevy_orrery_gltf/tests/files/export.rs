//! What is written comes back.

use bevy_ecs::prelude::*;
use bevy_orrery_gltf::{Export, Gltf, GltfError, GltfNode, Import};
use bevy_orrery_scene::prelude::*;
use bevy_orrery_scene::{Attribute, Image, Texture, VertexData};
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
            (shape.mesh().0.triangles().len(), node.get::<Material>().cloned().unwrap_or_default())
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
#[cfg_attr(target_family = "wasm", ignore = "needs files")]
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
#[cfg_attr(target_family = "wasm", ignore = "needs files")]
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

#[test]
fn a_thousand_sizes_of_a_shape_share_one_mesh() {
    let mut world = World::new();
    for n in 1..=1000 {
        let (radius, pose) = (n as f32 / 1000.0, Transform::from_xyz(2.0 * n as f32, 0.0, 0.0));
        world.spawn((Shape::Sphere { radius }, pose));
    }
    let export = Export::of_scene(&world).unwrap();
    assert_eq!(list(&kept(&export, "spheres"), "meshes").len(), 1);
    let bytes = export.to_glb().unwrap();
    assert!(bytes.len() < 150_000, "{} bytes", bytes.len());
    let (mut again, _) = load_with(Gltf::from_slice(&bytes), &Import::default()).unwrap();
    let index = update_scene(&mut again);
    for n in [1.0, 500.0, 1000.0] {
        let hit = index.pick(Ray::new(Vec3::new(2.0 * n, 5.0, 0.0), Vec3::NEG_Y)).unwrap().unwrap();
        assert!((hit.distance - (5.0 - n / 1000.0)).abs() < 1e-4, "{hit:?}");
    }
}

#[test]
fn roots_keep_the_order_in_which_they_were_imported() {
    let nodes: Vec<_> = ["a", "b", "c", "d"].map(|name| json!({ "name": name })).into();
    let file = json!({ "asset": { "version": "2.0" }, "nodes": nodes, "scenes": [{ "nodes": [2, 0, 3, 1] }] });
    for import in [Import::default(), Import::default().nodes_only()] {
        // The indices that are reused come in no useful order.
        let (mut world, mut rng) = (World::new(), fastrand::Rng::with_seed(1));
        let mut spent: Vec<_> = (0..1000).map(|_| world.spawn_empty().id()).collect();
        rng.shuffle(&mut spent);
        spent.into_iter().for_each(|entity| _ = world.despawn(entity));
        let file = Gltf::from_slice(file.to_string().as_bytes()).unwrap();
        let roots = [(); 2].map(|()| file.spawn(&mut world, &import).unwrap().roots).concat();
        assert!(!roots.is_sorted_by_key(|root| root.index_u32()));
        assert_eq!(Export::of_scene(&world).unwrap().losses(), []);
        let out = exported(&world);
        let names =
            list(&out["scenes"][0], "nodes").iter().map(|root| &at(&out, "nodes", root)["name"]);
        assert_eq!(names.collect::<Vec<_>>(), ["c", "a", "d", "b", "c", "a", "d", "b"]);
    }
}

#[test]
fn what_gltf_has_no_place_for_is_listed() {
    let mut world = World::new();
    let mut painted = Material::default();
    painted.color_texture = Some(Texture::new(Image::new("image/png", png())));
    world.spawn((Shape::Sphere { radius: 1.0 }, painted));
    world.spawn(Camera::perspective(1.0).with_viewport(Vec2::ZERO, Vec2::ONE));
    world.spawn((Transform::IDENTITY, children![Transform64::IDENTITY, Transform2d::IDENTITY]));
    world.spawn(children![GltfNode(0)]);
    let odd = VertexData::default().with("heat", Attribute::new(&[[0.0]; 3]));
    let mesh = Mesh::new(Vec3::AXES.into(), vec![[0, 1, 2]]).unwrap();
    world.spawn(Shape::Mesh(mesh.with_vertex_data(odd).unwrap()));
    let export = Export::of_scene(&world).unwrap();
    let places: Vec<_> = export.losses().iter().map(|loss| loss.place.as_str()).collect();
    let wanted = ["GltfSource", "Material", "Transform2d", "Viewport", r#"the attribute "heat""#];
    assert_eq!(places, wanted);
    kept(&export, "losses");
}
