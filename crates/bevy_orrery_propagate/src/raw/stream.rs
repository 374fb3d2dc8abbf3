//! The inner loop of a sweep that streams.
//!
//! It is a job of its own, and makes no call, so that the compiler keeps the kernel's constants and all
//! pointers in registers. It stops at each slot that needs more than the kernel.

use std::mem::MaybeUninit;
use std::ptr::from_ref;

use bevy_ecs::change_detection::Tick;
use bevy_orrery_ecs::prefetch::{LINE, prefetch};

use super::columns::Columns;
use super::frame::at_hint;
use super::lookahead::STREAM_AHEAD;
use super::sweep::Sources;
use crate::kernel::{Job, Kernel, Update};
use crate::plan::{BLOCK, Mask, Slot};
use crate::rule::Propagate;

/// Room for a copy of the global of each slot of the block in hand, each in one cache line.
///
/// A child loads the parent that was just stored. A store across two lines cannot be forwarded to that load.
#[repr(C, align(64))]
pub(super) struct Copies(MaybeUninit<[[u8; LINE]; BLOCK]>);

impl Copies {
    pub const EMPTY: Self = Self(MaybeUninit::uninit());
}

/// Recomputes slots in their order and takes them out of `left`, until one is not plain or has a wrong hint.
///
/// The slots must be of a block that only this thread has, and `sources` must have the parents that are not
/// `left`. It may be given pointers into `copies`.
pub(super) struct Stream<'a, P: Propagate> {
    pub columns: &'a [Columns<P>],
    pub slots: &'a [Slot; BLOCK],
    pub left: &'a mut Mask,
    pub sources: &'a mut Sources<P>,
    pub copies: *mut Copies,
    pub now: Tick,
}

impl<P: Propagate> Job<P> for Stream<'_, P> {
    #[inline(always)]
    fn run(self, update: impl Update<P>) -> usize {
        self.each(
            #[inline(always)]
            |_, parent, local, global| (update(parent, local, global), from_ref(global)),
        )
    }

    #[inline(always)]
    fn run_copying(
        self,
        update: impl Fn(Option<&P::Global>, &P::Local, &mut P::Global) -> (bool, P::Global),
    ) -> usize {
        if const { align_of::<P::Global>() >= LINE || size_of::<P::Global>() != LINE } {
            return self.run(
                #[inline(always)]
                |parent, local, global| update(parent, local, global).0,
            );
        }
        let copies = self.copies.cast::<P::Global>();
        self.each(
            #[inline(always)]
            |own, parent, local, global| {
                let (changed, value) = update(parent, local, global);
                // SAFETY: `copies` has room for a global for each slot. The parent's is another than this.
                unsafe {
                    copies.add(own).write(value);
                    (changed, copies.add(own).cast_const())
                }
            },
        )
    }
}

impl<P: Propagate> Stream<'_, P> {
    /// It must not be inlined into the sweep.
    #[inline(never)]
    pub fn run_on(self, kernel: Kernel) {
        P::accelerate(kernel, self);
    }

    /// `update` also takes the slot, and gives the address at which its children are to read it.
    #[inline(always)]
    fn each(
        self,
        update: impl Fn(
            usize,
            Option<&P::Global>,
            &P::Local,
            &mut P::Global,
        ) -> (bool, *const P::Global),
    ) -> usize {
        let Self { columns, slots, left, sources, now, .. } = self;
        for (word, first) in left.0.iter_mut().zip((0..BLOCK).step_by(64)) {
            let mut bits = *word;
            while bits != 0 {
                let own = first + bits.trailing_zeros() as usize;
                let slot = &slots[own];
                let (Some(row), Some(&parent)) =
                    (at_hint(columns, slot), sources.get(slot.plain_source()))
                else {
                    std::hint::cold_path();
                    *word = bits;
                    return 0;
                };
                let (table, index) = row.position();
                table.prefetch_in_run(index, STREAM_AHEAD);
                prefetch(from_ref(slot).wrapping_add(STREAM_AHEAD));
                // SAFETY: the node has one slot, in a block of this thread. Its parent is another entity, in
                // the same block or in an earlier wave.
                unsafe {
                    row.update(
                        parent,
                        now,
                        #[inline(always)]
                        |parent, local, global| {
                            let (changed, address) = update(own, parent, local, global);
                            sources[own] = address;
                            changed
                        },
                    );
                }
                bits &= bits - 1;
            }
            *word = 0;
        }
        0
    }
}
