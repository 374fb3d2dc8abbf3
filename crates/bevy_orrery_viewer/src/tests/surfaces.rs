use bevy_orrery::scene::deform::{MorphWeights, Skin};
use bevy_orrery::scene::{
    AlphaMode, Attribute, Image, StrokeKind, Strokes, Texture, VertexData, Wrap,
};

use super::shot::{SIZE, Shot, square, texture, unlit, unlit_in};
use super::*;
use crate::eye::{Eye, seen_at};
use crate::loading::Progress;
use crate::picture::Look;
use crate::render::Gpu;
use crate::screenshot;

const QUARTERS: [[u8; 4]; 4] =
    [[200, 10, 10, 255], [10, 128, 10, 255], [10, 10, 60, 255], [255, 255, 255, 100]];
const WHITE: [u8; 3] = [255; 3];

/// The middles of the quarters of a square, in the order of an image's texels.
fn quarters(shot: &Shot) -> [[u8; 3]; 4] {
    [(-1.0, 1.0), (1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].map(|(x, y)| shot.at(x, y))
}

fn shoot(data: VertexData, mut surface: Material, edit: impl FnOnce(&mut Material)) -> Shot {
    let mut world = World::new();
    edit(&mut surface);
    world.spawn((square(data), surface));
    Shot::flat(world)
}

fn plain(edit: impl FnOnce(&mut Material)) -> Shot {
    shoot(VertexData::default(), Material::default(), edit)
}

#[test]
#[ignore = "needs a graphics adapter"]
fn an_unlit_texture_shows_its_own_bytes_wherever_it_is_placed() {
    let [a, b, c, d] = QUARTERS.map(|[red, green, blue, _]| [red, green, blue]);
    let placed = |edit: &dyn Fn(&mut Texture)| {
        let data = VertexData::default().with("TEXCOORD_3", Attribute::new(&[[0.25, 0.75]; 4]));
        quarters(&shoot(data, unlit(), |it| edit(it.color_texture.insert(texture(2, &QUARTERS)))))
    };
    assert_eq!(placed(&|_| {}), [a, b, c, d]);
    assert_eq!(placed(&|it| it.offset.x = 0.5), [b, a, d, c]);
    assert_eq!(placed(&|it| (it.offset.x, it.sampler.wrap[0]) = (0.5, Wrap::Clamp)), [b, b, d, d]);
    // KHR_texture_transform takes (u, v) to (v, -u) at a quarter turn.
    assert_eq!(placed(&|it| it.rotation = std::f32::consts::FRAC_PI_2), [c, a, d, b]);
    assert_eq!(placed(&|it| it.uv_set = 3), [c; 4]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn vertex_colours_and_mipmaps_mix_in_linear_light() {
    let data = VertexData::default().with("COLOR_0", Attribute::new(&[[0.5, 1.0, 0.0]; 4]));
    let [red, green, blue] = shoot(data, unlit(), |_| {}).at(0.0, 0.0);
    assert!(red.abs_diff(188) <= 1 && [green, blue] == [255, 0]);

    let stripes: Vec<_> = (0..64 * 64).map(|n| [(n % 2 * 255) as u8; 4]).collect();
    let shot = shoot(VertexData::default(), unlit(), |it| {
        it.color_texture.insert(texture(64, &stripes)).scale = Vec2::splat(9.3);
    });
    let row: Vec<_> = (0..30).map(|step| shot.red_at(step as f32 / 32.0, 0.0)).collect();
    assert!(row.iter().all(|red| red.abs_diff(188) <= 1), "{row:?}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn opacity_is_ignored_masked_or_blended() {
    let shown = |mode| {
        let edit = |it: &mut Material| {
            (it.alpha_mode, it.color_texture) = (mode, Some(texture(2, &QUARTERS)))
        };
        shoot(VertexData::default(), unlit(), edit).at(1.0, -1.0)
    };
    let background = Shot::flat(World::new()).at(0.0, 0.0);
    assert_eq!(shown(AlphaMode::Opaque), WHITE);
    assert_eq!(shown(AlphaMode::Mask { cutoff: 0.38 }), WHITE);
    assert_eq!(shown(AlphaMode::Mask { cutoff: 0.4 }), background);
    assert!(shown(AlphaMode::Blend)[0].abs_diff(169) <= 1);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn metal_occlusion_and_emission_each_read_their_own_channels() {
    let channels =
        || Some(texture(2, &[[0, 255, 255, 0], [255, 0, 255, 0], [255, 255, 0, 0], [255; 4]]));
    let matt = plain(|_| {}).at(0.0, 0.0);
    let [red, green, blue, all] = quarters(&plain(|it| it.occlusion_texture = channels()));
    assert!(red[0] + 20 < matt[0] && [green, blue, all] == [matt; 3]);

    let [red, mirror, blue, metal] =
        quarters(&plain(|it| (it.metallic, it.metallic_roughness_texture) = (1.0, channels())));
    assert!(red == metal && blue == matt && metal != matt && mirror != metal);
    assert!(mirror[0] > 100, "the environment keeps a mirror from being black");

    let mut world = World::new();
    let mut screen = Material::rgb(0.0, 0.0, 0.0);
    (screen.metallic, screen.emissive) = (1.0, Vec3::new(1.0, 1.0, 0.0));
    screen.emissive_texture = Some(texture(1, &[[200, 90, 255, 0]]));
    world.spawn((square(VertexData::default()), screen));
    assert_eq!(Shot::flat(world).at(0.0, 0.0), [200, 90, 0]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_normal_map_leans_the_same_way_with_tangents_without_them_and_in_a_mirror() {
    // Towards the image's right, left, top and bottom.
    let leans = [[218, 128, 218, 0], [37, 128, 218, 0], [128, 218, 218, 0], [128, 37, 218, 0]];
    let tangents =
        VertexData::default().with("TANGENT", Attribute::new(&[[1.0, 0.0, 0.0, 1.0]; 4]));
    for data in [VertexData::default(), tangents] {
        for side in [1.0, -1.0] {
            let (mut world, mut surface) = (World::new(), Material::default());
            surface.normal_texture = Some(texture(2, &leans));
            world.spawn((
                square(data.clone()),
                surface,
                Transform::from_scale(Vec3::new(side, 1.0, 1.0)),
            ));
            let sun = Transform::IDENTITY.looking_to(Vec3::new(-side, -1.0, -0.5), Vec3::Z);
            world.spawn((sun, Light::new(LightKind::Directional, 2.0)));
            let shot = Shot::flat(world);
            let [right, left, top, bottom] =
                [(-side, 1.0), (side, 1.0), (-side, -1.0), (side, -1.0)]
                    .map(|(x, y)| shot.red_at(x, y));
            assert!(right > left + 50 && top > bottom + 50, "{right} {left} {top} {bottom}");
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn points_and_lines_are_drawn_in_each_place_with_their_colours() {
    let mut world = World::new();
    let colors = Attribute::new(&[[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [1.0, 0.0, 0.0]]);
    let data = VertexData::default().with("COLOR_0", colors);
    let positions = vec![Vec3::Y, Vec3::NEG_X, Vec3::X];
    let [points, lines] = [StrokeKind::Points, StrokeKind::Lines]
        .map(|kind| Strokes::new(kind, positions.clone(), vec![2, 1], data.clone()).unwrap());
    // Each is in the middle of a row of pixels.
    let rows = [-1.0, 0.0, 1.0].map(|y| y + 1.0 / 64.0);
    for (strokes, y) in [&points, &points, &lines].into_iter().zip(rows) {
        world.spawn((strokes.clone(), Transform::from_xyz(1.0 / 64.0, y, 0.0)));
    }
    let shot = Shot::flat(world);
    let is_red = |x: f32, y| shot.at(x + 1.0 / 64.0, y) == [255, 0, 0];
    assert_eq!(rows.map(|y| is_red(0.0, y)), [false, false, true]);
    assert!(rows[..2].iter().all(|&y| is_red(-1.0, y) && is_red(1.0, y)));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_gpu_morphs_and_skins_as_the_picks_do() {
    let mut world = World::new();
    let mut data = VertexData::default()
        .with("JOINTS_0", Attribute::new(&[[0.0, 1.0, 2.0, 3.0]; 4]))
        .with("JOINTS_1", Attribute::new(&[[4.0, 0.0, 0.0, 0.0]; 4]))
        .with(
            "WEIGHTS_0",
            Attribute::new(&[
                [0.4, 0.1, 0.1, 0.1],
                [0.1, 0.4, 0.1, 0.1],
                [0.1, 0.1, 0.4, 0.1],
                [0.1, 0.1, 0.1, 0.4],
            ]),
        )
        .with("WEIGHTS_1", Attribute::new(&[[0.3, 0.0, 0.0, 0.0]; 4]));
    let pull = |corner: usize| {
        let mut offsets = [[0.0; 3]; 4];
        offsets[corner] = [1.0, -0.5, 0.0];
        [("POSITION".to_owned(), Attribute::new(&offsets))].into()
    };
    data.morph_targets = vec![pull(1), Default::default(), pull(3)];
    let shape = square(data);
    for (x, weights) in [(-2.0, vec![1.0, 1.0, -0.5]), (2.0, vec![0.0, 0.0, 1.5])] {
        let joint = |n: u8| {
            let turn = Quat::from_rotation_z(f32::from(n) * 0.15 * x);
            let pose = Transform::from_xyz(x, f32::from(n) * 0.2 - 0.5, 0.0).with_rotation(turn);
            world.spawn(pose.with_scale(Vec3::splat(0.6))).id()
        };
        let binds = vec![Affine3A::from_translation(Vec3::Y * 0.3); 5];
        let skin = Skin::new((0..5).map(joint).collect(), binds).unwrap();
        let ignored = Transform::from_xyz(5.0, 5.0, 0.0).with_scale(Vec3::new(-3.0, 1.0, 1.0));
        world.spawn((shape.clone(), skin, MorphWeights(weights), unlit(), ignored));
    }
    let (shot, mut covered) = (Shot::flat(world), 0);
    for (x, y, color) in shot.image.enumerate_pixels() {
        let hits = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| {
            seen_at(&shot.document, &shot.view, Vec2::new((x + dx) as f32, (y + dy) as f32))
                .is_some()
        });
        if hits == [hits[0]; 4] {
            assert_eq!(color[0] > 200, hits[0], "at {x}, {y}");
            covered += usize::from(hits[0]);
        }
    }
    assert!(covered > 5000, "{covered}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn webp_and_jpeg_images_are_shown() {
    let pixels = image::RgbImage::from_pixel(8, 8, [200, 90, 30].into());
    for (format, error) in [(image::ImageFormat::WebP, 0), (image::ImageFormat::Jpeg, 3)] {
        let mut bytes = std::io::Cursor::new(Vec::new());
        pixels.write_to(&mut bytes, format).unwrap();
        let texture = Texture::new(Image::new(format.to_mime_type(), bytes.into_inner()));
        let shot = shoot(VertexData::default(), unlit(), |it| it.color_texture = Some(texture));
        let shown = shot.at(0.0, 0.0);
        assert!((0..3).all(|n| shown[n].abs_diff(pixels[(0, 0)][n]) <= error), "{shown:?}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_surface_does_not_glow_all_over_when_its_emissive_image_is_damaged_or_missing() {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), World::new());
    let mut lamp = Material::rgb(0.0, 0.0, 0.0);
    (lamp.emissive, lamp.emissive_texture) = (Vec3::ONE, Some(texture(1, &[[255; 4]])));
    world.spawn((square(VertexData::default()), lamp));
    let (path, gpu) = (folder.path().join("lamp.gltf"), Gpu::headless().unwrap());
    Export::of_scene(&world).unwrap().save_with_files(&path).unwrap();
    let brightness_and_problems = || {
        let mut document = Document::open(&path, &Progress::default()).unwrap();
        let eye = Eye::overlooking(&document, SIZE.as_vec2(), None);
        let image = screenshot::take(&gpu, &mut document, &eye, &Look::default(), SIZE).unwrap();
        (image[(SIZE.x / 2, SIZE.y / 2)][0] / 128, document.problems().count())
    };
    let image = folder.path().join("lamp-image0.png");
    assert_eq!(brightness_and_problems(), (1, 0));
    std::fs::write(&image, "torn").unwrap();
    assert_eq!(brightness_and_problems(), (0, 1));
    std::fs::remove_file(&image).unwrap();
    assert_eq!(brightness_and_problems(), (0, 2));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn skinned_panes_are_blended_in_the_order_that_their_joints_give_them() {
    for red_z in [1.0, -1.0] {
        let mut world = World::new();
        let unused = world.spawn(Transform::IDENTITY).id();
        for (z, red) in [(red_z, 1.0), (0.0, 0.0)] {
            let joint = world.spawn(Transform::from_xyz(0.0, 0.0, z)).id();
            let skin = Skin::new(vec![unused, joint], [Affine3A::IDENTITY; 2]).unwrap();
            let pane = square(VertexData::default().with_influences(&[[(1, 1.0)]; 4]));
            world.spawn((pane, skin, unlit_in(Material::rgba(red, 0.0, 1.0 - red, 0.8))));
        }
        let [red, _, blue] = Shot::flat(world).at(0.0, 0.0);
        assert_eq!(red > blue, red_z > 0.0);
    }
}
