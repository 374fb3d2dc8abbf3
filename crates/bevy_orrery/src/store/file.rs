//! Stored scenes as files: JSON if the name ends in `.json`, and else MessagePack.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use bevy_orrery_scene::MemoryBudget;

use super::error::damaged;
use super::format::Incoming;
use super::{Components, StoreError, StoredScene};

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
}

fn parse<Extra: Components>(bytes: &[u8], is_json: bool) -> Result<Incoming<Extra>, StoreError> {
    match is_json {
        true => serde_json::from_slice(bytes).map_err(damaged),
        false => rmp_serde::from_slice(bytes).map_err(damaged),
    }
}

impl<Extra: Components> StoredScene<Extra> {
    /// Writes the scene to a file: as JSON if its name ends in `.json`, and else in a binary form, which is
    /// smaller and faster. The file takes the place of any old one only once it is whole and reads back.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), StoreError> {
        let (path, is_json) = (path.as_ref(), is_json(path.as_ref()));
        let packed = self.pack(is_json)?;
        let bytes = match is_json {
            true => serde_json::to_vec(&packed).map_err(damaged)?,
            false => rmp_serde::to_vec_named(&packed).map_err(damaged)?,
        };
        drop(packed);
        parse::<Extra>(&bytes, is_json)
            .map_err(|it| damaged(format_args!("the scene would not read back: {it}")))?;
        replace(path, &bytes).map_err(|cause| StoreError::Io { path: path.into(), cause })
    }

    /// Like [`open`](StoredScene::open), with the components that `Extra` lists too, and within this budget.
    pub fn open_with(path: impl AsRef<Path>, budget: MemoryBudget) -> Result<Self, StoreError> {
        let path = path.as_ref();
        let failed = |cause| StoreError::Io { path: path.into(), cause };
        let metadata = path.metadata().map_err(failed)?;
        if !metadata.is_file() {
            return Err(failed(io::Error::other("it is not a regular file")));
        }
        let limit = budget.limit(metadata.len());
        if metadata.len() > limit {
            return Err(StoreError::TooLarge { what: "bytes", limit });
        }
        parse(&std::fs::read(path).map_err(failed)?, is_json(path))?.unpack(budget)
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = Path::new(".").join(path.parent().unwrap_or(path));
    // Made as any other file is, not private as a temporary one would be.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file.persist(path).map(drop)?)
}
