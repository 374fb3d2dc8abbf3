//! Bevy's graphs in our form. Each is compiled when it first plays, and again after an edit.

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
use bevy_reflect::structs::Struct;

pub use graph::{Graph, Operation};
pub use layout::{CHANNELS_PER_SLOT, Layout};
pub use recipe::{Recipe, Step, Weight};

use super::clips::ClipId;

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
    compiled: HashMap<GraphId, Graph>,
    /// The assets that had an event in this frame, and in the last. Bevy threads a graph again in
    /// the frame in which we hear of the event, or in the next, as the systems happen to be ordered.
    news: [HashSet<UntypedAssetId>; 2],
}

impl Graphs {
    /// Compiles again the graphs that have changed, or that play a `stale` clip. Call it once a frame.
    pub fn sweep(&mut self, sources: &mut Sources, stale: &HashSet<ClipId>) {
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
        self.compiled.retain(|&id, graph| {
            let Some((source, threaded)) = sources.get(id) else { return false };
            let mut assets = threaded.animation_clips.iter().map(|clip| clip.untyped());
            if are_threaded && (is_news(id.untyped()) || assets.any(is_news))
                || are_edited && !graph.follow(source)
                || graph.nodes.iter().any(|node| is_stale(node.operation))
            {
                graph.compile(source, threaded);
            }
            true
        });
    }

    /// `None` while Bevy would not play the graph.
    pub fn get_or_compile(&mut self, id: GraphId, sources: &Sources) -> Option<&mut Graph> {
        if !self.compiled.contains_key(&id) {
            let (source, threaded) = sources.get(id)?;
            self.compiled.entry(id).or_default().compile(source, threaded);
        }
        self.compiled.get_mut(&id)
    }

    pub fn get(&self, id: GraphId) -> Option<&Graph> {
        self.compiled.get(&id)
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
