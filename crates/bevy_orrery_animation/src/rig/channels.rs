//! Which channel of a rig's pose is what to which node, and how a pose gets into the world.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_orrery_propagate::internals::prefetch_all;
use bevy_orrery_transform::{RestPose, Transform};
use glam::{Quat, Vec4};
use smallvec::SmallVec;

use crate::clip::Part;
use crate::morph::four;
use crate::writing::{Owners, SharedWriter, Targets};
use crate::{MorphWeights, NamePath};

/// Who writes which entity's `Transform`, and its `MorphWeights`.
#[derive(Default)]
pub(crate) struct Claims {
    pub transforms: Owners,
    pub weights: Owners,
}

/// All that posing a rig touches in the world.
pub(crate) struct Nodes<'a> {
    pub transforms: SharedWriter<'a, Transform>,
    pub weights: SharedWriter<'a, MorphWeights>,
    pub rest_pose: &'a (dyn Fn(Entity) -> Option<RestPose> + Sync),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    /// No clip that plays has a track for it, so it is not written.
    Idle,
    /// It is about to be written for the first time. What it holds now is its rest.
    Starting,
    Driven,
    /// It is written once more, with its rest.
    Ending,
}

/// What one property of a node holds while no clip moves it.
///
/// It is stored with a player, so its fields keep their names and their order.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Rest {
    part: Part,
    value: [f32; 4],
}

impl Rest {
    /// A stored one can name any weight, and a node's list would grow to hold it.
    #[cfg(feature = "serde")]
    pub(super) fn check(&self) -> Result<(), crate::AnimationError> {
        let Part::Weights { first, .. } = self.part else { return Ok(()) };
        let limit = crate::morph::MOST_WEIGHTS as f32;
        crate::error::checked("the index of a weight", first as f32, ..limit).map(drop)
    }

    /// Puts the value in its place.
    pub fn apply(&self, transform: &mut Transform, weights: &mut Vec<f32>) {
        let value = Vec4::from_array(self.value);
        match self.part {
            Part::Translation => transform.translation = value.truncate(),
            Part::Rotation => transform.rotation = Quat::from_vec4(value),
            Part::Scale => transform.scale = value.truncate(),
            Part::Weights { first, len } => _ = put(value, first, len, weights),
        }
    }
}

struct Node {
    /// That of the first track that was bound to it.
    path: NamePath,
    /// The channel of its translation. Those of its rotation and its scale follow.
    first: Option<u32>,
    /// Its place in `morphs`.
    morph: Option<usize>,
}

#[derive(Default)]
pub(super) struct Channels {
    pub rest: Vec<Vec4>,
    pub states: Vec<State>,
    pub parts: Vec<(Entity, Part)>,
    nodes: EntityHashMap<Node>,
    /// The nodes with channels for their `Transform`, and the first channel of each.
    moved: Targets,
    firsts: Vec<u32>,
    /// The nodes with channels for their weights, and those of each, in order.
    morphed: Targets,
    morphs: Vec<SmallVec<[u32; 4]>>,
}

impl Channels {
    pub fn moved(&self) -> &Targets {
        &self.moved
    }

    pub fn morphed(&self) -> &Targets {
        &self.morphed
    }

    pub fn prefetch(&self) {
        self.moved.prefetch();
        self.morphed.prefetch();
        prefetch_all(&self.states);
        prefetch_all(&self.firsts);
        prefetch_all(&self.morphs);
    }

    /// The channel for `part` of `entity`. It is added if there is none.
    pub fn of(&mut self, entity: Entity, path: &NamePath, part: Part, claims: &mut Claims) -> u32 {
        let new = || Node { path: path.clone(), first: None, morph: None };
        let (node, next) = (self.nodes.entry(entity).or_insert_with(new), self.parts.len() as u32);
        let channel = if let Part::Weights { first, len } = part {
            let morph = *node.morph.get_or_insert_with(|| {
                claims.weights.claim(&mut self.morphed, entity);
                self.morphs.push(SmallVec::new());
                self.morphs.len() - 1
            });
            let (channels, parts) = (&mut self.morphs[morph], &mut self.parts);
            let at = channels
                .partition_point(|&it| parts[it as usize].1 < Part::Weights { first, len: 0 });
            match channels.get(at).map(|&channel| &mut parts[channel as usize].1) {
                // Clips may differ in how many weights they set.
                Some(Part::Weights { first: same, len: most }) if *same == first => {
                    *most = len.max(*most)
                }
                _ => {
                    channels.insert(at, next);
                    parts.push((entity, part));
                }
            }
            channels[at]
        } else {
            const PARTS: [Part; 3] = [Part::Translation, Part::Rotation, Part::Scale];
            let first = *node.first.get_or_insert_with(|| {
                claims.transforms.claim(&mut self.moved, entity);
                self.firsts.push(next);
                self.parts.extend(PARTS.map(|part| (entity, part)));
                next
            });
            first + PARTS.iter().take_while(|&&other| other != part).count() as u32
        };
        self.rest.resize(self.parts.len(), Quat::IDENTITY.into());
        self.states.resize(self.parts.len(), State::Idle);
        channel
    }

