//! What a query is told of each item that it meets.

use bevy_ecs::entity::Entity;
use glam::{Affine3A, DAffine3, DVec3};

use super::deformed::{Deformed, Posed};
use super::item::{Item, Slot};
use super::search::IndexWalk;
use crate::contact::Body;
use crate::nodes::Look;
use crate::{Aabb, NodePath, Shape, StrokeKind, Strokes};

/// One occurrence of an item.
pub(super) struct Found<'a, P> {
    pub item: &'a Item,
    pub entity: Entity,
    pub slot: &'a Slot,
    pub deformed: Option<&'a Deformed>,
    pub walk: &'a IndexWalk<'a, P>,
}

/// An item's strokes. The pose and the box are within its scope.
pub(super) struct FoundStrokes<'a> {
    pub strokes: &'a Strokes,
    pub posed: Option<&'a Posed>,
    pub pose: Affine3A,
    pub bounds: Aabb,
}

impl<'a, P> Found<'a, P> {
    #[inline]
    pub fn path(&self) -> NodePath {
        self.walk.path(self.entity)
    }

    #[inline]
    pub fn probe(&self) -> &'a P {
        &self.walk.state().probe
    }

    /// The pose of its shape within its scope.
    #[inline]
    pub fn shape_pose(&self) -> Affine3A {
        self.slot.pose()
    }

    #[inline]
    pub fn node_pose(&self) -> Affine3A {
        self.deformed.map_or_else(|| self.slot.pose(), |deformed| deformed.node_pose)
    }

    /// A pose within its scope, in the world.
    #[inline]
    pub fn in_world(&self, pose: &Affine3A) -> DAffine3 {
        *self.walk.world_from_subtree() * pose.as_daffine3()
    }

    /// How its mesh is deformed, if it can be.
    #[inline]
    pub fn posed_mesh(&self) -> Option<&'a Posed> {
        Some(&self.deformed?.mesh.as_ref()?.1)
    }

    /// Its shape as it is deformed, and what takes that to the world.
    #[inline]
    pub fn shape(&self) -> Option<(&'a Shape, DAffine3)> {
        let pose = self.in_world(&self.shape_pose());
        match self.deformed.and_then(|it| it.mesh.as_ref()) {
            Some((mesh, posed)) if !posed.deformation.is_at_rest() => {
                let (shape, scale) = posed.shape(mesh)?;
                Some((shape, pose * DAffine3::from_scale(scale.into())))
            }
            _ => Some((self.item.shape.as_ref()?, pose)),
        }
    }

    #[inline]
    pub fn body(&self) -> Option<Body<'a>> {
        Body::new(self.shape()?)
    }

    /// Its strokes, if they are finite.
    pub fn strokes(&self) -> Option<FoundStrokes<'a>> {
        let strokes = self.item.strokes()?;
        let posed = self.deformed.and_then(|it| it.strokes.as_ref()).map(|(_, posed)| posed);
        let is_skinned = posed.is_some_and(|posed| posed.deformation.is_skinned());
        let pose = if is_skinned { Affine3A::IDENTITY } else { self.node_pose() };
        let bounds = posed.map_or(Some(strokes.bounds()), |it| it.bounds)?.transformed(&pose)?;
        self.in_world(&pose).is_finite().then_some(FoundStrokes { strokes, posed, pose, bounds })
    }

    /// The ends of each of its lines in the world, as they are deformed. A point is both of its own.
    pub fn lines(&self, found: &FoundStrokes<'a>) -> impl Iterator<Item = [DVec3; 2]> + use<'a, P> {
        let (strokes, pose) = (found.strokes, self.in_world(&found.pose));
        let deformed = found.posed.map(|it| it.deformation.positions(strokes.geometry()));
        let place = move |vertex: u32| {
            pose.transform_point3(match &deformed {
                Some(positions) => positions[vertex as usize],
                None => strokes.positions()[vertex as usize].into(),
            })
        };
        let ends = if strokes.kind() == StrokeKind::Lines { 2 } else { 1 };
        strokes.indices().chunks(ends).map(move |line| [line[0], line[ends - 1]].map(&place))
    }

    /// What it is drawn with, unless that is the plain look.
    #[inline]
    pub fn look(&self) -> Option<&'a Look> {
        self.walk.state().look.or(self.item.look.as_ref())
    }
}
