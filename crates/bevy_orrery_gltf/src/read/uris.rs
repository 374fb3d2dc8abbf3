//! Follows URIs: to embedded data, or to files within the allowed folders, and nowhere else.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use bytes::Bytes;
use data_url::DataUrl;
use percent_encoding::percent_decode_str;

use super::report::Notes;
use crate::GltfError;
use crate::error::invalid;

/// Where a model's other files may be.
#[derive(Default)]
pub struct Folders {
    /// What its URIs are relative to.
    pub own: Option<PathBuf>,
    pub wider: Option<PathBuf>,
    /// For a model that was stored with its files: those, by their URIs.
    pub held: HashMap<String, Bytes>,
}

/// A file that a model names.

#[derive(Clone)]
pub enum External {
    OnDisk(PathBuf),
    Held(Bytes),
}

impl External {
    /// Equal for the same file under two URIs.
    pub fn key(&self) -> (Option<PathBuf>, usize) {
        match self {
            Self::OnDisk(path) => (Some(path.clone()), 0),
            Self::Held(bytes) => (None, bytes.as_ptr().addr()),
        }
    }

    pub fn size(&self) -> Result<u64, GltfError> {
        match self {
            Self::OnDisk(path) => file_size(path),
            Self::Held(bytes) => Ok(bytes.len() as u64),
        }
    }

    /// Up to `most` of its bytes, which is no more than its [`size`](Self::size).
    pub fn read(&self, most: u64) -> Result<Bytes, GltfError> {
        match self {
            Self::OnDisk(path) => read_file(path, most),
            Self::Held(bytes) => Ok(bytes.slice(..most as usize)),
        }
    }
}

pub fn is_embedded(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

/// The bytes and the media type of a data URI.
pub fn embedded(uri: &str, place: impl Display + Copy) -> Result<(Bytes, String), GltfError> {
    let url = DataUrl::process(uri.trim_end_matches('='))
        .map_err(|_| invalid(place, "its data URI has no comma"))?;
    let media_type = format!("{}/{}", url.mime_type().type_, url.mime_type().subtype);
    let bytes = url.decode_to_vec().map_err(|error| invalid(place, format!("bad base64: {error}")));
    bytes.map(|(bytes, _)| (bytes.into(), media_type))
}

impl Folders {
    /// The file that a URI names.
    pub fn resolve(
        &self,
        uri: &str,
        place: impl Display,
        notes: &mut Notes,
    ) -> Result<External, GltfError> {
        if let Some(bytes) = self.held.get(uri) {
            return Ok(External::Held(bytes.clone()));
        }
        let name = percent_decode_str(uri).decode_utf8_lossy();
        let is_repaired = name.contains('\\');
        let name = &name.replace('\\', "/");
        let foreign = || GltfError::ForeignUri { place: place.to_string(), uri: uri.to_owned() };
        let real = |path: &Path| {
            path.canonicalize().map_err(|cause| GltfError::Io { path: path.into(), cause })
        };
        let has_scheme = uri.split('/').next().is_some_and(|first| first.contains(':'));
        let own = self.own.as_ref().or(self.wider.as_ref()).filter(|_| !has_scheme);
        let own = real(own.ok_or_else(foreign)?)?;
        let wider = self.wider.as_deref().map(real).transpose()?;
        let is_allowed = |path: &Path| {
            path.starts_with(&own) || wider.as_ref().is_some_and(|wider| path.starts_with(wider))
        };
        // First by its name alone, so that nothing outside is even looked for.
        let mut path = own.clone();
        for part in Path::new(name).components() {
            match part {
                Component::Normal(part) => path.push(part),
                Component::CurDir => {}
                Component::ParentDir => _ = path.pop(),
                Component::RootDir | Component::Prefix(_) => return Err(foreign()),
            }
        }
        // A symbolic link can lead out too.
        let path = is_allowed(&path).then(|| real(&path)).transpose()?;
        let path = path.filter(|path| is_allowed(path)).ok_or_else(foreign)?;
        if is_repaired {
            notes.repaired(&place, "the backslashes of its URI are taken as slashes");
        }
        Ok(External::OnDisk(path))
    }
}

/// The size of a regular file. A pipe or a device might never end.
pub fn file_size(path: &Path) -> Result<u64, GltfError> {
    let failed = |cause| GltfError::Io { path: path.into(), cause };
    let metadata = path.metadata().map_err(failed)?;
    if metadata.is_file() {
        Ok(metadata.len())
    } else {
        Err(failed(std::io::Error::other("it is not a regular file")))
    }
}

/// Reads up to `most` bytes of a file, which [`file_size`] has given or exceeds.
pub fn read_file(path: &Path, most: u64) -> Result<Bytes, GltfError> {
    let mut bytes = Vec::new();
    let mut read = || {
        bytes.try_reserve_exact(usize::try_from(most).unwrap_or(usize::MAX))?;
        std::fs::File::open(path)?.take(most).read_to_end(&mut bytes)
    };
    read().map_err(|cause| GltfError::Io { path: path.into(), cause })?;
    Ok(bytes.into())
}
