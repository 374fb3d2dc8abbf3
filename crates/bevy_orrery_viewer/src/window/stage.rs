//! The middle of the window, where the picture is.

use anyhow::Result;
use bevy_orrery::glam::UVec2;
use bevy_orrery::prelude::*;
use eframe::egui::{self, Color32, Rect, Sense, TextureId, Ui};
use eframe::egui_wgpu::RenderState;

use super::handles::Tools;
use super::pointer::{Place, Pointer};
use crate::LARGEST_SIDE;
use crate::document::Document;
use crate::eye::Eye;
use crate::picture::{Look, Picture};
use crate::render::{Gpu, Renderer};

pub struct Stage {
    /// Where it is in the window, in points.
    pub rect: Rect,
    /// The picture on screen, which is what the pointer points at.
    pub picture: Option<Picture>,
    pub tools: Tools,
    /// Whether the eye has been fitted to the stage, whose size only the first frame tells.
    is_framed: bool,
    pointer: Pointer,
    canvas: Option<Canvas>,
}

/// All that goes with the window's device.
struct Canvas {
    egui: RenderState,
    gpu: Gpu,
    /// The renderer of the present document, once it has been drawn.
    renderer: Option<Renderer>,
    texture: Option<TextureId>,
}

impl Canvas {
    fn draw(
        &mut self,
        picture: &Picture,
        document: &mut Document,
        size: UVec2,
    ) -> Result<TextureId> {
        let renderer = match &mut self.renderer {
            Some(renderer) => renderer,
            none => none.insert(Renderer::new(&self.gpu)?),
        };
        renderer.draw(picture, &mut document.images, size)?;
        let (device, view, filter) =
            (&self.gpu.device, renderer.texture(), wgpu::FilterMode::Linear);
        let mut egui = self.egui.renderer.write();
        let texture =
            *self.texture.get_or_insert_with(|| egui.register_native_texture(device, view, filter));
        egui.update_egui_texture_from_wgpu_texture(device, view, filter, texture);
        Ok(texture)
    }
}

impl Stage {
    pub fn new() -> Self {
        Self {
            rect: Rect::from_min_size(egui::Pos2::ZERO, egui::Vec2::splat(1.0)),
            picture: None,
            tools: Tools::default(),
            is_framed: false,
            pointer: Pointer::default(),
            canvas: None,
        }
    }

    /// Draws with this device from now on.
    pub fn attach(&mut self, egui: RenderState) {
        let gpu = Gpu::new(egui.device.clone(), egui.queue.clone());
        self.canvas = Some(Canvas { egui, gpu, renderer: None, texture: None });
    }

    /// Says so if the device is lost.
    pub fn loss(&self) -> Option<&str> {
        self.canvas.as_ref()?.gpu.loss()
    }

    /// A message for each mesh that is not drawn.
    pub fn problems(&self, document: &Document) -> impl Iterator<Item = String> {
        self.canvas.iter().flat_map(|canvas| &canvas.renderer).flat_map(|it| it.problems(document))
    }

    pub fn size(&self) -> Vec2 {
        Vec2::new(self.rect.width(), self.rect.height()).max(Vec2::ONE)
    }

    pub fn shapes_drawn(&self) -> usize {
        self.picture.as_ref().map_or(0, Picture::shapes)
    }

    /// Forgets the document that was shown.
    pub fn clear(&mut self) {
        (self.picture, self.is_framed, self.pointer) = (None, false, Pointer::default());
        self.canvas.iter_mut().for_each(|canvas| canvas.renderer = None);
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        document: &mut Document,
        eye: &mut Eye,
        look: &Look,
        seconds: f32,
    ) -> Result<()> {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Picture"));
        self.rect = rect;
        let size = (self.size() * ui.pixels_per_point()).round().as_uvec2();
        let size = size.map(|side| side.clamp(1, LARGEST_SIDE));
        if !std::mem::replace(&mut self.is_framed, true) {
            *eye = Eye::overlooking(document, self.size(), eye.through().cloned());
        }
        let pixels_per_point = size.as_vec2() / self.size();
        let place = Place { response: &response, pixels_per_point, tools: self.tools };
        let handled = self
            .picture
            .take()
            .map_or(Ok(()), |picture| self.pointer.heed(&place, &picture, document, eye, seconds));
        document.update(seconds);

        let view = eye.view(document, size.as_vec2())?;
        let picture =
            self.picture.insert(Picture::new(document, view, eye.pivot(document, &view), look)?);
        let Some(canvas) = &mut self.canvas else { return handled };
        let texture = canvas.draw(picture, document, size)?;
        // A camera of a fixed shape fills only part of the stage.
        let viewport = view.viewport();
        let share = |pixel: Vec2| egui::Pos2::from((pixel / size.as_vec2()).to_array());
        let part =
            Rect::from_min_max(share(viewport.position), share(viewport.position + viewport.size));
        let [min, max] = [part.min, part.max].map(|corner| rect.lerp_inside(corner.to_vec2()));
        let painter = ui.painter_at(rect);
        painter.rect_filled(rect, 0.0, Color32::BLACK);
        painter.image(texture, Rect { min, max }, part, Color32::WHITE);
        self.pointer.paint(&painter, &place, picture, document);
        handled
    }
}
