//! Splits an affine matrix into translation, rotation, shear and scale.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use crate::kinds::Widening;
use crate::{Shear, Transform};

/// A column shorter than this, relative to its length before the earlier axes were taken out of
/// it, lies in their span.
const DEPENDENT: f64 = 1e-12;
/// Columns of unit length that span less volume than this count as flat.
const SINGULAR: f64 = 1e-14;

/// The transform and the shear whose product is `parent_from_local`, which may be any matrix.
///
/// A plain mirror stays on its axis. Shear that is only rounding comes back as [`Shear::NONE`].
///
/// ```
/// # use bevy_orrery_transform::{Shear, Transform, compose, decompose};
/// let (transform, shear) = (Transform::from_xyz(1.0, 2.0, 3.0), Shear { xy: 0.5, ..Shear::NONE });
/// let (found, found_shear) = decompose(&compose(&transform, shear));
/// assert_eq!(found, transform);
/// assert!((found_shear.xy - 0.5).abs() < 1e-12);
/// ```
pub fn decompose(parent_from_local: &DAffine3) -> (Transform, Shear) {
    let local = Decomposed::of(parent_from_local, DVec3::ONE);
    let shear = if local.shear.is_within(Transform::NOISE) { Shear::NONE } else { local.shear };
    (Transform::narrow(&local, &Transform::IDENTITY), shear)
}

/// `T * R * H * S`, the local matrix of a node with this transform and shear. It undoes
/// [`decompose`].
pub fn compose(transform: &Transform, shear: Shear) -> DAffine3 {
    Decomposed { shear, ..Transform::widen(transform) }.affine()
}

/// An affine matrix as `T * R * H * S`, where `H` is a [`Shear`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decomposed {
    /// `T`.
    pub translation: DVec3,
    /// `R`.
    pub rotation: DQuat,
    /// `H`.
    pub shear: Shear,
    /// `S`.
    pub scale: DVec3,
}

impl Decomposed {
    /// With no shear.
    #[inline]
    pub fn new(translation: DVec3, rotation: DQuat, scale: DVec3) -> Self {
        Self { translation, rotation, shear: Shear::NONE, scale }
    }

    /// Splits any `affine`. See [`Frame::of`] for `signs`.
    pub fn of(affine: &DAffine3, signs: DVec3) -> Self {
        let frame = Frame::of(&affine.matrix3, signs);
        Self {
            translation: affine.translation,
            rotation: frame.rotation(),
            shear: frame.shear(),
            scale: frame.scale(),
        }
    }

    /// `R * H * S`.
    #[inline(always)]
    pub fn linear(&self) -> DMat3 {
        let turned = DMat3::from_quat(self.rotation);
        if self.shear == Shear::NONE { turned } else { turned * self.shear.matrix() }
            .mul_diagonal_scale(self.scale)
    }

    /// `T * R * H * S`.
    #[inline(always)]
    pub fn affine(&self) -> DAffine3 {
        DAffine3::from_mat3_translation(self.linear(), self.translation)
    }
}

/// The right-handed axes that follow a matrix. Its rotation, shear and scale each follow from them,
/// so that one can be had without paying for the others.
pub(crate) struct Frame {
    columns: [DVec3; 3],
    axes: DMat3,
    signs: DVec3,
}

impl Frame {
    /// Works on any `matrix`, by Gram-Schmidt from X to Z.
    ///
    /// Two negative factors equal a half turn, so the signs of the scale are a choice. They are
    /// those of `signs` if that has the right parity. Otherwise one is flipped: a negative one, or
    /// else the one that leaves the least rotation, which keeps a plain mirror on its axis.
    pub fn of(matrix: &DMat3, signs: DVec3) -> Self {
        let columns = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
        let (mut axes, made_up) = orthonormal_axes(columns);
        let mut signs = signs.signum();
        let turned = |axes: [DVec3; 3], signs: DVec3| {
            DMat3::from_cols(axes[0] * signs.x, axes[1] * signs.y, axes[2] * signs.z)
        };
        if turned(axes, signs).determinant() < 0.0 {
            if let Some(free) = made_up {
                axes[free] = -axes[free];
            } else {
                let negative = (0..3).find(|&axis| signs[axis] < 0.0);
                let flip = negative.unwrap_or(turned(axes, signs).diagonal().min_position());
                signs[flip] *= -1.0;
            }
        }
        Self { columns, axes: turned(axes, signs), signs }
    }

