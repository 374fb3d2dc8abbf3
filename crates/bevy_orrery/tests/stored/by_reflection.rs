//! A hierarchy as Bevy's scenes store it: each registered component, under its type's path.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::reflect::{AppTypeRegistry, ReflectComponent};
use bevy_ecs::relationship::RelationshipHookMode;
use bevy_orrery::worlds::Attachments;
use bevy_reflect::serde::{ReflectDeserializer, ReflectSerializer};
use serde::de::DeserializeSeed;
use serde_json::Value;

use super::*;

pub fn save(world: &World) -> String {
    let registry = world.resource::<AppTypeRegistry>().read();
    let mut kinds: Vec<_> = registry.iter_with_data::<ReflectComponent>().collect();
    kinds.retain(|(kind, _)| !kind.type_info().is::<Children>());
    kinds.retain(|(kind, _)| !kind.type_info().is::<Attachments>());
    kinds.sort_by_key(|(kind, _)| kind.type_info().type_path());
    let mut entities: Vec<_> = named(world).collect();
    entities.sort_by_key(|entity| entity.id().index_u32());
    let line = |entity: EntityRef| {
        let components = kinds.iter().filter_map(|(_, kind)| kind.reflect(entity));
        let components: Vec<_> =
            components.map(|it| ReflectSerializer::new(it, &registry)).collect();
        serde_json::to_string(&(entity.id(), components)).unwrap() + "\n"
    };
    entities.into_iter().map(line).collect()
}

pub fn load(text: &str) -> App {
    let records: Vec<(Entity, Vec<Value>)> =
        text.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    let mut app = app();
    let world = app.world_mut();
    let registry = world.resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let mut ids: EntityHashMap<_> =
        records.iter().rev().map(|(id, _)| (*id, world.spawn_empty().id())).collect();
    for (id, components) in records {
        for value in components {
            let component = ReflectDeserializer::new(&registry).deserialize(value).unwrap();
            let type_id = component.get_represented_type_info().unwrap().type_id();
            let kind = registry.get_type_data::<ReflectComponent>(type_id).unwrap();
            let mut entity = world.entity_mut(ids[&id]);
            kind.apply_or_insert_mapped(
                &mut entity,
                &*component,
                &registry,
                &mut ids,
                RelationshipHookMode::Run,
            );
        }
    }
    app
}
