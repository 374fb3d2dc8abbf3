use eframe::egui::{Key, Modifiers, PointerButton, Pos2, vec2};

use super::user::User;
use super::*;
use crate::window::handles::Handles;

/// The point at this share of the way along a handle.
fn handle(user: &User, axis: usize, share: f32) -> Pos2 {
    let stage = &user.0.state().stage;
    let handles = Handles::of(user.document(), stage.picture.as_ref().unwrap(), stage.tools);
    let outline = handles.unwrap().outline(axis);
    let pixel = outline[((outline.len() - 1) as f32 * share) as usize];
    stage.rect.min + vec2(pixel.x, pixel.y)
}

#[test]
#[ignore = "needs a graphics adapter"]
fn handles_move_turn_and_scale_along_one_axis() {
    let mut user = User::of(yard());
    user.click(user.row("ball"));
    let (rest, start) = (pose(user.document(), "ball"), snapshot(user.document()));

    // The arrow's tip follows the pointer.
    let (tip, origin) = (handle(&user, 1, 1.0), user.spot_of("ball"));
    user.drag(tip, tip + (tip - origin));
    let offset = pose(user.document(), "ball").translation - rest.translation;
    assert!(offset.x == 0.0 && offset.z == 0.0 && user.spot_of("ball").distance(tip) < 8.0);

    user.key(Modifiers::NONE, Key::Num3);
    let (knob, origin) = (handle(&user, 0, 1.0), user.spot_of("ball"));
    user.drag(knob, knob + (knob - origin));
    let scale = |user: &User| pose(user.document(), "ball").to_scale_rotation_translation().0;
    assert!((scale(&user).x - 2.0).abs() < 0.1 && (scale(&user).y, scale(&user).z) == (1.0, 1.0));
    let wide = scale(&user);
    user.drag(origin, origin + vec2(30.0, 0.0));
    assert!(scale(&user).y > 1.1 && scale(&user).abs_diff_eq(wide * scale(&user).y, 1e-5));

    // From a quarter of a half ring to three quarters of it.
    user.press("Turn");
    user.drag(handle(&user, 2, 0.25), handle(&user, 2, 0.75));
    let turn = pose(user.document(), "ball").to_scale_rotation_translation().1;
    assert!(
        turn.angle_between(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2)) < 0.01,
        "{turn}"
    );

    user.press("Move");
    user.press("Local axes");
    let (tip, before) = (handle(&user, 0, 1.0), pose(user.document(), "ball").translation);
    user.drag(tip, tip + vec2(20.0, 30.0));
    let offset = pose(user.document(), "ball").translation - before;
    assert!(offset.normalize().y < -0.999);

    (0..5).for_each(|_| user.press("Undo"));
    assert_eq!(snapshot(user.document()), start);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_rectangle_selects_many_and_each_of_them_moves_once() {
    let mut user = User::of(yard());
    let (start, margin) = (snapshot(user.document()), vec2(5.0, 5.0));
    let selected = |user: &User| {
        ["cart", "crate", "ball"]
            .map(|name| user.document().is_selected(&find(user.document(), name)))
    };
    user.press("Rectangle");
    user.drag(user.spot_of("crate") - margin, user.spot_of("cart") + margin);
    assert_eq!(selected(&user), [true, true, false]);
    let ball = user.spot_of("ball");
    user.drag_with(PointerButton::Primary, Modifiers::SHIFT, ball - margin, ball + margin);
    assert!(selected(&user) == [true; 3] && user.reads("Selected with 2 more"));

    user.press("Move");
    let places =
        |user: &User| ["cart", "crate", "ball"].map(|name| pose(user.document(), name).translation);
    let (before, tip) = (places(&user), handle(&user, 1, 1.0));
    user.drag(tip, tip - vec2(0.0, 30.0));
    let offsets = [0, 1, 2].map(|n| places(&user)[n] - before[n]);
    assert!(offsets[0].y > 0.1 && offsets.iter().all(|it| it.abs_diff_eq(offsets[0], 1e-5)));
    user.press("Undo");
    assert_eq!(snapshot(user.document()), start);

    user.drag_with(PointerButton::Primary, Modifiers::SHIFT, ball, ball);
    user.key(Modifiers::NONE, Key::H);
    assert!(selected(&user) == [true, true, false] && user.reads("1 drawn"));
}
