//! Lists what a camera sees, for any renderer.

use glam::{Affine3A, DVec3};

use super::cull::Frustum;
use super::deformed::Posed;
use super::found::{Found, FoundStrokes};
use super::{DrawList, Instance, PlacedLight, SceneIndex};
use crate::contact::Beam;
use crate::nodes::Look;
use crate::{Mesh, SceneError, View, Viewport};

impl SceneIndex {
    /// The shapes and strokes that `view` may see, grouped by mesh, material, surface and winding,
    /// and the lights. What is wholly below the cutoff of its alpha mask is left out.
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
        self.cull::<false>(&planes, Some(view), |found| list.add_shape(found))
            .and_then(|()| self.cull::<true>(&planes, Some(view), |found| list.add_listed(found)))
            .inspect_err(|_| list.clear())
    }
}

impl DrawList {
    #[inline]
    fn add_shape(&mut self, found: Found<Frustum>) {
        let plain = Look::default();
        let look = found.look().unwrap_or(&plain);
        let Some(shape) = found.item.shape.as_ref().filter(|_| !look.is_masked_out()) else {
            return;
        };
        let ((mesh, scale), pose) = (shape.mesh(), found.probe().place(found.shape_pose()));
        let flipped = match pose.matrix3.determinant() {
            volume if volume.is_normal() => volume < 0.0,
            _ => pose.matrix3.as_dmat3().determinant() < 0.0,
        };
        let world_from_mesh = Affine3A { matrix3: pose.matrix3.mul_diagonal_scale(scale), ..pose };
        match found.posed_mesh() {
            Some(posed) => self.add_deformed(&found, (mesh, posed), look, flipped),
            None => {
                self.add_mesh(mesh, look, flipped, Instance::new(world_from_mesh, found.path()))
            }
        }
    }

    /// Out of line, so that the loop over plain shapes stays small.
    #[inline(never)]
    fn add_deformed(
        &mut self,
        found: &Found<Frustum>,
        (mesh, posed): (&Mesh, &Posed),
        look: &Look,
        flipped: bool,
    ) {
        if posed.bounds.is_some() {
            let base = posed.base(&found.node_pose());
            let mut instance = Instance::new(found.probe().place(base), found.path());
            self.deform(&mut instance, (mesh.geometry(), false), &posed.deformation, &base);
            self.add_mesh(mesh, look, flipped ^ posed.is_mirrored, instance);
        }
    }

    fn add_listed(&mut self, found: Found<Frustum>) {
        let (pose, plain) = (found.in_world(&found.node_pose()), Look::default());
        if let Some(light) = found.item.light().filter(|_| pose.is_finite()) {
            let direction = -pose.z_axis.normalize_or(DVec3::Z).as_vec3();
            let position = pose.translation.as_vec3();
            self.lights.push(PlacedLight { light, position, direction, path: found.path() });
        }
        let look = found.look().unwrap_or(&plain);
        if let Some(FoundStrokes { strokes, posed, pose, bounds }) = found.strokes()
            && !look.is_masked_out()
            && found.probe().reaches(&bounds)
        {
            let base = posed.map_or(pose, |posed| posed.base(&found.node_pose()));
            let mut instance = Instance::new(found.probe().place(base), found.path());
            if let Some(posed) = posed {
                self.deform(&mut instance, (strokes.geometry(), true), &posed.deformation, &base);
            }
            self.add_strokes(strokes, look, instance);
        }
    }
}
