//! The meshes of the simple shapes. Each fills the box from -1 to 1.

use std::f32::consts::{PI, TAU};
use std::sync::LazyLock;

use glam::{Vec2, Vec3};

use super::Mesh;

/// Steps around the Y axis. A multiple of four reaches each face of the box.
const STEPS: u32 = 48;

pub(super) static CUBOID: LazyLock<Mesh> = LazyLock::new(|| {
    let (mut positions, mut normals, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
    for (axis, side) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        let [normal, u, v] = [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3]);
        let (normal, u, first) = (normal * side, u * side, positions.len() as u32);
        positions.extend([-u - v, u - v, u + v, v - u].map(|corner| normal + corner));
        normals.extend([normal; 4]);
        triangles
            .extend([[0, 1, 2], [0, 2, 3]].map(|triangle| triangle.map(|corner| first + corner)));
    }
    Mesh::new_smooth(positions, normals, triangles).expect("a cube is a mesh")
});

pub(super) static SPHERE: LazyLock<Mesh> = LazyLock::new(|| {
    let rings = (0..=STEPS / 2).map(|ring| {
        let (sin, cos) = (ring as f32 * TAU / STEPS as f32).min(PI).sin_cos();
        let point = Vec2::new(if ring == STEPS / 2 { 0.0 } else { sin }, -cos);
        (point, point)
    });
    lathe(rings.collect())
});

pub(super) static CYLINDER: LazyLock<Mesh> = LazyLock::new(|| {
    lathe(
        [
            band([0.0, -1.0], [1.0, -1.0]),
            band([1.0, -1.0], [1.0, 1.0]),
            band([1.0, 1.0], [0.0, 1.0]),
        ]
        .concat(),
    )
});

pub(super) static CONE: LazyLock<Mesh> = LazyLock::new(|| {
    lathe([band([0.0, -1.0], [1.0, -1.0]), band([1.0, -1.0], [0.0, 1.0])].concat())
});

/// The two ends of a straight piece of an outline.
fn band(from: [f32; 2], to: [f32; 2]) -> [(Vec2, Vec2); 2] {
    let normal = -(Vec2::from(to) - Vec2::from(from)).perp().normalize();
    [(from.into(), normal), (to.into(), normal)]
}

/// Turns an outline about the Y axis. Its points, each with a normal, run from the bottom up.
fn lathe(outline: Vec<(Vec2, Vec2)>) -> Mesh {
    let (mut positions, mut normals, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
    for (ring, &(point, normal)) in (0..).zip(&outline) {
        for step in 0..STEPS {
            let (sin, cos) = (step as f32 * TAU / STEPS as f32).sin_cos();
            let turned = |flat: Vec2| Vec3::new(flat.x * sin, flat.y, flat.x * cos);
            positions.push(turned(point));
            normals.push(turned(normal));
            if let Some(&(above, _)) = outline.get(ring as usize + 1).filter(|next| next.0 != point)
            {
                let [a, b] = [step, (step + 1) % STEPS].map(|step| ring * STEPS + step);
                triangles.extend((point.x > 0.0).then_some([a, b, a + STEPS]));
                triangles.extend((above.x > 0.0).then_some([b, b + STEPS, a + STEPS]));
            }
        }
    }
    Mesh::new_smooth(positions, normals, triangles).expect("a turned outline is a mesh")
}
