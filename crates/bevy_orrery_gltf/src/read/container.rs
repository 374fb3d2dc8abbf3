//! Takes a file's bytes apart into its JSON and its binary chunk.

use crate::GltfError;
use crate::error::invalid;
use crate::schema::Document;

pub fn parse(bytes: &[u8]) -> Result<(Document, Option<Vec<u8>>), GltfError> {
    let (json, binary) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let mut parser = serde_json::Deserializer::from_slice(json);
    let document: Document = serde_path_to_error::deserialize(&mut parser).map_err(|error| {
        let place = error.path().to_string().escape_debug().to_string();
        invalid(if matches!(&*place, "." | "?") { "the JSON" } else { &place }, error.inner())
    })?;
    parser.end().map_err(|error| invalid("the JSON", error))?;
    let version = &document.asset.version;
    if version.split('.').next() != Some("2") {
        return Err(invalid(
            "asset.version",
            format!("this is glTF {version:?}, and only 2 is read"),
        ));
    }
    Ok((document, binary.map(<[u8]>::to_vec)))
}

/// The `gltf` crate's reader panics on a short header, and refuses chunks that it should skip.
fn chunks(file: &[u8]) -> Result<(&[u8], Option<&[u8]>), GltfError> {
    let bad = |problem: String| invalid("the GLB container", problem);
    let word = |bytes: &[u8], at: usize| {
        Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
    };
    let (version, length) =
        word(file, 4).zip(word(file, 8)).ok_or_else(|| bad("its header is cut short".into()))?;
    if version != 2 {
        return Err(bad(format!("this is version {version}, and only 2 is read")));
    }
    let cut_short =
        || bad(format!("its header says {length} bytes, but the file has {}", file.len()));
    let mut rest = file.get(12..length).ok_or_else(cut_short)?;
    let (mut json, mut binary) = (None, None);
    while !rest.is_empty() {
        let chunk = word(rest, 0).and_then(|length| rest.get(8..)?.split_at_checked(length));
        let (data, after) = chunk.ok_or_else(|| {
            bad(format!("the chunk at byte {} runs past the end", length - rest.len()))
        })?;
        match &rest[4..8] {
            b"JSON" => json = json.or(Some(data)),
            b"BIN\0" => binary = binary.or(Some(data)),
            _ => {}
        }
        rest = after;
    }
    Ok((json.ok_or_else(|| bad("it has no JSON chunk".into()))?, binary))
}
