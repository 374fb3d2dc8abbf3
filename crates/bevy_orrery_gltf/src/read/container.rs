//! Takes a file's bytes apart into its JSON text and its binary chunk.

use byteorder::{ByteOrder, LittleEndian};
use bytes::Bytes;

use super::report::Notes;
use crate::GltfError;
use crate::error::invalid;

pub const VERSION_1: &str = "this is glTF 1, and only 2 is read";

/// The parts of a file. One that is no `.glb` has only its text.
pub struct Chunks {
    pub text: String,
    pub binary: Option<Bytes>,
    /// Each with its header.
    pub others: Vec<Bytes>,
}

pub fn split(file: &Bytes, notes: &mut Notes) -> Result<Chunks, GltfError> {
    let mut others = Vec::new();
    let (json, binary) =
        if file.starts_with(b"glTF") { chunks(file, &mut others)? } else { (&file[..], None) };
    if let Some(problem) = stand_in(json) {
        return Err(invalid("the file", problem));
    }
    let (text, _, has_replaced) = encoding_rs::UTF_8.decode(json);
    if has_replaced {
        notes.repaired("the JSON", "bytes that are not UTF-8 are replaced by \u{fffd}");
    }
    let unpadded = text.trim_end_matches(['\0', ' ', '\r', '\n']);
    if text[unpadded.len()..].contains('\0') {
        notes.repaired("the JSON", "the zero bytes after it are skipped");
    }
    let others = others.into_iter().map(|chunk| file.slice_ref(chunk)).collect();
    Ok(Chunks { text: unpadded.to_owned(), binary: binary.map(|it| file.slice_ref(it)), others })
}

/// Why a file that stands in for another holds nothing.
pub fn stand_in(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [] => Some("it is empty"),
        _ if bytes.starts_with(b"version https://git-lfs") => {
            Some("it is a Git LFS pointer; `git lfs pull` fetches the real file")
        }
        _ => None,
    }
}

fn chunks<'a>(
    file: &'a [u8],
    others: &mut Vec<&'a [u8]>,
) -> Result<(&'a [u8], Option<&'a [u8]>), GltfError> {
    let bad = |problem: &str| invalid("the GLB container", problem);
    let word = |bytes: &[u8]| LittleEndian::read_u32(bytes) as usize;
    let header = file.get(..12).ok_or_else(|| bad("its header is cut short"))?;
    let length = word(&header[8..]);
    match word(&header[4..]) {
        2 => {}
        1 => return Err(bad(VERSION_1)),
        version => return Err(bad(&format!("this is version {version}, and only 2 is read"))),
    }
    let cut_short =
        || bad(&format!("its header says {length} bytes, but the file has {}", file.len()));
    let mut rest = file.get(12..length).ok_or_else(cut_short)?;
    let (mut json, mut binary) = (None, None);
    // Less than a chunk's header is padding.
    while let Some((header, body)) = rest.split_at_checked(8) {
        let (data, after) = body.split_at_checked(word(header)).ok_or_else(|| {
            bad(&format!("the chunk at byte {} runs past the end", length - rest.len()))
        })?;
        match &header[4..] {
            b"JSON" => json = json.or(Some(data)),
            b"BIN\0" => binary = binary.or(Some(data)),
            // Zeros are padding too.
            b"\0\0\0\0" => {}
            _ => others.push(&rest[..8 + data.len()]),
        }
        // Some exporters pad a chunk, and leave the padding out of its length.
        let padding = data.len().wrapping_neg() % 4;
        let is_padded = after.get(padding + 4..padding + 8) == Some(b"BIN\0");
        rest = if is_padded { &after[padding..] } else { after };
    }
    Ok((json.ok_or_else(|| bad("it has no JSON chunk"))?, binary))
}
