//! Meets every occurrence, depth-first.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_orrery_transform::internals::reads::{Memo, Source};
use bevy_orrery_transform::{GlobalTransform, Transform};
use glam::DAffine3;

use super::NodePath;
use super::source::{Graph, shown_by, switched_off, unshared_children, visibility_of};
use crate::walk::Walk;
use crate::{InheritedVisibility, SceneError};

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
    /// False if it is hidden or switched off, or lies below something that is.
    pub visible: bool,
    /// The node whose `Material` it is drawn with: itself, unless a use on the way overrides that.
    pub material_node: Entity,
}

/// An entity, and what is handed down to it or by it, within its own subtree.
#[derive(Clone, Copy)]
struct Waiting {
    entity: Entity,
    /// The entity that `pose` is of.
    above: Option<Entity>,
    pose: Option<GlobalTransform>,
    visibility: InheritedVisibility,
    /// Whether its parent's switch turns it off.
    is_off: bool,
    depth: usize,
}

impl Waiting {
    fn top(entity: Entity, visibility: InheritedVisibility, depth: usize) -> Self {
        Self { entity, above: None, pose: None, visibility, is_off: false, depth }
    }
}

/// What the uses on the way do to a subtree.
#[derive(Clone, Copy, Default)]
struct Through {
    hidden: bool,
    material_node: Option<Entity>,
}

impl Through {
    fn and(self, graph: &impl Graph, user: Entity, visibility: InheritedVisibility) -> Self {
        let own = graph.facts(user).overrides_materials.then_some(user);
        Self { hidden: self.hidden || !visibility.get(), material_node: self.material_node.or(own) }
    }
}

/// The occurrences of a scene or a subtree, folders included. See
/// [`ReadScene::visit`](super::ReadScene::visit).
///
/// After [`SceneError::TooDeep`] it ends. Nodes on or below a cycle, of parents or of attachments, are
/// left out.
pub struct Visit<'a, G> {
    graph: &'a G,
    walk: Walk<Waiting, Through>,
    /// What the last occurrence hands down, unless its children are to be skipped.
    open: Option<Waiting>,
    /// Whether the last occurrence's use is to be entered.
    expand: bool,
    memo: Memo<Transform>,
}

impl<'a, G: Graph> Visit<'a, G> {
    pub(super) fn of_scene(graph: &'a G) -> Self {
        let mut roots = graph.unshared_roots();
        roots.sort_unstable_by_key(|root| std::cmp::Reverse(root.index_u32()));
        let top = |entity| Waiting::top(entity, InheritedVisibility::default(), 0);
        let mut walk = Walk::new(&[], DAffine3::IDENTITY, Through::default());
        walk.waiting.extend(roots.into_iter().map(top));
        Self { graph, walk, open: None, expand: true, memo: Memo::default() }
    }

    /// `frame` is the product of the poses of `uses`.
    pub(super) fn of_subtree(
        graph: &'a G,
        uses: &[Entity],
        frame: DAffine3,
        top: Entity,
    ) -> Result<Self, SceneError> {
        let mut through = Through::default();
        for &user in uses {
            through = through.and(graph, user, visibility_of(graph, user)?);
        }
        let mut visit = Self {
            graph,
            walk: Walk::new(uses, frame, through),
            open: None,
            expand: true,
            memo: Memo::default(),
        };
        visit.start_at(top, 0)?;
        visit.pose_of(visit.walk.waiting[0])?;
        Ok(visit)
    }

    fn start_at(&mut self, entity: Entity, depth: usize) -> Result<(), SceneError> {
        let visibility = visibility_of(self.graph, entity)?;
        self.walk.waiting.push(Waiting::top(entity, visibility, depth));
        Ok(())
    }

    /// The pose of an entity within its subtree. One that is attached, or is the top, must climb.
    fn pose_of(&mut self, waiting: Waiting) -> Result<Option<GlobalTransform>, SceneError> {
        let poses = self.graph.pose_source();
        let parent = poses.transform_parent(waiting.entity).flatten();
        let above = match parent == waiting.above {
            true => waiting.pose,
            false => self.memo.global(&poses, parent)?,
        };
        Ok(self.memo.member(&poses, waiting.entity).map_or(above, |member| member.global(above)))
    }

