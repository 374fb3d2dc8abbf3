//! The scene that is open, and the one door through which it is edited.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};
use bevy_ecs::prelude::*;
use bevy_orrery::gltf::{Loss, Omission};
use bevy_orrery::prelude::*;

use crate::history::{History, NodeState};
use crate::solar::{self, Spin};

pub struct Document {
    pub world: World,
    pub source: Option<Source>,
    pub history: History,
    pub census: Census,
    /// Whether the nodes that spin do so. An edit stops them, so that undoing it is exact.
    pub in_motion: bool,
    /// How long the last pass took.
    pub pass_time: Duration,
    /// Rises when a node changes its parent or is hidden.
    pub revision: u64,
}

/// The file that a document came from.
pub struct Source {
    pub path: PathBuf,
    /// What could not be read of it, or had to be mended.
    pub omissions: Vec<Omission>,
}

/// What only a visit of the whole scene tells.
#[derive(Default)]
pub struct Census {
    pub occurrences: usize,
    /// Each camera, and whether it is shown.
    pub cameras: Vec<(NodePath, bool)>,
    pub can_move: bool,
}

impl Document {
    pub fn new(world: World) -> Result<Self> {
        let mut document = Self {
            world,
            source: None,
            history: History::default(),
            census: Census::default(),
            in_motion: false,
            pass_time: Duration::ZERO,
            revision: 0,
        };
        document.take_census()?;
        document.in_motion = document.census.can_move;
        document.update(0.0);
        Ok(document)
    }

    pub fn open(path: &Path) -> Result<Self> {
        let read = || {
            let (file, mut world) = (Gltf::open(path)?, World::new());
            let omissions = file.spawn(&mut world, &Import::default())?.omissions;
            let source = Some(Source { path: path.into(), omissions });
            anyhow::Ok(Self { source, ..Self::new(world)? })
        };
        read().map_err(|error| match error.downcast_ref() {
            Some(GltfError::Io { path: named, .. }) if named == path => error,
            _ => error.context(format!("{path:?}")),
        })
    }

    /// Returns what the file could not hold.
    pub fn save(&mut self, path: &Path) -> Result<Vec<Loss>> {
        let export = Export::of_scene(&self.world)?;
        export.save(path)?;
        self.history.mark_saved();
        Ok(export.losses().to_vec())
    }

    /// Lets `seconds` pass, and brings poses and the index up to date.
    pub fn update(&mut self, seconds: f32) {
        if self.in_motion {
            solar::spin(&mut self.world, seconds);
        }
        let start = Instant::now();
        propagate_world::<Transform>(&mut self.world);
        self.pass_time = start.elapsed();
        update_scene(&mut self.world);
        self.world.clear_trackers();
    }

    pub fn index(&self) -> &SceneIndex {
        self.world.resource()
    }

    pub fn selection(&self) -> Option<&NodePath> {
        self.world.resource::<Selection>().iter().next()
    }

    pub fn select(&mut self, path: Option<NodePath>) {
        let mut selection = self.world.resource_mut::<Selection>();
        selection.clear();
        if let Some(path) = path {
            selection.set(path);
        }
    }

    /// A node's name, or else what it is.
    pub fn name_of(&self, node: Entity) -> String {
        let entity = self.world.entity(node);
        match (entity.get::<Name>().filter(|name| !name.is_empty()), entity.get::<GltfNode>()) {
            (Some(name), _) => name.replace(char::is_control, "\u{fffd}"),
            (None, Some(GltfNode(index))) => format!("node {index}"),
            (None, None) if entity.contains::<Shape>() => "mesh".to_owned(),
            (None, None) => "group".to_owned(),
        }
    }

    /// The occurrences from the scene's root down to `path`.
    pub fn line_of(&self, path: &NodePath) -> Vec<NodePath> {
        let steps = path.uses().iter().copied().chain([path.node()]).enumerate();
        let within = |(nesting, step)| {
            let ancestors = self.world.ancestors(step).into_iter().flat_map(Iterator::rev);
            ancestors.chain([step]).map(move |node| NodePath::new(&path.uses()[..nesting], node))
        };
        steps.flat_map(within).collect()
    }

