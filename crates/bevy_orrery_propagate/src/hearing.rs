//! Chooses how the engine learns of structural edits: from observers, or by a survey of all entities.
//!
//! An observer adds a fifth to the time of a spawn. So once a *burst* of edits has touched a large share of the
//! entities, as the loading of a level does, most observers are taken away, and the next pass surveys instead.

/// How many entities are surveyed in the time that observers report one edit.
const SURVEYED_PER_EDIT: usize = 4;

/// What the observers listen for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Interest {
    /// Until the first node comes they wait for that alone, and a pass does nothing.
    FirstNode,
    #[default]
    AllEdits,
    /// The few edits that a survey cannot find.
    TracelessEdits,
}

#[derive(Default)]
pub(crate) struct Hearing {
    /// That of the present observers.
    pub interest: Interest,
    pub wants_quiet: bool,
    /// Whether the observers may have missed an edit since the last pass.
    pub needs_survey: bool,
    /// How many edited entities make a burst.
    burst: usize,
    /// Whether the last pass found one.
    had_burst: bool,
}

impl Hearing {
    /// Takes in that so many entities have been edited. Returns whether the observers should now go.
    #[inline]
    pub fn starts_burst(&mut self, edited: usize, shortest: usize) -> bool {
        edited >= self.burst.max(shortest) && !std::mem::replace(&mut self.wants_quiet, true)
    }

    /// Takes in that a pass found so many `edited` among so many `entities`.
    pub fn end_pass(&mut self, edited: usize, entities: usize, shortest: usize) {
        // Bursts in frame after frame keep the observers away.
        let is_burst = edited >= self.burst.max(shortest);
        self.wants_quiet = std::mem::replace(&mut self.had_burst, is_burst) && is_burst;
        self.burst = entities / SURVEYED_PER_EDIT;
        self.catch_up();
    }

    /// Takes in that all edits so far are known.
    pub fn catch_up(&mut self) {
        self.needs_survey = self.interest == Interest::TracelessEdits;
    }
}
