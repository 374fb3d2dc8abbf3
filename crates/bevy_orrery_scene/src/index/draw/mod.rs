//! Lists what a camera sees, for any renderer.

mod list;

use glam::{Affine3A, DVec3};

use super::SceneIndex;
use super::deformed::Posed;
use super::search::cull::Frustum;
use super::search::found::{Found, FoundStrokes};
use crate::contact::Beam;
use crate::{Mesh, SceneError, View, Viewport};
pub use list::{Batch, DrawList, Instance, PlacedLight, StrokeBatch};

impl SceneIndex {
    /// The shapes and strokes that `view` may see, grouped by mesh, material and winding, and the
    /// lights. What is wholly below the cutoff of its alpha mask is left out.
    pub fn draw_list(&self, view: &View) -> Result<DrawList, SceneError> {
        let mut list = DrawList::default();
        self.draw_list_into(view, &mut list)?;
        Ok(list)
    }

    /// Like [`draw_list`](Self::draw_list), in the memory of an earlier list. After an error the
    /// list is empty.
    pub fn draw_list_into(&self, view: &View, list: &mut DrawList) -> Result<(), SceneError> {
        list.clear();
        let Viewport { position, size } = view.viewport();
        let planes = Beam::rectangle(view, [position, position + size]).planes();
        self.cull::<false>(&planes, Some(view), |found| list.add_geometry(found))
            .and_then(|()| self.cull::<true>(&planes, Some(view), |found| list.add_light(found)))
            .inspect_err(|_| list.clear())
    }
}

impl DrawList {
    #[inline]
    fn add_geometry(&mut self, found: Found<Frustum>) {
        if found.material().is_masked_out() {
            return;
        }
        if found.item.strokes().is_some() {
            self.add_found_strokes(&found);
        }
        let Some(shape) = &found.item.shape else { return };
        let ((mesh, scale), pose) = (shape.mesh(), found.probe().place(found.shape_pose()));
        let flipped = match pose.matrix3.determinant() {
            volume if volume.is_normal() => volume < 0.0,
            _ => pose.matrix3.as_dmat3().determinant() < 0.0,
        };
        let world_from_mesh = Affine3A { matrix3: pose.matrix3.mul_diagonal_scale(scale), ..pose };
        let instance = Instance::new(world_from_mesh, found.path());
        match found.posed_mesh() {
            Some(posed) => self.add_deformed(&found, (mesh, posed), flipped, instance),
            None => self.add_mesh(mesh, found.material(), flipped, instance),
        }
    }

    /// Out of line, so that the loop over plain shapes stays small.
    #[inline(never)]
    fn add_deformed(
        &mut self,
        found: &Found<Frustum>,
        (mesh, posed): (&Mesh, &Posed),
        flipped: bool,
        mut instance: Instance,
    ) {
        if posed.bounds.is_some() {
            self.deform(&mut instance, false, &posed.deformation);
            self.add_mesh(mesh, found.material(), flipped ^ posed.is_mirrored, instance);
        }
    }

    #[inline(never)]
    fn add_found_strokes(&mut self, found: &Found<Frustum>) {
        let Some(FoundStrokes { strokes, posed, pose }) = found.strokes() else { return };
        let mut instance = Instance::new(found.probe().place(pose), found.path());
        if let Some(posed) = posed {
            self.deform(&mut instance, true, &posed.deformation);
        }
        self.add_strokes(strokes, found.material(), instance);
    }

    fn add_light(&mut self, found: Found<Frustum>) {
        let pose = found.in_world(&found.node_pose());
        if let Some(light) = found.item.light().filter(|_| pose.is_finite()) {
            let direction = -pose.z_axis.normalize_or(DVec3::Z).as_vec3();
            let position = pose.translation.as_vec3();
            self.lights.push(PlacedLight { light, position, direction, path: found.path() });
        }
    }
}