    /// The camera with this name, or else with this number.
    pub fn find_camera(&self, wanted: &str) -> Result<NodePath> {
        let cameras = &self.census.cameras;
        ensure!(!cameras.is_empty(), "there is no camera {wanted:?}: the scene has none");
        let names: Vec<_> = cameras.iter().map(|(path, _)| self.name_of(path.node())).collect();
        let by_number = || wanted.parse::<usize>().ok()?.checked_sub(1);
        let position = names.iter().position(|name| name == wanted).or_else(by_number);
        let camera = position.and_then(|position| cameras.get(position));
        let (path, _) =
            camera.ok_or_else(|| anyhow!("there is no camera {wanted:?}, only {names:?}"))?;
        Ok(path.clone())
    }

    /// Runs `change`, which may edit `node` alone, so that it can be undone.
    pub fn edit<E: Into<anyhow::Error>>(
        &mut self,
        node: Entity,
        change: impl FnOnce(&mut World) -> Result<(), E>,
    ) -> Result<()> {
        let before = NodeState::of(&self.world, node);
        change(&mut self.world).map_err(|error| self.explain(error.into()))?;
        self.edited(&before)?;
        self.history.record(before, &self.world);
        Ok(())
    }

    pub fn undo(&mut self) -> Result<()> {
        self.history.undo(&mut self.world).map_or(Ok(()), |before| self.edited(&before))
    }

    pub fn redo(&mut self) -> Result<()> {
        self.history.redo(&mut self.world).map_or(Ok(()), |before| self.edited(&before))
    }

    pub fn toggle_hidden(&mut self, node: Entity) -> Result<()> {
        let other = if self.is_hidden(node) { Visibility::Inherited } else { Visibility::Hidden };
        self.edit(node, |world| {
            world.entity_mut(node).insert(other);
            anyhow::Ok(())
        })
    }

    pub fn is_hidden(&self, node: Entity) -> bool {
        self.world.get(node) == Some(&Visibility::Hidden)
    }

    /// Puts `path` below `parent`, or at the top of the scene, and keeps its pose in the world.
    pub fn reparent(&mut self, path: &NodePath, parent: Option<&NodePath>) -> Result<()> {
        let node = path.node();
        if path.uses() != parent.map_or(&[][..], NodePath::uses) {
            bail!(
                "\"{}\" cannot enter or leave a shared subtree, which its other uses show too",
                self.name_of(node)
            );
        }
        self.edit(node, |world| match parent {
            Some(parent) => world.entity_mut(node).reparent_in_place(parent.node()),
            None => world.entity_mut(node).detach_in_place(),
        })
    }

    fn edited(&mut self, before: &NodeState) -> Result<()> {
        self.in_motion = false;
        if before.stands_apart_from(&NodeState::of(&self.world, before.node)) {
            self.revision += 1;
            self.take_census()?;
        }
        Ok(())
    }

    /// Puts names in place of the entity ids in a refusal.
    fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        let fault = match error.downcast_ref() {
            Some(&SceneError::Node(fault)) => Some(fault),
            _ => error.downcast_ref().copied(),
        };
        let name = |node| self.name_of(node);
        anyhow::Error::msg(match fault {
            Some(NodeError::WouldCycle { node, parent }) => {
                format!(
                    "\"{}\" cannot go under \"{}\", which is part of it",
                    name(node),
                    name(parent)
                )
            }
            Some(NodeError::NotInvertible(node)) => {
                format!("\"{}\" has a scale of zero, so nothing can be placed in it", name(node))
            }
            Some(NodeError::NotFinite(node)) => format!("\"{}\" needs finite numbers", name(node)),
            _ => return error,
        })
    }

    fn take_census(&mut self) -> Result<()> {
        let mut census = Census::default();
        for occurrence in self.world.visit() {
            let occurrence = occurrence?;
            let node = self.world.entity(occurrence.path.node());
            census.occurrences += 1;
            census.can_move |= node.contains::<Spin>();
            if node.contains::<Camera>() {
                census.cameras.push((occurrence.path, occurrence.visible));
            }
        }
        self.census = census;
        Ok(())
    }
}
