//! Eight boxes that are tested at once.

use glam::{Mat4, Vec4};

use crate::Aabb;

pub(crate) const LANES: usize = 8;

/// Four boxes, a lane each. The first index is the corner, least first; the second is the axis.
pub(super) type Quad = [[Vec4; 3]; 2];

/// A box in each lane. A lane with none holds [`Aabb::EMPTY`].
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Boxes(pub(super) [Quad; 2]);

/// The lanes that a query wants.
#[derive(Clone, Copy)]
pub(crate) struct Chosen {
    /// A bit for each.
    pub lanes: u32,
    /// For each, how near it is at best.
    pub ranks: [f32; LANES],
}

impl Boxes {
    pub const EMPTY: Self = Self([[[Vec4::INFINITY; 3], [Vec4::NEG_INFINITY; 3]]; 2]);

    #[inline]
    pub fn set(&mut self, lane: usize, bounds: Aabb) {
        let [min, max] = &mut self.0[lane / 4];
        for axis in 0..3 {
            min[axis].as_mut()[lane % 4] = bounds.min[axis];
            max[axis].as_mut()[lane % 4] = bounds.max[axis];
        }
    }

    #[inline]
    pub fn union(&self) -> Aabb {
        let [a, b] = &self.0;
        let corner = |corner: usize, pick: fn(Vec4, Vec4) -> Vec4| {
            let axis = |axis: usize| pick(a[corner][axis], b[corner][axis]);
            let lanes = Mat4::from_cols(axis(0), axis(1), axis(2), Vec4::ZERO).transpose();
            pick(pick(lanes.x_axis, lanes.y_axis), pick(lanes.z_axis, lanes.w_axis)).truncate()
        };
        Aabb { min: corner(0, Vec4::min), max: corner(1, Vec4::max) }
    }
}

impl Chosen {
    /// Adds what `below` makes of each lane to `stack`, so that the nearest comes off first.
    #[inline]
    pub fn push_onto<T: Copy, A: smallvec::Array<Item = (T, f32)>>(
        mut self,
        stack: &mut smallvec::SmallVec<A>,
        mut below: impl FnMut(usize) -> T,
    ) {
        let floor = stack.len();
        while self.lanes != 0 {
            let lane = self.lanes.trailing_zeros() as usize % LANES;
            self.lanes &= self.lanes - 1;
            let (rank, mut at) = (self.ranks[lane], stack.len());
            stack.push((below(lane), rank));
            while at > floor && stack[at - 1].1 < rank {
                stack.swap(at - 1, at);
                at -= 1;
            }
        }
    }
}
