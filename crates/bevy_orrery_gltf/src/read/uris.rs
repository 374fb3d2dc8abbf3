//! Follows URIs: to embedded data, or to files within the allowed folders, and nowhere else.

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
pub struct Folders {
    /// What its URIs are relative to.
    pub own: Option<PathBuf>,
    pub wider: Option<PathBuf>,
}

/// The bytes and the media type of a data URI. `None` if it is another kind.
pub fn embedded(uri: &str, place: impl Display) -> Option<Result<(Bytes, String), GltfError>> {
    uri.get(..5).filter(|scheme| scheme.eq_ignore_ascii_case("data:"))?;
    let Ok(url) = DataUrl::process(uri.trim_end_matches('=')) else {
        return Some(Err(invalid(place, "its data URI has no comma")));
    };
    let media_type = format!("{}/{}", url.mime_type().type_, url.mime_type().subtype);
    let bytes = url.decode_to_vec().map_err(|error| invalid(place, format!("bad base64: {error}")));
    Some(bytes.map(|(bytes, _)| (bytes.into(), media_type)))
}

impl Folders {
    /// The real path of the file that a URI names.
    pub fn resolve(
        &self,
        uri: &str,
        place: impl Display,
        notes: &mut Notes,
    ) -> Result<PathBuf, GltfError> {
        let name = percent_decode_str(uri).decode_utf8_lossy();
        let strict = self.find(&name, uri, &place);
        if !matches!(strict, Err(GltfError::Io { .. })) {
            return strict;
        }
        // Some exporters write the path as their system has it.
        let written = [name.replace('\\', "/"), uri.replace('\\', "/")];
        let found = written.iter().find_map(|name| self.find(name, uri, &place).ok());
        found
            .inspect(|_| notes.repaired(place, "its URI is taken as a plain path"))
            .map_or(strict, Ok)
    }

    fn find(&self, name: &str, uri: &str, place: impl Display) -> Result<PathBuf, GltfError> {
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
        path.filter(|path| is_allowed(path)).ok_or_else(foreign)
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
