//! The middle of the window, where the picture is.

use anyhow::Result;
use bevy_orrery::prelude::*;
use eframe::egui::{self, Color32, Rect, Sense, TextureId, Ui};
use eframe::egui_wgpu::RenderState;

use super::pointer::Pointer;
use crate::LARGEST_SIDE;
use crate::document::Document;
use crate::eye::Eye;
use crate::picture::{Look, Picture};
use crate::render::Renderer;

pub struct Stage {
    /// Where it is in the window, in points.
    pub rect: Rect,
    /// The picture on screen, which is what the pointer points at.
    pub picture: Option<Picture>,
    /// Whether the eye has been fitted to the stage, whose size only the first frame tells.
    is_framed: bool,
    pointer: Pointer,
    renderer: Renderer,
    texture: TextureId,
    gpu: RenderState,
}

impl Stage {
    pub fn new(gpu: RenderState) -> Self {
        let renderer = Renderer::new(gpu.device.clone(), gpu.queue.clone());
        let filter = wgpu::FilterMode::Linear;
        let texture =
            gpu.renderer.write().register_native_texture(&gpu.device, renderer.texture(), filter);
        let rect = Rect::from_min_size(egui::Pos2::ZERO, egui::Vec2::splat(1.0));
        Self {
            rect,
            picture: None,
            is_framed: false,
            pointer: Pointer::default(),
            renderer,
            texture,
            gpu,
        }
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
        self.renderer.forget_meshes();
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
        let handled = self.picture.take().map_or(Ok(()), |picture| {
            let pixels_per_point = size.as_vec2() / self.size();
            self.pointer.heed(&response, pixels_per_point, &picture, document, eye, seconds)
        });
        document.update(seconds);

        let view = eye.view(document, size.as_vec2())?;
        let picture = Picture::new(document, view, eye.pivot(document, &view), look)?;
        self.renderer.draw(&picture, size)?;
        self.gpu.renderer.write().update_egui_texture_from_wgpu_texture(
            &self.gpu.device,
            self.renderer.texture(),
            wgpu::FilterMode::Linear,
            self.texture,
        );
        // A camera of a fixed shape fills only part of the stage.
        let viewport = view.viewport();
        let share = |pixel: Vec2| egui::Pos2::from((pixel / size.as_vec2()).to_array());
        let part =
            Rect::from_min_max(share(viewport.position), share(viewport.position + viewport.size));
        let [min, max] = [part.min, part.max].map(|corner| rect.lerp_inside(corner.to_vec2()));
        ui.painter().rect_filled(rect, 0.0, Color32::BLACK);
        ui.painter().image(self.texture, Rect { min, max }, part, Color32::WHITE);
        self.picture = Some(picture);
        handled
    }
}
