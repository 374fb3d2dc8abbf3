//! Meets every occurrence, depth-first.

use bevy_ecs::prelude::*;
use bevy_orrery_transform::GlobalTransform;
use bevy_orrery_transform::internals::{Lineage, Source, children_of};
use glam::DAffine3;

use super::NodePath;
use super::source::Graph;
use crate::{MAX_NESTING, SceneError};

/// One occurrence, as a [`Visit`] meets it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Occurrence {
    /// Which one it is.
    pub path: NodePath,
    /// Its pose in the world.
    pub transform: GlobalTransform,
    /// How far below the top it is. A shared subtree hangs from its use, ahead of the use's children.
    pub depth: usize,
    /// False if it is hidden, or lies below something that is.
    pub visible: bool,
}

/// An entity that is still to be met, and what is above it.
#[derive(Clone, Copy)]
struct Waiting {
    entity: Entity,
    /// The pose that its parent hands down, within its own subtree.
    above: Option<GlobalTransform>,
    nesting: usize,
    depth: usize,
    visible: bool,
}

/// The occurrences of a scene or a subtree, folders included. See
/// [`ReadScene::visit`](super::ReadScene::visit).
///
/// After [`SceneError::TooDeep`] it ends.
pub struct Visit<'a, G> {
    graph: &'a G,
    waiting: Vec<Waiting>,
    /// The uses that lead to the occurrence last met.
    uses: Vec<Entity>,
    /// For each number of those uses, from none up, what takes the subtree inside them to the world.
    frames: Vec<DAffine3>,
    /// What the last occurrence hands down, unless its children are to be skipped.
    open: Option<Waiting>,
    /// Whether uses are expanded.
    expand: bool,
}

impl<'a, G: Graph> Visit<'a, G> {
    pub(super) fn of_scene(graph: &'a G) -> Self {
        let mut roots = graph.unshared_roots();
        roots.sort_unstable_by_key(|root| std::cmp::Reverse(root.index_u32()));
        let top = |entity| Waiting { entity, above: None, nesting: 0, depth: 0, visible: true };
        let (waiting, frames) = (roots.into_iter().map(top).collect(), vec![DAffine3::IDENTITY]);
        Self { graph, waiting, uses: Vec::new(), frames, open: None, expand: true }
    }

    /// `frame` is the product of the poses of `uses`.
    pub(super) fn of_subtree(
        graph: &'a G,
        uses: &[Entity],
        frame: DAffine3,
        top: Entity,
    ) -> Result<Self, SceneError> {
        let mut visible = true;
        for &step in uses.iter().chain([&top]) {
            visible &=
                !graph.ancestors(step)?.chain([step]).any(|entity| graph.facts(entity).hidden);
        }
        let above = Lineage::of(&graph.pose_source(), graph.ancestors(top)?.next())?.global();
        let waiting = vec![Waiting { entity: top, above, nesting: uses.len(), depth: 0, visible }];
        let frames = vec![frame; uses.len() + 1];
        Ok(Self { graph, waiting, uses: uses.to_vec(), frames, open: None, expand: true })
    }

    /// Meets uses, but not what they show.
    pub(super) fn unexpanded(self) -> Self {
        Self { expand: false, ..self }
    }

    /// Leaves out what is below the occurrence last met.
    pub fn skip_children(&mut self) {
        self.open = None;
    }

    fn descend(&mut self, parent: Waiting) -> Result<(), SceneError> {
        let below = Waiting { depth: parent.depth + 1, ..parent };
        let children = children_of(self.graph, parent.entity).rev();
        let unshared = children.filter(|&child| !self.graph.facts(child).is_shared_root);
        self.waiting.extend(unshared.map(|entity| Waiting { entity, ..below }));

        let target = self.graph.facts(parent.entity).target;
        if let Some(root) =
            target.filter(|&root| self.expand && self.graph.facts(root).is_shared_root)
        {
            if parent.nesting >= MAX_NESTING {
                return Err(SceneError::TooDeep);
            }
            self.uses.push(parent.entity);
            self.frames.push(
                self.frames[parent.nesting]
                    * parent.above.unwrap_or_default().affine().as_daffine3(),
            );
            let above = Lineage::of(&self.graph.pose_source(), self.graph.ancestors(root)?.next())?
                .global();
            self.waiting.push(Waiting {
                entity: root,
                above,
                nesting: parent.nesting + 1,
                ..below
            });
        }
        Ok(())
    }
}

impl<G: Graph> Iterator for Visit<'_, G> {
    type Item = Result<Occurrence, SceneError>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(Err(error)) = self.open.take().map(|parent| self.descend(parent)) {
            self.waiting.clear();
            return Some(Err(error));
        }
        let Waiting { entity, above, nesting, depth, visible } = self.waiting.pop()?;
        self.uses.truncate(nesting);
        self.frames.truncate(nesting + 1);
        let pose =
            self.graph.pose_source().member(entity).map_or(above, |member| member.global(above));
        let visible = visible && !self.graph.facts(entity).hidden;
        self.open = Some(Waiting { entity, above: pose, nesting, depth, visible });
        let mut transform = pose.unwrap_or_default();
        if nesting > 0 {
            transform =
                (self.frames[nesting] * transform.affine().as_daffine3()).as_affine3a().into();
        }
        Some(Ok(Occurrence { path: NodePath::new(&self.uses, entity), transform, depth, visible }))
    }
}
