//! A scene that is fully checked, and so cannot fail to spawn.

use std::sync::{Arc, PoisonError};

use bevy_ecs::prelude::*;
use bevy_orrery_scene::deform::DeformedBy;
use bevy_orrery_scene::{Camera, Light, Shape, Visibility};
use bevy_orrery_transform::{RestPose, Shear, Transform};

use super::catalog::Catalog;
use super::geometry::Geometry;
use super::meshes::{Part, Parts};
use super::report::Notes;
use super::tree::{Link, Tree};
use super::{Content, Gltf, Import, Imported, Rig, fittings, report};
use crate::error::invalid;
use crate::list::List;
use crate::origin::{PartId, Spawn};
use crate::schema::LIGHTS;
use crate::{Extras, GltfError, GltfNode, GltfSource, MaterialLabel, MeshLabel};

pub struct Blueprint<'a> {
    tree: &'a Tree,
    spawn: Arc<Spawn>,
    /// Depth-first.
    nodes: Vec<(Link, RestPose)>,
    /// For those nodes that have anything. It is in their order.
    fitted: Vec<Fitted>,
    notes: Notes,
}

/// All that a scene has beyond its nodes.
struct Decorations {
    content: Arc<Content>,
    fitted: Vec<Fitted>,
    rig: Arc<Rig>,
}

struct Fitted {
    /// The node's position in the blueprint.
    order: usize,
    camera: Option<Camera>,
    light: Option<Light>,
    parts: Option<Arc<Parts>>,
    instances: Option<Arc<[Transform]>>,
}

impl<'a> Blueprint<'a> {
    pub fn new(gltf: &'a Gltf, import: &Import) -> Result<Self, GltfError> {
        let (file, tree, mut notes) = (&gltf.file, &gltf.file.tree, gltf.file.notes.clone());
        let scene = tree.scene(import.scene)?;
        let links = tree.walk(scene, &mut notes)?;
        tree.check_whole(&file.document, scene, &links)?;
        let (content, fitted, rig) = if import.nodes_only {
            notes.0.extend(report::all_but_nodes(file));
            (None, Vec::new(), Arc::default())
        } else {
            report::check_required(&file.document)?;
            let Decorations { content, fitted, rig } = fit(gltf, scene, &links, &mut notes)?;
            (Some(content), fitted, rig)
        };
        let posed = |link: Link| match fittings::pose(&tree.nodes[link.0]) {
            Ok(pose) => Ok((link, pose)),
            Err(problem) => Err(invalid(tree.place(link.0), problem)),
        };
        let nodes = links.into_iter().map(posed).collect::<Result<_, _>>()?;
        Ok(Self { tree, spawn: Spawn::new(content, rig, scene), nodes, fitted, notes })
    }

    pub fn rig(&self) -> &Rig {
        &self.spawn.rig
    }

    pub fn spawn(self, world: &mut World, top: Option<Entity>) -> Imported {
        let (mut roots, mut entities) = (Vec::new(), vec![None; self.tree.nodes.len()]);
        let (is_whole, mut fitted) = (self.spawn.content.is_some(), self.fitted.iter().peekable());
        for (order, &((index, parent), pose)) in self.nodes.iter().enumerate() {
            let (json, own) = (&self.tree.nodes[index], (pose.transform, pose, GltfNode(index)));
            let mut node = match parent.map_or(top, |parent| entities[parent]) {
                Some(above) if is_whole || parent.is_none() => {
                    world.spawn((own, self.source(order), ChildOf(above)))
                }
                Some(above) => world.spawn((own, ChildOf(above))),
                None => world.spawn((own, self.source(order))),
            };
            add(&mut node, json.name.clone().map(Name::new));
            add(&mut node, Some(pose.shear).filter(|&shear| shear != Shear::NONE));
            if is_whole {
                add(&mut node, Extras::of_member(json.extras.as_deref()));
                add(&mut node, json.is_hidden().then_some(Visibility::Hidden));
            }
            if let Some(fitted) = fitted.next_if(|fitted| fitted.order == order) {
                add(&mut node, fitted.camera);
                add(&mut node, fitted.light);
                let label = fitted.parts.as_ref().map(|parts| parts.label.clone());
                add(&mut node, label.filter(|label| *label != MeshLabel::default()));
            }
            entities[index] = Some(node.id());
            roots.extend(parent.is_none().then_some(node.id()));
        }
        // After the file's own children, so that those keep their positions.
        for fitted in &self.fitted {
            if let Some(node) = entities[self.nodes[fitted.order].0.0] {
                self.show_mesh(world, node, fitted);
            }
        }
        let player = self.rig().insert(world, &entities);
        if is_whole {
            self.spawn.entities.get_or_init(|| entities.clone());
        }
        Imported { roots, nodes: entities, player, omissions: self.notes.0.into_iter().collect() }
    }

