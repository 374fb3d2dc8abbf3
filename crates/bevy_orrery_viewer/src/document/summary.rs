//! What only a visit of the whole scene tells.

use anyhow::Result;
use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;

use crate::solar::Spin;

#[derive(Default)]
pub struct Summary {
    pub occurrences: usize,
    /// Each camera, and whether it is shown.
    pub cameras: Vec<(NodePath, bool)>,
    /// Each joint that is shown, and the nearest joint above it.
    pub joints: Vec<(Entity, Option<Entity>)>,
    pub can_spin: bool,
}

impl Summary {
    pub fn of(world: &mut World) -> Result<Self> {
        let mut skins = world.query::<&Skin>();
        let joints: EntityHashSet = skins.iter(world).flat_map(Skin::joints).copied().collect();
        // For each node that is a joint or lies below one, that joint.
        let (mut summary, mut nearest) = (Self::default(), EntityHashMap::default());
        for occurrence in world.visit() {
            let occurrence = occurrence?;
            let node = world.entity(occurrence.path.node());
            summary.occurrences += 1;
            summary.can_spin |= node.contains::<Spin>();
            let above = node.get::<Parent>().and_then(|link| nearest.get(&link.parent()).copied());
            let joint = joints.get(&node.id()).copied();
            nearest.extend(joint.or(above).map(|joint| (node.id(), joint)));
            if occurrence.visible {
                summary.joints.extend(joint.map(|joint| (joint, above)));
            }
            if node.contains::<Camera>() {
                summary.cameras.push((occurrence.path, occurrence.visible));
            }
        }
        Ok(summary)
    }
}
