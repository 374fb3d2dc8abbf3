//! Collects what is logged.

use std::cell::RefCell;

thread_local! {
    static WARNINGS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

struct Recorder;

impl log::Log for Recorder {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        WARNINGS.with_borrow_mut(|warnings| warnings.push(record.args().to_string()));
    }

    fn flush(&self) {}
}

/// The warnings and errors that `work` logs on this thread.
pub fn warnings_of(work: impl FnOnce()) -> Vec<String> {
    // Fails harmlessly if another test came first.
    let _ = log::set_logger(&Recorder);
    log::set_max_level(log::LevelFilter::Warn);
    WARNINGS.take();
    work();
    WARNINGS.take()
}
