//! Gives each copy of a file its animations, aimed at its own nodes.

use std::collections::{BTreeMap, HashMap};

use bevy_orrery_scene::NodePath;
use indexmap::IndexSet;
use serde_json::Value;

use super::RigWriter;
use crate::json::{self, as_index};
use crate::list::List;
use crate::schema::pointer_of;
use crate::write::copies::{FileCopy, is_home};
use crate::write::draft::without;
use crate::write::references;

/// The channels of a file, by the node that each is aimed at. `None` is for all other targets.
#[derive(Default)]
pub struct Channels(HashMap<Option<usize>, Vec<Channel>>);

#[derive(Clone, Copy)]
struct Channel {
    animation: usize,
    position: usize,
    is_of_weights: bool,
    is_of_pose: bool,
}

/// The position of a channel in its animation, and the draft's node to aim it at.
type Aimed = (usize, Option<usize>);

/// The places of the animations that players no longer have, by the player and the name.
pub type Vacated = HashMap<(NodePath, String), usize>;

impl Channels {
    pub fn new(animations: &mut [Value]) -> Self {
        let mut all = Self::default();
        for (animation, json) in animations.iter_mut().enumerate() {
            let channels = json.get_mut("channels").and_then(Value::as_array_mut);
            for (position, channel) in channels.into_iter().flatten().enumerate() {
                let mut node = None;
                references::of_channel(channel, &mut |list, index| {
                    node = node.or((list == List::Nodes).then_some(index));
                    Some(index)
                });
                let pointer = pointer_of(&channel["target"]).unwrap_or_default();
                let is_of_weights = pointer.contains("/weights");
                let is_of_pose = !is_of_weights && !pointer.contains("/extensions/");
                all.0.entry(node).or_default().push(Channel {
                    animation,
                    position,
                    is_of_weights,
                    is_of_pose,
                });
            }
        }
        all
    }

    fn of(&self, node: Option<usize>) -> &[Channel] {
        self.0.get(&node).map_or(&[], Vec::as_slice)
    }

    /// Whether any may change the pose of this node.
    pub fn moves(&self, node: usize) -> bool {
        self.of(Some(node)).iter().any(|channel| channel.is_of_pose)
    }
}

impl RigWriter<'_, '_> {
    /// An animation that is left with no channels keeps its place, until the file is checked.
    pub fn add_animations(&mut self) -> Vacated {
        let mut vacated = Vacated::new();
        for copy in 0..self.copies.len() {
            let (mut aimed, is_home) = (self.aim(copy), is_home(self.sources, copy));
            let source = &self.sources[self.copies[copy].source];
            let all = &source.held[List::Animations];
            if is_home {
                (0..all.len()).for_each(|animation| _ = aimed.entry(animation).or_default());
            } else if copy < self.sources.len() && !source.channels.of(None).is_empty() {
                let problem =
                    "those of materials, cameras and lights go only with their whole file";
                self.draft.lose("animations", problem);
            }
            let FileCopy { dropped_clips, kept_clips, player, .. } = &self.copies[copy];
            for (index, mut channels) in aimed {
                if dropped_clips.contains(&index) && !kept_clips.contains(&index) {
                    let (name, place) = (
                        all[index]["name"].as_str(),
                        self.draft.push(List::Animations, Value::Null),
                    );
                    vacated
                        .extend(player.clone().zip(name.map(Into::into)).map(|key| (key, place)));
                    continue;
                }
                channels.sort_unstable();
                let (animation, count) = (&all[index], json::items(&all[index]["channels"]).len());
                let lost = count - channels.chunk_by(|a, b| a.0 == b.0).count();
                if is_home && lost > 0 {
                    let problem = format!("{lost} of its {count} channels have lost their target");
                    self.draft.lose(List::Animations.at(index), problem);
                }
                if count == 0 {
                    self.draft
                        .lose(List::Animations.at(index), "it has no channels, and is left out");
                }
                let mut json = with_channels(animation, &channels, lost == 0);
                if !is_home {
                    source.strip_from_copy(&mut json, self.draft);
                }
                self.draft.push(List::Animations, json);
            }
        }
        vacated
    }

    /// The channels that have a target in a copy, by their animation.
    fn aim(&mut self, index: usize) -> BTreeMap<usize, Vec<Aimed>> {
        let (copy, mut aimed) = (&self.copies[index], BTreeMap::<_, Vec<_>>::new());
        let channels = &self.sources[copy.source].channels;
        let mut aim = |channel: &Channel, target| {
            aimed.entry(channel.animation).or_default().push((channel.position, target));
        };
        for (node, &target) in &copy.nodes {
            let applies = |it: &&Channel| !(it.is_of_weights && copy.unmorphed.contains(node));
            channels.of(Some(*node)).iter().filter(applies).for_each(|it| aim(it, Some(target)));
        }
        // The other meshes that the weights of a node deform.
        for (node, weights) in &copy.weights {
            let own = copy.nodes.get(node).filter(|_| !copy.unmorphed.contains(node));
            let followers = self.bindings.morphed(weights).iter().filter(|it| Some(&it.0) != own);
            for channel in channels.of(Some(*node)).iter().filter(|it| it.is_of_weights) {
                for &(follower, targets) in followers.clone() {
                    if targets == copy.spawn.rig.deformed[node].weights.len() {
                        aim(channel, Some(follower));
                    } else {
                        let problem = "it leaves out a mesh with another number of morph targets";
                        self.draft.lose(List::Animations.at(channel.animation), problem);
                    }
                }
            }
        }
        if is_home(self.sources, index) {
            channels.of(None).iter().for_each(|channel| aim(channel, None));
        }
        aimed
    }
}

/// `animation` with these channels alone, and with their samplers unless all are to be kept.
fn with_channels(animation: &Value, channels: &[Aimed], keeps_all_samplers: bool) -> Value {
    let samplers = json::items(&animation["samplers"]);
    let mut kept: IndexSet<_> = (0..if keeps_all_samplers { samplers.len() } else { 0 }).collect();
    let channel = |&(position, target): &Aimed| {
        let mut channel = animation["channels"][position].clone();
        references::of_channel(&mut channel, &mut |list, index| match list {
            List::Nodes => target,
            _ => Some(index),
        });
        let sampler = as_index(&channel["sampler"]).filter(|&sampler| sampler < samplers.len());
        json::set(&mut channel, &["sampler"], sampler.map(|it| kept.insert_full(it).0.into()));
        channel
    };
    let mut json = without(animation, &["channels", "samplers"]);
    json["channels"] = channels.iter().map(channel).collect();
    json["samplers"] = kept.iter().map(|&sampler| samplers[sampler].clone()).collect();
    json
}
