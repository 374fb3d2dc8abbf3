//! A clip's tracks, checked and laid out for sampling.

use bevy_platform::collections::HashMap;
use glam::Vec4;

use super::{NamePath, Part, Track};
use crate::sampling::{Curve, Curves};
use crate::{AnimationError, Interpolation, TrackError};

pub(crate) struct Compiled {
    pub tracks: Vec<Track>,
    /// The tracks' targets, each once.
    pub paths: Vec<NamePath>,
    /// For each curve, its place in `paths` and what it sets there.
    pub parts: Vec<(usize, Part)>,
    pub curves: Curves,
    pub duration: f32,
}

impl Compiled {
    pub(super) fn new(clip: &str, tracks: Vec<Track>) -> Result<Self, AnimationError> {
        let (mut paths, mut parts, mut keys) = (Vec::new(), Vec::new(), Vec::new());
        let (mut places, mut earlier) = (HashMap::new(), HashMap::new());
        for (index, track) in tracks.iter().enumerate() {
            let (target, property) = (&track.target, track.values.property());
            let path = *places.entry(target).or_insert_with(|| {
                paths.push(target.clone());
                paths.len() - 1
            });
            let channels = match earlier.insert((path, property), index) {
                Some(other) => Err(TrackError::Repeats(other)),
                None => track.channels(),
            };
            let channels = channels.map_err(|fault| {
                let (clip, target) = (clip.into(), target.clone());
                AnimationError::Track { clip, index, target, property, fault }
            })?;
            for (part, values) in channels {
                parts.push((path, part));
                keys.push((track, part, values));
            }
        }
        let curves = compile(&keys);
        let duration = tracks.iter().filter_map(|it| it.times.last()).fold(0.0, |a, &b| b.max(a));
        drop(places);
        Ok(Self { tracks, paths, parts, curves, duration })
    }

    /// The curves of the node at `path` alone, and what each sets.
    pub fn curves_of(&self, path: &NamePath) -> (Curves, Vec<Part>) {
        let mut keys = Vec::new();
        for track in self.tracks.iter().filter(|track| track.target == *path) {
            let channels = track.channels().into_iter().flatten();
            keys.extend(channels.map(|(part, values)| (track, part, values)));
        }
        (compile(&keys), keys.iter().map(|&(_, part, _)| part).collect())
    }
}

fn compile(keys: &[(&Track, Part, Vec<Vec4>)]) -> Curves {
    let curves = keys.iter().map(|(track, part, values)| {
        let (kind, interpolation) = (part.kind(), track.interpolation);
        match constant(interpolation, values) {
            // All of these share one strand, and are just copied.
            Some(values) => {
                Curve { kind, interpolation: Interpolation::Step, times: &[0.0], values }
            }
            None => Curve { kind, interpolation, times: &track.times, values },
        }
    });
    Curves::new(&curves.collect::<Vec<_>>())
}

/// The one value of a curve that never changes.
fn constant(interpolation: Interpolation, values: &[Vec4]) -> Option<&[Vec4]> {
    let per_key = interpolation.values_per_key();
    let value = &values[per_key / 2];
    let still = if per_key == 1 { &[*value][..] } else { &[Vec4::ZERO, *value, Vec4::ZERO] };
    values.chunks(per_key).all(|key| key == still).then_some(std::slice::from_ref(value))
}
