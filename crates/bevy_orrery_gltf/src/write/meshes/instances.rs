//! Finds the children that can be a node's primitives and instances again.

use std::collections::BTreeMap;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_orrery_scene::{Attribute, Camera, Light, Shape, SharedRoot, Use, Visibility};
use bevy_orrery_transform::worlds::{AttachedTo, Rider};
use bevy_orrery_transform::{PoseModifiers, ReadPoses, Transform, Transform64, WorldNodes};
use glam::{Vec3, Vec4};
use indexmap::IndexMap;
use serde_json::Value;

use super::MeshWriter;
use super::pieces::Piece;
use super::{Base, drawn};
use crate::origin::PartId;
use crate::read::INSTANCE_POSE;
use crate::schema::{INSTANCING, Node};
use crate::write::copies::Tie;
use crate::write::nodes::deformed::deform_alike;
use crate::write::nodes::present::is_turned_off;
use crate::{Extras, GltfSource, MeshLabel, json};

/// The children that were one instance in the file, and still have one pose.
struct Instance {
    number: usize,
    pose: Transform,
    pieces: Vec<Piece>,
    entities: Vec<Entity>,
}

/// Which part of a node's mesh `child` is, if it has gained nothing that needs a node of its own.
fn plain_part(child: EntityRef, owner: &GltfSource) -> Option<PartId> {
    let source = child.get::<GltfSource>()?;
    let is_plain = (source.spawn.serial, source.node) == (owner.spawn.serial, owner.node)
        && child.get::<Children>().is_none_or(|children| children.is_empty())
        && child.get() != Some(&Visibility::Hidden)
        && child.get::<Shape>().is_none_or(|shape| matches!(shape, Shape::Mesh(_)))
        && drawn(child).count() == 1
        && PoseModifiers::of(child) == PoseModifiers::NONE
        && !(child.contains::<AttachedTo>()
            || child.contains::<Rider>()
            || child.contains::<Transform64>())
        && !(child.contains::<Name>()
            || child.contains::<Extras>()
            || child.contains::<MeshLabel>())
        && !(child.contains::<Camera>() || child.contains::<Light>())
        && !(child.contains::<Use>() || child.contains::<SharedRoot>());
    source.part.filter(|_| is_plain)
}

