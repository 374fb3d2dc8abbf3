//! The scene that is open.

mod clips;
mod edits;
mod history;
mod images;
mod names;
mod selected;
mod summary;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use bevy_ecs::prelude::*;
use bevy_orrery::gltf::Omission;
use bevy_orrery::prelude::*;

use crate::loading::Progress;
use crate::picture::lamp_gain_for;
use crate::solar;
pub use edits::turn;
use history::History;
pub use images::Images;
pub use selected::{Selected, skin_of};
use summary::Summary;

pub struct Document {
    pub world: World,
    pub source: Option<Source>,
    pub history: History,
    pub summary: Summary,
    pub selected: Arc<Selected>,
    pub images: Images,
    /// What the scene's lights are multiplied by.
    pub lamp_gain: f32,
    /// Whether the nodes that spin do so. An edit stops them, so that undoing it is exact.
    spins: bool,
    /// The node that has the file's clips.
    player: Option<Entity>,
    /// False if the player must show its clips again, though no time passes. Until then, an edit of a joint
    /// stays in view over a clip that is paused.
    is_posed: bool,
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

impl Document {
    pub fn new(world: World) -> Result<Self> {
        Self::prepare(world, &Progress::default())
    }

    pub fn open(path: &Path, progress: &Progress) -> Result<Self> {
        let read = || {
            progress.report(0.0, "Reading the file")?;
            let (file, mut world) = (Gltf::open(path)?, World::new());
            progress.report(0.15, "Building the meshes")?;
            let omissions = file.spawn(&mut world, &Import::default())?.omissions;
            let document = Self::prepare(world, progress)?;
            anyhow::Ok(Self { source: Some(Source { path: path.into(), omissions }), ..document })
        };
        read().map_err(|error| match error.downcast_ref() {
            Some(GltfError::Io { path: named, .. }) if named == path => error,
            _ => error.context(format!("{path:?}")),
        })
    }

    fn prepare(mut world: World, progress: &Progress) -> Result<Self> {
        progress.report(0.4, "Placing the nodes")?;
        let summary = Summary::of(&mut world)?;
        let mut players = world.query::<(Entity, &ClipPlayer)>();
        let player =
            players.iter(&world).find(|(_, it)| !it.clips().is_empty()).map(|(node, _)| node);
        let mut document = Self {
            player,
            is_posed: true,
            world,
            source: None,
            history: History::default(),
            selected: Arc::default(),
            images: Images::default(),
            lamp_gain: 1.0,
            spins: summary.can_spin,
            summary,
            pass_time: Duration::ZERO,
            revision: 0,
        };
        document.update(0.0);
        document.lamp_gain = lamp_gain_for(&document);
        document.images = Images::decode(&document.labelled_images(), progress)?;
        Ok(document)
    }

    /// A message for each part of the file that was mended, or is not shown.
    pub fn problems(&self) -> impl Iterator<Item = String> {
        let omissions = self.source.iter().flat_map(|source| &source.omissions);
        omissions.map(ToString::to_string).chain(self.images.problems())
    }

    pub fn save(&mut self, path: &Path) -> Result<()> {
        self.export()?.save(path)?;
        self.history.mark_saved();
        Ok(())
    }

    /// Lets `seconds` pass, and brings poses and the index up to date.
    pub fn update(&mut self, seconds: f32) {
        if self.spins {
            solar::spin(&mut self.world, seconds);
        }
        if self.is_playing() | !std::mem::replace(&mut self.is_posed, true) {
            animate(&mut self.world, seconds);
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

    /// The least box around all that is shown, or around the selection. It reads every vertex.
    pub fn bounds(&self, of_selection: bool) -> Option<Aabb> {
        let world = &self.world;
        match of_selection {
            true => self
                .selected
                .tops
                .iter()
                .filter_map(|top| world.exact_bounds_of(top, None).ok()?)
                .reduce(Aabb::union),
            false => world.exact_bounds(None).ok().flatten(),
        }
    }
}
