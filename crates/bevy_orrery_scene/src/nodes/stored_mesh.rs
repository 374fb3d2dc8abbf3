//! The stored form of a mesh.
//!
//! It is `positions`, `normals` and `triangles`. A format that is not self-describing cannot tell
//! whether a field is left out, so a mesh with vertex data says so by an empty `triangles`, which no
//! mesh has. A fourth field, `rest`, then holds the triangles and that data.

use glam::Vec3;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Mesh, VertexData};

const NAME: &str = "Arrays";
const FIELDS: &[&str] = &["positions", "normals", "triangles", "rest"];

#[derive(Deserialize)]
struct Arrays {
    positions: Vec<Vec3>,
    normals: Option<Vec<Vec3>>,
    triangles: Vec<[u32; 3]>,
    rest: Option<Rest<Vec<[u32; 3]>, VertexData>>,
}

#[derive(Serialize, Deserialize)]
struct Rest<Triangles, Data> {
    triangles: Triangles,
    vertex_data: Data,
}

impl Serialize for Mesh {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (triangles, vertex_data) = (self.triangles(), self.vertex_data());
        let is_plain = vertex_data.is_empty();
        let mut fields = serializer.serialize_struct(NAME, if is_plain { 3 } else { 4 })?;
        fields.serialize_field(FIELDS[0], self.positions())?;
        fields.serialize_field(FIELDS[1], &self.normals())?;
        fields.serialize_field(FIELDS[2], if is_plain { triangles } else { &[] })?;
        if !is_plain {
            fields.serialize_field(FIELDS[3], &Some(Rest { triangles, vertex_data }))?;
        }
        fields.end()
    }
}

impl<'de> Deserialize<'de> for Mesh {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Arrays { positions, normals, triangles, rest } =
            deserializer.deserialize_struct(NAME, FIELDS, Fields)?;
        let Rest { triangles, vertex_data } =
            rest.unwrap_or(Rest { triangles, vertex_data: VertexData::default() });
        Self::of_arrays(positions, normals, triangles)
            .and_then(|mesh| mesh.with_vertex_data(vertex_data))
            .map_err(D::Error::custom)
    }
}

struct Fields;

impl<'de> Visitor<'de> for Fields {
    type Value = Arrays;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a mesh")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Arrays, A::Error> {
        Arrays::deserialize(MapAccessDeserializer::new(fields))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Arrays, A::Error> {
        let missing = |field: usize| A::Error::missing_field(FIELDS[field]);
        let positions = fields.next_element()?.ok_or_else(|| missing(0))?;
        let normals = fields.next_element()?.ok_or_else(|| missing(1))?;
        let triangles: Vec<_> = fields.next_element()?.ok_or_else(|| missing(2))?;
        let rest = if triangles.is_empty() { fields.next_element()?.flatten() } else { None };
        Ok(Arrays { positions, normals, triangles, rest })
    }
}
