//! A scene that is fully checked, and so cannot fail to spawn.

use std::sync::{Arc, PoisonError};

use bevy_ecs::prelude::*;
use bevy_orrery_scene::deform::DeformedBy;
use bevy_orrery_scene::internals::cost;
use bevy_orrery_scene::{Camera, Light, Shape, Visibility};
use bevy_orrery_transform::worlds::Rider;
use bevy_orrery_transform::{RestPose, Shear, Transform};

use super::geometry::Geometry;
use super::meshes::{Part, Parts};
use super::report::Notes;
use super::tree::Link;
use super::{Content, File, Gltf, Import, Imported, Rig, node_parts, report};
use crate::budget::Budget;
use crate::error::invalid;
use crate::list::List;
use crate::origin::{PartId, Spawn};
use crate::schema::LIGHTS;
use crate::{Extras, GltfError, GltfNode, GltfSource, MeshLabel};

/// Spawns a bundle together with those of the optional components that are there. To insert one later would move
/// the entity to another table.
macro_rules! spawn_with {
    ($world:ident, $bundle:expr;) => { $world.spawn($bundle) };
    ($world:ident, $bundle:expr; $first:expr, $($others:expr,)*) => {
        match $first {
            Some(it) => spawn_with!($world, ($bundle, it); $($others,)*),
            None => spawn_with!($world, $bundle; $($others,)*),
        }
    };
}

pub struct Blueprint {
    file: Arc<File>,
    scene: Option<usize>,
    /// `None` if it is of nodes only.
    content: Option<Arc<Content>>,
    rig: Arc<Rig>,
    /// What is left after it.
    #[cfg(feature = "serde")]
    pub budget: Budget,
    /// Depth-first.
    nodes: Vec<(Link, RestPose)>,
    /// For each node of the file, how many of the `nodes` are its children.
    child_counts: Vec<usize>,
    /// For those nodes that have anything. It is in their order.
    contents: Vec<NodeContent>,
    pub notes: Notes,
}

/// All that a scene has beyond its nodes.
struct Decorations {
    content: Arc<Content>,
    contents: Vec<NodeContent>,
    rig: Arc<Rig>,
    budget: Budget,
}

struct NodeContent {
    /// The node's position in the blueprint.
    order: usize,
    camera: Option<Camera>,
    light: Option<Light>,
    parts: Option<Arc<Parts>>,
    instances: Option<Arc<[Transform]>>,
}

impl Blueprint {
    pub fn new(gltf: &Gltf, import: &Import) -> Result<Self, GltfError> {
        let (file, tree, mut notes) = (&gltf.file, &gltf.file.tree, gltf.file.notes.clone());
        let scene = tree.scene(import.scene)?;
        let links = tree.walk(scene, &mut notes)?;
        tree.check_whole(&file.document, scene, &links)?;
        let (content, contents, rig, _budget) = if import.nodes_only {
            notes.0.extend(report::all_but_nodes(file));
            file.budget.clone().spend(
                links.len() as u64 * cost::ENTITY,
                "entities",
                "the scene",
            )?;
            (None, Vec::new(), Arc::default(), file.budget)
        } else {
            report::check_required(&file.document)?;
            let mut lists =
                List::ALL.into_iter().filter(|&it| it != List::Scenes && file.document.len(it) > 0);
            if let Some(first) = lists.next().filter(|_| links.is_empty()) {
                let place = format_args!("all of the file, such as its {},", first.name());
                notes.dropped(place, "the scene has no node to hold that for an export");
            }
            let Decorations { content, contents, rig, budget } =
                decode(gltf, scene, &links, &mut notes)?;
            (Some(content), contents, rig, budget)
        };
        let posed = |link: Link| match node_parts::pose(&tree.nodes[link.0]) {
            Ok(pose) => Ok((link, pose)),
            Err(problem) => Err(invalid(tree.place(link.0), problem)),
        };
        let mut child_counts = vec![0; tree.nodes.len()];
        links.iter().filter_map(|link| link.1).for_each(|parent| child_counts[parent] += 1);
        let nodes = links.into_iter().map(posed).collect::<Result<_, _>>()?;
        Ok(Self {
            file: file.clone(),
            scene,
            content,
            rig,
            child_counts,
            nodes,
            contents,
            notes,
            #[cfg(feature = "serde")]
            budget: _budget,
        })
    }

    pub fn rig(&self) -> &Rig {
        &self.rig
    }

    fn new_spawn(&self) -> Arc<Spawn> {
        Spawn::new(self.content.clone(), self.rig.clone(), self.scene)
    }

    /// An import of the scene whose nodes have no entities yet.
    #[cfg(feature = "serde")]
    pub fn into_bare_spawn(self) -> Arc<Spawn> {
        let mut entities = vec![None; self.file.tree.nodes.len()];
        self.nodes.iter().for_each(|((node, _), _)| entities[*node] = Some(Entity::PLACEHOLDER));
        let spawn = self.new_spawn();
        *spawn.entities_mut() = entities;
        spawn
    }

