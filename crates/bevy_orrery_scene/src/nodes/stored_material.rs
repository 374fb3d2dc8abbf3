//! The stored form of a material.
//!
//! It is `color` and `double_sided`, which is all of one that [`Material::rgba`] makes. A format that is
//! not self-describing cannot tell whether a field is left out, so any other material says so by an
//! alpha of -1. A third field, `rest`, then holds the true alpha and all else.

use glam::Vec4;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{AlphaMode, Material, MaterialDetails};

const NAME: &str = "Material";
const FIELDS: &[&str] = &["color", "double_sided", "rest"];
const HAS_REST: f32 = -1.0;

#[derive(Deserialize)]
struct Form {
    color: Vec4,
    double_sided: bool,
    rest: Option<Rest<MaterialDetails>>,
}

#[derive(Serialize, Deserialize)]
struct Rest<Details> {
    alpha: f32,
    alpha_mode: AlphaMode,
    details: Details,
}

fn plain(color: Vec4, double_sided: bool) -> Material {
    Material::rgba(color.x, color.y, color.z, color.w).with_double_sided(double_sided)
}

impl Serialize for Material {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self { color, alpha_mode, double_sided, .. } = self;
        let is_plain = *self == plain(color, double_sided) && color.w != HAS_REST;
        let mut fields = serializer.serialize_struct(NAME, if is_plain { 2 } else { 3 })?;
        fields
            .serialize_field(FIELDS[0], &if is_plain { color } else { color.with_w(HAS_REST) })?;
        fields.serialize_field(FIELDS[1], &double_sided)?;
        if !is_plain {
            let rest = Rest { alpha: color.w, alpha_mode, details: &**self };
            fields.serialize_field(FIELDS[2], &Some(rest))?;
        }
        fields.end()
    }
}

impl<'de> Deserialize<'de> for Material {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Form { color, double_sided, rest } =
            deserializer.deserialize_struct(NAME, FIELDS, Fields)?;
        let mut material = plain(color, double_sided);
        if let Some(Rest { alpha, alpha_mode, details }) = rest {
            (material.color.w, material.alpha_mode) = (alpha, alpha_mode);
            *material.details.get_mut() = details;
        }
        Ok(material)
    }
}

struct Fields;

impl<'de> Visitor<'de> for Fields {
    type Value = Form;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a material")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Form, A::Error> {
        Form::deserialize(MapAccessDeserializer::new(fields))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Form, A::Error> {
        let missing = |field: usize| A::Error::missing_field(FIELDS[field]);
        let color: Vec4 = fields.next_element()?.ok_or_else(|| missing(0))?;
        let double_sided = fields.next_element()?.ok_or_else(|| missing(1))?;
        let rest = if color.w == HAS_REST { fields.next_element()?.flatten() } else { None };
        Ok(Form { color, double_sided, rest })
    }
}
