//! One step of all players: bind, advance, pose, move roots, and trigger events.

use std::mem::take;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemState;
use bevy_orrery_ecs::jobs::{job_len, share_with, threads_for};
use bevy_orrery_ecs::{Unfiltered, Writer, with_kept};
use bevy_orrery_transform::internals::pose::{Driven, DrivenWeights, PoseFrame};
use bevy_orrery_transform::{MorphWeights, Transform};

use crate::binding::{Binding, Claims, Nodes, Scratch, Unclaimed};
use crate::ik::unconstrain;
use crate::player::Happening;
use crate::root_motion::move_node;
use crate::watch::{Watch, unbind_above};
use crate::{ClipPlayer, RootMotion};

/// Waking a thread takes about as long as posing this many nodes.
const NODES_PER_THREAD: usize = 1000;

type Player = (Entity, Ref<'static, ClipPlayer>, &'static mut Binding, Option<&'static RootMotion>);

type Posing = (
    Query<'static, 'static, (Entity, &'static mut ClipPlayer, &'static mut Binding), Unfiltered>,
    Query<'static, 'static, (), With<ClipPlayer>>,
    (Writer<'static, 'static, Transform>, Writer<'static, 'static, Driven>),
    (Writer<'static, 'static, MorphWeights>, Writer<'static, 'static, DrivenWeights>),
);

/// What is kept from step to step. The lists are kept for their memory alone.
struct Stepper {
    watch: SystemState<Watch<'static, 'static>>,
    players: SystemState<Query<'static, 'static, Player, Unfiltered>>,
    posing: SystemState<Posing>,
    claims: Claims,
    unclaimed: Unclaimed,
    scratches: Vec<Scratch>,
    nodes: Vec<Entity>,
    walkers: Vec<Entity>,
    seen: EntityHashSet,
    /// Whether a binding has had a concern, for which edits must be listed in detail.
    has_large_rig: bool,
    jobs: Vec<Job<'static>>,
    /// The nodes that root motion moves, and how far.
    travels: Vec<(Entity, Transform)>,
    happenings: Vec<Happening>,
}

/// Whether a step has run in `world`.
pub(crate) fn has_stepped(world: &World) -> bool {
    world.contains_resource::<Unclaimed>()
}

/// See [`PoseFrame::open`] for the flag.
pub(crate) fn step(world: &mut World, seconds: f32, ends_at_any_pass: bool) {
    PoseFrame::open(world, ends_at_any_pass);
    unconstrain(world);
    let mut happenings = with_kept(world, |stepper: &mut Stepper, world| {
        stepper.find_edits(world);
        stepper.bind(world);
        stepper.pose(world, if seconds.is_finite() { seconds } else { 0.0 });
        stepper.unclaimed.release(world, &stepper.claims);
        stepper.travels.drain(..).for_each(|(node, by)| move_node(world, node, by));
        (!stepper.happenings.is_empty()).then(|| take(&mut stepper.happenings))
    });
    PoseFrame::skip_own_writes(world);
    // An observer may call for another step.
    if let Some(happenings) = &mut happenings {
        happenings.drain(..).for_each(|happening| happening.trigger(world));
        world.flush();
        with_kept(world, |stepper: &mut Stepper, _| stepper.happenings = take(happenings));
    }
}

impl FromWorld for Stepper {
    /// To it all players are new, so all bind anew.
    fn from_world(world: &mut World) -> Self {
        Self {
            watch: SystemState::new(world),
            players: SystemState::new(world),
            posing: SystemState::new(world),
            claims: Claims::default(),
            unclaimed: Unclaimed::default(),
            scratches: Vec::new(),
            nodes: Vec::new(),
            walkers: Vec::new(),
            seen: EntityHashSet::new(),
            has_large_rig: false,
            jobs: Vec::new(),
            travels: Vec::new(),
            happenings: Vec::new(),
        }
    }
}

impl Stepper {
    /// Tells the bindings what the program has done to their rigs.
    fn find_edits(&mut self, world: &mut World) {
        std::mem::swap(&mut self.unclaimed, &mut world.get_resource_or_init());
        let (first_arrival, mut edited) = (self.unclaimed.nodes.len(), Vec::new());
        if let Ok(mut watch) = self.watch.get_mut(world) {
            watch.list_arrivals(&mut self.unclaimed.nodes);
            watch.list_edits(&mut self.nodes, self.has_large_rig.then_some(&mut edited));
        }
        unbind_above(world, &mut self.nodes, self.has_large_rig.then_some(&edited), &mut self.seen);
        // A clone may have been made while a constraint had turned its original.
        for &node in &self.unclaimed.nodes[first_arrival..] {
            if let Ok(mut node) = world.get_entity_mut(node)
                && let Ok((mut local, mut driven)) =
                    node.get_components_mut::<(&mut Transform, &mut Driven)>()
                && driven.is_constrained()
            {
                driven.bypass_change_detection().unconstrain(&mut local);
            }
        }
        self.nodes.append(&mut world.resource_mut::<PoseFrame>().touched);
        for player in self.nodes.drain(..) {
            world.get_mut::<Binding>(player).into_iter().for_each(|mut it| it.touch());
        }
    }

    fn bind(&mut self, world: &mut World) {
        let Ok(mut players) = self.players.get_mut(world) else { return };
        for (entity, player, mut binding, motion) in &mut players {
            let binding = binding.bypass_change_detection();
            binding.is_due |= player.is_changed();
            let has_motion = motion.is_some() || binding.root.is_some();
            if (binding.is_due || !binding.is_current || has_motion)
                && (binding.needs_binding(&player, motion) || player.has_stored_bases())
            {
                self.nodes.push(entity);
            } else if binding.root.is_some() {
                self.walkers.push(entity);
            }
        }
        for entity in self.walkers.drain(..) {
            let root = world.get::<Binding>(entity).and_then(|binding| binding.root.as_ref());
            if root.is_some_and(|root| !root.is_current(world)) {
                with_binding(world, entity, |binding, world| {
                    binding.root.iter_mut().for_each(|root| root.read_chain(world));
                    binding.is_due = true;
                });
            }
        }
        for entity in self.nodes.drain(..) {
            #[cfg(feature = "serde")]
            crate::binding::adopt_stored_bases(world, entity);
            let settings = with_binding(world, entity, |binding, world| {
                let player = (world, entity, world.get(entity)?);
                binding.bind(player, &mut self.claims, &mut self.unclaimed);
                self.has_large_rig |= binding.has_concern();
                binding.root.as_ref().map(|root| root.settings.clone())
            });
            // They have gained an up axis.
            if let Some((settings, mut own)) =
                settings.flatten().zip(world.get_mut::<RootMotion>(entity))
            {
                own.set_if_neq(settings);
            }
        }
        self.claims.give_records(world);
    }

    fn pose(&mut self, world: &mut World, seconds: f32) {
        let Ok((mut players, enabled, mut transforms, mut weights)) = self.posing.get_mut(world)
        else {
            return;
        };
        let are_all_enabled = enabled.count() == players.count();
        let (mut jobs, mut work) = (recycle(take(&mut self.jobs)), 0);
        for (entity, mut player, binding) in &mut players {
            let is_still = player.is_paused() || !(are_all_enabled || enabled.contains(entity));
            if !is_still || binding.is_due || binding.root.is_some() {
                let seconds = if is_still { 0.0 } else { seconds };
                work += binding.node_count();
                jobs.push(Job { entity, player, binding, seconds, has_news: false });
            } else {
                player.bypass_change_detection().travel = None;
            }
        }
        let nodes = Nodes {
            transforms: transforms.0.share(&self.claims.transforms),
            driven: transforms.1.share(&self.claims.transforms),
            weights: weights.0.share(&self.claims.weights),
            driven_weights: weights.1.share(&self.claims.weights),
        };
        in_parallel(&mut jobs, work, &mut self.scratches, |job, next, scratch| {
            Binding::prefetch(next.iter().map(|job| (&*job.binding, &*job.player)), &nodes);
            job.run(&nodes, scratch);
        });
        drop(nodes);
        // On one thread, so that their order is always the same.
        for Job { entity, player, binding, .. } in jobs.iter_mut().filter(|job| job.has_news) {
            self.unclaimed.outcomes.extend(binding.bypass_change_detection().votes().take_news());
            let root = binding.root.as_ref().filter(|root| root.settings.moves_node);
            let travel = Some(player.travel()).filter(|&travel| travel != Transform::IDENTITY);
            self.travels.extend(root.and_then(|root| root.moved_node()).zip(travel));
            player.for_each_happening(*entity, |happening| self.happenings.push(happening));
        }
        self.jobs = recycle(jobs);
    }
}

/// One player in one step.
struct Job<'w> {
    entity: Entity,
    player: Mut<'w, ClipPlayer>,
    binding: Mut<'w, Binding>,
    seconds: f32,
    /// Whether it may have an event to trigger, or a node to move, show or hide.
    has_news: bool,
}

