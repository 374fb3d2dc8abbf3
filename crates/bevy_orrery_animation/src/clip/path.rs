//! How a track names its node.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use bevy_platform::hash::FixedHasher;
#[cfg(all(feature = "bevy_reflect", feature = "serde"))]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize};

/// The names of the nodes on the way from a player down to one of them. The empty path is the
/// player's own node.
///
/// ```
/// # use bevy_orrery_animation::NamePath;
/// assert_eq!(NamePath::from("Hips/Spine"), NamePath::from_iter(["Hips", "Spine"]));
/// // A name with a slash in it:
/// assert_eq!(NamePath::from_iter(["AC/DC"]).names().len(), 1);
/// ```
#[derive(Clone, Default)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(into = "Vec<String>", from = "Vec<String>")
)]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    reflect(opaque, Clone, Debug, PartialEq),
    type_path = "bevy_orrery::animation"
)]
#[cfg_attr(all(feature = "bevy_reflect", feature = "serde"), reflect(Serialize, Deserialize))]
pub struct NamePath {
    digest: Digest,
    /// Those of a longer path, if it is the start of one.
    names: Arc<[String]>,
    len: usize,
}

/// A hash of a path, which is made from its parent's. It is wide enough to stand for the path.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Digest([u64; 2]);

impl Digest {
    pub fn then(self, name: &(impl Hash + ?Sized)) -> Self {
        Self([0_u8, 1].map(|half| FixedHasher.hash_one((half, self, name))))
    }
}

impl NamePath {
    /// The names, from the top down.
    pub fn names(&self) -> &[String] {
        &self.names[..self.len]
    }

    /// Each start of it that is not empty, the shortest first and itself last. They share its memory.
    #[doc(hidden)]
    pub fn starts(&self) -> impl Iterator<Item = Self> {
        (1..=self.len).scan(Digest::default(), |digest, len| {
            *digest = digest.then(&self.names[len - 1]);
            Some(Self { digest: *digest, names: self.names.clone(), len })
        })
    }

    pub(crate) fn digest(&self) -> Digest {
        self.digest
    }
}

impl<S: Into<String>> FromIterator<S> for NamePath {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        let names: Arc<[String]> = names.into_iter().map(Into::into).collect();
        Self {
            digest: names.iter().fold(Digest::default(), |above, name| above.then(name)),
            len: names.len(),
            names,
        }
    }
}

impl From<&str> for NamePath {
    /// Splits `path` at its slashes.
    fn from(path: &str) -> Self {
        path.split('/').filter(|name| !name.is_empty()).collect()
    }
}

impl From<&String> for NamePath {
    fn from(path: &String) -> Self {
        path.as_str().into()
    }
}

impl From<Vec<String>> for NamePath {
    fn from(names: Vec<String>) -> Self {
        names.into_iter().collect()
    }
}

impl From<NamePath> for Vec<String> {
    fn from(path: NamePath) -> Self {
        path.names().to_vec()
    }
}

impl PartialEq for NamePath {
    fn eq(&self, other: &Self) -> bool {
        let is_clone = || Arc::ptr_eq(&self.names, &other.names) && self.len == other.len;
        self.digest == other.digest && (is_clone() || self.names().last() == other.names().last())
    }
}

impl Eq for NamePath {}

impl Hash for NamePath {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest.hash(state);
    }
}

impl fmt::Display for NamePath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.names().join("/"))
    }
}

impl fmt::Debug for NamePath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}", self.to_string())
    }
}