    /// The rest of each channel that a clip has moved.
    pub fn rests(&self) -> impl Iterator<Item = (Entity, &NamePath, Rest)> {
        let all = self.parts.iter().zip(&self.rest).zip(&self.states);
        all.filter(|(_, state)| matches!(state, State::Driven | State::Ending)).map(
            |((&(node, part), value), _)| {
                (node, &self.nodes[&node].path, Rest { part, value: value.to_array() })
            },
        )
    }

    /// Takes in one of the [`rests`](Self::rests) of an earlier binding.
    pub fn resume(&mut self, node: Entity, path: &NamePath, rest: Rest, claims: &mut Claims) {
        let channel = self.of(node, path, rest.part, claims) as usize;
        (self.rest[channel], self.states[channel]) = (rest.value.into(), State::Driven);
    }

    /// Reads the rest of the channels that are starting. Returns whether all had their component.
    pub fn start(&mut self, nodes: &Nodes) -> bool {
        let Self { rest, states, parts, .. } = self;
        nodes.transforms.write(&mut self.moved, |index, &mut current| {
            let first = self.firsts[index] as usize;
            if states[first..][..3].contains(&State::Starting) {
                let at_rest = (nodes.rest_pose)(parts[first].0).map_or(current, |it| it.transform);
                let Transform { translation, rotation, scale } = at_rest;
                let values = [translation.extend(0.0), rotation.into(), scale.extend(0.0)];
                for (channel, value) in (first..).zip(values) {
                    if states[channel] == State::Starting {
                        (rest[channel], states[channel]) = (value, State::Driven);
                    }
                }
            }
            false
        });
        nodes.weights.write(&mut self.morphed, |index, MorphWeights(weights)| {
            for channel in self.morphs[index].iter().map(|&channel| channel as usize) {
                if let (State::Starting, Part::Weights { first, .. }) =
                    (states[channel], parts[channel].1)
                {
                    (rest[channel], states[channel]) =
                        (four(weights, first as usize), State::Driven);
                }
            }
            false
        });
        !states.contains(&State::Starting)
    }

    pub fn turn(&mut self, from: State, to: State) {
        self.states.iter_mut().for_each(|state| *state = if *state == from { to } else { *state });
    }

    /// Writes the channels that are not idle, and flags the components that this changes.
    /// Returns whether all nodes are still this rig's.
    pub fn write(&mut self, pose: &[Vec4], nodes: &Nodes) -> bool {
        let states = &self.states;
        let has_moved = nodes.transforms.write(&mut self.moved, |index, transform| {
            let first = self.firsts[index] as usize;
            let (states, values, old) = (&states[first..][..3], &pose[first..][..3], *transform);
            if states[0] != State::Idle {
                transform.translation = values[0].truncate();
            }
            if states[1] != State::Idle {
                transform.rotation = Quat::from_vec4(values[1]);
            }
            if states[2] != State::Idle {
                transform.scale = values[2].truncate();
            }
            transform.rotation != old.rotation || *transform != old
        });
        has_moved
            & nodes.weights.write(&mut self.morphed, |index, MorphWeights(weights)| {
                let channels = self.morphs[index].iter().map(|&channel| channel as usize);
                channels.fold(false, |differs, at| match (states[at], self.parts[at].1) {
                    (State::Driven | State::Ending, Part::Weights { first, len }) => {
                        put(pose[at], first, len, weights) | differs
                    }
                    _ => differs,
                })
            })
    }
}

/// Sets `len` weights from `first` on. Returns whether that changed them.
fn put(four: Vec4, first: u32, len: u8, weights: &mut Vec<f32>) -> bool {
    let (first, new) = (first as usize, &four.to_array()[..usize::from(len).min(4)]);
    let differs = weights.get(first..first + new.len()) != Some(new);
    weights.resize(weights.len().max(first + new.len()), 0.0);
    weights[first..][..new.len()].copy_from_slice(new);
    differs
}
