//! Where one table keeps one component.

use std::cell::UnsafeCell;
use std::panic::Location;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bevy_ecs::change_detection::{AtomicTick, MaybeLocation, Tick};
use bevy_ecs::component::{Component, ComponentId};
use bevy_ecs::entity::Entity;
use bevy_ecs::storage::Table;

/// Pointers to the `C`s of one table, through which many threads can write different rows.
///
/// They are *current* until a row of the table is added, moved or removed.
pub struct Column<C> {
    entities: *const Entity,
    values: *mut C,
    ticks: *mut Tick,
    /// Null if the table keeps no summary tick of `C`.
    summary: *const AtomicTick,
    changed_by: MaybeLocation<*mut &'static Location<'static>>,
    len: u32,
    /// Whether a row has been flagged. To set that tick for each row would make the threads contend.
    is_flagged: AtomicBool,
}

// SAFETY: only the unsafe methods follow the pointers. They lead to components, which are `Send`
// and `Sync`.
unsafe impl<C: Component> Send for Column<C> {}
// SAFETY: as above.
unsafe impl<C: Component> Sync for Column<C> {}

impl<C> Default for Column<C> {
    /// A column with no rows.
    fn default() -> Self {
        Self {
            entities: null(),
            values: null_mut(),
            ticks: null_mut(),
            summary: null(),
            changed_by: MaybeLocation::new(null_mut()),
            len: 0,
            is_flagged: false.into(),
        }
    }
}

impl<C: Component> Column<C> {
    /// The column of `table`, if it has one.
    ///
    /// # Safety
    ///
    /// `id` must be that of `C` in the table's world.
    pub unsafe fn of(table: &Table, id: ComponentId) -> Option<Self> {
        fn start<T>(cells: &[UnsafeCell<T>]) -> *mut T {
            UnsafeCell::raw_get(cells.as_ptr())
        }
        Some(Self {
            entities: table.entities().as_ptr(),
            // SAFETY: the caller promises the type. No value is read.
            values: start(unsafe { table.get_data_slice_for::<C>(id) }?),
            ticks: start(table.get_changed_ticks_slice_for(id)?),
            summary: table.get_summary_tick(id).map_or(null(), std::ptr::from_ref),
            changed_by: table.get_changed_by_slice_for(id).transpose()?.map(start),
            len: table.entity_count(),
            is_flagged: false.into(),
        })
    }

    /// How many rows it has.
    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.len as usize
    }

    /// The address of the entity in `row`, which may be out of bounds.
    #[inline(always)]
    pub fn entity(&self, row: usize) -> *const Entity {
        self.entities.wrapping_add(row)
    }

    /// The address of the value in `row`, which may be out of bounds.
    #[inline(always)]
    pub fn value(&self, row: usize) -> *mut C {
        self.values.wrapping_add(row)
    }

    /// The address of the change tick in `row`, which may be out of bounds.
    #[inline(always)]
    pub fn tick(&self, row: usize) -> *const Tick {
        self.ticks.wrapping_add(row)
    }

    /// Calls `edit` with the value in `row`. If that returns true, flags the value as a `Mut` would, once
    /// [`summarize`](Self::summarize) has been called too.
    ///
    /// # Safety
    ///
    /// The column must be current, and the row in bounds. Nothing else may touch its `C` meanwhile.
    #[inline(always)]
    pub unsafe fn edit(&self, row: usize, now: Tick, edit: impl FnOnce(&mut C) -> bool) {
        let &Self { values, ticks, changed_by, .. } = self;
        // SAFETY: the caller gives us the value, to which the tick and the location belong.
        unsafe {
            if edit(&mut *values.add(row)) {
                *ticks.add(row) = now;
                changed_by.zip(MaybeLocation::caller()).map(|(by, us)| *by.add(row) = us);
                if C::HAS_SUMMARY_TICK && !self.is_flagged.load(Relaxed) {
                    std::hint::cold_path();
                    self.is_flagged.store(true, Relaxed);
                }
            }
        }
    }

    /// Sets the summary tick, if a row has been flagged. It is a call, which would cost a loop its registers.
    ///
    /// # Safety
    ///
    /// The column must be current.
    pub unsafe fn summarize(&self, now: Tick) {
        if self.is_flagged.load(Relaxed) {
            // SAFETY: the caller's promise. The tick is atomic.
            unsafe { self.summary.as_ref() }.inspect(|summary| summary.set(now));
        }
    }
}
