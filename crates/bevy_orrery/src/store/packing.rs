//! The forms in which all the values of one component are written.

use std::collections::HashMap;
use std::hash::Hash;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// A form for a list of `C`s.
pub trait Packing<C>: Serialize + DeserializeOwned {
    /// Takes the values in.
    fn pack(values: &[C]) -> Self;

    /// Gives `len` values back. `None` if it is damaged.
    fn unpack(self, len: usize) -> Option<Vec<C>>;
}

impl<C: Clone + Serialize + DeserializeOwned> Packing<C> for Vec<C> {
    fn pack(values: &[C]) -> Self {
        values.to_vec()
    }

    fn unpack(self, len: usize) -> Option<Self> {
        (self.len() == len).then_some(self)
    }
}

/// For a component that holds nothing.
#[derive(Serialize, Deserialize)]
pub(super) struct Marks;

impl<C: Clone + Default> Packing<C> for Marks {
    fn pack(_: &[C]) -> Self {
        Self
    }

    fn unpack(self, len: usize) -> Option<Vec<C>> {
        Some(vec![C::default(); len])
    }
}

/// A value whose clones share their data.
pub(super) trait Pooled: Clone + Serialize + DeserializeOwned {
    /// Equal for those that are written once. `None` if it shares nothing.
    fn key(&self) -> Option<impl Eq + Hash>;
}

/// Writes shared values once, so that they are shared again when read.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Pool<C> {
    pub distinct: Vec<C>,
    /// For each value, its position among the distinct ones.
    which: Vec<u32>,
}

impl<C: Pooled> Packing<C> for Pool<C> {
    fn pack(values: &[C]) -> Self {
        let (mut distinct, mut known) = (Vec::new(), HashMap::new());
        let mut which = Vec::with_capacity(values.len());
        for value in values {
            let mut add = || {
                distinct.push(value.clone());
                distinct.len() as u32 - 1
            };
            which.push(match value.key() {
                Some(key) => *known.entry(key).or_insert_with(add),
                None => add(),
            });
        }
        Self { distinct, which }
    }

    fn unpack(self, len: usize) -> Option<Vec<C>> {
        let which = Some(self.which).filter(|which| which.len() == len)?;
        which.into_iter().map(|at| self.distinct.get(at as usize).cloned()).collect()
    }
}
