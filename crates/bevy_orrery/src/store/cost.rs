//! Holds a scene that was read to its budget.

use std::collections::HashMap;

use bevy_orrery_scene::internals::cost;

use super::StoreError;
use super::columns::Columns;
use super::components::Ours;
use crate::prelude::*;

/// The bytes of input that a node counts as, and a joint in the list of a skin.
const NODE_INPUT: u64 = 64;
const JOINT_INPUT: u64 = 8;

/// Counts what spawning `len` nodes takes, with their first update.
pub(super) fn admit(
    len: usize,
    columns: &Columns<Ours>,
    budget: MemoryBudget,
) -> Result<(), StoreError> {
    let joints: HashMap<_, _> =
        columns.rows::<Skin>("Skin").map(|(node, it)| (node, it.joints().len() as u64)).collect();
    let lenders: HashMap<_, _> = columns
        .rows::<DeformedBy>("DeformedBy")
        .map(|(node, it)| (node, it.0.index_u32()))
        .collect();
    let meshes = columns.rows::<Shape>("Shapes").filter_map(|(node, shape)| match shape {
        Shape::Mesh(mesh) => Some((node, mesh.vertex_data())),
        _ => None,
    });
    let strokes =
        columns.rows::<Strokes>("PointsAndLines").map(|(node, it)| (node, it.vertex_data()));
    let deformed = meshes.chain(strokes).map(|(node, data)| {
        let skin = joints.get(&node).or_else(|| joints.get(lenders.get(&node)?));
        skin.unwrap_or(&0) * cost::FOLLOWED_JOINT + data.morph_targets.len() as u64 * cost::WEIGHT
    });
    let played = columns
        .rows::<ClipPlayer>("Players")
        .map(|(_, it)| it.work().saturating_mul(cost::PLAYED_TRACK));

    let limit = budget.limit(len as u64 * NODE_INPUT + joints.values().sum::<u64>() * JOINT_INPUT);
    let mut spent = 0_u64;
    for (what, bytes) in [
        ("nodes", len as u64 * cost::ENTITY),
        ("joints and morph weights", deformed.fold(0, u64::saturating_add)),
        ("playing tracks", played.fold(0, u64::saturating_add)),
    ] {
        spent = spent.saturating_add(bytes);
        if spent > limit {
            return Err(StoreError::TooLarge { what, limit });
        }
    }
    Ok(())
}
