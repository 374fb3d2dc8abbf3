//! Decodes a scene's images, and holds their pixels until the GPU has them.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use anyhow::{Result, anyhow, ensure};
use bevy_orrery::scene::Image;
use image::{DynamicImage, ImageDecoder, ImageReader, RgbaImage};

use crate::loading::Progress;

/// No GPU is asked for more than this many pixels a side.
const LONGEST_SIDE: u32 = 16_384;
/// Of all images together: 128 of 4096 by 4096. A small file can declare far more than a machine holds.
const MOST_PIXELS: u64 = 1 << 31;

#[derive(Default)]
pub struct Images {
    entries: BTreeMap<u64, Entry>,
}

struct Entry {
    /// What a message calls it.
    label: String,
    /// `None` once the GPU has them.
    pixels: Result<Option<RgbaImage>>,
    /// Why the last device did not take them. The next one may.
    refusal: Option<anyhow::Error>,
}

/// Checks the size that the header declares, and counts it in `total`, before any pixel is read.
fn decode(image: &Image, total: &AtomicU64) -> Result<RgbaImage> {
    let mut reader = ImageReader::new(Cursor::new(image.bytes())).with_guessed_format()?;
    let is_known = reader.format().is_some_and(|format| format.reading_enabled());
    ensure!(is_known, "it is no PNG, JPEG or WebP image (its type is {:?})", image.media_type());
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(8 * u64::from(LONGEST_SIDE).pow(2));
    reader.limits(limits);
    let damaged = |error| anyhow!("it cannot be decoded: {error}");
    let decoder = reader.into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    ensure!(
        width.max(height) <= LONGEST_SIDE,
        "it has {width} by {height} pixels, and the limit is {LONGEST_SIDE} a side"
    );
    let add = |sum| Some(sum + u64::from(width * height)).filter(|&sum| sum <= MOST_PIXELS);
    ensure!(
        total.try_update(Relaxed, Relaxed, add).is_ok(),
        "the scene's images have over {MOST_PIXELS} pixels in all"
    );
    Ok(DynamicImage::from_decoder(decoder).map_err(damaged)?.into_rgba8())
}

impl Images {
    /// Decodes each image, on all cores. Each comes with its label.
    pub fn decode(images: &[(Image, String)], progress: &Progress) -> Result<Self> {
        let (next, total, entries) =
            (AtomicUsize::new(0), AtomicU64::new(0), Mutex::new(BTreeMap::new()));
        let work = || loop {
            let number = next.fetch_add(1, Relaxed);
            let Some((image, label)) = images.get(number) else { return anyhow::Ok(()) };
            let share = number as f32 / images.len() as f32;
            progress.report(
                0.5 + share / 2.0,
                format!("Decoding image {} of {}", number + 1, images.len()),
            )?;
            let pixels = decode(image, &total).map(Some);
            let entry = Entry { label: label.clone(), pixels, refusal: None };
            entries.lock().expect("an insert does not panic").insert(image.id(), entry);
        };
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(images.len());
        std::thread::scope(|scope| {
            (1..threads).for_each(|_| _ = scope.spawn(work));
            work()
        })?;
        Ok(Self { entries: entries.into_inner()? })
    }

    /// Hands an image's pixels to `upload`, and lets them go. If they are wanted again, as after the
    /// loss of a device, they are decoded again. A failure becomes one of the problems.
    pub fn spend<T>(
        &mut self,
        image: &Image,
        upload: impl FnOnce(&RgbaImage) -> Result<T>,
    ) -> Option<T> {
        let entry = self.entries.get_mut(&image.id())?;
        let kept = entry.pixels.as_mut().ok()?.take();
        let pixels = kept.map_or_else(|| decode(image, &AtomicU64::new(0)), Ok);
        entry.refusal = None;
        pixels.and_then(|pixels| upload(&pixels)).map_err(|error| entry.refusal = Some(error)).ok()
    }

    /// A message for each image that is not shown.
    pub fn problems(&self) -> impl Iterator<Item = String> {
        self.entries.values().filter_map(|Entry { label, pixels, refusal }| {
            Some(format!("{label} is not shown: {}", pixels.as_ref().err().or(refusal.as_ref())?))
        })
    }
}
