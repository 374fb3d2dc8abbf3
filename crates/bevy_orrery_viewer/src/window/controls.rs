//! The keys, and the list of all controls.

use eframe::egui::{CollapsingHeader, Grid, Key, Modifiers, Ui};

use super::Viewer;
use super::handles::Tool;

const CONTROLS: [(&str, &str); 19] = [
    ("Click", "Select"),
    ("Shift + click", "Select as well"),
    ("1, 2, 3", "Move, turn, scale"),
    ("4, then drag", "Select in a rectangle"),
    ("Drag the selection", "Move it"),
    ("Shift + drag", "Turn the selection"),
    ("Drag elsewhere", "Orbit"),
    ("Middle or Ctrl + drag", "Pan"),
    ("Wheel", "Dolly"),
    ("Right drag", "Look around"),
    ("W A S D, Q E", "Fly"),
    ("Drag in the tree", "Reparent in place"),
    ("F", "Frame the selection"),
    ("C", "Next camera"),
    ("H", "Hide or show"),
    ("Esc", "Deselect"),
    ("Space", "Play or pause"),
    ("Ctrl + Z, Ctrl + Y", "Undo, redo"),
    ("Ctrl + O, Ctrl + S", "Open, save"),
];

/// A key with more modifiers stands ahead of the same key with fewer, which would match too.
const KEYS: [(Modifiers, Key, Action); 14] = [
    (Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Z, Action::Redo),
    (Modifiers::COMMAND, Key::Z, Action::Undo),
    (Modifiers::COMMAND, Key::Y, Action::Redo),
    (Modifiers::COMMAND, Key::O, Action::Open),
    (Modifiers::COMMAND, Key::S, Action::Save),
    (Modifiers::NONE, Key::F, Action::Frame),
    (Modifiers::NONE, Key::C, Action::NextCamera),
    (Modifiers::NONE, Key::H, Action::Hide),
    (Modifiers::NONE, Key::Escape, Action::Deselect),
    (Modifiers::NONE, Key::Space, Action::Play),
    (Modifiers::NONE, Key::Num1, Action::Take(Tool::Move)),
    (Modifiers::NONE, Key::Num2, Action::Take(Tool::Turn)),
    (Modifiers::NONE, Key::Num3, Action::Take(Tool::Scale)),
    (Modifiers::NONE, Key::Num4, Action::Take(Tool::Rectangle)),
];

#[derive(Clone, Copy)]
pub enum Action {
    Open,
    Save,
    Undo,
    Redo,
    Frame,
    NextCamera,
    Hide,
    Deselect,
    Play,
    Take(Tool),
}

pub fn controls_as_text() -> String {
    let lines = CONTROLS.map(|(control, effect)| format!("  {control:<24}{effect}"));
    format!(
        "Controls in the window:\n{}\n\nDrop a file on the window to open it.",
        lines.join("\n")
    )
}

pub fn list(ui: &mut Ui) {
    ui.separator();
    CollapsingHeader::new("Controls").default_open(true).show_unindented(ui, |ui| {
        Grid::new("controls").striped(true).show(ui, |ui| {
            for (control, effect) in CONTROLS {
                ui.strong(control);
                ui.label(effect);
                ui.end_row();
            }
        });
    });
}

impl Viewer {
    pub(super) fn heed_keys(&mut self, ui: &Ui) {
        if self.dialog.is_some() || self.is_opening() || ui.egui_wants_keyboard_input() {
            return;
        }
        for (modifiers, key, action) in KEYS {
            for _ in 0..ui.input_mut(|input| input.count_and_consume_key(modifiers, key)) {
                self.act(action);
            }
        }
    }

    pub(super) fn act(&mut self, action: Action) {
        let (document, mut outcome) = (&mut self.document, Ok(()));
        match action {
            Action::Open => self.ask_what_to_open(),
            Action::Save => self.ask_where_to_save(None),
            Action::Undo => outcome = document.undo(),
            Action::Redo => outcome = document.redo(),
            Action::Frame => {
                let view = self.eye.view(document, self.stage.size());
                let selection = document.selection().is_some();
                outcome = view.map(|view| self.eye.frame(document, &view, selection));
            }
            Action::NextCamera => {
                let mut cameras = document.summary.cameras.iter().map(|(path, _)| path);
                if let Some(current) = self.eye.through() {
                    cameras.find(|&path| path == current);
                }
                self.eye.look_through(cameras.next().cloned());
            }
            Action::Hide => outcome = document.toggle_selection_hidden(),
            Action::Deselect => document.select([], false),
            Action::Play => document.set_playing(!document.is_playing()),
            Action::Take(tool) => self.stage.tools.chosen = tool,
        }
        self.report(outcome);
    }
}
