//! A picture with no window.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use bevy_orrery::glam::UVec2;
use image::RgbaImage;

use crate::document::Document;
use crate::eye::Eye;
use crate::picture::{Look, Picture};
use crate::render::{Gpu, Renderer};

pub fn take(
    gpu: &Gpu,
    document: &mut Document,
    eye: &Eye,
    look: &Look,
    size: UVec2,
) -> Result<RgbaImage> {
    let view = eye.view(document, size.as_vec2())?;
    let picture = Picture::new(document, view, eye.pivot(document, &view), look)?;
    let mut renderer = Renderer::new(gpu)?;
    renderer.draw(&picture, &mut document.images, size)?;
    if let Some(problem) = renderer.problems(document).next() {
        bail!(problem);
    }
    renderer.read()
}

pub fn save(
    document: &mut Document,
    eye: &Eye,
    look: &Look,
    size: UVec2,
    out: &Path,
) -> Result<()> {
    let is_png = out.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("png"));
    ensure!(is_png, "{out:?} must end in .png");
    let image = take(&Gpu::headless()?, document, eye, look, size)?;
    document.problems().for_each(|problem| eprintln!("warning: {problem}"));
    image.save(out).with_context(|| format!("cannot write {out:?}"))?;
    println!("Wrote {out:?}");
    Ok(())
}
