//! One of Bevy's graphs, compiled to be evaluated once for a whole rig.
//!
//! Bevy reads the types and weights of nodes, and the mask groups, from the graph itself. Edges,
//! the masks of nodes, and which clips concern a target come from the *threaded* graph, which
//! follows an edit a frame later. We read each from where Bevy does, so edits show when they would.

use std::sync::Arc;

use bevy_animation::AnimationTargetId;
use bevy_animation::graph::{
    AnimationGraph, AnimationGraphNode, AnimationMask, AnimationNodeIndex, AnimationNodeType,
    ThreadedAnimationGraph,
};
use bevy_platform::collections::HashMap;
use smallvec::SmallVec;

use super::layout::Layout;
use super::part::Part;
use super::recipe::Recipe;
use super::tree::{Branch, branches};
use crate::animation::clips::{Clip, ClipId};
use crate::animation::rigs::Skeleton;

/// A graph of many clips has no end of combinations, so its recipes are forgotten at this count.
const MOST_RECIPES: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Clip(ClipId),
    Blend,
    Add,
}

impl Operation {
    fn of(node: &AnimationGraphNode) -> Self {
        match &node.node_type {
            AnimationNodeType::Clip(clip) => Self::Clip(clip.id()),
            AnimationNodeType::Blend => Self::Blend,
            AnimationNodeType::Add => Self::Add,
        }
    }
}

pub struct Node {
    pub operation: Operation,
    pub weight: f32,
    pub branches: SmallVec<[usize; 2]>,
    /// Made when a clip node first plays.
    pub part: Option<Box<Part>>,
}

/// A graph, for the rigs that have one set of target ids.
#[derive(Default)]
pub struct Graph {
    pub layout: Layout,
    /// By their index in Bevy's graph.
    pub nodes: Vec<Node>,
    /// `None` if all must be left to Bevy.
    pub branches: Option<Vec<Branch>>,
    targets: Skeleton,
    /// What it was compiled from.
    mask_groups: Vec<(AnimationTargetId, AnimationMask)>,
    threading: Vec<u64>,
    /// By the branches that play.
    recipes: HashMap<SmallVec<[usize; 8]>, Arc<Recipe>>,
}

impl Graph {
    pub fn new(
        targets: Skeleton,
        source: &AnimationGraph,
        threaded: &ThreadedAnimationGraph,
    ) -> Self {
        let mut graph = Self { targets, ..Self::default() };
        graph.compile(source, threaded);
        graph
    }

    pub fn compile(&mut self, source: &AnimationGraph, threaded: &ThreadedAnimationGraph) {
        let subgraphs = &threaded.animation_target_to_threaded_subgraph;
        self.layout.renew(self.targets.iter().copied().filter(|id| subgraphs.contains_key(id)));
        self.recipes.clear();
        self.mask_groups = mask_groups(source, &self.targets).collect();
        self.threading = threading(threaded, &self.targets).collect();
        let node = |node: &AnimationGraphNode| Node {
            operation: Operation::of(node),
            weight: node.weight,
            branches: SmallVec::new(),
            part: None,
        };
        self.nodes = source.graph.node_weights().map(node).collect();
        self.branches = branches(source, threaded, &self.targets);
        for (index, branch) in self.branches.iter().flatten().enumerate() {
            self.nodes[branch.node].branches.push(index);
        }
    }

    /// Takes over the weights of `source`. False if more than those has changed.
    pub fn follow(&mut self, source: &AnimationGraph) -> bool {
        self.nodes.len() == source.graph.node_count()
            && mask_groups(source, &self.targets).eq(self.mask_groups.iter().copied())
            && self.nodes.iter_mut().zip(source.graph.node_weights()).all(|(node, source)| {
                node.weight = source.weight;
                node.operation == Operation::of(source)
            })
    }

    pub fn is_threaded_as(&self, threaded: &ThreadedAnimationGraph) -> bool {
        threading(threaded, &self.targets).eq(self.threading.iter().copied())
    }

    /// `active` are the branches that play, in order. Their nodes must have parts.
    pub fn recipe(&mut self, active: impl Iterator<Item = usize>) -> Arc<Recipe> {
        if self.recipes.len() == MOST_RECIPES {
            self.recipes.clear();
        }
        let branches = self.branches.as_deref().unwrap_or_default();
        let new =
            |active: &SmallVec<_>| Recipe::new(active, branches, &self.nodes, &self.layout).into();
        self.recipes.entry(active.collect()).or_insert_with_key(new).clone()
    }

    /// Gives a clip node its part.
    pub fn compile_part(
        &mut self,
        node: AnimationNodeIndex,
        clip: &mut Clip,
        source: &AnimationGraph,
        threaded: &ThreadedAnimationGraph,
    ) {
        let mask = threaded.computed_masks.get(node.index()).copied().unwrap_or(0);
        let reached = self.targets.iter().copied().filter(|target| {
            let subgraph = threaded.animation_target_to_threaded_subgraph.get(target);
            subgraph.is_some_and(|subgraph| subgraph.threaded_graph.contains(&node))
                && source.mask_groups.get(target).is_none_or(|groups| groups & mask == 0)
        });
        self.nodes[node.index()].part = Some(Box::new(Part::new(clip, &mut self.layout, reached)));
    }
}

/// At least those of `targets`. It is quicker to list all than to look up most.
fn mask_groups(
    graph: &AnimationGraph,
    targets: &[AnimationTargetId],
) -> impl Iterator<Item = (AnimationTargetId, AnimationMask)> {
    let groups = &graph.mask_groups;
    let (listed, looked_up) =
        if groups.len() <= targets.len() * 4 { (groups.len(), 0) } else { (0, targets.len()) };
    let found = targets[..looked_up].iter().filter_map(|target| groups.get_key_value(target));
    groups.iter().take(listed).chain(found).map(|(&target, &groups)| (target, groups))
}

/// All that we read of a threaded graph, as numbers.
fn threading(
    threaded: &ThreadedAnimationGraph,
    targets: &[AnimationTargetId],
) -> impl Iterator<Item = u64> {
    fn list(nodes: &[AnimationNodeIndex]) -> impl Iterator<Item = usize> {
        [nodes.len()].into_iter().chain(nodes.iter().map(|node| node.index()))
    }
    let subgraphs = targets.iter().flat_map(|target| {
        let subgraph = threaded.animation_target_to_threaded_subgraph.get(target);
        let edges = subgraph.map_or(usize::MAX, |subgraph| subgraph.sorted_edges.len());
        list(subgraph.map_or(&[][..], |subgraph| &subgraph.threaded_graph)).chain([edges])
    });
    let children = threaded.sorted_edge_list_ranges.iter().map(|range| range.len());
    let numbers = list(&threaded.threaded_graph).chain(subgraphs).chain(children);
    numbers.map(|number| number as u64).chain(threaded.computed_masks.iter().copied())
}
