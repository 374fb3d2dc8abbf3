//! The reads.

use bevy_ecs::prelude::*;
use bevy_orrery_transform::internals::reads::{Lineage, inverse};
use bevy_orrery_transform::{Conversion, GlobalTransform, NodeError};
use glam::{DAffine3, Vec2};

use super::source::{Graph, visibility_of};
use super::{NodePath, Visit, exact};
use crate::deform::{Vertices, vertices};
use crate::{Aabb, SceneError, View};

/// Reads that work from the world as it is now, on `World` and the system parameter
/// [`Scene`](super::Scene). Where one takes a `space`, `None` is the world's.
pub trait ReadScene: Graph {
    /// The pose of one occurrence in the world.
    fn occurrence_transform(
        &self,
        path: impl Into<NodePath>,
    ) -> Result<GlobalTransform, SceneError> {
        Ok(self.occurrence_conversion(Some(&path.into()), None)?.transform())
    }

    /// What takes points, vectors, normals and rays from the space of one occurrence to another's.
    fn occurrence_conversion(
        &self,
        from: Option<&NodePath>,
        to: Option<&NodePath>,
    ) -> Result<Conversion, SceneError> {
        let (from, to) = (checked(self, from)?, checked(self, to)?);
        // The uses that both paths start with cancel out, and so do the next steps' common ancestors.
        let uses = from.len().min(to.len()).saturating_sub(1);
        let shared = (0..uses).take_while(|&step| from[step] == to[step]).count();
        let (from, to) = (&from[shared..], &to[shared..]);
        let lineage = |steps: &[Entity]| Lineage::of(&self.pose_source(), steps.first().copied());
        let between = lineage(from)?.relative_to(&lineage(to)?)?;
        let [from_rest, to_rest] =
            [from, to].map(|steps| product(self, steps.get(1..).unwrap_or(&[])));
        let culprit = to.last().copied().unwrap_or(Entity::PLACEHOLDER);
        Ok(Conversion::from_affine(invert(&to_rest?, culprit)? * between * from_rest?))
    }

    /// Each occurrence in the scene, depth-first, with its pose in the world.
    ///
    /// Roots come in the order of their entity indices, which Bevy reuses; children come in theirs.
    /// It expands uses as it goes, and so has no limit but that of their nesting.
    fn visit(&self) -> Visit<'_, Self> {
        Visit::of_scene(self)
    }

    /// Like [`visit`](Self::visit), for one occurrence and all below it.
    fn visit_from(&self, top: impl Into<NodePath>) -> Result<Visit<'_, Self>, SceneError> {
        let top = top.into();
        checked(self, Some(&top))?;
        Visit::of_subtree(self, top.uses(), product(self, top.uses())?, top.node())
    }

    /// The least box in `space` around the shapes and strokes of the scene. It reads every vertex;
    /// [`SceneIndex`](crate::SceneIndex) has cached boxes.
    ///
    /// Hidden nodes are left out. Uses of one subtree that differ only in position cost as one.
    fn exact_bounds(&self, space: Option<&NodePath>) -> Result<Option<Aabb>, SceneError> {
        exact::bounds(self, None, &self.occurrence_conversion(None, space)?.affine())
    }

    /// Like [`exact_bounds`](Self::exact_bounds), for one occurrence and all below it.
    fn exact_bounds_of(
        &self,
        top: impl Into<NodePath>,
        space: Option<&NodePath>,
    ) -> Result<Option<Aabb>, SceneError> {
        let top = top.into();
        checked(self, Some(&top))?;
        exact::bounds(self, Some(&top), &self.occurrence_conversion(None, space)?.affine())
    }

    /// The vertices of an occurrence's shape, or else of its strokes, after its morph weights, its
    /// skin and its pose. A simple shape gives those of [`Shape::mesh`](crate::Shape::mesh).
    fn deformed_vertices(&self, path: impl Into<NodePath>) -> Result<Vertices, SceneError> {
        vertices(self, &path.into())
    }

    /// What a camera sees now, in a window of this many pixels.
    ///
    /// The view also knows where the camera was at the last update of the scene. Queries in pixels look
    /// from there, so that a click finds what was drawn: see [`SceneIndex::drawn_view`](crate::SceneIndex::drawn_view).
    fn view(&self, camera: impl Into<NodePath>, window_size: Vec2) -> Result<View, SceneError> {
        let path = camera.into();
        let pose = self.occurrence_transform(&path)?;
        let camera = self.facts(path.node()).camera.ok_or(SceneError::NotACamera(path.node()))?;
        let view = View::new(camera, &pose, window_size)?;
        let uses = path.uses().iter().map(|&user| self.last_pose(user));
        let drawn = self.drawn_cameras().and_then(|all| all.view(path.node(), uses, window_size));
        Ok(View { drawn, ..view })
    }

    /// The [`view`](Self::view) of the [`ActiveCamera`](crate::ActiveCamera).
    fn active_view(&self, window_size: Vec2) -> Result<View, SceneError> {
        self.view(&self.active_camera().ok_or(SceneError::NoActiveCamera)?.0, window_size)
    }

    /// The names from the scene's root down to an occurrence, such as `room/chair 2/chair/leg`.
    /// An entity with no name gives its id, and control characters are escaped.
    fn format_path(&self, path: impl Into<NodePath>) -> Result<String, SceneError> {
        let mut names = Vec::new();
        for &step in checked(self, Some(&path.into()))? {
            let first = names.len();
            for entity in self.ancestors(step)?.rev().chain([step]) {
                if self.facts(entity).shared_root.is_some() {
                    names.truncate(first);
                }
                let name = self.relations(entity).and_then(|(_, _, name)| name);
                names.push(name.map_or_else(|| entity.to_string(), |name| printable(name)));
            }
        }
        Ok(names.join("/"))
    }

    /// The top of the shared subtree that `entity` is in, if it is in one.
    fn shared_root_of(&self, entity: Entity) -> Result<Option<Entity>, SceneError> {
        Ok(visibility_of(self, entity)?.scope)
    }
}

fn printable(name: &str) -> String {
    let escaped = |c: char| {
        if matches!(c, '\'' | '"' | '\\') { c.to_string() } else { c.escape_debug().to_string() }
    };
    name.chars().map(escaped).collect()
}

/// The steps of `path`, if each lies in the subtree that the one before it uses.
///
/// The first may be anywhere: a node of a shared subtree, by itself, is in that subtree's space.
pub(super) fn checked<'p>(
    graph: &impl ReadScene,
    path: Option<&'p NodePath>,
) -> Result<&'p [Entity], SceneError> {
    let steps = path.map_or(&[][..], NodePath::entities);
    for (position, &step) in steps.iter().enumerate() {
        let scope = graph.shared_root_of(step)?;
        if position > 0 && (scope.is_none() || scope != graph.facts(steps[position - 1]).target) {
            return Err(SceneError::BrokenPath(step));
        }
    }
    Ok(steps)
}

/// The product of the poses that `steps` have, each within its own subtree.
pub(crate) fn product(graph: &impl Graph, steps: &[Entity]) -> Result<DAffine3, NodeError> {
    steps.iter().try_fold(DAffine3::IDENTITY, |outer, &step| {
        Ok(outer * Lineage::of(&graph.pose_source(), Some(step))?.affine())
    })
}

pub(super) fn invert(matrix: &DAffine3, culprit: Entity) -> Result<DAffine3, NodeError> {
    let inverse = inverse(&matrix.matrix3).ok_or(NodeError::NotInvertible(culprit))?;
    Ok(DAffine3::from_mat3_translation(inverse, inverse * -matrix.translation))
}
