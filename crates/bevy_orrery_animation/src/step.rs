//! One step of all players: bind, advance, pose, move roots, and trigger events.

use std::mem::take;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemState;
use bevy_orrery_transform::internals::Unfiltered;
use bevy_orrery_transform::{RestPose, Transform};

use crate::ik::release;
use crate::kept::with_kept;
use crate::player::Happening;
use crate::rig::{Claims, Nodes, Scratch};
use crate::root_motion::Travel;
use crate::watch::{Watch, unbind_above};
use crate::writing::{Writer, in_parallel};
use crate::{ClipPlayer, MorphWeights, RootMotion};

type Players = Query<'static, 'static, (Entity, &'static ClipPlayer, Option<&'static RootMotion>)>;
type Posing = (
    Query<'static, 'static, (Entity, &'static mut ClipPlayer)>,
    Writer<'static, 'static, Transform>,
    Writer<'static, 'static, MorphWeights>,
    Query<'static, 'static, &'static RestPose, Unfiltered>,
);

/// What is kept from step to step. The lists are kept for their memory alone.
struct Stepper {
    watch: SystemState<Watch<'static, 'static>>,
    players: SystemState<Players>,
    posing: SystemState<Posing>,
    claims: Claims,
    scratches: Vec<Scratch>,
    nodes: Vec<Entity>,
    seen: EntityHashSet,
    turns: Vec<Turn<'static>>,
    travels: Vec<Travel>,
    happenings: Vec<Happening>,
}

pub(crate) fn step(world: &mut World, seconds: f32) {
    release(world);
    let mut happenings = with_kept(world, |stepper: &mut Stepper, world| {
        stepper.bind(world);
        stepper.pose(world, if seconds.is_finite() { seconds } else { 0.0 });
        stepper.travels.drain(..).for_each(|travel| travel.apply(world));
        take(&mut stepper.happenings)
    });
    // An observer may call for another step.
    happenings.drain(..).for_each(|happening| happening.trigger(world));
    world.flush();
    with_kept(world, |stepper: &mut Stepper, _| stepper.happenings = happenings);
}

impl FromWorld for Stepper {
    /// To it all players are new, so all bind anew.
    fn from_world(world: &mut World) -> Self {
        Self {
            watch: SystemState::new(world),
            players: SystemState::new(world),
            posing: SystemState::new(world),
            claims: Claims::default(),
            scratches: Vec::new(),
            nodes: Vec::new(),
            seen: EntityHashSet::new(),
            turns: Vec::new(),
            travels: Vec::new(),
            happenings: Vec::new(),
        }
    }
}

impl Stepper {
    fn bind(&mut self, world: &mut World) {
        if let Ok(mut watch) = self.watch.get_mut(world) {
            watch.list(&mut self.nodes);
        }
        unbind_above(world, &mut self.nodes, &mut self.seen);
        let Ok(players) = self.players.get_mut(world) else { return };
        for (entity, player, motion) in &players {
            let may_need = player.rig.is_edited
                || player.rig.bound_to != Some(entity)
                || motion.is_some()
                || player.rig.root.is_some();
            if may_need && player.needs_binding(entity, motion) {
                self.nodes.push(entity);
            }
        }
        let mut unweighted = Vec::new();
        for entity in self.nodes.drain(..) {
            let mut player = ClipPlayer::default();
            swap_player(world, entity, &mut player);
            player.bind(world, entity, &mut self.claims);
            let morphed = player.rig.morphed();
            unweighted.extend(morphed.filter(|&node| world.get::<MorphWeights>(node).is_none()));
            swap_player(world, entity, &mut player);
        }
        let _ = world.try_insert_batch_if_new(
            unweighted.into_iter().map(|it| (it, MorphWeights::default())),
        );
    }

    fn pose(&mut self, world: &mut World, seconds: f32) {
        let Ok((mut players, mut transforms, mut weights, rests)) = self.posing.get_mut(world)
        else {
            return;
        };
        let mut turns = recycle(take(&mut self.turns));
        turns.extend(players.iter_mut().map(|(entity, player)| Turn {
            entity,
            player,
            has_news: false,
        }));
        let busy = turns.iter().filter(|it| !it.player.is_paused() || it.player.rig.is_edited);
        let count = busy.map(|turn| turn.player.rig.node_count()).sum();
        let nodes = Nodes {
            transforms: transforms.share(&self.claims.transforms),
            weights: weights.share(&self.claims.weights),
            rest_pose: &|node| rests.get(node).ok().copied(),
        };
        in_parallel(&mut turns, count, &mut self.scratches, |turn, next, scratch| {
            ClipPlayer::prefetch(next.iter().map(|turn| &*turn.player), &nodes);
            turn.take(seconds, &nodes, scratch);
        });
        // On one thread, so that their order is always the same.
        for Turn { entity, player, .. } in turns.iter().filter(|turn| turn.has_news) {
            self.travels.extend(player.travel_to_make(*entity));
            player.for_each_happening(*entity, |happening| self.happenings.push(happening));
        }
        self.turns = recycle(turns);
    }
}

/// One player in one step.
struct Turn<'w> {
    entity: Entity,
    player: Mut<'w, ClipPlayer>,
    /// Whether it may have an event to trigger, or a node to move.
    has_news: bool,
}

impl Turn<'_> {
    fn take(&mut self, seconds: f32, nodes: &Nodes, scratch: &mut Scratch) {
        let player = self.player.bypass_change_detection();
        let has_moved = player.advance(seconds);
        player.measure_travel();
        if has_moved {
            self.has_news = player.rig.root.is_some();
            player.for_each_happening(self.entity, |_| self.has_news = true);
        }
        let (is_due, is_edited) = (take(&mut player.rig.is_due), take(&mut player.rig.is_edited));
        let differs = is_due || has_moved || is_edited && player.mixture() != player.rig.shown;
        if differs && player.rig.bound_to == Some(self.entity) {
            player.pose(nodes, scratch);
        }
    }
}

fn swap_player(world: &mut World, entity: Entity, other: &mut ClipPlayer) {
    if let Some(mut player) = world.get_mut::<ClipPlayer>(entity) {
        std::mem::swap(player.bypass_change_detection(), other);
    }
}

/// An empty list with the memory of `list`.
fn recycle<'b>(mut list: Vec<Turn>) -> Vec<Turn<'b>> {
    list.clear();
    list.into_iter().map(|_| unreachable!("it is empty")).collect()
}
