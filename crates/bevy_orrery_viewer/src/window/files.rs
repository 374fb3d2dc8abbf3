//! Opening, saving and quitting, and the questions that come with them.

use std::path::{Path, PathBuf};

use eframe::egui::{Id, Key, Modal, TextEdit, Ui, ViewportCommand};

use super::{Inspector, Tree, Viewer};
use crate::document::Document;
use crate::picture::Look;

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
        if ui.input(|input| input.viewport().close_requested()) && unsaved && !self.may_quit {
            ui.send_viewport_cmd(ViewportCommand::CancelClose);
            self.dialog = Some(Dialog::Discard(Departure::Quit));
        }
        if let Some(path) = ui.input(|input| Some(input.raw.dropped_files.first()?.path().into())) {
            self.dialog = self.ask_to_depart(Departure::Open(path));
        }
        if self.may_quit {
            ui.send_viewport_cmd(ViewportCommand::Close);
        }
        let name = self.source_path().and_then(Path::file_name).unwrap_or("solar system".as_ref());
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

    pub(super) fn ask_where_to_save(&mut self, then: Option<Departure>) {
        let stem = self.source_path().unwrap_or("solar_system".as_ref()).with_extension("");
        let path = format!("{}-edited.glb", stem.display());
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
                self.warn_of_omissions(ui);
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
                self.warn_of_omissions(ui);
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

    fn warn_of_omissions(&self, ui: &mut Ui) {
        let omissions = self.document.source.iter().flat_map(|source| &source.omissions);
        let omissions: Vec<_> = omissions.map(ToString::to_string).collect();
        if !omissions.is_empty() {
            ui.label(format!("When the file was opened: {}.", omissions.join("; ")));
        }
    }

    fn save(&mut self, path: String, then: Option<Departure>) -> Option<Dialog> {
        let losses = match self.document.save(path.as_ref()) {
            Ok(losses) => losses,
            Err(error) => {
                return Some(Dialog::Save { path, problem: Some(format!("{error:#}")), then });
            }
        };
        let losses: String = losses.iter().map(|loss| format!("; {loss}")).collect();
        self.notice = Some(Ok(format!("Saved {path}{losses}")));
        self.depart(then?)
    }

    fn ask_to_depart(&mut self, departure: Departure) -> Option<Dialog> {
        match self.document.history.has_unsaved_edits() {
            true => Some(Dialog::Discard(departure)),
            false => self.depart(departure),
        }
    }

    /// If the file does not open, the scene and its edits stay.
    fn depart(&mut self, departure: Departure) -> Option<Dialog> {
        let Departure::Open(path) = departure else {
            self.may_quit = true;
            return None;
        };
        match Document::open(&path) {
            Ok(document) => {
                self.eye.look_through(None);
                self.look = Look { guides: self.look.guides, ..Look::suiting(&document) };
                (self.tree, self.inspector) = (Tree::default(), Inspector::default());
                self.stage.clear();
                self.document = document;
                None
            }
            Err(error) => {
                let (path, problem) = (path.display().to_string(), Some(format!("{error:#}")));
                Some(Dialog::Open { path, problem })
            }
        }
    }
}
