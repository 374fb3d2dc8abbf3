//! Counts the checks of a property test, so that it cannot skip them in silence.

use std::cell::RefCell;
use std::collections::BTreeMap;

thread_local! {
    static COUNTS: RefCell<BTreeMap<&'static str, usize>> = const { RefCell::new(BTreeMap::new()) };
}

/// Notes that this has happened once more on this thread.
pub fn count(what: &'static str) {
    COUNTS.with_borrow_mut(|counts| *counts.entry(what).or_default() += 1);
}

/// Runs `work`, and returns how often it counted each thing.
pub fn tally(work: impl FnOnce()) -> Tally {
    COUNTS.take();
    work();
    Tally(COUNTS.take())
}

/// How often each thing was counted.
#[derive(Debug)]
#[must_use]
pub struct Tally(BTreeMap<&'static str, usize>);

impl Tally {
    /// The count of one.
    pub fn of(&self, what: &str) -> usize {
        self.0.get(what).copied().unwrap_or(0)
    }

    /// Panics unless each was counted `least` times.
    #[track_caller]
    pub fn assert_each(&self, least: usize, all: &[&str]) {
        let rare: Vec<_> = all.iter().filter(|what| self.of(what) < least).collect();
        assert!(rare.is_empty(), "{rare:?} ran less than {least} times: {self:?}");
    }
}
