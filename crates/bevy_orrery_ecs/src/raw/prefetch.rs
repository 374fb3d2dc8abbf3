//! Asks the CPU for memory before it is needed.

/// The size of a cache line on nearly every CPU.
pub const LINE: usize = 64;

/// Whether [`prefetch`] does anything. WebAssembly has no way to ask.
pub const CAN_PREFETCH: bool = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));

/// Asks for the cache line at `address`, which need not be valid.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    cfg_select! {
        target_arch = "x86_64" => {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: every x86-64 CPU has SSE, and a prefetch neither faults nor reads a value.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) };
        }
        target_arch = "aarch64" => {
            // SAFETY: every ARM64 CPU has this instruction, which neither faults nor reads a value.
            unsafe {
                std::arch::asm!(
                    "prfm pldl1keep, [{}]",
                    in(reg) address.addr(),
                    options(nomem, nostack, preserves_flags),
                );
            }
        }
        _ => {
            let _ = address;
        }
    }
}

/// Asks for each line of `values`, or of their first page: the CPU foresees the rest.
#[inline]
pub fn prefetch_all<T>(values: &[T]) {
    let (start, len) = (values.as_ptr().cast::<u8>(), size_of_val(values).min(4096));
    (0..len).step_by(LINE).for_each(|byte| prefetch(start.wrapping_add(byte)));
    if len > 0 && align_of::<T>() < LINE {
        prefetch(start.wrapping_add(len - 1));
    }
}

/// Asks for a value of up to two lines' size, but for a last line that it shares with the next.
#[inline(always)]
pub fn prefetch_start<T>(value: *const T) {
    prefetch(value);
    if size_of::<T>() > LINE {
        prefetch(value.wrapping_byte_add(LINE));
    }
}

/// Asks for all of a value of up to two lines' size: columns are not aligned to lines.
#[inline(always)]
pub fn prefetch_value<T>(value: *const T) {
    prefetch_start(value);
    if size_of::<T>() > align_of::<T>() {
        prefetch(value.wrapping_add(1).wrapping_byte_sub(1));
    }
}

/// Asks for 64 values of a column.
#[inline(always)]
pub fn prefetch_64<T>(first: *const T) {
    (0..64 * size_of::<T>() / LINE).for_each(|line| prefetch(first.wrapping_byte_add(line * LINE)));
}
