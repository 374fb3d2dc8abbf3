//! A scene that is stored in one call each way.

use bevy_ecs::entity_disabling::Disabled;
use bevy_orrery::store::{ComponentList, Components, StoredScene};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::*;

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Follows(#[entities] Entity);

struct Game;

impl Components for Game {
    fn list(list: &mut impl ComponentList) {
        list.add::<Follows>("Follows");
    }
}

fn find(world: &World, name: &str) -> Entity {
    named(world).find(|it| it.get::<Name>().unwrap().as_str() == name).unwrap().id()
}

/// The sample, with a mesh that two nodes share, and what else only a whole scene keeps.
fn richer_sample() -> App {
    let mut app = sample();
    let world = app.world_mut();
    let [sail, ball, hat] = ["sail", "ball", "hat"].map(|name| find(world, name));
    let (mesh, stranger) = (world.get::<Shape>(sail).unwrap().clone(), world.spawn_empty().id());
    world.entity_mut(ball).insert((mesh, GltfNode(7), Follows(sail)));
    world.entity_mut(hat).insert((Disabled, Follows(stranger)));
    app
}

#[test]
fn a_scene_opens_whole_from_text_and_from_bytes() {
    let stored = StoredScene::<Game>::of_scene_with_extra(richer_sample().world());
    let (text, bytes) =
        (serde_json::to_string(&stored).unwrap(), postcard::to_allocvec(&stored).unwrap());
    keep("scene.json", text.as_bytes());
    keep("scene.postcard", &bytes);
    let sorted = serde_json::from_value(serde_json::to_value(&stored).unwrap()).unwrap();
    let texts =
        [&text, include_str!("fixtures/scene-1.json")].map(|it| serde_json::from_str(it).unwrap());
    let bytes = [&bytes[..], include_bytes!("fixtures/scene-1.postcard")]
        .map(|it| postcard::from_bytes(it).unwrap());
    for stored in [stored, sorted].into_iter().chain(texts).chain(bytes) {
        let mut app = app();
        let world = app.world_mut();
        world.spawn_batch([(); 5]);
        let spawned = stored.spawn(world);
        let [top, boat, sail, ball, hat] =
            ["top", "boat", "sail", "ball", "hat"].map(|it| find(world, it));
        assert_eq!((&spawned.roots[..], spawned.shared[0].root()), (&[top][..], boat));
        assert_eq!(update_scene(world).use_count(&spawned.shared[0]), 2);
        assert_eq!(world.get::<Shape>(ball), world.get(sail));
        assert_eq!((world.get(ball), world.get(ball)), (Some(&GltfNode(7)), Some(&Follows(sail))));
        assert_eq!(world.get(hat), Some(&Follows(Entity::PLACEHOLDER)));
        assert!(world.entity(hat).contains::<Disabled>());
        drop(spawned);
        assert_eq!(describe(app), describe(richer_sample()));
    }
}

#[test]
fn a_subtree_brings_what_it_uses_and_can_be_spawned_again_and_again() {
    let mut app = sample();
    let world = app.world_mut();
    let stored = StoredScene::of_subtree(world, find(world, "second use")).unwrap();
    let before = named(world).count();
    let copies = [(); 2].map(|()| stored.spawn(world));
    assert_eq!(named(world).count(), before + 8);
    let sails = copies.map(|copy| {
        let sail = world.visit_from(copy.roots[0]).unwrap().named("sail").next().unwrap().unwrap();
        assert_eq!(world.format_path(&sail.path).unwrap(), "second use/boat/sail");
        sail.path.node()
    });
    assert!(sails[0] != sails[1] && world.get::<Shape>(sails[0]) == world.get(sails[1]));
    world.despawn(sails[0]);
    assert_eq!(
        StoredScene::of_subtree(world, sails[0]).unwrap_err(),
        NodeError::Missing(sails[0]).into()
    );
}

#[test]
fn roots_keep_their_order_and_depth_needs_no_stack() {
    let mut world = World::new();
    let names: Vec<_> = (0..300).map(|n| Name::new(n.to_string())).collect();
    let roots: Vec<_> =
        names.iter().map(|name| world.spawn((name.clone(), Transform::IDENTITY)).id()).collect();
    (0..20_000).fold(roots[0], |parent, _| world.spawn(Parent(parent)).id());
    let text = serde_json::to_string(&StoredScene::of_scene(&world)).unwrap();
    roots.into_iter().for_each(|root| world.despawn_subtree(root).unwrap());
    serde_json::from_str::<StoredScene>(&text).unwrap().spawn(&mut world);
    let met: Vec<_> = world.visit().map(|it| it.unwrap().path.node()).collect();
    assert!(met.len() == 20_300 && met.iter().filter_map(|&it| world.get::<Name>(it)).eq(&names));
}

#[test]
fn a_damaged_scene_is_refused_with_its_cause() {
    let sound = serde_json::to_value(StoredScene::of_scene(sample().world())).unwrap();
    for (place, value, cause) in [
        ("/version", json!(2), "of version 2"),
        ("/structure/parents/1", json!(1), "the parent of node 1"),
        ("/structure/shared/0", json!(99), "node 99 is shared"),
        ("/structure/uses/0/0", json!(99), "node 99 is shared or a use"),
        ("/structure/uses/0/1", json!(1), "uses shared subtree 1"),
        ("/components/Light/nodes/0", json!(99), "a Light is on node 99"),
        ("/components/Light/values", json!([]), "the values of Light"),
        ("/components/Shape/values/which/0", json!(99), "the values of Shape"),
        ("/extra", json!({"Follows": {"nodes": [], "values": []}}), "\"Follows\", which"),
    ] {
        let mut damaged = sound.clone();
        *damaged.pointer_mut(place).unwrap() = value;
        let error = serde_json::from_value::<StoredScene>(damaged).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
