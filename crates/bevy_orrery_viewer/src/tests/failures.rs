use std::sync::Arc;
use std::sync::mpsc::channel;

use bevy_orrery::scene::{Image, Texture, VertexData};
use eframe::egui::{ViewportCommand, ViewportId};
use eframe::egui_wgpu::{RenderState, WgpuSetup};
use egui_kittest::kittest::Queryable;
use egui_kittest::wgpu::{create_render_state, default_wgpu_setup};

use super::shot::{png, square, unlit};
use super::user::User;
use super::*;
use crate::loading::{Loading, Progress};
use crate::picture::Look;
use crate::window::Viewer;

fn device_with(required_limits: wgpu::Limits) -> RenderState {
    let WgpuSetup::CreateNew(mut setup) = default_wgpu_setup() else { unreachable!() };
    let settings = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    setup.device_descriptor = Arc::new(move |_| settings.clone());
    create_render_state(WgpuSetup::CreateNew(setup), Default::default())
}

fn poster(name: &'static str, media_type: &str, bytes: Vec<u8>) -> impl Bundle + use<> {
    let mut surface = unlit();
    surface.color_texture = Some(Texture::new(Image::new(media_type, bytes)));
    (Name::new(name), square(VertexData::default()), surface)
}

#[test]
fn each_image_that_cannot_be_decoded_is_named_with_the_reason() {
    let (mut world, good) = (World::new(), png(1, &[[9; 4]; 64]));
    world.spawn(poster("good", "image/jpeg", good.clone()));
    world.spawn(poster("torn", "image/png", good[..good.len() - 20].to_vec()));
    world.spawn(poster("basis", "image/ktx2", b"\xabKTX 20\xbb\r\n\x1a\n".to_vec()));
    world.spawn(poster("banner", "image/png", png(16_385, &vec![[0; 4]; 16_385])));
    let problems: Vec<_> = Document::new(world).unwrap().problems().collect();
    let expected =
        [("torn", "cannot be decoded"), ("basis", "image/ktx2"), ("banner", "16385 by 1 pixels")];
    assert_eq!(problems.len(), expected.len(), "{problems:?}");
    for (problem, (name, reason)) in problems.iter().zip(expected) {
        assert!(
            problem.contains(&format!("colour texture of \"{name}\"")) && problem.contains(reason),
            "{problem}"
        );
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn what_the_device_cannot_hold_is_named_and_the_rest_can_be_edited() {
    let mut world = yard().world;
    let corners = (0..60_000).map(|n| Vec3::AXES[n % 3]).collect();
    world.spawn((Name::new("scan"), Shape::from(Mesh::new(corners, vec![[0, 1, 2]]).unwrap())));
    world.spawn(poster("banner", "image/png", png(4097, &vec![[0; 4]; 4097])));
    let limits = wgpu::Limits {
        max_buffer_size: 1 << 20,
        max_texture_dimension_2d: 4096,
        ..Default::default()
    };
    let mut user = User::on(device_with(limits), Document::new(world).unwrap());
    user.0.get_by_label_contains("\"scan\" is not drawn").click();
    user.settle();
    assert!(user.reads("a buffer of 1440000 bytes, and the GPU allows 1048576"));
    assert!(user.reads("\"banner\" is not shown: it has 4097 by 1 pixels"));
    user.press("Show cart");
    assert!(user.document().history.has_unsaved_edits() && user.reads("3 drawn"));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_lost_device_closes_the_window_and_the_next_has_the_edits() {
    let (mut world, gpu) = (yard().world, device_with(Default::default()));
    world.spawn(poster("poster", "image/png", png(1, &[[9; 4]])));
    let mut user = User::on(gpu.clone(), Document::new(world).unwrap());
    user.press("Show cart");
    gpu.device.destroy();
    _ = gpu.device.poll(wgpu::PollType::wait_indefinitely());
    user.settle();
    let output = user.0.output();
    assert!(output.viewport_output[&ViewportId::ROOT].commands.contains(&ViewportCommand::Close));

    let mut windows = 0;
    let mut open = |viewer: &mut Viewer| {
        windows += 1;
        if windows == 2 {
            viewer.stage.attach(device_with(Default::default()));
        }
        Ok(())
    };
    user.0.state_mut().keep_open(&mut open).unwrap();
    user.settle();
    assert!(user.reads("the graphics device was lost") && user.reads("2 drawn"));
    assert!(user.document().history.has_unsaved_edits() && user.document().problems().count() == 0);
}

#[test]
fn edits_go_to_a_new_file_if_the_window_fails_for_good() {
    let folder = tempfile::tempdir().unwrap();
    let [path, taken, rescued] = ["yard", "yard-rescued-1", "yard-rescued-2"]
        .map(|it| folder.path().join(format!("{it}.glb")));
    yard().save(&path).unwrap();
    std::fs::write(&taken, "mine").unwrap();
    let mut document = Document::open(&path, &Progress::default()).unwrap();
    document.toggle_hidden(find(&document, "cart").node()).unwrap();
    let mut viewer = Viewer::new(document, Look::default());
    let message = viewer.keep_open(|_| anyhow::bail!("no adapter")).unwrap_err().to_string();
    assert!(message.contains("no adapter") && message.contains("yard-rescued-2.glb"), "{message}");
    let document = Document::open(&rescued, &Progress::default()).unwrap();
    assert!(document.is_hidden(find(&document, "cart").node()));
    assert_eq!(std::fs::read(taken).unwrap(), b"mine");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_window_goes_on_while_a_file_loads_and_can_cancel_it() {
    let mut user = User::of(yard());
    let ((to_test, from_loader), (to_loader, from_test)) = (channel(), channel());
    let slow = move |progress: &Progress| {
        to_test.send(progress.report(0.5, "Halfway"))?;
        from_test.recv()?;
        to_test.send(progress.report(0.9, "Nearly"))?;
        Document::new(World::new())
    };
    user.0.state_mut().open(Loading::by("city.glb".into(), slow), None);
    from_loader.recv().unwrap().unwrap();
    user.0.run_steps(3);
    assert!(user.reads("Opening city.glb") && user.reads("Halfway"));
    user.press("Cancel");
    to_loader.send(()).unwrap();
    assert!(from_loader.recv().unwrap().is_err());
    assert!(user.reads("4 nodes") && !user.reads("Opening"));
}

#[test]
fn an_image_that_a_lost_device_refused_is_offered_to_the_next() {
    let mut world = World::new();
    let node = world.spawn(poster("poster", "image/png", png(1, &[[9; 4]]))).id();
    let surface = world.get::<Material>(node).unwrap();
    let image = surface.color_texture.as_ref().unwrap().image.clone();
    let mut images = Document::new(world).unwrap().images;
    assert_eq!(images.spend::<()>(&image, |_| anyhow::bail!("the device was lost")), None);
    assert_eq!(images.problems().count(), 1);
    assert_eq!(images.spend(&image, |pixels| Ok(pixels[(0, 0)].0)), Some([9; 4]));
    assert_eq!(images.problems().count(), 0);
}
