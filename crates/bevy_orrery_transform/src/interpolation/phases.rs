//! Puts the authored poses into the local transforms for a fixed step, and the blended ones afterwards.

use std::marker::PhantomData;

use bevy_ecs::change_detection::{CHECK_TICK_THRESHOLD, Tick};
use bevy_ecs::prelude::*;
use bevy_orrery_ecs::Unfiltered;

use super::columns::{Nodes, update_rows};
use super::steps::{Clock, Phase, Rebased, Steps};
use super::{Interpolate, Interpolated, steps_of};
use crate::pose::{Driven, PoseFrame, Properties, base_of, set_base};
use crate::{NodeKind, Transform};

type Local<K> = <K as bevy_orrery_propagate::Propagate>::Local;
type IsNew<K> = (With<Interpolated>, With<Local<K>>, Without<Steps<K>>, Unfiltered);
type HasLeft<K> = (With<Steps<K>>, Or<(Without<Interpolated>, Without<Local<K>>)>, Unfiltered);
type DrivenNode = (Entity, &'static mut Transform, &'static mut Driven);

/// What a change of phase keeps for the next.
pub(super) struct Phases<K: NodeKind> {
    nodes: Nodes<K>,
    newcomers: QueryState<Entity, IsNew<K>>,
    leavers: QueryState<Entity, HasLeft<K>>,
    rebased: QueryState<Entity, (With<Rebased<K>>, Unfiltered)>,
    driven: QueryState<DrivenNode, (With<Steps<K>>, Unfiltered)>,
    /// The driven nodes that hold their base, with what they showed.
    uncovered: Vec<(Entity, Transform)>,
}

impl<K: NodeKind> FromWorld for Phases<K> {
    fn from_world(world: &mut World) -> Self {
        Self {
            nodes: QueryState::new(world),
            newcomers: QueryState::new(world),
            leavers: QueryState::new(world),
            rebased: QueryState::new(world),
            driven: QueryState::new(world),
            uncovered: Vec::new(),
        }
    }
}

impl<K: NodeKind> Phases<K> {
    pub fn enter(&mut self, world: &mut World, next: Phase) {
        if K::RIDES {
            PoseFrame::end_now(world);
        }
        self.cover(world, true);
        self.dismiss(world);
        self.enrol(world);
        if !world.contains_resource::<Clock<K>>() && self.nodes.iter(world).next().is_none() {
            return;
        }
        let now = world.change_tick();
        let long_ago = Tick::new(now.get().wrapping_sub(Tick::MAX.get()));
        let new = || Clock::<K> { phase: next, changed: long_ago, kind: PhantomData };
        let Clock { phase, changed: entered, .. } = *world.get_resource_or_insert_with(new);
        let rebased: Vec<_> = self.rebased.iter(world).collect();
        // While time stands still so do the poses, but for a visit before the tick grows too old.
        let is_recent = now.get().wrapping_sub(entered.get()) < CHECK_TICK_THRESHOLD;
        if next == phase && next != Phase::Stepping && is_recent && rebased.is_empty() {
            return;
        }
        self.uncover(world, next == Phase::Stepping);
        rebased.into_iter().for_each(|node| settle_rebased::<K>(world, node, phase));
        let advance = |local: &mut K::Local, changed: Tick, steps: &mut Steps<K>| {
            if changed != entered {
                steps.settle(local, phase);
            }
            if steps.previous == steps.current {
                return false;
            }
            match next {
                Phase::Stepping => (steps.previous, *local) = (steps.current, steps.current),
                Phase::Showing(fraction) => *local = steps.previous.blend(&steps.current, fraction),
            }
            // From one step to the next, the local is the authored pose already.
            phase != Phase::Stepping || next != Phase::Stepping
        };
        // Each visit writes all nodes that are on the move, so those with an older tick are at rest.
        let before = Tick::new(entered.get().wrapping_sub(1));
        world.last_change_tick_scope(before, |world| update_rows(world, &mut self.nodes, advance));
        if next != Phase::Stepping {
            self.cover(world, false);
        }
        let changed = world.increment_change_tick();
        *world.resource_mut() = Clock::<K> { phase: next, changed, kind: PhantomData };
    }

    /// Starts the nodes that were marked since the last change of phase at rest.
    fn enrol(&mut self, world: &mut World) {
        let at_rest = |node: Entity| {
            let local = world.get::<K::Local>(node)?;
            let base = base_of(local, world.get(node), None).unwrap_or(*local);
            Some((node, Steps::<K>::at_rest(base)))
        };
        let newcomers: Vec<_> = self.newcomers.iter(world).filter_map(at_rest).collect();
        world.insert_batch(newcomers);
    }

    /// Leaves the nodes that lost their mark at their authored pose.
    fn dismiss(&mut self, world: &mut World) {
        for leaver in self.leavers.iter(world).collect::<Vec<_>>() {
            let steps = steps_of::<K>(world, leaver);
            let Ok(mut leaver) = world.get_entity_mut(leaver) else { continue };
            if let Some((steps, mut local)) = steps.zip(leaver.get_mut::<K::Local>()) {
                local.set_if_neq(steps.current);
                set_base(&mut leaver, &steps.current);
            }
            leaver.remove::<(Steps<K>, Rebased<K>)>();
        }
    }

    /// Makes the nodes that clips or constraints drive hold their base, which is what is interpolated.
    fn uncover(&mut self, world: &mut World, is_seen: bool) {
        for (node, mut local, mut driven) in self.driven.iter_mut(world).filter(|_| K::RIDES) {
            if driven.driven() != Properties::NONE {
                let base = driven.base(&local, false);
                self.uncovered.push((node, *local));
                write(&mut local, base, is_seen);
                driven.bypass_change_detection().rebase(base, &base);
            }
        }
    }

    /// Makes them show their driven properties again, over the base that they now have.
    fn cover(&mut self, world: &mut World, is_seen: bool) {
        for (node, shown) in self.uncovered.drain(..) {
            if let Ok((_, mut local, mut driven)) = self.driven.get_mut(world, node) {
                let base = driven.base(&local, false);
                let covered = driven.driven().select(&shown, &base);
                write(&mut local, covered, is_seen);
                driven.bypass_change_detection().rebase(base, &covered);
            }
        }
    }
}

/// Flags a new value only if a pass may see it.
fn write(local: &mut Mut<Transform>, value: Transform, is_seen: bool) {
    if is_seen {
        local.set_if_neq(value);
    } else {
        *local.bypass_change_detection() = value;
    }
}

/// Makes a node whose steps an edit has set show what those blend to.
fn settle_rebased<K: NodeKind>(world: &mut World, node: Entity, phase: Phase) {
    let steps = steps_of::<K>(world, node);
    let Ok(mut node) = world.get_entity_mut(node) else { return };
    if let Some(settled) = steps
        && let Ok((mut local, mut steps)) =
            node.get_components_mut::<(&mut K::Local, &mut Steps<K>)>()
    {
        *steps = settled;
        *local = match phase {
            Phase::Stepping => settled.current,
            Phase::Showing(fraction) => settled.previous.blend(&settled.current, fraction),
        };
    }
    node.remove::<Rebased<K>>();
}
