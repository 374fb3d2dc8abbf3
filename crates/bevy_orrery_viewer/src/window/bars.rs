//! The toolbar and the status line.

use bevy_orrery::Kernel;
use eframe::egui::{Button, ComboBox, DragValue, Label, RichText, Ui};

use super::Viewer;
use super::controls::Action;

const FREE_CAMERA: &str = "Free camera";

impl Viewer {
    pub(super) fn toolbar(&mut self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| {
            let (history, motion) = (&self.document.history, self.document.in_motion);
            let buttons = [
                ("Open…", Action::Open, true),
                ("Save…", Action::Save, true),
                ("Undo", Action::Undo, history.can_undo()),
                ("Redo", Action::Redo, history.can_redo()),
                ("Frame", Action::Frame, true),
                (
                    if motion { "Pause" } else { "Play" },
                    Action::Play,
                    self.document.census.can_move,
                ),
            ];
            for (label, action, enabled) in buttons {
                if ui.add_enabled(enabled, Button::new(label)).clicked() {
                    self.act(action);
                }
            }
            ui.separator();
            self.camera_menu(ui);
            ui.checkbox(&mut self.look.guides, "Guides");
            ui.checkbox(&mut self.look.headlight, "Headlight");
            let label = ui.label("Exposure").id;
            let stops = DragValue::new(&mut self.look.exposure).speed(0.02).fixed_decimals(1);
            ui.add(stops.range(-60.0..=60.0)).labelled_by(label);
        });
    }

    fn camera_menu(&mut self, ui: &mut Ui) {
        let (document, mut chosen) = (&self.document, self.eye.through().cloned());
        let current =
            chosen.as_ref().map_or(FREE_CAMERA.into(), |path| document.name_of(path.node()));
        let menu = ComboBox::from_id_salt("camera").selected_text(current).truncate().width(130.0);
        let menu = menu.show_ui(ui, |ui| {
            ui.selectable_value(&mut chosen, None, FREE_CAMERA);
            for (number, (path, _)) in (1..).zip(&document.census.cameras) {
                let label = format!("{number}: {}", document.name_of(path.node()));
                ui.selectable_value(&mut chosen, Some(path.clone()), label);
            }
        });
        menu.response.accessible_name("Camera");
        self.eye.look_through(chosen);
    }

    pub(super) fn status_line(&self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.monospace(format!(
                "{} nodes, {} drawn, pass {:.3} ms, {} kernel",
                self.document.census.occurrences,
                self.stage.shapes_drawn(),
                self.document.pass_time.as_secs_f64() * 1e3,
                Kernel::best(),
            ));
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
