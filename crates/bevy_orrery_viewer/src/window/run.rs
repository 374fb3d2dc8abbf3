//! Opens the window, and opens it anew if its device is lost.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use bevy_orrery::glam::UVec2;
use eframe::egui::{self, Ui};
use eframe::egui_wgpu::{WgpuError, WgpuSetup, WgpuSetupCreateNew};

use super::Viewer;
use crate::render::{NO_ADAPTER, device_settings, instance_settings};

/// How often the window is opened anew. A scene that loses every device would do so for ever.
const REOPENINGS: usize = 3;

/// The window only borrows the viewer, which outlives it.
struct Window<'a>(&'a mut Viewer);

impl eframe::App for Window<'_> {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.0.show(ui);
    }
}

impl Viewer {
    pub fn run(mut self, size: UVec2) -> Result<()> {
        self.keep_open(|viewer| viewer.open_window(size))
    }

    /// Runs `window` until it ends by the user's wish. If it cannot, unsaved edits go to a file.
    pub fn keep_open(&mut self, mut window: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let mut reopenings = 0..REOPENINGS;
        let failure = loop {
            // egui panics if it is the first to meet a lost device.
            let ending = catch_unwind(AssertUnwindSafe(|| window(self)));
            match (ending, self.stage.loss().map(str::to_owned)) {
                (Ok(Err(error)), _) => break error,
                (Ok(Ok(())), None) => return self.fatal.take().map_or(Ok(()), Err),
                (_, Some(loss)) if reopenings.next().is_some() => {
                    eprintln!("warning: {loss}; opening a new window");
                    self.notice =
                        Some(Err(format!("This is a new window, as {loss}. No edit is lost")));
                }
                (_, Some(loss)) => break anyhow!(loss),
                (Err(_), None) => break anyhow!("the window failed"),
            }
        };
        Err(match self.rescue_edits() {
            Ok(None) => failure,
            Ok(Some(path)) => anyhow!("{failure:#}. Your edits are in {path:?}"),
            Err(error) => anyhow!("{failure:#}. Your edits could not be saved: {error:#}"),
        })
    }

    fn open_window(&mut self, size: UVec2) -> Result<()> {
        self.title.clear();
        let viewport = egui::ViewportBuilder::default().with_inner_size(size.as_vec2().to_array());
        let mut options = eframe::NativeOptions { viewport, ..Default::default() };
        options.wgpu_options.wgpu_setup = WgpuSetup::CreateNew(WgpuSetupCreateNew {
            instance_descriptor: instance_settings(),
            device_descriptor: Arc::new(device_settings),
            ..WgpuSetupCreateNew::without_display_handle()
        });
        let start = move |context: &eframe::CreationContext| {
            let viewer = self;
            viewer.stage.attach(context.wgpu_render_state.clone().ok_or(NO_ADAPTER)?);
            Ok(Box::new(Window(viewer)) as _)
        };
        eframe::run_native(env!("CARGO_PKG_NAME"), options, Box::new(start)).map_err(explain)
    }
}

fn explain(error: eframe::Error) -> anyhow::Error {
    match error {
        eframe::Error::Wgpu(
            WgpuError::RequestAdapterError(_) | WgpuError::CreateSurfaceError(_),
        ) => anyhow!(NO_ADAPTER),
        eframe::Error::WinitEventLoop(_) => {
            anyhow!("there is no display to open a window on. --screenshot needs none")
        }
        error => anyhow!("cannot open a window: {error}"),
    }
}
