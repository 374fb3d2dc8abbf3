//! Opening, saving and quitting, and the questions that come with them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use bevy_orrery::prelude::Export;
use eframe::egui::{Id, Key, Modal, ScrollArea, TextEdit, Ui, ViewportCommand};

use super::Viewer;
use crate::loading::Loading;

/// What would lose the unsaved edits.
pub enum Departure {
    Open(PathBuf),
    Quit,
}

pub enum Dialog {
    Open { path: String, problem: Option<String> },
    Save { path: String, problem: Option<String>, then: Option<Departure> },
    Replace { path: String, then: Option<Departure> },
    Discard(Departure),
}

/// Shows buttons in a row, and returns the position of the one that was clicked.
fn choice(ui: &mut Ui, labels: &[&str]) -> Option<usize> {
    ui.add_space(6.0);
    let clicks = |ui: &mut Ui| labels.iter().map(|&it| ui.button(it).clicked()).collect::<Vec<_>>();
    ui.horizontal(clicks).inner.iter().position(|&clicked| clicked)
}

/// Asks for a file's name. Returns 0 to go on, and 1 to cancel.
fn ask_for_path(
    ui: &mut Ui,
    verb: &str,
    path: &mut String,
    problem: Option<&str>,
) -> Option<usize> {
    let label = ui.label("File").id;
    let field = ui.add(TextEdit::singleline(path).desired_width(f32::INFINITY)).labelled_by(label);
    let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    if ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
    if let Some(problem) = problem {
        ui.colored_label(ui.visuals().warn_fg_color, problem);
    }
    choice(ui, &[verb, "Cancel"]).or(entered.then_some(0))
}

