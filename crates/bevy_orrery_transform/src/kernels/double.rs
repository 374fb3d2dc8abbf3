//! The kernel of 3D nodes in double precision.

use fearless_simd::f64x4;
use fearless_simd::prelude::*;
use glam::{DAffine3, DVec3};

use super::affine::{has_moved, local_axes, product, vectors};
use super::{Product, same_numbers};
use crate::{GlobalTransform64, Transform64};

pub(crate) struct Double;

impl Product<Transform64> for Double {
    #[inline(always)]
    fn update<S: Simd>(
        simd: S,
        parent: Option<&GlobalTransform64>,
        local: &Transform64,
        global: &mut GlobalTransform64,
    ) -> bool {
        let Transform64 { translation, rotation, scale } = *local;
        let scale = f64x4::load_array(simd, [translation.z, scale.x, scale.y, scale.z]);
        let [x, y, z] = local_axes(simd, f64x4::load_array(simd, rotation.to_array()), scale);
        let local = [x, y, z, translation.to_array()];
        let new = match parent {
            Some(parent) => product(columns(simd, parent), local),
            None => vectors(simd, local),
        };
        let value =
            DAffine3::from_cols(vector(new[0]), vector(new[1]), vector(new[2]), vector(new[3]));
        let changed = has_moved(simd, &columns(simd, global), &new) || {
            std::hint::cold_path();
            !same_numbers(global.affine().to_cols_array(), value.to_cols_array())
        };
        if changed {
            *global = value.into();
        }
        changed
    }
}

#[inline(always)]
fn columns<S: Simd>(simd: S, global: &GlobalTransform64) -> [f64x4<S>; 4] {
    vectors(simd, global.affine().to_cols_array_2d())
}

#[inline(always)]
fn vector<S: Simd>(column: f64x4<S>) -> DVec3 {
    DVec3::new(column[0], column[1], column[2])
}
