//! Clips beside edits, imports and exports.

use super::*;

/// A walk of 1.6 a lap. Its armature has a constant track, as exporters write one.
fn walker(world: &mut World) -> Entity {
    let walk = [
        slide("Armature", Vec3::ZERO, Vec3::ZERO),
        slide("Armature/Hips", Vec3::Y, Vec3::new(0.0, 1.0, 1.6)),
    ];
    let armature = (
        Name::new("Armature"),
        Transform::IDENTITY,
        playing("walk", walk),
        RootMotion::new("Hips"),
    );
    let armature = world.spawn(armature).id();
    bone(world, "Hips", armature, Vec3::Y);
    armature
}

#[test]
fn an_edit_of_an_imported_bone_outlasts_a_clip() {
    let mut world = World::new();
    let original = walker(&mut world);
    let rig =
        model(&world, original).spawn(&mut world, &Import::default()).unwrap().player.unwrap();
    let hips = named(&world, rig, "Hips");
    world.get_mut::<Transform>(hips).unwrap().translation.x += 10.0;
    player(&mut world, rig).play("walk").unwrap();
    frame(&mut world, 0.5);
    assert_near(place(&world, hips), Vec3::new(0.0, 1.0, 0.8));
    player(&mut world, rig).stop();
    frame(&mut world, 0.5);
    assert_near(place(&world, hips), Vec3::new(10.0, 1.0, 0.0));
}

#[test]
fn a_constant_track_of_the_armature_does_not_undo_root_motion() {
    let mut world = World::new();
    let armature = walker(&mut world);
    (0..35).for_each(|_| frame(&mut world, 0.1));
    assert_near(place(&world, armature), Vec3::Z * 5.6);
}

#[test]
fn a_pitched_walker_that_gains_a_child_walks_on() {
    let mut world = World::new();
    let (armature, pitch) = (walker(&mut world), Quat::from_rotation_x(52f32.to_radians()));
    frame(&mut world, 0.0);
    world.get_mut::<Transform>(armature).unwrap().rotation = pitch;
    bone(&mut world, "hat", armature, Vec3::Y);
    (0..10).for_each(|_| frame(&mut world, 0.1));
    assert_near(place(&world, armature), pitch * Vec3::Z * 1.6);
}

#[test]
fn a_difference_of_clips_matches_paths_as_binding_does() {
    let [nod, idle] = [("Hips", 3.0), ("Armature/Hips", 1.0)]
        .map(|(path, y)| Clip::new("clip", [slide(path, Vec3::Y * y, Vec3::Y * y)]).unwrap());
    assert_eq!(
        nod.relative_to(&idle, 0.0).unwrap().tracks(),
        [slide("Hips", Vec3::Y * 2.0, Vec3::Y * 2.0)]
    );
}

#[test]
fn a_player_keeps_only_its_own_clips() {
    let mut world = World::new();
    let clip = |n: usize| {
        Clip::new(&format!("{n}"), [slide("Hips", Vec3::ZERO, Vec3::X * n as f32)]).unwrap()
    };
    let rig = world.spawn((Transform::IDENTITY, ClipPlayer::new((0..3).map(clip)))).id();
    let hips = bone(&mut world, "Hips", rig, Vec3::ZERO);
    for n in 3..103 {
        player(&mut world, rig).play(&clip(n)).unwrap();
        frame(&mut world, 0.5);
        assert_near(place(&world, hips), Vec3::X * n as f32 / 2.0);
    }
    player(&mut world, rig).stop();
    assert_eq!(
        [
            player(&mut world, rig).clips().len(),
            model(&world, rig).clips(&Import::default()).unwrap().len()
        ],
        [3; 2]
    );
}

#[test]
fn a_clip_that_a_player_lists_twice_blends_with_itself() {
    let (mut world, clip) =
        (World::new(), Clip::new("go", [slide("", Vec3::ZERO, Vec3::X)]).unwrap());
    let node = world.spawn((Transform::IDENTITY, ClipPlayer::new([clip.clone(), clip]))).id();
    player(&mut world, node).blend([(0, 1.0), (1, 1.0)], 0.0).unwrap();
    (0..2).for_each(|_| frame(&mut world, 0.25));
    assert_near(place(&world, node), Vec3::X * 0.5);
}
