//! The rotation matrix of a quaternion, as one formula for all lanes.
//!
//! Each element is `s = a * 2b ± c * 2d`, or `1 - s` on the diagonal, where `a` to `d` are
//! components of the quaternion. The tables hold, lane by lane, which two products those are.

const X: i32 = 0;
const Y: i32 = 1;
const Z: i32 = 2;
const W: i32 = 3;

/// Pads each of three columns to four lanes, and adds a fourth column.
const fn lanes([x, y, z]: [[i32; 3]; 3]) -> [i32; 16] {
    [x[0], x[1], x[2], x[2], y[0], y[1], y[2], y[2], z[0], z[1], z[2], z[2], 0, 0, 0, 0]
}

/// The lane that holds `a * 2b`, among all sixteen such products.
const fn p(a: i32, b: i32) -> i32 {
    b * 4 + a
}

pub const FIRST_TERMS: [i32; 16] =
    lanes([[p(Y, Y), p(X, Y), p(X, Z)], [p(X, Y), p(X, X), p(Y, Z)], [p(X, Z), p(Y, Z), p(X, X)]]);
pub const SECOND_TERMS: [i32; 16] =
    lanes([[p(Z, Z), p(W, Z), p(W, Y)], [p(W, Z), p(Z, Z), p(W, X)], [p(W, Y), p(W, X), p(Y, Y)]]);

/// The sign of the second term.
pub const SIGNS: [i32; 16] = lanes([[1, 1, -1], [-1, 1, 1], [1, -1, 1]]);
/// A bit for each lane on the diagonal.
pub const DIAGONAL: u16 = 0b1100_0010_0001;
/// A bit for each lane that means something.
pub const ELEMENTS: u16 = 0x7777;
