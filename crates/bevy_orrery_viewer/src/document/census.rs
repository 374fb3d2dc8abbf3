//! What only a visit of the whole scene tells.

use anyhow::Result;
use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;
use bevy_orrery::scene::Strokes;
use bevy_orrery::scene::deform::Skin;

use crate::solar::Spin;

#[derive(Default)]
pub struct Census {
    pub occurrences: usize,
    /// Each camera, and whether it is shown.
    pub cameras: Vec<(NodePath, bool)>,
    /// The points and lines that are shown. They are in none of the scene's boxes.
    pub strokes: Vec<NodePath>,
    /// Each joint that is shown, and the nearest joint above it.
    pub joints: Vec<(Entity, Option<Entity>)>,
    pub can_spin: bool,
}

impl Census {
    pub fn of(world: &mut World) -> Result<Self> {
        let mut skins = world.query::<&Skin>();
        let joints: EntityHashSet = skins.iter(world).flat_map(Skin::joints).copied().collect();
        // For each node that is a joint or lies below one, that joint.
        let (mut census, mut nearest) = (Self::default(), EntityHashMap::default());
        for occurrence in world.visit() {
            let occurrence = occurrence?;
            let node = world.entity(occurrence.path.node());
            census.occurrences += 1;
            census.can_spin |= node.contains::<Spin>();
            let above = node.get::<Parent>().and_then(|link| nearest.get(&link.parent()).copied());
            let joint = joints.get(&node.id()).copied();
            nearest.extend(joint.or(above).map(|joint| (node.id(), joint)));
            if occurrence.visible {
                census.joints.extend(joint.map(|joint| (joint, above)));
                census.strokes.extend(node.contains::<Strokes>().then(|| occurrence.path.clone()));
            }
            if node.contains::<Camera>() {
                census.cameras.push((occurrence.path, occurrence.visible));
            }
        }
        Ok(census)
    }
}
