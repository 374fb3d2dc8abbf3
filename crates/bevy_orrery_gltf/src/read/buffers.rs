//! Fetches the bytes of buffers.

use bytes::Bytes;

use super::report::{Notes, problem_at};
use super::{File, container, uris};
use crate::GltfError;
use crate::budget::Budget;
use crate::error::{invalid, item};
use crate::list::List;
use crate::schema::{Buffer, MESHOPT};

/// Enough of a file to tell whether it stands in for another.
const HEAD: u64 = 32;

/// The buffers as the JSON describes them.
pub struct Declared(Vec<Result<(Buffer, Option<Located>), GltfError>>);

/// A buffer's own file, and how many bytes of it count.
type Located = Result<(uris::External, u64), GltfError>;

/// The bytes of each buffer. One that could not be read is an error only where it is needed.
pub struct Buffers {
    bytes: Vec<Result<Bytes, GltfError>>,
    /// Whether each only gives compressed buffer views a place, and has no data.
    pub is_placeholder: Vec<bool>,
}

impl Declared {
    /// Counts all against `budget` before any is read.
    pub fn new(file: &File, budget: &mut Budget, notes: &mut Notes) -> Result<Self, GltfError> {
        let buffers: Vec<Result<Buffer, _>> = file.document.all(List::Buffers, notes).collect();
        let mut declared = Vec::new();
        for (index, buffer) in buffers.into_iter().enumerate() {
            let (place, length) =
                (List::Buffers.at(index), buffer.as_ref().map_or(0, |it| it.byte_length));
            let uri = buffer.as_ref().ok().and_then(|it| it.uri.as_deref());
            let located = uri.filter(|uri| !uris::is_embedded(uri)).map(|uri| {
                let external = file.folders.resolve(uri, place, notes)?;
                let size = external.size()?.min(length.max(HEAD));
                Ok((external, size))
            });
            match &located {
                Some(Ok((_, size))) => budget.read(*size, place)?,
                _ => budget.spend(uri.map_or(0, str::len) as u64, "bytes", place)?,
            }
            declared.push(buffer.map(|buffer| (buffer, located)));
        }
        Ok(Self(declared))
    }

    pub fn read(self, file: &File, notes: &mut Notes) -> Buffers {
        let mut buffers = Buffers { bytes: Vec::new(), is_placeholder: Vec::new() };
        for (index, buffer) in self.0.into_iter().enumerate() {
            let may_be_absent = buffer.as_ref().is_ok_and(|(buffer, _)| {
                MESHOPT.iter().any(|name| buffer.extensions[name]["fallback"] == true)
                    || buffer.uri.is_none()
                        && file.document.extension_names("extensionsUsed").any(is_meshopt)
            });
            let bytes =
                buffer.and_then(|(buffer, located)| fetch(file, index, &buffer, located, notes));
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
    located: Option<Located>,
    notes: &mut Notes,
) -> Result<Bytes, GltfError> {
    let (place, length) = (List::Buffers.at(index), buffer.byte_length);
    let bytes = match (&buffer.uri, &file.binary) {
        (Some(uri), _) => match located.transpose()? {
            None => uris::embedded(uri, place)?.0,
            Some((external, size)) => {
                let bytes = external.read(size)?;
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
