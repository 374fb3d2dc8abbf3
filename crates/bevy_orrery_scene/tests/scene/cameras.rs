//! Projections, pixels and lights.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_orrery_scene::prelude::*;
use bevy_orrery_transform::prelude::*;
use glam::camera::rh::proj::{directx, opengl};

use crate::*;

#[test]
fn a_camera_that_moved_this_frame_projects_from_where_it_is() {
    let mut world = World::new();
    let camera = world.spawn(Camera::perspective(90_f32.to_radians())).id();
    assert_eq!(world.active_view(WINDOW), Err(SceneError::NoActiveCamera));
    world.insert_resource(ActiveCamera(camera.into()));
    update_scene(&mut world);
    world.entity_mut(camera).insert(at(1.0, 0.0, 10.0).with_scale(Vec3::splat(3.0)));
    let view = world.active_view(WINDOW).unwrap();
    assert_pixel(view.world_to_window(Vec3::ZERO), [360.0, 400.0]);
    assert_pixel(view.world_to_window(Vec3::new(1.0, 5.0, 0.0)), [400.0, 200.0]);
    assert_eq!(view.world_to_window(Vec3::Z * 11.0), None);
}

#[test]
fn each_call_says_which_pixels_it_means() {
    let mut world = World::new();
    let ball = world.spawn((BALL, scaled(9.0, 9.0, 1.0))).id();
    let camera = Camera::perspective(0.5).with_viewport(Vec2::new(400.0, 0.0), Vec2::splat(400.0));
    let view = View::new(&camera, &at(0.0, 0.0, 10.0).into(), WINDOW).unwrap();
    assert_pixel(view.world_to_window(Vec3::ZERO), [600.0, 200.0]);
    assert_pixel(view.world_to_viewport(Vec3::ZERO), [200.0, 200.0]);
    assert_near(view.window_to_ray(Vec2::new(600.0, 200.0)).direction, Vec3::NEG_Z);
    let index = update_scene(&mut world);
    assert_eq!(
        index.pick_pixel(&view, Vec2::new(401.0, 200.0)).unwrap().unwrap().path,
        ball.into()
    );
    assert_eq!(index.pick_pixel(&view, Vec2::new(399.0, 200.0)), Ok(None));
}

#[test]
fn projections_are_glams_and_rays_pass_through_their_pixels() {
    use DepthRange::{NegativeOneToOne, OneToZero, ZeroToOne};
    let finite = Lens::Perspective { fov_y: 0.8, near: 0.5, far: Some(40.0) };
    let endless = Lens::Perspective { fov_y: 0.8, near: 0.5, far: None };
    let flat = Lens::Orthographic { height: 6.0, near: 0.5, far: 40.0 };
    for (lens, range, expected) in [
        (finite, NegativeOneToOne, opengl::perspective(0.8, 2.0, 0.5, 40.0)),
        (finite, ZeroToOne, directx::perspective(0.8, 2.0, 0.5, 40.0)),
        (finite, OneToZero, directx::perspective(0.8, 2.0, 40.0, 0.5)),
        (endless, NegativeOneToOne, opengl::perspective(0.8, 2.0, 0.5, 1e9)),
        (endless, ZeroToOne, directx::perspective_infinite(0.8, 2.0, 0.5)),
        (endless, OneToZero, directx::perspective_infinite_reverse(0.8, 2.0, 0.5)),
        (flat, NegativeOneToOne, opengl::orthographic(-6.0, 6.0, -3.0, 3.0, 0.5, 40.0)),
        (flat, ZeroToOne, directx::orthographic(-6.0, 6.0, -3.0, 3.0, 0.5, 40.0)),
    ] {
        let pose = at(1.0, 2.0, 3.0).looking_at(Vec3::ZERO, Vec3::Y);
        let view = View::new(&Camera::new(lens).with_aspect(2.0), &pose.into(), WINDOW).unwrap();
        assert!(view.projection(range).abs_diff_eq(expected, 1e-5), "{lens:?} {range:?}");
        assert_eq!(view.viewport().position, Vec2::new(0.0, 200.0));
        let ray = view.window_to_ray(Vec2::new(200.0, 300.0));
        let point = ray.origin + ray.direction * 7.0;
        assert_pixel(view.world_to_window(point), [200.0, 300.0]);
        assert_near(
            view.clip_from_world(range).project_point3(point).with_z(0.0),
            [-0.5, 0.5, 0.0],
        );
    }
}

