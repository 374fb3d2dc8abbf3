//! The boxes of the subtrees that have been asked for. Others cost nothing.

use std::sync::PoisonError;

use bevy_ecs::entity::{Entity, EntityHashMap};
use bevy_ecs::hierarchy::ChildOf;

use super::SceneIndex;
use crate::aabb::{may_shrink, merge};
use crate::{Aabb, NodePath, ReadScene, SceneError};

struct Entry {
    parent: Option<Entity>,
    bounds: Option<Aabb>,
}

/// A box for each of some entities. Whatever is below one of them has an entry too.
#[derive(Default)]
pub(super) struct Subtrees(EntityHashMap<Entry>);

impl Subtrees {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Forgets the boxes of `entity` and its ancestors.
    pub fn forget(&mut self, entity: Entity) {
        let mut next = Some(entity);
        while let Some(entry) = next.and_then(|entity| self.0.remove(&entity)) {
            next = entry.parent;
        }
    }

    /// Mends the boxes above an item whose own has changed, for as long as they only grow.
    #[inline]
    pub fn item_changed(&mut self, entity: Entity, [mut old, mut new]: [Option<Aabb>; 2]) {
        let mut next = Some(entity).filter(|_| !self.0.is_empty());
        while let Some((entity, entry)) =
            next.and_then(|entity| Some((entity, self.0.get_mut(&entity)?)))
        {
            if may_shrink(entry.bounds, old, new) {
                return self.forget(entity);
            }
            (old, new) = (entry.bounds, merge(entry.bounds, new));
            (entry.bounds, next) = (new, entry.parent.filter(|_| old != new));
        }
    }
}

impl SceneIndex {
    /// A box in `space` around the shapes of `top` and all below it. `None` for `space` is the
    /// world's. It may be larger than the least box, which [`ReadScene::exact_bounds_of`] gives.
    ///
    /// `scene` is the `World` or the system parameter [`Scene`](crate::Scene). The first call walks
    /// the subtree; later ones walk only what may have shrunk.
    pub fn bounds_of(
        &self,
        scene: &impl ReadScene,
        top: impl Into<NodePath>,
        space: Option<&NodePath>,
    ) -> Result<Option<Aabb>, SceneError> {
        let top = top.into();
        scene.occurrence_conversion(Some(&top), None)?;
        let frame = top.uses().split_last().map(|(&last, outer)| NodePath::new(outer, last));
        let space_from_scope = scene.occurrence_conversion(frame.as_ref(), space)?.affine();
        if !top.uses().iter().all(|&step| self.item(step).is_some_and(|(_, item)| item.visible)) {
            return Ok(None);
        }
        let known = &mut self.subtrees.lock().unwrap_or_else(PoisonError::into_inner).0;
        let (mut walk, mut met) = (scene.depth_first(top.node())?, Vec::new());
        while let Some(entity) = walk.next() {
            let parent = scene.relations(entity).and_then(|(link, ..)| link).map(ChildOf::parent);
            let entry = known.entry(entity).and_modify(|_| walk.skip_children());
            let own =
                || Entry { parent, bounds: self.item(entity).and_then(|(_, item)| item.bounds) };
            entry.or_insert_with(own).parent = parent;
            met.push((entity, parent));
        }
        for &(entity, parent) in met[1..].iter().rev() {
            let bounds = known[&entity].bounds;
            if let Some(above) = parent.and_then(|parent| known.get_mut(&parent)) {
                above.bounds = merge(above.bounds, bounds);
            }
        }
        Ok(known[&top.node()].bounds.and_then(|bounds| bounds.transformed_by(&space_from_scope)))
    }
}
