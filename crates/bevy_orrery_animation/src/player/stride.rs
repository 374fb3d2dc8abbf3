//! The way that one step goes through a clip, and what it passes.

use super::Repeat;

/// The events of one step are those of at most this many laps.
const MOST_LAPS: u64 = 1000;
/// Fewer laps count if they would have more events than this. One always does.
const MOST_EVENTS: u64 = 16_384;

/// Phases are as a [`Playback`](super::Playback) has them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stride {
    pub from: f64,
    /// How many times it started over. Negative if it went backwards.
    pub laps: i64,
    pub to: f64,
    pub repeat: Repeat,
    is_backwards: bool,
    /// Whether what lies right at `from` is passed too.
    is_first: bool,
}

impl Stride {
    pub(super) fn new(from: f64, by: f64, repeat: Repeat, is_first: bool) -> Self {
        let end = from + by;
        let wrapped = |period| (end.div_euclid(period) as i64, end.rem_euclid(period));
        let (laps, to) = match repeat {
            Repeat::Once => (0, end.clamp(0.0, 1.0)),
            Repeat::Loop => wrapped(1.0),
            Repeat::PingPong => wrapped(2.0),
        };
        Self { from, laps, to, repeat, is_backwards: by < 0.0, is_first }
    }

    /// How far through the clip a phase is.
    pub fn folded(phase: f64) -> f64 {
        if phase > 1.0 { 2.0 - phase } else { phase }
    }

    /// Calls `pass` with the index of each of `count` marks, each time it is passed, in that order.
    /// `mark` says how far through the clip one is, and must not fall.
    pub fn passes(&self, count: usize, mark: impl Fn(usize) -> f64, mut pass: impl FnMut(usize)) {
        // A lap of a ping-pong meets each mark again on the way back, but for those at the ends.
        let len = if self.repeat == Repeat::PingPong { 2 * count } else { count };
        let stop = |at: usize| match at.checked_sub(count) {
            None => Some((at, mark(at))),
            Some(back) => {
                let index = count - 1 - back;
                (0.0 < mark(index) && mark(index) < 1.0).then(|| (index, 2.0 - mark(index)))
            }
        };
        let laps =
            self.laps.unsigned_abs().min((MOST_EVENTS / len.max(1) as u64).clamp(1, MOST_LAPS));
        let sign = if self.is_backwards { -1.0 } else { 1.0 };
        let (start, end) = ((0, sign * self.from), (laps, sign * self.to));
        for lap in 0..=laps {
            let order = (0..len).map(|at| if self.is_backwards { len - 1 - at } else { at });
            for (index, phase) in order.filter_map(stop) {
                let place = (lap, sign * phase);
                if (start < place || self.is_first && start == place) && place <= end {
                    pass(index);
                }
            }
        }
    }
}
