//! The point of a line, a triangle or a tetrahedron that is nearest to the origin.

use glam::{DVec3, DVec4};

/// Up to four points.
pub(super) type Corners = [DVec3; 4];

/// A point, and the weights of the corners that it is the mean of. Whatever the rounding, it lies
/// among the corners, so its length is never too short.
#[derive(Clone, Copy)]
pub(super) struct Mean {
    pub point: DVec3,
    pub weights: DVec4,
}

impl Mean {
    fn of<const N: usize>(corners: &Corners, chosen: [usize; N], weights: [f64; N]) -> Self {
        let mut mean = Self { point: DVec3::ZERO, weights: DVec4::ZERO };
        let sum: f64 = weights.iter().sum();
        for (corner, weight) in chosen.into_iter().zip(weights) {
            mean.weights[corner] = weight / sum;
            mean.point += corners[corner] * (weight / sum);
        }
        mean
    }

    fn nearer(self, other: Self) -> Self {
        if other.point.length_squared() < self.point.length_squared() { other } else { self }
    }
}

/// The nearest point among the first `len` corners. It is known to depend on the last of them.
pub(super) fn nearest(corners: &Corners, len: usize) -> Mean {
    match len {
        1 => Mean::of(corners, [0], [1.0]),
        2 => on_line(corners, [0, 1]),
        3 => on_triangle(corners, [0, 1, 2]),
        _ => in_tetrahedron(corners),
    }
}

fn on_line(corners: &Corners, [a, b]: [usize; 2]) -> Mean {
    let step = corners[b] - corners[a];
    match [corners[b].dot(step), -corners[a].dot(step)] {
        weights if weights[0] > 0.0 && weights[1] > 0.0 => Mean::of(corners, [a, b], weights),
        [_, towards_b] => Mean::of(corners, [if towards_b > 0.0 { b } else { a }], [1.0]),
    }
}

fn on_triangle(corners: &Corners, chosen @ [i, j, k]: [usize; 3]) -> Mean {
    let [a, b, c] = chosen.map(|corner| corners[corner]);
    let normal = (b - a).cross(c - a);
    let areas = [b.cross(c - b), c.cross(a - c), a.cross(b - a)].map(|area| area.dot(normal));
    let on_edges = on_line(corners, [i, k]).nearer(on_line(corners, [j, k]));
    match areas.iter().all(|&area| area > 0.0) {
        true => Mean::of(corners, chosen, areas).nearer(on_edges),
        false => on_edges,
    }
}

fn in_tetrahedron(corners @ &[a, b, c, d]: &Corners) -> Mean {
    let volume = |a: DVec3, b: DVec3, c: DVec3| a.dot((b - a).cross(c - a));
    let volumes = [volume(b, c, d), -volume(a, c, d), volume(a, b, d), -volume(a, b, c)];
    let [first, second, third] =
        [[0, 1, 3], [0, 2, 3], [1, 2, 3]].map(|it| on_triangle(corners, it));
    let on_faces = first.nearer(second).nearer(third);
    match volumes.iter().all(|&it| it > 0.0) || volumes.iter().all(|&it| it < 0.0) {
        true => Mean::of(corners, [0, 1, 2, 3], volumes).nearer(on_faces),
        false => on_faces,
    }
}
