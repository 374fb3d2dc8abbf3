//! Takes a file's bytes apart into its JSON text and its binary chunk.

use std::borrow::Cow;

use byteorder::{ByteOrder, LittleEndian};
use bytes::Bytes;

use super::report::Notes;
use crate::GltfError;
use crate::error::invalid;

pub const VERSION_1: &str = "this is glTF 1, and only 2 is read";

pub fn split(file: &Bytes, notes: &mut Notes) -> Result<(String, Option<Bytes>), GltfError> {
    let (json, binary) = if file.starts_with(b"glTF") { chunks(file)? } else { (&file[..], None) };
    if let Some(problem) = other_content(json) {
        return Err(invalid("the file", problem));
    }
    let text = String::from_utf8_lossy(json);
    if matches!(text, Cow::Owned(_)) {
        notes.repaired("the JSON", "bytes that are not UTF-8 are replaced by \u{fffd}");
    }
    let unpadded = text.trim_end_matches(['\0', ' ', '\r', '\n']);
    if text[unpadded.len()..].contains('\0') {
        notes.repaired("the JSON", "the zero bytes after it are skipped");
    }
    let json = unpadded.trim_start_matches('\u{feff}').to_owned();
    Ok((json, binary.map(|binary| file.slice_ref(binary))))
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

/// What people commonly have in the place of JSON.
fn other_content(json: &[u8]) -> Option<&'static str> {
    match json {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, b'{', ..] | [b'{', 0, ..] => {
            Some("its text is UTF-16, and glTF must be saved as UTF-8")
        }
        [0x1f, 0x8b, ..] | [b'P', b'K', 3, 4, ..] => Some("it is an archive, to be unpacked first"),
        _ if json.trim_ascii_start().starts_with(b"<") => Some("it is a web page or XML, not glTF"),
        _ => stand_in(json),
    }
}

fn chunks(file: &[u8]) -> Result<(&[u8], Option<&[u8]>), GltfError> {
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
            _ => {}
        }
        // Some exporters pad a chunk, and leave the padding out of its length.
        let padding = data.len().wrapping_neg() % 4;
        let is_padded = after.get(padding + 4..padding + 8) == Some(b"BIN\0");
        rest = if is_padded { &after[padding..] } else { after };
    }
    Ok((json.ok_or_else(|| bad("it has no JSON chunk"))?, binary))
}
