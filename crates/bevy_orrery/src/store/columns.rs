//! The components of a stored scene: for each one's name, its nodes and their values.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::marker::PhantomData;

use bevy_ecs::entity::{EntityHashMap, EntityIndex, EntityIndexSet};
use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

use super::context::Successors;
use super::packing::Packing;
use super::parts::Part;
use super::{ComponentList, Components, StoreError};

/// Those of the components in `L` that some node has. The values of each are a `Vec`. An entity in one
/// has its number in the scene for an index.
pub(super) struct Columns<L>(pub ByName, PhantomData<fn() -> L>);

pub(super) type ByName = BTreeMap<&'static str, Column<Vec<u32>, Box<dyn Any + Send + Sync>>>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Column<Nodes, Values> {
    pub nodes: Nodes,
    pub values: Values,
}

/// The values of the column `name`, if they could be unpacked and are one for each of `len` nodes.
pub(super) fn fitted<V>(
    name: &str,
    len: usize,
    values: Result<Vec<V>, String>,
) -> Result<Vec<V>, String> {
    let values = values
        .and_then(|it| (it.len() == len).then_some(it).ok_or("they do not fit its nodes".into()));
    values.map_err(|problem| format!("the values of {name} are damaged: {problem}"))
}

/// Gives each entity in `value` what `map` makes of it.
fn map<T: Part>(value: &mut T::Value, map: impl FnMut(Entity) -> Entity) {
    struct Mapper<F>(F);
    impl<F: FnMut(Entity) -> Entity> EntityMapper for Mapper<F> {
        fn get_mapped(&mut self, source: Entity) -> Entity {
            self.0(source)
        }

        fn set_mapped(&mut self, _: Entity, _: Entity) {}
    }
    T::map_entities(value, &mut Mapper(map));
}

impl<L> Default for Columns<L> {
    fn default() -> Self {
        Self(ByName::new(), PhantomData)
    }
}

impl<L: Components> Columns<L> {
    /// Those of the first `len` of `entities`. Any other entity that they name is added to those.
    pub fn of(
        world: &World,
        entities: &mut EntityIndexSet,
        len: usize,
    ) -> Result<Self, StoreError> {
        let nodes = entities.iter().take(len).map(|&it| world.entity(it)).collect();
        let mut gather = Gather {
            world,
            nodes,
            entities,
            columns: ByName::new(),
            names: BTreeSet::new(),
            twice: None,
        };
        L::list(&mut gather);
        gather
            .twice
            .map_or(Ok(Self(gather.columns, PhantomData)), |name| Err(StoreError::SameName(name)))
    }

    /// The number of each node in the column `name`, with its value.
    pub fn rows<V: 'static>(&self, name: &str) -> impl Iterator<Item = (u32, &V)> + use<'_, V, L> {
        self.column(name).into_iter().flat_map(|(nodes, values)| nodes.iter().copied().zip(values))
    }

    pub fn column<V: 'static>(&self, name: &str) -> Option<(&[u32], &[V])> {
        let Column { nodes, values } = self.0.get(name)?;
        Some((nodes, values.downcast_ref::<Vec<V>>()?))
    }

    pub fn set<V: Send + Sync + 'static>(&mut self, name: &'static str, rows: Vec<(u32, V)>) {
        let (nodes, values): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        if !nodes.is_empty() {
            self.0.insert(name, Column { nodes, values: Box::new(values) });
        }
    }

    /// Gives the first `len` of `entities` their components. Those that are not stored are removed if
    /// it is done `in_place`.
    pub fn insert(&self, world: &mut World, entities: &[Entity], len: usize, in_place: bool) {
        L::list(&mut Insert { columns: self, world, entities, len, in_place });
    }

    /// Makes the listed components of all of `world` name the successors of despawned entities.
    pub fn redirect(world: &mut World, successors: &EntityHashMap<Entity>) {
        L::list(&mut Redirect { world, successors });
    }

    pub fn check(&self, len: usize) -> Result<(), String> {
        for (name, Column { nodes, .. }) in &self.0 {
            if let Some(node) = nodes.iter().find(|&&node| node as usize >= len) {
                return Err(format!("a {name} is on node {node}, but there are {len}"));
            }
            if !nodes.is_sorted_by(u32::lt) {
                return Err(format!("the nodes of {name} are out of order"));
            }
        }
        Ok(())
    }
}

