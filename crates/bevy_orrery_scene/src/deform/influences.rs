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
        let is_weight = |weight: f32| weight > 0.0 && weight.is_finite();
        let count = |vertex| {
            sets.iter()
                .map(|&set| weights_in(set, vertex).into_iter().filter(|&it| is_weight(it)).count())
                .sum()
        };
        let per_vertex = (0..vertices).map(count).fold(1, usize::max);
        let (mut joints, mut weights) =
            (vec![0; vertices * per_vertex], vec![0.0; vertices * per_vertex]);
        for (vertex, (joints, weights)) in
            joints.chunks_mut(per_vertex).zip(weights.chunks_mut(per_vertex)).enumerate()
        {
            let (mut len, mut sum) = (0, 0.0);
            for &set in &sets {
                for (joint, weight) in
                    set.0.get::<4>(vertex).into_iter().zip(weights_in(set, vertex))
                {
                    if is_weight(weight) {
                        (joints[len], weights[len]) = (index(joint), weight);
                        (len, sum) = (len + 1, sum + f64::from(weight));
                    }
                }
            }
            weights[..len]
                .iter_mut()
                .for_each(|weight| *weight = (f64::from(*weight) / sum) as f32);
            if len == 0 {
                (joints[0], weights[0]) = (index(sets[0].0.get::<1>(vertex)[0]), 1.0);
            }
        }
        let joint_count = joints.iter().max()?.saturating_add(1) as usize;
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

/// Those for which the set has no joint are 0.
#[inline(always)]
fn weights_in((joints, weights): (&Attribute, &Attribute), vertex: usize) -> [f32; 4] {
    let (width, all) =
        (joints.format().width.min(weights.format().width), weights.get::<4>(vertex));
    std::array::from_fn(|at| if at < width.into() { all[at] } else { 0.0 })
}

/// A number that is no index is beyond any skin.
fn index(number: f32) -> u32 {
    if number as u32 as f32 == number { number as u32 } else { u32::MAX }
}
