//! Puts constraints in the order of what they depend on.
//!
//! A constraint comes after each other one that turns a node above its own bones, above its goal or
//! above its pole.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use smallvec::SmallVec;

/// What the order needs to know of a constraint.
pub(super) struct Needs {
    /// The bones that it turns, from the top down. They are never none.
    pub bones: SmallVec<[Entity; 3]>,
    /// The nodes whose positions it reads.
    pub goals: SmallVec<[Entity; 2]>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Waiting,
    Open,
    Done,
}

/// Its lists are kept for their memory.
#[derive(Default)]
pub(super) struct Order {
    /// For each bone, the constraints that turn it.
    turned_by: EntityHashMap<SmallVec<[usize; 2]>>,
    /// For each constraint, those that must come before it and have not been seen to.
    before: Vec<SmallVec<[usize; 8]>>,
    states: Vec<State>,
    stack: Vec<usize>,
    sorted: Vec<usize>,
    firsts: Vec<usize>,
    had_cycle: bool,
}

impl Order {
    /// The positions of `all` in the order in which to solve them, and one that is on a cycle, if any is.
    ///
    /// `ancestors` calls its second argument with each node whose pose an entity's builds on. `rank` says
    /// where an entity stands in the hierarchy. It settles what nothing else does, so the order within a
    /// rig is that within its copy.
    pub fn sort<R: Ord>(
        &mut self,
        all: &[Needs],
        ancestors: impl Fn(Entity, &mut dyn FnMut(Entity)),
        rank: impl Fn(Entity) -> R,
    ) -> (&[usize], Option<usize>) {
        let Self { turned_by, before, states, stack, sorted, firsts, had_cycle } = self;
        let key = |at: usize| {
            let bones = &all[at].bones;
            (rank(bones[0]), bones.len(), rank(bones[bones.len() - 1]))
        };
        turned_by.clear();
        for (at, needs) in all.iter().enumerate() {
            needs.bones.iter().for_each(|&bone| turned_by.entry(bone).or_default().push(at));
        }
        before.resize_with(before.len().max(all.len()), SmallVec::new);
        for (at, (needs, before)) in all.iter().zip(&mut *before).enumerate() {
            let (top, mut add) = (needs.bones[0], |node| {
                before.extend(
                    turned_by.get(&node).into_iter().flatten().copied().filter(|&it| it != at),
                );
            });
            needs.goals.iter().chain([&top]).for_each(|&node| ancestors(node, &mut add));
            let peers = turned_by[&top].iter().filter(|&&it| it != at && all[it].bones[0] == top);
            before.extend(peers.copied().filter(|&peer| key(peer) < key(at)));
        }
        states.clear();
        states.resize(all.len(), State::Waiting);
        sorted.clear();
        let mut on_cycle = None;
        firsts.clear();
        firsts.extend(0..all.len());
        // Where cycles are cut depends on the way through them, which so must not depend on entities' ids.
        if *had_cycle {
            firsts.sort_by_cached_key(|&at| key(at));
            before.iter_mut().for_each(|list| list.sort_by_cached_key(|&at| key(at)));
        }
        for &first in &*firsts {
            stack.extend((states[first] == State::Waiting).then_some(first));
            while let Some(&at) = stack.last() {
                states[at] = State::Open;
                match before[at].last().map(|&other| (other, states[other])) {
                    None => {
                        states[at] = State::Done;
                        sorted.extend(stack.pop());
                    }
                    Some((_, State::Done)) => _ = before[at].pop(),
                    Some((other, State::Waiting)) => stack.push(other),
                    Some((other, State::Open)) => {
                        // The one that comes first in the hierarchy stops waiting for the next.
                        let start = stack.iter().rposition(|&it| it == other).unwrap_or(0);
                        let cut =
                            (start..stack.len()).min_by_key(|&it| key(stack[it])).unwrap_or(start);
                        stack.drain(cut + 1..).for_each(|it| states[it] = State::Waiting);
                        before[stack[cut]].pop();
                        on_cycle = Some(stack[cut]);
                    }
                }
            }
        }
        if !std::mem::replace(had_cycle, on_cycle.is_some()) && on_cycle.is_some() {
            return self.sort(all, ancestors, rank);
        }
        (&self.sorted, on_cycle)
    }
}
