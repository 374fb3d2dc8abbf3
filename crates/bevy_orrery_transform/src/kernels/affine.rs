//! The product in 3D, in either precision. A column is one vector, whose fourth lane means nothing.

use fearless_simd::prelude::*;

/// The columns of a matrix, each as three numbers. The compiler keeps them in their vectors.
pub(super) type Columns<E> = [[E; 3]; 4];

/// The columns of `R * S`. `V` has four lanes, and the `scale` is in the last three: that is how one
/// load brings it without reading past the transform.
#[inline(always)]
pub(super) fn local_axes<S: Simd, V: SimdFloat<S>>(simd: S, q: V, scale: V) -> [[V::Element; 3]; 3]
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
    let turned = pick(simd, q, [W, W, W]) * pick(simd, doubled, [Z, X, Y]);
    let others = pick(simd, squares, [Y, X, X]) + pick(simd, squares, [Z, Z, Y]);
    // Each is named by its column and its row.
    let [xx, yy, zz] = lanes((V::splat(simd, 1_u8.into()) - others) * scale);
    let [xy, yz, zx] = lanes((mixed + turned) * scale);
    let [yx, zy, xz] = lanes((mixed - turned) * pick(simd, scale, [2, 3, 1]));
    [[xx, xy, xz], [yx, yy, yz], [zx, zy, zz]]
}

/// The matrix of a node below `parent`.
#[inline(always)]
pub(super) fn product<S: Simd, V: SimdFloat<S>>(
    [x, y, z, origin]: [V; 4],
    [a, b, c, at]: Columns<V::Element>,
) -> [V; 4] {
    [
        x * a[0] + y * a[1] + z * a[2],
        x * b[0] + y * b[1] + z * b[2],
        x * c[0] + y * c[1] + z * c[2],
        x * at[0] + y * at[1] + z * at[2] + origin,
    ]
}

/// The same columns, as vectors.
#[inline(always)]
pub(super) fn vectors<S: Simd, V: SimdFloat<S>>(
    simd: S,
    [a, b, c, at]: Columns<V::Element>,
) -> [V; 4] {
    [column(simd, a), column(simd, b), column(simd, c), column(simd, at)]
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
fn column<S: Simd, V: SimdFloat<S>>(simd: S, [x, y, z]: [V::Element; 3]) -> V {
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
