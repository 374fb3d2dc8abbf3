//! The forms in which all the values of one column are written.

use std::collections::HashMap;
use std::hash::Hash;

use base64::display::Base64Display;
use base64::prelude::*;
use bytes::Bytes;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::library::Library;

/// A form for a list of `V`s.
pub trait Packing<V>: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Takes the values in. What `library` has is only named.
    fn pack(values: &[V], library: &Library) -> Self;

    /// Gives the values back, or says what is damaged. There should be `len`.
    fn unpack(self, len: usize, library: &Library) -> Result<Vec<V>, String>;
}

impl<V: Clone + Serialize + DeserializeOwned + Send + Sync + 'static> Packing<V> for Vec<V> {
    fn pack(values: &[V], _: &Library) -> Self {
        values.to_vec()
    }

    fn unpack(self, _: usize, _: &Library) -> Result<Self, String> {
        Ok(self)
    }
}

/// For a component that holds nothing.
#[derive(Serialize, Deserialize)]
pub(super) struct Marks;

impl<V: Clone + Default> Packing<V> for Marks {
    fn pack(_: &[V], _: &Library) -> Self {
        Self
    }

    fn unpack(self, len: usize, _: &Library) -> Result<Vec<V>, String> {
        Ok(vec![V::default(); len])
    }
}

/// Has shared values once, in the form `P`, so that they are shared again when read.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Pool<P> {
    pub distinct: Vec<P>,
    /// For each value, its position among the distinct ones.
    which: Vec<u32>,
}

impl<P> Pool<P> {
    /// Values with equal keys are packed once. One with no key shares nothing.
    pub fn new<'v, V, K: Eq + Hash>(
        values: &'v [V],
        key: impl Fn(&'v V) -> Option<K>,
        mut pack: impl FnMut(&V) -> P,
    ) -> Self {
        let (mut distinct, mut known) = (Vec::new(), HashMap::new());
        let position = |value| {
            let mut add = || {
                distinct.push(pack(value));
                distinct.len() as u32 - 1
            };
            match key(value) {
                Some(key) => *known.entry(key).or_insert_with(add),
                None => add(),
            }
        };
        let which = values.iter().map(position).collect();
        Self { distinct, which }
    }

    pub fn expand<V: Clone>(
        self,
        unpack: impl FnMut(P) -> Result<V, String>,
    ) -> Result<Vec<V>, String> {
        let distinct = self.distinct.into_iter().map(unpack).collect::<Result<Vec<_>, _>>()?;
        let value = |at: u32| {
            distinct.get(at as usize).cloned().ok_or_else(|| format!("there is no value {at}"))
        };
        self.which.into_iter().map(value).collect()
    }
}

/// Bytes, which a text format holds in base64.
pub(super) struct Blob(pub Bytes);

impl From<Bytes> for Blob {
    fn from(bytes: Bytes) -> Self {
        Self(bytes)
    }
}

impl From<Blob> for Bytes {
    fn from(blob: Blob) -> Self {
        blob.0
    }
}

impl Serialize for Blob {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => serializer.collect_str(&Base64Display::new(&self.0, &BASE64_STANDARD)),
            false => self.0.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Blob {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return Bytes::deserialize(deserializer).map(Self);
        }
        let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?);
        Ok(Self(bytes.map_err(D::Error::custom)?.into()))
    }
}
