//! Tests of the pictures and of the real interface. All but those of the document need an adapter.

mod clips;
mod document;
mod failures;
mod handles;
mod interface;
mod pixels;
mod shot;
mod surfaces;
mod user;

use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;

use crate::document::Document;

const RED: Material = Material::rgb(1.0, 0.0, 0.0);
const GREEN: Material = Material::rgb(0.0, 1.0, 0.0);
const BLUE: Material = Material::rgb(0.0, 0.0, 1.0);

fn named(name: &'static str, x: f32, y: f32, z: f32) -> impl Bundle {
    (Name::new(name), Transform::from_xyz(x, y, z))
}

/// A ball beside a cart, which is scaled unevenly and carries a turned crate.
fn yard() -> Document {
    let mut world = World::new();
    let turned = Transform::from_xyz(0.0, 1.5, 0.0).with_rotation(Quat::from_rotation_z(0.5));
    let wide = Transform::from_xyz(2.0, 0.0, 0.0).with_scale(Vec3::new(2.0, 1.0, 1.0));
    let cube = Shape::cuboid(1.0, 1.0, 1.0);
    let load =
        children![(Name::new("crate"), turned, cube.clone(), BLUE), named("flag", 0.0, 3.0, 0.0)];
    world.spawn((Name::new("cart"), wide, cube, GREEN, load));
    let ball = Transform::from_xyz(-2.0, 0.0, 0.0);
    world.spawn((Name::new("ball"), Shape::Sphere { radius: 1.0 }, RED)).place(ball).unwrap();
    Document::new(world).unwrap()
}

/// The first occurrence with this name.
fn find(document: &Document, name: &str) -> NodePath {
    let mut paths = document.world.visit().map(|occurrence| occurrence.unwrap().path);
    paths.find(|path| document.name_of(path.node()) == name).expect(name)
}

fn pose(document: &Document, name: &str) -> Affine3A {
    document.world.occurrence_transform(find(document, name)).unwrap().affine()
}

/// Each occurrence in order, with its depth, its pose and whether it is shown.
fn snapshot(document: &Document) -> Vec<bevy_orrery::scene::Occurrence> {
    document.world.visit().map(Result::unwrap).collect()
}
