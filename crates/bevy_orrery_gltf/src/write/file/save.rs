//! Writes files so that no model is ever half-written.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tempfile::NamedTempFile;

use crate::GltfError;
use crate::schema::IMAGE_FORMATS;
use crate::write::file::Finished;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
/// Of the name of a file beside the model, so that it stays within what file systems allow.
const MOST_CHARACTERS: usize = 60;

pub fn one_file(file: &Finished, path: &Path) -> Result<(), GltfError> {
    let pieces = if is_binary(path)? { file.glb()? } else { vec![file.embedded().into()] };
    replace(path, &pieces)
}

/// The model is written last, and no file that an old one may name is touched before.
pub fn with_files(file: &Finished, path: &Path) -> Result<(), GltfError> {
    if is_binary(path)? {
        return one_file(file, path);
    }
    let mut beside = Beside { folder: folder_of(path), made: Vec::new(), next: HashMap::new() };
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut write = || {
        let (mut uris, mut written) = (HashMap::new(), HashMap::<_, String>::new());
        for (index, picture) in file.pictures() {
            let format =
                IMAGE_FORMATS.iter().find(|it| it.media_type == picture.image.media_type());
            let own =
                picture.file_name.as_ref().and_then(|name| Path::new(name).file_stem()?.to_str());
            let name = own.map_or_else(|| format!("{stem}-image{index}"), Into::into);
            let pieces = [Bytes::from_owner(picture.image.clone())];
            let ending = format.map_or("bin", |it| it.ending);
            // Images that share their bytes share a file.
            let uri = match written.entry((pieces[0].as_ptr(), pieces[0].len(), ending)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(beside.add(&name, ending, &pieces)?),
            };
            uris.insert(index, uri.clone());
        }
        let laid = file.lay_out(&|picture| uris.get(&picture).cloned());
        let uri =
            (!laid.data.is_empty()).then(|| beside.add(&stem, "bin", &laid.data)).transpose()?;
        replace(path, &[file.json(laid, uri).into()])
    };
    write().inspect_err(|_| beside.made.iter().for_each(|path| _ = std::fs::remove_file(path)))
}

fn is_binary(path: &Path) -> Result<bool, GltfError> {
    match path.extension() {
        Some(ending) if ending.eq_ignore_ascii_case("glb") => Ok(true),
        Some(ending) if ending.eq_ignore_ascii_case("gltf") => Ok(false),
        _ => Err(GltfError::UnknownFormat(path.into())),
    }
}

fn folder_of(path: &Path) -> PathBuf {
    Path::new(".").join(path.parent().unwrap_or(path))
}

fn replace(path: &Path, pieces: &[Bytes]) -> Result<(), GltfError> {
    let written = temporary(&folder_of(path), pieces).and_then(|file| Ok(file.persist(path)?));
    written.map(drop).map_err(|cause| GltfError::Io { path: path.into(), cause })
}

fn temporary(folder: &Path, pieces: &[Bytes]) -> io::Result<NamedTempFile> {
    // Made as any other file is, not private as a temporary one would be.
    let file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    let mut writer = BufWriter::new(file.as_file());
    pieces.iter().try_for_each(|piece| writer.write_all(piece))?;
    writer.into_inner()?.sync_all()?;
    Ok(file)
}

/// The files beside a model.
struct Beside {
    folder: PathBuf,
    /// Those that were not there before.
    made: Vec<PathBuf>,
    /// For each name, the first number that has not been tried.
    next: HashMap<String, usize>,
}

impl Beside {
    /// The URI of a file with these bytes, which is written unless it is there.
    fn add(&mut self, name: &str, ending: &str, pieces: &[Bytes]) -> Result<String, GltfError> {
        let is_safe = |c: char| !(c.is_control() || r#"/\:*?"<>|"#.contains(c));
        let safe = name.trim_start_matches('.').chars().map(|c| if is_safe(c) { c } else { '_' });
        let stem: String = safe.take(MOST_CHARACTERS).collect();
        let next = self.next.entry(format!("{stem}.{ending}")).or_insert(1);
        loop {
            let name = match std::mem::replace(next, *next + 1) {
                1 => format!("{stem}.{ending}"),
                number => format!("{stem}-{number}.{ending}"),
            };
            let path = self.folder.join(&name);
            match path.symlink_metadata() {
                Ok(found) if found.is_file() && holds(&path, pieces).unwrap_or(false) => {}
                Ok(_) => continue,
                Err(_) => {
                    let written = temporary(&self.folder, pieces)
                        .and_then(|file| Ok(file.persist_noclobber(&path)?));
                    written.map_err(|cause| GltfError::Io { path: path.clone(), cause })?;
                    self.made.push(path);
                }
            }
            return Ok(utf8_percent_encode(&name, ESCAPED).to_string());
        }
    }
}

fn holds(path: &Path, pieces: &[Bytes]) -> io::Result<bool> {
    let (file, mut block) = (File::open(path)?, vec![0; 1 << 16]);
    if file.metadata()?.len() != pieces.iter().map(|piece| piece.len() as u64).sum::<u64>() {
        return Ok(false);
    }
    let mut file = BufReader::new(file);
    for wanted in pieces.iter().flat_map(|piece| piece.chunks(1 << 16)) {
        file.read_exact(&mut block[..wanted.len()])?;
        if block[..wanted.len()] != *wanted {
            return Ok(false);
        }
    }
    Ok(true)
}
