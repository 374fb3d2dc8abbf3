//! Players, skins, switches and the components of large worlds are stored, and go on as they would have.

use std::sync::Arc;

use serde_json::Value;

use super::whole::{copies, find};
use super::*;

fn clips() -> [Clip; 2] {
    let (turn, still) = (Quat::from_xyzw(0.0, 0.0, 0.6, 0.8), Quat::from_array([0.0; 4]));
    let turns = Values::Rotation(vec![still, Quat::IDENTITY, still, still, turn, still]);
    let walk = [
        Track::new(
            "hips",
            [0.0, 1.0],
            Values::Translation(vec![Vec3::Y, Vec3::new(2.0, 1.0, 0.0)]),
        ),
        Track::new("hips/upper", [0.0, 1.0], turns).with_interpolation(Interpolation::CubicSpline),
        Track::new("body", [0.0, 1.0], Values::Weights(vec![0.0, 1.0])),
    ];
    let grow = Track::new("flag", [0.0, 0.75], Values::Scale(vec![Vec3::ONE, Vec3::splat(3.0)]));
    let wave = Clip::new("wave", [grow.with_interpolation(Interpolation::Step)]).unwrap();
    [Clip::new("walk", walk).unwrap().with_events([(0.5, "step")]).unwrap(), wave]
}

/// A pilot in mid-fade on a ship far from zero, with each component and each of their variants.
/// Its IK has yet to turn a bone.
fn relaxed_voyage() -> App {
    let mut app = app();
    let world = app.world_mut();
    let mut node = |name: &'static str, parent: Option<Entity>, y| {
        let mut node = world.spawn((Name::new(name), Transform::from_xyz(0.25, y, 0.0)));
        parent.into_iter().for_each(|parent| _ = node.insert(Parent(parent)));
        node.id()
    };
    let deck = node("deck", None, 0.0);
    let [pilot, flag, tool, lamps, near, far] =
        ["pilot", "flag", "tool", "lamps", "near", "far"].map(|it| node(it, Some(deck), 2.0));
    let [hips, body] = ["hips", "body"].map(|it| node(it, Some(pilot), 1.0));
    let arm = node("arm", Some(hips), 0.5);
    let elbow = node("elbow", Some(arm), 1.0);
    let (hand, coat) = (node("hand", Some(elbow), 1.0), node("coat", Some(body), 0.0));
    _ = ["red", "green"].map(|it| node(it, Some(lamps), 0.0));

    let ship = (Name::new("ship"), Transform64::from_xyz(4.5e12, 0.0, 0.0), Interpolated);
    let ship = world.spawn((ship, FloatingOrigin::from_radius(50.0).unwrap())).id();
    world.entity_mut(deck).insert((Parent(ship), Rider::from_offset(DVec3::Z), Switch::All));
    world.entity_mut(lamps).insert(Switch::Child(1));
    world.entity_mut(near).insert((Lod::by_distance([10.0]).unwrap(), Switch::None));
    let by_size = Lod::by_screen_size(2.0, [64.0, 8.0]).unwrap().with_center(Vec3::Y).unwrap();
    world.entity_mut(far).insert(by_size);
    world.entity_mut(tool).insert(AttachedTo(hand));
    world.entity_mut(flag).insert(PlayedBy(pilot));
    world.entity_mut(arm).insert(Alias("upper".into()));

    let data = VertexData::default().with_influences(&[[(0, 0.25), (1, 0.75)]; 3]);
    let mesh = Mesh::new(Vec3::AXES.into(), vec![[0, 1, 2]]).unwrap();
    let mesh = mesh.with_vertex_data(data.with_morph_target(&[Vec3::Z; 3])).unwrap();
    let skin = Skin::new(vec![hips, hand], [Affine3A::from_translation(Vec3::NEG_Y); 2]).unwrap();
    world.entity_mut(body).insert((skin, MorphWeights(vec![0.5])));
    world.entity_mut(coat).insert((Shape::Mesh(mesh), DeformedBy(body)));

    let mut player = ClipPlayer::new(clips());
    player.blend([("walk", 3.0), ("wave", 1.0)], 1.0).unwrap().set_speed(0.5).unwrap();
    let added = player.layer(1).set_mask(Mask::only("flag")).set_additive(true);
    added.play("wave").unwrap().set_repeat(Repeat::PingPong);
    player.layer(2).fade_to("wave", 2.0).unwrap().set_repeat(Repeat::Once);
    world.entity_mut(pilot).insert((player, RootMotion::new("hips")));
    app.update();
    let world = app.world_mut();
    animate(world, 0.5);
    world.entity_mut(far).insert(Aim::new(Vec3::Z, hand).with_limit(1.0));
    world.entity_mut(hand).insert(Reach::new(near).with_pole(Vec3::Z));
    app
}

