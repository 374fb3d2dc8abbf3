//! JSON as exporters write it, and back.
//!
//! In the values of this crate, a member called `extras` is always a string: the JSON text that
//! stood there. So users' data keeps its order, its digits and its depth, and no walk enters it.

use std::fmt;

use bytes::Bytes;
use serde::de::{DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::ser::Error;
use serde::{Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::GltfError;
use crate::error::invalid;

pub type Object = Map<String, Value>;

pub const DUPLICATE_KEY: &str = "a key occurs twice, and its last value is taken";

/// Members that some exporters give as -1 where there is none.
const OPTIONAL_INDICES: [&str; 9] =
    ["scene", "mesh", "camera", "skin", "material", "indices", "bufferView", "sampler", "source"];
/// Members that some exporters give as `[]` where there is none.
const NEVER_EMPTY: [&str; 5] = ["matrix", "translation", "rotation", "scale", "extensions"];

/// Reads one value, and tells `repaired` of each slip that it mends. Any number with a whole value
/// becomes an integer.
#[derive(Clone, Copy)]
pub struct Lenient<'a> {
    /// False within extensions, where we cannot know what a slip is.
    is_core: bool,
    repaired: &'a dyn Fn(&'static str),
}

impl<'a> Lenient<'a> {
    pub fn new(repaired: &'a dyn Fn(&'static str)) -> Self {
        Self { is_core: true, repaired }
    }

    pub fn parse(self, text: &str) -> serde_json::Result<Value> {
        self.deserialize(&mut serde_json::Deserializer::from_str(text))
    }

    /// Reads the value for `key` into `object`.
    pub fn member<'de, A: MapAccess<'de>>(
        self,
        key: String,
        members: &mut A,
        object: &mut Object,
    ) -> Result<(), A::Error> {
        let mut value = match key.as_str() {
            "extras" => members.next_value::<&RawValue>()?.get().into(),
            "name" | "copyright" if self.is_core => {
                self.text(members.next_value()?).map_err(serde::de::Error::custom)?
            }
            "extensions" => members.next_value_seed(Self { is_core: false, ..self })?,
            _ => members.next_value_seed(self)?,
        };
        if self.is_core {
            self.mend(&key, &mut value);
        }
        let is_nothing = match &value {
            Value::Number(number) => {
                number.as_i64() == Some(-1) && OPTIONAL_INDICES.contains(&&*key)
            }
            Value::Array(items) => items.is_empty() && NEVER_EMPTY.contains(&&*key),
            other => other.is_null(),
        };
        let earlier = if self.is_core && is_nothing {
            (self.repaired)("a null, an index of -1 or an empty list is taken to mean none");
            object.remove(&key)
        } else if self.is_core && key == "targets" && !value.is_array() {
            (self.repaired)("morph targets that are no list are taken to mean none");
            object.remove(&key)
        } else if self.is_core && key == "name" && !value.is_string() {
            (self.repaired)("a name that is no string is taken as its text");
            object.insert(key, value.to_string().into())
        } else {
            object.insert(key, value)
        };
        earlier.inspect(|_| (self.repaired)(DUPLICATE_KEY));
        Ok(())
    }

    /// Reads what a person typed. JavaScript may have cut it between the two halves of a character.
    fn text(self, json: &RawValue) -> serde_json::Result<Value> {
        if !json.get().starts_with('"') {
            return serde_json::from_str(json.get());
        }
        let bytes: Bytes = serde_json::from_str(json.get())?;
        let (text, has_replaced) = encoding_rs::UTF_8.decode_without_bom_handling(&bytes);
        if has_replaced {
            (self.repaired)("half of a surrogate pair is replaced by \u{fffd}");
        }
        Ok(text.into())
    }

    /// Mends a member of glTF itself that has the wrong type.
    fn mend(self, key: &str, value: &mut Value) {
        match (key, &mut *value) {
            ("normalized", Value::Number(number)) if number.as_u64().is_some_and(|it| it < 2) => {
                (self.repaired)("a `normalized` of 0 or 1 is taken as false or true");
                *value = (number.as_u64() == Some(1)).into();
            }
            ("targets", Value::Array(targets)) => {
                // Each keeps its place, by which its weight goes.
                for target in targets.iter_mut().filter(|target| !target.is_object()) {
                    (self.repaired)("a morph target that is no object is taken as an empty one");
                    *target = Object::new().into();
                }
            }
            _ => {}
        }
    }
}

