//! The tree panel. Only the rows on screen become widgets.

use anyhow::Result;
use bevy_orrery::prelude::*;
use eframe::egui::{self, Button, Response, RichText, ScrollArea, Sense, TextEdit, Ui};

use super::outline::{Outline, Row};
use crate::document::Document;

const ROW_HEIGHT: f32 = 18.0;
const INDENT: f32 = 10.0;

#[derive(Default)]
pub struct Tree {
    search: String,
    outline: Outline,
    /// The selection that was last brought into view.
    revealed: Option<NodePath>,
}

enum Request {
    /// With Shift, or without.
    Click(NodePath, bool),
    Open(NodePath, bool),
    Hide(NodePath),
    Reparent(NodePath, Option<NodePath>),
}

/// Frames a row while a node is dragged over it. Returns that node once it is dropped.
fn dropped_on(ui: &Ui, row: &Response) -> Option<NodePath> {
    if row.dnd_hover_payload::<NodePath>().is_some() {
        let stroke = ui.visuals().selection.stroke;
        ui.painter().rect_stroke(row.rect, 2.0, stroke, egui::StrokeKind::Inside);
    }
    row.dnd_release_payload::<NodePath>().map(|path| (*path).clone())
}

fn show_row(ui: &mut Ui, document: &Document, row: &Row) -> Option<Request> {
    let (path, name, mut request) = (&row.path, document.name_of(row.path.node()), None);
    let mut shown = !document.is_hidden(path.node());
    let tick = ui.checkbox(&mut shown, "").accessible_name(format!("Show {name}"));
    if tick.on_hover_text("Show or hide").changed() {
        request = Some(Request::Hide(path.clone()));
    }
    ui.add_space((row.depth as f32 * INDENT).min(ui.available_width() * 0.6));
    let (_, arrow) = ui.allocate_exact_size([12.0; 2].into(), Sense::hover());
    if let Some(open) = row.is_open {
        let arrow = arrow.interact(Sense::click());
        let label = format!("{} {name}", if open { "Close" } else { "Open" });
        arrow.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &label));
        egui::collapsing_header::paint_default_icon(ui, f32::from(open), &arrow);
        request = request.or(arrow.clicked().then(|| Request::Open(path.clone(), !open)));
    }
    let is_use = document.world.get::<Use>(path.node()).is_some();
    let mut text = RichText::new(if is_use { format!("{name} (use)") } else { name });
    if is_use || !path.uses().is_empty() {
        text = text.italics().color(ui.visuals().hyperlink_color);
    }
    if !row.visible {
        text = text.color(ui.visuals().weak_text_color());
    }
    let label = Button::selectable(document.is_selected(path), text).truncate();
    let label = ui.add(label.sense(Sense::click_and_drag()));
    label.dnd_set_drag_payload(path.clone());
    let dropped = dropped_on(ui, &label).filter(|dropped| dropped != path);
    request.or(dropped.map(|node| Request::Reparent(node, Some(path.clone())))).or(label
        .clicked()
        .then(|| Request::Click(path.clone(), ui.input(|it| it.modifiers.shift))))
}

impl Tree {
    pub fn show(&mut self, ui: &mut Ui, document: &mut Document) -> Result<()> {
        ui.add_space(4.0);
        let field = TextEdit::singleline(&mut self.search).hint_text("Search");
        if ui.add(field.desired_width(f32::INFINITY)).accessible_name("Search").changed() {
            self.revealed = None;
        }
        let top = ui.strong("Scene").on_hover_text("Drop a node here to take it from its parent");
        let top = top.with_new_rect(ui.min_rect().with_min_y(ui.min_rect().max.y - ROW_HEIGHT));
        let mut request = dropped_on(ui, &top).map(|node| Request::Reparent(node, None));

        let news = document.selection().filter(|&path| self.revealed.as_ref() != Some(path));
        news.inspect(|path| self.outline.reveal(document, path));
        self.outline.refresh(document, &self.search)?;
        let rows = &self.outline.rows;
        ui.spacing_mut().item_spacing = [2.0, 1.0].into();
        let mut area = ScrollArea::vertical().auto_shrink(false);
        if let Some(position) = news.and_then(|path| rows.iter().position(|row| row.path == *path))
        {
            let offset = position as f32 * (ROW_HEIGHT + 1.0) - ui.available_height() / 2.0;
            area = area.vertical_scroll_offset(offset.max(0.0));
        }
        area.show_rows(ui, ROW_HEIGHT, rows.len(), |ui, range| {
            for row in &rows[range] {
                let line = |ui: &mut Ui| ui.horizontal(|ui| show_row(ui, document, row)).inner;
                request = ui.push_id(&row.path, line).inner.or(request.take());
            }
        });

        let outcome = request.map_or(Ok(()), |request| self.grant(request, document));
        self.revealed = document.selection().cloned();
        outcome
    }

    fn grant(&mut self, request: Request, document: &mut Document) -> Result<()> {
        match request {
            Request::Click(path, shift) => document.click(Some(path), shift),
            Request::Open(path, open) => self.outline.set_open(path, open),
            Request::Hide(path) => document.toggle_hidden(path.node())?,
            Request::Reparent(path, parent) => {
                document.reparent(&path, parent.as_ref())?;
                self.outline.reveal(document, &path);
            }
        }
        Ok(())
    }
}
