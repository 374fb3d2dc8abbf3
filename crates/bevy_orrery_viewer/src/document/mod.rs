//! The scene that is open.

mod census;
mod clips;
mod edits;
mod history;
mod images;
mod own_pose;
mod selected;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use bevy_ecs::prelude::*;
use bevy_orrery::animation::{Player, animate};
use bevy_orrery::gltf::Omission;
use bevy_orrery::prelude::*;
use bevy_orrery::scene::deform::ReadDeformed;
use bevy_orrery::scene::{Image, Surface};

use crate::loading::Progress;
use crate::picture::lamp_gain_for;
use crate::solar;
use census::Census;
use history::History;
pub use images::Images;
use own_pose::OwnPose;
pub use selected::Selected;

/// What a message calls each of a surface's textures.
const TEXTURES: [&str; 5] = ["colour", "metallic-roughness", "normal", "occlusion", "emissive"];

pub struct Document {
    pub world: World,
    pub source: Option<Source>,
    pub history: History,
    pub census: Census,
    pub selected: Arc<Selected>,
    pub images: Images,
    /// What the scene's lights are multiplied by.
    pub lamp_gain: f32,
    /// Whether the nodes that spin do so. An edit stops them, so that undoing it is exact.
    spins: bool,
    /// The node that has the file's clips.
    player: Option<Entity>,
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
            let source = Some(Source { path: path.into(), omissions });
            anyhow::Ok(Self { source, ..Self::prepare(world, progress)? })
        };
        read().map_err(|error| match error.downcast_ref() {
            Some(GltfError::Io { path: named, .. }) if named == path => error,
            _ => error.context(format!("{path:?}")),
        })
    }

    fn prepare(mut world: World, progress: &Progress) -> Result<Self> {
        progress.report(0.4, "Placing the nodes")?;
        let census = Census::of(&mut world)?;
        let mut players = world.query::<(Entity, &Player)>();
        let player =
            players.iter(&world).find(|(_, it)| !it.clips().is_empty()).map(|(node, _)| node);
        if player.is_some() {
            OwnPose::give_to_all(&mut world);
        }
        let mut document = Self {
            player,
            world,
            source: None,
            history: History::default(),
            selected: Arc::default(),
            images: Images::default(),
            lamp_gain: 1.0,
            spins: census.can_spin,
            census,
            pass_time: Duration::ZERO,
            revision: 0,
        };
        document.update(0.0);
        document.lamp_gain = lamp_gain_for(&document);
        document.images = Images::decode(&document.labelled_images(), progress)?;
        Ok(document)
    }

    /// Each image once, named by the first place where it is met.
    fn labelled_images(&mut self) -> Vec<(Image, String)> {
        let (mut seen, mut images) = (HashSet::new(), Vec::new());
        for (node, surface) in self.world.query::<(Entity, &Surface)>().iter(&self.world) {
            for (texture, kind) in surface.textures().into_iter().zip(TEXTURES) {
                if let Some(texture) = texture.filter(|it| seen.insert(it.image.id())) {
                    let label =
                        format!("the {kind} texture of \"{}\"", self.name_of(self.whole_of(node)));
                    images.push((texture.image.clone(), label));
                }
            }
        }
        images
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
        animate(&mut self.world, seconds);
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
        let shapes = match of_selection {
            true => self
                .selected
                .tops
                .iter()
                .filter_map(|top| world.exact_bounds_of(top, None).ok()?)
                .reduce(Aabb::union),
            false => world.exact_bounds(None).ok().flatten(),
        };
        let strokes =
            self.census.strokes.iter().filter(|path| !of_selection || self.selected.covers(path));
        let strokes =
            strokes.filter_map(|path| Aabb::around(world.deformed_vertices(path).ok()?.positions));
        strokes.chain(shapes).reduce(Aabb::union)
    }

    /// The occurrence that was selected last.
    pub fn selection(&self) -> Option<&NodePath> {
        self.world.resource::<Selection>().iter().next_back()
    }

    pub fn is_selected(&self, path: &NodePath) -> bool {
        self.world.resource::<Selection>().contains(path)
    }

    /// Selects `paths`, beside what is selected or in its place.
    pub fn select(&mut self, paths: impl IntoIterator<Item = NodePath>, as_well: bool) {
        self.change_selection(|selection| {
            if !as_well {
                selection.clear();
            }
            paths.into_iter().for_each(|path| _ = selection.insert(path));
        });
    }

    /// Does what a click does: with Shift, it adds to the selection or takes from it.
    pub fn click(&mut self, path: Option<NodePath>, shift: bool) {
        match path {
            Some(path) if shift && self.is_selected(&path) => {
                self.change_selection(|selection| _ = selection.remove(path))
            }
            path => self.select(path, shift),
        }
    }

    fn change_selection(&mut self, change: impl FnOnce(&mut Selection)) {
        change(&mut self.world.resource_mut());
        self.selected = Arc::new(Selected::of(&self.world));
    }

    /// The node of the file that `node` stands for, if it is one primitive or instance of that.
    pub fn whole_of(&self, node: Entity) -> Entity {
        let is_part = |&node: &Entity| {
            let entity = self.world.entity(node);
            !entity.contains::<GltfNode>() && !entity.contains::<Name>()
        };
        let line = std::iter::successors(Some(node), |&it| self.world.get(it).map(Parent::parent));
        line.take(3).find(|it| !is_part(it)).unwrap_or(node)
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
}