impl<'w> MeshWriter<'_, 'w> {
    /// The pieces of the children that become `node`'s mesh. Those are added to `folded`.
    pub fn fold(
        &mut self,
        entity: EntityRef<'w>,
        material_node: EntityRef<'w>,
        base: &Base,
        is_instanced: bool,
        node: &mut Node,
        folded: &mut EntityHashSet,
    ) -> Result<Vec<Piece>, String> {
        let mut instances = self.instances_below(entity, material_node, base, is_instanced)?;
        // All instances show one mesh. Those that differ from the most become nodes.
        let mut votes = BTreeMap::<&[Piece], usize>::new();
        instances.iter().for_each(|instance| *votes.entry(&instance.pieces).or_default() += 1);
        let winner = votes.into_iter().rev().max_by_key(|&(pieces, votes)| (votes, pieces.len()));
        let pieces = winner.map_or(Vec::new(), |(pieces, _)| pieces.to_vec());
        instances.retain(|instance| instance.pieces == pieces);
        folded.extend(instances.iter().flat_map(|instance| &instance.entities));
        if is_instanced && !instances.is_empty() {
            self.write_instances(base, &instances, node);
        }
        Ok(pieces)
    }

    fn instances_below(
        &mut self,
        entity: EntityRef<'w>,
        material_node: EntityRef<'w>,
        base: &Base,
        is_instanced: bool,
    ) -> Result<Vec<Instance>, String> {
        let (Some(owner), Some(children)) = (entity.get(), entity.get::<Children>()) else {
            return Ok(Vec::new());
        };
        let (world, mut instances) = (self.world, IndexMap::new());
        for child in children.iter().filter_map(|child| world.get_entity(child).ok()) {
            let Some(PartId { part, instance }) = plain_part(child, owner) else { continue };
            if self.bindings.is_named(child.id())
                || is_turned_off(world, child)
                || !deform_alike(world, [entity, child])
            {
                continue;
            }
            let (part, pose) =
                (part as usize, world.poses().authored_transform(child.id()).unwrap_or_default());
            let can_stay =
                if is_instanced { pose.is_finite() } else { pose == Transform::IDENTITY };
            let Some((geometry, size)) = drawn(child).next() else { continue };
            if !(can_stay && base.fits(&geometry, Some(part))) {
                continue;
            }
            let material_node =
                if material_node.id() == entity.id() { child } else { material_node };
            let piece = self.piece(material_node, &geometry, size, Some((base, part)))?;
            let bits = is_instanced.then(|| {
                [pose.translation.extend(0.0), pose.rotation.into(), pose.scale.extend(0.0)]
                    .map(|part| part.to_array().map(f32::to_bits))
            });
            let number = instance as usize;
            let new = || Instance { number, pose, pieces: Vec::new(), entities: Vec::new() };
            let instance = instances.entry((number, bits)).or_insert_with(new);
            instance.pieces.push(piece);
            instance.entities.push(child.id());
        }
        let mut instances: Vec<_> = instances.into_values().collect();
        instances.sort_by_key(|instance| instance.number);
        instances.iter_mut().for_each(|instance| instance.pieces.sort_unstable());
        Ok(instances)
    }

    /// Gives `node` new accessors for its instances, unless those are as in the file.
    fn write_instances(&mut self, base: &Base, instances: &[Instance], node: &mut Node) {
        let source = &self.sources[base.tie.source];
        let in_file = &source.instances[&base.tie.node];
        if instances.iter().map(|it| (it.number, it.pose)).eq(in_file.iter().copied().enumerate()) {
            return;
        }
        let poses = || instances.iter().map(|instance| instance.pose);
        let vectors = |part: fn(Transform) -> Vec3| {
            Attribute::new(&poses().map(|pose| part(pose).to_array()).collect::<Vec<_>>())
        };
        let unit = |pose: Transform| Vec4::from(pose.rotation).normalize_or(Vec4::W).to_array();
        let rotations = Attribute::new(&poses().map(unit).collect::<Vec<_>>());
        let placing = [vectors(|pose| pose.translation), rotations, vectors(|pose| pose.scale)];
        let mut attributes: BTreeMap<_, _> =
            INSTANCE_POSE.map(|it| it.0.to_owned()).into_iter().zip(placing).collect();

        attributes.extend(self.own_attributes(base.tie, instances.iter().map(|it| it.number)));
        self.set_instancing(node, attributes);
    }

    /// Gives a node that was one of the instances of `tie` the attributes that that had besides its pose.
    pub fn keep_instance_attributes(&mut self, tie: Tie, number: usize, node: &mut Node) {
        if self.sources[tie.source].instances.contains_key(&tie.node) {
            let attributes = self.own_attributes(tie, std::iter::once(number));
            self.set_instancing(node, attributes);
        }
    }

    /// The attributes of these instances, but for their poses.
    fn own_attributes(
        &mut self,
        tie: Tie,
        numbers: impl ExactSizeIterator<Item = usize> + Clone,
    ) -> BTreeMap<String, Attribute> {
        let (source, mut attributes) = (&self.sources[tie.source], BTreeMap::new());
        let (tree, in_file) = (&source.content.file.tree, &source.instances[&tie.node]);
        let old = tree.nodes[tie.node].extension(INSTANCING)["attributes"].as_object();
        for (name, accessor) in old.into_iter().flatten() {
            if INSTANCE_POSE.iter().any(|it| it.0 == name) {
                continue;
            }
            let values = json::as_index(accessor).and_then(|index| source.content.elements(index));
            match values.filter(|values| values.len() == in_file.len()) {
                Some(all) => _ = attributes.insert(name.clone(), all.gather(numbers.clone())),
                None => self
                    .draft
                    .lose(tree.place(tie.node), format_args!("its {name:?} cannot be read")),
            }
        }
        attributes
    }

    fn set_instancing(&mut self, node: &mut Node, attributes: BTreeMap<String, Attribute>) {
        if attributes.is_empty() {
            return;
        }
        let accessor = |(name, values)| (name, self.draft.push_accessor(&values, None, false));
        let attributes: Value = attributes.into_iter().map(accessor).collect();
        json::set(&mut node.rest.0, &["extensions", INSTANCING, "attributes"], Some(attributes));
    }
}
