//! What one picture holds, with no word of the GPU.

mod guides;
mod lighting;

use std::sync::Arc;

use anyhow::Result;
use bevy_orrery::prelude::*;
use bevy_orrery::scene::DrawList;

use crate::document::{Document, Selected};
pub use guides::{AXIS_COLORS, Line};
pub use lighting::{Lamp, Lighting, MOST_LIGHTS, lamp_gain_for};

/// How a scene is shown.
#[derive(Clone, Copy, Default)]
pub struct Look {
    /// Whether there is a grid, and symbols for cameras and lights.
    pub guides: bool,
    /// Whether the joints of skins are drawn, and can be picked.
    pub skeleton: bool,
    /// Whether the viewer's own light takes the place of the scene's, even if it has some.
    pub headlight: bool,
    /// All light is made this many powers of two brighter.
    pub exposure: f32,
}

pub struct Picture {
    pub view: View,
    pub list: DrawList,
    pub lighting: Lighting,
    /// Lines that shapes hide.
    pub lines: Vec<Line>,
    /// Lines that are drawn over everything.
    pub overlay: Vec<Line>,
    /// Where the symbols of cameras and lights are.
    pub symbols: Vec<(NodePath, Vec3)>,
    /// Where the joints are, if the skeleton is shown.
    pub joints: Vec<(NodePath, Vec3)>,
    pub highlight: Arc<Selected>,
}

impl Picture {
    /// `pivot` is the point of interest, which sets the size of the grid.
    pub fn new(document: &Document, view: View, pivot: Vec3, look: &Look) -> Result<Self> {
        let list = document.index().draw_list(&view)?;
        let mut picture = Self {
            lighting: Lighting::new(&list.lights, document.lamp_gain, &view, look),
            lines: Vec::new(),
            overlay: Vec::new(),
            symbols: Vec::new(),
            view,
            list,
            joints: Vec::new(),
            highlight: document.selected.clone(),
        };
        if look.guides {
            picture.add_grid(pivot);
            picture.add_symbols(document);
        }
        if look.skeleton {
            picture.add_skeleton(document);
        }
        picture.mark_selection(document)?;
        Ok(picture)
    }

    /// How many shapes, and sets of points or lines, are drawn.
    pub fn shapes(&self) -> usize {
        let shapes = self.list.batches.iter().map(|batch| batch.instances.len());
        shapes.chain(self.list.strokes.iter().map(|batch| batch.instances.len())).sum()
    }
}
