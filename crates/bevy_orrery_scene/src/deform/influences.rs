//! Which joints each vertex follows.

use crate::{Attribute, SceneError, VertexData};

/// The joints that each vertex follows, from all sets of `JOINTS_n` and `WEIGHTS_n`.
///
/// A vertex's weights add up to 1. One that was negative or not finite counts as 0, and a vertex
/// with no weight follows the first joint that it names.
#[derive(Clone, Debug, PartialEq)]
pub struct Influences {
    joints: Vec<u32>,
    weights: Vec<f32>,
    per_vertex: usize,
    joint_count: usize,
}

impl Influences {
    /// `None` unless there are `JOINTS_0` and `WEIGHTS_0`.
    pub(super) fn of(data: &VertexData) -> Option<Self> {
        let set = |n: usize| {
            let named = |name: &str| data.attributes.get(&format!("{name}_{n}"));
            named("JOINTS").zip(named("WEIGHTS"))
        };
        let sets: Vec<_> = (0..).map_while(set).collect();
        let vertices =
            sets.iter().map(|(joints, weights)| joints.len().min(weights.len())).min()?;
        let weighted = |vertex| {
            let pairs = sets.iter().flat_map(move |&set| pairs_in(set, vertex));
            pairs.filter(|&(_, weight)| weight > 0.0 && weight.is_finite())
        };
        let per_vertex = (0..vertices).map(|vertex| weighted(vertex).count()).fold(1, usize::max);
        let mut pairs = vec![(0, 0.0); vertices * per_vertex];
        for (vertex, own) in pairs.chunks_mut(per_vertex).enumerate() {
            let sum: f64 = weighted(vertex).map(|(_, weight)| f64::from(weight)).sum();
            own[0] = (index(sets[0].0.get::<1>(vertex)[0]), 1.0);
            for (pair, (joint, weight)) in own.iter_mut().zip(weighted(vertex)) {
                *pair = (joint, (f64::from(weight) / sum) as f32);
            }
        }
        let joint_count = pairs.iter().map(|&(joint, _)| joint.saturating_add(1) as usize).max()?;
        let (joints, weights) = pairs.into_iter().unzip();
        Some(Self { joints, weights, per_vertex, joint_count })
    }

    /// The most joints that one vertex follows.
    pub fn per_vertex(&self) -> usize {
        self.per_vertex
    }

    /// [`per_vertex`](Self::per_vertex) joint indices for each vertex.
    pub fn joints(&self) -> &[u32] {
        &self.joints
    }

    /// A weight for each of [`joints`](Self::joints). A vertex that follows fewer is filled up with 0.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// One more than the greatest joint index.
    pub fn joint_count(&self) -> usize {
        self.joint_count
    }

    /// The pairs of one vertex that have a weight.
    #[inline]
    pub(super) fn of_vertex(&self, vertex: usize) -> impl Iterator<Item = (u32, f32)> {
        let own = vertex * self.per_vertex..(vertex + 1) * self.per_vertex;
        own.map(|at| (self.joints[at], self.weights[at])).filter(|&(_, weight)| weight > 0.0)
    }

    /// Fails unless a skin of so many joints has all that the vertices follow.
    pub(super) fn check(&self, joints: usize) -> Result<(), SceneError> {
        if self.joint_count <= joints {
            return Ok(());
        }
        let at = self.joints.iter().position(|&joint| joint as usize >= joints).unwrap_or(0);
        let (vertex, joint) = (at / self.per_vertex, self.joints[at]);
        Err(SceneError::JointOutOfRange { vertex, joint, joints })
    }
}

fn pairs_in(
    (joints, weights): (&Attribute, &Attribute),
    vertex: usize,
) -> impl Iterator<Item = (u32, f32)> {
    let width = joints.format().width.min(weights.format().width);
    let joints = joints.get::<4>(vertex).map(index);
    joints.into_iter().zip(weights.get::<4>(vertex)).take(width.into())
}

/// A number that is no index is beyond any skin.
fn index(number: f32) -> u32 {
    if number as u32 as f32 == number { number as u32 } else { u32::MAX }
}
