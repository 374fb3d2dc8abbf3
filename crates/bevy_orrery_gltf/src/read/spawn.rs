//! A scene that is fully checked, and so cannot fail to spawn.

use bevy_ecs::prelude::*;
use bevy_orrery_scene::{Camera, Light, Shape, Visibility};
use bevy_orrery_transform::{RestPose, Shear, Transform};

use super::meshes::{Meshes, Parts};
use super::{Gltf, GltfNode, Import, Imported, Omission, content, report, tree};
use crate::error::{invalid, too_large};
use crate::schema::Document;
use crate::{GltfError, MAX_NODES};

pub struct Blueprint<'a> {
    document: &'a Document,
    /// Depth-first.
    nodes: Vec<Planned>,
    omissions: Vec<Omission>,
}

#[derive(Default)]
struct Planned {
    index: usize,
    parent: Option<usize>,
    pose: RestPose,
    hidden: bool,
    camera: Option<Camera>,
    light: Option<Light>,
    parts: Option<Parts>,
    instances: Option<Vec<Transform>>,
}

impl<'a> Blueprint<'a> {
    pub fn new(file: &'a Gltf, import: &Import) -> Result<Self, GltfError> {
        let document = &file.document;
        if !import.nodes_only {
            report::check_required(document)?;
        }
        let mut waiting: Vec<_> = tree::roots(document, import.scene)?
            .into_iter()
            .rev()
            .map(|root| (root, None))
            .collect();
        let (mut meshes, mut nodes, mut entities) = (Meshes::new(file), Vec::new(), 0_usize);
        while let Some((index, parent)) = waiting.pop() {
            let (node, place) = (&document.nodes[index], || tree::place(document, index));
            waiting.extend(node.children.iter().rev().map(|&child| (child, Some(index))));
            let pose = content::pose(node).map_err(|problem| invalid(place(), problem))?;
            let mut planned = Planned { index, parent, pose, ..Planned::default() };
            if !import.nodes_only {
                planned.fill(document, &mut meshes, &place())?;
            }
            let shapes = planned.parts.as_ref().map_or(0, |parts| parts.len());
            let children =
                planned.instances.as_ref().map_or(if shapes > 1 { shapes } else { 0 }, |all| {
                    all.len().saturating_mul(shapes)
                });
            entities = entities.saturating_add(children).saturating_add(1);
            if entities > MAX_NODES {
                return Err(too_large(place(), MAX_NODES as u64, "nodes"));
            }
            nodes.push(planned);
        }
        meshes.omissions.extend(report::omissions(document));
        Ok(Self { document, nodes, omissions: meshes.omissions.into_iter().collect() })
    }

    pub fn spawn(self, world: &mut World, top: Option<Entity>) -> Imported {
        let mut imported = Imported {
            roots: Vec::new(),
            nodes: vec![None; self.document.nodes.len()],
            omissions: self.omissions,
        };
        for planned in &self.nodes {
            let own = (planned.pose.transform, planned.pose, GltfNode(planned.index));
            let mut node = match planned.parent.map_or(top, |parent| imported.nodes[parent]) {
                Some(parent) => world.spawn((own, ChildOf(parent))),
                None => world.spawn(own),
            };
            add(&mut node, self.document.nodes[planned.index].name.clone().map(Name::new));
            add(&mut node, Some(planned.pose.shear).filter(|&shear| shear != Shear::NONE));
            add(&mut node, planned.hidden.then_some(Visibility::Hidden));
            add(&mut node, planned.camera);
            add(&mut node, planned.light);
            imported.nodes[planned.index] = Some(node.id());
            imported.roots.extend(planned.parent.is_none().then_some(node.id()));
        }
        // After the file's own children, so that those keep their positions.
        for planned in &self.nodes {
            let Some((node, parts)) = imported.nodes[planned.index].zip(planned.parts.as_ref())
            else {
                continue;
            };
            let is_alone = parts.len() == 1 && planned.instances.is_none();
            for &transform in planned.instances.as_deref().unwrap_or(&[Transform::IDENTITY]) {
                for (mesh, material) in parts.iter() {
                    let rest = RestPose { transform, shear: Shear::NONE };
                    let mut shape = if is_alone {
                        world.entity_mut(node)
                    } else {
                        world.spawn((transform, rest, ChildOf(node)))
                    };
                    add(shape.insert(Shape::Mesh(mesh.clone())), *material);
                }
            }
        }
        imported
    }
}

impl Planned {
    fn fill(
        &mut self,
        document: &Document,
        meshes: &mut Meshes,
        place: &str,
    ) -> Result<(), GltfError> {
        let node = &document.nodes[self.index];
        self.camera =
            node.camera.map(|index| content::camera(document, index, place)).transpose()?;
        self.parts = node.mesh.map(|index| meshes.parts(index, place)).transpose()?;
        let Some(extensions) = &node.extensions else { return Ok(()) };
        self.hidden = extensions
            .visibility
            .as_ref()
            .is_some_and(|visibility| visibility.visible == Some(false));
        self.light = extensions
            .light
            .as_ref()
            .map(|to| content::light(document, to.light, place))
            .transpose()?;
        if let Some(instancing) = extensions
            .instancing
            .as_ref()
            .filter(|_| self.parts.as_ref().is_some_and(|parts| !parts.is_empty()))
        {
            self.instances = meshes.instances(&instancing.attributes, place)?;
        }
        Ok(())
    }
}

fn add(node: &mut EntityWorldMut, component: Option<impl Component>) {
    if let Some(component) = component {
        node.insert(component);
    }
}
