//! Holds steps back until their prefetches have arrived.

use std::mem::MaybeUninit;

use bevy_ecs::change_detection::Tick;

use super::step::{Group, LANES, Step};
use crate::rule::Propagate;

const RING: usize = 8 * LANES;
/// How many nodes are prefetched ahead of the group being computed.
const LOOKAHEAD: usize = 5 * LANES;

/// The storage of a [`Queue`].
pub(super) type Ring<P> = [MaybeUninit<Step<P>>; RING];

/// Steps in the order of computing.
pub(super) struct Queue<'a, P: Propagate, U> {
    ring: &'a mut Ring<P>,
    /// The last [`LOOKAHEAD`] steps of whole groups, and the steps after them, are in the ring.
    pushed: usize,
    now: Tick,
    update: U,
}

impl<'a, P: Propagate, U: Fn(Group<P>)> Queue<'a, P, U> {
    #[inline(always)]
    pub fn new(ring: &'a mut Ring<P>, now: Tick, update: U) -> Self {
        Self { ring, pushed: 0, now, update }
    }

    /// # Safety
    ///
    /// The step must be ours until the queue is flushed.
    #[inline(always)]
    pub unsafe fn push(&mut self, step: Step<P>) {
        step.prefetch();
        self.ring[self.pushed % RING].write(step);
        self.pushed += 1;
        if self.pushed.is_multiple_of(LANES)
            && let Some(first) = self.pushed.checked_sub(LOOKAHEAD + LANES)
        {
            self.compute_group(first);
        }
    }

    /// Computes all that is left.
    #[inline(always)]
    pub fn flush(&mut self) {
        let grouped = self.pushed - self.pushed % LANES;
        for first in (grouped.saturating_sub(LOOKAHEAD)..grouped).step_by(LANES) {
            self.compute_group(first);
        }
        for odd in grouped..std::mem::take(&mut self.pushed) {
            // SAFETY: the step was pushed, with the promise that it is ours.
            unsafe { self.ring[odd % RING].assume_init_ref().update_alone(self.now) };
        }
    }

    #[inline(always)]
    fn compute_group(&self, first: usize) {
        let steps = &self.ring.as_chunks::<LANES>().0[first % RING / LANES];
        // SAFETY: the callers name only groups that were pushed whole, so are initialised and ours.
        (self.update)(unsafe { Group::new(&*steps.as_ptr().cast(), self.now) });
    }
}
