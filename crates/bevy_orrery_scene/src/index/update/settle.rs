//! Finishes an update: brings each edited scope's tree up to date, and hands its outline to its uses.

use bevy_ecs::entity::Entity;
use bevy_platform::collections::HashSet;

use crate::index::leaves::Registry;
use crate::index::scope::Outline;
use crate::index::{Home, Homes, SceneIndex, Scope, ScopeId};

impl SceneIndex {
    /// `parent_of` tells which items are likely to move together.
    pub(crate) fn settle(&mut self, parent_of: impl Fn(Entity) -> Option<Entity>) {
        for id in self.outermost_first().into_iter().rev() {
            let scope = &mut self.scopes[id as usize];
            if !std::mem::take(&mut scope.is_unsettled) {
                continue;
            }
            scope.leaves.settle(&mut Residents {
                scope: id,
                homes: &mut self.homes,
                parent_of: &parent_of,
            });
            let outline =
                Outline { bounds: scope.leaves.tree.bounds(), has_lights: !scope.lit.is_empty() };
            if std::mem::replace(&mut scope.outline, outline) != outline {
                self.measure_users(id);
            }
            self.free_if_unused(id);
        }
        self.unsettled.clear();
    }

    /// The unsettled scopes and all that lead to them, each before those that it uses.
    fn outermost_first(&self) -> Vec<ScopeId> {
        let mut waiting: Vec<_> = self.unsettled.iter().map(|&id| (id, false)).collect();
        let (mut order, mut seen) = (Vec::new(), HashSet::new());
        while let Some((id, are_outer_done)) = waiting.pop() {
            if are_outer_done {
                order.push(id);
            } else if seen.insert(id) {
                waiting.push((id, true));
                waiting.extend(self.scope(id).outer.iter().map(|outer| (outer, false)));
            }
        }
        order
    }

    fn measure_users(&mut self, id: ScopeId) {
        for at in 0..self.scope(id).users.len() {
            self.measure_again(self.scope(id).users[at]);
        }
    }

    fn free_if_unused(&mut self, id: ScopeId) {
        let scope = &mut self.scopes[id as usize];
        if let Some(root) = scope.root.filter(|_| scope.users.is_empty() && scope.leaves.is_empty())
        {
            *scope = Scope::default();
            self.shared.remove(&root);
            self.free_scopes.push(id);
        }
    }
}

struct Residents<'a, F> {
    scope: ScopeId,
    homes: &'a mut Homes,
    parent_of: F,
}

impl<F: Fn(Entity) -> Option<Entity>> Registry for Residents<'_, F> {
    fn parent_of(&self, entity: Entity) -> Option<Entity> {
        (self.parent_of)(entity)
    }

    fn rekey(&mut self, entity: Entity, key: u32) {
        self.homes.set(entity, Home { scope: self.scope, key });
    }
}