    /// Leaves out what is below the occurrence last met.
    pub fn skip_children(&mut self) {
        self.open = None;
    }

    /// Leaves out the subtree that the occurrence last met uses, but not its children.
    pub fn skip_use(&mut self) {
        self.expand = false;
    }

    /// The occurrences with this `Name`, at any depth. A shared subtree that holds none is searched
    /// only once, however often it is used.
    ///
    /// ```
    /// # use bevy_ecs::prelude::*;
    /// # use bevy_orrery_scene::prelude::*;
    /// let mut world = World::new();
    /// let arm = world.spawn(children![children![Name::new("hand")]]).id();
    /// let hand = world.visit_from(arm)?.named("hand").next().transpose()?;
    /// assert_eq!(hand.map(|hand| hand.depth), Some(2));
    /// # Ok::<(), SceneError>(())
    /// ```
    pub fn named(mut self, name: &str) -> impl Iterator<Item = Result<Occurrence, SceneError>> {
        // The shared roots that were entered, and those of them that turned out to hold the name.
        let (mut entered, mut fruitful) = (EntityHashSet::default(), EntityHashSet::default());
        std::iter::from_fn(move || {
            loop {
                let occurrence = match self.next()? {
                    Ok(occurrence) => occurrence,
                    error => return Some(error),
                };
                let (graph, node) = (self.graph, occurrence.path.node());
                if shown_by(graph, node)
                    .is_some_and(|root| !entered.insert(root) && !fruitful.contains(&root))
                {
                    self.skip_use();
                }
                if graph
                    .relations(node)
                    .and_then(|(.., own)| own)
                    .is_some_and(|own| own.as_str() == name)
                {
                    fruitful.extend(
                        occurrence.path.uses().iter().filter_map(|&user| shown_by(graph, user)),
                    );
                    return Some(Ok(occurrence));
                }
            }
        })
    }

    fn descend(&mut self, parent: Waiting) -> Result<(), SceneError> {
        let Waiting { entity: user, pose, visibility, depth, .. } = parent;
        let is_off = switched_off(self.graph, Some(user));
        let children = unshared_children(self.graph, user).rev();
        self.walk.waiting.extend(children.map(|entity| Waiting {
            entity,
            above: Some(user),
            is_off: is_off(entity),
            depth: depth + 1,
            ..parent
        }));
        if let Some(root) = shown_by(self.graph, user).filter(|_| self.expand) {
            let through = self.walk.state().and(self.graph, user, visibility);
            self.walk.enter(user, &pose.unwrap_or_default().affine().as_daffine3(), |_| {
                Ok(Some(through))
            })?;
            self.start_at(root, depth + 1)?;
        }
        Ok(())
    }
}

impl<G: Graph> Iterator for Visit<'_, G> {
    type Item = Result<Occurrence, SceneError>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(Err(error)) = self.open.take().map(|parent| self.descend(parent)) {
            self.walk.waiting.clear();
            return Some(Err(error));
        }
        let (waiting @ Waiting { entity, visibility, is_off, depth, .. }, pose) = loop {
            let waiting = self.walk.next()?;
            if let Ok(pose) = self.pose_of(waiting) {
                break (waiting, pose);
            }
        };
        let visibility = self.graph.facts(entity).visibility_below(visibility, is_off);
        (self.open, self.expand) = (Some(Waiting { pose, visibility, ..waiting }), true);
        let mut transform = pose.unwrap_or_default();
        if !self.walk.uses().is_empty() {
            let world_from_node =
                *self.walk.world_from_subtree() * transform.affine().as_daffine3();
            transform = world_from_node.as_affine3a().into();
        }
        let Through { hidden, material_node } = *self.walk.state();
        Some(Ok(Occurrence {
            path: self.walk.path(entity),
            transform,
            depth,
            visible: visibility.get() && !hidden,
            material_node: material_node.unwrap_or(entity),
        }))
    }
}
