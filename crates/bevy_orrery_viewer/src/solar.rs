//! The scene that is shown when no file is.

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;

const CLUSTERS: usize = 18;

/// How many radians a second a node turns about its Z axis.
#[derive(Component)]
pub struct Spin(f32);

pub fn spin(world: &mut World, seconds: f32) {
    for (mut transform, Spin(speed)) in world.query::<(&mut Transform, &Spin)>().iter_mut(world) {
        transform.rotate_z(speed * seconds);
    }
}

fn node(name: impl Into<String>, transform: Transform) -> impl Bundle {
    (Name::new(name.into()), transform, RestPose { transform, shear: Shear::NONE })
}

fn ball(name: &str, x: f32, y: f32, radius: f32, material: Material) -> impl Bundle + use<> {
    (node(name.to_owned(), Transform::from_xyz(x, y, 0.0)), Shape::Sphere { radius }, material)
}

/// A sun, an earth and a moon, in a belt whose clusters of rocks are one shared subtree.
pub fn system() -> Result<World, SceneError> {
    let mut world = World::new();
    let grey = Material::rgb(0.45, 0.42, 0.4);
    let rocks = children![
        ball("large rock", 0.0, 0.0, 5.0, grey.clone()),
        ball("small rock", 11.0, 16.0, 3.0, grey.clone()),
        ball("pebble", -9.0, -21.0, 2.0, grey),
    ];
    let rocks = world.spawn((node("rocks", Transform::IDENTITY), Spin(0.9), rocks)).id();
    let rocks = world.share(rocks)?;

    let quarter = Quat::from_rotation_z(FRAC_PI_2);
    let orbit = (
        node("earth orbit", Transform::from_xyz(150.0, 0.0, 0.0).with_rotation(quarter)),
        Spin(1.5),
        children![
            ball("earth", 0.0, 0.0, 16.0, Material::rgb(0.05, 0.3, 0.9)),
            ball("moon", 50.0, 0.0, 7.0, Material::rgb(0.8, 0.8, 0.8)),
        ],
    );
    let sunlight = (node("sunlight", Transform::IDENTITY), Light::new(LightKind::Point, 30_000.0));
    let sun = ball("sun", 0.0, 0.0, 42.0, Material::rgb(1.0, 0.6, 0.08));
    let from = |x, y, z| Transform::from_xyz(x, y, z).looking_at(Vec3::ZERO, Vec3::Z);
    let level = Transform::from_rotation(Quat::from_rotation_x(-FRAC_PI_2));
    let root = world.spawn((
        node("solar system", level),
        children![
            (sun, Spin(0.25), children![sunlight, orbit]),
            (node("starlight", from(90.0, -150.0, 170.0)), Light::new(LightKind::Directional, 1.5)),
            (node("telescope", from(-260.0, -260.0, 90.0)), Camera::perspective(0.7)),
        ],
    ));
    let root = root.id();
    let belt = world.spawn((node("belt", Transform::IDENTITY), Spin(-0.05), Parent(root))).id();
    for number in 1..=CLUSTERS {
        let mut place = Transform::from_xyz(255.0, 0.0, 0.0);
        place.rotate_around(
            Vec3::ZERO,
            Quat::from_rotation_z(number as f32 / CLUSTERS as f32 * TAU),
        );
        world.spawn((node(format!("cluster {number}"), place), Use::new(&rocks), Parent(belt)));
    }
    Ok(world)
}
