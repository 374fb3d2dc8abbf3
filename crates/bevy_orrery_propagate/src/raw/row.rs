//! One row of a table, and all that a pass does there.

use bevy_ecs::change_detection::Tick;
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
        unsafe { (*self.columns.globals.entity(self.index)).index() }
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
        self.columns.globals.value(self.index)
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
        let (&Columns { locals, ref globals, .. }, row) = self.position();
        // SAFETY: the row is in bounds. Nothing writes locals during a pass, and the caller gives
        // us the global.
        unsafe {
            globals.edit(
                row,
                now,
                #[inline(always)]
                |global| update(parent.as_ref(), &*locals.add(row), global),
            );
        }
    }
}
