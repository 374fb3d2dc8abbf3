//! A pass with no ECS: one loop over plain arrays, in the order of spawning, on one thread.

use bevy_orrery::{GlobalTransform, Transform};
use fastrand::Rng;
use glam::Affine3A;

use super::Scene;
use super::bare::BareLoop;
use super::show::{Frame, SEED, Show, any_local, destination, timed};

/// It suits only a fixed hierarchy whose parents are spawned first.
pub struct Arrays {
    /// That of a root is past the end.
    parents: Vec<u32>,
    locals: Vec<Transform>,
    globals: Vec<GlobalTransform>,
    /// Whether it has our kernel in the place of glam's arithmetic.
    is_bare_loop: bool,
    ticks: Vec<u32>,
    movers: Vec<usize>,
    frames: u32,
}

impl Arrays {
    pub fn new(scene: &Scene, is_bare_loop: bool) -> Self {
        let (shape, mut rng) = ((scene.shape)(), Rng::with_seed(SEED));
        let moves = scene.choose_movers(&shape, &mut rng);
        Self {
            parents: shape.iter().map(|parent| parent.map_or(u32::MAX, |up| up as u32)).collect(),
            locals: shape.iter().map(|_| any_local::<Transform>(&mut rng)).collect(),
            globals: vec![GlobalTransform::IDENTITY; shape.len()],
            is_bare_loop,
            ticks: vec![0; shape.len()],
            movers: (0..shape.len()).filter(|&node| moves[node]).collect(),
            frames: 0,
        }
    }

    fn edit(&mut self) {
        self.frames += 1;
        let to = destination(self.frames);
        self.movers.iter().for_each(|&node| self.locals[node].translation = to);
    }

    fn pass(&mut self) {
        let Self { parents, locals, globals, ticks, frames, .. } = self;
        let globals = &mut globals[..];
        if self.is_bare_loop {
            return BareLoop { parents, locals, globals, ticks, now: *frames }.pass();
        }
        for (node, ((&parent, local), tick)) in parents.iter().zip(locals).zip(ticks).enumerate() {
            let local = local.compute_affine();
            let global =
                globals.get(parent as usize).map_or(local, |parent| parent.affine() * local);
            if globals[node].affine() != global {
                (globals[node], *tick) = (global.into(), *frames);
            }
        }
    }
}

impl Show for Arrays {
    fn frame(&mut self) -> Frame {
        Frame { edits: timed(|| self.edit()), pass: timed(|| self.pass()) }
    }

    fn matrices(&self) -> Vec<Affine3A> {
        self.globals.iter().map(GlobalTransform::affine).collect()
    }
}
