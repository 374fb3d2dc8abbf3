//! The components of a stored scene: a map from each one's name to its nodes and their values.
//!
//! A name comes before its values, so formats that do not describe themselves can be read too.

use std::any::Any;
use std::collections::BTreeMap;
use std::marker::PhantomData;

use bevy_ecs::entity::{EntityIndex, EntityIndexSet};
use bevy_ecs::prelude::*;
use serde::de::{Error, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::packing::Packing;
use super::{ComponentList, Components};

/// Those of the components in `L` that some node has.
pub(super) struct Columns<L>(ByName, PhantomData<fn() -> L>);

/// The values of each are a `Vec` of its component. An entity in one has the number of its node for
/// an index.
type ByName = BTreeMap<&'static str, Column<Vec<u32>, Box<dyn Any + Send + Sync>>>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Column<Nodes, Values> {
    nodes: Nodes,
    values: Values,
}

fn column<'a, C: 'static>(columns: &'a ByName, name: &str) -> Option<(&'a [u32], &'a [C])> {
    let Column { nodes, values } = columns.get(name)?;
    Some((nodes, values.downcast_ref::<Vec<C>>()?))
}

/// A copy of `value` in which each entity is what `map` makes of it, or else a placeholder.
fn mapped<C: Component + Clone>(value: &C, map: impl FnMut(Entity) -> Option<Entity>) -> C {
    struct Mapper<F>(F);

    impl<F: FnMut(Entity) -> Option<Entity>> EntityMapper for Mapper<F> {
        fn get_mapped(&mut self, source: Entity) -> Entity {
            self.0(source).unwrap_or(Entity::PLACEHOLDER)
        }

        fn set_mapped(&mut self, _: Entity, _: Entity) {}
    }

    let mut value = value.clone();
    C::map_entities(&mut value, &mut Mapper(map));
    value
}

impl<L: Components> Columns<L> {
    pub fn of(world: &World, nodes: &EntityIndexSet) -> Self {
        let mut gather = Gather {
            entities: nodes.iter().map(|&it| world.entity(it)).collect(),
            nodes,
            columns: ByName::new(),
        };
        L::list(&mut gather);
        Self(gather.columns, PhantomData)
    }

    /// Calls `edit` with the number of each node in the column `name`, and its value.
    pub fn edit<C: 'static>(&mut self, name: &str, mut edit: impl FnMut(usize, &mut C)) {
        let Some(Column { nodes, values }) = self.0.get_mut(name) else { return };
        let values = values.downcast_mut::<Vec<C>>().into_iter().flatten();
        nodes.iter().zip(values).for_each(|(&node, value)| edit(node as usize, value));
    }

    pub fn insert(&self, world: &mut World, nodes: &[Entity]) {
        L::list(&mut Insert { columns: &self.0, world, nodes });
    }

    pub fn check(&self, len: usize) -> Result<(), String> {
        for (name, Column { nodes, .. }) in &self.0 {
            if let Some(node) = nodes.iter().find(|&&node| node as usize >= len) {
                return Err(format!("a {name} is on node {node}, but there are {len}"));
            }
        }
        Ok(())
    }
}

struct Gather<'a> {
    nodes: &'a EntityIndexSet,
    entities: Vec<EntityRef<'a>>,
    columns: ByName,
}

impl ComponentList for Gather<'_> {
    fn add_packed<C: Component + Clone, P: Packing<C>>(&mut self, name: &'static str) {
        let number = |entity| {
            let index = EntityIndex::from_raw_u32(self.nodes.get_index_of(&entity)? as u32);
            index.map(Entity::from_index)
        };
        let row =
            |(node, entity): (u32, &EntityRef)| Some((node, mapped(entity.get::<C>()?, number)));
        let (nodes, values): (Vec<_>, Vec<_>) = (0..).zip(&self.entities).filter_map(row).unzip();
        if !nodes.is_empty() {
            let other = self.columns.insert(name, Column { nodes, values: Box::new(values) });
            // Like a query with conflicting access, this is a fault in the program's types.
            assert!(other.is_none(), "two stored components have the name {name:?}");
        }
    }
}

struct Insert<'a> {
    columns: &'a ByName,
    world: &'a mut World,
    nodes: &'a [Entity],
}

impl ComponentList for Insert<'_> {
    fn add_packed<C: Component + Clone, P: Packing<C>>(&mut self, name: &'static str) {
        let Some((nodes, values)) = column::<C>(self.columns, name) else { return };
        for (&node, value) in nodes.iter().zip(values) {
            let mut is_whole = true;
            let value = mapped(value, |number| {
                is_whole &= (number.index_u32() as usize) < self.nodes.len();
                self.nodes.get(number.index_u32() as usize).copied()
            });
            // Bevy panics at a relationship with a placeholder.
            if !is_whole && C::relationship_accessor().is_some() {
                continue;
            }
            // An observer may have despawned it meanwhile.
            if let Ok(mut node) = self.world.get_entity_mut(self.nodes[node as usize]) {
                node.insert(value);
            }
        }
    }
}

impl<L: Components> Serialize for Columns<L> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let map = serializer.serialize_map(Some(self.0.len()))?;
        let mut write = Write { columns: &self.0, map, outcome: Ok(()) };
        L::list(&mut write);
        write.outcome.and_then(|()| write.map.end())
    }
}

struct Write<'a, M: SerializeMap> {
    columns: &'a ByName,
    map: M,
    outcome: Result<(), M::Error>,
}

impl<M: SerializeMap> ComponentList for Write<'_, M> {
    fn add_packed<C: Component + Clone, P: Packing<C>>(&mut self, name: &'static str) {
        if let Some((nodes, values)) = column(self.columns, name).filter(|_| self.outcome.is_ok()) {
            self.outcome =
                self.map.serialize_entry(name, &Column { nodes, values: P::pack(values) });
        }
    }
}

impl<'de, L: Components> Deserialize<'de> for Columns<L> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(ByName::new(), PhantomData))
    }
}

impl<'de, L: Components> Visitor<'de> for Columns<L> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a map from the names of components to their columns")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some(name) = map.next_key::<String>()? {
            let mut read = Read { columns: &mut self.0, map: &mut map, name: &name, outcome: None };
            L::list(&mut read);
            read.outcome.unwrap_or_else(|| {
                Err(Error::custom(format_args!(
                    "the scene holds the component {name:?}, which this program does not know: \
                     it needs a feature, a later release, or a place in the list of `Components`"
                )))
            })?;
        }
        Ok(self)
    }
}

/// Reads the column of the component with this name.
struct Read<'a, 'de, M: MapAccess<'de>> {
    columns: &'a mut ByName,
    map: &'a mut M,
    name: &'a str,
    outcome: Option<Result<(), M::Error>>,
}

impl<'de, M: MapAccess<'de>> ComponentList for Read<'_, 'de, M> {
    fn add_packed<C: Component + Clone, P: Packing<C>>(&mut self, name: &'static str) {
        if name != self.name || self.outcome.is_some() {
            return;
        }
        let column = self.map.next_value::<Column<Vec<u32>, P>>();
        self.outcome = Some(column.and_then(|Column { nodes, values }| {
            let damaged =
                || Error::custom(format_args!("the values of {name} do not fit its nodes"));
            let values = Box::new(values.unpack(nodes.len()).ok_or_else(damaged)?);
            let other = self.columns.insert(name, Column { nodes, values });
            other.map_or(Ok(()), |_| Err(Error::duplicate_field(name)))
        }));
    }
}
