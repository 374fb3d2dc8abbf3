//! Which change ticks are news to a pass.

use bevy_ecs::change_detection::Tick;

/// The ticks after the last pass, up to this one. It is right across wrap-around.
#[derive(Clone, Copy)]
pub(super) struct Window {
    first: u32,
    len: u32,
}

impl Window {
    /// With no last pass, all of the past is news.
    pub fn new(last_run: Option<Tick>, this_run: Tick) -> Self {
        let len = last_run.map_or(u32::MAX, |last| this_run.get().wrapping_sub(last.get()));
        Self { first: this_run.get().wrapping_sub(len).wrapping_add(1), len }
    }

    #[inline(always)]
    pub fn holds(self, tick: Tick) -> bool {
        tick.get().wrapping_sub(self.first) < self.len
    }

    /// A bit for each of up to 64 ticks. Written for the compiler to vectorise.
    #[inline(always)]
    pub fn bits(self, ticks: &[Tick]) -> u64 {
        let Ok(ticks) = <&[Tick; 64]>::try_from(ticks) else {
            return ticks.iter().rfold(0, |bits, &tick| bits << 1 | u64::from(self.holds(tick)));
        };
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
