//! One step of all players: bind, advance, pose, move roots, and trigger events.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemState;
use bevy_orrery_transform::internals::Unfiltered;
use bevy_orrery_transform::{RestPose, Transform};

use crate::kept::with_kept;
use crate::rig::{Claims, Nodes, Scratch};
use crate::watch::{Watch, unbind_above};
use crate::writing::{Writer, in_parallel};
use crate::{ClipEvent, MorphWeights, Player, RootMotion};

type Players = Query<'static, 'static, (Entity, &'static mut Player, Option<&'static RootMotion>)>;
type Posing = (
    Query<'static, 'static, (Entity, &'static mut Player)>,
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
    due: Vec<Mut<'static, Player>>,
    travels: Vec<(Entity, Transform)>,
    events: Vec<ClipEvent>,
}

pub(crate) fn step(world: &mut World, seconds: f32) {
    with_kept(world, |stepper: &mut Stepper, world| {
        stepper.bind(world);
        stepper.pose(world, if seconds.is_finite() { seconds } else { 0.0 });
        for (node, travel) in stepper.travels.drain(..) {
            if let Some(mut transform) = world.get_mut::<Transform>(node) {
                transform.translation = transform.transform_point(travel.translation);
                transform.rotation = (transform.rotation * travel.rotation).normalize();
            }
        }
        stepper.events.drain(..).for_each(|event| world.trigger(event));
        world.flush();
    });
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
            due: Vec::new(),
            travels: Vec::new(),
            events: Vec::new(),
        }
    }
}

impl Stepper {
    fn bind(&mut self, world: &mut World) {
        if let Ok(mut watch) = self.watch.get_mut(world) {
            watch.list(&mut self.nodes);
        }
        unbind_above(world, &mut self.nodes, &mut self.seen);
        let Ok(mut players) = self.players.get_mut(world) else { return };
        for (entity, mut player, motion) in &mut players {
            let is_edited = player.is_changed();
            let player = player.bypass_change_detection();
            player.rig.is_due |= is_edited;
            let may_need = is_edited
                || player.rig.bound_to != Some(entity)
                || motion.is_some()
                || player.rig.root.is_some();
            if may_need && player.needs_binding(entity, motion) {
                self.nodes.push(entity);
            }
        }
        let mut unweighted = Vec::new();
        for entity in self.nodes.drain(..) {
            let mut player = Player::default();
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
        let (mut due, mut count) = (recycle(std::mem::take(&mut self.due)), 0);
        for (entity, mut mutable) in &mut players {
            let is_due = std::mem::take(&mut mutable.bypass_change_detection().rig.is_due);
            let player = mutable.bypass_change_detection();
            let has_moved = player.advance(seconds);
            if player.measure_travel() {
                self.travels.push((entity, player.travel()));
            }
            if has_moved {
                player.list_events(entity, &mut self.events);
            }
            if (is_due || has_moved) && player.rig.bound_to.is_some() {
                count += player.rig.node_count();
                due.push(mutable);
            }
        }
        let nodes = Nodes {
            transforms: transforms.share(&self.claims.transforms),
            weights: weights.share(&self.claims.weights),
            rest_pose: &|node| rests.get(node).ok().copied(),
        };
        in_parallel(&mut due, count, &mut self.scratches, |player, scratch| {
            player.bypass_change_detection().pose(&nodes, scratch);
        });
        self.due = recycle(due);
    }
}

fn swap_player(world: &mut World, entity: Entity, other: &mut Player) {
    if let Some(mut player) = world.get_mut::<Player>(entity) {
        std::mem::swap(player.bypass_change_detection(), other);
    }
}

/// An empty list with the memory of `list`.
fn recycle<'b>(list: Vec<Mut<Player>>) -> Vec<Mut<'b, Player>> {
    list.into_iter().filter_map(|_| None).collect()
}
