//! What a release stored must open whole in every later one. The files in `fixtures` never change.

#[cfg(target_family = "wasm")]
#[macro_use]
extern crate orrery_testkit as wasm_bindgen_test;

/// A released `StoredScene`, as JSON and as postcard.
macro_rules! fixture {
    ($name:literal) => {
        (
            include_str!(concat!("fixtures/", $name, ".json")),
            &include_bytes!(concat!("fixtures/", $name, ".postcard"))[..],
        )
    };
}

mod by_reflection;
mod by_serde;
mod imported;

mod moving;
mod whole;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;
use bevy_orrery::scene::SharedRoot;

fn app() -> App {
    let mut app = App::new();
    app.add_plugins((OrreryPlugin::default().with_f64().with_2d(), OrreryScenePlugin::default()));
    app.add_plugins((OrreryAnimationPlugin::default(), OrreryOriginPlugin::default()));
    app
}

/// A scene with each component that can be stored, and each of their variants.
fn sample() -> App {
    let mut app = app();
    let (world, name) = (app.world_mut(), Name::new);
    let turn = Quat::from_xyzw(0.0, 0.6, 0.0, 0.8);
    let pose = Transform::from_xyz(1.0, 2.0, 3.0)
        .with_rotation(turn)
        .with_scale(Vec3::new(2.0, -1.0, 0.5));
    let shear = Shear { xy: 0.25, xz: 0.0, yz: -0.5 };
    let sail = Mesh::new_smooth(Vec3::AXES.into(), vec![Vec3::Y; 3], vec![[0, 1, 2]]).unwrap();
    let glass = Material::rgba(0.25, 0.5, 1.0, 0.5).with_double_sided(true);
    let parts = children![
        (
            name("box"),
            Shape::cuboid(1.0, 2.0, 3.0),
            pose,
            shear,
            RestPose { transform: pose, shear }
        ),
        (name("sail"), Shape::Mesh(sail), glass),
    ];
    let boat = world.spawn((name("boat"), pose, parts)).id();
    let boat = world.share(boat).unwrap();

    let spot = LightKind::Spot { inner_angle: 0.25, outer_angle: 0.5 };
    let plan =
        Camera::orthographic(4.0).with_aspect(2.0).with_viewport(Vec2::ONE, Vec2::splat(64.0));
    let far = Transform64::from_xyz(3e7, 0.25, 0.0);
    let flat = Transform2d::from_xy(1.0, 2.0).with_rotation(0.5).with_layer(3.0);
    let mut top = world.spawn((name("top"), pose));
    top.with_child((name("first use"), Use::new(&boat), pose))
        .with_child((name("second use"), Use::new(&boat)))
        .with_child((
            name("ball"),
            Shape::Sphere { radius: 0.5 },
            Inherit { scale: false, ..Inherit::ALL },
        ))
        .with_child((name("can"), Shape::Cylinder { radius: 0.5, height: 2.0 }, Visibility::Hidden))
        .with_child((name("hat"), Shape::Cone { radius: 0.5, height: 2.0 }))
        .with_child((name("sun"), Light::new(LightKind::Directional, 2.0)))
        .with_child((name("bulb"), Light::new(LightKind::Point, 3.0).with_color(Vec3::X)))
        .with_child((name("torch"), Light::new(spot, 4.0).with_range(9.0)))
        .with_child((name("eye"), Camera::perspective(0.75)))
        .with_child((name("plan"), plan))
        .with_child((
            name("far"),
            far,
            RestPose { transform: far, shear },
            children![(name("farther"), far)],
        ))
        .with_child((
            name("flat"),
            flat,
            RestPose { transform: flat, shear },
            children![(name("flatter"), flat)],
        ));
    app.update();
    app
}

/// The entities that belong to the sample.
fn named(world: &World) -> impl Iterator<Item = EntityRef<'_>> {
    world.iter_entities().filter(|entity| entity.contains::<Name>())
}

/// All that is known of each occurrence, world poses included, after an update.
fn describe(mut app: App) -> Vec<String> {
    app.update();
    let world = app.world();
    let describe = |occurrence: Result<bevy_orrery::scene::Occurrence, _>| {
        let path = occurrence.unwrap().path;
        let node = world.entity(path.node());
        let mut text = world.format_path(&path).unwrap();
        macro_rules! add {
            ($($component:ty),*) => {$(text += &format!(" {:?}", node.get::<$component>());)*};
        }
        add!(
            Transform,
            GlobalTransform,
            RestPose,
            Shear,
            Inherit,
            Material,
            Light,
            Camera,
            Visibility
        );
        add!(GlobalTransform64, RestPose<Transform64>, GlobalTransform2d, RestPose<Transform2d>);
        let mesh = node.get::<Shape>().map(Shape::mesh);
        let mesh =
            mesh.map(|(mesh, size)| (mesh.positions(), mesh.normals(), mesh.triangles(), size));
        format!("{text} {mesh:?} {}", node.contains::<SharedRoot>())
    };
    let mut lines: Vec<_> = world.visit().map(describe).collect();
    lines.push(format!("{:?}", world.resource::<SceneIndex>().bounds()));
    assert_eq!(lines.len(), 22);
    lines
}

