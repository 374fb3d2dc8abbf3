//! Brings a stored scene into a world: on new entities, or in the place of those that it was stored from.

use bevy_ecs::entity::{EntityHashMap, EntityIndexSet};
use bevy_ecs::prelude::*;
use bevy_orrery_animation::internals::storing::{adopt_stored_bases, move_goals};

use super::columns::Columns;
use super::components::Ours;
use super::context::Successors;
use super::{Components, StoreError, StoredScene, newcomers};
use crate::prelude::*;

/// What [`StoredScene::spawn`] or [`StoredScene::restore`] made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Spawned {
    /// The entities at the top, in their order.
    pub roots: Vec<Entity>,
    /// The shared subtrees. One that nothing uses is despawned once its reference here is dropped.
    pub shared: Vec<Shared>,
    /// For the entity that each node had when it was stored, the one that it has now. A scene of version 1
    /// does not know the former.
    pub entities: EntityHashMap<Entity>,
}

impl<Extra: Components> StoredScene<Extra> {
    /// Adds the scene to `world`, on new entities. All copies that it spawns share their meshes and clips.
    ///
    /// It sets the stored `Origin` if the scene has the `FloatingOrigin`, or is a whole one and `world` has none.
    /// It sets the `ActiveCamera` unless another camera is active.
    ///
    /// A component that names a node of the scene names the new one. One that names another entity still
    /// does in the world that the scene was stored from. Elsewhere it gets `Entity::PLACEHOLDER`, and a
    /// relationship with that is left out.
    pub fn spawn(&self, world: &mut World) -> Spawned {
        let len = self.structure.len();
        let mut entities: Vec<_> = (0..len).map(|_| world.spawn_empty().id()).collect();
        // A visit meets roots in the order of their indices.
        entities.sort_unstable_by_key(|node| node.index_u32());
        entities.extend(self.context.outside(world, len));
        let shift =
            self.context.set_origin(world, self.components.0.contains_key("FloatingOrigin"));
        let linked = self.structure.link(world, &entities[..len], None);
        let spawned = self.fill(world, &entities, linked, shift, false);
        self.context.set_active_camera(world, &entities, false);
        spawned
    }

    /// Puts the world that the scene was stored from back as it was, as far as the scene reaches.
    ///
    /// Nodes that still exist keep their entities, and get their stored components and parents back. Nodes
    /// that have been despawned get new entities, which all stored kinds of component in the world then
    /// name. What has been spawned into the scene, or below the subtree, since it was stored is despawned. An
    /// older entity that has been moved there becomes a root. In any other world this is an error.
    ///
    /// ```
    /// # use bevy_ecs::prelude::*;
    /// # use bevy_orrery::prelude::*;
    /// let mut world = World::new();
    /// let chair = world.spawn(Transform::from_xyz(1.0, 0.0, 0.0)).id();
    /// let before = StoredScene::of_scene(&world)?;
    /// world.entity_mut(chair).translate(Vec3::Y, Space::World)?;
    /// before.restore(&mut world)?;
    /// assert_eq!(world.get(chair), Some(&Transform::from_xyz(1.0, 0.0, 0.0)));
    /// # Ok::<(), StoreError>(())
    /// ```
    pub fn restore(&self, world: &mut World) -> Result<Spawned, StoreError> {
        if !self.context.is_of(world) {
            return Err(StoreError::OtherWorld);
        }
        let (len, context) = (self.structure.len(), &self.context);
        let latest: Vec<_> =
            context.entities[..len].iter().map(|&it| Successors::latest(world, it)).collect();
        let outside = context.outside(world, len);
        let parent = context
            .parent
            .and_then(|(it, at)| Some((*outside.get((it as usize).checked_sub(len)?)?, at)));
        let parent = parent.filter(|it| world.get_entity(it.0).is_ok());
        let stored: EntityIndexSet = latest.iter().copied().collect();
        if let Some((parent, _)) = parent
            && world.ancestors(parent)?.any(|it| stored.contains(&it))
        {
            return Err(NodeError::WouldCycle { node: latest[0], parent }.into());
        }

        let (mut entities, successors) = self.respawn(world, &latest);
        let nodes: EntityIndexSet = entities.iter().copied().collect();
        entities.extend(outside);
        let shift = context.set_origin(
            world,
            context.is_whole || self.components.0.contains_key("FloatingOrigin"),
        );
        let newer = newcomers::sort_out(world, context, &nodes);
        let linked = self.structure.link(world, &entities[..len], parent);
        // Each but the tops has gone with its parent by its turn.
        newer.into_iter().for_each(|entity| _ = world.despawn_subtree(entity));
        self.structure.order(world, &nodes, parent);
        let spawned = self.fill(world, &entities, linked, shift, true);

        if !successors.is_empty() {
            context.reattach(world, &entities, |node| {
                latest.get(node as usize).is_some_and(|it| successors.contains_key(it))
            });
            redirect::<Extra>(world, &successors, &spawned.shared);
        }
        context.set_active_camera(world, &entities, true);
        Ok(spawned)
    }

