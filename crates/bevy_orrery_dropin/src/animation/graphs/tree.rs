//! The order in which a graph blends.

use bevy_animation::AnimationTargetId;
use bevy_animation::graph::{AnimationGraph, AnimationNodeType, ThreadedAnimationGraph};

/// One visit to a node of the graph. A node with two parents has two.
pub struct Branch {
    pub node: usize,
    pub parent: Option<usize>,
    /// The first branch after this one that is not below it.
    pub end: usize,
}

/// Lists the branches depth-first, each node's children in the order in which they are blended.
///
/// `None` if Bevy's evaluation is not that of a tree: it then leaves values on its stack, which
/// hide others. That takes a clip node with children, now or when the graph was threaded.
pub fn branches(
    graph: &AnimationGraph,
    threaded: &ThreadedAnimationGraph,
    targets: &[AnimationTargetId],
) -> Option<Vec<Branch>> {
    let (root, subgraphs) =
        (threaded.threaded_graph.last(), &threaded.animation_target_to_threaded_subgraph);
    let are_trees = targets.iter().filter_map(|target| subgraphs.get(target)).all(|subgraph| {
        let nodes = &subgraph.threaded_graph;
        nodes.is_empty() || nodes.last() == root && subgraph.sorted_edges.len() + 1 == nodes.len()
    });
    let mut branches = Vec::<Branch>::new();
    // The parent of each branch that is still to come, the next one last.
    let mut parents = Vec::new();
    for &node in threaded.threaded_graph.iter().rev() {
        let children = threaded.sorted_edge_list_ranges.get(node.index())?.len();
        let is_clip = matches!(graph.get(node)?.node_type, AnimationNodeType::Clip(_));
        if is_clip && children > 0 {
            return None;
        }
        let index = branches.len();
        branches.push(Branch { node: node.index(), parent: parents.pop(), end: index + 1 });
        parents.extend(std::iter::repeat_n(index, children));
    }
    for index in (0..branches.len()).rev() {
        if let Branch { parent: Some(parent), end, .. } = branches[index] {
            branches[parent].end = branches[parent].end.max(end);
        }
    }
    are_trees.then_some(branches)
}
