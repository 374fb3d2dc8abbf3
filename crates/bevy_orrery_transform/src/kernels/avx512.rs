//! The AVX-512 kernel: a matrix is one register.
#![expect(unsafe_code, reason = "measured: see docs/performance.md")]

use std::arch::x86_64::*;
use std::hint::black_box;
use std::ptr::{from_mut, from_ref};

use bevy_orrery_propagate::internals::Job;
use glam::Quat;

use super::AffineRule;
use super::lanes::{DIAGONAL, ELEMENTS, FIRST_TERMS, SECOND_TERMS, SIGNS};

/// Which lanes each step takes or changes.
#[derive(Clone, Copy)]
struct Patterns {
    terms: [__m512i; 2],
    signs: __m512,
    column_numbers: __m512i,
    /// Picks the scale of each axis, and the translation, from what [`sizes`] gives.
    sizes: __m512i,
    diagonal: u16,
    axes: u16,
    translation: u16,
    elements: u16,
}

/// # Safety
///
/// The CPU must have these features, and `P::Global` must be sixteen initialised floats.
#[target_feature(enable = "avx512f,avx512bw,avx512vl,bmi1,bmi2,popcnt")]
pub unsafe fn run<P: AffineRule>(job: impl Job<P>) -> usize {
    // A compiler that knows the patterns turns masked steps into shuffles, which are the bottleneck.
    // Each is hidden by itself, so that it stays in a register.
    let patterns = Patterns {
        terms: [black_box(table(&FIRST_TERMS)), black_box(table(&SECOND_TERMS))],
        signs: black_box(_mm512_cvtepi32_ps(table(&SIGNS))),
        sizes: black_box(table(&[5, 5, 5, 5, 6, 6, 6, 6, 7, 7, 7, 7, 2, 3, 4, 4])),
        column_numbers: black_box(table(&[0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3])),
        diagonal: black_box(DIAGONAL),
        axes: black_box(0x0fff),
        translation: black_box(0xf000),
        elements: black_box(ELEMENTS),
    };
    job.run_copying(move |parent, local, global| {
        let mut matrix = local_matrix(&patterns, P::fields(local).1, sizes::<P>(local));
        if let Some(parent) = parent {
            // SAFETY: the caller's promise on the layout.
            matrix = product(&patterns, unsafe { &*from_ref(parent).cast() }, matrix);
        }
        // SAFETY: likewise, and `AffineRule` says that any matrix is a valid global.
        unsafe {
            (
                store(&patterns, &mut *from_mut(global).cast(), matrix),
                std::mem::transmute_copy(&matrix),
            )
        }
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

/// Two lanes that mean nothing, the translation and the scale.
#[inline]
#[target_feature(enable = "avx")]
fn sizes<P: AffineRule>(local: &P::Local) -> __m256 {
    let (translation, rotation, scale) = P::fields(local);
    let [rotation_at, translation_at, scale_at] =
        [from_ref(rotation).addr(), from_ref(translation).addr(), from_ref(scale).addr()];
    // Rust does not promise this layout. The test costs nothing, as the compiler knows it.
    if translation_at == rotation_at + 16 && scale_at == translation_at + 12 {
        // SAFETY: these are eight floats of the local.
        return unsafe { _mm256_loadu_ps(from_ref(local).with_addr(rotation_at + 8).cast()) };
    }
    _mm256_setr_ps(0.0, 0.0, translation.x, translation.y, translation.z, scale.x, scale.y, scale.z)
}

#[inline]
#[target_feature(enable = "avx512f,avx512vl")]
fn local_matrix(patterns: &Patterns, rotation: &Quat, sizes: __m256) -> __m512 {
    let by_row = in_each_column(rotation.as_ref());
    let by_column = _mm512_permutevar_ps(by_row, patterns.column_numbers);
    let products = _mm512_mul_ps(by_row, _mm512_add_ps(by_column, by_column));
    let term = |which: usize| _mm512_permutexvar_ps(patterns.terms[which], products);
    // The factor is 1 or -1, so this rounds as a sum or a difference does.
    let sum = _mm512_fmadd_ps(term(1), patterns.signs, term(0));
    let turned = _mm512_mask_sub_ps(sum, patterns.diagonal, _mm512_set1_ps(1.0), sum);
    let sizes = _mm512_permutexvar_ps(patterns.sizes, _mm512_castps256_ps512(sizes));
    _mm512_mask_mul_ps(sizes, patterns.axes, turned, sizes)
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
fn store(patterns: &Patterns, global: &mut [f32; 16], new: __m512) -> bool {
    // SAFETY: the array is as large as the register.
    let old = unsafe { _mm512_loadu_ps(global.as_ptr()) };
    // One comparison settles it for nearly every node that moved.
    let changed = _mm512_mask_cmp_ps_mask::<_CMP_NEQ_OQ>(patterns.elements, old, new) != 0 || {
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
