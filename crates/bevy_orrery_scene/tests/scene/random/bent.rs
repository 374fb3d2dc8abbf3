//! What a skin and morph weights mean for a mesh of one triangle, from its raw attributes.

use super::plain::{box_after, pose, union};
use super::*;

/// All is within the node's subtree.
pub struct Bent {
    pub corners: [Vec3; 3],
    /// The cached box, from one a joint and a target: in the node's space, or else in the subtree's.
    pub boxes: [Option<Aabb>; 2],
}

fn own_or_lent<C: Component>(world: &World, node: Entity) -> Option<&C> {
    world.get(node).or_else(|| world.get(world.get::<DeformedBy>(node)?.0))
}

impl Bent {
    pub fn of(world: &World, node: Entity) -> Option<Self> {
        let Shape::Mesh(mesh) = world.get(node)? else { return None };
        let (data, rest) = (mesh.vertex_data(), [0, 1, 2].map(|vertex| mesh.positions()[vertex]));
        let (mut morphed, mut spread) = (rest, [Vec3::ZERO; 2]);
        let weights = own_or_lent::<MorphWeights>(world, node).into_iter().flat_map(|it| &it.0);
        for (target, &weight) in
            data.morph_targets.iter().zip(weights).filter(|it| it.1.is_finite())
        {
            let offsets =
                [0, 1, 2].map(|vertex| Vec3::from(target["POSITION"].get(vertex)) * weight);
            let Aabb { min, max } = Aabb::around(offsets).unwrap();
            morphed = [0, 1, 2].map(|vertex| morphed[vertex] + offsets[vertex]);
            spread = [spread[0] + min, spread[1] + max];
        }
        let widened = |it: Aabb| Aabb { min: it.min + spread[0], max: it.max + spread[1] };

        let pairs = |vertex| {
            let set = |n| ["JOINTS", "WEIGHTS"].map(|it| data.attributes.get(&format!("{it}_{n}")));
            let sets = (0..2).map(set).filter_map(|[joints, weights]| joints.zip(weights));
            let pairs =
                sets.flat_map(|(a, b)| a.get::<4>(vertex).into_iter().zip(b.get::<4>(vertex)));
            Vec::from_iter(pairs.filter(|it| it.1 > 0.0).map(|(joint, it)| (joint as usize, it)))
        };
        let pairs = [0, 1, 2].map(pairs);
        let fits = |skin: &&Skin| pairs.iter().flatten().all(|it| it.0 < skin.joints().len());
        let Some(skin) = own_or_lent(world, node).filter(fits).filter(|_| !pairs[0].is_empty())
        else {
            let corners = morphed.map(|corner| pose(world, node).transform_point3(corner));
            return Some(Self { corners, boxes: [Aabb::around(rest).map(widened), None] });
        };
        let matrix = |joint: usize| {
            let entity = skin.joints()[joint];
            match world.get::<Transform>(entity).and(world.get::<GlobalTransform>(entity)) {
                Some(_) => pose(world, entity) * skin.inverse_binds()[joint],
                None => pose(world, node),
            }
        };
        let corners = [0, 1, 2].map(|vertex| {
            let moved = |&(joint, weight): &(_, f32)| {
                matrix(joint).transform_point3(morphed[vertex]) * weight
            };
            pairs[vertex].iter().map(moved).sum::<Vec3>()
                / pairs[vertex].iter().map(|it| it.1).sum::<f32>()
        });
        let boxes = (0..skin.joints().len()).map(|joint| {
            let followers = (0..3).filter(|&vertex| pairs[vertex].iter().any(|it| it.0 == joint));
            box_after(
                Aabb::around(followers.map(|vertex| rest[vertex])).map(widened),
                matrix(joint),
            )
        });
        let is_finite = corners.iter().all(|corner| corner.is_finite());
        Some(Self { corners, boxes: [None, union(boxes).filter(|_| is_finite)] })
    }
}
