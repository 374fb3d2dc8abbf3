//! The toolbar and the status line.

use bevy_orrery::Kernel;
use eframe::egui::{Button, ComboBox, DragValue, Label, RichText, ScrollArea, Ui};

use super::Viewer;
use super::controls::Action;
use super::handles::Tool;

const FREE_CAMERA: &str = "Free camera";
const TOOLS: [(Tool, &str); 4] = [
    (Tool::Move, "Move"),
    (Tool::Turn, "Turn"),
    (Tool::Scale, "Scale"),
    (Tool::Rectangle, "Rectangle"),
];
/// Of more problems than this, only the first are listed.
const MOST_PROBLEMS: usize = 100;
/// How many characters of the first the status line shows.
const SUMMARY: usize = 70;

impl Viewer {
    pub(super) fn toolbar(&mut self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| {
            let history = &self.document.history;
            let buttons = [
                ("Open…", Action::Open, true),
                ("Save…", Action::Save, true),
                ("Undo", Action::Undo, history.can_undo()),
                ("Redo", Action::Redo, history.can_redo()),
                ("Frame", Action::Frame, true),
            ];
            for (label, action, enabled) in buttons {
                if ui.add_enabled(enabled, Button::new(label)).clicked() {
                    self.act(action);
                }
            }
            // A scene with clips has this button in its timeline.
            let motion = if self.document.is_playing() { "Pause" } else { "Play" };
            if self.document.summary.can_spin && ui.button(motion).clicked() {
                self.act(Action::Play);
            }
            ui.separator();
            let tools = &mut self.stage.tools;
            for (tool, label) in TOOLS {
                ui.selectable_value(&mut tools.chosen, tool, label);
            }
            ui.checkbox(&mut tools.local, "Local axes");
            ui.separator();
            self.camera_menu(ui);
            ui.checkbox(&mut self.look.guides, "Guides");
            if !self.document.summary.joints.is_empty() {
                ui.checkbox(&mut self.look.skeleton, "Skeleton");
            }
            ui.checkbox(&mut self.look.headlight, "Headlight");
            let label = ui.label("Exposure").id;
            let stops = DragValue::new(&mut self.look.exposure).speed(0.02).fixed_decimals(1);
            ui.add(stops.range(-20.0..=20.0)).labelled_by(label);
        });
    }

    fn camera_menu(&mut self, ui: &mut Ui) {
        let (document, mut chosen) = (&self.document, self.eye.through().cloned());
        let current =
            chosen.as_ref().map_or(FREE_CAMERA.into(), |path| document.name_of(path.node()));
        let menu = ComboBox::from_id_salt("camera").selected_text(current).truncate().width(130.0);
        let menu = menu.show_ui(ui, |ui| {
            ui.selectable_value(&mut chosen, None, FREE_CAMERA);
            for (number, (path, _)) in (1..).zip(&document.summary.cameras) {
                let label = format!("{number}: {}", document.name_of(path.node()));
                ui.selectable_value(&mut chosen, Some(path.clone()), label);
            }
        });
        menu.response.accessible_name("Camera");
        self.eye.look_through(chosen);
    }

    /// The first problem, which opens the list of all.
    fn problems(&self, ui: &mut Ui) {
        let all = self.stage.problems(&self.document).chain(self.document.problems());
        let problems: Vec<_> = all.take(MOST_PROBLEMS).collect();
        let Some(first) = problems.first() else { return };
        let start: String = first.chars().take(SUMMARY).collect();
        let more = if problems.len() > 1 || start != *first { " …" } else { "" };
        ui.menu_button(RichText::new(start + more).color(ui.visuals().warn_fg_color), |ui| {
            ui.set_width(600.0);
            ScrollArea::vertical().max_height(300.0).show(ui, |ui| ui.label(problems.join("\n")));
        });
    }

    pub(super) fn status_line(&self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.monospace(format!(
                "{} nodes, {} drawn, pass {:.3} ms, {} kernel",
                self.document.summary.occurrences,
                self.stage.shapes_drawn(),
                self.document.pass_time.as_secs_f64() * 1e3,
                Kernel::best(),
            ));
            self.problems(ui);
            let notice = match &self.notice {
                Some(Ok(news)) => RichText::new(news).strong(),
                Some(Err(refusal)) => RichText::new(refusal).color(ui.visuals().warn_fg_color),
                None => return,
            };
            ui.separator();
            ui.add(Label::new(notice).wrap());
        });
    }
}