impl Job<'_> {
    fn run(&mut self, nodes: &Nodes, scratch: &mut Scratch) {
        let (player, binding) =
            (self.player.bypass_change_detection(), self.binding.bypass_change_detection());
        let has_moved = player.advance(self.seconds);
        if take(&mut binding.is_due) | has_moved && binding.is_current {
            binding.pose(player, self.entity, nodes, scratch);
        }
        player.measure_travel(binding, self.seconds);
        self.has_news = binding.votes().has_news;
        if has_moved {
            self.has_news |= binding.root.is_some();
            player.for_each_happening(self.entity, |_| self.has_news = true);
        }
    }
}

/// Calls `work` with each rig, the next ones that its thread will take, and a scratch value that is the
/// thread's own. `nodes` says about how many nodes that poses in all.
pub fn in_parallel<T: Send, S: Default + Send>(
    rigs: &mut [T],
    nodes: usize,
    scratches: &mut Vec<S>,
    work: impl Fn(&mut T, &[T], &mut S) + Sync,
) {
    let threads = threads_for(nodes.min(rigs.len() * NODES_PER_THREAD), NODES_PER_THREAD);
    let len = job_len(rigs.len(), threads);
    share_with(rigs.chunks_mut(len), threads, scratches, |mut job, scratch| {
        while let Some(rig) = job.split_off_first_mut() {
            work(rig, job, scratch);
        }
    });
}

/// Lets `work` edit the binding of `player` while it reads the rest of the world.
fn with_binding<R>(
    world: &mut World,
    player: Entity,
    work: impl FnOnce(&mut Binding, &World) -> R,
) -> Option<R> {
    let mut binding = take(&mut *world.get_mut::<Binding>(player)?);
    let result = work(&mut binding, world);
    *world.get_mut(player)? = binding;
    Some(result)
}

/// An empty list with the memory of `list`.
fn recycle<'b>(mut list: Vec<Job>) -> Vec<Job<'b>> {
    list.clear();
    list.into_iter().map(|_| unreachable!("it is empty")).collect()
}