impl Viewer {
    /// Deals with a dropped file and the close button, and keeps the title true.
    pub(super) fn heed_window(&mut self, ui: &Ui) {
        let unsaved = self.document.history.has_unsaved_edits();
        let would_lose_edits = unsaved && !self.may_quit && self.stage.loss().is_none();
        if would_lose_edits && ui.input(|input| input.viewport().close_requested()) {
            ui.send_viewport_cmd(ViewportCommand::CancelClose);
            self.dialog = Some(Dialog::Discard(Departure::Quit));
        }
        if let Some(path) = ui.input(|input| Some(input.raw.dropped_files.first()?.path().into())) {
            self.dialog = self.ask_to_depart(Departure::Open(path));
        }
        if self.may_quit {
            ui.send_viewport_cmd(ViewportCommand::Close);
        }
        let unnamed = if self.document.summary.can_spin { "solar system" } else { "no file" };
        let name = self.source_path().and_then(Path::file_name).unwrap_or(unnamed.as_ref());
        let title = format!("{}{} - bevy_orrery", if unsaved { "*" } else { "" }, name.display());
        if title != self.title {
            ui.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }

    fn source_path(&self) -> Option<&Path> {
        Some(&self.document.source.as_ref()?.path)
    }

    pub(super) fn ask_what_to_open(&mut self) {
        let path = self.source_path().map(|path| path.with_file_name("").display().to_string());
        self.dialog = Some(Dialog::Open { path: path.unwrap_or_default(), problem: None });
    }

    /// The path of the opened file, without its ending.
    fn stem(&self) -> PathBuf {
        self.source_path().unwrap_or("solar_system".as_ref()).with_extension("")
    }

    pub(super) fn ask_where_to_save(&mut self, then: Option<Departure>) {
        // If there is no export, the save itself says why.
        let export = self.document.export();
        self.losses = export.iter().flat_map(Export::losses).map(ToString::to_string).collect();
        let path = format!("{}-edited.glb", self.stem().display());
        self.dialog = Some(Dialog::Save { path, problem: None, then });
    }

    pub(super) fn show_dialog(&mut self, ui: &Ui) {
        let Some(dialog) = self.dialog.take() else { return };
        let modal = Modal::new(Id::unique("dialog")).show(ui, |ui| {
            ui.set_width(460.0);
            self.converse(ui, dialog)
        });
        if !modal.should_close() {
            self.dialog = modal.inner.or(self.dialog.take());
        }
    }

    /// Shows `dialog`, and returns the one that follows it.
    fn converse(&mut self, ui: &mut Ui, dialog: Dialog) -> Option<Dialog> {
        match dialog {
            Dialog::Open { mut path, problem } => {
                ui.heading("Open a .glb or .gltf file");
                match ask_for_path(ui, "Open", &mut path, problem.as_deref()) {
                    None => Some(Dialog::Open { path, problem }),
                    Some(0) => self.ask_to_depart(Departure::Open(path.into())),
                    Some(_) => None,
                }
            }
            Dialog::Save { mut path, problem, then } => {
                ui.heading("Save as .glb");
                self.warn_of_losses(ui);
                match ask_for_path(ui, "Save", &mut path, problem.as_deref()) {
                    None => Some(Dialog::Save { path, problem, then }),
                    Some(0) if Path::new(&path).exists() => Some(Dialog::Replace { path, then }),
                    Some(0) => self.save(path, then),
                    Some(_) => None,
                }
            }
            Dialog::Replace { path, then } => {
                let real = |path: &Path| path.canonicalize().ok();
                ui.heading(match self.source_path().and_then(real) == real(path.as_ref()) {
                    true => "Replace the file that you opened?",
                    false => "Replace this file?",
                });
                ui.label(&path);
                self.warn_of_losses(ui);
                match choice(ui, &["Replace", "Choose another name"]) {
                    None => Some(Dialog::Replace { path, then }),
                    Some(0) => self.save(path, then),
                    Some(_) => Some(Dialog::Save { path, problem: None, then }),
                }
            }
            Dialog::Discard(departure) => {
                ui.heading("There are unsaved edits");
                match choice(ui, &["Save them…", "Discard them", "Cancel"]) {
                    None => return Some(Dialog::Discard(departure)),
                    Some(0) => self.ask_where_to_save(Some(departure)),
                    Some(1) => return self.depart(departure),
                    Some(_) => {}
                }
                None
            }
        }
    }

    fn warn_of_losses(&self, ui: &mut Ui) {
        if !self.losses.is_empty() {
            ui.colored_label(ui.visuals().warn_fg_color, "A save does not keep these as they are:");
            let list = |ui: &mut Ui| ui.label(self.losses.join("\n"));
            ScrollArea::vertical().max_height(200.0).show(ui, list);
        }
    }

    /// Saves any unsaved edits under a new name, beside the opened file or else among the temporary
    /// files, and returns it.
    pub(super) fn rescue_edits(&mut self) -> Result<Option<PathBuf>> {
        if !self.document.history.has_unsaved_edits() {
            return Ok(None);
        }
        let stem = self.stem();
        let mut save_near = |stem: &Path| {
            let mut names = (1..).map(|number| format!("{}-rescued-{number}.glb", stem.display()));
            let path =
                PathBuf::from(names.find(|name| !Path::new(name).exists()).unwrap_or_default());
            self.document.save(&path).map(|()| Some(path))
        };
        save_near(&stem).or_else(|_| {
            save_near(&std::env::temp_dir().join(stem.file_name().unwrap_or_default()))
        })
    }

    fn save(&mut self, path: String, then: Option<Departure>) -> Option<Dialog> {
        if let Err(error) = self.document.save(path.as_ref()) {
            return Some(Dialog::Save { path, problem: Some(format!("{error:#}")), then });
        }
        self.notice = Some(Ok(format!("Saved {path}")));
        self.depart(then?)
    }

    fn ask_to_depart(&mut self, departure: Departure) -> Option<Dialog> {
        match self.document.history.has_unsaved_edits() {
            true => Some(Dialog::Discard(departure)),
            false => self.depart(departure),
        }
    }

    fn depart(&mut self, departure: Departure) -> Option<Dialog> {
        match departure {
            Departure::Open(path) => self.open(Loading::start(path), None),
            Departure::Quit => self.may_quit = true,
        }
        None
    }
}
