//! Bevy's graphs in our form. Each is compiled when it first plays, and again after an edit.
//!
//! That is done for each skeleton apart: a file's animation may move a thousand things, and Bevy's
//! loader gives each a player of its own.

mod graph;
mod layout;
mod part;
mod recipe;
mod tree;

use bevy_animation::AnimationClip;
use bevy_animation::graph::{AnimationGraph, ThreadedAnimationGraph, ThreadedAnimationGraphs};
use bevy_asset::{Asset, AssetEvent, AssetId, Assets, UntypedAssetId};
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_platform::collections::{HashMap, HashSet};
use bevy_platform::hash::FixedHasher;
use bevy_reflect::structs::Struct;
use indexmap::IndexMap;
use indexmap::map::Entry;

pub use graph::{Graph, Operation};
pub use layout::{CHANNELS_PER_SLOT, Layout};
pub use recipe::{Recipe, Step, Weight};

use super::clips::ClipId;
use super::rigs::Skeleton;

/// How long a graph that no rig has is kept, at least. Characters come and go.
const FRAMES_KEPT: u32 = 256;

pub type GraphId = AssetId<AnimationGraph>;
type Threaded = HashMap<GraphId, ThreadedAnimationGraph>;

/// Reads a private field, by reflection. `None` if that has another shape than in Bevy 0.20.
pub fn threaded_graphs(resource: &ThreadedAnimationGraphs) -> Option<&Threaded> {
    resource.field("threaded_graphs")?.try_downcast_ref()
}

/// What graphs are compiled from.
#[derive(SystemParam)]
pub struct Sources<'w, 's> {
    graphs: Res<'w, Assets<AnimationGraph>>,
    threaded: Res<'w, ThreadedAnimationGraphs>,
    graph_events: MessageReader<'w, 's, AssetEvent<AnimationGraph>>,
    clip_events: MessageReader<'w, 's, AssetEvent<AnimationClip>>,
}

impl Sources<'_, '_> {
    /// `None` while Bevy would not play the graph.
    pub fn get(&self, id: GraphId) -> Option<(&AnimationGraph, &ThreadedAnimationGraph)> {
        self.graphs.get(id).zip(threaded_graphs(&self.threaded)?.get(&id))
    }
}

#[derive(Default)]
pub struct Graphs {
    /// By the asset and the address of the skeleton, each with whether it is in use.
    compiled: IndexMap<(GraphId, usize), (Graph, bool), FixedHasher>,
    frames: u32,
    /// The assets that had an event in this frame, and in the last. Bevy threads a graph again in
    /// the frame in which we hear of the event, or in the next, as the systems happen to be ordered.
    news: [HashSet<UntypedAssetId>; 2],
}

impl Graphs {
    /// Compiles again the graphs that have changed, or that play a `stale` clip. Call it once a frame.
    pub fn sweep(&mut self, sources: &mut Sources, stale: &HashSet<ClipId>) {
        self.frames = (self.frames + 1) % FRAMES_KEPT;
        if self.frames == 0 {
            self.compiled.retain(|_, (_, is_used)| std::mem::take(is_used));
        }
        self.news.swap(0, 1);
        self.news[0].clear();
        self.news[0].extend(sources.graph_events.read().map(subject));
        self.news[0].extend(sources.clip_events.read().map(subject));
        let (are_edited, are_threaded) =
            (sources.graphs.is_changed(), sources.threaded.is_changed());
        if !are_edited && !are_threaded && stale.is_empty() {
            return;
        }
        let is_news = |id: UntypedAssetId| self.news.iter().any(|news| news.contains(&id));
        let is_stale = |operation| matches!(operation, Operation::Clip(id) if stale.contains(&id));
        self.compiled.retain(|&(id, _), (graph, _)| {
            let Some((source, threaded)) = sources.get(id) else { return false };
            let mut assets = threaded.animation_clips.iter().map(|clip| clip.untyped());
            if are_threaded
                && (is_news(id.untyped()) || assets.any(is_news))
                && !graph.is_threaded_as(threaded)
                || are_edited && !graph.follow(source)
                || graph.nodes.iter().any(|node| is_stale(node.operation))
            {
                graph.compile(source, threaded);
            }
            true
        });
    }

    /// The graph, and its index until the next sweep. `None` while Bevy would not play it.
    pub fn get_or_compile(
        &mut self,
        id: GraphId,
        skeleton: &Skeleton,
        sources: &Sources,
    ) -> Option<(usize, &mut Graph)> {
        let entry = self.compiled.entry((id, skeleton.as_ptr().addr()));
        let index = entry.index();
        let (graph, is_used) = match entry {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let (source, threaded) = sources.get(id)?;
                entry.insert((Graph::new(skeleton.clone(), source, threaded), true))
            }
        };
        *is_used = true;
        Some((index, graph))
    }

    pub fn get(&self, index: usize) -> &Graph {
        &self.compiled[index].0
    }
}

fn subject<A: Asset>(event: &AssetEvent<A>) -> UntypedAssetId {
    use AssetEvent::*;
    let (Added { id }
    | Modified { id }
    | Removed { id }
    | Unused { id }
    | LoadedWithDependencies { id }) = event;
    id.untyped()
}
