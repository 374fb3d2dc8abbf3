//! Turns a file's animations into clips, and their channels into tracks.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Display;

use bevy_orrery_animation::{Clip, Interpolation, Track, Values};
use glam::{Quat, Vec3};
use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::Value;

use super::Reader;
use super::naming::Naming;
use crate::error::{invalid, no_item};
use crate::json;
use crate::list::List;
use crate::read::catalog::{UNBACKED_COST, index};
use crate::read::report::problem_at;
use crate::read::tree::Link;
use crate::schema::{INTERPOLATIONS, POINTER, PROPERTIES, Property, meaning, per_value};
use crate::{GltfError, Omission};

/// A clip holds each key as it came and as it is sampled, so each number counts this many times.
const KEY_COST: u64 = 2;
/// How many numbers a track counts as, besides its keys and its path.
const TRACK_COST: u64 = 32;

/// A channel that is aimed at a node of the scene, with its sampler.
struct Channel {
    position: usize,
    node: usize,
    property: Property,
    interpolation: Interpolation,
    input: usize,
    output: usize,
}

#[derive(Deserialize)]
struct Sampler {
    input: usize,
    output: usize,
    interpolation: Option<String>,
}

impl Reader<'_, '_> {
    pub fn read_clips(&mut self, scene: &[Link]) {
        let animations = 0..self.file.document.len(List::Animations);
        let animations: Vec<_> = animations.map(|index| self.animation(index)).collect();
        let all = || animations.iter().flat_map(|(_, channels)| channels);
        let animated: BTreeSet<_> = all().map(|it| it.node).collect();
        self.rig.translated =
            all().filter(|it| it.property == Property::Translation).map(|it| it.node).collect();
        let joints = self.rig.skeletons.values().flatten().flat_map(|it| &it.joints);
        let joints: BTreeSet<_> = joints.copied().collect();
        let mut movable = &animated | &joints;
        let morphed = self.rig.deformed.iter().filter(|(_, it)| !it.weights.is_empty());
        movable.extend(morphed.map(|(node, _)| node));
        if movable.is_empty() && animations.is_empty() {
            return;
        }
        let Some(mut naming) = Naming::new(&self.file.tree, scene, &movable) else { return };
        if animated.contains(&naming.player) {
            naming.name_player(&self.file.tree, scene, joints.contains(&naming.player));
        }
        let deepest_first =
            scene.iter().rev().map(|link| link.0).filter(|node| animated.contains(node));
        let paths = naming.add_paths(&self.file.tree, deepest_first, &mut self.accessors.budget);
        if self.rig.optional("animations", paths).is_none() {
            return;
        }
        // Copies of one model have animations that differ only in their nodes.
        let mut by_keys = HashMap::<_, Clip>::new();
        for (index, (name, channels)) in animations.into_iter().enumerate() {
            let nodes: IndexSet<_> = channels.iter().map(|it| it.node).collect();
            let keys = |it: &Channel| {
                (
                    nodes.get_index_of(&it.node),
                    it.property,
                    it.interpolation,
                    [it.input, it.output, self.targets(it.node)],
                )
            };
            let keys: Vec<_> = channels.iter().map(keys).collect();
            let room = self
                .accessors
                .budget
                .spend_numbers(channels.len() as u64 * TRACK_COST, List::Animations.at(index));
            let clip = room.and_then(|()| match by_keys.get(&keys) {
                Some(like) => {
                    Ok(like.with_paths(&name, nodes.iter().map(|&it| naming.path(it)).collect()))
                }
                None => self.clip(index, &name, &channels, &naming),
            });
            if let Some(whole) = clip.as_ref().ok().filter(|it| it.track_count() == channels.len())
            {
                by_keys.entry(keys).or_insert_with(|| whole.clone());
            }
            let clip = self.unless_faulty(List::Animations.at(index), clip);
            let empty = || Clip::new(&name, Vec::new()).expect("a clip needs no track");
            self.rig.clips.push(clip.unwrap_or_else(empty));
            if self.rig.refusal.is_some() {
                return;
            }
        }
        self.rig.naming = Some(naming);
    }

    /// A part of the animations, if it could be read.
    fn unless_faulty<T>(&mut self, place: impl Display, part: Result<T, GltfError>) -> Option<T> {
        if let (Err(error), None) = (&part, &self.rig.fault) {
            self.rig.fault = Some(invalid(&place, problem_at(&place, error)));
        }
        self.rig.optional(place, part)
    }

    /// Its name, and its channels.
    fn animation(&mut self, index: usize) -> (String, Vec<Channel>) {
        let place = List::Animations.at(index);
        let json = self.file.document.value(List::Animations, index, &mut self.rig.notes);
        let json = json.and_then(|json| match json["channels"].is_array() {
            true => Ok(json),
            false => Err(invalid(place, "it has no list of channels")),
        });
        let json = self.unless_faulty(place, json).unwrap_or_default();
        let (mut channels, mut targets) = (Vec::new(), HashSet::new());
        for position in 0..json::items(&json["channels"]).len() {
            let place = format_args!("{place}.channels[{position}]");
            let channel = self.channel(&json, position, place).and_then(|channel| match channel {
                Some(it) if !targets.insert((it.node, it.property)) => {
                    Err(invalid(place, format!("an earlier one is for {}", self.subject(&it))))
                }
                other => Ok(other),
            });
            channels.extend(self.unless_faulty(place, channel).flatten());
        }
        (json["name"].as_str().unwrap_or_default().into(), channels)
    }

