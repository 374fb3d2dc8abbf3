//! Builds a room whose chairs are one shared subtree, picks a chair's leg, and saves it all as glTF.

use std::f32::consts::FRAC_PI_2;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;
use clap::Parser;

const WINDOW: Vec2 = Vec2::new(1200.0, 800.0);
const OAK: Material = Material::rgb(0.45, 0.25, 0.1);
const CORNERS: [(&str, f32, f32); 4] = [
    ("front left", -1.0, 1.0),
    ("front right", 1.0, 1.0),
    ("back left", -1.0, -1.0),
    ("back right", 1.0, -1.0),
];

/// Builds a room with shared chairs, picks a chair's leg, and saves the room.
#[derive(Parser)]
struct Arguments {
    /// The .glb or .gltf file to write
    #[arg(default_value = "room.glb")]
    out: PathBuf,
}

fn at(name: impl Into<String>, x: f32, y: f32, z: f32) -> (Name, Transform) {
    (Name::new(name.into()), Transform::from_xyz(x, y, z))
}

fn aimed(name: &'static str, from: Vec3, target: Vec3) -> (Name, Transform) {
    (Name::new(name), Transform::from_translation(from).looking_at(target, Vec3::Y))
}

fn share_chair(world: &mut World) -> Result<Shared, SceneError> {
    let red = Material::rgb(0.6, 0.08, 0.06);
    let mut chair = world.spawn(at("chair", 0.0, 0.0, 0.0));
    chair.with_child((at("seat", 0.0, 0.47, 0.0), Shape::cuboid(0.46, 0.05, 0.46), red.clone()));
    chair.with_child((at("back", 0.0, 0.74, -0.21), Shape::cuboid(0.46, 0.5, 0.04), red));
    for (corner, x, z) in CORNERS {
        let leg = Shape::Cylinder { radius: 0.025, height: 0.45 };
        chair.with_child((at(format!("{corner} leg"), x * 0.19, 0.225, z * 0.19), leg, OAK));
    }
    let chair = chair.id();
    world.share(chair)
}

fn build_room(world: &mut World) -> Result<Entity, SceneError> {
    let chair = share_chair(world)?;
    let (plaster, warm) = (Material::rgb(0.7, 0.7, 0.62), Vec3::new(1.0, 0.8, 0.55));
    let mut room = world.spawn(at("room", 0.0, 0.0, 0.0));
    room.with_child((
        at("floor", 0.0, -0.05, 0.0),
        Shape::cuboid(5.0, 0.1, 5.0),
        Material::rgb(0.3, 0.32, 0.35),
    ));
    room.with_child((
        at("back wall", 0.0, 1.25, -2.5),
        Shape::cuboid(5.0, 2.5, 0.1),
        plaster.clone(),
    ));
    room.with_child((at("left wall", -2.5, 1.25, 0.0), Shape::cuboid(0.1, 2.5, 5.0), plaster));
    room.with_child((
        at("table", 0.0, 0.0, 0.0),
        children![
            (at("top", 0.0, 0.74, 0.0), Shape::Cylinder { radius: 0.7, height: 0.04 }, OAK),
            (at("foot", 0.0, 0.38, 0.0), Shape::Cone { radius: 0.3, height: 0.76 }, OAK),
            (
                at("ball", 0.2, 0.88, 0.1),
                Shape::Sphere { radius: 0.12 },
                Material::rgb(0.05, 0.25, 0.7)
            ),
        ],
    ));
    for number in 0..4 {
        let mut place = Transform::from_xyz(0.0, 0.0, -1.05);
        place.rotate_around(Vec3::ZERO, Quat::from_rotation_y(number as f32 * FRAC_PI_2));
        room.with_child((Name::new(format!("place {}", number + 1)), place, Use::new(&chair)));
    }
    let cone = LightKind::Spot { inner_angle: 0.25, outer_angle: 0.4 };
    room.with_child((
        aimed("daylight", Vec3::new(2.0, 3.0, 1.2), Vec3::ZERO),
        Light::new(LightKind::Directional, 1.2),
    ));
    room.with_child((
        at("lamp", -1.8, 1.7, -1.8),
        Light::new(LightKind::Point, 1.5).with_color(warm).with_range(6.0),
    ));
    room.with_child((
        aimed("spot", Vec3::new(0.0, 2.4, 0.3), Vec3::new(1.5, 0.0, -1.5)),
        Light::new(cone, 30.0),
    ));
    room.with_child((
        aimed("door", Vec3::new(3.2, 1.9, 4.0), Vec3::Y * 0.6),
        Camera::perspective(0.7),
    ));
    room.with_child((
        aimed("plan", Vec3::new(0.0, 3.0, 0.001), Vec3::ZERO),
        Camera::orthographic(5.5).with_aspect(1.0),
    ));
    Ok(room.id())
}

fn run(out: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let mut app = App::new();
    app.add_plugins((OrreryPlugin::default(), OrreryScenePlugin::default()));
    let room = build_room(app.world_mut())?;
    let door = app.world().find_by_names(room, ["door"]).ok_or("the room has no door camera")?;
    app.insert_resource(ActiveCamera(door.into())).update();

    let (world, index) = (app.world(), app.world().resource::<SceneIndex>());
    let view = world.active_view(WINDOW)?;
    let list = index.draw_list(&view)?;
    let shapes: usize = list.batches.iter().map(|batch| batch.instances.len()).sum();
    println!(
        "The door camera sees {shapes} shapes in {} batches, under {} lights.",
        list.batches.len(),
        list.lights.len()
    );

    let pixel =
        view.world_to_window(Vec3::new(0.19, 0.2, 1.24)).ok_or("the leg is behind the camera")?;
    let hit = index.pick_pixel(&view, pixel)?.ok_or("the pick hit nothing")?;
    println!("Pixel {pixel:.0} shows {}, at {:.2}.", world.format_path(&hit.path)?, hit.point);

    Export::of_scene(world)?.save(out)?;
    println!("Wrote {}", std::path::absolute(out)?.display());
    Ok(())
}

fn main() -> ExitCode {
    if let Err(error) = run(&Arguments::parse().out) {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
