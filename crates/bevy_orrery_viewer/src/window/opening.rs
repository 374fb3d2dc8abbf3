//! The wait for a file, in which the window goes on.

use std::time::Duration;

use anyhow::Result;
use eframe::egui::{Id, Modal, ProgressBar, Ui};

use super::files::Dialog;
use super::{Inspector, Tree, Viewer};
use crate::Start;
use crate::document::Document;
use crate::loading::Loading;

pub struct Opening {
    loading: Loading,
    /// What the command line asked for, if the file comes from there.
    start: Option<Start>,
}

impl Viewer {
    pub fn open(&mut self, loading: Loading, start: Option<Start>) {
        self.document.set_playing(false);
        self.opening = Some(Opening { loading, start });
    }

    pub fn is_opening(&self) -> bool {
        self.opening.is_some()
    }

    /// Takes the file in if it comes within this time. If it does not open, the scene and its edits
    /// stay. The error is that of a file from the command line, which ends the program.
    pub fn await_file(&mut self, patience: Duration) -> Result<()> {
        let outcome = self.opening.as_ref().and_then(|it| it.loading.wait(patience));
        let Some(outcome) = outcome else { return Ok(()) };
        let Some(Opening { loading, start }) = self.opening.take() else { return Ok(()) };
        match (outcome, start) {
            (outcome, Some(start)) => self.begin(outcome?, &start)?,
            (Ok(document), None) => self.begin(document, &Start::default())?,
            (Err(error), None) => {
                let (path, problem) =
                    (loading.path.display().to_string(), Some(format!("{error:#}")));
                self.dialog = Some(Dialog::Open { path, problem });
            }
        }
        Ok(())
    }

    /// Shows `document` in place of the present one.
    pub fn begin(&mut self, mut document: Document, start: &Start) -> Result<()> {
        self.eye.look_through(start.apply(&mut document)?);
        document.set_playing(start.time.is_none());
        (self.look.exposure, self.look.headlight) = (0.0, false);
        (self.tree, self.inspector) = (Tree::default(), Inspector::default());
        self.stage.clear();
        self.document = document;
        Ok(())
    }

    pub(super) fn show_progress(&mut self, ui: &Ui) {
        if let Err(error) = self.await_file(Duration::ZERO) {
            (self.fatal, self.may_quit) = (Some(error), true);
            ui.request_repaint();
        }
        let Some(Opening { loading, .. }) = &self.opening else { return };
        let modal = Modal::new(Id::unique("progress")).show(ui, |ui| {
            let (share, step) = loading.progress();
            ui.set_width(460.0);
            ui.heading(format!(
                "Opening {}",
                loading.path.file_name().unwrap_or_default().display()
            ));
            ui.add(ProgressBar::new(share).desired_height(8.0));
            ui.horizontal(|ui| (ui.spinner(), ui.label(step)));
            ui.button("Cancel").clicked()
        });
        if modal.inner {
            self.opening = None;
        }
    }
}