    fn source(&self, order: usize) -> GltfSource {
        let node = self.nodes[order].0.0 as u32;
        GltfSource { spawn: self.spawn.clone(), node, order: order as u32, part: None }
    }

    fn show_mesh(&self, world: &mut World, node: Entity, fitted: &Fitted) {
        let Some((parts, content)) = fitted.parts.as_ref().zip(self.spawn.content.as_ref()) else {
            return;
        };
        let own = parts.own.filter(|_| fitted.instances.is_none());
        let poses = fitted.instances.as_deref().unwrap_or(&[Transform::IDENTITY]);
        let is_deformed = self.rig().deformed.contains_key(&self.nodes[fitted.order].0.0);
        for (instance, &transform) in (0..).zip(poses) {
            for (number, part) in parts.parts.iter().enumerate() {
                let mut entity = if own == Some(number) {
                    world.entity_mut(node)
                } else {
                    let part = Some(PartId { part: number as u32, instance });
                    let source = GltfSource { part, ..self.source(fitted.order) };
                    let rest = RestPose { transform, shear: Shear::NONE };
                    let mut child = world.spawn((transform, rest, source, ChildOf(node)));
                    add(&mut child, is_deformed.then_some(DeformedBy(node)));
                    child
                };
                show_part(&mut entity, part, content);
            }
        }
    }
}

/// Reads and decodes what the nodes of a scene need, unless an earlier spawn has.
fn fit(
    gltf: &Gltf,
    scene: Option<usize>,
    links: &[Link],
    notes: &mut Notes,
) -> Result<Decorations, GltfError> {
    let (file, mut kept) =
        (&gltf.file, gltf.content.lock().unwrap_or_else(PoisonError::into_inner));
    let (mut numbers, content) = match kept.clone() {
        Some(content) => (content.catalog.admit(file, links)?, content),
        None => {
            let mut notes = Notes::default();
            let catalog = Catalog::new(file, &mut notes);
            (catalog.admit(file, links)?, Arc::new(Content::read(file.clone(), catalog, notes)?))
        }
    };
    let (mut decoded, mut fitted) = (content.decoded(), Vec::new());
    for (order, &(index, _)) in links.iter().enumerate() {
        let (node, place) = (&file.tree.nodes[index], file.tree.place(index));
        decoded.add(&content, index, &mut numbers)?;
        let [camera, light] = [
            (List::Cameras, "camera", &node.rest.0),
            (List::Lights, "light", node.extension(LIGHTS)),
        ]
        .map(|(list, key, owner)| {
            content.link(list, &owner[key], format_args!("the {key} of {place}"), notes)
        });
        if node.mesh.or(camera).or(light).is_some() {
            fitted.push(Fitted {
                order,
                camera: camera.and_then(|camera| content.cameras[camera]),
                light: light.and_then(|light| content.lights[light]),
                parts: node.mesh.map(|mesh| decoded.meshes[&mesh].clone()),
                instances: decoded.instances.get(&index).cloned(),
            });
        }
    }
    let rig = decoded.rig(&content, scene, links, numbers);
    notes.0.extend(decoded.notes.0.iter().chain(&rig.notes.0).cloned());
    drop(decoded);
    // Not before, so that a spawn that lacked a file looks for it again.
    *kept = Some(content.clone());
    Ok(Decorations { content, fitted, rig })
}

fn show_part(entity: &mut EntityWorldMut, part: &Part, content: &Content) {
    let look = content.look(part.material);
    match &part.geometry {
        Geometry::Mesh(mesh) => entity.insert((Shape::Mesh(mesh.clone()), look.surface.clone())),
        Geometry::Strokes(strokes) => entity.insert((strokes.clone(), look.surface.clone())),
    };
    add(entity, part.material.map(|_| look.material));
    add(entity, (look.label != MaterialLabel::default()).then(|| look.label.clone()));
}

fn add(node: &mut EntityWorldMut, component: Option<impl Component>) {
    if let Some(component) = component {
        node.insert(component);
    }
}