/// `ORRERY_EXPORTS` names a folder to keep what was stored in, from which a new fixture can come.
fn keep(name: &str, bytes: &[u8]) {
    if let Some(folder) = std::env::var_os("ORRERY_EXPORTS") {
        std::fs::write(std::path::Path::new(&folder).join(name), bytes).unwrap();
    }
}

#[test]
fn components_stored_with_serde_open_whole() {
    let fresh = by_serde::save(sample().world());
    keep("serde.json", fresh.as_bytes());
    for text in [&fresh, include_str!("fixtures/serde-1.json")] {
        assert_eq!(describe(by_serde::load(text)), describe(sample()));
    }
}

#[test]
fn components_stored_by_reflection_open_whole() {
    let fresh = by_reflection::save(sample().world());
    keep("reflect.json", fresh.as_bytes());
    for text in [&fresh, include_str!("fixtures/reflect-1.json")] {
        assert_eq!(describe(by_reflection::load(text)), describe(sample()));
    }
}

#[test]
fn a_surface_and_a_label_of_version_1_join_the_material_in_any_order() {
    let material = r#"{"bevy_orrery::Material": {"color": [1, 0, 0, 1], "double_sided": true}}"#;
    let label = r#"{"bevy_orrery::MaterialLabel": {"name": "leaf", "extras": null}}"#;
    let surface = r#"{"bevy_orrery::Surface": {"metallic": 1, "roughness": 0.5, "emissive": [0, 0, 0],
        "alpha_mode": {"Mask": {"cutoff": 0.25}}, "mask_opacity": 0.75, "unlit": false,
        "normal_scale": 1, "occlusion_strength": 1}}"#;
    let mut wanted = Material::rgba(1.0, 0.0, 0.0, 0.75).with_double_sided(true);
    (wanted.metallic, wanted.roughness, wanted.name) = (1.0, 0.5, Some("leaf".into()));
    wanted.alpha_mode = AlphaMode::Mask { cutoff: 0.25 };
    let id = serde_json::to_string(&World::new().spawn_empty().id()).unwrap();
    for parts in [[material, surface, label], [label, surface, material]] {
        let mut app =
            by_reflection::load(&format!("[{id}, [{}]]", parts.join(",")).replace('\n', ""));
        app.update();
        let world = app.world_mut();
        assert_eq!(world.query::<&Material>().single(world).unwrap(), &wanted);
    }
}

#[test]
fn a_stored_mesh_is_checked_as_any_other() {
    let text = r#"{"positions": [[0, 0, 0]], "normals": null, "triangles": [[0, 0, 7]]}"#;
    assert!(serde_json::from_str::<Mesh>(text).unwrap_err().to_string().contains("names vertex 7"));
}

#[test]
fn an_exported_file_opens_whole() {
    let sample = sample();
    let fresh = Export::of_scene(sample.world()).unwrap().to_glb().unwrap();
    keep("export.glb", &fresh);
    for bytes in [&fresh[..], include_bytes!("fixtures/export-1.glb")] {
        let mut world = World::new();
        let imported =
            Gltf::from_slice(bytes).unwrap().spawn(&mut world, &Import::default()).unwrap();
        assert_eq!(imported.omissions, []);
        let found: Vec<_> = contents(&world).collect();
        assert_eq!(found.len(), 12);
        for ((pose, facts), (wanted_pose, wanted)) in
            found.into_iter().zip(contents(sample.world()))
        {
            assert!(pose.abs_diff_eq(wanted_pose, 1e-4), "{facts}: {pose} is not {wanted_pose}");
            assert_eq!(facts, wanted);
        }
    }
}

/// Each shape, light and camera, as far as glTF holds it.
fn contents(world: &World) -> impl Iterator<Item = (Affine3A, String)> {
    world.visit().map(Result::unwrap).filter_map(|occurrence| {
        let node = world.entity(occurrence.path.node());
        let shape =
            node.get::<Shape>().map(|shape| (shape.mesh().0.triangles().len(), shape.bounds()));
        let (light, camera) =
            (node.get::<Light>(), node.get::<Camera>().map(|it| (it.lens, it.aspect)));
        let material = node.get::<Material>().cloned().unwrap_or_default();
        let facts = format!("{shape:?} {light:?} {camera:?} {material:?} {}", occurrence.visible);
        (shape.is_some() || light.is_some() || camera.is_some())
            .then(|| (occurrence.transform.affine(), facts))
    })
}
