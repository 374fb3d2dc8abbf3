//! Writes the clips of players, but for those that came with their nodes from a file.

use std::collections::HashMap;

use bevy_orrery_animation::{Clip, ClipPlayer, Interpolation, Track, Values};
use bevy_orrery_scene::{NodePath, NumberType};
use glam::{Vec3, Vec4};
use serde_json::{Value, json};

use super::RigWriter;
use super::animations::Vacated;
use crate::json;
use crate::list::List;
use crate::schema::{INTERPOLATIONS, Property, code, per_value};
use crate::write::draft::Draft;
use crate::write::meshes::geometry::{floats, integers};
use crate::write::survey::bindings::BoundClip;

/// What has been written, so that each is written once.
#[derive(Default)]
struct Known {
    /// By list of tracks, track and the numbers of a value.
    samplers: HashMap<(usize, usize, usize), Value>,
    /// By the bits of the times.
    inputs: HashMap<Vec<u32>, usize>,
}

impl RigWriter<'_, '_> {
    /// A clip that has replaced one of a file takes its place among the `vacated`.
    pub fn add_new_clips(&mut self, mut vacated: Vacated) {
        let mut known = Known::default();
        for player in &self.bindings.players {
            let clips = self.world.get(player.node()).map_or(&[][..], ClipPlayer::clips);
            for clip in clips.iter().filter(|clip| clip.events().len() > 0) {
                self.draft.lose(place(clip), "glTF has no events");
            }
            for bound in self.bindings.new_clips(player.node()).iter() {
                let Some(json) = self.new_clip(player, bound, &mut known) else { continue };
                match vacated.remove(&(player.clone(), bound.clip.name().into())) {
                    Some(index) => self.draft.lists[List::Animations][index] = json,
                    None => _ = self.draft.push(List::Animations, json),
                }
            }
        }
    }

    fn new_clip(
        &mut self,
        player: &NodePath,
        bound: &BoundClip,
        known: &mut Known,
    ) -> Option<Value> {
        let BoundClip { clip, nodes } = bound;
        let (mut channels, mut samplers, mut lost) = (Vec::new(), Vec::new(), 0);
        for (position, (track, node)) in clip.tracks().iter().zip(nodes).enumerate() {
            let path = node.map(|node| NodePath::new(player.uses(), node));
            let property = Property::of(&track.values);
            // Each node of the draft that it is for, and how many numbers a value has there.
            let targets = match path.zip(property) {
                Some((path, Property::Weights)) => self.bindings.morphed(&path).to_vec(),
                Some((path, property)) => Vec::from_iter(
                    self.bindings.node(&path).map(|it| (it, property.width().into())),
                ),
                None => Vec::new(),
            };
            lost += usize::from(targets.is_empty());
            for (node, width) in targets {
                let sampler = (known.samplers.entry((clip.tracks_id(), position, width)))
                    .or_insert_with(|| self.draft.sampler(clip, track, width, &mut known.inputs));
                let target = property.map(|it| it.target(node));
                channels.push(json!({ "sampler": samplers.len(), "target": target }));
                samplers.push(sampler.clone());
            }
        }
        let count = clip.tracks().len();
        if count == 0 {
            self.draft.lose(place(clip), "it has no tracks, and is left out");
        } else if lost > 0 {
            self.draft
                .lose(place(clip), format_args!("{lost} of its {count} tracks have no target"));
        }
        (!channels.is_empty()).then(|| {
            let mut json = json!({ "channels": channels, "samplers": samplers });
            json::set(&mut json, &["name"], (!clip.name().is_empty()).then(|| clip.name().into()));
            json
        })
    }
}

fn place(clip: &Clip) -> String {
    format!("the clip {:?}", clip.name())
}

impl Draft {
    /// The sampler for `track`, with `width` numbers in each value.
    fn sampler(
        &mut self,
        clip: &Clip,
        track: &Track,
        width: usize,
        inputs: &mut HashMap<Vec<u32>, usize>,
    ) -> Value {
        // The last key that is not after 0 s is the first that shows.
        let first = track.times.partition_point(|&time| time <= 0.0).saturating_sub(1);
        if track.times[first] < 0.0 && track.interpolation != Interpolation::Step {
            self.lose(place(clip), "glTF has no keys before 0 s, so the last of them is put there");
        }
        // In glTF no two keys have one time, so a jump takes the least time that it can.
        let mut times: Vec<f32> = Vec::new();
        for &time in &track.times[first..] {
            times.push(time.max(times.last().map_or(0.0, |last| last.next_up())).min(f32::MAX));
        }
        let per_key = per_value(track.interpolation) * width;
        let (mut interpolation, all) = (track.interpolation, numbers(track, width));
        let mut numbers = &all[first * per_key..];
        // A spline needs two keys there.
        if times.len() == 1 && interpolation == Interpolation::CubicSpline {
            (interpolation, numbers) = (Interpolation::Step, &numbers[width..2 * width]);
        }

        let bits = times.iter().map(|time| time.to_bits()).collect();
        let input = *inputs.entry(bits).or_insert_with(|| self.push_times(&times));
        let element = Property::of(&track.values).map_or(1, Property::width);
        let output = match track.values {
            Values::Visibility(_) => {
                integers(NumberType::U8, 1, numbers.iter().map(|&it| it as u32))
            }
            _ => floats(element, numbers.iter().copied()),
        };
        let output = self.push_accessor(&output, None, false);
        json!({ "input": input, "output": output, "interpolation": code(&INTERPOLATIONS, interpolation) })
    }
}

/// The values of `track`, with `width` numbers in each, and rotations of unit length.
fn numbers(track: &Track, width: usize) -> Vec<f32> {
    let per_value = per_value(track.interpolation);
    match &track.values {
        Values::Translation(all) | Values::Scale(all) => {
            all.iter().flat_map(Vec3::to_array).collect()
        }
        Values::Rotation(all) => {
            let is_tangent = |position: usize| position % per_value != per_value / 2;
            let each = all.iter().map(|&it| Vec4::from(it)).enumerate();
            let unit = each.map(|(at, it)| if is_tangent(at) { it } else { it.normalize() });
            unit.flat_map(|it| it.to_array()).collect()
        }
        Values::Weights(all) => {
            let values = all.chunks(all.len() / (track.times.len() * per_value));
            let filled = values.map(|value| value.iter().copied().chain(std::iter::repeat(0.0)));
            filled.flat_map(|value| value.take(width)).collect()
        }
        Values::Visibility(all) => all.iter().map(|&it| it.into()).collect(),
        _ => Vec::new(),
    }
}
