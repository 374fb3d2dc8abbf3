//! Shows a glTF scene, and lets you pick, move and reparent its nodes.

mod document;
mod eye;
mod history;
mod picture;
mod render;
mod screenshot;
mod solar;
#[cfg(test)]
mod tests;
mod window;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use bevy_orrery::glam::UVec2;
use clap::Parser;

use document::Document;
use eye::Eye;
use picture::Look;

/// The longest side of a picture, in pixels.
const LARGEST_SIDE: u32 = 8192;

/// Shows a glTF scene, and lets you pick, move and reparent its nodes and save the result.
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
    /// Look through a camera of the scene: its node's name, or its number from 1
    #[arg(long, value_name = "CAMERA")]
    camera: Option<String>,
    /// Leave out the grid, and the symbols for cameras and lights
    #[arg(long)]
    no_guides: bool,
}

fn parse_size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=LARGEST_SIDE).contains(side));
    text.split_once(['x', 'X'])
        .and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)))
        .ok_or(format!("write two numbers from 1 to {LARGEST_SIDE}, such as 1280x800"))
}

fn run(arguments: Arguments) -> Result<()> {
    let document = match &arguments.file {
        Some(path) => Document::open(path)?,
        None => Document::new(solar::system()?)?,
    };
    let camera = arguments.camera.map(|wanted| document.find_camera(&wanted)).transpose()?;
    let eye = Eye::overlooking(&document, arguments.size.as_vec2(), camera);
    let look = Look { guides: !arguments.no_guides, ..Look::suiting(&document) };
    match &arguments.screenshot {
        Some(out) => screenshot::save(&document, &eye, &look, arguments.size, out),
        None => window::run(document, eye, look, arguments.size),
    }
}

fn main() -> ExitCode {
    if let Err(error) = run(Arguments::parse()) {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
