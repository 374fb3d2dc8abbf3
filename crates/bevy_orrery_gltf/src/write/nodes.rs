//! Gives each occurrence a node of the file.

use bevy_ecs::prelude::*;
use bevy_orrery_scene::{
    Camera, Light, Material, Occurrence, ReadScene, SceneError, Shape, Visibility, Visit,
};
use bevy_orrery_transform::{
    GlobalTransform, GlobalTransform64, PoseModifiers, Shear, Transform, compose,
};

use super::{Export, content, poses};
use crate::error::too_large;
use crate::schema::{self, LightReference, Node};
use crate::{GltfError, MAX_NODES};

impl Export {
    pub(super) fn of_visit<'w>(
        world: &'w World,
        visit: impl Fn() -> Result<Visit<'w, World>, SceneError>,
    ) -> Result<Self, GltfError> {
        if visit()?.nth(MAX_NODES).is_some() {
            return Err(too_large("the scene", MAX_NODES as u64, "nodes"));
        }
        let mut export = Self::default();
        // For each depth down to the occurrence in hand, its node and its pose.
        let mut line: Vec<(usize, GlobalTransform)> = Vec::new();
        for occurrence in visit()? {
            let occurrence = occurrence?;
            line.truncate(occurrence.depth);
            match export.add(world.entity(occurrence.path.node()), &occurrence, line.last()) {
                Ok(node) => line.push((node, occurrence.transform)),
                Err(problem) => {
                    return Err(GltfError::Unexportable {
                        node: world.format_path(occurrence.path)?,
                        problem,
                    });
                }
            }
        }
        Ok(export)
    }

    fn add(
        &mut self,
        entity: EntityRef,
        occurrence: &Occurrence,
        parent: Option<&(usize, GlobalTransform)>,
    ) -> Result<usize, String> {
        let transform = entity.get::<Transform>().copied().unwrap_or_default();
        let modifiers = PoseModifiers::of(entity);
        let stands_alone = !modifiers.follows_parent()
            || parent.is_none()
                && (entity.contains::<ChildOf>() || !occurrence.path.uses().is_empty());
        let widen = |pose: GlobalTransform| GlobalTransform64::from(pose.affine().as_daffine3());
        let parent_pose = parent.map_or(GlobalTransform64::IDENTITY, |&(_, pose)| widen(pose));
        let (outer, inner) = if stands_alone
            && let Some(local) = widen(occurrence.transform).seen_from(&parent_pose)
        {
            poses::split(&local.affine().as_daffine3())
        } else if modifiers.shear == Shear::NONE && poses::is_allowed(transform.rotation) {
            (transform, None)
        } else {
            poses::split(&compose(&transform, modifiers.shear))
        };
        let mut index = self.push(parent.map(|&(index, _)| index), outer)?;
        if let Some(inner) = inner {
            index = self.push(Some(index), inner)?;
        }

        let node = &mut self.nodes[index];
        node.name = entity.get::<Name>().map(Name::to_string);
        if let Some(shape) = entity.get::<Shape>() {
            node.mesh = Some(self.geometry.mesh(shape, entity.get::<Material>())?);
        }
        if let Some(camera) = entity.get::<Camera>() {
            node.camera = Some(self.cameras.len());
            self.cameras.push(content::camera(camera)?);
        }
        if let Some(light) = entity.get::<Light>() {
            node.extensions.get_or_insert_default().light =
                Some(LightReference { light: self.lights.len() });
            self.lights.push(content::light(light)?);
        }
        if entity.get() == Some(&Visibility::Hidden) {
            node.extensions.get_or_insert_default().visibility =
                Some(schema::Visibility { visible: Some(false) });
            self.hides = true;
        }
        Ok(index)
    }

    fn push(&mut self, parent: Option<usize>, local: Transform) -> Result<usize, String> {
        if !local.is_finite() {
            return Err("its transform is not finite".into());
        }
        let (index, plain) = (self.nodes.len(), Transform::IDENTITY);
        self.nodes.push(Node {
            translation: (local.translation != plain.translation).then(|| local.translation.into()),
            rotation: (local.rotation != plain.rotation)
                .then(|| local.rotation.to_array().map(|part| part.clamp(-1.0, 1.0))),
            scale: (local.scale != plain.scale).then(|| local.scale.into()),
            ..Node::default()
        });
        parent.map_or(&mut self.roots, |parent| &mut self.nodes[parent].children).push(index);
        Ok(index)
    }
}
