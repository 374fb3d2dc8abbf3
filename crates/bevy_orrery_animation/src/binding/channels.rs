//! Which channel of a rig's pose is what to which node, and how a pose gets into the world.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_orrery_ecs::prefetch::prefetch_all;
use bevy_orrery_ecs::{Owners, SharedWriter, Targets};
use bevy_orrery_transform::internals::pose::{Driven, DrivenWeights, Properties};
use bevy_orrery_transform::{MorphWeights, Transform};
use glam::{Quat, Vec4};
use smallvec::SmallVec;

use super::visibility::Votes;
use crate::clip::{Part, four};

/// Who writes which entity's `Transform`, and its `MorphWeights`.
#[derive(Default)]
pub(crate) struct Claims {
    pub transforms: Owners,
    pub weights: Owners,
    /// The nodes that were claimed since [`give_records`](Self::give_records).
    moved: Vec<Entity>,
    morphed: Vec<Entity>,
}

impl Claims {
    /// Gives the nodes that were claimed the components that a rig writes.
    pub fn give_records(&mut self, world: &mut World) {
        // They move to other tables, where they should keep their order.
        self.moved.retain(|&node| world.get::<Driven>(node).is_none());
        let row = |&node: &Entity| {
            world
                .entities()
                .get_spawned(node)
                .ok()
                .map(|at| (at.table_id.as_u32(), at.table_row.index()))
        };
        self.moved.sort_by_cached_key(row);
        let _ =
            world.try_insert_batch_if_new(self.moved.drain(..).map(|it| (it, Driven::default())));
        let weights = |node| (node, (MorphWeights::default(), DrivenWeights::default()));
        let _ = world.try_insert_batch_if_new(self.morphed.drain(..).map(weights));
    }
}

/// All that posing a rig touches in the world.
pub(crate) struct Nodes<'a> {
    pub transforms: SharedWriter<'a, Transform>,
    pub driven: SharedWriter<'a, Driven>,
    pub weights: SharedWriter<'a, MorphWeights>,
    pub driven_weights: SharedWriter<'a, DrivenWeights>,
}

#[derive(Default)]
struct Node {
    /// The channel of its translation. Those of its rotation and its scale follow.
    first: Option<u32>,
    /// Its place in `morphs`.
    morph: Option<usize>,
    /// The channel of its visibility.
    vote: Option<u32>,
}

#[derive(Default)]
pub(super) struct Channels {
    /// For each channel that is sampled, its value with no clip. It is a copy of what the node's record
    /// has, laid out for blending.
    pub bases: Vec<Vec4>,
    pub parts: Vec<(Entity, Part)>,
    nodes: EntityHashMap<Node>,
    /// The nodes with channels for their `Transform`, and the first channel of each.
    moved: Targets,
    firsts: Vec<u32>,
    /// The nodes with channels for their weights, and those of each, in order.
    morphed: Targets,
    morphs: Vec<SmallVec<[u32; 4]>>,
    pub votes: Votes,
}

impl Channels {
    pub fn moved(&self) -> &Targets {
        &self.moved
    }

    pub fn morphed(&self) -> &Targets {
        &self.morphed
    }

    /// All nodes that have a channel. One may come twice.
    pub fn nodes(&self) -> impl Iterator<Item = Entity> {
        self.moved.entities().chain(self.morphed.entities())
    }

    pub fn prefetch(&self) {
        self.moved.prefetch();
        self.morphed.prefetch();
        prefetch_all(&self.firsts);
        prefetch_all(&self.morphs);
    }

    /// Makes room for the transforms of so many nodes in all.
    pub fn reserve(&mut self, nodes: usize) {
        let more = nodes.saturating_sub(self.nodes.len());
        self.nodes.reserve(more);
        self.parts.reserve(3 * more);
        self.bases.reserve(3 * more);
    }

