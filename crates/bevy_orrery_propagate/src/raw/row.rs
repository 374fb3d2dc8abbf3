//! One row of a table, and all that a pass does there.

use bevy_ecs::change_detection::{MaybeLocation, Tick};
use bevy_ecs::component::Component;
use bevy_ecs::entity::EntityIndex;

use super::columns::Columns;
use crate::rule::Propagate;

/// A row that is in bounds.
pub(super) struct Row<'a, P: Propagate> {
    columns: &'a Columns<P>,
    index: usize,
}

impl<P: Propagate> Columns<P> {
    #[inline(always)]
    pub fn row(&self, index: usize) -> Option<Row<'_, P>> {
        (index < self.len()).then_some(Row { columns: self, index })
    }
}

impl<'a, P: Propagate> Row<'a, P> {
    #[inline(always)]
    pub fn position(&self) -> (&'a Columns<P>, usize) {
        (self.columns, self.index)
    }

    #[inline(always)]
    pub fn entity(&self) -> EntityIndex {
        // SAFETY: the row is in bounds, and entity lists do not change during a pass.
        unsafe { (*self.columns.entities.add(self.index)).index() }
    }

    /// When the local last changed.
    #[inline(always)]
    pub fn local_tick(&self) -> Tick {
        // SAFETY: the row is in bounds, and nothing writes locals during a pass.
        unsafe { *self.columns.local_ticks.add(self.index) }
    }

    /// The link, if the table has a column of them.
    #[inline(always)]
    pub fn link(&self) -> Option<&'a P::Link> {
        let links = self.columns.links;
        // SAFETY: the row is in bounds, and nothing writes links during a pass.
        (!links.is_null()).then(|| unsafe { &*links.add(self.index) })
    }

    #[inline(always)]
    pub fn global(&self) -> *const P::Global {
        self.columns.globals.wrapping_add(self.index)
    }

    /// Recomputes the node with `update(parent, local, global)`. If that says that the value
    /// changed, flags it as a `Mut` would.
    ///
    /// # Safety
    ///
    /// `parent` must be null, or the global of another row. No other thread may write that one, or
    /// touch this row's.
    #[inline(always)]
    pub unsafe fn update(
        &self,
        parent: *const P::Global,
        now: Tick,
        update: impl FnOnce(Option<&P::Global>, &P::Local, &mut P::Global) -> bool,
    ) {
        let (&Columns { locals, globals, ticks, changed_by, .. }, row) = self.position();
        // SAFETY: the row is in bounds. Nothing writes locals during a pass, and the caller gives
        // us the global, to which the tick and the location belong.
        unsafe {
            if update(parent.as_ref(), &*locals.add(row), &mut *globals.add(row)) {
                *ticks.add(row) = now;
                changed_by.zip(MaybeLocation::caller()).map(|(by, us)| *by.add(row) = us);
                if P::Global::HAS_SUMMARY_TICK {
                    self.columns.summarize(now);
                }
            }
        }
    }
}
