//! The boxes of the subtrees that have been asked for. Others cost nothing.

use std::sync::PoisonError;

use bevy_ecs::entity::{Entity, EntityHashMap, EntityHashSet};
use bevy_ecs::hierarchy::ChildOf;

use super::SceneIndex;
use crate::aabb::{may_shrink, merge};
use crate::graph::unshared_children;
use crate::{Aabb, NodePath, ReadScene, SceneError};

struct Entry {
    parent: Option<Entity>,
    bounds: Option<Aabb>,
}

/// A box for each of some entities. Whatever is below one of them has an entry too.
#[derive(Default)]
pub(crate) struct Subtrees {
    entries: EntityHashMap<Entry>,
    /// Entities whose box holds a child that a read has since met below another.
    bereft: EntityHashSet,
}

impl Subtrees {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Forgets the boxes of `entity` and its ancestors.
    pub fn forget(&mut self, entity: Entity) {
        let mut next = Some(entity);
        while let Some(entry) = next.and_then(|entity| self.entries.remove(&entity)) {
            next = entry.parent;
        }
    }

    /// Forgets the boxes that reads since the last update have shown to be too large.
    pub fn forget_bereft(&mut self) {
        std::mem::take(&mut self.bereft).into_iter().for_each(|entity| self.forget(entity));
    }

    /// Mends the boxes above an item whose own has changed, for as long as they only grow.
    #[inline]
    pub(super) fn item_changed(&mut self, entity: Entity, [mut old, mut new]: [Option<Aabb>; 2]) {
        let mut next = Some(entity);
        while let Some((entity, entry)) =
            next.and_then(|entity| Some((entity, self.entries.get_mut(&entity)?)))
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
    /// A box in `space` around the geometry of `top` and all below it. `None` for `space` is the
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
        let is_shown = |user| self.find(user).is_some_and(|(leaves, key)| leaves.item(key).visible);
        if !top.uses().iter().copied().all(is_shown) {
            return Ok(None);
        }
        let Subtrees { entries, bereft } =
            &mut *self.subtrees.lock().unwrap_or_else(PoisonError::into_inner);
        let link = scene.relations(top.node()).and_then(|(link, ..)| link);
        let above =
            link.map(ChildOf::parent).filter(|_| scene.facts(top.node()).shared_root.is_none());
        // Each entity after its parent, down to those whose box is known.
        let (mut met, mut next) = (vec![(top.node(), above)], 0);
        while let Some(&(entity, parent)) = met.get(next) {
            next += 1;
            if let Some(entry) = entries.get_mut(&entity) {
                bereft.extend(
                    std::mem::replace(&mut entry.parent, parent).filter(|&old| Some(old) != parent),
                );
            } else {
                let bounds = self.find(entity).and_then(|(leaves, key)| leaves.bounds_of(key));
                entries.insert(entity, Entry { parent, bounds });
                met.extend(unshared_children(scene, entity).map(|child| (child, Some(entity))));
            }
        }
        for &(entity, parent) in met[1..].iter().rev() {
            let bounds = entries[&entity].bounds;
            if let Some(above) = parent.and_then(|parent| entries.get_mut(&parent)) {
                above.bounds = merge(above.bounds, bounds);
            }
        }
        Ok(entries[&top.node()].bounds.and_then(|bounds| bounds.transformed_by(&space_from_scope)))
    }
}
