//! The bar that plays the file's clips.

use anyhow::Result;
use bevy_orrery::animation::Repeat;
use eframe::egui::{Button, ComboBox, DragValue, Slider, SliderClamping, Ui};

use crate::document::Document;

const NO_CLIP: &str = "No clip";
/// The room that the slider leaves for its number, in points.
const NUMBER_WIDTH: f32 = 70.0;

pub struct Timeline {
    /// The seconds over which one clip fades to the next.
    fade: f32,
}

impl Default for Timeline {
    fn default() -> Self {
        Self { fade: 0.3 }
    }
}

impl Timeline {
    pub fn show(&mut self, ui: &mut Ui, document: &mut Document) -> Result<()> {
        ui.add_space(4.0);
        ui.horizontal_wrapped(|ui| self.settings(ui, document)).inner?;
        ui.horizontal(|ui| scrubber(ui, document)).inner
    }

    fn settings(&mut self, ui: &mut Ui, document: &mut Document) -> Result<()> {
        let current = document.playback().map(|(clip, _)| clip);
        let (mut chosen, name) =
            (current, current.map_or(NO_CLIP.into(), |clip| document.clip_name(clip)));
        let menu = ComboBox::from_id_salt("clip").selected_text(name).truncate().width(160.0);
        let menu = menu.show_ui(ui, |ui| {
            ui.selectable_value(&mut chosen, None, NO_CLIP);
            for clip in 0..document.clips().len() {
                ui.selectable_value(&mut chosen, Some(clip), document.clip_name(clip));
            }
        });
        menu.response.accessible_name("Clip");
        match chosen {
            _ if chosen == current => {}
            Some(clip) => document.fade_to(clip, self.fade)?,
            None => document.stop()?,
        }

        let label = ui.label("Fade").id;
        ui.add(DragValue::new(&mut self.fade).speed(0.01).range(0.0..=60.0).suffix(" s"))
            .labelled_by(label);
        let Some((_, playback)) = document.playback() else { return Ok(()) };
        let (mut speed, mut loops) = (playback.speed(), playback.repeat() == Repeat::Loop);
        let label = ui.label("Speed").id;
        let field = DragValue::new(&mut speed)
            .speed(0.01)
            .range(-100.0..=100.0)
            .update_while_editing(false);
        if ui.add(field).labelled_by(label).changed() {
            document.playback_mut()?.set_speed(speed)?;
        }
        if ui.checkbox(&mut loops, "Loop").changed() {
            document.playback_mut()?.set_repeat(if loops { Repeat::Loop } else { Repeat::Once });
        }
        Ok(())
    }
}

fn scrubber(ui: &mut Ui, document: &mut Document) -> Result<()> {
    let is_playing = document.is_playing();
    if ui.add_sized([52.0, 18.0], Button::new(if is_playing { "Pause" } else { "Play" })).clicked()
    {
        document.set_playing(!is_playing);
    }
    let (clip, mut time) = document.playback().map_or((0, 0.0), |(clip, it)| (clip, it.time()));
    ui.spacing_mut().slider_width = (ui.available_width() - NUMBER_WIDTH - 40.0).max(40.0);
    let label = ui.label("Time").id;
    let slider = Slider::new(&mut time, 0.0..=document.clips()[clip].duration())
        .clamping(SliderClamping::Edits)
        .smart_aim(false)
        .custom_formatter(|time, _| format!("{time:.2}"))
        .update_while_editing(false)
        .suffix(" s");
    let slider = ui.add(slider).labelled_by(label);
    if slider.changed() || slider.dragged() {
        document.seek(clip, time)?;
    }
    Ok(())
}
