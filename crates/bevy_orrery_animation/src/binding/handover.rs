//! The stored form of a node that has left its rig since the last step.

use bevy_ecs::prelude::*;
use bevy_orrery_transform::internals::pose::{Driven, DrivenWeights, PoseFrame, Properties};
use bevy_orrery_transform::{MorphWeights, Transform};
use serde::{Deserialize, Serialize};

use super::release::{Rigs, Unclaimed};

/// What clips last gave the node. The next step makes it the authored pose, unless another player claims
/// the node.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Handover {
    /// With whether clips set its translation, its rotation and its scale.
    transform: Option<(Transform, [bool; 3])>,
    weights: Vec<f32>,
}

impl Handover {
    /// Gives what is waiting for each node of `world`.
    pub fn finder(world: &World) -> impl FnMut(EntityRef) -> Option<Self> {
        let (mut rigs, unclaimed) = (Rigs::default(), world.get_resource::<Unclaimed>());
        move |node| {
            let mut has_left = |player| !rigs.has(world, unclaimed, player, node.id());
            let driven = node
                .get::<Driven>()
                .filter(|it| it.sampled() != Properties::NONE && has_left(it.player));
            let transform =
                driven.cloned().zip(node.get().copied()).map(|(mut driven, mut local)| {
                    driven.take_write(&local, PoseFrame::is_open_in(world));
                    driven.unconstrain(&mut local);
                    let Properties { translation, rotation, scale } = driven.sampled();
                    (local, [translation, rotation, scale])
                });
            let driven =
                node.get::<DrivenWeights>().filter(|it| it.sampled() > 0 && has_left(it.player));
            let weights = driven.zip(node.get::<MorphWeights>()).into_iter();
            let weights = Vec::from_iter(
                weights.flat_map(|(it, all)| all.0.iter().copied().take(it.sampled())),
            );
            (transform.is_some() || !weights.is_empty()).then_some(Self { transform, weights })
        }
    }

    /// Makes `node`, which has its authored pose, wait as the stored one did.
    pub fn restore(self, node: &mut EntityWorldMut) {
        if let Some(((pose, [translation, rotation, scale]), &(mut local))) =
            self.transform.zip(node.get())
        {
            let mut driven = Driven::default();
            driven.set_sampled(&mut local, Properties { translation, rotation, scale });
            driven.show(&mut local, &pose);
            node.insert((local, driven));
        }
        if !self.weights.is_empty() && !node.is_despawned() {
            let (mut weights, mut driven) =
                (node.get().cloned().unwrap_or_default(), DrivenWeights::default());
            driven.set_sampled(&mut weights, self.weights.len());
            driven.show(&mut weights, self.weights.into_iter());
            node.insert((weights, driven));
        }
    }
}
