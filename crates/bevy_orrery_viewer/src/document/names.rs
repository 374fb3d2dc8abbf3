//! What messages, panels and the command line call the parts of a scene.

use std::collections::HashSet;

use anyhow::{Result, anyhow, ensure};
use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;

use super::Document;

/// What a message calls each of a material's textures.
const TEXTURES: [&str; 5] = ["colour", "metallic-roughness", "normal", "occlusion", "emissive"];

impl Document {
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
        let cameras = &self.summary.cameras;
        ensure!(!cameras.is_empty(), "there is no camera {wanted:?}: the scene has none");
        let names: Vec<_> = cameras.iter().map(|(path, _)| self.name_of(path.node())).collect();
        let by_number = || wanted.parse::<usize>().ok()?.checked_sub(1);
        let position = names.iter().position(|name| name == wanted).or_else(by_number);
        let camera = position.and_then(|position| cameras.get(position));
        let (path, _) =
            camera.ok_or_else(|| anyhow!("there is no camera {wanted:?}, only {names:?}"))?;
        Ok(path.clone())
    }

    /// Each image once, named by the first place where it is met.
    pub(super) fn labelled_images(&mut self) -> Vec<(Image, String)> {
        let (mut seen, mut images) = (HashSet::new(), Vec::new());
        for (node, material) in self.world.query::<(Entity, &Material)>().iter(&self.world) {
            for (texture, kind) in material.textures().into_iter().zip(TEXTURES) {
                if let Some(texture) = texture.filter(|it| seen.insert(it.image.id())) {
                    let label =
                        format!("the {kind} texture of \"{}\"", self.name_of(self.whole_of(node)));
                    images.push((texture.image.clone(), label));
                }
            }
        }
        images
    }
}
