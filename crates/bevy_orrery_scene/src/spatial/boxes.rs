//! Eight boxes that are tested at once.

use glam::{Mat4, Vec3, Vec4};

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
    pub fn get(&self, lane: usize) -> Aabb {
        let at = |axis: &Vec4| axis.as_ref()[lane % 4];
        let corner = |[x, y, z]: &[Vec4; 3]| Vec3::new(at(x), at(y), at(z));
        let [min, max] = &self.0[lane / 4];
        Aabb { min: corner(min), max: corner(max) }
    }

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

    /// Every lane that has a box.
    #[inline]
    pub fn all(&self) -> Chosen {
        let [low, high] = self.0.each_ref().map(|[min, max]| min[0].cmple(max[0]).bitmask());
        Chosen { lanes: low | high << 4, ranks: [0.0; LANES] }
    }

    /// The boxes that have a point in common with `bounds`.
    #[inline]
    pub fn touching(&self, bounds: &Aabb) -> Chosen {
        let mut chosen = self.all();
        for (half, [min, max]) in self.0.iter().enumerate() {
            for axis in 0..3 {
                let is_apart = min[axis].cmpgt(Vec4::splat(bounds.max[axis]))
                    | max[axis].cmplt(Vec4::splat(bounds.min[axis]));
                chosen.lanes &= !(is_apart.bitmask() << (half * 4));
            }
        }
        chosen
    }

    /// The boxes that reach the side of each plane on which `plane.dot(point, 1)` is not negative.
    #[inline]
    pub fn within(&self, planes: &[Vec4]) -> Chosen {
        self.with_a_corner_within(planes, 0)
    }

    /// The boxes that lie wholly on that side of each.
    #[inline]
    pub fn wholly_within(&self, planes: &[Vec4]) -> Chosen {
        self.with_a_corner_within(planes, u32::MAX)
    }

    /// It tests the corner that is farthest along each normal, but for the axes in `flipped`.
    #[inline(always)]
    fn with_a_corner_within(&self, planes: &[Vec4], flipped: u32) -> Chosen {
        let mut chosen = self.all();
        for plane in planes {
            let falls = plane.is_negative_bitmask() ^ flipped;
            for (half, quad) in self.0.iter().enumerate() {
                let farthest =
                    |axis: usize| quad[usize::from(falls >> axis & 1 == 0)][axis] * plane[axis];
                let depth = farthest(0) + farthest(1) + farthest(2) + plane.w;
                chosen.lanes &= !(depth.cmplt(Vec4::ZERO).bitmask() << (half * 4));
            }
        }
        chosen
    }
}

impl Chosen {
    #[inline(always)]
    pub fn lanes(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let lane = (self.lanes != 0).then(|| self.lanes.trailing_zeros() as usize % LANES)?;
            self.lanes &= self.lanes - 1;
            Some(lane)
        })
    }

    /// Adds what `below` makes of each lane to `stack`, so that the nearest comes off first.
    #[inline(always)]
    pub fn push_onto<T>(self, stack: &mut Vec<(T, f32)>, mut below: impl FnMut(usize) -> T) {
        let floor = stack.len();
        for lane in self.lanes() {
            let (rank, mut at) = (self.ranks[lane], stack.len());
            stack.push((below(lane), rank));
            while at > floor && stack[at - 1].1 < rank {
                stack.swap(at - 1, at);
                at -= 1;
            }
        }
    }
}
