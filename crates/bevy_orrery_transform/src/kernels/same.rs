//! The test for change: two values are the same if their bits are, any NaN being like any other.

use glam::{Affine3A, Vec3A};

/// Whether all 12 elements have the same bits, any NaN being like any other.
#[inline(always)]
pub fn same_affine(a: &Affine3A, b: &Affine3A) -> bool {
    let apart = |a: Vec3A, b: Vec3A| (a.cmplt(b) | a.cmpgt(b)).any();
    // A node that moved nearly always has another translation.
    !apart(a.translation, b.translation)
        && !apart(a.x_axis, b.x_axis)
        && same_bits(a, [b.x_axis, b.y_axis, b.z_axis, b.translation])
}

#[inline(always)]
fn same_bits(a: &Affine3A, b: [Vec3A; 4]) -> bool {
    let same = |a: Vec3A, b: Vec3A| {
        let signs = a.is_negative_bitmask() ^ b.is_negative_bitmask();
        a.cmpeq(b).bitmask() & !signs | (a.is_nan_mask() & b.is_nan_mask()).bitmask()
    };
    same(a.x_axis, b[0]) & same(a.y_axis, b[1]) & same(a.z_axis, b[2]) & same(a.translation, b[3])
        == 0b111
}

/// Whether two lists of numbers have the same bits, any NaN being like any other.
#[inline(always)]
pub(crate) fn same_numbers<F: Copy + Into<f64>, const N: usize>(a: [F; N], b: [F; N]) -> bool {
    // The translation is last, and nearly always settles the matter.
    a.into_iter().zip(b).rev().all(|(a, b)| {
        let (a, b): (f64, f64) = (a.into(), b.into());
        a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
    })
}
