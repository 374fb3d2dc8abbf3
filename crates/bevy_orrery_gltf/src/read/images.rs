//! Fetches the bytes of images, and tells what kind they are.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use bevy_orrery_scene::Image;
use bytes::Bytes;

use super::buffers::Buffers;
use super::catalog::Catalog;
use super::report::{Notes, problem_at};
use super::{File, Omission, container, uris};
use crate::GltfError;
use crate::budget::Budget;
use crate::error::{invalid, item};
use crate::list::{List, Place};
use crate::schema::{self, IMAGE_FORMATS};

/// Where each image is, and the media type that the file claims for it.
pub struct Located(Vec<Result<(Location, Option<String>), GltfError>>);

enum Location {
    Embedded(Bytes),
    /// With its size.
    File(uris::External, u64),
    View(usize),
}

impl Located {
    /// Counts all against `budget` before any file is read.
    pub fn new(file: &File, budget: &mut Budget, notes: &mut Notes) -> Result<Self, GltfError> {
        let images: Vec<_> = file.document.all(List::Images, notes).collect();
        let (mut located, mut sizes) = (Vec::new(), HashMap::new());
        for (index, image) in images.into_iter().enumerate() {
            let place = List::Images.at(index);
            let found = image.and_then(|image| locate(file, image, place, notes));
            match &found {
                Ok((Location::Embedded(data), _)) => {
                    budget.spend(data.len() as u64, "bytes", place)?
                }
                Ok((Location::File(external, size), _))
                    if sizes.insert(external.key(), *size).is_none() =>
                {
                    budget.read(*size, place)?;
                }
                _ => {}
            }
            located.push(found);
        }
        Ok(Self(located))
    }

    /// Each image, unless it is missing. Those that name one file share it.
    pub fn read(
        self,
        catalog: &Catalog,
        buffers: &Buffers,
        notes: &mut Notes,
    ) -> Vec<Option<Image>> {
        let mut files = HashMap::<_, Image>::new();
        let mut read = |place, (location, claimed)| match location {
            Location::Embedded(bytes) => identify(bytes, claimed, place),
            Location::File(external, size) => Ok(match files.entry(external.key()) {
                Entry::Occupied(known) => known.get().clone(),
                Entry::Vacant(new) => {
                    new.insert(identify(external.read(size)?, claimed, place)?).clone()
                }
            }),
            Location::View(index) => {
                let view = item(&catalog.views, List::BufferViews, index, place)?;
                let bytes =
                    buffers.window(index, view.buffer, view.byte_offset, view.byte_length)?;
                identify(bytes, claimed, place)
            }
        };
        let image = |(index, located): (usize, Result<_, GltfError>)| {
            let place = List::Images.at(index);
            let missing =
                |error| Omission::MissingImage { index, problem: problem_at(place, &error) };
            let image = located.and_then(|located| read(place, located));
            image.map_err(|error| notes.0.insert(missing(error))).ok()
        };
        self.0.into_iter().enumerate().map(image).collect()
    }
}

fn locate(
    file: &File,
    image: schema::Image,
    place: Place,
    notes: &mut Notes,
) -> Result<(Location, Option<String>), GltfError> {
    let location = match (image.buffer_view, &image.uri) {
        (Some(view), _) => Location::View(view),
        (None, Some(uri)) if uris::is_embedded(uri) => {
            let (bytes, kind) = uris::embedded(uri, place)?;
            return Ok((Location::Embedded(bytes), image.mime_type.or(Some(kind))));
        }
        (None, Some(uri)) => {
            let external = file.folders.resolve(uri, place, notes)?;
            let size = external.size()?;
            Location::File(external, size)
        }
        (None, None) => return Err(invalid(place, "it has neither a URI nor a buffer view")),
    };
    Ok((location, image.mime_type))
}

/// The bytes count for more than the claim, which is often wrong.
fn identify(bytes: Bytes, claimed: Option<String>, place: Place) -> Result<Image, GltfError> {
    if let Some(problem) = container::stand_in(&bytes) {
        return Err(invalid(place, problem));
    }
    let has = |(magic, at): (&[u8], usize)| bytes.get(at..at + magic.len()) == Some(magic);
    let found = IMAGE_FORMATS.iter().find(|format| has(format.magic)).map(|it| it.media_type);
    Ok(Image::new(found.or(claimed.as_deref()).unwrap_or("application/octet-stream"), bytes))
}
