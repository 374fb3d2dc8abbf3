//! The least that a full pass could cost: its memory traffic, with no hierarchy and no product.

use bevy_tasks::ComputeTaskPool;
use fastrand::Rng;
use glam::Affine3A;

use super::Scene;
use super::show::{Frame, SEED, Show, timed};

/// Rows that are worth a thread.
const LEAST_SHARE: usize = 8192;

/// Eight bytes of a component.
type Word = u64;

/// Locals of `LOCAL` bytes and globals of `GLOBAL` bytes, with their ticks.
pub struct Floor<const LOCAL: usize, const GLOBAL: usize> {
    /// How many rows move. They come first, as movers have tables of their own in the apps.
    movers: usize,
    locals: (Vec<[Word; LOCAL]>, Vec<u32>),
    globals: (Vec<[Word; GLOBAL]>, Vec<u32>),
    frames: u32,
}

/// The size of a component, for [`Floor`].
pub const fn words<T>() -> usize {
    size_of::<T>().div_ceil(size_of::<Word>())
}

impl<const LOCAL: usize, const GLOBAL: usize> Floor<LOCAL, GLOBAL> {
    pub fn new(scene: &Scene) -> Self {
        let moves = scene.choose_movers(&(scene.shape)(), &mut Rng::with_seed(SEED));
        let nodes = moves.len();
        Self {
            movers: moves.iter().filter(|&&moves| moves).count(),
            locals: (vec![[1; LOCAL]; nodes], vec![1; nodes]),
            globals: (vec![[1; GLOBAL]; nodes], vec![1; nodes]),
            frames: 0,
        }
    }

    fn edit(&mut self) {
        self.frames += 1;
        for row in 0..self.movers {
            (self.locals.0[row][0], self.locals.1[row]) = (self.frames.into(), self.frames);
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
                    *global = std::array::from_fn(|word| local[word % LOCAL]);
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

impl<const LOCAL: usize, const GLOBAL: usize> Show for Floor<LOCAL, GLOBAL> {
    fn frame(&mut self) -> Frame {
        Frame { edits: timed(|| self.edit()), pass: timed(|| self.copy()) }
    }

    fn matrices(&self) -> Vec<Affine3A> {
        Vec::new()
    }
}
