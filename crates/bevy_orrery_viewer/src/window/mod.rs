//! The window: its panels, and the order in which a frame goes through them.

mod bars;
mod controls;
mod files;
pub mod handles;
mod inspector;
mod morphs;
mod opening;
mod outline;
mod pointer;
mod run;
mod stage;
mod timeline;
mod tree;

use anyhow::Result;
use bevy_orrery::prelude::Vec2;
use eframe::egui::{CentralPanel, Panel, ScrollArea, Ui, ViewportCommand};

use crate::document::Document;
use crate::eye::Eye;
use crate::picture::Look;
pub use controls::controls_as_text;
use files::Dialog;
use inspector::Inspector;
use opening::Opening;
use stage::Stage;
use timeline::Timeline;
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
    timeline: Timeline,
    dialog: Option<Dialog>,
    opening: Option<Opening>,
    /// What a save would lose, as of the last time that the user asked for one.
    losses: Vec<String>,
    /// What the last action had to say, or why it was refused.
    notice: Option<Result<String, String>>,
    /// Whether the user has agreed to lose the unsaved edits.
    may_quit: bool,
    /// The error that the program ends with.
    fatal: Option<anyhow::Error>,
    title: String,
}

impl Viewer {
    pub fn new(document: Document, look: Look) -> Self {
        Self {
            eye: Eye::overlooking(&document, Vec2::ONE, None),
            document,
            look,
            stage: Stage::new(),
            tree: Tree::default(),
            inspector: Inspector::default(),
            timeline: Timeline::default(),
            dialog: None,
            opening: None,
            losses: Vec::new(),
            fatal: None,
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
        self.show_progress(ui);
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
        if !self.document.clips().is_empty() {
            Panel::bottom("timeline").show(ui, |ui| {
                let outcome = self.timeline.show(ui, &mut self.document);
                self.report(outcome);
            });
        }
        CentralPanel::no_frame().show(ui, |ui| {
            let seconds = ui.input(|input| input.stable_dt).min(LONGEST_STEP);
            let outcome =
                self.stage.show(ui, &mut self.document, &mut self.eye, &self.look, seconds);
            self.report(outcome);
        });
        self.show_dialog(ui);
        // The panels that were drawn first have not yet seen what an event did.
        if self.document.is_playing()
            || self.is_opening()
            || ui.input(|input| !input.events.is_empty())
        {
            ui.request_repaint();
        }
        if self.stage.loss().is_some() {
            // egui would panic at painting anything. A new window follows this one.
            ui.graphics_mut(|shapes| *shapes = Default::default());
            ui.send_viewport_cmd(ViewportCommand::Close);
        }
    }

    fn report(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.notice = Some(Err(format!("{error:#}")));
        }
    }
}
