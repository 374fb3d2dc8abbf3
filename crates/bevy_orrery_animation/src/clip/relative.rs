//! Turns a clip into the differences that an additive layer adds.

use bevy_platform::collections::HashMap;
use glam::{Quat, Vec4};

use super::{Clip, Part, Track, Values};
use crate::AnimationError;
use crate::binding::NameTree;

impl Clip {
    /// How this clip differs from `reference` at `time`, for an
    /// [additive layer](crate::Layer::set_additive). `clip.relative_to(&clip, 0.0)` is how it differs
    /// from its own start. A path finds its track in `reference` as it finds its node in a rig, by
    /// its end. Tracks that find none are left out, as are those of visibility.
    ///
    /// It fails only if a difference is too large for an `f32`.
    pub fn relative_to(&self, reference: &Clip, time: f32) -> Result<Clip, AnimationError> {
        let compiled = reference.compiled();
        let mut pose = vec![Vec4::ZERO; compiled.parts.len()];
        compiled.curves.sample(time, &Vec::from_iter(0..pose.len() as u32), &mut pose);
        let mut bases = HashMap::<_, Vec<(Part, Vec4)>>::new();
        for (&(path, part), value) in compiled.parts.iter().zip(pose) {
            bases.entry(compiled.paths[path].digest()).or_default().push((part, value));
        }
        let paths = &self.compiled().paths;
        let fits = NameTree::of_paths(&compiled.paths).resolve(paths, |_| None);
        let fits: HashMap<_, _> = paths.iter().zip(fits).collect();
        let tracks = self.tracks().iter();
        let tracks =
            tracks.filter_map(|it| difference(it.clone(), bases.get(&fits[&it.target]?.node)?));
        let relative = Clip::new(self.name(), tracks)?;
        let events = self.events().map(|(time, name)| (time.min(relative.duration()), name));
        relative.with_events(events)
    }
}

fn difference(mut track: Track, bases: &[(Part, Vec4)]) -> Option<Track> {
    let base = |wanted| bases.iter().find(|(part, _)| *part == wanted).map(|&(_, value)| value);
    let (keys, per_key) = (track.times.len(), track.interpolation.values_per_key());
    match &mut track.values {
        Values::Translation(values) => {
            subtract(values, &[base(Part::Translation)?.truncate()], per_key)
        }
        Values::Scale(values) => subtract(values, &[base(Part::Scale)?.truncate()], per_key),
        // The product is linear, so it serves tangents too.
        Values::Rotation(values) => {
            let inverse = Quat::from_vec4(base(Part::Rotation)?).conjugate();
            values.iter_mut().for_each(|value| *value *= inverse);
        }
        Values::Weights(values) => {
            let fours = bases.iter().filter(|(part, _)| matches!(part, Part::Weights { .. }));
            let mut base: Vec<f32> = fours.flat_map(|(_, four)| four.to_array()).collect();
            base.first()?;
            base.resize(values.len() / (keys * per_key), 0.0);
            subtract(values, &base, per_key);
        }
        Values::Visibility(_) => return None,
    }
    Some(track)
}

/// Takes `base` from the value of each key. Tangents stay as they are.
fn subtract<T: Copy + std::ops::SubAssign>(values: &mut [T], base: &[T], per_key: usize) {
    for value in values.chunks_mut(base.len()).skip(per_key / 2).step_by(per_key) {
        value.iter_mut().zip(base).for_each(|(value, &base)| *value -= base);
    }
}
