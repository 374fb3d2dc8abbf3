//! The kernel of 2D nodes. The two axes are one vector.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;
use glam::{Affine2, Mat2, Vec2};

use super::{Product, same_numbers};
use crate::{GlobalTransform2d, Transform2d};

pub(crate) struct Planar;

impl Product<Transform2d> for Planar {
    #[inline(always)]
    fn update<S: Simd>(
        simd: S,
        parent: Option<&GlobalTransform2d>,
        local: &Transform2d,
        global: &mut GlobalTransform2d,
    ) -> bool {
        // The sine and the cosine are glam's, as no others would have the same bits.
        let Vec2 { x: cos, y: sin } = Vec2::from_angle(local.rotation);
        let Transform2d { translation: at, scale, layer, .. } = *local;
        let mut axes =
            f32x4::load_array(simd, [cos, sin, -sin, cos]) * pairs(simd, scale.x, scale.y);
        let (mut origin, mut layer) = (twice(simd, at), layer);
        if let Some(parent) = parent {
            let Affine2 { matrix2, translation } = parent.affine();
            let (x, y) = (twice(simd, matrix2.x_axis), twice(simd, matrix2.y_axis));
            axes = x * pairs(simd, axes[0], axes[2]) + y * pairs(simd, axes[1], axes[3]);
            origin = x * at.x + y * at.y + twice(simd, translation);
            layer += parent.layer();
        }

        let old = global.affine();
        let apart = (axes - f32x4::load_array(simd, old.matrix2.to_cols_array()))
            + (origin - twice(simd, old.translation));
        let changed = apart.abs().simd_gt(0.0).any_true() || {
            std::hint::cold_path();
            !(same_numbers(old.matrix2.to_cols_array(), *axes)
                && same_numbers(
                    [old.translation.x, old.translation.y, global.layer()],
                    [origin[0], origin[1], layer],
                ))
        };
        if changed {
            let (axes, origin) = (Mat2::from_cols_array(&axes), Vec2::new(origin[0], origin[1]));
            *global = GlobalTransform2d::new(Affine2::from_mat2_translation(axes, origin), layer);
        }
        changed
    }
}

#[inline(always)]
fn pairs<S: Simd>(simd: S, first: f32, second: f32) -> f32x4<S> {
    f32x4::load_array(simd, [first, first, second, second])
}

#[inline(always)]
fn twice<S: Simd>(simd: S, Vec2 { x, y }: Vec2) -> f32x4<S> {
    f32x4::load_array(simd, [x, y, x, y])
}
