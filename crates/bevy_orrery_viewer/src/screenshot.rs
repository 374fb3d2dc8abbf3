//! A picture with no window.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use bevy_orrery::glam::UVec2;
use image::RgbaImage;

use crate::document::Document;
use crate::eye::Eye;
use crate::picture::{Look, Picture};
use crate::render::Renderer;

pub fn take(document: &Document, eye: &Eye, look: &Look, size: UVec2) -> Result<RgbaImage> {
    let view = eye.view(document, size.as_vec2())?;
    let picture = Picture::new(document, view, eye.pivot(document, &view), look)?;
    let mut renderer = Renderer::headless()?;
    renderer.draw(&picture, size)?;
    renderer.read()
}

pub fn save(document: &Document, eye: &Eye, look: &Look, size: UVec2, out: &Path) -> Result<()> {
    let is_png = out.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("png"));
    ensure!(is_png, "{out:?} must end in .png");
    take(document, eye, look, size)?.save(out).with_context(|| format!("cannot write {out:?}"))?;
    println!("Wrote {out:?}");
    Ok(())
}
