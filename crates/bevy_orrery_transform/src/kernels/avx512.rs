//! The AVX-512 kernel: a matrix is one register.
#![expect(unsafe_code, reason = "measured: see docs/performance.md")]

use std::arch::x86_64::*;
use std::ptr::{from_mut, from_ref};

use bevy_orrery_propagate::internals::Job;
use glam::{Quat, Vec3};

use super::AffineRule;
use super::lanes::{DIAGONAL, ELEMENTS, FIRST_TERMS, SECOND_TERMS, SIGNS};

/// Which lanes each step takes or changes.
#[derive(Clone, Copy)]
struct Patterns {
    terms: [__m512i; 2],
    signs: __m512i,
    column_numbers: __m512i,
    diagonal: u16,
    axes: u16,
    translation: u16,
}

/// # Safety
///
/// The CPU must have these features, and `P::Global` must be sixteen initialised floats.
#[target_feature(enable = "avx512f,avx512bw,avx512vl,bmi1,bmi2,popcnt")]
pub unsafe fn run<P: AffineRule>(job: impl Job<P>) -> usize {
    // A compiler that knows the patterns turns masked steps into shuffles, which are the bottleneck.
    let patterns = std::hint::black_box(Patterns {
        terms: [table(&FIRST_TERMS), table(&SECOND_TERMS)],
        signs: table(&SIGNS),
        column_numbers: table(&[0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3]),
        diagonal: DIAGONAL,
        axes: 0x0fff,
        translation: 0xf000,
    });
    job.run(|parent, local, global| {
        let mut matrix = local_matrix(&patterns, P::fields(local));
        if let Some(parent) = parent {
            // SAFETY: the caller's promise on the layout.
            matrix = product(&patterns, unsafe { &*from_ref(parent).cast() }, matrix);
        }
        // SAFETY: likewise, and `AffineRule` says that any matrix is a valid global.
        store(unsafe { &mut *from_mut(global).cast() }, matrix)
    })
}

#[inline]
#[target_feature(enable = "avx512f")]
fn table(lanes: &[i32; 16]) -> __m512i {
    // SAFETY: the array is as large as the register.
    unsafe { _mm512_loadu_si512(lanes.as_ptr().cast()) }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn in_each_column(column: &[f32; 4]) -> __m512 {
    // SAFETY: the array holds the four floats that are read.
    _mm512_broadcast_f32x4(unsafe { _mm_loadu_ps(column.as_ptr()) })
}

#[inline]
#[target_feature(enable = "avx512f,avx512vl")]
fn in_first_lanes(vector: &Vec3) -> __m512 {
    // SAFETY: a `Vec3` is three floats, and a masked load touches no more.
    _mm512_zextps128_ps512(unsafe { _mm_maskz_loadu_ps(0b111, from_ref(vector).cast()) })
}

#[inline]
#[target_feature(enable = "avx512f,avx512vl")]
fn local_matrix(
    patterns: &Patterns,
    (translation, rotation, scale): (&Vec3, &Quat, &Vec3),
) -> __m512 {
    let by_row = in_each_column(rotation.as_ref());
    let by_column = _mm512_permutevar_ps(by_row, patterns.column_numbers);
    let products = _mm512_mul_ps(by_row, _mm512_add_ps(by_column, by_column));
    let term = |which: usize| _mm512_permutexvar_ps(patterns.terms[which], products);
    let second = _mm512_xor_si512(_mm512_castps_si512(term(1)), patterns.signs);
    let sum = _mm512_add_ps(term(0), _mm512_castsi512_ps(second));
    let turned = _mm512_mask_sub_ps(sum, patterns.diagonal, _mm512_set1_ps(1.0), sum);
    let scale = _mm512_permutexvar_ps(patterns.column_numbers, in_first_lanes(scale));
    let translation = _mm512_broadcast_f32x4(_mm512_castps512_ps128(in_first_lanes(translation)));
    _mm512_mask_mul_ps(translation, patterns.axes, turned, scale)
}

#[inline]
#[target_feature(enable = "avx512f")]
fn product(patterns: &Patterns, parent: &[[f32; 4]; 4], local: __m512) -> __m512 {
    let x = _mm512_mul_ps(in_each_column(&parent[0]), _mm512_permute_ps::<0x00>(local));
    let y = _mm512_mul_ps(in_each_column(&parent[1]), _mm512_permute_ps::<0x55>(local));
    let z = _mm512_mul_ps(in_each_column(&parent[2]), _mm512_permute_ps::<0xaa>(local));
    let sum = _mm512_add_ps(_mm512_add_ps(x, y), z);
    _mm512_mask_add_ps(sum, patterns.translation, sum, in_each_column(&parent[3]))
}

#[inline]
#[target_feature(enable = "avx512f")]
fn store(global: &mut [f32; 16], new: __m512) -> bool {
    // SAFETY: the array is as large as the register.
    let old = unsafe { _mm512_loadu_ps(global.as_ptr()) };
    // One comparison settles it for nearly every node that moved.
    let changed = _mm512_cmp_ps_mask::<_CMP_NEQ_OQ>(old, new) & ELEMENTS != 0 || {
        std::hint::cold_path();
        let differs = _mm512_cmpneq_epi32_mask(_mm512_castps_si512(old), _mm512_castps_si512(new));
        let is_number = |matrix| _mm512_cmp_ps_mask::<_CMP_ORD_Q>(matrix, matrix);
        differs & (is_number(old) | is_number(new)) & ELEMENTS != 0
    };
    if changed {
        // SAFETY: likewise.
        unsafe { _mm512_storeu_ps(global.as_mut_ptr(), new) };
    }
    changed
}
