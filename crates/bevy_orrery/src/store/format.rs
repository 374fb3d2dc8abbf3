//! The stored format: a version, the hierarchy, two maps of columns, and since version 2 a context.
//!
//! A name comes before its column, so formats that do not describe themselves can be read too. All is
//! read as it is packed, and unpacked once the stored glTF files are decoded.

use std::marker::PhantomData;

use bevy_ecs::prelude::*;
use bevy_orrery_scene::MemoryBudget;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::ser::{self, SerializeMap};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::columns::{ByName, Column, Columns, fitted};
use super::components::Ours;
use super::context::Context;
use super::error::damaged;
use super::finite::is_finite;
use super::imports::{self, PackedImports};
use super::library::Library;
use super::packing::Packing;
use super::parts::Part;
use super::structure::Structure;
use super::version_1::OldColumns;
use super::{ComponentList, Components, StoreError, StoredScene};

const NAME: &str = "StoredScene";
const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
#[serde(rename = "StoredScene", deny_unknown_fields)]
struct Form<Structure, Ours, Extra, Context> {
    version: Version,
    structure: Structure,
    components: Ours,
    extra: Extra,
    context: Option<Context>,
    imports: Option<PackedImports>,
}

const FIELDS: &[&str] = &["version", "structure", "components", "extra", "context", "imports"];

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "u32")]
struct Version(u32);

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        let refusal =
            || format!("the scene is of version {version}, and this program reads 1 to {VERSION}");
        (1..=VERSION).contains(&version).then_some(Self(version)).ok_or_else(refusal)
    }
}

/// Columns whose values are still packed.
struct PackedColumns<L> {
    columns: ByName,
    old: OldColumns,
    list: PhantomData<L>,
}

/// A scene that is ready to be written.
pub(super) struct Outgoing<'a, Extra>(
    Form<&'a Structure, PackedColumns<Ours>, PackedColumns<Extra>, &'a Context>,
);

/// A scene as it was read, and not yet checked.
pub(super) struct Incoming<Extra>(
    Form<Structure, PackedColumns<Ours>, PackedColumns<Extra>, Context>,
);

impl<Extra: Components> StoredScene<Extra> {
    pub(super) fn pack(&self, is_text: bool) -> Result<Outgoing<'_, Extra>, StoreError> {
        let library = &imports::library(&self.imports);
        let not_finite = |(component, node): (&'static str, u32)| StoreError::NotFinite {
            node: self.context.ids().nth(node as usize).unwrap_or(Entity::PLACEHOLDER),
            name: self
                .components
                .rows::<Name>("Name")
                .find(|it| it.0 == node)
                .map(|it| it.1.to_string())
                .unwrap_or_default(),
            component,
        };
        Ok(Outgoing(Form {
            version: Version(VERSION),
            structure: &self.structure,
            components: PackedColumns::of(&self.components, library, is_text)
                .map_err(not_finite)?,
            extra: PackedColumns::of(&self.extra, library, is_text).map_err(not_finite)?,
            context: Some(&self.context),
            imports: imports::pack(&self.imports),
        }))
    }
}

impl<Extra: Components> Incoming<Extra> {
    pub fn unpack(self, budget: MemoryBudget) -> Result<StoredScene<Extra>, StoreError> {
        let Form { structure, mut components, extra, context, imports, .. } = self.0;
        let (len, context) = (structure.len(), context.unwrap_or_default());
        structure.check().and_then(|()| context.check(len)).map_err(damaged)?;
        let imports =
            imports.map(|it| imports::unpack(it, len, budget)).transpose()?.unwrap_or_default();
        let (library, old) = (&imports::library(&imports), std::mem::take(&mut components.old));
        let mut components = components.unpack(library).map_err(damaged)?;
        let extra = extra.unpack(library).map_err(damaged)?;
        old.migrate(&mut components)
            .and_then(|()| components.check(len))
            .and_then(|()| extra.check(len))
            .map_err(damaged)?;
        super::cost::admit(len, &components, budget)?;
        Ok(StoredScene { structure, components, extra, context, imports })
    }
}

impl<L: Components> PackedColumns<L> {
    /// For a text format, it fails with the column and the node of a number that is not finite.
    fn of(
        columns: &Columns<L>,
        library: &Library,
        is_text: bool,
    ) -> Result<Self, (&'static str, u32)> {
        let mut pack = Pack { columns, library, is_text, packed: Ok(ByName::new()) };
        L::list(&mut pack);
        Ok(Self { columns: pack.packed?, old: OldColumns::default(), list: PhantomData })
    }

    fn unpack(self, library: &Library) -> Result<Columns<L>, String> {
        let mut unpack = Unpack { packed: self.columns, library, columns: Ok(Columns::default()) };
        L::list(&mut unpack);
        unpack.columns
    }
}

struct Pack<'a, L> {
    columns: &'a Columns<L>,
    library: &'a Library,
    is_text: bool,
    packed: Result<ByName, (&'static str, u32)>,
}

