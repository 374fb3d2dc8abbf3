//! A clip's tracks, checked and laid out for sampling.

use std::sync::{Arc, OnceLock};

use bevy_platform::collections::HashMap;
use glam::Vec4;

use super::{Digest, NamePath, Part, Track};
use crate::sampling::{Curve, Curves};
use crate::{AnimationError, Interpolation, TrackError};

pub(crate) struct Compiled {
    /// Clips that differ only in their targets share these, which have the targets of the first.
    keys: Arc<[Track]>,
    /// For each track, its place in `paths`.
    pub targets: Vec<usize>,
    /// The tracks with their own targets, if those differ from the `keys`'. Made when first asked for.
    retargeted: Option<OnceLock<Vec<Track>>>,
    /// The tracks' targets, each once.
    pub paths: Vec<NamePath>,
    /// For each curve, its place in `paths` and what it sets there.
    pub parts: Vec<(usize, Part)>,
    /// Equal for clips whose `paths` and `parts` are, and which so bind alike.
    pub layout: Digest,
    /// The channels that its first rig gave it. Like rigs share the list, which keeps it in the cache.
    first_channels: OnceLock<Arc<[u32]>>,
    pub curves: Arc<Curves>,
    pub duration: f32,
}

impl Compiled {
    pub(super) fn new(clip: &str, tracks: Vec<Track>) -> Result<Self, AnimationError> {
        let (mut paths, mut parts, mut keys) = (Vec::new(), Vec::new(), Vec::new());
        let (mut places, mut earlier, mut targets) = (HashMap::new(), HashMap::new(), Vec::new());
        for (index, track) in tracks.iter().enumerate() {
            let (target, property) = (&track.target, track.values.property());
            let path = *places.entry(target).or_insert_with(|| {
                paths.push(target.clone());
                paths.len() - 1
            });
            targets.push(path);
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
        let curves = compile(&keys).into();
        let duration = tracks.iter().filter_map(|it| it.times.last()).fold(0.0, |a, &b| b.max(a));
        drop(places);
        let (layout, first_channels) = (layout(&paths, &parts), OnceLock::new());
        Ok(Self {
            keys: tracks.into(),
            targets,
            retargeted: None,
            layout,
            first_channels,
            paths,
            parts,
            curves,
            duration,
        })
    }

    /// The same keys for other nodes. `paths` stand in for these, and must all differ.
    pub(super) fn with_paths(&self, paths: Vec<NamePath>) -> Self {
        assert_eq!(paths.len(), self.paths.len());
        let (keys, targets, parts) = (self.keys.clone(), self.targets.clone(), self.parts.clone());
        let (retargeted, curves) = (Some(OnceLock::new()), self.curves.clone());
        let (layout, first_channels) = (layout(&paths, &parts), OnceLock::new());
        Self {
            keys,
            targets,
            retargeted,
            layout,
            first_channels,
            paths,
            parts,
            curves,
            duration: self.duration,
        }
    }

    /// A list of these `channels`, which may be shared.
    pub fn share(&self, channels: &[u32]) -> Arc<[u32]> {
        let first = self.first_channels.get_or_init(|| channels.into());
        if **first == *channels { first.clone() } else { channels.into() }
    }

    pub fn tracks(&self) -> &[Track] {
        let retarget = |(path, track): (usize, &Track)| Track {
            target: self.paths[path].clone(),
            ..track.clone()
        };
        let all = || self.keys_by_path().map(retarget).collect();
        self.retargeted.as_ref().map_or(&self.keys, |own| own.get_or_init(all))
    }

    /// The keys of each track, and its place in `paths`. The track's own `target` may be another clip's.
    pub fn keys_by_path(&self) -> impl Iterator<Item = (usize, &Track)> {
        self.targets.iter().copied().zip(&*self.keys)
    }

    /// The curves of those of the paths that are `wanted`, and what each sets.
    pub fn curves_of(&self, wanted: impl Fn(usize) -> bool) -> (Curves, Vec<(usize, Part)>) {
        let (mut keys, mut parts) = (Vec::new(), Vec::new());
        for (path, track) in self.keys_by_path().filter(|&(path, _)| wanted(path)) {
            for (part, values) in track.channels().into_iter().flatten() {
                keys.push((track, part, values));
                parts.push((path, part));
            }
        }
        (compile(&keys), parts)
    }
}

fn layout(paths: &[NamePath], parts: &[(usize, Part)]) -> Digest {
    Digest::default().then(&(paths, parts))
}

fn compile(keys: &[(&Track, Part, Vec<Vec4>)]) -> Curves {
    let curves = keys.iter().map(|(track, part, values)| {
        let (kind, interpolation) = (part.kind(), track.interpolation);
        match constant(interpolation, values) {
            // All of these are in one group, and are just copied.
            Some(values) => {
                Curve { kind, interpolation: Interpolation::Step, times: &[0.0], values }
            }
            None => Curve { kind, interpolation, times: &track.times, values },
        }
    });
    Curves::new(&curves.collect::<Vec<_>>())
}

/// The one value of a curve that never changes.
pub(super) fn constant(interpolation: Interpolation, values: &[Vec4]) -> Option<&[Vec4]> {
    let per_key = interpolation.values_per_key();
    let value = &values[per_key / 2];
    let still = if per_key == 1 { &[*value][..] } else { &[Vec4::ZERO, *value, Vec4::ZERO] };
    values.chunks(per_key).all(|key| key == still).then_some(std::slice::from_ref(value))
}
