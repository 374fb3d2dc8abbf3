//! The product in 3D, in either precision. A column is one vector, whose fourth lane means nothing.

use fearless_simd::prelude::*;

/// A node's local transform, as [`product`] takes it.
pub(super) struct Local<S: Simd, V: SimdFloat<S>> {
    pub translation: [V::Element; 3],
    pub rotation: V,
    /// In lanes 1 to 3, which is how one load brings it without reading past the transform.
    pub scale: V,
}

/// The columns of `parent * T * R * S`. `V` has four lanes.
#[inline(always)]
pub(super) fn product<S: Simd, V: SimdFloat<S>>(
    simd: S,
    parent: Option<[V; 4]>,
    Local { translation: [tx, ty, tz], rotation: q, scale }: Local<S, V>,
) -> [V; 4]
where
    V::Element: From<u8>,
{
    const X: usize = 0;
    const Y: usize = 1;
    const Z: usize = 2;
    const W: usize = 3;
    // The nine elements of the rotation are three on the diagonal, three sums and three differences.
    let doubled = q + q;
    let squares = q * doubled;
    let mixed = pick(simd, q, [X, Y, X]) * pick(simd, doubled, [Y, Z, Z]);
    let turned = pick(simd, doubled, [Z, X, Y]) * q[W];
    let others = pick(simd, squares, [Y, X, X]) + pick(simd, squares, [Z, Z, Y]);
    // Each is named by its column and its row.
    let [xx, yy, zz] = lanes((V::splat(simd, 1_u8.into()) - others) * scale);
    let [xy, yz, zx] = lanes((mixed + turned) * scale);
    let [yx, zy, xz] = lanes((mixed - turned) * pick(simd, scale, [2, 3, 1]));
    match parent {
        Some([x, y, z, origin]) => [
            x * xx + y * xy + z * xz,
            x * yx + y * yy + z * yz,
            x * zx + y * zy + z * zz,
            x * tx + y * ty + z * tz + origin,
        ],
        None => [
            column(simd, [xx, xy, xz]),
            column(simd, [yx, yy, yz]),
            column(simd, [zx, zy, zz]),
            column(simd, [tx, ty, tz]),
        ],
    }
}

/// True only if some element differs, and for nearly every node that moved.
#[inline(always)]
pub(super) fn has_moved<S: Simd, V: SimdFloat<S>>(simd: S, old: &[V; 4], new: &[V; 4]) -> bool
where
    V::Element: From<u8>,
{
    let apart = ((new[0] - old[0]) + (new[3] - old[3])).abs();
    apart.simd_gt(V::splat(simd, 0_u8.into())).to_bitmask() & 0b111 != 0
}

#[inline(always)]
pub(super) fn column<S: Simd, V: SimdFloat<S>>(simd: S, [x, y, z]: [V::Element; 3]) -> V {
    V::from_slice(simd, &[x, y, z, z])
}

/// Puts these lanes of `from` in lanes 1 to 3. The compiler makes one shuffle of it.
#[inline(always)]
fn pick<S: Simd, V: SimdFloat<S>>(simd: S, from: V, [a, b, c]: [usize; 3]) -> V {
    V::from_slice(simd, &[from[a], from[a], from[b], from[c]])
}

#[inline(always)]
fn lanes<S: Simd, V: SimdFloat<S>>(from: V) -> [V::Element; 3] {
    [from[1], from[2], from[3]]
}
