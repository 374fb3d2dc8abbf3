//! What a query is told of each item that it meets.

use bevy_ecs::entity::Entity;
use glam::{Affine3A, DAffine3, DVec3};

use crate::contact::Body;
use crate::index::deformed::{Deformed, Posed};
use crate::index::item::{Item, Slot};
use crate::index::search::IndexWalk;
use crate::{Material, NodePath, Shape, StrokeKind, Strokes};

/// One occurrence of an item.
pub(in crate::index) struct Found<'a, P> {
    pub item: &'a Item,
    pub entity: Entity,
    pub slot: &'a Slot,
    pub deformed: Option<&'a Deformed>,
    pub walk: &'a IndexWalk<'a, P>,
}

/// An item's strokes. The pose is within its scope.
pub(in crate::index) struct FoundStrokes<'a> {
    pub strokes: &'a Strokes,
    pub posed: Option<&'a Posed>,
    pub pose: Affine3A,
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
        self.posed_mesh().map_or_else(|| self.node_pose(), |posed| posed.pose(self.node_pose()))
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
        self.deformed?.posed_mesh()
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
    #[inline]
    pub fn strokes(&self) -> Option<FoundStrokes<'a>> {
        let strokes = self.item.strokes()?;
        let posed = self.deformed.and_then(Deformed::posed_strokes);
        let pose = posed.map_or_else(|| self.node_pose(), |posed| posed.pose(self.node_pose()));
        let is_finite =
            posed.is_none_or(|it| it.bounds.is_some()) && self.in_world(&pose).is_finite();
        is_finite.then_some(FoundStrokes { strokes, posed, pose })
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

    /// What it is drawn with.
    #[inline]
    pub fn material(&self) -> &'a Material {
        static PLAIN: Material = Material::rgb(1.0, 1.0, 1.0);
        self.walk.state().material.or(self.item.material.as_ref()).unwrap_or(&PLAIN)
    }
}