    /// The entity of each node, which is new if the `latest` is despawned; and each such new one by the old.
    fn respawn(
        &self,
        world: &mut World,
        latest: &[Entity],
    ) -> (Vec<Entity>, EntityHashMap<Entity>) {
        let (mut entities, mut successors) = (latest.to_vec(), EntityHashMap::default());
        for (entity, &first) in entities.iter_mut().zip(&self.context.entities) {
            if world.get_entity(*entity).is_err() {
                let new = world.spawn_empty().id();
                world.get_resource_or_init::<Successors>().replace(first, new);
                successors.insert(std::mem::replace(entity, new), new);
            }
        }
        (entities, successors)
    }

    fn fill(
        &self,
        world: &mut World,
        entities: &[Entity],
        (roots, shared): (Vec<Entity>, Vec<Shared>),
        shift: DVec3,
        in_place: bool,
    ) -> Spawned {
        let len = self.structure.len();
        self.components.insert(world, entities, len, in_place);
        self.imports.insert(world, &entities[..len], in_place);
        for (player, _) in self.components.rows::<ClipPlayer>("Players") {
            adopt_stored_bases(world, entities[player as usize]);
        }
        for &node in entities[..len].iter().filter(|_| shift != DVec3::ZERO) {
            move_goals(world, node, shift, |_| true);
        }
        self.extra.insert(world, entities, len, in_place);
        Spawned {
            roots,
            shared,
            entities: self.context.ids().zip(entities[..len].iter().copied()).collect(),
        }
    }
}

/// Makes what names a despawned node name its successor.
fn redirect<Extra: Components>(
    world: &mut World,
    successors: &EntityHashMap<Entity>,
    shared: &[Shared],
) {
    Columns::<Ours>::redirect(world, successors);
    Columns::<Extra>::redirect(world, successors);
    let shared: EntityHashMap<_> = shared.iter().map(|it| (it.root(), it)).collect();
    let orphan =
        |it: EntityRef| Some((it.id(), *shared.get(successors.get(&it.get::<Use>()?.root())?)?));
    for (user, shared) in Vec::from_iter(world.iter_entities().filter_map(orphan)) {
        world.entity_mut(user).insert(Use::new(shared));
    }
    let new = |it: &Entity| *successors.get(it).unwrap_or(it);
    let path = |old: &NodePath| {
        NodePath::new(&Vec::from_iter(old.uses().iter().map(new)), new(&old.node()))
    };
    if let Some(mut camera) = world.get_resource_mut::<ActiveCamera>() {
        camera.0 = path(&camera.0);
    }
    if let Some(mut selection) = world.get_resource_mut::<Selection>() {
        std::mem::take(&mut *selection).iter().for_each(|old| _ = selection.insert(path(old)));
    }
}