    pub fn rotation(&self) -> DQuat {
        if self.axes.is_finite() { DQuat::from_mat3(&self.axes).normalize() } else { DQuat::NAN }
    }

    pub fn shear(&self) -> Shear {
        let [y, z] =
            [1, 2].map(|axis| self.axes.transpose() * self.columns[axis] * self.signs[axis]);
        // Adding zero makes a negative zero positive, for which `atan2` would give half a turn.
        let lean = |across: f64, along: f64| across.atan2(along + 0.0);
        Shear { xy: lean(y.x, y.y), xz: lean(z.x, z.y.hypot(z.z)), yz: lean(z.y, z.z) }
    }

    pub fn scale(&self) -> DVec3 {
        DVec3::from_array(self.columns.map(DVec3::length)) * self.signs
    }
}

/// The inverse of `matrix`, unless its columns are dependent or not finite.
#[inline(always)]
pub fn inverse(matrix: &DMat3) -> Option<DMat3> {
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = *matrix;
    let squares = DVec3::new(x.length_squared(), y.length_squared(), z.length_squared());
    if !(squares.cmpgt(DVec3::splat(1e-60)) & squares.cmplt(DVec3::splat(1e60))).all() {
        return inverse_of_any_size(matrix);
    }
    let is_regular = matrix.determinant().powi(2) > SINGULAR * SINGULAR * squares.element_product();
    if is_regular { Some(matrix.inverse()) } else { None }
}

/// It scales the columns first, so that no product overflows.
#[cold]
fn inverse_of_any_size(matrix: &DMat3) -> Option<DMat3> {
    let lengths = DVec3::from_array([0, 1, 2].map(|axis| matrix.col(axis).length()));
    let unit = matrix.mul_diagonal_scale(lengths.recip());
    let inverse = || DMat3::from_diagonal(lengths.recip()) * unit.inverse();
    (unit.determinant().abs() > SINGULAR).then(inverse).filter(DMat3::is_finite)
}

/// `matrix` without its scale and shear: a rotation, or a rotation and a mirror.
pub fn orientation(matrix: &DMat3) -> DMat3 {
    let ([x, y, z], made_up) = orthonormal_axes([0, 1, 2].map(|axis| matrix.col(axis)));
    let mut axes = DMat3::from_cols(x, y, z);
    if let Some(free) = made_up.filter(|_| axes.determinant() < 0.0) {
        *axes.col_mut(free) *= -1.0;
    }
    axes
}

/// Unit axes at right angles that follow `columns`. Where a column adds no direction, an axis is
/// made up; the position of one such is returned too.
fn orthonormal_axes(columns: [DVec3; 3]) -> ([DVec3; 3], Option<usize>) {
    let mut axes = [DVec3::ZERO; 3];
    let rest = |axes: &[DVec3; 3], vector: DVec3| {
        axes.iter().fold(vector, |rest, &axis| rest - axis * axis.dot(rest))
    };
    for (index, column) in columns.into_iter().enumerate() {
        // The second round takes out what rounding left of the earlier axes.
        let rest = rest(&axes, rest(&axes, column));
        if rest.length() > column.length() * DEPENDENT || !rest.is_finite() {
            axes[index] = rest / rest.length();
        }
    }
    let made_up = axes.iter().position(|&axis| axis == DVec3::ZERO);
    for index in 0..3 {
        if axes[index] == DVec3::ZERO {
            let candidates = [0, 1, 2].map(|turn| rest(&axes, DVec3::AXES[(index + turn) % 3]));
            let free = candidates.into_iter().find(|rest| rest.length() > 0.5);
            axes[index] = free.unwrap_or(DVec3::NAN).normalize_or(DVec3::NAN);
        }
    }
    (axes, made_up)
}
