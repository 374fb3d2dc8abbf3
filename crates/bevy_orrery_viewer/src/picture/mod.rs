//! What one picture holds, with no word of the GPU.

mod guides;
mod lighting;

use anyhow::Result;
use bevy_ecs::entity::EntityHashSet;
use bevy_orrery::prelude::*;
use bevy_orrery::scene::DrawList;

use crate::document::Document;
pub use guides::Line;
pub use lighting::{Lamp, MOST_LIGHTS};

/// How a scene is shown.
#[derive(Clone, Copy)]
pub struct Look {
    /// Whether there is a grid, and symbols for cameras and lights.
    pub guides: bool,
    /// Whether a light at the eye takes the place of the scene's, even if it has some.
    pub headlight: bool,
    /// The scene's lights are made this many powers of two brighter.
    pub exposure: f32,
}

impl Look {
    pub fn suiting(document: &Document) -> Self {
        Self { guides: true, headlight: false, exposure: lighting::exposure_for(document) }
    }
}

pub struct Picture {
    pub view: View,
    pub list: DrawList,
    pub lamps: Vec<Lamp>,
    /// Lines that shapes hide.
    pub lines: Vec<Line>,
    /// Lines that are drawn over everything.
    pub overlay: Vec<Line>,
    /// Where the symbols of cameras and lights are.
    pub symbols: Vec<(NodePath, Vec3)>,
    /// The selection, and the nodes from its own down.
    highlight: Option<(NodePath, EntityHashSet)>,
}

impl Picture {
    /// `pivot` is the point of interest, which sets the size of the grid.
    pub fn new(document: &Document, view: View, pivot: Vec3, look: &Look) -> Result<Self> {
        let list = document.index().draw_list(&view)?;
        let highlight = match document.selection() {
            Some(path) => Some((path.clone(), document.world.depth_first(path.node())?.collect())),
            None => None,
        };
        let mut picture = Self {
            lamps: lighting::lamps(&list.lights, &view, look),
            lines: Vec::new(),
            overlay: Vec::new(),
            symbols: Vec::new(),
            view,
            list,
            highlight,
        };
        if look.guides {
            picture.add_grid(pivot);
            picture.add_symbols(document);
        }
        if let Some(path) = document.selection() {
            picture.mark(document, path)?;
        }
        Ok(picture)
    }

    /// Whether `path` is the selection, or lies below it.
    pub fn highlights(&self, path: &NodePath) -> bool {
        self.highlight.as_ref().is_some_and(|(top, nodes)| {
            let rest = path.uses().strip_prefix(top.uses());
            rest.is_some_and(|rest| nodes.contains(rest.first().unwrap_or(&path.node())))
        })
    }

    pub fn shapes(&self) -> usize {
        self.list.batches.iter().map(|batch| batch.instances.len()).sum()
    }
}