pub fn voyage() -> App {
    let mut app = relaxed_voyage();
    app.update();
    app
}

/// What is known of each node, and the numbers of its pose: now, as it plays on, and once it stops.
fn future(mut app: App) -> Vec<(String, Vec<f32>)> {
    let mut lines = Vec::new();
    let pilot = find(app.world(), "pilot");
    for (step, stops) in [(0.0, false), (0.25, false), (1.0, false), (0.0, true)] {
        if stops {
            app.world_mut().get_mut::<ClipPlayer>(pilot).unwrap().stop();
        }
        app.update();
        animate(app.world_mut(), step);
        app.update();
        let world = app.world();
        for at in world.visit().map(Result::unwrap) {
            let node = world.entity(at.path.node());
            let mut text = format!("{} {}", world.format_path(&at.path).unwrap(), at.visible);
            macro_rules! add {
                ($($component:ty),*) => {$(text += &format!(" {:?}", node.get::<$component>());)*};
            }
            add!(Switch, Lod, Alias, RootMotion, Rider, FloatingOrigin, Interpolated, Transform64);
            for clip in node.get::<ClipPlayer>().into_iter().flat_map(ClipPlayer::clips) {
                text +=
                    &format!("{clip:?} {:?} {:?}", clip.tracks(), Vec::from_iter(clip.events()));
            }
            let pose = node.get::<GlobalTransform>().map(|it| it.affine().to_cols_array());
            let vertices =
                world.deformed_vertices(&at.path).into_iter().flat_map(|it| it.positions);
            let numbers = pose.into_iter().flatten().chain(vertices.flat_map(|it| it.to_array()));
            lines.push((text, numbers.collect()));
        }
    }
    lines
}

#[track_caller]
fn assert_goes_on(app: App) {
    let (found, wanted) = (future(app), future(voyage()));
    assert_eq!([found.len(), wanted.len()], [4 * 16; 2]);
    for ((text, numbers), wanted) in found.iter().zip(&wanted) {
        assert_eq!((text, numbers.len()), (&wanted.0, wanted.1.len()));
        let is_near = numbers.iter().zip(&wanted.1).all(|(a, b)| (a - b).abs() < 1e-3);
        assert!(is_near, "{text}: {numbers:?} is not {:?}", wanted.1);
    }
}

#[test]
fn a_scene_in_mid_play_opens_whole_from_text_and_from_bytes() {
    let released = [fixture!("moving-1"), fixture!("moving-2")];
    for stored in copies(voyage().world(), "moving", &released) {
        let mut app = app();
        app.world_mut().spawn_batch([(); 5]);
        stored.spawn(app.world_mut());
        assert_goes_on(app);
    }
}

#[test]
fn its_components_open_whole_by_serde_and_by_reflection() {
    let fresh = [by_serde::save, by_reflection::save].map(|save| save(relaxed_voyage().world()));
    keep("moving-serde.json", fresh[0].as_bytes());
    keep("moving-reflect.json", fresh[1].as_bytes());
    for text in [&fresh[0], include_str!("fixtures/moving-serde-1.json")] {
        assert_goes_on(by_serde::load(text));
    }
    for text in [&fresh[1], include_str!("fixtures/moving-reflect-1.json")] {
        assert_goes_on(by_reflection::load(text));
    }
}

