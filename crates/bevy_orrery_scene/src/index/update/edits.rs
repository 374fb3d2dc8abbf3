//! Adds, changes and removes items.

use bevy_ecs::entity::Entity;
use glam::Affine3A;

use crate::aabb::merge;
use crate::index::deformed::Deformed;
use crate::index::item::{Item, Slot};
use crate::index::{Home, Homes, SCENE, SceneIndex, Scope, ScopeId};
use crate::reachability::leads_to;
use crate::switch::Level;
use crate::{Aabb, Shape, Strokes};

/// Where an entity stands in the scene now.
pub(crate) struct Description {
    /// The root of the shared subtree that it is in, and of the one that it uses.
    pub scope: Option<Entity>,
    pub target: Option<Entity>,
    /// `None` if it is not shown.
    pub pose: Option<Affine3A>,
    pub level: Option<Level>,
    pub overrides_materials: bool,
}

impl SceneIndex {
    /// Takes away what no longer holds of the item at the index of `entity`: its use, or all of it.
    /// Returns whether a shared subtree lost its last use by that.
    pub(crate) fn retract(&mut self, entity: Entity, now: Option<&Description>) -> bool {
        let Some(home @ Home { scope, key }) = self.homes.get(entity) else { return false };
        let Scope { leaves, root, .. } = self.scope(scope);
        let (Some(holder), target) = (leaves.slot(key).entity, leaves.item(key).target) else {
            return false;
        };
        let stays = now.filter(|now| holder == entity && now.scope == *root);
        let ended = target.filter(|&id| stays.is_none_or(|now| now.target != self.scope(id).root));
        if let Some(target) = ended {
            let outer = self.edit_scope(scope);
            outer.leaves.end_use(key);
            outer.inner.remove(target);
            let inner = self.edit_scope(target);
            inner.outer.remove(scope);
            inner.users.swap_remove(&holder);
            self.nested_uses -= usize::from(scope != SCENE);
        }
        if stays.is_none() {
            self.place(holder, home, &Affine3A::IDENTITY, |slot| slot.own_bounds = Aabb::EMPTY);
            let scope = self.edit_scope(scope);
            scope.leaves.remove(key);
            scope.lit.swap_remove(&holder);
            self.homes.set(holder, Homes::NONE);
            self.deformations.remove(holder);
            self.items -= 1;
        }
        ended.is_some_and(|target| self.scope(target).users.is_empty())
    }

    /// Gives `entity` this item, after [`retract`](Self::retract). Returns false if its use is left
    /// out, because it would close a cycle.
    pub(crate) fn assert(&mut self, entity: Entity, now: &Description, item: Item) -> bool {
        let home @ Home { scope, key } = self.homes.get(entity).unwrap_or_else(|| {
            let scope = now.scope.map_or(SCENE, |root| self.scope_of(root));
            let home = Home { scope, key: self.edit_scope(scope).leaves.add(entity) };
            self.homes.set(entity, home);
            self.items += 1;
            home
        });
        let kept = self.scope(scope).leaves.item(key).target;
        let target = kept.or_else(|| self.link(entity, scope, now.target?));
        let (visible, &Description { level, overrides_materials, .. }) = (now.pose.is_some(), now);
        self.has_strokes |= item.strokes().is_some();
        let is_deformed = self.deformations.describe(entity, &item, now.pose);
        let item = Item { target, level, visible, overrides_materials, is_deformed, ..item };
        self.edit_scope(scope).leaves.set_item(key, item);
        self.measure(
            entity,
            home,
            &now.pose.unwrap_or_else(|| self.scope(scope).leaves.slot(key).pose()),
        );
        target.is_some() == now.target.is_some()
    }

    fn scope_of(&mut self, root: Entity) -> ScopeId {
        let id = *self.shared.entry(root).or_insert_with(|| {
            self.free_scopes.pop().unwrap_or_else(|| {
                self.scopes.push(Scope::default());
                self.scopes.len() as ScopeId - 1
            })
        });
        self.scopes[id as usize].root = Some(root);
        id
    }

    /// Makes `user`, in `scope`, a use of the subtree at `root`, unless that would close a cycle.
    fn link(&mut self, user: Entity, scope: ScopeId, root: Entity) -> Option<ScopeId> {
        let target = self.scope_of(root);
        let (down, up) = (|id| self.scope(id).inner.iter(), |id| self.scope(id).outer.iter());
        let is_known = scope == SCENE || self.scope(scope).inner.contains(target);
        if !is_known && leads_to([target, scope], down, up) {
            return None;
        }
        self.scopes[scope as usize].inner.add(target);
        self.scopes[target as usize].outer.add(scope);
        self.scopes[target as usize].users.insert(user);
        self.nested_uses += usize::from(scope != SCENE);
        Some(target)
    }

    /// Follows a change of what an item uses, or of how it is deformed.
    pub(in crate::index) fn measure_again(&mut self, entity: Entity) {
        if let Some(home) = self.homes.get(entity) {
            self.measure(entity, home, &self.node_pose(home));
        }
    }

    /// Gives an item its node's pose, and what follows from its shape and from the scope that it uses.
    fn measure(&mut self, entity: Entity, home: Home, pose: &Affine3A) {
        let item = self.scope(home.scope).leaves.item(home.key);
        let used = item.target.map(|id| self.scope(id).outline).unwrap_or_default();
        let deformed = self.deformations.of(entity, item);
        let posed =
            [deformed.and_then(Deformed::posed_mesh), deformed.and_then(Deformed::posed_strokes)];
        let at_rest = [item.shape.as_ref().map(Shape::bounds), item.strokes().map(Strokes::bounds)];
        // What is skinned lies in the space of the scope, and all else in the node's.
        let (mut own, mut skinned) = (used.bounds, None);
        for (posed, at_rest) in posed.into_iter().zip(at_rest) {
            match posed {
                Some(posed) if posed.deformation.is_skinned() => {
                    skinned = merge(skinned, posed.bounds)
                }
                _ => own = merge(own, posed.map_or(at_rest, |posed| posed.bounds)),
            }
        }
        let (pose, bounds) = match deformed.is_some_and(Deformed::is_skinned) {
            true => (&Affine3A::IDENTITY, merge(skinned, own.and_then(|it| it.transformed(pose)))),
            false => (pose, own),
        };
        let bounds = bounds.filter(|_| item.visible);
        let is_lit = item.visible && (item.light().is_some() || used.has_lights);
        self.place(entity, home, pose, |slot| slot.own_bounds = bounds.unwrap_or(Aabb::EMPTY));
        let lit = &mut self.edit_scope(home.scope).lit;
        _ = if is_lit { lit.insert(entity) } else { lit.swap_remove(&entity) };
    }

    /// Changes a slot and its pose, and the boxes of the subtrees that hold it.
    #[inline(always)]
    pub(in crate::index) fn place(
        &mut self,
        entity: Entity,
        Home { scope, key }: Home,
        pose: &Affine3A,
        change: impl FnOnce(&mut Slot),
    ) {
        let boxes = self.edit_scope(scope).leaves.place(key, pose, change);
        if self.subtrees().len() > 0 {
            self.subtrees().item_changed(entity, boxes.map(Aabb::filled));
        }
    }
}
