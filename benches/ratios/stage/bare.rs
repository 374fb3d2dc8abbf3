//! The limit of a pass: our own kernel, test for change and ticks, in one loop over aligned arrays.

use bevy_orrery::{GlobalTransform, Kernel, Propagate, Transform};
use bevy_orrery_propagate::internals::{Job, Update};

/// Each node comes after its parent. That of a root is past the end.
pub struct BareLoop<'a> {
    pub parents: &'a [u32],
    pub locals: &'a [Transform],
    pub globals: &'a mut [GlobalTransform],
    pub ticks: &'a mut [u32],
    pub now: u32,
}

impl BareLoop<'_> {
    pub fn pass(self) {
        Transform::accelerate(Kernel::best(), self);
    }
}

impl Job<Transform> for BareLoop<'_> {
    #[inline(always)]
    fn run(self, update: impl Update<Transform>) -> usize {
        let Self { parents, locals, globals, ticks, now } = self;
        for (node, ((&parent, local), tick)) in parents.iter().zip(locals).zip(ticks).enumerate() {
            let (before, rest) = globals.split_at_mut(node);
            if update(before.get(parent as usize), local, &mut rest[0]) {
                *tick = now;
            }
        }
        parents.len()
    }
}
