//! Values that are handed down a hierarchy, each worked out once.

use bevy_ecs::entity::{Entity, EntityHashMap};
use smallvec::SmallVec;

use crate::NodeError;

/// The values found so far. `None` marks a climb that has not ended, or that failed.
pub(crate) struct Descent<V>(EntityHashMap<Option<V>>);

impl<V> Default for Descent<V> {
    fn default() -> Self {
        Self(EntityHashMap::default())
    }
}

impl<V: Copy> Descent<V> {
    /// Forgets all values, and keeps the memory.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The value of `entity`, or `top` if there is none.
    ///
    /// `read` gives an entity's own part and its parent, unless it does not exist. `then` gives its
    /// value from its parent's.
    pub fn value<Own>(
        &mut self,
        entity: Option<Entity>,
        top: V,
        mut read: impl FnMut(Entity) -> Option<(Own, Option<Entity>)>,
        then: impl Fn(V, &Own) -> Result<V, NodeError>,
    ) -> Result<V, NodeError> {
        let (mut climbed, mut next, mut value) = (SmallVec::<[_; 4]>::new(), entity, top);
        while let Some(entity) = next {
            if let Some(&known) = self.0.get(&entity) {
                value = known.ok_or(NodeError::Cycle(entity))?;
                break;
            }
            let Some((own, parent)) = read(entity) else { break };
            self.0.insert(entity, None);
            climbed.push((entity, own));
            next = parent;
        }
        for (entity, own) in climbed.iter().rev() {
            value = then(value, own)?;
            self.0.insert(*entity, Some(value));
        }
        Ok(value)
    }
}