impl<L: Components> ComponentList for Pack<'_, L> {
    fn add_part<T: Part, P: Packing<T::Value>>(&mut self, name: &'static str) {
        let (Some((nodes, values)), Ok(all)) =
            (self.columns.column::<T::Value>(name), &mut self.packed)
        else {
            return;
        };
        let packed = P::pack(values, self.library);
        if self.is_text && !is_finite(&packed) {
            // The shortest start of the column that has the number.
            let lengths = Vec::from_iter(1..=values.len());
            let at =
                lengths.partition_point(|&len| is_finite(&P::pack(&values[..len], self.library)));
            return self.packed = Err((name, nodes[at.min(nodes.len() - 1)]));
        }
        all.insert(name, Column { nodes: nodes.to_vec(), values: Box::new(packed) });
    }
}

struct Unpack<'a, L> {
    packed: ByName,
    library: &'a Library,
    columns: Result<Columns<L>, String>,
}

impl<L> ComponentList for Unpack<'_, L> {
    fn add_part<T: Part, P: Packing<T::Value>>(&mut self, name: &'static str) {
        let (Some(Column { nodes, values }), Ok(all)) =
            (self.packed.remove(name), &mut self.columns)
        else {
            return;
        };
        let packed = values.downcast::<P>().expect("the first part of this name has read it");
        match fitted(name, nodes.len(), packed.unpack(nodes.len(), self.library)) {
            Ok(values) => _ = all.0.insert(name, Column { nodes, values: Box::new(values) }),
            Err(problem) => self.columns = Err(problem),
        }
    }
}

impl<Extra: Components> Serialize for Outgoing<'_, Extra> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<Extra: Components> Serialize for StoredScene<Extra> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.pack(serializer.is_human_readable()).map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<L: Components> Serialize for PackedColumns<L> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let map = serializer.serialize_map(Some(self.columns.len()))?;
        let mut write = Write { columns: &self.columns, map, outcome: Ok(()) };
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
    fn add_part<T: Part, P: Packing<T::Value>>(&mut self, name: &'static str) {
        if let Some(Column { nodes, values }) =
            self.columns.get(name).filter(|_| self.outcome.is_ok())
            && let Some(values) = values.downcast_ref::<P>()
        {
            self.outcome = self.map.serialize_entry(name, &Column { nodes, values });
        }
    }
}

impl<'de, Extra: Components> Deserialize<'de> for StoredScene<Extra> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::deserialize_with(deserializer, MemoryBudget::default())
    }
}

impl<'de, Extra: Components> Deserialize<'de> for Incoming<Extra> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct(NAME, FIELDS, Fields(PhantomData))
    }
}

struct Fields<Extra>(PhantomData<Extra>);

impl<'de, Extra: Components> Visitor<'de> for Fields<Extra> {
    type Value = Incoming<Extra>;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a stored scene")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Self::Value, A::Error> {
        Form::deserialize(MapAccessDeserializer::new(fields)).map(Incoming)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
        fn next<'de, A: SeqAccess<'de>, T: Deserialize<'de>>(
            fields: &mut A,
        ) -> Result<T, A::Error> {
            fields.next_element()?.ok_or_else(|| de::Error::custom("the scene is cut short"))
        }
        let fields = &mut fields;
        let version: Version = next(fields)?;
        let (structure, components, extra) = (next(fields)?, next(fields)?, next(fields)?);
        let (context, imports) =
            if version.0 > 1 { (next(fields)?, next(fields)?) } else { (None, None) };
        Ok(Incoming(Form { version, structure, components, extra, context, imports }))
    }
}

impl<'de, L: Components> Deserialize<'de> for PackedColumns<L> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self {
            columns: ByName::new(),
            old: OldColumns::default(),
            list: PhantomData,
        })
    }
}

impl<'de, L: Components> Visitor<'de> for PackedColumns<L> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a map from the names of components to their columns")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some(name) = map.next_key::<String>()? {
            let mut read =
                Read { columns: &mut self.columns, map: &mut map, name: &name, outcome: None };
            L::list(&mut read);
            if read.outcome.transpose()?.is_none()
                && !(L::ARE_OURS && self.old.read(&name, &mut map)?)
            {
                return Err(de::Error::custom(format_args!(
                    "the scene holds the component {name:?}, which this program does not know: \
                     it needs a feature, a later release, or a place in the list of `Components`"
                )));
            }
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
    fn add_part<T: Part, P: Packing<T::Value>>(&mut self, name: &'static str) {
        if name != self.name || self.outcome.is_some() {
            return;
        }
        let column = self.map.next_value::<Column<Vec<u32>, P>>();
        self.outcome = Some(column.and_then(|Column { nodes, values }| {
            let other = self.columns.insert(name, Column { nodes, values: Box::new(values) });
            other.map_or(Ok(()), |_| Err(de::Error::duplicate_field(name)))
        }));
    }
}
