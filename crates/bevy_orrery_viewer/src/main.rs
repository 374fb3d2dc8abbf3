//! Shows a glTF scene, plays its clips, and lets you pick, move and reparent its nodes.

mod document;
mod eye;
mod loading;
mod picture;
mod render;
mod screenshot;
mod solar;
#[cfg(test)]
mod tests;
mod window;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use bevy_ecs::world::World;
use bevy_orrery::glam::UVec2;
use bevy_orrery::prelude::NodePath;
use clap::Parser;

use document::Document;
use eye::Eye;
use loading::{Loading, Progress};
use picture::Look;
use window::Viewer;

/// The longest side of a picture, in pixels.
const LARGEST_SIDE: u32 = 8192;
/// A file that opens within this time is there before the window is.
const HEAD_START: Duration = Duration::from_millis(300);

/// Shows a glTF scene, plays its clips, and lets you pick, move and reparent its nodes and save the result.
#[derive(Parser)]
#[command(version, after_help = window::controls_as_text())]
struct Arguments {
    /// The .glb or .gltf file to open. Without one, a solar system is shown
    file: Option<PathBuf>,
    /// Write a picture and exit. It needs a graphics adapter, but no window or display
    #[arg(long, value_name = "OUT.png")]
    screenshot: Option<PathBuf>,
    /// The size of the picture or the window, each side up to 8192
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "1280x800", value_parser = parse_size)]
    size: UVec2,
    #[command(flatten)]
    start: Start,
    /// Leave out the grid, and the symbols for cameras and lights
    #[arg(long)]
    no_guides: bool,
    /// Show the joints of skins
    #[arg(long)]
    skeleton: bool,
}

/// How a scene is shown at first.
#[derive(Default, clap::Args)]
struct Start {
    /// Look through a camera of the scene: its node's name, or its number from 1
    #[arg(long, value_name = "CAMERA")]
    camera: Option<String>,
    /// Show a clip of the file: its name, or its number from 0
    #[arg(long, value_name = "CLIP")]
    clip: Option<String>,
    /// Hold that clip, or the first, at this time
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    time: Option<f32>,
}

impl Start {
    /// Poses the scene, and returns the camera.
    fn apply(&self, document: &mut Document) -> Result<Option<NodePath>> {
        if self.clip.is_some() || self.time.is_some() {
            let clip = self.clip.as_ref().map_or(Ok(0), |wanted| document.find_clip(wanted))?;
            document.seek(clip, self.time.unwrap_or(0.0))?;
            document.update(0.0);
        }
        self.camera.as_ref().map(|wanted| document.find_camera(wanted)).transpose()
    }
}

fn parse_size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=LARGEST_SIDE).contains(side));
    text.split_once(['x', 'X'])
        .and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)))
        .ok_or(format!("write two numbers from 1 to {LARGEST_SIDE}, such as 1280x800"))
}

fn run(Arguments { file, screenshot, size, start, no_guides, skeleton }: Arguments) -> Result<()> {
    let look = Look { guides: !no_guides, skeleton, ..Look::default() };
    if let Some(out) = screenshot {
        let mut document = match file {
            Some(path) => Document::open(&path, &Progress::default())?,
            None => Document::new(solar::system()?)?,
        };
        let camera = start.apply(&mut document)?;
        let eye = Eye::overlooking(&document, size.as_vec2(), camera);
        return screenshot::save(&mut document, &eye, &look, size, &out);
    }
    let mut viewer = Viewer::new(Document::new(World::new())?, look);
    match file {
        Some(path) => viewer.open(Loading::start(path), Some(start)),
        None => viewer.begin(Document::new(solar::system()?)?, &start)?,
    }
    viewer.await_file(HEAD_START)?;
    viewer.run(size)
}

fn main() -> ExitCode {
    if let Err(error) = run(Arguments::parse()) {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
