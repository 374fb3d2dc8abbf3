//! What a release stored must open in every later one. The files in `fixtures` never change.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_orrery_dropin::prelude::*;
use bevy_reflect::serde::{ReflectDeserializer, ReflectSerializer};
use bevy_transform::prelude::*;
use glam::{Quat, Vec3};
use serde::de::DeserializeSeed;

const PLACED: Transform = Transform {
    translation: Vec3::new(1.0, 2.0, 3.0),
    rotation: Quat::from_xyzw(0.0, 0.6, 0.0, 0.8),
    scale: Vec3::new(-1.0, 0.5, 2.0),
};

fn rest_pose() -> RestPose {
    RestPose { transform: PLACED, shear: Default::default() }
}

#[test]
fn a_rest_pose_goes_through_serde() {
    let stored = include_str!("fixtures/serde-1.json").trim();
    assert_eq!(serde_json::to_string(&rest_pose()).unwrap(), stored);
    assert_eq!(serde_json::from_str::<RestPose>(stored).unwrap(), rest_pose());
}

#[test]
fn a_rest_pose_goes_through_the_plugins_registry() {
    let stored = include_str!("fixtures/reflect-1.json").trim();
    let mut app = App::new();
    app.add_plugins(OrreryTransformPlugin::default());
    let registry = app.world().resource::<AppTypeRegistry>().clone();
    let text = serde_json::to_string(&ReflectSerializer::new(&rest_pose(), &registry.read()));
    assert_eq!(text.unwrap(), stored);

    let mut reader = serde_json::Deserializer::from_str(stored);
    let loaded = ReflectDeserializer::new(&registry.read()).deserialize(&mut reader).unwrap();
    let mut node = app.world_mut().spawn(Transform::IDENTITY);
    node.insert_reflect(loaded).reset_transform().unwrap();
    assert_eq!(node.get(), Some(&PLACED));
}
