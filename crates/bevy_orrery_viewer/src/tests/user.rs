use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use eframe::egui::{self, Event, Key, Modifiers, PointerButton, Pos2, vec2};
use eframe::egui_wgpu::RenderState;
use egui_kittest::kittest::Queryable;
use egui_kittest::wgpu::{create_render_state, default_wgpu_setup};

use super::*;
use crate::picture::Look;
use crate::window::Viewer;

/// The seconds that a frame takes.
pub const STEP: f32 = 0.05;

/// Someone at the window.
pub struct User(pub egui_kittest::Harness<'static, Viewer>);

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

impl User {
    pub fn of(document: Document) -> Self {
        Self::on(create_render_state(default_wgpu_setup(), Default::default()), document)
    }

    pub fn on(gpu: RenderState, document: Document) -> Self {
        let mut viewer = Viewer::new(document, Look { guides: true, ..Look::default() });
        viewer.stage.attach(gpu);
        let builder =
            egui_kittest::Harness::builder().with_size([1000.0, 600.0]).with_step_dt(STEP);
        let mut user = Self(builder.build_ui_state(|ui, viewer| viewer.show(ui), viewer));
        user.settle();
        user
    }

    /// Lets the window take in the events, and any file that they opened.
    pub fn settle(&mut self) {
        self.0.run_steps(3);
        if self.0.state().is_opening() {
            self.0.state_mut().await_file(Duration::MAX).unwrap();
            self.0.run_steps(3);
        }
    }

    pub fn document(&self) -> &Document {
        &self.0.state().document
    }

    pub fn view(&self) -> View {
        self.0.state().stage.picture.as_ref().unwrap().view
    }

    /// Where a point of the world is in the window.
    pub fn spot(&self, point: Vec3) -> Pos2 {
        let pixel = self.view().world_to_window(point).unwrap();
        self.0.state().stage.rect.min + vec2(pixel.x, pixel.y)
    }

    pub fn spot_of(&self, name: &str) -> Pos2 {
        self.spot(pose(self.document(), name).translation.into())
    }

    pub fn row(&self, label: &str) -> Pos2 {
        self.0.get_by_role_and_label(egui::Role::Button, label).rect().center()
    }

    pub fn drag_with(&mut self, button: PointerButton, modifiers: Modifiers, from: Pos2, to: Pos2) {
        let press = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers };
        self.0.hover_at(from);
        self.0.event_modifiers(press(from, true), modifiers);
        for step in 1..=4 {
            self.0
                .event_modifiers(Event::PointerMoved(from.lerp(to, step as f32 / 4.0)), modifiers);
        }
        self.0.event_modifiers(press(to, false), modifiers);
        self.settle();
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.drag_with(PointerButton::Primary, Modifiers::NONE, from, to);
    }

    pub fn click(&mut self, at: Pos2) {
        self.drag(at, at);
    }

    pub fn press(&mut self, label: &str) {
        self.0.get_by_label(label).click();
        self.settle();
    }

    pub fn key(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.settle();
    }

    pub fn enter(&mut self, label: &str, text: &str) {
        self.0.get_all_by_label(label).last().unwrap().focus();
        self.settle();
        self.key(Modifiers::COMMAND, Key::A);
        self.0.event(Event::Text(text.into()));
        self.key(Modifiers::NONE, Key::Enter);
    }

    pub fn drop_file(&mut self, path: &Path) {
        self.0.input_mut().dropped_files.push(Arc::new(Dropped(path.into())));
        self.settle();
    }

    pub fn reads(&self, text: &str) -> bool {
        self.0.query_all_by_label_contains(text).next().is_some()
    }
}
