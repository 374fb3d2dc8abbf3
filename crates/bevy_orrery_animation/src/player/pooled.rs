//! The stored form of many players, in which what they share is written once.

use bevy_platform::collections::HashMap;
use serde::{Deserialize, Serialize};

use super::ClipPlayer;
use super::stored::Stored;
use crate::{AnimationError, Clip, Track};

/// Players whose clips, and the tracks of those, are shared again when they are read.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "Pools", try_from = "Pools")]
pub struct PooledPlayers(pub Vec<ClipPlayer>);

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Pools {
    /// Each has positions in `clips`.
    players: Vec<Stored<usize>>,
    clips: Vec<StoredClip>,
    tracks: Vec<Vec<Track>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredClip {
    name: String,
    /// A position in the pool.
    tracks: usize,
    events: Vec<(f32, String)>,
}

#[derive(Debug, thiserror::Error)]
enum Damage {
    #[error("a player names clip {0}, which is not stored")]
    NoClip(usize),
    #[error("a clip names the list of tracks {0}, which is not stored")]
    NoTracks(usize),
    #[error(transparent)]
    Invalid(#[from] AnimationError),
}

impl From<PooledPlayers> for Pools {
    fn from(PooledPlayers(players): PooledPlayers) -> Self {
        let (mut pools, mut clips, mut lists) = (Self::default(), HashMap::new(), HashMap::new());
        for player in &players {
            let positions = player.clips.iter().map(|clip| {
                *clips.entry(clip.id()).or_insert_with(|| {
                    let tracks = *lists.entry(clip.tracks().as_ptr()).or_insert_with(|| {
                        pools.tracks.push(clip.tracks().to_vec());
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
}

impl TryFrom<Pools> for PooledPlayers {
    type Error = Damage;

    fn try_from(Pools { players, clips: stored, mut tracks }: Pools) -> Result<Self, Damage> {
        // For each list of tracks, a clip with no events.
        let (mut compiled, mut clips) = (HashMap::<_, Clip>::new(), Vec::new());
        for StoredClip { name, tracks: at, events } in stored {
            let list = tracks.get_mut(at).ok_or(Damage::NoTracks(at))?;
            if !compiled.contains_key(&at) {
                compiled.insert(at, Clip::new(&name, std::mem::take(list))?);
            }
            clips.push(compiled[&at].renamed(&name).with_events(events)?);
        }
        let clip = |at: usize| clips.get(at).cloned().ok_or(Damage::NoClip(at));
        players.into_iter().map(|player| player.load(clip)).collect::<Result<_, _>>().map(Self)
    }
}
