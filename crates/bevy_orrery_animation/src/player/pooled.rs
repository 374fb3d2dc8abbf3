//! The stored form of many players, in which what they share is written once.

use bevy_platform::collections::HashMap;
use serde::{Deserialize, Serialize};

use super::ClipPlayer;
use super::stored::Stored;
use crate::{AnimationError, Clip};

/// Players whose clips, and the tracks of those, are shared again when they are read. `T` stands for a
/// list of tracks.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename = "Pools")]
pub struct PooledPlayers<T> {
    /// Each has positions in `clips`.
    players: Vec<Stored<usize>>,
    clips: Vec<StoredClip>,
    tracks: Vec<T>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredClip {
    name: String,
    /// A position in the pool.
    tracks: usize,
    events: Vec<(f32, String)>,
}

impl<T> PooledPlayers<T> {
    /// `tracks_of` is called once for each list of tracks.
    pub fn pack(players: &[ClipPlayer], mut tracks_of: impl FnMut(&Clip) -> T) -> Self {
        let mut pools = Self { players: Vec::new(), clips: Vec::new(), tracks: Vec::new() };
        let (mut clips, mut lists) = (HashMap::new(), HashMap::new());
        for player in players {
            let positions = player.clips.iter().map(|clip| {
                *clips.entry(clip.id()).or_insert_with(|| {
                    let tracks = *lists.entry(clip.tracks_id()).or_insert_with(|| {
                        pools.tracks.push(tracks_of(clip));
                        pools.tracks.len() - 1
                    });
                    let events = clip.events().map(|(time, name)| (time, name.into())).collect();
                    pools.clips.push(StoredClip { name: clip.name().into(), tracks, events });
                    pools.clips.len() - 1
                })
            });
            let stored = Stored::of(player, positions.collect());
            pools.players.push(stored);
        }
        pools
    }

    /// `clip_of` gives any clip with those tracks. An error says what is damaged.
    pub fn unpack(
        self,
        clip_of: impl FnMut(T) -> Result<Clip, String>,
    ) -> Result<Vec<ClipPlayer>, String> {
        let lists = self.tracks.into_iter().map(clip_of).collect::<Result<Vec<_>, _>>()?;
        let clip = |StoredClip { name, tracks, events }| {
            let list = lists.get(tracks).ok_or_else(|| {
                format!("a clip names the list of tracks {tracks}, which is not stored")
            })?;
            list.renamed(&name).with_events(events).map_err(|error| error.to_string())
        };
        let clips = self.clips.into_iter().map(clip).collect::<Result<Vec<_>, String>>()?;
        let clip = |at: usize| clips.get(at).cloned().ok_or(AnimationError::NoSuchIndex(at));
        self.players
            .into_iter()
            .map(|it| it.load(clip).map_err(|error| error.to_string()))
            .collect()
    }
}

impl ClipPlayer {
    /// How many channels and events one step of what it plays goes through.
    #[doc(hidden)]
    pub fn work(&self) -> u64 {
        self.played()
            .map(|(.., clip)| (clip.compiled().parts.len() + clip.events().len()) as u64)
            .sum()
    }
}
