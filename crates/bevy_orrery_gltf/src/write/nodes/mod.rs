//! Gives each occurrence a node of the file.

mod cameras_and_lights;
pub mod deformed;
pub mod poses;
pub mod present;
mod records;

use std::collections::{HashMap, HashSet};

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_orrery_scene::{Occurrence, ReadScene, Visibility, Visit};
use bevy_orrery_transform::internals::pose::AuthoredPoses;
use bevy_orrery_transform::worlds::Origin;
use bevy_orrery_transform::{NodeError, ReadPoses, RestPose, WorldNodes};
use glam::{DAffine3, DVec3};

use super::copies::{Copies, Tie, is_home};
use super::draft::Draft;
use super::meshes::{MeshWriter, Written};
use super::sources::Source;
use super::survey::bindings::Bindings;
use crate::list::List;
use crate::schema::{Node, VISIBILITY};
use crate::{Extras, GltfError, GltfSource, json};
use deformed::Skinned;
use present::is_turned_off;

pub struct NodeWriter<'a, 'w> {
    world: &'w World,
    draft: &'a mut Draft,
    sources: &'a [Source],
    copies: &'a mut Copies,
    bindings: &'a mut Bindings,
    poses: AuthoredPoses<'w>,
    written: Written,
    skinned: Vec<Skinned<'w>>,
}

/// The authored pose of an occurrence.
#[derive(Clone, Copy, Default)]
struct Placement {
    /// `None` for the scene.
    entity: Option<Entity>,
    /// How many uses lead to it.
    uses: usize,
    /// From the world's zero, whatever the origin.
    world_from_subtree: DAffine3,
    subtree_from_node: DAffine3,
}

impl Placement {
    fn in_world(&self) -> DAffine3 {
        self.world_from_subtree * self.subtree_from_node
    }
}

/// An occurrence above the one in hand. The first stands for the scene.
#[derive(Default)]
struct Above {
    node: Option<usize>,
    placement: Placement,
    tie: Option<Tie>,
    /// Whether a clip moves it, or a node above it.
    is_animated: bool,
    /// The children that have become its mesh.
    folded: EntityHashSet,
    /// The copy of its last child that is a clone.
    last_clone: Option<usize>,
}

impl<'a, 'w> NodeWriter<'a, 'w> {
    pub fn new(
        world: &'w World,
        draft: &'a mut Draft,
        sources: &'a [Source],
        copies: &'a mut Copies,
        bindings: &'a mut Bindings,
        sizes: HashMap<u64, HashSet<[u32; 3]>>,
    ) -> Self {
        let (poses, written) = (AuthoredPoses::new(world), Written::new(sources, sizes));
        Self { world, draft, sources, copies, bindings, poses, written, skinned: Vec::new() }
    }

