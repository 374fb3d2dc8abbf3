use super::shot::{Shot, unlit_in};
use super::*;
use crate::eye::seen_at;

/// Which of red, green and blue the pick at `pixel` names.
fn picked_channel(shot: &Shot, pixel: Vec2) -> Option<usize> {
    let node = seen_at(&shot.document, &shot.view, pixel)?.path.node();
    Some(shot.document.world.get::<Material>(node)?.color.truncate().max_position())
}

/// One triangle, which faces +Z.
fn sail() -> Shape {
    let corners =
        vec![Vec3::new(0.2, -1.0, 0.0), Vec3::new(2.0, -1.0, 0.0), Vec3::new(0.2, 1.0, 0.0)];
    Mesh::new(corners, vec![[0, 1, 2]]).unwrap().into()
}

fn mirror() -> Transform {
    Transform::from_scale(Vec3::new(-1.0, 1.0, 1.0))
}

#[test]
#[ignore = "needs a graphics adapter"]
fn pixels_agree_with_picks_under_mirrors_and_in_shared_subtrees() {
    for camera in [Camera::perspective(0.8), Camera::orthographic(7.0)] {
        let mut world = World::new();
        let block = (named("block", 1.2, 0.0, -0.8), Shape::cuboid(1.5, 0.6, 0.6), GREEN);
        let boat =
            world.spawn((named("boat", 0.0, 0.0, 0.0), children![(sail(), RED), block])).id();
        let boat = world.share(boat).unwrap();
        let at = |x, y| Transform::from_xyz(x, y, 0.0);
        world.spawn((at(0.0, 1.5), Use::new(&boat)));
        world.spawn((at(0.0, 1.5) * mirror(), Use::new(&boat)));
        world.spawn((at(-1.0, -1.5) * mirror(), children![(mirror(), Use::new(&boat))]));
        // Seen from behind, the sail of this one is not drawn, and the other is.
        let about = Quat::from_rotation_y(3.0);
        world.spawn((at(-1.5, -1.5).with_rotation(about), Use::new(&boat)));
        world.spawn((at(4.0, -1.5).with_rotation(about), sail(), BLUE.with_double_sided(true)));

        let (shot, mut seen) = (Shot::of(world, camera, Vec3::new(1.0, 1.0, 9.0)), [0; 3]);
        for (x, y, color) in shot.image.enumerate_pixels() {
            // Where a GPU takes its four samples of a pixel.
            let around = [(0.375, 0.125), (0.875, 0.375), (0.125, 0.625), (0.625, 0.875)];
            let picks = around
                .map(|(dx, dy)| picked_channel(&shot, Vec2::new(x as f32 + dx, y as f32 + dy)));
            // Pixels on an edge are blends.
            if picks.iter().all(|&pick| pick == picks[0]) {
                let only = |&channel: &usize| {
                    (0..3).all(|n| n == channel || color[channel].saturating_sub(color[n]) > 20)
                };
                assert_eq!((0..3).find(only), picks[0], "{color:?} at {x}, {y}");
                picks[0].inspect(|&channel| seen[channel] += 1);
            }
        }
        assert!(seen.iter().all(|&pixels| pixels > 300), "{seen:?}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_mirrored_shape_is_lit_as_its_mirror_image() {
    for shape in [sail(), Shape::Sphere { radius: 1.0 }] {
        let mut world = World::new();
        let part = || children![(named("part", 1.2, 0.0, 0.0), shape.clone())];
        world.spawn((Transform::IDENTITY, part()));
        world.spawn((mirror(), part()));
        world.spawn((named("lamp", 0.0, 0.0, 3.0), Light::new(LightKind::Point, 10.0)));
        let shot = Shot::of(world, Camera::orthographic(5.0), Vec3::Z * 9.0);
        let (left, right) = (shot.red_at(-1.6, -0.2), shot.red_at(1.6, -0.2));
        assert!(left.abs_diff(right) < 8 && left > 120, "{left} and {right}");
    }
}

/// How bright a white wall is at x = 0, 1 and 3.5, under one light that is 2 units before it.
fn wall_under(light: Light, turn: f32) -> [u8; 3] {
    let mut world = World::new();
    world.spawn((named("wall", 0.0, 0.0, -0.05), Shape::cuboid(20.0, 20.0, 0.1)));
    world.spawn((
        Transform::from_xyz(0.0, 0.0, 2.0).with_rotation(Quat::from_rotation_y(turn)),
        light,
    ));
    let shot = Shot::of(world, Camera::orthographic(5.0), Vec3::Z * 9.0);
    [0.0, 1.0, 3.5].map(|x| shot.red_at(x, 0.0))
}

#[test]
#[ignore = "needs a graphics adapter"]
fn each_kind_of_light_lights_what_it_should() {
    let away = std::f32::consts::PI;
    let sun = Light::new(LightKind::Directional, 1.0);
    let ([dark, ..], [lit, ..]) = (wall_under(sun, away), wall_under(sun, 0.0));
    assert!(lit > dark + 50);
    assert_eq!((wall_under(sun, 0.0), wall_under(sun, away)), ([lit; 3], [dark; 3]));

    // Four candela give one lux at two units.
    let bulb = Light::new(LightKind::Point, 4.0);
    let [near, beside, far] = wall_under(bulb, away);
    assert!(near.abs_diff(lit) <= 1 && near > beside && beside > far && far > dark + 5);
    assert!(
        matches!(wall_under(bulb.with_range(3.0), 0.0), [near, _, far] if near > dark + 30 && far == dark)
    );

    let spot = Light::new(LightKind::Spot { inner_angle: 0.1, outer_angle: 0.3 }, 4.0);
    assert_eq!(wall_under(spot, 0.0), [near, dark, dark]);
    assert_eq!(wall_under(spot, -0.5_f32.atan()), [dark, beside, dark]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn edges_are_smooth_and_glass_shows_what_is_behind_it() {
    let mut world = World::new();
    world.spawn((
        named("glass", 0.0, 0.0, 1.0),
        sail(),
        unlit_in(Material::rgba(0.0, 1.0, 0.0, 0.5)),
    ));
    world.spawn((named("wall", 0.0, 0.0, 0.0), Shape::cuboid(20.0, 20.0, 0.1), unlit_in(RED)));
    let shot = Shot::of(world, Camera::orthographic(5.0), Vec3::Z * 9.0);
    let (bare, covered) = (shot.red_at(-1.0, 0.0), shot.red_at(0.5, -0.5));
    // Half of the light has the sRGB code 188.
    assert!(bare == 255 && covered.abs_diff(188) <= 1, "{covered} and {bare}");
    assert!(shot.image.pixels().filter(|it| (covered + 5..bare - 5).contains(&it[0])).count() > 40);
}
