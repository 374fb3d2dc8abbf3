//! What an import leaves out or mends, and what it cannot do without.

use std::collections::BTreeSet;
use std::fmt;

use super::File;
use super::document::Document;
use crate::GltfError;
use crate::list::List;
use crate::schema::{DRACO, INSTANCING, MESHOPT, POINTER, QUANTIZATION};

/// Parts of the names of extensions that change no geometry and no pose.
const HARMLESS: [&str; 10] = [
    "_materials_",
    "_texture_",
    "_lights_",
    "KHR_node_",
    "KHR_xmp",
    "KHR_audio",
    "KHR_interactivity",
    "KHR_techniques_webgl",
    "KHR_physics_",
    "KHR_implicit_shapes",
];

/// Something that a file holds and an import leaves out, or has to mend.
///
/// What no component holds but an export keeps, such as a variant, is no omission. So the counts
/// and extensions are listed only by an import of [`nodes_only`](super::Import::nodes_only).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Omission {
    /// This many textures.
    Textures(usize),
    /// This many animations. Nodes have the pose that they have without them.
    Animations(usize),
    /// This many skins.
    Skins(usize),
    /// This many scenes beside the one that was spawned.
    OtherScenes(usize),
    /// Normals that are not finite. Their mesh has flat faces.
    BrokenNormals,
    /// This many materials.
    Materials(usize),
    /// The `extras` in which programs keep data of their own.
    Extras,
    /// An extension with this name.
    Extension(String),
    /// An image that could not be read. Its textures are left out.
    #[non_exhaustive]
    MissingImage {
        /// Its index in the file.
        index: usize,
        /// Why.
        problem: String,
    },
    /// A channel of `KHR_animation_pointer` that is not for a node's pose, weights or visibility. An export keeps it.
    #[non_exhaustive]
    NotPlayed {
        /// Where it is in the JSON.
        place: String,
        /// What it animates.
        pointer: String,
    },
    /// A bad part that the model can do without.
    #[non_exhaustive]
    Dropped {
        /// Where it is in the JSON.
        place: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A slip of the file's exporter, whose meaning is plain.
    #[non_exhaustive]
    Repaired {
        /// Where it is in the JSON.
        place: String,
        /// What was made of it.
        repair: String,
    },
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut counted =
            |count: usize, what| write!(f, "{count} {what}{}", if count == 1 { "" } else { "s" });
        match self {
            Self::Textures(count) => counted(*count, "texture"),
            Self::Animations(count) => counted(*count, "animation"),
            Self::Skins(count) => counted(*count, "skin"),
            Self::OtherScenes(count) => counted(*count, "other scene"),
            Self::BrokenNormals => f.write_str("normals that are not finite"),
            Self::Materials(count) => counted(*count, "material"),
            Self::Extras => f.write_str("custom properties"),
            Self::Extension(name) => write!(f, "the extension {name:?}"),
            Self::MissingImage { index, problem } => {
                write!(f, "images[{index}] is missing: {problem}")
            }
            Self::NotPlayed { place, pointer } => {
                write!(f, "{place} is not played: it animates {pointer:?}")
            }
            Self::Dropped { place, problem } => write!(f, "{place} is left out: {problem}"),
            Self::Repaired { place, repair } => write!(f, "{place} is repaired: {repair}"),
        }
    }
}

/// The omissions so far, each once.
#[derive(Clone, Default)]
pub struct Notes(pub BTreeSet<Omission>);

impl Notes {
    pub fn repaired(&mut self, place: impl ToString, repair: impl ToString) {
        self.0.insert(Omission::Repaired { place: place.to_string(), repair: repair.to_string() });
    }

    pub fn dropped(&mut self, place: impl ToString, problem: impl ToString) {
        self.0.insert(Omission::Dropped { place: place.to_string(), problem: problem.to_string() });
    }

    /// The part at `place`, if it could be read. Only a limit fails the import.
    pub fn optional<T>(
        &mut self,
        place: impl fmt::Display,
        part: Result<T, GltfError>,
    ) -> Result<Option<T>, GltfError> {
        match part {
            Ok(part) => return Ok(Some(part)),
            Err(error @ GltfError::TooLarge { .. }) => return Err(error),
            Err(error) => self.dropped(&place, problem_at(&place, &error)),
        }
        Ok(None)
    }
}

/// The message of `error`, without its place if that is `place`.
pub fn problem_at(place: impl fmt::Display, error: &GltfError) -> String {
    let message = error.to_string();
    message.strip_prefix(&format!("{place}: ")).unwrap_or(&message).to_owned()
}

/// Fails if the geometry may depend on an extension that we lack.
pub fn check_required(document: &Document) -> Result<(), GltfError> {
    let is_met = |name: &str| {
        [INSTANCING, QUANTIZATION, POINTER].contains(&name)
            || cfg!(feature = "draco") && name == DRACO
            || cfg!(feature = "meshopt") && MESHOPT.contains(&name)
            || HARMLESS.iter().any(|part| name.contains(part))
    };
    let unmet = document.extension_names("extensionsRequired").find(|name| !is_met(name));
    unmet.map_or(Ok(()), |name| Err(GltfError::Unsupported(name.into())))
}

/// What an import of nodes alone leaves out.
pub fn all_but_nodes(File { document, tree, .. }: &File) -> impl Iterator<Item = Omission> {
    let some = |count: usize| Some(count).filter(|&count| count > 0);
    let extensions = document.extension_names("extensionsUsed");
    [
        some(document.len(List::Textures)).map(Omission::Textures),
        some(document.len(List::Animations)).map(Omission::Animations),
        some(document.len(List::Skins)).map(Omission::Skins),
        some(tree.scenes.len().saturating_sub(1)).map(Omission::OtherScenes),
        some(document.len(List::Materials)).map(Omission::Materials),
        tree.nodes.iter().any(|node| node.extras.is_some()).then_some(Omission::Extras),
    ]
    .into_iter()
    .flatten()
    .chain(extensions.map(|name| Omission::Extension(name.into())))
}
