//! Opens a file on a thread of its own.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};

use crate::document::Document;

/// How far a load has come.
#[derive(Default)]
pub struct Progress {
    latest: Mutex<(f32, String)>,
    is_cancelled: AtomicBool,
}

impl Progress {
    /// Notes the share that is done, and what is being done now. Fails if nobody waits any longer.
    pub fn report(&self, share: f32, step: impl Into<String>) -> Result<()> {
        ensure!(!self.is_cancelled.load(Relaxed), "cancelled");
        *self.latest.lock().expect("a report does not panic") = (share, step.into());
        Ok(())
    }
}

/// Dropping it cancels the load.
pub struct Loading {
    pub path: PathBuf,
    progress: Arc<Progress>,
    outcome: Receiver<Result<Document>>,
}

impl Loading {
    pub fn start(path: PathBuf) -> Self {
        let file = path.clone();
        Self::by(path, move |progress| Document::open(&file, progress))
    }

    pub fn by(
        path: PathBuf,
        open: impl FnOnce(&Progress) -> Result<Document> + Send + 'static,
    ) -> Self {
        let (progress, (sender, outcome)) = (Arc::<Progress>::default(), channel());
        let reports = Arc::clone(&progress);
        std::thread::spawn(move || _ = sender.send(open(&reports)));
        Self { path, progress, outcome }
    }

    /// The last report.
    pub fn progress(&self) -> (f32, String) {
        self.progress.latest.lock().expect("a report does not panic").clone()
    }

    /// The outcome, if it comes within this time.
    pub fn wait(&self, patience: Duration) -> Option<Result<Document>> {
        match self.outcome.recv_timeout(patience) {
            Ok(outcome) => Some(outcome),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => {
                Some(Err(anyhow!("{:?}: the reader failed", self.path)))
            }
        }
    }
}

impl Drop for Loading {
    fn drop(&mut self) {
        self.progress.is_cancelled.store(true, Relaxed);
    }
}
