//! A hierarchy as a program would store it with serde.

use bevy_ecs::entity::EntityHashMap;
use serde::{Deserialize, Deserializer, Serialize};

use super::*;

/// A marker is stored as null, which is not its absence.
fn present<'de, D: Deserializer<'de>>(from: D) -> Result<Option<serde_json::Value>, D::Error> {
    Deserialize::deserialize(from).map(Some)
}

macro_rules! record {
    ($($field:ident: $component:ty),*) => {
        #[derive(Serialize, Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Record {
            id: Entity,
            $(
                #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
                $field: Option<serde_json::Value>,
            )*
        }

        pub fn save(world: &World) -> String {
            let record = |entity: EntityRef| Record {
                id: entity.id(),
                $($field: entity.get::<$component>().map(|it| serde_json::to_value(it).unwrap()),)*
            };
            let authored = |entity: EntityRef| Record {
                transform: world.poses().authored_transform(entity.id()).ok().map(|it| serde_json::json!(it)),
                weights: world.authored_weights(entity.id()).map(|it| serde_json::json!(it)),
                ..record(entity)
            };
            let mut records: Vec<_> = named(world).map(authored).collect();
            records.sort_by_key(|record| record.id.index_u32());
            let lines: Vec<_> = records.iter().map(|it| serde_json::to_string(it).unwrap()).collect();
            lines.join("\n") + "\n"
        }

        pub fn load(text: &str) -> App {
            let records: Vec<Record> = text.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
            let mut app = app();
            let world = app.world_mut();
            // Newest first, so that no entity gets the id that it had.
            let mut ids: EntityHashMap<_> = records.iter().rev().map(|it| (it.id, world.spawn_empty().id())).collect();
            for record in records {
                $(if let Some(value) = record.$field {
                    let mut component: $component = serde_json::from_value(value).unwrap();
                    Component::map_entities(&mut component, &mut ids);
                    world.entity_mut(ids[&record.id]).insert(component);
                })*
            }
            app
        }
    };
}

record! {
    name: Name, parent: Parent, shear: Shear, inherit: Inherit,
    transform: Transform, global: GlobalTransform, rest: RestPose,
    transform64: Transform64, global64: GlobalTransform64, rest64: RestPose<Transform64>,
    transform2d: Transform2d, global2d: GlobalTransform2d, rest2d: RestPose<Transform2d>,
    shape: Shape, material: Material, light: Light, camera: Camera, visibility: Visibility,
    shared_root: SharedRoot, used: Use,
    switch: Switch, lod: Lod, skin: Skin, weights: MorphWeights, deformed_by: DeformedBy,
    player: ClipPlayer, played_by: PlayedBy, alias: Alias, root_motion: RootMotion, reach: Reach, aim: Aim,
    attached_to: AttachedTo, rider: Rider, origin: FloatingOrigin, interpolated: Interpolated
}

/// Our feature `serde` turns on serde_json's `float_roundtrip`.
#[test]
fn transforms_in_double_precision_come_back_to_the_bit() {
    for seed in 0..10_000 {
        let (translation, rotation, scale) = orrery_testkit::any_pose(seed);
        let local = Transform64 {
            translation: translation.as_dvec3() * std::f64::consts::PI.powi(seed as i32 % 30),
            rotation: rotation.as_dquat().normalize(),
            scale: scale.as_dvec3().recip(),
        };
        let text = serde_json::to_string(&local).unwrap();
        assert_eq!(serde_json::from_str::<Transform64>(&text).unwrap(), local);
    }
}
