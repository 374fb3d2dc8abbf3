//! The AVX2 kernel: the local matrices of eight nodes at once, a node in each lane, and then the
//! products one by one.

use std::arch::x86_64::*;
use std::ptr::{from_mut, from_ref};

use bevy_orrery_propagate::internals::{Group, Job, LANES};
use glam::{Affine3A, Mat3A, Vec3, Vec3A};

use super::{AffineRule, same_affine};

/// For each column and row of `R * S`, its value in each lane.
type Matrices = [[[f32; LANES]; 3]; 3];

/// # Safety
///
/// The CPU must have these features, and `P::Global` must have the size of an `Affine3A`.
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub unsafe fn run<P: AffineRule>(job: impl Job<P>) -> usize {
    job.run(|mut group: Group<P>| {
        let matrices = local_matrices(&group);
        // A loop would not be unrolled, which costs a fifth.
        macro_rules! lanes {
            ($($lane:literal)*) => {$(update(&mut group, $lane, &matrices);)*};
        }
        lanes!(0 1 2 3 4 5 6 7);
    })
}

#[inline(always)]
fn update<P: AffineRule>(group: &mut Group<P>, lane: usize, matrices: &Matrices) {
    let column = |[x, y, z]: &[[f32; LANES]; 3]| Vec3::new(x[lane], y[lane], z[lane]);
    let [x, y, z] = matrices;
    let columns = [column(x), column(y), column(z), *P::fields(group.local(lane)).0];
    group.update(
        lane,
        #[inline(always)]
        |parent, _, global| {
            // SAFETY: `AffineRule` says that a global is an `Affine3A`, and may be any.
            let (parent, global) = unsafe {
                (parent.map(|parent| &*from_ref(parent).cast()), &mut *from_mut(global).cast())
            };
            store(global, product(parent, columns))
        },
    );
}

/// Takes four floats of each of eight nodes, and gives each of the four a register.
#[inline]
#[target_feature(enable = "avx2")]
fn transpose(node: impl Fn(usize) -> __m128) -> [__m256; 4] {
    let pair = |low| _mm256_set_m128(node(low + 4), node(low));
    let (a, b, c, d) = (pair(0), pair(1), pair(2), pair(3));
    let (xy_ab, zw_ab) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
    let (xy_cd, zw_cd) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
    [
        _mm256_shuffle_ps::<0x44>(xy_ab, xy_cd),
        _mm256_shuffle_ps::<0xee>(xy_ab, xy_cd),
        _mm256_shuffle_ps::<0x44>(zw_ab, zw_cd),
        _mm256_shuffle_ps::<0xee>(zw_ab, zw_cd),
    ]
}

// Inlined, its result would stay in registers and be taken apart with shuffles, not loads.
#[inline(never)]
#[target_feature(enable = "avx2")]
fn local_matrices<P: AffineRule>(group: &Group<P>) -> Matrices {
    let register = |[x, y, z, w]: [f32; 4]| _mm_set_ps(w, z, y, x);
    let [x, y, z, w] = transpose(|lane| register(P::fields(group.local(lane)).1.to_array()));
    let scale = transpose(|lane| register(P::fields(group.local(lane)).2.extend(0.0).to_array()));
    let doubled = |a, b| _mm256_mul_ps(a, _mm256_add_ps(b, b));
    let diagonal =
        |a, b| _mm256_sub_ps(_mm256_set1_ps(1.0), _mm256_add_ps(doubled(a, a), doubled(b, b)));
    let sum = |a, b, c| _mm256_add_ps(doubled(a, b), doubled(w, c));
    let difference = |a, b, c| _mm256_sub_ps(doubled(a, b), doubled(w, c));
    // SAFETY: a register is eight floats.
    let scaled = |element, axis: usize| unsafe {
        std::mem::transmute::<__m256, [f32; LANES]>(_mm256_mul_ps(element, scale[axis]))
    };
    [
        [scaled(diagonal(y, z), 0), scaled(sum(x, y, z), 0), scaled(difference(x, z, y), 0)],
        [scaled(difference(x, y, z), 1), scaled(diagonal(x, z), 1), scaled(sum(y, z, x), 1)],
        [scaled(sum(x, z, y), 2), scaled(difference(y, z, x), 2), scaled(diagonal(x, y), 2)],
    ]
}

#[inline(always)]
fn product(parent: Option<&Affine3A>, [x, y, z, translation]: [Vec3; 4]) -> Affine3A {
    let Some(parent) = parent else {
        return Affine3A::from_cols(x.into(), y.into(), z.into(), translation.into());
    };
    let Mat3A { x_axis, y_axis, z_axis } = parent.matrix3;
    let turn = |column: Vec3| x_axis * column.x + y_axis * column.y + z_axis * column.z;
    let translation: Vec3A = turn(translation) + parent.translation;
    Affine3A::from_cols(turn(x), turn(y), turn(z), translation)
}

#[inline(always)]
fn store(global: &mut Affine3A, new: Affine3A) -> bool {
    let changed = !same_affine(global, &new);
    if changed {
        *global = new;
    }
    changed
}