#[test]
fn a_baked_pose_is_exported_with_its_clips() {
    let mut voyage = voyage();
    let ship = find(voyage.world(), "ship");
    voyage.world_mut().entity_mut(ship).bake_pose().unwrap();
    let export = Export::of_scene(voyage.world()).unwrap();
    let places = export.losses().iter().map(|loss| &*loss.place);
    assert_eq!(
        places.collect::<Vec<_>>().join("; "),
        "Alias; AttachedTo; Lod; Reach, Aim or RootMotion; Switch; the clip \"walk\""
    );
    let fresh = export.to_glb().unwrap();
    keep("moving.glb", &fresh);
    // The released file counts from the origin.
    let origin = voyage.world().resource::<Origin>().position();
    for (bytes, origin) in
        [(&fresh[..], origin), (include_bytes!("fixtures/moving-1.glb"), DVec3::ZERO)]
    {
        let (mut world, original) = (World::new(), voyage.world());
        world.spawn((Transform64::from_translation(origin), FloatingOrigin::default()));
        propagate_world::<Transform>(&mut world);
        let imported =
            Gltf::from_slice(bytes).unwrap().spawn(&mut world, &Import::default()).unwrap();
        let clips = world.get::<ClipPlayer>(imported.player.unwrap()).unwrap().clips();
        assert!(
            clips.iter().map(|it| (it.name(), it.tracks().len())).eq([("walk", 3), ("wave", 1)])
        );
        let at = |world: &World, name| world.visit().named(name).next().unwrap().unwrap();
        for name in ["deck", "hand", "tool", "far", "red", "green"] {
            let [found, wanted] = [&world, original].map(|world| at(world, name));
            let [shown, wanted] = [found.transform, wanted.transform].map(|it| it.affine());
            // In the released file, it is aimed at where the hand was before its `Reach`.
            let is_alike = match name {
                "far" if origin == DVec3::ZERO => {
                    shown.translation.abs_diff_eq(wanted.translation, 1e-3)
                }
                _ => shown.abs_diff_eq(wanted, 1e-3),
            };
            assert!(is_alike, "{name}");
            assert_eq!(found.visible, name != "red");
        }
        let [found, wanted] = [&world, original]
            .map(|world| world.deformed_vertices(find(world, "coat")).unwrap().positions[0]);
        assert!(found.abs_diff_eq(wanted, 1e-3), "{found} is not {wanted}");
    }
}

#[test]
fn a_crowd_holds_each_clip_and_each_set_of_bind_matrices_once() {
    let (voyage, mut world) = (voyage(), World::new());
    let pilot = StoredScene::of_subtree(voyage.world(), find(voyage.world(), "pilot")).unwrap();
    (0..20).for_each(|_| _ = pilot.spawn(&mut world));
    let text = serde_json::to_string(&StoredScene::of_scene(&world).unwrap()).unwrap();
    assert_eq!(text.matches("CubicSpline").count(), 1);

    let mut world = World::new();
    serde_json::from_str::<StoredScene>(&text).unwrap().spawn(&mut world);
    let players: Vec<_> = world.query::<&ClipPlayer>().iter(&world).cloned().collect();
    assert!(players.len() == 20 && players.iter().all(|it| it.clips() == players[0].clips()));
    let skins: Vec<_> = world.query::<&Skin>().iter(&world).collect();
    assert!(skins.iter().all(|it| Arc::ptr_eq(it.inverse_binds(), skins[0].inverse_binds())));
}

#[test]
fn clips_that_differ_only_by_their_events_still_share_their_tracks() {
    let ([walk, _], mut world) = (clips(), World::new());
    for time in [0.0, 0.25, 0.75] {
        let player = ClipPlayer::new([walk.with_events([(time, "squeak")]).unwrap()]);
        world.spawn((Transform::IDENTITY, player));
    }
    let text = serde_json::to_string(&StoredScene::of_scene(&world).unwrap()).unwrap();
    assert_eq!(text.matches("CubicSpline").count(), 1);

    let mut world = World::new();
    let roots = serde_json::from_str::<StoredScene>(&text).unwrap().spawn(&mut world).roots;
    let clips =
        Vec::from_iter(roots.iter().map(|&it| &world.get::<ClipPlayer>(it).unwrap().clips()[0]));
    assert!(
        clips.iter().all(|it| it.name() == "walk" && std::ptr::eq(it.tracks(), clips[0].tracks()))
    );
    let squeaks = clips.iter().flat_map(|it| it.events()).filter(|it| it.1 == "squeak");
    assert!(squeaks.map(|it| it.0).eq([0.0, 0.25, 0.75]));
}

