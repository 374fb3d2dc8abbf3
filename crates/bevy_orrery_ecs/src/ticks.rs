//! Which change ticks are new. All scans of ticks use this.

use bevy_ecs::change_detection::Tick;

use crate::prefetch::prefetch_64;

/// The CPU's own prefetching stops at the end of each page, so a scan asks for the next one.
const AHEAD: usize = 1024;

/// The ticks after one run, up to and including the next. It is right across wrap-around.
#[derive(Clone, Copy)]
pub struct Window {
    first: u32,
    len: u32,
}

impl Window {
    /// With no last run, all of the past is news.
    pub fn new(last_run: Option<Tick>, this_run: Tick) -> Self {
        let len = last_run.map_or(u32::MAX, |last| this_run.get().wrapping_sub(last.get()));
        Self { first: this_run.get().wrapping_sub(len).wrapping_add(1), len }
    }

    /// Whether `tick` is new.
    #[inline(always)]
    pub fn holds(self, tick: Tick) -> bool {
        tick.get().wrapping_sub(self.first) < self.len
    }

    /// A bit for each of up to 64 ticks of a column that is read in order. Written for the compiler to vectorise.
    #[inline(always)]
    pub fn bits(self, ticks: &[Tick]) -> u64 {
        let Ok(ticks) = <&[Tick; 64]>::try_from(ticks) else {
            return ticks.iter().rfold(0, |bits, &tick| bits << 1 | u64::from(self.holds(tick)));
        };
        prefetch_64(ticks.as_ptr().wrapping_add(AHEAD));
        if !ticks.iter().fold(false, |any, &tick| any | self.holds(tick)) {
            return 0;
        }
        if ticks.iter().fold(true, |all, &tick| all & self.holds(tick)) {
            return u64::MAX;
        }
        let half = |ticks: &[Tick]| {
            (0..32).fold(0, |bits, bit| bits | u32::from(self.holds(ticks[bit])) << bit)
        };
        u64::from(half(&ticks[..32])) | u64::from(half(&ticks[32..])) << 32
    }
}

/// The positions of a word's set bits, in rising order.
pub struct Ones(pub u64);

impl Iterator for Ones {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let word = self.0;
        self.0 &= word.wrapping_sub(1);
        (word != 0).then(|| word.trailing_zeros() as usize)
    }
}
