//! Fetches the bytes of buffers.

use bytes::Bytes;

use super::report::{Notes, problem_at};
use super::{File, container, uris};
use crate::GltfError;
use crate::error::{invalid, item};
use crate::list::List;
use crate::options::Budget;
use crate::schema::{Buffer, MESHOPT};

/// Enough of a file to tell whether it stands in for another.
const HEAD: u64 = 32;

/// The buffers as the JSON describes them.
pub struct Declared(Vec<Result<Buffer, GltfError>>);

/// The bytes of each buffer. One that could not be read is an error only where it is needed.
pub struct Buffers {
    bytes: Vec<Result<Bytes, GltfError>>,
    /// Whether each only gives compressed buffer views a place, and has no data.
    pub is_placeholder: Vec<bool>,
}

impl Declared {
    /// Counts all against `bytes` before any is read.
    pub fn new(file: &File, bytes: &mut Budget, notes: &mut Notes) -> Result<Self, GltfError> {
        let buffers: Vec<Result<Buffer, _>> = file.document.all(List::Buffers, notes).collect();
        for (index, buffer) in buffers.iter().enumerate() {
            // One with no URI is the binary chunk, or has no bytes.
            let held = buffer
                .as_ref()
                .ok()
                .filter(|it| it.uri.is_some() || index == 0 && file.binary.is_some());
            bytes.spend(held.map_or(0, |buffer| buffer.byte_length), List::Buffers.at(index))?;
        }
        Ok(Self(buffers))
    }

    pub fn read(self, file: &File, notes: &mut Notes) -> Buffers {
        let mut buffers = Buffers { bytes: Vec::new(), is_placeholder: Vec::new() };
        for (index, buffer) in self.0.into_iter().enumerate() {
            let may_be_absent = buffer.as_ref().is_ok_and(|buffer| {
                MESHOPT.iter().any(|name| buffer.extensions[name]["fallback"] == true)
                    || buffer.uri.is_none()
                        && file.document.extension_names("extensionsUsed").any(is_meshopt)
            });
            let bytes = buffer.and_then(|buffer| fetch(file, index, &buffer, notes));
            if let Some(error) = bytes.as_ref().err().filter(|_| !may_be_absent) {
                let place = List::Buffers.at(index);
                notes.dropped(place, problem_at(place, error));
            }
            buffers.is_placeholder.push(may_be_absent && bytes.is_err());
            buffers.bytes.push(bytes);
        }
        buffers
    }
}

fn is_meshopt(name: &str) -> bool {
    MESHOPT.contains(&name)
}

fn fetch(
    file: &File,
    index: usize,
    buffer: &Buffer,
    notes: &mut Notes,
) -> Result<Bytes, GltfError> {
    let (place, length) = (List::Buffers.at(index), buffer.byte_length);
    let bytes = match (&buffer.uri, &file.binary) {
        (Some(uri), _) => match uris::embedded(uri, place) {
            Some(embedded) => embedded?.0,
            None => {
                let path = file.folders.resolve(uri, place, notes)?;
                let bytes = uris::read_file(&path, uris::file_size(&path)?.min(length.max(HEAD)))?;
                if let Some(problem) = container::stand_in(&bytes).filter(|_| length > 0) {
                    return Err(invalid(place, format!("{uri:?}: {problem}")));
                }
                bytes
            }
        },
        (None, Some(binary)) if index == 0 => binary.clone(),
        (None, _) => {
            return Err(invalid(place, "it has no URI, and is not the binary chunk of a .glb"));
        }
    };
    match length.saturating_sub(bytes.len() as u64) {
        0 => {}
        1..4 => notes.repaired(place, "its length counts padding that it does not have"),
        _ => {
            let problem = format!("it should have {length} bytes, but has {}", bytes.len());
            return Err(invalid(place, problem));
        }
    }
    Ok(bytes)
}

impl Buffers {
    /// The part of a buffer that bufferViews[`view`] names.
    pub fn window(
        &self,
        view: usize,
        buffer: usize,
        start: u64,
        length: u64,
    ) -> Result<Bytes, GltfError> {
        let place = List::BufferViews.at(view);
        let bytes = item(&self.bytes, List::Buffers, buffer, place)?;
        match start.checked_add(length) {
            Some(end) if end <= bytes.len() as u64 => Ok(bytes.slice(start as usize..end as usize)),
            _ => Err(invalid(
                place,
                format!(
                    "its {length} bytes from {start} on are not within the {} of buffers[{buffer}]",
                    bytes.len()
                ),
            )),
        }
    }

    /// All of a buffer, if it was read.
    pub fn get(&self, buffer: usize) -> Option<&Bytes> {
        self.bytes.get(buffer)?.as_ref().ok()
    }
}