struct Gather<'a> {
    world: &'a World,
    nodes: Vec<EntityRef<'a>>,
    entities: &'a mut EntityIndexSet,
    columns: ByName,
    names: BTreeSet<&'static str>,
    twice: Option<&'static str>,
}

/// The number of `entity`, which is added to `entities` unless it is there or is the placeholder. A despawned
/// one has a number too, since a restore may bring it back.
pub(super) fn number_of(
    world: &World,
    entities: &mut EntityIndexSet,
    entity: Entity,
) -> Option<u32> {
    (entity != Entity::PLACEHOLDER)
        .then(|| entities.insert_full(Successors::latest(world, entity)).0 as u32)
}

impl ComponentList for Gather<'_> {
    fn add_part<T: Part, P: Packing<T::Value>>(&mut self, name: &'static str) {
        let Self { world, nodes, entities, .. } = self;
        let mut read = T::reader(world);
        let row = |(number, &node): (u32, &EntityRef)| {
            let mut value = read(node)?;
            map::<T>(&mut value, |entity| {
                let index = number_of(world, entities, entity).and_then(EntityIndex::from_raw_u32);
                index.map_or(Entity::PLACEHOLDER, Entity::from_index)
            });
            Some((number, value))
        };
        let (nodes, values): (Vec<_>, Vec<_>) = (0..).zip(&*nodes).filter_map(row).unzip();
        if !nodes.is_empty() {
            self.columns.insert(name, Column { nodes, values: Box::new(values) });
        }
        self.twice = self.twice.or((!self.names.insert(name)).then_some(name));
    }
}

struct Insert<'a, L> {
    columns: &'a Columns<L>,
    world: &'a mut World,
    entities: &'a [Entity],
    len: usize,
    in_place: bool,
}

impl<L: Components> ComponentList for Insert<'_, L> {
    fn add_part<T: Part, P: Packing<T::Value>>(&mut self, name: &'static str) {
        let Self { columns, ref mut world, entities, len, in_place } = *self;
        let set = |world: &mut World, node: u32, value| {
            // An observer may have despawned it meanwhile.
            if let Ok(mut node) = world.get_entity_mut(entities[node as usize]) {
                T::set(&mut node, value);
            }
        };
        let mut next = 0;
        for (node, value) in columns.rows::<T::Value>(name) {
            (std::mem::replace(&mut next, node + 1)..node)
                .filter(|_| in_place)
                .for_each(|it| set(world, it, None));
            let (mut value, mut is_whole) = (value.clone(), true);
            map::<T>(&mut value, |number| {
                let entity = entities
                    .get(number.index_u32() as usize)
                    .copied()
                    .unwrap_or(Entity::PLACEHOLDER);
                is_whole &= world.get_entity(entity).is_ok() && entity != entities[node as usize];
                entity
            });
            // Bevy panics at a relationship with a missing entity.
            set(world, node, Some(value).filter(|_| is_whole || !T::is_relationship()));
        }
        (next..len as u32).filter(|_| in_place).for_each(|it| set(world, it, None));
    }
}

struct Redirect<'a> {
    world: &'a mut World,
    successors: &'a EntityHashMap<Entity>,
}

impl ComponentList for Redirect<'_> {
    fn add_part<T: Part, P: Packing<T::Value>>(&mut self, _: &'static str) {
        let (world, successors) = (&*self.world, self.successors);
        let mut read = T::reader(world);
        let edit = move |entity: EntityRef| {
            let (mut value, mut differs) = (read(entity)?, false);
            map::<T>(&mut value, |old| {
                successors.get(&old).inspect(|_| differs = true).copied().unwrap_or(old)
            });
            differs.then_some((entity.id(), value))
        };
        for (entity, value) in Vec::from_iter(world.iter_entities().filter_map(edit)) {
            if let Ok(mut entity) = self.world.get_entity_mut(entity) {
                T::set(&mut entity, Some(value));
            }
        }
    }
}