#[test]
fn a_camera_that_makes_no_view_says_why() {
    let perspective = |near, far| Camera::new(Lens::Perspective { fov_y: 1.0, near, far });
    for (camera, window, cause) in [
        (Camera::perspective(4.0), WINDOW, "field of view"),
        (perspective(0.0, None), WINDOW, "near plane"),
        (perspective(2.0, Some(1.0)), WINDOW, "far plane"),
        (Camera::orthographic(f32::NAN), WINDOW, "height"),
        (Camera::perspective(1.0), Vec2::ZERO, "viewport"),
    ] {
        let error = View::new(&camera, &GlobalTransform::IDENTITY, window).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_light_keeps_its_range_under_a_scale_and_shines_in_each_use() {
    let mut world = World::new();
    let light = Light::new(LightKind::Point, 5.0).with_range(10.0);
    let lamp = world.spawn((scaled(0.1, 0.1, 0.1), children![(light, at(0.0, 10.0, 0.0))])).id();
    let lamp = world.share(lamp).unwrap();
    let far = world
        .spawn((Use::new(&lamp), at(500.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(1.0))))
        .id();
    world.spawn((Use::new(&lamp), Visibility::Hidden));
    let lights = update_scene(&mut world).draw_list(&front()).unwrap().lights;
    let [placed] = &lights[..] else { panic!("{lights:?}") };
    assert_eq!((placed.light, placed.path.uses()), (light, &[far][..]));
    assert_near(placed.position, [500.0, 1.0, 0.0]);
    assert_near(placed.direction, Quat::from_rotation_y(1.0) * Vec3::NEG_Z);
}

#[test]
fn a_system_picks_and_selects_through_the_plugin() {
    fn click(scene: Scene, index: Res<SceneIndex>, mut selection: ResMut<Selection>) -> Result {
        if let Some(hit) = index.pick_pixel(&scene.active_view(WINDOW)?, WINDOW / 2.0)? {
            assert_eq!((scene.format_path(&hit.path)?, scene.visit().count()), ("ball".into(), 2));
            selection.set(hit.path);
        }
        Ok(())
    }
    let mut app = App::new();
    app.add_plugins(OrreryScenePlugin::default()).add_systems(Last, click);
    app.add_plugins(bevy_orrery_transform::PropagatePlugin::<Transform>::default());
    let camera = app.world_mut().spawn((Camera::perspective(1.0), at(5.0, 0.0, 10.0))).id();
    let ball = app.world_mut().spawn((BALL, Name::new("ball"), at(5.0, 0.0, 0.0))).id();
    app.insert_resource(ActiveCamera(camera.into())).update();
    assert!(app.world().resource::<Selection>().contains(ball));
    app.world_mut().despawn(ball);
    app.update();
    assert_eq!(app.world().resource::<Selection>().iter().len(), 0);
}

#[test]
fn the_plugin_brings_its_pass_and_a_new_view_keeps_the_cameras_scale() {
    let mut app = bevy_app::App::new();
    app.add_plugins(OrreryScenePlugin::default());
    let world = app.world_mut();
    let camera =
        world.spawn((Camera::perspective(1.0), Transform::from_scale(Vec3::splat(3.0)))).id();
    world.spawn((BALL, Parent(camera)));
    world.set_view(camera, &front()).unwrap();
    app.update();
    let bounds = app.world().resource::<SceneIndex>().bounds().unwrap();
    assert!(bounds.center().abs_diff_eq(front().transform().translation, 1e-4));
    assert!(bounds.size().abs_diff_eq(Vec3::splat(6.0), 1e-4));
}
