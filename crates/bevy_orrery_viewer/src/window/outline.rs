//! The rows of the tree panel. They are listed anew only when they change.

use std::collections::HashMap;

use anyhow::Result;
use bevy_orrery::prelude::*;

use crate::document::Document;

/// A scene of up to this many nodes starts with all its branches open.
const SMALL_SCENE: usize = 40;

pub struct Row {
    pub path: NodePath,
    pub depth: usize,
    /// `None` if there is nothing to open.
    pub is_open: Option<bool>,
    /// False if it is hidden, or lies below something that is.
    pub visible: bool,
}

#[derive(Default)]
pub struct Outline {
    pub rows: Vec<Row>,
    /// The branches that the user opened or closed.
    choices: HashMap<NodePath, bool>,
    /// The revision and the search that the rows were listed for.
    listed: Option<(u64, String)>,
}

impl Outline {
    pub fn set_open(&mut self, path: NodePath, open: bool) {
        if self.choices.insert(path, open) != Some(open) {
            self.listed = None;
        }
    }

    /// Opens the branches above `path`.
    pub fn reveal(&mut self, document: &Document, path: &NodePath) {
        let above = document.line_of(path).into_iter().rev().skip(1);
        above.for_each(|step| self.set_open(step, true));
    }

    /// Lists the open branches, or else each node whose name has `search` in it.
    pub fn refresh(&mut self, document: &Document, search: &str) -> Result<()> {
        let wanted = (document.revision, search.trim().to_lowercase());
        if self.listed.as_ref() == Some(&wanted) {
            return Ok(());
        }
        self.rows.clear();
        let mut visit = document.world.visit();
        while let Some(occurrence) = visit.next().transpose()? {
            let (path, depth, visible) = (occurrence.path, occurrence.depth, occurrence.visible);
            if !wanted.1.is_empty() {
                if document.name_of(path.node()).to_lowercase().contains(&wanted.1) {
                    self.rows.push(Row { path, depth: 0, is_open: None, visible });
                }
                continue;
            }
            let node = document.world.entity(path.node());
            let starts_open = depth < 2 || document.summary.occurrences <= SMALL_SCENE;
            let is_open = (node.contains::<Children>() || node.contains::<Use>())
                .then(|| self.choices.get(&path).copied().unwrap_or(starts_open));
            if is_open == Some(false) {
                visit.skip_children();
            }
            self.rows.push(Row { path, depth, is_open, visible });
        }
        self.listed = Some(wanted);
        Ok(())
    }
}
