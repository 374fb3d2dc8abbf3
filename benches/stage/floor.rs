//! The least that a full pass could cost: its memory traffic, with no hierarchy and no product.

use bevy_orrery::Transform;
use bevy_tasks::ComputeTaskPool;
use fastrand::Rng;
use glam::{Affine3A, Mat3A};

use super::Scene;
use super::show::{Frame, SEED, Show, destination, timed};

/// Rows that are worth a thread.
const LEAST_SHARE: usize = 8192;

pub struct Floor {
    /// How many rows move. They come first, as movers have tables of their own in the apps.
    movers: usize,
    locals: (Vec<Transform>, Vec<u32>),
    globals: (Vec<Affine3A>, Vec<u32>),
    frames: u32,
}

impl Floor {
    pub fn new(scene: &Scene) -> Self {
        let moves = scene.choose_movers(&(scene.shape)(), &mut Rng::with_seed(SEED));
        let nodes = moves.len();
        Self {
            movers: moves.iter().filter(|&&moves| moves).count(),
            locals: (vec![Transform::IDENTITY; nodes], vec![1; nodes]),
            globals: (vec![Affine3A::IDENTITY; nodes], vec![1; nodes]),
            frames: 0,
        }
    }

    fn edit(&mut self) {
        self.frames += 1;
        let to = destination(self.frames);
        for row in 0..self.movers {
            (self.locals.0[row].translation, self.locals.1[row]) = (to, self.frames);
        }
    }

    fn copy(&mut self) {
        let pool = ComputeTaskPool::get();
        let share = self.locals.0.len().div_ceil(pool.thread_num()).max(LEAST_SHARE);
        let from = self.locals.0.chunks(share).zip(self.locals.1.chunks(share));
        let to = self.globals.0.chunks_mut(share).zip(self.globals.1.chunks_mut(share));
        let mut jobs = from.zip(to).map(|((locals, from), (globals, to))| {
            move || {
                for (local, global) in locals.iter().zip(globals) {
                    let (axis, scale) = (local.rotation.xyz().into(), local.scale.into());
                    global.matrix3 = Mat3A::from_cols(axis, scale, scale);
                    global.translation = local.translation.into();
                }
                to.copy_from_slice(from);
            }
        });
        let own = jobs.next();
        pool.scope(|scope| {
            jobs.for_each(|job| scope.spawn(async move { job() }));
            own.into_iter().for_each(|job| job());
        });
    }
}

impl Show for Floor {
    fn frame(&mut self) -> Frame {
        Frame { edits: timed(|| self.edit()), pass: timed(|| self.copy()) }
    }

    fn opening(&self) -> Frame {
        Frame::default()
    }

    fn matrices(&self) -> Vec<Affine3A> {
        self.globals.0.clone()
    }

    fn current_matrices(&self) -> Vec<Affine3A> {
        self.matrices()
    }

    fn bytes(&self) -> usize {
        0
    }
}
