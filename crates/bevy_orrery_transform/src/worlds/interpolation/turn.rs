//! A turn changes the local transforms to the true pose, or to the one to draw.

use bevy_ecs::change_detection::{CHECK_TICK_THRESHOLD, Tick};
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};

use super::columns::{Nodes, update_rows};
use super::steps::{Clock, Phase, Steps};
use super::{Interpolate, Interpolated};
use crate::tree::Unfiltered;

type IsNew<L> = (With<Interpolated>, Without<Steps<L>>, Unfiltered);
type HasLeft<L> = (With<Steps<L>>, Or<(Without<Interpolated>, Without<L>)>, Unfiltered);

pub(super) struct Queries<L: Component<Mutability = bevy_ecs::component::Mutable>> {
    nodes: Nodes<L>,
    newcomers: QueryState<(Entity, &'static L), IsNew<L>>,
    leavers: QueryState<Entity, HasLeft<L>>,
}

impl<L: Component<Mutability = bevy_ecs::component::Mutable>> FromWorld for Queries<L> {
    fn from_world(world: &mut World) -> Self {
        let (newcomers, leavers) = (QueryState::new(world), QueryState::new(world));
        Self { nodes: QueryState::new(world), newcomers, leavers }
    }
}

/// Puts the true poses back.
pub(super) fn begin_step<K, L: Interpolate<K>>(world: &mut World, mut queries: Local<Queries<L>>) {
    turn::<K, L>(world, &mut queries, Phase::Stepping);
}

/// Puts in the poses to draw.
pub(super) fn show<K, L: Interpolate<K>>(world: &mut World, mut queries: Local<Queries<L>>) {
    let fraction = world.get_resource().map_or(1.0, Time::<Fixed>::overstep_fraction_f64);
    turn::<K, L>(world, &mut queries, Phase::Showing(fraction.min(1.0)));
}

fn turn<K, L: Interpolate<K>>(world: &mut World, queries: &mut Queries<L>, next: Phase) {
    dismiss::<K, L>(world, queries);
    enrol::<K, L>(world, queries, next);
    let now = world.change_tick();
    let Some(&Clock { phase, turned, .. }) = world.get_resource::<Clock<L>>() else { return };
    // While time stands still so do the poses, but for a turn before its tick grows too old to compare.
    let is_recent = now.get().wrapping_sub(turned.get()) < CHECK_TICK_THRESHOLD;
    if next == phase && next != Phase::Stepping && is_recent {
        return;
    }
    settle_rebased::<K, L>(world, phase);

    // Each turn writes all nodes that are on the move, so those with an older tick are at rest.
    let before = Tick::new(turned.get().wrapping_sub(1));
    let advance = |local: &mut L, changed: Tick, steps: &mut Steps<L>| {
        if changed != turned {
            steps.settle(local, phase);
        }
        if steps.previous == steps.current {
            return false;
        }
        match next {
            Phase::Stepping => (steps.previous, *local) = (steps.current, steps.current),
            Phase::Showing(fraction) => *local = steps.previous.blend(&steps.current, fraction),
        }
        // From one step to the next, the local is the true pose already.
        phase != Phase::Stepping || next != Phase::Stepping
    };
    world.last_change_tick_scope(before, |world| update_rows(world, &mut queries.nodes, advance));
    let turned = world.increment_change_tick();
    let mut clock = world.resource_mut::<Clock<L>>();
    (clock.phase, clock.turned) = (next, turned);
}

/// Starts the nodes that were marked since the last turn at rest.
fn enrol<K, L: Interpolate<K>>(world: &mut World, queries: &mut Queries<L>, next: Phase) {
    let at_rest = |(node, &local)| (node, Steps::at_rest(local));
    let newcomers: Vec<_> = queries.newcomers.iter(world).map(at_rest).collect();
    if !newcomers.is_empty() {
        let now = world.change_tick();
        world.get_resource_or_insert_with(|| Clock::<L>::new::<K>(next, now));
        world.insert_batch(newcomers);
    }
}

/// Leaves the nodes that lost their mark at their true pose.
fn dismiss<K, L: Interpolate<K>>(world: &mut World, queries: &mut Queries<L>) {
    for leaver in queries.leavers.iter(world).collect::<Vec<_>>() {
        let steps = super::steps_of::<L>(world, leaver);
        let Ok(mut leaver) = world.get_entity_mut(leaver) else { continue };
        if let Some((steps, mut local)) = steps.zip(leaver.get_mut::<L>()) {
            local.set_if_neq(steps.current);
        }
        leaver.remove::<Steps<L>>();
    }
}

/// Makes the nodes that changed parent between steps show what their steps blend to.
fn settle_rebased<K, L: Interpolate<K>>(world: &mut World, phase: Phase) {
    let Phase::Showing(fraction) = phase else { return };
    for (node, shown) in std::mem::take(&mut world.resource_mut::<Clock<L>>().rebased) {
        if let Ok(mut node) = world.get_entity_mut(node)
            && let Ok((mut local, mut steps)) = node.get_components_mut::<(&mut L, &mut Steps<L>)>()
        {
            steps.take_edits(&shown, &local);
            *local = steps.previous.blend(&steps.current, fraction);
        }
    }
}
