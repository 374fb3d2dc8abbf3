//! The AVX2 kernel: a matrix is two registers of two columns each.

use std::arch::x86_64::*;
use std::ptr::{from_mut, from_ref};

use bevy_orrery_propagate::internals::Job;
use glam::{Quat, Vec3};

use super::AffineRule;
use super::lanes::{A, B, C, D, DIAGONAL, ELEMENTS, SIGNS};

const UPPER_COLUMN: i32 = 0xf0;

/// # Safety
///
/// The CPU must have these features, and `P::Global` must be sixteen initialised floats.
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub unsafe fn run<P: AffineRule>(job: impl Job<P>) -> usize {
    job.run(|parent: Option<&P::Global>, local: &P::Local, global: &mut P::Global| {
        let mut halves = local_matrix(P::fields(local));
        if let Some(parent) = parent {
            // SAFETY: the caller's promise on the layout.
            halves = product(unsafe { &*from_ref(parent).cast() }, halves);
        }
        // SAFETY: likewise, and `AffineRule` says that any matrix is a valid global.
        store(unsafe { &mut *from_mut(global).cast() }, halves)
    })
}

#[inline]
#[target_feature(enable = "avx2")]
fn table(lanes: &[i32; 16], half: usize) -> __m256i {
    // SAFETY: the slice is as large as the register.
    unsafe { _mm256_loadu_si256(lanes[half * 8..][..8].as_ptr().cast()) }
}

#[inline]
#[target_feature(enable = "avx2")]
fn in_each_column(column: &[f32; 4]) -> __m256 {
    // SAFETY: the array holds the four floats that are read.
    let column = unsafe { _mm_loadu_ps(column.as_ptr()) };
    _mm256_set_m128(column, column)
}

#[inline]
#[target_feature(enable = "avx2")]
fn local_matrix((translation, rotation, scale): (&Vec3, &Quat, &Vec3)) -> [__m256; 2] {
    let once = in_each_column(rotation.as_ref());
    let twice = _mm256_add_ps(once, once);
    let sum = |half| {
        let term = |left, right| {
            let left = _mm256_permutevar_ps(once, table(left, half));
            _mm256_mul_ps(left, _mm256_permutevar_ps(twice, table(right, half)))
        };
        let second = _mm256_xor_ps(term(&C, &D), _mm256_castsi256_ps(table(&SIGNS, half)));
        _mm256_add_ps(term(&A, &B), second)
    };
    let (low, high, one) = (sum(0), sum(1), _mm256_set1_ps(1.0));
    let low = _mm256_blend_ps::<{ DIAGONAL as i32 & 0xff }>(low, _mm256_sub_ps(one, low));
    let high = _mm256_blend_ps::<{ DIAGONAL as i32 >> 8 }>(high, _mm256_sub_ps(one, high));
    let [x, y, z] = [_mm256_set1_ps(scale.x), _mm256_set1_ps(scale.y), _mm256_set1_ps(scale.z)];
    let translation = in_each_column(&translation.extend(0.0).to_array());
    [
        _mm256_mul_ps(low, _mm256_blend_ps::<UPPER_COLUMN>(x, y)),
        _mm256_blend_ps::<UPPER_COLUMN>(_mm256_mul_ps(high, z), translation),
    ]
}

#[inline]
#[target_feature(enable = "avx2")]
fn product(parent: &[[f32; 4]; 4], [low, high]: [__m256; 2]) -> [__m256; 2] {
    let turn = |local| {
        let x = _mm256_mul_ps(in_each_column(&parent[0]), _mm256_permute_ps::<0x00>(local));
        let y = _mm256_mul_ps(in_each_column(&parent[1]), _mm256_permute_ps::<0x55>(local));
        let z = _mm256_mul_ps(in_each_column(&parent[2]), _mm256_permute_ps::<0xaa>(local));
        _mm256_add_ps(_mm256_add_ps(x, y), z)
    };
    let high = turn(high);
    let moved = _mm256_add_ps(high, in_each_column(&parent[3]));
    [turn(low), _mm256_blend_ps::<UPPER_COLUMN>(high, moved)]
}

#[inline]
#[target_feature(enable = "avx2")]
fn store(global: &mut [[f32; 8]; 2], [low, high]: [__m256; 2]) -> bool {
    let differs = |old: &[f32; 8], new| {
        // SAFETY: the array is as large as the register.
        let old = unsafe { _mm256_loadu_ps(old.as_ptr()) };
        let is_nan = |half| _mm256_cmp_ps::<_CMP_UNORD_Q>(half, half);
        let equal = _mm256_cmpeq_epi32(_mm256_castps_si256(old), _mm256_castps_si256(new));
        let same =
            _mm256_or_ps(_mm256_castsi256_ps(equal), _mm256_and_ps(is_nan(old), is_nan(new)));
        !_mm256_movemask_ps(same) & i32::from(ELEMENTS as u8) != 0
    };
    // The translation comes first: it nearly always settles the matter.
    let changed = differs(&global[1], high) || differs(&global[0], low);
    if changed {
        // SAFETY: each array is as large as a register.
        unsafe {
            _mm256_storeu_ps(global[0].as_mut_ptr(), low);
            _mm256_storeu_ps(global[1].as_mut_ptr(), high);
        }
    }
    changed
}
