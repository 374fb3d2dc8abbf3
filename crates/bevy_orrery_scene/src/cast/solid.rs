//! A ray against a simple shape that fills the box from -1 to 1, solved in closed form.
//!
//! Each is convex: what lies within a few surfaces. So a line is inside it along one span.

use bevy_orrery_transform::Ray;
use glam::{DAffine3, DVec3};

use super::{Contact, HitLimits, SLACK, ray_within};
use crate::Shape;

/// Where a line crosses a surface, and the outward normal there, of any length.
#[derive(Clone, Copy)]
struct Crossing {
    distance: f64,
    normal: DVec3,
}

/// Where a line enters and where it leaves.
type Span = [Crossing; 2];

const WHOLE_LINE: Span = [
    Crossing { distance: f64::NEG_INFINITY, normal: DVec3::ZERO },
    Crossing { distance: f64::INFINITY, normal: DVec3::ZERO },
];

pub(super) fn cast(shape: &Shape, ray: &Ray<DVec3>, limits: HitLimits) -> Option<Contact> {
    let crossings = span(shape, ray)?.into_iter().zip([true, false]);
    let mut crossings = crossings.filter(|&(at, is_front)| limits.accepts(at.distance, is_front));
    let (Crossing { distance, normal }, _) = crossings.next()?;
    // Only the tip of a cone has no normal.
    Some(Contact { distance, normal: normal.normalize_or(DVec3::Y).as_vec3(), triangle: None })
}

/// For a pose that presses the shape into a plane. Both of its sides are fronts.
pub(super) fn cast_flattened(
    shape: &Shape,
    pose: &DAffine3,
    ray: &Ray<DVec3>,
    limits: HitLimits,
) -> Option<Contact> {
    // Two of the axes span the plane. With its normal in place of the third, the pose has an inverse.
    let across =
        |axis: usize| pose.matrix3.col((axis + 1) % 3).cross(pose.matrix3.col((axis + 2) % 3));
    let lost = DVec3::from([0, 1, 2].map(|axis| across(axis).length_squared())).max_position();
    let (normal, mut upright) = (across(lost).try_normalize()?, *pose);
    *upright.matrix3.col_mut(lost) = normal;
    let local = ray_within(ray, &upright)?;
    let distance = -local.origin[lost] / local.direction[lost];
    // The points of the shape's space that the pose takes to the point of contact make a line.
    let mut along = -(upright.matrix3.inverse() * pose.matrix3.col(lost));
    along[lost] = 1.0;
    span(shape, &Ray::new(local.origin + local.direction * distance, along))?;
    let normal = (normal * -normal.dot(ray.direction).signum()).as_vec3();
    (distance.is_finite() && limits.accepts(distance, true)).then_some(Contact {
        distance,
        normal,
        triangle: None,
    })
}

fn span(shape: &Shape, line: &Ray<DVec3>) -> Option<Span> {
    // From its point nearest the middle, at unit speed, the numbers are of one size at any distance.
    let unit = line.direction.length_recip();
    let skipped = -line.origin.dot(line.direction * unit) * unit;
    let widened = 1.0 + SLACK * (1.0 + line.origin.abs());
    let origin = (line.origin + line.direction * skipped) / widened;
    let line = Ray::new(origin, line.direction * unit / widened);
    let (upright, flat) = (slab(&line, 1), DVec3::new(1.0, 0.0, 1.0));
    let span = match shape {
        Shape::Cuboid { .. } => overlap(overlap(slab(&line, 0)?, upright?)?, slab(&line, 2)?),
        Shape::Sphere { .. } => round(&line, DVec3::ONE, 1.0, 0.0),
        Shape::Cylinder { .. } => overlap(upright?, round(&line, flat, 1.0, 0.0)?),
        Shape::Cone { .. } => overlap(upright?, round(&line, flat, 0.5, -0.5)?),
        Shape::Mesh(_) => None,
    };
    Some(span?.map(|at| Crossing { distance: skipped + at.distance * unit, ..at }))
}

fn overlap(a: Span, b: Span) -> Option<Span> {
    let enters = if b[0].distance > a[0].distance { b[0] } else { a[0] };
    let leaves = if b[1].distance < a[1].distance { b[1] } else { a[1] };
    (enters.distance <= leaves.distance).then_some([enters, leaves])
}

/// Where a line is between -1 and 1 on one axis.
fn slab(line: &Ray<DVec3>, axis: usize) -> Option<Span> {
    let (start, step) = (line.origin[axis], line.direction[axis]);
    if step == 0.0 {
        return (start.abs() <= 1.0).then_some(WHOLE_LINE);
    }
    let crossing =
        |side: f64| Crossing { distance: (side - start) / step, normal: DVec3::AXES[axis] * side };
    Some([crossing(-step.signum()), crossing(step.signum())])
}

/// Where a line's distance from the middle, counted on the `axes` that are 1, is within
/// `radius + taper * y`.
fn round(line: &Ray<DVec3>, axes: DVec3, radius: f64, taper: f64) -> Option<Span> {
    let (start, step) = (line.origin * axes, line.direction * axes);
    let (radius, growth) = (radius + taper * line.origin.y, taper * line.direction.y);
    // It is inside where a t^2 + 2 b t + c is not above zero.
    let a = step.length_squared() - growth * growth;
    let b = start.dot(step) - radius * growth;
    let c = start.length_squared() - radius * radius;
    if a == 0.0 && b == 0.0 {
        return (c <= 0.0).then_some(WHOLE_LINE);
    }
    let discriminant = b * b - a * c;
    if a >= 0.0 && discriminant < 0.0 {
        return None;
    }
    // This form of the roots subtracts nothing that may be nearly equal.
    let sum = -(b + discriminant.max(0.0).sqrt().copysign(b));
    let [enters, leaves] = [f64::min, f64::max].map(|pick| {
        let distance = pick(sum / a, c / sum);
        let normal = start + step * distance - DVec3::Y * taper * (radius + growth * distance);
        Crossing { distance, normal }
    });
    // A line that is steeper than a cone's side runs from the cone into its mirror image, or back.
    Some(match a < 0.0 {
        false => [enters, leaves],
        true if growth > 0.0 => [leaves, WHOLE_LINE[1]],
        true => [WHOLE_LINE[0], enters],
    })
}