    /// `None` if it is for a node of another scene, or for what no track can set.
    fn channel(
        &mut self,
        animation: &Value,
        position: usize,
        place: impl Display + Copy,
    ) -> Result<Option<Channel>, GltfError> {
        let json = &animation["channels"][position];
        let (target, nodes) = (&json["target"], self.is_in_scene.len());
        let path = target["path"].as_str().ok_or_else(|| invalid(place, "it has no path"))?;
        let (node, path) =
            match (target.get("node"), target["extensions"][POINTER]["pointer"].as_str()) {
                (_, Some(pointer)) => match List::split_pointer(pointer) {
                    Some((List::Nodes, node, path)) if meaning(&PROPERTIES, path).is_some() => {
                        (node, path)
                    }
                    _ => {
                        self.rig.notes.0.insert(Omission::NotPlayed {
                            place: place.to_string(),
                            pointer: pointer.into(),
                        });
                        return Ok(None);
                    }
                },
                (Some(node), None) => (index(node, place)?, path),
                (None, None) => return Ok(None),
            };
        if !*self.is_in_scene.get(node).ok_or_else(|| no_item(List::Nodes, node, nodes, place))? {
            return Ok(None);
        }
        let property = match meaning(&PROPERTIES, path) {
            Some(property) => property,
            None if target.get("extensions").is_some() => return Ok(None),
            None => return Err(invalid(place, format!("its path {path:?} is unknown"))),
        };
        // Exporters write these by mistake. Nothing is lost with one, so it is no fault of the clip.
        if property == Property::Weights && self.targets(node) == 0 {
            let problem = format_args!(
                "the weights of {}: that node has no morph targets",
                self.file.tree.place(node)
            );
            self.rig.notes.dropped(place, problem);
            return Ok(None);
        }
        let number = index(&json["sampler"], place)?;
        let sampler = (animation["samplers"].get(number))
            .ok_or_else(|| invalid(place, format!("there is no samplers[{number}]")))?;
        let Sampler { input, output, interpolation } =
            json::typed(sampler.clone(), format_args!("samplers[{number}]"))?;
        let name = interpolation.as_deref().unwrap_or("LINEAR");
        let interpolation = meaning(&INTERPOLATIONS, name)
            .ok_or_else(|| invalid(place, format!("its interpolation {name:?} is unknown")))?;
        Ok(Some(Channel { position, node, property, interpolation, input, output }))
    }

    /// What a channel is for, in words.
    fn subject(&self, channel: &Channel) -> String {
        format!("the {} of {}", channel.property.name(), self.file.tree.place(channel.node))
    }

    fn clip(
        &mut self,
        index: usize,
        name: &str,
        channels: &[Channel],
        naming: &Naming,
    ) -> Result<Clip, GltfError> {
        let place = List::Animations.at(index);
        let numbers = |accessor| {
            self.content.catalog.accessor(accessor, place).map_or(0, |(it, format)| {
                let cost = if it.buffer_view.is_some() { KEY_COST } else { UNBACKED_COST };
                it.count.saturating_mul(u64::from(format.width) * cost)
            })
        };
        let cost = |it: &Channel| {
            let mut values = numbers(it.output);
            // Weights are sampled in fours.
            if let (Property::Weights, targets @ 1..) = (it.property, self.targets(it.node) as u64)
            {
                values = values.div_ceil(targets).saturating_mul(targets.next_multiple_of(4));
            }
            numbers(it.input).saturating_add(values)
        };
        let cost = channels.iter().map(cost).fold(0, u64::saturating_add);
        self.accessors.budget.spend_numbers(cost, place)?;

        let mut tracks = Vec::with_capacity(channels.len());
        for channel in channels {
            let place = format_args!("{place}.channels[{}]", channel.position);
            let track = self.track(channel, naming).map_err(|error| match error {
                GltfError::TooLarge { .. } => error,
                other => {
                    invalid(place, format!("{}: {}", self.subject(channel), problem_at("", &other)))
                }
            });
            tracks.extend(self.unless_faulty(place, track));
        }
        Clip::new(name, tracks).map_err(|error| invalid(place, error))
    }

    /// How many morph targets a node has.
    fn targets(&self, node: usize) -> usize {
        self.rig.deformed.get(&node).map_or(0, |it| it.weights.len())
    }

    fn track(&mut self, channel: &Channel, naming: &Naming) -> Result<Track, GltfError> {
        let &Channel { node, property, interpolation, input, output, .. } = channel;
        let per_key = match property {
            Property::Weights => self.targets(node),
            _ => 1,
        };
        let mut read =
            |accessor, width, member| self.accessors.vectors(accessor, Some(width), member);
        let (times, values) = (read(input, 1, "input")?, read(output, property.width(), "output")?);
        let wanted = times.len().saturating_mul(per_key).saturating_mul(per_value(interpolation));
        if values.len() != wanted {
            let (keys, found) = (times.len(), values.len());
            return Err(invalid(
                "",
                format!("its {keys} keys need {wanted} values, and it has {found}"),
            ));
        }
        let values = match property {
            Property::Translation => Values::Translation(values.iter().map(Vec3::from).collect()),
            Property::Rotation => Values::Rotation(values.iter().map(Quat::from_array).collect()),
            Property::Scale => Values::Scale(values.iter().map(Vec3::from).collect()),
            Property::Weights => Values::Weights(values.iter::<1>().flatten().collect()),
            Property::Visibility => {
                Values::Visibility(values.iter().map(|[it]| it != 0.0).collect())
            }
        };
        let (path, times) = (naming.path(node), times.iter::<1>().flatten());
        // Exporters leave out the interpolation of a switch.
        let is_switch = property == Property::Visibility && interpolation == Interpolation::Linear;
        let interpolation = if is_switch { Interpolation::Step } else { interpolation };
        let track =
            Track::new(path, Vec::from_iter(times), values).with_interpolation(interpolation);
        track.check().map_err(|fault| invalid("", format!("it {fault}")))?;
        Ok(track)
    }
}