    /// Returns the nodes that are to have a skin.
    pub fn write(mut self, visit: Visit<'w, World>) -> Result<Vec<Skinned<'w>>, GltfError> {
        // For each imported root: when it was imported, and its position among the roots.
        let (mut line, mut imported) = (vec![Above::default()], Vec::new());
        for occurrence in visit {
            let occurrence = occurrence?;
            let (entity, depth) = (self.world.entity(occurrence.path.node()), occurrence.depth);
            line.truncate(depth + 1);
            if line[depth].folded.contains(&entity.id()) {
                continue;
            }
            if let Some(source) = entity.get::<GltfSource>().filter(|_| depth == 0) {
                imported.push(((source.spawn.serial, source.order), self.draft.roots.len()));
            }
            self.note_losses(entity, line[depth].is_animated);
            let placed = self.place(&occurrence, &line[depth].placement)?;
            match self.add(entity, &occurrence, placed, &mut line[depth]) {
                Ok(added) => line.push(added),
                Err(problem) => {
                    let node = self.world.format_path(occurrence.path)?;
                    return Err(GltfError::Unexportable { node, problem });
                }
            }
        }
        let roots = &mut self.draft.roots;
        let mut sorted: Vec<_> = imported.iter().map(|&(key, at)| (key, roots[at])).collect();
        sorted.sort_by_key(|&(key, _)| key);
        imported.iter().zip(sorted).for_each(|(&(_, at), (_, root))| roots[at] = root);
        self.add_unspawned_nodes();
        Ok(self.skinned)
    }

    /// The pose of an occurrence, and whether that is the one `above` times its own `Transform` and shear.
    fn place(
        &mut self,
        at: &Occurrence,
        above: &Placement,
    ) -> Result<(Placement, bool), NodeError> {
        let (entity, uses) = (at.path.node(), at.path.uses());
        let (mut world_from_subtree, mut parent) = (above.world_from_subtree, None);
        match above.entity {
            Some(it) if above.uses == uses.len() => parent = Some((it, above.subtree_from_node)),
            Some(_) => world_from_subtree = above.in_world(),
            None => {
                let origin = self.world.get_resource().map_or(DVec3::ZERO, Origin::position);
                let is_shared = self
                    .world
                    .shared_root_of(*uses.first().unwrap_or(&entity))
                    .is_ok_and(|it| it.is_some());
                world_from_subtree.translation = if is_shared { DVec3::ZERO } else { origin };
                for &user in uses {
                    world_from_subtree *= self.poses.pose(user, None)?.0;
                }
            }
        }
        let (subtree_from_node, follows) = self.poses.pose(entity, parent)?;
        let placement = Placement {
            entity: Some(entity),
            uses: uses.len(),
            world_from_subtree,
            subtree_from_node,
        };
        Ok((
            placement,
            follows && (above.entity.is_some() || world_from_subtree == DAffine3::IDENTITY),
        ))
    }

    fn add(
        &mut self,
        entity: EntityRef<'w>,
        at: &Occurrence,
        (placement, follows): (Placement, bool),
        above: &mut Above,
    ) -> Result<Above, String> {
        let tie =
            self.copies.tie(self.sources, entity, at.path.uses(), above.tie, &mut above.last_clone);
        let own = tie.filter(|tie| tie.part.is_none());
        let mut node =
            own.map_or_else(Node::default, |own| self.sources[own.source].node(own.node));

        if let Some(own) = own.filter(|own| !is_home(self.sources, own.copy)) {
            self.sources[own.source].strip_from_copy(&mut node.rest.0, self.draft);
        }
        let mut parent = above.node;
        let is_animated = self.bindings.is_moved(entity.id())
            || own.is_some_and(|it| self.sources[it.source].channels.moves(it.node));
        let authored = RestPose {
            transform: self.world.poses().authored_transform(entity.id()).unwrap_or_default(),
            shear: entity.get().copied().unwrap_or_default(),
        };
        let exact = (!follows)
            .then(|| poses::seen_from(&placement.in_world(), &above.placement.in_world()));
        // In glTF an animated node has no matrix.
        let may_keep =
            own.is_some() && !(node.matrix.is_some() && self.bindings.is_moved(entity.id()));
        for outer in poses::write(&mut node, authored, exact.flatten(), may_keep, is_animated)? {
            parent = Some(self.draft.push_node(outer, parent, None));
        }

        node.name = entity.get::<Name>().map(Name::to_string);
        node.extras = entity.get::<Extras>().map(|extras| extras.as_json().into());
        let is_hidden = entity.get() == Some(&Visibility::Hidden)
            || at.depth > 0 && is_turned_off(self.world, entity);
        if is_hidden != node.is_hidden() {
            let visible = Some((!is_hidden).into());
            json::set(&mut node.rest.0, &["extensions", VISIBILITY, "visible"], visible);
        }
        self.add_camera_and_light(entity, own, &mut node)?;
        let Self { world, sources, draft, bindings, written, .. } = self;
        let mut meshes = MeshWriter { world, draft, sources, bindings, written };
        let shown = meshes.show(entity, world.entity(at.material_node), tie, &mut node)?;

        let slot = own.filter(|own| is_home(self.sources, own.copy));
        let slot = slot.map(|own| self.sources[own.source].offsets[List::Nodes] + own.node);
        let index = self.draft.push_node(node, parent, slot);
        self.bindings.place(&at.path, index);
        self.deform(index, &at.path, tie, shown.folded.iter().copied())?;
        for child in shown.children {
            let child = self.draft.push_node(child, Some(index), None);
            self.deform(child, &at.path, None, std::iter::empty())?;
        }
        if let Some(tie) = tie {
            self.note_clips(&at.path, tie);
            self.note_weights(&at.path, tie);
            self.record(tie, index, parent, shown.is_rigged);
        }
        Ok(Above {
            node: Some(index),
            placement,
            tie,
            is_animated: is_animated || above.is_animated,
            folded: shown.folded,
            last_clone: None,
        })
    }
}