    /// The channel for `part` of `entity`. It is added if there is none. Those of a node's weights must
    /// be asked for in their order.
    pub fn of(&mut self, entity: Entity, part: Part, claims: &mut Claims) -> u32 {
        let (node, next) = (self.nodes.entry(entity).or_default(), self.parts.len() as u32);
        let channel = if let Part::Weights { first, .. } = part {
            let morph = *node.morph.get_or_insert_with(|| {
                claims.weights.claim(&mut self.morphed, entity);
                claims.morphed.push(entity);
                self.morphs.push(SmallVec::new());
                self.morphs.len() - 1
            });
            let channels = &mut self.morphs[morph];
            let known = channels.get(first as usize / 4).copied();
            match known.map(|channel| &mut self.parts[channel as usize].1) {
                // Clips may differ in how many weights they set.
                Some(known) => *known = part.max(*known),
                None => {
                    channels.push(next);
                    self.parts.push((entity, part));
                }
            }
            known.unwrap_or(next)
        } else if part == Part::Visibility {
            *node.vote.get_or_insert_with(|| {
                self.votes.add(entity, self.parts.len());
                self.parts.push((entity, part));
                next
            })
        } else {
            let first = *node.first.get_or_insert_with(|| {
                claims.transforms.claim(&mut self.moved, entity);
                claims.moved.push(entity);
                self.firsts.push(next);
                self.parts.extend(
                    [Part::Translation, Part::Rotation, Part::Scale].map(|part| (entity, part)),
                );
                next
            });
            first + part.in_transform().unwrap_or(0)
        };
        self.bases.resize(self.parts.len(), Quat::IDENTITY.into());
        channel
    }

    /// Tells the nodes which of their channels `player` samples, and reads the bases of those that this
    /// is news to, or of `all`. Returns whether each node had its components.
    pub fn start(&mut self, is_sampled: &[bool], player: Entity, all: bool, nodes: &Nodes) -> bool {
        self.votes.start(is_sampled);
        let Self { bases, parts, .. } = self;
        let mut lacking = self.firsts.len() + self.morphs.len();
        nodes.transforms.write_with(&nodes.driven, &mut self.moved, |index, local, driven| {
            let (first, old) = (self.firsts[index] as usize, *local);
            let [translation, rotation, scale] = [0, 1, 2].map(|at| is_sampled[first + at]);
            let sampled = Properties { translation, rotation, scale };
            if all || sampled != driven.sampled() {
                driven.player = player;
                driven.set_sampled(local, sampled);
                let Transform { translation, rotation, scale } = driven.base(local, true);
                let base = [translation.extend(0.0), rotation.into(), scale.extend(0.0)];
                bases[first..][..3].copy_from_slice(&base);
            }
            lacking -= 1;
            *local != old
        });
        nodes.weights.write_with(
            &nodes.driven_weights,
            &mut self.morphed,
            |index, weights, driven| {
                let channels = self.morphs[index].iter().map(|&channel| channel as usize);
                let last = channels.clone().rfind(|&channel| is_sampled[channel]);
                driven.player = player;
                let differs = driven.set_sampled(weights, last.map_or(0, |it| parts[it].1.end()));
                for (first, channel) in (0..).step_by(4).zip(channels) {
                    bases[channel] = four(driven.last_base(), first);
                }
                lacking -= 1;
                differs
            },
        );
        lacking == 0
    }

    /// Writes the channels that are sampled, and flags the components that this changes.
    /// Returns whether all nodes are still this rig's.
    pub fn write(&mut self, pose: &[Vec4], nodes: &Nodes) -> bool {
        self.votes.count(pose);
        let Nodes { transforms, driven, weights, driven_weights } = nodes;
        transforms.write_with(driven, &mut self.moved, |index, local, driven| {
            let values = &pose[self.firsts[index] as usize..][..3];
            let (translation, scale) = (values[0].truncate(), values[2].truncate());
            driven.show(
                local,
                &Transform { translation, rotation: Quat::from_vec4(values[1]), scale },
            )
        }) & weights.write_with(driven_weights, &mut self.morphed, |index, weights, driven| {
            let channels = self.morphs[index].iter();
            driven.show(weights, channels.flat_map(|&channel| pose[channel as usize].to_array()))
        })
    }
}