#[test]
fn a_node_that_is_attached_is_listed_whatever_it_inherits() {
    let mut world = World::new();
    let hand = world.spawn(Transform::IDENTITY).id();
    world.spawn((Transform::IDENTITY, AttachedTo(hand), Inherit { scale: false, ..Inherit::ALL }));
    let export = Export::of_scene(&world).unwrap();
    assert!(export.losses().iter().map(|loss| &*loss.place).eq(["AttachedTo"]));
}

#[test]
fn a_clone_names_its_own_nodes_however_deep_they_are() {
    let mut voyage = voyage();
    let world = voyage.world_mut();
    // To a sibling that is cloned later.
    let [lamps, far] = ["lamps", "far"].map(|name| find(world, name));
    world.entity_mut(lamps).insert(AttachedTo(far));
    let mut deck = world.entity_mut(find(world, "deck"));
    let clone = deck.clone_and_spawn_with_opt_out(|it| _ = it.linked_cloning(true));
    let [pilot, flag, tool, near, far, hips, hand, body] =
        ["pilot", "flag", "tool", "near", "far", "hips", "hand", "body"].map(|name| {
            world.visit_from(clone).unwrap().named(name).next().unwrap().unwrap().path.node()
        });
    assert_eq!(
        (world.get(flag), world.get(tool)),
        (Some(&PlayedBy(pilot)), Some(&AttachedTo(hand)))
    );
    let goals = [world.get::<Aim>(far).unwrap().goal, world.get::<Reach>(hand).unwrap().goal];
    assert_eq!(goals, [hand.into(), near.into()]);
    assert_eq!(world.get::<Skin>(body).unwrap().joints(), [hips, hand]);
    let mut attachments = world.query::<&bevy_orrery::worlds::Attachments>();
    assert!(attachments.iter(world).map(|it| it.len()).eq([1; 4]));
}

#[test]
fn a_link_to_what_was_not_stored_is_dropped() {
    let (voyage, mut world) = (voyage(), World::new());
    for name in ["tool", "flag"] {
        let stored = StoredScene::of_subtree(voyage.world(), find(voyage.world(), name)).unwrap();
        let root = stored.spawn(&mut world).roots[0];
        assert_eq!((world.get::<AttachedTo>(root), world.get::<PlayedBy>(root)), (None, None));
    }
}

/// The JSON pointer of each number, text and list in `value`.
fn places(value: &Value, place: String, all: &mut Vec<String>) {
    let items =
        value.as_array().into_iter().flatten().enumerate().map(|(at, it)| (at.to_string(), it));
    let members = value.as_object().into_iter().flatten().map(|(key, it)| (key.clone(), it));
    items.chain(members).for_each(|(key, part)| places(part, format!("{place}/{key}"), all));
    all.extend((!value.is_object()).then_some(place));
}

#[test]
fn a_damaged_player_or_skin_is_refused_or_plays_without_a_panic() {
    let sound = serde_json::to_value(StoredScene::of_scene(voyage().world()).unwrap()).unwrap();
    let (mut all, mut opened) = (Vec::new(), 0);
    for name in ["Players", "Bindings", "Skin", "PlayedBy", "AttachedTo", "RootMotion"] {
        places(&sound["components"][name], format!("/components/{name}"), &mut all);
    }
    for place in &all {
        for odd in ["0", "7", "-1", "4294967295", "1e39", "[]"] {
            let mut damaged = sound.clone();
            *damaged.pointer_mut(place).unwrap() = odd.parse().unwrap();
            let Ok(stored) = serde_json::from_value::<StoredScene>(damaged) else { continue };
            let mut world = World::new();
            stored.spawn(&mut world);
            let play = std::panic::AssertUnwindSafe(|| {
                [0.0, 0.75].into_iter().for_each(|step| animate(&mut world, step));
                _ = Export::of_scene(&world);
            });
            assert!(std::panic::catch_unwind(play).is_ok(), "{odd} at {place}");
            opened += 1;
        }
    }
    assert!((all.len()..5 * all.len()).contains(&opened), "{opened} of {}", 6 * all.len());
}
