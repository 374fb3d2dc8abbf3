//! Tracks that play together.

mod compiled;
mod path;
mod relative;
mod track;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use compiled::Compiled;
pub(crate) use path::Digest;
pub use path::NamePath;
pub(crate) use track::{MOST_WEIGHTS, Part, four};
pub use track::{Track, Values};

use crate::AnimationError;

/// Tracks that play together, from 0 s to their last key.
///
/// A clone shares them; two clips are equal if one is a clone of the other.
///
/// ```
/// # use bevy_orrery_animation::prelude::*;
/// # use glam::Quat;
/// let turns = Values::Rotation(vec![Quat::IDENTITY, Quat::from_rotation_y(1.5)]);
/// let open = Clip::new("Open", [Track::new("Frame/Door", [0.0, 0.8], turns)])?;
/// let open = open.with_events([(0.1, "creak")])?;
/// assert_eq!(open.duration(), 0.8);
/// # Ok::<(), AnimationError>(())
/// ```
#[derive(Clone)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(into = "Stored", try_from = "Stored")
)]
pub struct Clip(Arc<Shared>);

struct Shared {
    id: u64,
    name: String,
    /// In order of time.
    events: Vec<(f32, String)>,
    compiled: Arc<Compiled>,
}

impl Clip {
    /// Checks the tracks, and lays them out for sampling.
    pub fn new(
        name: &str,
        tracks: impl IntoIterator<Item = Track>,
    ) -> Result<Self, AnimationError> {
        let compiled = Compiled::new(name, tracks.into_iter().collect())?;
        Ok(Self::share(name, Vec::new(), compiled.into()))
    }

    /// Another clip, with the same tracks and these events too. Each has a time within the clip, and
    /// a name. A player that passes one triggers a [`ClipEvent`](crate::ClipEvent).
    pub fn with_events(
        &self,
        events: impl IntoIterator<Item = (f32, impl Into<String>)>,
    ) -> Result<Self, AnimationError> {
        let mut all = self.0.events.clone();
        for (time, name) in events {
            if !(0.0..=self.duration()).contains(&time) {
                let (clip, name) = (self.name().into(), name.into());
                return Err(AnimationError::EventOutside { clip, name, time });
            }
            all.push((time, name.into()));
        }
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(Self::share(self.name(), all, self.0.compiled.clone()))
    }

    /// Another clip, with the same tracks and no events.
    #[cfg(feature = "serde")]
    pub(crate) fn renamed(&self, name: &str) -> Self {
        Self::share(name, Vec::new(), self.0.compiled.clone())
    }

    /// Another clip that shares these keys. `paths` take the places of the tracks' targets, each of which
    /// counts once, in their order. They must all differ.
    #[doc(hidden)]
    pub fn with_paths(&self, name: &str, paths: Vec<NamePath>) -> Self {
        Self::share(name, Vec::new(), self.0.compiled.with_paths(paths).into())
    }

    /// Equal for clips that differ only in their names and their events, while either is alive.
    #[doc(hidden)]
    pub fn tracks_id(&self) -> usize {
        Arc::as_ptr(&self.0.compiled).addr()
    }

    /// How many [`tracks`](Self::tracks) it has.
    pub fn track_count(&self) -> usize {
        self.0.compiled.targets.len()
    }

    fn share(name: &str, events: Vec<(f32, String)>, compiled: Arc<Compiled>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Relaxed);
        Self(Arc::new(Shared { id, name: name.into(), events, compiled }))
    }

    /// A number that this clip and its clones alone have while the program runs.
    pub fn id(&self) -> u64 {
        self.0.id
    }

    /// What a player knows it by. It may be empty.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The time of its last key, in seconds.
    pub fn duration(&self) -> f32 {
        self.0.compiled.duration
    }

    /// The tracks, as they were given.
    pub fn tracks(&self) -> &[Track] {
        self.0.compiled.tracks()
    }

    /// The time and the name of each event, in order of time.
    pub fn events(&self) -> impl DoubleEndedIterator<Item = (f32, &str)> + ExactSizeIterator {
        (0..self.0.events.len()).map(|index| self.event(index))
    }

    pub(crate) fn event(&self, index: usize) -> (f32, &str) {
        let (time, name) = &self.0.events[index];
        (*time, name)
    }

    pub(crate) fn compiled(&self) -> &Compiled {
        &self.0.compiled
    }
}

impl PartialEq for Clip {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for Clip {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Clip {:?}: {} tracks, {} s", self.name(), self.track_count(), self.duration())
    }
}

#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
enum Stored {
    V1 { name: String, tracks: Vec<Track>, events: Vec<(f32, String)> },
}

#[cfg(feature = "serde")]
impl From<Clip> for Stored {
    fn from(clip: Clip) -> Self {
        Self::V1 {
            name: clip.name().into(),
            tracks: clip.tracks().into(),
            events: clip.0.events.clone(),
        }
    }
}

#[cfg(feature = "serde")]
impl TryFrom<Stored> for Clip {
    type Error = AnimationError;

    fn try_from(Stored::V1 { name, tracks, events }: Stored) -> Result<Self, AnimationError> {
        Self::new(&name, tracks)?.with_events(events)
    }
}
