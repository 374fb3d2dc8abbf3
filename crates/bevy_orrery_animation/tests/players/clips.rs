//! Making and sampling clips.

use bevy_orrery_animation::TrackError;
use fastrand::Rng;
use glam::Quat;

use super::*;
use crate::plain::any_track;

#[test]
fn tracks_are_sampled_as_gltf_defines() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..30 {
        let names: Vec<_> = (0..rng.usize(1..80)).map(|at| format!("bone {at}")).collect();
        let tracks = names.iter().flat_map(|name| (0..4).map(move |property| (name, property)));
        let clip = clip("", tracks.map(|(name, it)| any_track(&mut rng, name, it, 3.0)));
        let mut stage = Stage::new([clip.clone()]);
        let bones: Vec<_> = names.iter().map(|it| bone(&mut stage.world, it, stage.root)).collect();
        for _ in 0..20 {
            let key = rng.choice(&rng.clone().choice(clip.tracks()).unwrap().times).unwrap();
            let time = if rng.bool() { *key } else { rng.f32() * clip.duration() };
            stage.player().play(0).unwrap().seek(time).unwrap();
            stage.step(0.0);
            for (at, track) in clip.tracks().iter().enumerate() {
                let found = random::read(&stage.world, bones[at / 4])[at % 4];
                let error = plain::distance(at % 4 == 1, found, plain::sample(track, time));
                assert!(error < 2e-5, "{found} at {time} s of {track:?}");
            }
        }
    }
}

/// The drop-in's promise rests on this. Elsewhere glam sums a dot product in another order.
#[test]
#[cfg(target_arch = "x86_64")]
fn blends_equal_those_of_glam_to_the_bit() {
    use bevy_orrery_animation::internals::sampling::{Kind, add, mix};
    use glam::Vec4;

    use crate::plain::any_vector;

    let mut rng = Rng::with_seed(2);
    let mut any = |reach: f32| Quat::from_scaled_axis(any_vector(&mut rng) * reach);
    for (len, share) in (0..100).zip([0.0, 0.3, 0.5, 1.0, 2.5, -7.0].into_iter().cycle()) {
        let from: Vec<_> = (0..len).map(|_| any(4.0)).collect();
        let reaches = [0.0, 1e-4, 1e-2, 4.0].into_iter().cycle();
        let to: Vec<_> = from.iter().zip(reaches).map(|(&it, reach)| any(reach) * it).collect();
        let [mut mixed, other] =
            [&from, &to].map(|all| all.iter().map(|&it| Vec4::from(it)).collect::<Vec<_>>());
        let (mut added, channels) = (mixed.clone(), Vec::from_iter(0..len as u32));
        mix(Kind::Rotation, &mut mixed, &other, &channels, share);
        add(Kind::Rotation, &mut added, &other, &channels, share);
        for at in 0..len {
            assert_eq!(mixed[at], from[at].slerp(to[at], share).into());
            assert_eq!(added[at], (Quat::IDENTITY.slerp(to[at], share) * from[at]).into());
        }
    }
}

#[test]
fn a_rotation_takes_the_shorter_arc() {
    let keys = vec![Quat::IDENTITY, -Quat::from_rotation_z(20f32.to_radians())];
    let mut stage =
        Stage::new([clip("", [Track::new("hips", [0.0, 1.0], Values::Rotation(keys))])]);
    stage.player().play(0).unwrap();
    stage.step(0.5);
    let wanted = Quat::from_rotation_z(10f32.to_radians());
    assert!(stage.local(stage.hips).rotation.abs_diff_eq(wanted, 1e-6));
}

#[test]
fn a_bad_track_is_named_with_its_fault() {
    let ones = |count| Values::Scale(vec![Vec3::ONE; count]);
    let track = |times: &[f32], values| Track::new("a/b", times, values);
    let cubic = track(&[0.0], ones(1)).with_interpolation(Interpolation::CubicSpline);
    let no_turn = Values::Rotation(vec![Quat::IDENTITY, Quat::from_xyzw(0.0, 0.0, 0.0, 0.0)]);
    for (bad, wanted) in [
        (track(&[], ones(0)), TrackError::Empty),
        (track(&[0.0, f32::NAN], ones(2)), TrackError::TimeNotFinite(1)),
        (track(&[0.0, 2.0, 1.0], ones(3)), TrackError::Unsorted(2)),
        (track(&[0.0, 1.0], ones(4)), TrackError::Counts { keys: 2, values: 4 }),
        (cubic, TrackError::Counts { keys: 1, values: 1 }),
        (
            track(&[0.0, 1.0], Values::Weights(vec![0.0; 5])),
            TrackError::Counts { keys: 2, values: 5 },
        ),
        (track(&[0.0], Values::Weights(vec![])), TrackError::Counts { keys: 1, values: 0 }),
        (track(&[0.0], Values::Weights(vec![f32::INFINITY])), TrackError::ValueNotFinite(0)),
        (track(&[0.0], Values::Weights(vec![0.0; 70_000])), TrackError::TooManyWeights(70_000)),
        (track(&[0.0, 1.0], no_turn), TrackError::ZeroRotation(1)),
        (slide("a/b", &[(0.0, 1.0)]), TrackError::Repeats(0)),
    ] {
        let error = Clip::new("Walk", [slide("a/b", &[(0.0, 0.0)]), bad]).unwrap_err();
        assert!(matches!(error, AnimationError::Track { index: 1, fault, .. } if fault == wanted));
        assert!(error.to_string().starts_with(r#"track 1 of the clip "Walk""#), "{error}");
        assert!(error.to_string().contains(r#""a/b""#), "{error}");
    }
    let late = hold("", &[("hips", 0.0)]).with_events([(1.5, "step")]);
    assert!(
        matches!(late, Err(AnimationError::EventOutside { name, time: 1.5, .. }) if name == "step")
    );
}

#[test]
fn any_number_of_weights_is_played_and_then_given_back() {
    let weights = [[0.0; 7], [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]].concat();
    let mut stage =
        Stage::new([clip("", [Track::new("hips", [0.0, 2.0], Values::Weights(weights))])]);
    stage.world.entity_mut(stage.hips).insert(MorphWeights(vec![9.0; 8]));
    let weights = |stage: &Stage| stage.world.get::<MorphWeights>(stage.hips).unwrap().0.clone();
    stage.player().play(0).unwrap();
    assert_eq!(weights(stage.step(1.0)), [0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 9.0]);
    stage.player().stop();
    assert_eq!(weights(stage.step(1.0)), [9.0; 8]);
}
