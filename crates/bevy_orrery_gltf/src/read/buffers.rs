//! Fetches the bytes of buffers, from within the model's folder and from nowhere else.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Read;
use std::path::{Component, Path};

use base64::Engine;
use percent_encoding::percent_decode_str;

use super::Gltf;
use crate::error::{invalid, item, too_large};
use crate::{GltfError, MAX_BYTES};

/// The buffers that have been read so far.
pub struct Buffers<'a> {
    file: &'a Gltf,
    read: HashMap<usize, Cow<'a, [u8]>>,
    bytes: u64,
}

impl<'a> Buffers<'a> {
    pub fn new(file: &'a Gltf) -> Self {
        Self { file, read: HashMap::new(), bytes: 0 }
    }

    /// The bytes and the stride of the buffer view that something at `place` refers to.
    pub fn view(&mut self, index: usize, place: &str) -> Result<(&[u8], Option<usize>), GltfError> {
        let view = item(&self.file.document.buffer_views, "bufferViews", index, place)?;
        let (place, buffer) = (format!("bufferViews[{index}]"), view.buffer.value());
        if !self.read.contains_key(&buffer) {
            let bytes = self.fetch(buffer, &place)?;
            self.read.insert(buffer, bytes);
        }
        let (bytes, start, length) = (
            &self.read[&buffer],
            view.byte_offset.map_or(0, |offset| offset.0),
            view.byte_length.0,
        );
        let window =
            || bytes.get(usize::try_from(start).ok()?..)?.get(..usize::try_from(length).ok()?);
        let outside = || {
            invalid(
                place,
                format!(
                    "its {length} bytes from {start} on are not within the {} of buffers[{buffer}]",
                    bytes.len()
                ),
            )
        };
        Ok((window().ok_or_else(outside)?, view.byte_stride.map(|stride| stride.0)))
    }

    fn fetch(&mut self, index: usize, referrer: &str) -> Result<Cow<'a, [u8]>, GltfError> {
        let buffer = item(&self.file.document.buffers, "buffers", index, referrer)?;
        let (place, length) = (format!("buffers[{index}]"), buffer.byte_length.0);
        self.bytes = self.bytes.saturating_add(length);
        if self.bytes > MAX_BYTES {
            return Err(too_large(place, MAX_BYTES, "bytes"));
        }
        let bytes: Cow<[u8]> = match (&buffer.uri, &self.file.binary) {
            (Some(uri), _) if uri.starts_with("data:") => {
                let (_, text) = uri
                    .split_once(";base64,")
                    .ok_or_else(|| invalid(&place, "its data URI is not base64"))?;
                let base64 = base64::engine::general_purpose::STANDARD_NO_PAD;
                base64
                    .decode(text.trim_end_matches('='))
                    .map_err(|error| invalid(&place, format!("bad base64: {error}")))?
                    .into()
            }
            (Some(uri), _) => read_file(&self.resolve(uri, &place)?, Some(length))?.into(),
            (None, Some(binary)) if index == 0 => binary.into(),
            (None, _) => {
                return Err(invalid(place, "it has no URI, and is not the binary chunk of a .glb"));
            }
        };
        if (bytes.len() as u64) < length {
            return Err(invalid(
                place,
                format!("it should have {length} bytes, but has {}", bytes.len()),
            ));
        }
        Ok(bytes)
    }

    fn resolve(&self, uri: &str, place: &str) -> Result<std::path::PathBuf, GltfError> {
        let foreign = || GltfError::ForeignUri { place: place.to_owned(), uri: uri.to_owned() };
        let name = percent_decode_str(uri)
            .decode_utf8()
            .map_err(|_| invalid(place, "its URI is not UTF-8"))?;
        let depth = Path::new(&*name).components().try_fold(0_usize, |depth, part| match part {
            Component::Normal(_) => Some(depth + 1),
            Component::CurDir => Some(depth),
            Component::ParentDir => depth.checked_sub(1),
            Component::RootDir | Component::Prefix(_) => None,
        });
        let has_scheme = uri.split('/').next().is_some_and(|first| first.contains(':'));
        let folder = self
            .file
            .folder
            .as_ref()
            .filter(|_| depth.is_some() && !has_scheme)
            .ok_or_else(foreign)?;
        // A symbolic link can lead out too.
        let real = |path: &Path| {
            path.canonicalize().map_err(|cause| GltfError::Io { path: path.into(), cause })
        };
        let path = real(&folder.join(&*name))?;
        if path.starts_with(real(folder)?) { Ok(path) } else { Err(foreign()) }
    }
}

/// Reads all of a file, or up to `most` bytes of it.
pub fn read_file(path: &Path, most: Option<u64>) -> Result<Vec<u8>, GltfError> {
    let failed = |cause| GltfError::Io { path: path.into(), cause };
    let metadata = path.metadata().map_err(failed)?;
    // A pipe or a device might never end.
    if !metadata.is_file() {
        return Err(failed(std::io::Error::other("it is not a regular file")));
    }
    let length = most.unwrap_or(metadata.len());
    if length > MAX_BYTES {
        return Err(too_large(format!("{path:?}"), MAX_BYTES, "bytes"));
    }
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(length).read_to_end(&mut bytes))
        .map_err(failed)?;
    Ok(bytes)
}
