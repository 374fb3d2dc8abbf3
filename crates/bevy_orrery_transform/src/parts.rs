//! Splits an affine matrix into translation, rotation, shear and scale.

use glam::{DAffine3, DMat3, DQuat, DVec3};

/// A column shorter than this, relative to its length before the earlier axes were taken out of
/// it, lies in their span.
const DEPENDENT: f64 = 1e-12;

/// An affine matrix as `T * R * H * S`, where `H` is a shear with ones on its diagonal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parts {
    /// `T`.
    pub translation: DVec3,
    /// `R`.
    pub rotation: DQuat,
    /// The upper elements of `H`: how far Y leans to X, Z leans to X, and Z leans to Y.
    pub shear: DVec3,
    /// `S`.
    pub scale: DVec3,
}

impl Parts {
    /// Splits `affine` by Gram-Schmidt, from X to Z.
    ///
    /// Two negative factors equal a half turn, so the signs of the scale are a choice. They are
    /// those of `signs` if that has the right parity. Otherwise one is flipped: the one that leaves
    /// the least rotation, which keeps a plain mirror on its axis.
    pub fn of(affine: &DAffine3, signs: DVec3) -> Self {
        let columns = [0, 1, 2].map(|axis| affine.matrix3.col(axis));
        let axes = orthonormal_axes(columns);
        let mut signs = signs.signum();
        let turned = |signs: DVec3| {
            DMat3::from_cols(axes[0] * signs.x, axes[1] * signs.y, axes[2] * signs.z)
        };
        if turned(signs).determinant() < 0.0 {
            let lost = (0..3).find(|&axis| columns[axis] == DVec3::ZERO);
            let flip = lost.unwrap_or_else(|| turned(signs).diagonal().min_position());
            signs[flip] = -signs[flip];
        }
        let rotation = turned(signs);
        let upper = rotation.transpose() * affine.matrix3;
        let scale = upper.diagonal();
        let lean = |part: f64, scale: f64| if scale == 0.0 { 0.0 } else { part / scale };
        Self {
            translation: affine.translation,
            rotation: DQuat::from_array(quaternion(&rotation)),
            shear: DVec3::new(
                lean(upper.y_axis.x, scale.y),
                lean(upper.z_axis.x, scale.z),
                lean(upper.z_axis.y, scale.z),
            ),
            scale,
        }
    }

    /// The product of the parts.
    pub fn affine(&self) -> DAffine3 {
        let DVec3 { x: xy, y: xz, z: yz } = self.shear;
        let shear = DMat3::from_cols(DVec3::X, DVec3::new(xy, 1.0, 0.0), DVec3::new(xz, yz, 1.0));
        let linear = DMat3::from_quat(self.rotation) * shear * DMat3::from_diagonal(self.scale);
        DAffine3::from_mat3_translation(linear, self.translation)
    }
}

fn quaternion(rotation: &DMat3) -> [f64; 4] {
    if rotation.is_finite() {
        DQuat::from_mat3(rotation).normalize().to_array()
    } else {
        [f64::NAN; 4]
    }
}

/// Unit axes at right angles that follow `columns`. Where a column adds no direction, one is made up.
fn orthonormal_axes(columns: [DVec3; 3]) -> [DVec3; 3] {
    let mut axes = [DVec3::ZERO; 3];
    let rest = |axes: &[DVec3; 3], vector: DVec3| {
        axes.iter().fold(vector, |rest, &axis| rest - axis * axis.dot(rest))
    };
    for (index, column) in columns.into_iter().enumerate() {
        let rest = rest(&axes, column);
        if rest.length() > column.length() * DEPENDENT || !rest.is_finite() {
            axes[index] = rest / rest.length();
        }
    }
    for index in 0..3 {
        if axes[index] == DVec3::ZERO {
            let candidates = [0, 1, 2].map(|turn| rest(&axes, DVec3::AXES[(index + turn) % 3]));
            let free = candidates.into_iter().find(|rest| rest.length() > 0.5);
            axes[index] = free.unwrap_or(DVec3::NAN).normalize_or(DVec3::NAN);
        }
    }
    axes
}
