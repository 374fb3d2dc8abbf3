//! Recomputes nodes whose components have been found.

use std::panic::Location;

use bevy_ecs::change_detection::{AtomicTick, MaybeLocation, Tick};
use bevy_ecs::component::Component;

use crate::kernel::prefetch;
use crate::rule::{Propagate, compose_plain, store};

/// The nodes in a [`Group`].
pub const LANES: usize = 8;

/// The components of one node. Only a [`Frame`](super::Frame) makes one, for use in its pass.
pub(super) struct Row<P: Propagate> {
    pub local: *const P::Local,
    pub global: *mut P::Global,
    pub tick: *mut Tick,
    pub changed_by: MaybeLocation<*mut &'static Location<'static>>,
    /// Null if the table keeps no summary tick.
    pub summary: *const AtomicTick,
}

/// A node, and its parent's global, which is null for a root.
///
/// A step is *ours* while no other thread touches the node's global or writes the parent's, and
/// the two are different rows.
pub(super) struct Step<P: Propagate> {
    pub row: Row<P>,
    pub parent: *const P::Global,
}

impl<P: Propagate> Step<P> {
    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch_value(self.row.local);
        prefetch_value(self.row.global);
        prefetch(self.row.tick);
    }

    /// Recomputes the node with `update(parent, local, global)`. If that says that the value
    /// changed, flags it as a `Mut` would.
    ///
    /// # Safety
    ///
    /// The step must be ours.
    #[inline(always)]
    pub unsafe fn update(
        &self,
        now: Tick,
        update: impl FnOnce(Option<&P::Global>, &P::Local, &mut P::Global) -> bool,
    ) {
        let Row { local, global, tick, changed_by, summary } = self.row;
        // SAFETY: the row is in bounds. Nothing writes locals during a pass, and the caller gives
        // us the global, to which the tick and the location belong. The summary tick is atomic.
        unsafe {
            if update(self.parent.as_ref(), &*local, &mut *global) {
                *tick = now;
                changed_by.zip(MaybeLocation::caller()).map(|(by, us)| *by = us);
                if P::Global::HAS_SUMMARY_TICK
                    && let Some(summary) = summary.as_ref()
                {
                    summary.set(now);
                }
            }
        }
    }

    /// Recomputes the node with the functions of `P` itself.
    ///
    /// # Safety
    ///
    /// The step must be ours.
    #[inline(always)]
    pub unsafe fn update_alone(&self, now: Tick) {
        // SAFETY: the caller's promise.
        unsafe { self.update(now, update_portable::<P>) }
    }
}

#[inline(always)]
pub(crate) fn update_portable<P: Propagate>(
    parent: Option<&P::Global>,
    local: &P::Local,
    global: &mut P::Global,
) -> bool {
    store::<P>(global, compose_plain::<P>(parent, local))
}

/// Nodes for a kernel to compute together. One may be the parent of a later one.
pub struct Group<'a, P: Propagate> {
    steps: &'a [Step<P>; LANES],
    now: Tick,
}

impl<'a, P: Propagate> Group<'a, P> {
    /// # Safety
    ///
    /// The steps must be ours for as long as the group lives.
    #[inline(always)]
    pub(super) unsafe fn new(steps: &'a [Step<P>; LANES], now: Tick) -> Self {
        Self { steps, now }
    }

    /// The local of the node in `lane`.
    #[inline(always)]
    pub fn local(&self, lane: usize) -> &'a P::Local {
        // SAFETY: the row is in bounds, and nothing writes locals during a pass.
        unsafe { &*self.steps[lane].row.local }
    }

    /// Recomputes the node in `lane` with `update(parent, local, global)`, which says whether the
    /// value changed. A kernel does this once for each lane, in order.
    #[inline(always)]
    pub fn update(
        &mut self,
        lane: usize,
        update: impl FnOnce(Option<&P::Global>, &P::Local, &mut P::Global) -> bool,
    ) {
        // SAFETY: promised when the group was made.
        unsafe { self.steps[lane].update(self.now, update) }
    }
}

/// Asks for both ends of a value: columns are not aligned to cache lines.
#[inline(always)]
pub(super) fn prefetch_value<T>(value: *const T) {
    prefetch(value);
    prefetch(value.wrapping_add(1).wrapping_byte_sub(1));
}
