//! A scene that is stored in one call each way.

use bevy_ecs::entity_disabling::Disabled;
use bevy_orrery::gltf::MeshLabel;
use bevy_orrery::store::{ComponentList, Components};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::*;

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Follows(#[entities] Entity);

pub struct Game;

impl Components for Game {
    fn list(list: &mut impl ComponentList) {
        list.add::<Follows>("Follows");
    }
}

pub fn find(world: &World, name: &str) -> Entity {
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

/// The scene of `world`: as it is stored, as it is read from each format, and as it was released.
pub fn copies(world: &World, name: &str, released: &[(&str, &[u8])]) -> Vec<StoredScene<Game>> {
    let stored = StoredScene::of_scene_with_extra(world).unwrap();
    let (text, bytes) =
        (serde_json::to_string(&stored).unwrap(), postcard::to_allocvec(&stored).unwrap());
    keep(&format!("{name}.json"), text.as_bytes());
    keep(&format!("{name}.postcard"), &bytes);
    keep(&format!("{name}.scene"), &rmp_serde::to_vec_named(&stored).unwrap());
    let sorted = serde_json::from_value(serde_json::to_value(&stored).unwrap()).unwrap();
    let all = [(&text[..], &bytes[..])].into_iter().chain(released.iter().copied());
    let read = all.flat_map(|(text, bytes)| {
        [serde_json::from_str(text).unwrap(), postcard::from_bytes(bytes).unwrap()]
    });
    [stored, sorted].into_iter().chain(read).collect()
}

#[test]
fn materials_strokes_attributes_and_labels_open_whole_and_shared() {
    let [atlas, bumps] = [[1, 2, 3], [4, 5, 6]].map(|bytes| Image::new("image/png", bytes));
    let mut leaves = Material::default();
    leaves.alpha_mode = AlphaMode::Mask { cutoff: 0.25 };
    leaves.color_texture = Some(Texture::new(atlas));
    let mut bark = leaves.clone();
    (bark.roughness, bark.normal_texture) = (0.5, Some(Texture::new(bumps)));
    let mut data = VertexData::default().with("TEXCOORD_0", Attribute::new(&[[0.25, 0.5]; 3]));
    data.morph_targets.push([("POSITION".into(), Attribute::new(&[[0.0, 0.0, 2.0]; 3]))].into());
    let mesh =
        Mesh::new(Vec3::AXES.into(), vec![[0, 1, 2]]).unwrap().with_vertex_data(data.clone());
    let twig =
        Strokes::new(StrokeKind::Lines, Vec3::AXES.into(), vec![0, 2], data.clone()).unwrap();
    let extras = Extras::from_json(r#"{"age": 90}"#).unwrap();
    let mesh_label = MeshLabel { name: Some("oak".into()), extras: Some(extras.clone()) };
    let labels = (extras, mesh_label);
    bark.name = Some("bark".into());
    let mut world = World::new();
    world.spawn((Shape::Mesh(mesh.unwrap()), bark, labels.clone()));
    world.spawn_batch(vec![(twig, leaves); 2]);

    let released = [fixture!("materials-1"), fixture!("materials-2")];
    for stored in copies(&world, "materials", &released) {
        let mut world = World::new();
        let roots = stored.spawn(&mut world).roots;
        let [trunk, one, other] = [0, 1, 2].map(|at| world.entity(roots[at]));
        assert_eq!((trunk.get(), trunk.get()), (Some(&labels.0), Some(&labels.1)));
        assert_eq!(trunk.get::<Shape>().unwrap().mesh().0.vertex_data(), &data);
        let twig = one.get::<Strokes>().unwrap();
        assert_eq!(
            (twig.indices(), twig.vertex_data(), Some(twig)),
            (&[0, 2][..], &data, other.get())
        );
        let [bark, leaves] = [trunk, one].map(|it| it.get::<Material>().unwrap());
        assert_eq!((bark.name.as_deref(), &leaves.name), (Some("bark"), &None));
        assert_eq!((&bark.color_texture, Some(leaves)), (&leaves.color_texture, other.get()));
        assert_eq!((bark.roughness, leaves.alpha_mode), (0.5, AlphaMode::Mask { cutoff: 0.25 }));
        let images = bark
            .textures()
            .into_iter()
            .flatten()
            .map(|it| (it.image.media_type(), it.image.bytes()));
        assert!(images.eq([("image/png", &[1, 2, 3][..]), ("image/png", &[4, 5, 6])]));
    }
}

#[test]
fn a_scene_opens_whole_from_text_and_from_bytes() {
    let released = [fixture!("scene-1"), fixture!("scene-2")];
    for stored in copies(richer_sample().world(), "scene", &released) {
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
    let refusal = StoredScene::of_subtree(world, sails[0]).unwrap_err();
    assert!(matches!(refusal, StoreError::Node(NodeError::Missing(it)) if it == sails[0]));
}

#[test]
fn roots_keep_their_order_and_depth_needs_no_stack() {
    let mut world = World::new();
    let names: Vec<_> = (0..300).map(|n| Name::new(n.to_string())).collect();
    let roots: Vec<_> =
        names.iter().map(|name| world.spawn((name.clone(), Transform::IDENTITY)).id()).collect();
    (0..20_000).fold(roots[0], |parent, _| world.spawn(Parent(parent)).id());
    let text = serde_json::to_string(&StoredScene::of_scene(&world).unwrap()).unwrap();
    roots.into_iter().for_each(|root| world.despawn_subtree(root).unwrap());
    serde_json::from_str::<StoredScene>(&text).unwrap().spawn(&mut world);
    let met: Vec<_> = world.visit().map(|it| it.unwrap().path.node()).collect();
    assert!(met.len() == 20_300 && met.iter().filter_map(|&it| world.get::<Name>(it)).eq(&names));
}

#[test]
fn a_damaged_scene_is_refused_with_its_cause() {
    let sound = serde_json::to_value(StoredScene::of_scene(sample().world()).unwrap()).unwrap();
    for (place, value, cause) in [
        ("/version", json!(3), "of version 3"),
        ("/structure/parents/1", json!(1), "the parent of node 1"),
        ("/structure/shared/0", json!(99), "node 99 is shared"),
        ("/structure/uses/0/0", json!(99), "node 99 is shared or a use"),
        ("/structure/uses/0/1", json!(1), "uses shared subtree 1"),
        ("/components/Light/nodes/0", json!(99), "a Light is on node 99"),
        ("/components/Light/values", json!([]), "the values of Light"),
        ("/components/Shapes/values/which/0", json!(99), "the values of Shape"),
        ("/extra", json!({"Follows": {"nodes": [], "values": []}}), "\"Follows\", which"),
    ] {
        let mut damaged = sound.clone();
        *damaged.pointer_mut(place).unwrap() = value;
        let error = serde_json::from_value::<StoredScene>(damaged).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
