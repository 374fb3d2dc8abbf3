//! Tells the writes that author a driven property from those that edit it for one frame.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;
use bevy_ecs::system::{NonSendMarker, SystemChangeTick, SystemParam, SystemState};
use bevy_orrery_ecs::{Unfiltered, Watched, for_each_changed, with_kept};

use super::{Driven, DrivenWeights, MorphWeights, Properties};
use crate::Transform;

/// The part of a frame in which the shown pose is made. It opens when clips are sampled, and ends at
/// the pass. While it is open, a write to a driven property lasts for this frame. At any other time
/// the write is the property's new base.
#[derive(Resource)]
pub struct PoseFrame {
    is_open: bool,
    /// Whether any pass ends it. If not, [`PoseFrame::end`] does.
    ends_at_any_pass: bool,
    /// Writes up to this tick have been taken in.
    taken: Tick,
    /// The players of the sampled nodes that the program has written. They must pose those again.
    pub touched: Vec<Entity>,
}

/// What it takes to find and take in the program's writes.
#[derive(SystemParam)]
pub struct Writes<'w, 's> {
    frame: If<ResMut<'w, PoseFrame>>,
    transforms: Watched<'w, 's, Transform, (With<Driven>, Unfiltered)>,
    driven: Query<'w, 's, &'static mut Driven, Unfiltered>,
    weights: Watched<'w, 's, MorphWeights, (With<DrivenWeights>, Unfiltered)>,
    driven_weights: Query<'w, 's, &'static mut DrivenWeights, Unfiltered>,
    ticks: SystemChangeTick,
}

impl Writes<'_, '_> {
    fn take(&mut self) {
        let PoseFrame { is_open, taken, touched, .. } = &mut **self.frame;
        let since = Some(std::mem::replace(taken, self.ticks.this_run()));
        let mut touch =
            |player| touched.extend((touched.last() != Some(&player)).then_some(player));
        for_each_changed(&self.transforms, since, |node, local| {
            let Ok(mut driven) = self.driven.get_mut(node) else { return };
            driven.bypass_change_detection().take_write(local, *is_open);
            if driven.sampled() != Properties::NONE {
                touch(driven.player);
            }
        });
        for_each_changed(&self.weights, since, |node, weights| {
            let Ok(mut driven) = self.driven_weights.get_mut(node) else { return };
            if driven.sampled() > 0 {
                driven.bypass_change_detection().take_write(weights, *is_open);
                touch(driven.player);
            }
        });
    }

    fn end(&mut self) {
        if self.frame.is_open {
            self.take();
            self.frame.is_open = false;
        }
    }
}

impl PoseFrame {
    /// Whether a write to a driven property lasts for this frame alone.
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Whether `world` has a frame that is open.
    pub fn is_open_in(world: &World) -> bool {
        world.get_resource().is_some_and(Self::is_open)
    }

    /// Takes in the program's writes so far, and opens the frame if it is not open.
    pub fn open(world: &mut World, ends_at_any_pass: bool) {
        let taken = Tick::new(world.change_tick().get().wrapping_sub(Tick::MAX.get()));
        let new = || Self { is_open: false, ends_at_any_pass, taken, touched: Vec::new() };
        world.get_resource_or_insert_with(new).ends_at_any_pass = ends_at_any_pass;
        Self::with_writes(world, |writes| {
            writes.take();
            writes.frame.is_open = true;
        });
    }

    /// Says that all writes since [`open`](Self::open) were made through the records.
    pub fn skip_own_writes(world: &mut World) {
        let now = world.increment_change_tick();
        world.get_resource_mut::<Self>().into_iter().for_each(|mut frame| frame.taken = now);
    }

    /// The system that ends the frame.
    pub fn end(mut writes: Writes, _: NonSendMarker) {
        writes.end();
    }

    /// Ends the frame, with no schedule.
    pub(crate) fn end_now(world: &mut World) {
        if Self::is_open_in(world) {
            Self::with_writes(world, |writes| writes.end());
        }
    }

    /// Ends the frame, if any pass does that.
    pub(crate) fn end_at_unscheduled_pass(world: &mut World) {
        if world.get_resource::<Self>().is_some_and(|frame| frame.ends_at_any_pass) {
            Self::end_now(world);
        }
    }

    fn with_writes(world: &mut World, work: impl FnOnce(&mut Writes)) {
        let Some(&Self { taken, .. }) = world.get_resource() else { return };
        with_kept(world, |state: &mut SystemState<Writes>, world| {
            // So that tables with no later write are skipped whole.
            state.meta_mut().set_last_run(taken);
            if let Ok(mut writes) = state.get_mut(world) {
                work(&mut writes);
            }
        });
    }
}

/// Ends the frame ahead of a scheduled pass, if any pass does that.
pub(crate) fn end_frame_at_pass(mut writes: Writes) {
    if writes.frame.ends_at_any_pass {
        writes.end();
    }
}
