//! Reads the entities that have a shape, strokes, a light, a use or levels of detail.

use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_ecs::system::SystemParam;
use bevy_orrery_ecs::{Unfiltered, Watched, changed, reader};
use bevy_orrery_propagate::internals::Moves;
use bevy_orrery_transform::{GlobalTransform, Poses, ReadPoses, Transform};

use super::Journal;
use crate::index::{Description, Item};
use crate::switch::Lod;
use crate::{InheritedVisibility, Light, Material, SceneError, SceneIndex, Shape, Strokes, Use};

pub(super) type IsItem =
    (Or<(With<Shape>, With<Strokes>, With<Light>, With<Use>, With<Lod>)>, Unfiltered);
type IsUnplaced = (Or<(Without<Transform>, Without<GlobalTransform>)>, IsItem);

#[derive(QueryData)]
struct Node {
    entity: Entity,
    has_transform: Has<Transform>,
    pose: Option<&'static GlobalTransform>,
    visibility: Option<&'static InheritedVisibility>,
    shape: Option<&'static Shape>,
    strokes: Option<&'static Strokes>,
    material: Option<&'static Material>,
    light: Option<&'static Light>,
    lod: Option<&'static Lod>,
    used: Option<Ref<'static, Use>>,
}

#[derive(SystemParam)]
pub(crate) struct Items<'w, 's> {
    nodes: Query<'w, 's, Node, IsItem>,
    /// No pass writes these, and no tick tells when they move.
    unplaced: Query<'w, 's, Entity, IsUnplaced>,
    lineages: Poses<'w, 's>,
    moves: Watched<'w, 's, GlobalTransform, (With<Transform>, IsItem)>,
    pass: Moves<'w, 's, Transform>,
    visibilities: Watched<'w, 's, InheritedVisibility, IsItem>,
    shapes: Watched<'w, 's, Shape, IsItem>,
    materials: Watched<'w, 's, Material, IsItem>,
    strokes: Watched<'w, 's, Strokes, IsItem>,
    lights: Watched<'w, 's, Light, IsItem>,
    lods: Watched<'w, 's, Lod, IsItem>,
    uses: Watched<'w, 's, Use, IsItem>,
    entities: &'w Entities,
}

impl Items<'_, '_> {
    pub(super) fn all(&self, journal: &mut Journal) -> Vec<Entity> {
        journal.unplaced = self.unplaced.iter().collect();
        in_order(self.nodes.iter().map(|node| node.entity).collect())
    }

    /// The entities whose item may differ in more than its pose.
    pub(super) fn edited(&self, journal: &mut Journal) -> Vec<Entity> {
        fn entities<C: Component>(query: &Watched<C, IsItem>) -> impl Iterator<Item = Entity> {
            changed(query).into_iter().map(|(entity, _)| entity)
        }
        // One that has its transforms back may have the very pose that it had, and so no new tick.
        let mut edited = std::mem::replace(&mut journal.unplaced, self.unplaced.iter().collect());
        edited.retain(|&entity| self.entities.contains(entity));
        edited.extend(&journal.unplaced);
        edited.extend(journal.removals(self.entities));
        edited.extend(entities(&self.visibilities));
        edited.extend(entities(&self.shapes));
        edited.extend(entities(&self.materials));
        edited.extend(entities(&self.strokes));
        edited.extend(entities(&self.lights));
        edited.extend(entities(&self.lods));
        edited.extend(entities(&self.uses));
        in_order(edited)
    }

    /// Makes the items of `edited` what the world says. Returns whether a subtree lost its last use.
    pub(super) fn describe(
        &self,
        index: &mut SceneIndex,
        edited: &[Entity],
        commands: &mut Commands,
    ) -> bool {
        // All that ends does so first, so that a use that is going makes no cycle.
        let mut lost_last_use = false;
        let mut present = Vec::with_capacity(edited.len());
        for &entity in edited {
            let node = self.nodes.get(entity).ok().map(|node| (self.description(&node), node));
            lost_last_use |= index.retract(entity, node.as_ref().map(|(now, _)| now));
            present.extend(node);
        }
        // Of the uses that close a cycle, the newest comes last and is refused.
        for is_last in [false, true] {
            let is_new_use = |node: &NodeItem| node.used.as_ref().is_some_and(Ref::is_changed);
            for (now, node) in present.iter().filter(|(_, node)| is_new_use(node) == is_last) {
                let extras = (node.strokes, node.light, node.lod);
                let item = Item::new(node.shape, node.material, extras);
                if !index.assert(node.entity, now, item) {
                    log::warn!("{}", SceneError::UseCycle(node.entity));
                    commands.entity(node.entity).try_remove::<Use>();
                }
            }
        }
        lost_last_use
    }

    fn description(&self, node: &NodeItem) -> Description {
        let pose = match node.has_transform {
            true => node.pose.copied(),
            false => self.lineages.current_global_transform(node.entity).ok(),
        };
        let is_shown = node.visibility.is_some_and(InheritedVisibility::get);
        Description {
            scope: node.visibility.and_then(|visibility| visibility.scope),
            target: node.used.as_deref().map(Use::root),
            pose: pose.filter(|_| is_shown).map(|pose| pose.affine()),
            level: node.visibility.and_then(|visibility| visibility.level),
            overrides_materials: node.material.is_some()
                && node.shape.is_none()
                && node.strokes.is_none(),
        }
    }

    pub(super) fn follow_moves(&self, index: &mut SceneIndex) {
        let moved = self.pass.up_to(&self.moves, index.most_single_moves());
        if moved.len() <= index.most_single_moves() {
            index.move_some(&moved);
        } else if let Some(pose_of) = reader(&self.moves, self.entities) {
            index.move_all(pose_of);
        } else {
            index.move_all(|entity| Some(self.moves.get(entity).ok()?.1.into_inner()));
        }
    }
}

/// Each once, in an order that does not depend on the world's tables.
fn in_order(mut entities: Vec<Entity>) -> Vec<Entity> {
    entities.sort_by_key(|entity| entity.index_u32());
    entities.dedup();
    entities
}
