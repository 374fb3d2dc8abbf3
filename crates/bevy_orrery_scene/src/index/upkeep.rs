//! Brings the index up to date with what changed.

use std::collections::BTreeSet;
use std::sync::PoisonError;

use bevy_ecs::change_detection::{ContiguousRef, Tick};
use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_orrery_transform::internals::Unfiltered;
use bevy_orrery_transform::{GlobalTransform, HierarchyCommands};

use super::scope::{Item, Scope};
use super::subtrees::Subtrees;
use super::{Home, SCENE, SceneIndex, ScopeId};
use crate::aabb::merge;
use crate::{InheritedVisibility, Light, Material, Selection, Shape, SharedRoot, Use};

const MOVES_AT_ONCE: usize = 128;

type IsItem = (Or<(With<Shape>, With<Use>)>, Unfiltered);
type Watched<'w, 's, C, F = IsItem> = Query<'w, 's, (Entity, Ref<'static, C>), F>;
type Parts<'a> = (
    &'a GlobalTransform,
    &'a InheritedVisibility,
    Option<&'a Shape>,
    Option<&'a Material>,
    Option<&'a Use>,
);

#[derive(SystemParam)]
pub(crate) struct Items<'w, 's> {
    all: Query<'w, 's, (Entity, Parts<'static>), IsItem>,
    poses: Watched<'w, 's, GlobalTransform>,
    visibilities: Watched<'w, 's, InheritedVisibility>,
    shapes: Watched<'w, 's, Shape>,
    materials: Watched<'w, 's, Material>,
    uses: Watched<'w, 's, Use>,
}

#[derive(SystemParam)]
pub(crate) struct Others<'w, 's> {
    lights: Query<
        'w,
        's,
        (Entity, &'static Light, &'static GlobalTransform, &'static InheritedVisibility),
        Unfiltered,
    >,
    roots: Query<'w, 's, (Entity, &'static SharedRoot), Unfiltered>,
    links: Watched<'w, 's, ChildOf, Unfiltered>,
    unlinked: RemovedComponents<'w, 's, ChildOf>,
    unplaced: RemovedComponents<'w, 's, GlobalTransform>,
    entities: &'w Entities,
}

pub(crate) fn upkeep(
    mut index: ResMut<SceneIndex>,
    selection: Option<ResMut<Selection>>,
    items: Items,
    mut others: Others,
    mut commands: Commands,
) {
    let index = &mut *index;
    index.forget_relinked(&mut others);

    // All leave before any comes back, so that a use that is going makes no cycle.
    let mut edited: Vec<_> = index.removals.drain().collect();
    let mut moved = Vec::new();
    if std::mem::replace(&mut index.filled, true) {
        changed(&items.poses, |entity, pose| moved.push((entity, pose)));
        edited
            .extend(moved.iter().map(|&(entity, _)| entity).filter(|&it| index.home(it).is_none()));
        edited.extend(others.unplaced.read());
        changed(&items.visibilities, |entity, _| edited.push(entity));
        changed(&items.shapes, |entity, _| edited.push(entity));
        changed(&items.materials, |entity, _| edited.push(entity));
        changed(&items.uses, |entity, _| edited.push(entity));
    } else {
        edited.extend(items.all.iter().map(|(entity, _)| entity));
    }
    // Of the uses that close a cycle, the newest comes last and is refused.
    edited.sort_by_cached_key(|&entity| {
        (items.uses.get(entity).is_ok_and(|(_, used)| used.is_changed()), entity.index_u32())
    });
    edited.dedup();
    edited.iter().for_each(|&entity| index.remove(entity));
    for (entity, parts) in items.all.iter_many(&edited).flatten() {
        if !index.add(entity, parts) {
            log::warn!("{}", crate::SceneError::UseCycle(entity));
            commands.entity(entity).try_remove::<Use>();
        }
    }
    moved.chunks(MOVES_AT_ONCE).for_each(|moved| index.move_items(moved));
    index.settle();

    index.lights.clear();
    for (entity, &light, pose, visibility) in others.lights.iter().filter(|(.., shown)| shown.get())
    {
        let scope = index.scope_of(visibility.scope);
        index.lights.push((entity, scope, light, pose.affine()));
    }
    for (root, marker) in &others.roots {
        if !marker.is_referenced()
            && index.shared.get(&root).is_none_or(|&id| index.scopes[id].users.is_empty())
        {
            commands.despawn_subtree(root);
        }
    }
    let is_alive = |path: &crate::NodePath| {
        path.entities().iter().all(|&step| others.entities.contains_spawned(step))
    };
    if let Some(mut selection) = selection.filter(|selection| !selection.iter().all(is_alive)) {
        selection.0.retain(is_alive);
    }
}

/// Calls `each` for the rows that changed. A `Changed` filter takes several times as long.
fn changed<'a, C: Component, F: bevy_ecs::query::ArchetypeFilter>(
    query: &'a Watched<C, F>,
    mut each: impl FnMut(Entity, &'a C),
) {
    let Ok(tables) = query.contiguous_iter() else {
        // A disabling component in a sparse set rules out whole tables.
        return query
            .iter()
            .filter(|(_, value)| value.is_changed())
            .for_each(|(entity, value)| each(entity, value.into_inner()));
    };
    for (entities, column) in tables {
        let first = column.last_run_tick().get().wrapping_add(1);
        let len = column.this_run_tick().get().wrapping_sub(column.last_run_tick().get());
        let is_new = |tick: &Tick| tick.get().wrapping_sub(first) < len;
        let (values, ticks) = ContiguousRef::split(column);
        if ticks.summary_tick_is_changed() == Some(false) {
            continue;
        }
        for (chunk, ticks) in ticks.changed().chunks(32).enumerate() {
            let bit = |(row, tick)| u32::from(is_new(tick)) << row;
            let mut rows = ticks.iter().enumerate().map(bit).fold(0, |rows, bit| rows | bit);
            while rows != 0 {
                let row = chunk * 32 + rows.trailing_zeros() as usize;
                each(entities[row], &values[row]);
                rows &= rows - 1;
            }
        }
    }
}

impl SceneIndex {
    fn subtrees(&mut self) -> &mut Subtrees {
        self.subtrees.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn forget_relinked(&mut self, Others { links, unlinked, entities, .. }: &mut Others) {
        let subtrees = self.subtrees();
        let missed =
            unlinked.messages().is_some_and(|all| unlinked.reader().missed_messages(all) > 0);
        if missed || subtrees.len() > 2 * entities.len() as usize {
            *subtrees = Subtrees::default();
        }
        if subtrees.len() == 0 {
            return unlinked.clear();
        }
        unlinked.read().for_each(|entity| subtrees.forget(entity));
        changed(links, |entity, link| {
            subtrees.forget(entity);
            subtrees.forget(link.parent());
        });
    }

    fn scope_of(&mut self, root: Option<Entity>) -> ScopeId {
        let Some(root) = root else { return SCENE };
        *self.shared.entry(root).or_insert_with(|| {
            self.free_scopes.pop().unwrap_or_else(|| {
                self.scopes.push(Scope::default());
                self.scopes.len() - 1
            })
        })
    }

    /// Changes the item of `entity`, if it has one, and all the boxes that depend on it.
    #[inline]
    fn edit(&mut self, entity: Entity, change: impl FnOnce(&mut Item)) {
        if let Some(Home { scope, key }) = self.home(entity) {
            let scope = &mut self.scopes[scope as usize];
            change(scope.item_mut(key));
            let boxes = scope.rebox(key);
            self.subtrees().item_changed(entity, boxes);
        }
    }

    fn move_items(&mut self, moved: &[(Entity, &GlobalTransform)]) {
        let homes = moved.iter().filter_map(|(entity, _)| self.home(*entity));
        homes.for_each(|Home { scope, key }| self.scopes[scope as usize].warm(key));
        for &(entity, pose) in moved {
            self.edit(entity, |item| item.pose = pose.affine());
        }
    }

    fn remove(&mut self, entity: Entity) {
        if self.item(entity).is_none() {
            return;
        }
        self.edit(entity, |item| item.own_bounds = None);
        let Some(Home { scope, key }) = self.homes[entity.index_u32() as usize].take() else {
            return;
        };
        let scope = &mut self.scopes[scope as usize];
        if let Some(target) = scope.remove(key).and_then(|item| item.target).map(|id| id as usize) {
            if let Some(1) = scope.targets.insert(target, scope.targets[&target] - 1) {
                scope.targets.remove(&target);
            }
            self.scopes[target].users.swap_remove(&entity);
        }
    }

    /// Returns false if the entity's use is refused.
    fn add(&mut self, entity: Entity, (pose, visibility, shape, material, used): Parts) -> bool {
        let scope = self.scope_of(visibility.scope);
        let wanted = used.map(|used| self.scope_of(Some(used.root())));
        let target = wanted.filter(|&target| !self.would_cycle(scope, target));
        if let Some(target) = target {
            *self.scopes[scope].targets.entry(target).or_default() += 1;
            self.scopes[target].users.insert(entity);
        }
        let key = self.scopes[scope].add(Item {
            pose: pose.affine(),
            own_bounds: None,
            bounds: None,
            entity,
            material: material.copied().unwrap_or_default(),
            shape: shape.cloned(),
            target: target.map(|id| id as u32),
            visible: visibility.get(),
        });
        let index = entity.index_u32() as usize;
        self.homes.resize(self.homes.len().max(index + 1), None);
        self.homes[index] = Some(Home { scope: scope as u32, key });
        self.measure(entity, target.and_then(|target| self.scopes[target].published));
        wanted == target
    }

    /// Gives an item its own box, from its shape and the box of what it uses.
    fn measure(&mut self, entity: Entity, used: Option<crate::Aabb>) {
        self.edit(entity, |item| {
            item.own_bounds =
                merge(item.shape.as_ref().map(Shape::bounds), used).filter(|_| item.visible);
        });
    }

    fn would_cycle(&self, scope: ScopeId, target: ScopeId) -> bool {
        if scope == SCENE || self.scopes[scope].targets.contains_key(&target) {
            return false;
        }
        if self.scopes[scope].users.is_empty() {
            return scope == target;
        }
        let (mut waiting, mut seen) = (vec![target], BTreeSet::from([target]));
        while let Some(next) = waiting.pop() {
            waiting.extend(self.scopes[next].targets.keys().filter(|&&id| seen.insert(id)));
        }
        seen.contains(&scope)
    }

    /// Settles each scope after those that it uses, and hands its box to its own uses.
    fn settle(&mut self) {
        let mut unsettled: Vec<_> =
            self.scopes.iter().map(|scope| scope.targets.values().sum::<usize>()).collect();
        let mut ready: Vec<_> = (0..self.scopes.len()).filter(|&id| unsettled[id] == 0).collect();
        let mut users_of: Vec<Vec<(ScopeId, usize)>> = vec![Vec::new(); self.scopes.len()];
        for (id, scope) in self.scopes.iter().enumerate() {
            scope.targets.iter().for_each(|(&target, &count)| users_of[target].push((id, count)));
        }
        while let Some(id) = ready.pop() {
            let scope = &mut self.scopes[id];
            scope.settle(|entity, key| {
                self.homes[entity.index_u32() as usize] = Some(Home { scope: id as u32, key });
            });
            let bounds = scope.bounds;
            if std::mem::replace(&mut scope.published, bounds) != bounds {
                let users = std::mem::take(&mut scope.users);
                users.iter().for_each(|&user| self.measure(user, bounds));
                self.scopes[id].users = users;
            }
            for &(user, count) in &users_of[id] {
                unsettled[user] -= count;
                ready.extend((unsettled[user] == 0).then_some(user));
            }
        }
        self.shared.retain(|_, &mut id| {
            let unused = self.scopes[id].is_unused();
            if unused {
                self.scopes[id] = Scope::default();
                self.free_scopes.push(id);
            }
            !unused
        });
    }
}
