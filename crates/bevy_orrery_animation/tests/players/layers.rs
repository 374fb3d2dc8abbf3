//! Masks, weights and additive layers.

use glam::Quat;

use super::*;

fn all_at(name: &str, x: f32) -> Clip {
    hold(name, &[("hips", x), ("hips/spine", x), ("hips/spine/head", x)])
}

#[test]
fn a_layer_covers_those_below_as_far_as_its_mask_and_weight_go() {
    let mut stage = Stage::new([all_at("low", 10.0), all_at("high", 20.0)]);
    stage.player().play("low").unwrap();
    stage.player().layer(3).set_mask(Mask::only("spine")).play("high").unwrap();
    stage.step(0.1).shows([10.0, 20.0, 20.0]);
    stage.player().layer(3).set_mask(Mask::only("hips").without("spine").with("head"));
    stage.step(0.1).shows([20.0, 10.0, 20.0]);
    stage.player().layer(3).set_weight(0.5).unwrap().fade_out(1.0).unwrap();
    stage.step(0.5).shows([12.5, 10.0, 12.5]);
    stage.player().layer(0).fade_out(0.0).unwrap();
    stage.step(0.0).shows([5.75, 1.0, 5.75]);
    stage.step(0.5).shows([1.0, 1.0, 1.0]);
}

#[test]
fn what_no_layer_moves_is_left_to_others() {
    let mut stage = Stage::new([all_at("", 10.0)]);
    stage.player().layer(0).set_mask(Mask::default().without("head")).play(0).unwrap();
    stage.step(0.1);
    stage.world.get_mut::<Transform>(stage.head).unwrap().translation.x = 7.0;
    stage.world.get_mut::<Transform>(stage.hips).unwrap().scale.x = 3.0;
    stage.step(0.1).shows([10.0, 10.0, 7.0]);
    assert_eq!(stage.local(stage.hips).scale.x, 3.0);
}

#[test]
fn an_additive_layer_adds_how_a_clip_differs_from_its_reference() {
    let turns = |keys: [Quat; 2]| Track::new("hips", [0.0, 1.0], Values::Rotation(keys.into()));
    let (lean, start) = (Quat::from_rotation_x(0.5), Quat::from_rotation_z(0.7));
    let base = clip("", [slide("hips", &[(0.0, 10.0)]), turns([lean; 2])]);
    let sizes = Track::new("hips", [0.0, 1.0], Values::Scale(vec![Vec3::ONE, Vec3::splat(3.0)]));
    let turning = turns([start, Quat::from_rotation_y(0.8) * start]);
    let nod = clip("", [slide("hips", &[(0.0, 4.0), (1.0, 8.0)]), turning, sizes]);
    let mut stage = Stage::new([base]);
    stage.player().play(0).unwrap();
    let layer = stage.player().layer(1).set_additive(true).set_weight(0.5).unwrap();
    layer.play(&nod.relative_to(&nod, 0.0).unwrap()).unwrap();
    stage.step(0.25).step(0.25).shows([11.0, 1.0, 1.0]);
    assert_near(stage.local(stage.hips).scale, Vec3::splat(1.5));
    assert!(stage.local(stage.hips).rotation.abs_diff_eq(Quat::from_rotation_y(0.2) * lean, 1e-5));
}
