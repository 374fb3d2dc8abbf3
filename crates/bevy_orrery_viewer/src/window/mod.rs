//! The window: its panels, and the order in which a frame goes through them.

mod bars;
mod controls;
mod files;
mod inspector;
mod outline;
mod pointer;
mod stage;
mod tree;

use anyhow::{Result, anyhow};
use bevy_orrery::glam::UVec2;
use eframe::egui::{self, CentralPanel, Panel, ScrollArea, Ui};
use eframe::egui_wgpu::{RenderState, WgpuError, WgpuSetup, WgpuSetupCreateNew};

use crate::document::Document;
use crate::eye::Eye;
use crate::picture::Look;
use crate::render::{NO_ADAPTER, instance_settings};
pub use controls::controls_as_text;
use files::Dialog;
use inspector::Inspector;
use stage::Stage;
use tree::Tree;

/// A frame that took longer than this many seconds moves things no further.
const LONGEST_STEP: f32 = 0.1;

pub struct Viewer {
    pub document: Document,
    pub eye: Eye,
    pub stage: Stage,
    look: Look,
    tree: Tree,
    inspector: Inspector,
    dialog: Option<Dialog>,
    /// What the last action had to say, or why it was refused.
    notice: Option<Result<String, String>>,
    /// Whether the user has agreed to lose the unsaved edits.
    may_quit: bool,
    title: String,
}

pub fn run(document: Document, eye: Eye, look: Look, size: UVec2) -> Result<()> {
    let viewport = egui::ViewportBuilder::default().with_inner_size(size.as_vec2().to_array());
    let mut options = eframe::NativeOptions { viewport, ..Default::default() };
    options.wgpu_options.wgpu_setup = WgpuSetup::CreateNew(WgpuSetupCreateNew {
        instance_descriptor: instance_settings(),
        ..WgpuSetupCreateNew::without_display_handle()
    });
    let start = |context: &eframe::CreationContext| {
        let gpu = context.wgpu_render_state.clone().ok_or(NO_ADAPTER)?;
        Ok(Box::new(Viewer::new(document, eye, look, gpu)) as _)
    };
    eframe::run_native(env!("CARGO_PKG_NAME"), options, Box::new(start)).map_err(
        |error| match error {
            eframe::Error::Wgpu(
                WgpuError::RequestAdapterError(_) | WgpuError::CreateSurfaceError(_),
            ) => {
                anyhow!(NO_ADAPTER)
            }
            eframe::Error::WinitEventLoop(_) => {
                anyhow!("there is no display to open a window on. --screenshot needs none")
            }
            error => anyhow!("cannot open a window: {error}"),
        },
    )
}

impl Viewer {
    pub fn new(document: Document, eye: Eye, look: Look, gpu: RenderState) -> Self {
        Self {
            document,
            eye,
            look,
            stage: Stage::new(gpu),
            tree: Tree::default(),
            inspector: Inspector::default(),
            dialog: None,
            notice: None,
            may_quit: false,
            title: String::new(),
        }
    }

    pub fn show(&mut self, ui: &mut Ui) {
        if ui.input(|input| input.pointer.any_pressed()) {
            self.notice = None;
        }
        if !ui.input(|input| input.pointer.any_down()) {
            self.document.history.close_step();
        }
        self.heed_window(ui);
        self.heed_keys(ui);
        Panel::top("tools").show(ui, |ui| self.toolbar(ui));
        Panel::bottom("status").show(ui, |ui| self.status_line(ui));
        Panel::left("tree").default_size(230.0).show(ui, |ui| {
            let outcome = self.tree.show(ui, &mut self.document);
            self.report(outcome);
        });
        Panel::right("inspector").default_size(290.0).show(ui, |ui| {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                let outcome = self.inspector.show(ui, &mut self.document);
                self.report(outcome);
                controls::list(ui);
            });
        });
        CentralPanel::no_frame().show(ui, |ui| {
            let seconds = ui.input(|input| input.stable_dt).min(LONGEST_STEP);
            let outcome =
                self.stage.show(ui, &mut self.document, &mut self.eye, &self.look, seconds);
            self.report(outcome);
        });
        self.show_dialog(ui);
        // The panels that were drawn first have not yet seen what an event did.
        if self.document.in_motion || ui.input(|input| !input.events.is_empty()) {
            ui.request_repaint();
        }
    }

    fn report(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.notice = Some(Err(format!("{error:#}")));
        }
    }
}

impl eframe::App for Viewer {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}