impl<'de> DeserializeSeed<'de> for Lenient<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Value, D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Lenient<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(self::number(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        let mut object = Object::new();
        while let Some(key) = members.next_key()? {
            self.member(key, &mut members, &mut object)?;
        }
        Ok(object.into())
    }
}

/// An integer if `number` is exactly one. A negative zero is not.
fn number(number: f64) -> Value {
    let whole = number as i64;
    let is_exact = (whole as f64).to_bits() == number.to_bits() && whole.unsigned_abs() < 1 << 53;
    if is_exact { whole.into() } else { number.into() }
}

/// The double with the fewest digits that reads back as `number`.
pub fn short(number: f32) -> f64 {
    let double = number.to_string().parse().ok();
    double.filter(|&double| double as f32 == number).unwrap_or(number.into())
}

/// `value`, which is at `place`, as one of our types.
pub fn typed<T: DeserializeOwned>(value: Value, place: impl fmt::Display) -> Result<T, GltfError> {
    if !value.is_object() {
        return Err(invalid(place, "it is not a JSON object"));
    }
    serde_path_to_error::deserialize(value).map_err(|error| match &*error.path().to_string() {
        "." => invalid(place, error.inner()),
        path => invalid(format!("{place}.{}", path.escape_debug()), error.inner()),
    })
}

pub fn as_index(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

/// The items of `value`, if it is an array.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Sets the member at the end of `path`, and makes an object of all that is on the way. With
/// `None` it removes the member, and an `extensions` that this leaves empty.
pub fn set(value: &mut Value, path: &[&str], new: Option<Value>) {
    let Some((&key, deeper)) = path.split_first() else { return };
    if new.is_some() && !value.is_object() {
        *value = Object::new().into();
    }
    let Some(object) = value.as_object_mut() else { return };
    match new {
        Some(new) if deeper.is_empty() => _ = object.insert(key.into(), new),
        Some(new) => set(object.entry(key).or_insert(Value::Null), deeper, Some(new)),
        None if deeper.is_empty() => _ = object.remove(key),
        None => {
            object.get_mut(key).into_iter().for_each(|inner| set(inner, deeper, None));
            if key == "extensions" && object.get(key).is_some_and(is_empty_object) {
                object.remove(key);
            }
        }
    }
}

/// Sets a number, or a list of several, and keeps the digits of each that has that value already.
pub fn set_numbers(value: &mut Value, path: &[&str], numbers: &[f32]) {
    let old = path.iter().fold(&*value, |value, key| &value[key]);
    let number = |old: &Value, new: f32| {
        old.as_f64().filter(|&it| it as f32 == new).unwrap_or_else(|| short(new))
    };
    let new = match numbers {
        &[only] => number(old, only).into(),
        _ => numbers.iter().enumerate().map(|(at, &new)| number(&old[at], new)).collect(),
    };
    set(value, path, Some(new));
}

pub fn is_empty_object(value: &Value) -> bool {
    value.as_object().is_some_and(Object::is_empty)
}

/// Writes a value with its `extras` as the JSON that they are, and whole numbers as integers.
pub struct Written<'a>(pub &'a Value);

impl Serialize for Written<'_> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Array(items) => json.collect_seq(items.iter().map(Written)),
            Value::Object(members) => {
                json.collect_map(members.iter().map(|(key, value)| (key, Member(key, value))))
            }
            Value::Number(float) if float.is_f64() => float.as_f64().map(number).serialize(json),
            plain => plain.serialize(json),
        }
    }
}

/// Writes the value of the member with this key.
pub struct Member<'a>(pub &'a str, pub &'a Value);

impl Serialize for Member<'_> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        match *self {
            Member("extras", Value::String(text)) => {
                serde_json::from_str::<&RawValue>(text).map_err(S::Error::custom)?.serialize(json)
            }
            Member(_, value) => Written(value).serialize(json),
        }
    }
}