    pub fn spawn(&self, world: &mut World, top: Option<Entity>) -> Imported {
        let (mut roots, mut entities) = (Vec::new(), vec![None; self.file.tree.nodes.len()]);
        let spawn = &self.new_spawn();
        let (is_whole, mut contents) = (self.content.is_some(), self.contents.iter().peekable());
        for (order, &((index, parent), pose)) in self.nodes.iter().enumerate() {
            let (json, own) =
                (&self.file.tree.nodes[index], (pose.transform, pose, GltfNode(index)));
            let source = (is_whole || parent.is_none()).then(|| self.source(spawn, order));
            let link = parent.map_or(top, |parent| entities[parent]).map(ChildOf);
            let children = Some(self.child_counts[index])
                .filter(|&count| count > 0)
                .map(Children::with_capacity);
            let mut node =
                spawn_with!(world, own; source, link, json.name.clone().map(Name::new), children,);
            add(&mut node, Some(pose.shear).filter(|&shear| shear != Shear::NONE));
            if is_whole {
                add(&mut node, Extras::of_member(json.extras.as_deref()));
                add(&mut node, json.is_hidden().then_some(Visibility::Hidden));
            }
            if let Some(own) = contents.next_if(|it| it.order == order) {
                add(&mut node, own.camera);
                add(&mut node, own.light);
                let label = own.parts.as_ref().map(|parts| parts.label.clone());
                add(&mut node, label.filter(|label| *label != MeshLabel::default()));
            }
            entities[index] = Some(node.id());
            roots.extend(parent.is_none().then_some(node.id()));
        }
        // After the file's own children, so that those keep their positions.
        for contents in &self.contents {
            if let Some(node) = entities[self.nodes[contents.order].0.0] {
                self.show_mesh(world, spawn, node, contents);
            }
        }
        self.keep_far_digits(world, &entities, if top.is_none() { &roots } else { &[] });
        let player = self.rig().insert(world, &entities);
        if is_whole {
            *spawn.entities_mut() = entities.clone();
        }
        Imported {
            roots,
            nodes: entities,
            player,
            omissions: self.notes.0.iter().cloned().collect(),
        }
    }

    /// Makes riders of the far nodes. If there are any, the `roots` stay put with them when the origin shifts.
    fn keep_far_digits(
        &self,
        world: &mut World,
        entities: &[Option<Entity>],
        mut roots: &[Entity],
    ) {
        for &((index, _), _) in &self.nodes {
            let Some((digits, node)) =
                node_parts::far_digits(&self.file.tree.nodes[index]).zip(entities[index])
            else {
                continue;
            };
            for &root in std::mem::take(&mut roots) {
                world.entity_mut(root).insert(Rider::default());
            }
            // Keys are in f32, and replace the whole translation.
            let is_keyed = self.rig().translated.contains(&index);
            world.entity_mut(node).insert(if is_keyed {
                Rider::default()
            } else {
                Rider::from_offset(digits)
            });
        }
    }

    fn source(&self, spawn: &Arc<Spawn>, order: usize) -> GltfSource {
        let node = self.nodes[order].0.0 as u32;
        GltfSource { spawn: spawn.clone(), node, order: order as u32, part: None }
    }

    fn show_mesh(
        &self,
        world: &mut World,
        spawn: &Arc<Spawn>,
        node: Entity,
        contents: &NodeContent,
    ) {
        let Some((parts, content)) = contents.parts.as_ref().zip(self.content.as_ref()) else {
            return;
        };
        let own = parts.own.filter(|_| contents.instances.is_none());
        let poses = contents.instances.as_deref().unwrap_or(&[Transform::IDENTITY]);
        let is_deformed = self.rig().deformed.contains_key(&self.nodes[contents.order].0.0);
        for (instance, &transform) in (0..).zip(poses) {
            for (number, part) in parts.parts.iter().enumerate() {
                let mut entity = if own == Some(number) {
                    world.entity_mut(node)
                } else {
                    let part = Some(PartId { part: number as u32, instance });
                    let source = GltfSource { part, ..self.source(spawn, contents.order) };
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
fn decode(
    gltf: &Gltf,
    scene: Option<usize>,
    links: &[Link],
    notes: &mut Notes,
) -> Result<Decorations, GltfError> {
    let (file, mut kept) =
        (&gltf.file, gltf.content.lock().unwrap_or_else(PoisonError::into_inner));
    let content = match kept.clone() {
        Some(content) => content,
        None => Arc::new(Content::read(file.clone(), links)?),
    };
    let mut budget = content.catalog.admit(file, links, content.budget)?;
    let (mut decoded, mut contents) = (content.decoded(), Vec::new());
    for (order, &(index, _)) in links.iter().enumerate() {
        let (node, place) = (&file.tree.nodes[index], file.tree.place(index));
        decoded.add(&content, index, &mut budget)?;
        let [camera, light] = [
            (List::Cameras, "camera", &node.rest.0),
            (List::Lights, "light", node.extension(LIGHTS)),
        ]
        .map(|(list, key, owner)| {
            content.link(list, &owner[key], format_args!("the {key} of {place}"), notes)
        });
        if node.mesh.or(camera).or(light).is_some() {
            contents.push(NodeContent {
                order,
                camera: camera.and_then(|camera| content.cameras[camera]),
                light: light.and_then(|light| content.lights[light]),
                parts: node.mesh.map(|mesh| decoded.meshes[&mesh].clone()),
                instances: decoded.instances.get(&index).cloned(),
            });
        }
    }
    let rig = decoded.rig(&content, scene, links, &mut budget)?;
    notes.0.extend(decoded.notes.0.iter().chain(&rig.notes.0).cloned());
    drop(decoded);
    // Not before, so that a spawn that lacked a file looks for it again.
    *kept = Some(content.clone());
    Ok(Decorations { content, contents, rig, budget })
}

fn show_part(entity: &mut EntityWorldMut, part: &Part, content: &Content) {
    let material = content.material(part.material).clone();
    match &part.geometry {
        Geometry::Mesh(mesh) => entity.insert((Shape::Mesh(mesh.clone()), material)),
        Geometry::Strokes(strokes) => entity.insert((strokes.clone(), material)),
    };
}

fn add(node: &mut EntityWorldMut, component: Option<impl Component>) {
    if let Some(component) = component {
        node.insert(component);
    }
}
