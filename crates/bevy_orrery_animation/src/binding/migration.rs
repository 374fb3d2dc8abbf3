//! A player of the stored version 1 has the authored values of what it drives, and its nodes have the
//! shown ones. This moves those values to the nodes' records.

use bevy_ecs::prelude::*;
use bevy_orrery_transform::internals::pose::{Driven, DrivenWeights, Properties};
use bevy_orrery_transform::{MorphWeights, Transform};
use glam::{Quat, Vec4};
use serde::{Deserialize, Serialize};

use super::Names;
use crate::clip::{MOST_WEIGHTS, Part};
use crate::error::checked;
use crate::{AnimationError, ClipPlayer, NamePath};

/// Its form is that of version 1.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename = "Rests")]
pub(crate) struct StoredBases(Vec<(NamePath, StoredBase)>);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename = "Rest")]
struct StoredBase {
    part: Part,
    value: [f32; 4],
}

impl StoredBases {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// One can name any weight, and a node's list would grow to hold it.
    pub fn check(&self) -> Result<(), AnimationError> {
        self.0.iter().try_for_each(|(_, base)| match base.part {
            Part::Weights { first, .. } => {
                checked("the index of a weight", first as f32, ..MOST_WEIGHTS as f32).map(drop)
            }
            _ => Ok(()),
        })
    }
}

/// Gives the nodes below `player` the authored values that it was stored with, if it has any.
pub fn adopt_stored_bases(world: &mut World, player: Entity) {
    let Some(mut own) = world.get_mut::<ClipPlayer>(player) else { return };
    let StoredBases(bases) = std::mem::take(&mut own.bypass_change_detection().stored_bases);
    if bases.is_empty() {
        return;
    }
    let names = Names::of(world, player, 0);
    let node = |path: &NamePath| Some(names.resolve(std::slice::from_ref(path), |_| None)[0]?.node);
    let bases: Vec<_> = bases.iter().filter_map(|(path, it)| Some((node(path)?, *it))).collect();
    drop(names);
    for (node, StoredBase { part, value }) in bases {
        let Ok(mut node) = world.get_entity_mut(node) else { continue };
        let value = Vec4::from_array(value);
        if let Part::Weights { first, .. } = part {
            let mut weights = node.get::<MorphWeights>().cloned().unwrap_or_default();
            let mut driven = node.get::<DrivenWeights>().cloned().unwrap_or_default();
            driven.set_sampled(&mut weights, part.end().max(driven.sampled()));
            let mut base = driven.base(&weights, true);
            base.0.resize(weights.0.len(), 0.0);
            let values = base.0[first as usize..part.end()].iter_mut().zip(value.to_array());
            values.for_each(|(base, value)| *base = value);
            driven.rebase(base, &weights);
            driven.player = player;
            node.insert((weights, driven));
        } else if let Some(mut local) = node.get::<Transform>().copied() {
            let mut driven = node.get::<Driven>().cloned().unwrap_or_default();
            let (mut base, mut sampled): (_, Properties) =
                (driven.base(&local, true), driven.sampled());
            match part {
                Part::Translation => {
                    (base.translation, sampled.translation) = (value.truncate(), true)
                }
                Part::Rotation => {
                    (base.rotation, sampled.rotation) = (Quat::from_vec4(value), true)
                }
                _ => (base.scale, sampled.scale) = (value.truncate(), true),
            }
            driven.set_sampled(&mut local, sampled);
            driven.rebase(base, &local);
            driven.player = player;
            node.insert(driven);
        }
    }
}
