//! The system that plays a frame, but for the targets that it lists for Bevy's.

use std::sync::OnceLock;

use bevy_animation::graph::AnimationGraphHandle;
use bevy_animation::{AnimationClip, AnimationPlayer};
use bevy_asset::Assets;
use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;
use bevy_mesh::morph::MorphWeights;
use bevy_orrery_animation::internals::sampling::in_parallel;
use bevy_orrery_ecs::Writer;
use bevy_transform::components::Transform;

use super::clips::Clips;
use super::graphs::{Graph, GraphId, Graphs, Operation, Sources};
use super::handover::{Cause, Handover};
use super::mixer::{ActiveClip, Mixer};
use super::rigs::{Claims, Playing, Rig, Rigs, TargetQuery, Writers};
use super::{AnimationReport, SlowReason};

/// All that is kept from frame to frame.
#[derive(Resource, Default)]
pub struct Animator {
    clips: Clips,
    graphs: Graphs,
    rigs: Rigs,
    claims: Claims,
    /// Those of all rigs, in this frame.
    active: Vec<ActiveClip>,
    mixers: Vec<Mixer>,
    /// Whether a target lacked a component in the last frame.
    has_warned: bool,
    pub handover: Handover,
}

type Players<'w, 's> = Query<'w, 's, (&'static AnimationPlayer, &'static AnimationGraphHandle)>;

pub fn play_targets(
    mut animator: ResMut<Animator>,
    mut clips: ResMut<Assets<AnimationClip>>,
    mut sources: Sources,
    players: Players,
    (targets, entities): (TargetQuery, &Entities),
    (mut transforms, mut morphs): (Writer<Transform>, Writer<MorphWeights>),
) {
    let stale = animator.clips.sweep(&clips, clips.is_changed());
    animator.graphs.sweep(&mut sources, &stale);
    animator.rigs.update(&targets, entities);
    // A seal is no edit.
    let work = animator.prepare(&players, &sources, clips.bypass_change_detection());
    animator.pose(work, &mut transforms, &mut morphs);
}

impl Animator {
    /// Lists what each rig plays, and compiles and binds what that needs. Returns how many nodes
    /// are to be sampled.
    fn prepare(
        &mut self,
        players: &Players,
        sources: &Sources,
        assets: &mut Assets<AnimationClip>,
    ) -> usize {
        let Self { clips, graphs, rigs, claims, active, handover, .. } = self;
        active.clear();
        handover.clear();
        let mut work = 0;
        for rig in &mut rigs.all {
            rig.playing = None;
            let Ok((player, handle)) = players.get(rig.player) else { continue };
            let Some((index, graph)) = graphs.get_or_compile(handle.id(), &rig.skeleton, sources)
            else {
                continue;
            };
            compile_parts(graph, handle.id(), player, sources, clips, assets);
            let first = active.len();
            list_active_clips(graph, player, active, handover);
            if active.len() > first || graph.branches.is_none() {
                active[first..].sort_unstable_by_key(|clip| clip.branch);
                let recipe = graph.recipe(active[first..].iter().map(|clip| clip.branch));
                rig.playing = Some(Playing { graph: index, recipe, active: first..active.len() });
                rig.bind(&graph.layout, claims);
                handover.take_slots_from(rig, &graph.layout);
                work += rig.bound().len() * (active.len() - first);
            }
        }
        work
    }

    fn pose(
        &mut self,
        work: usize,
        transforms: &mut Writer<Transform>,
        morphs: &mut Writer<MorphWeights>,
    ) {
        let Self { graphs, rigs, claims, active, mixers, has_warned, .. } = self;
        let writers = Writers {
            transforms: transforms.share(&claims.transforms),
            morphs: morphs.share(&claims.morphs),
            lacking: OnceLock::new(),
        };
        in_parallel(&mut rigs.all, work, mixers, |rig, next, mixer| {
            Rig::prefetch(next, &writers);
            let Some(playing) = &rig.playing else { return };
            let graph = graphs.get(playing.graph);
            let pose = mixer.pose(graph, &playing.recipe, &active[playing.active.clone()]);
            rig.write(pose, &graph.layout, &writers);
        });
        // These are not for Bevy's system, whose stacks would grow with each one in each frame.
        let first = writers.lacking.get();
        if let Some(entity) = first.filter(|_| !*has_warned) {
            log::warn!(
                "the animation target {entity} lacks the Transform or MorphWeights that a curve animates"
            );
        }
        *has_warned = first.is_some();
    }

    pub fn report(&self) -> AnimationReport {
        let layouts =
            self.rigs.all.iter().filter_map(|rig| Some((rig, rig.playing.as_ref()?.graph)));
        let posed = layouts.map(|(rig, graph)| rig.posed(&self.graphs.get(graph).layout).count());
        let (posed, slow) = (posed.sum::<usize>(), self.handover.slow().collect::<Vec<_>>());
        AnimationReport { fast: posed, idle: self.rigs.targets() - posed - slow.len(), slow }
    }
}

/// Gives a part to each clip node that plays for the first time.
fn compile_parts(
    graph: &mut Graph,
    id: GraphId,
    player: &AnimationPlayer,
    sources: &Sources,
    clips: &mut Clips,
    assets: &mut Assets<AnimationClip>,
) {
    for (&index, animation) in player.playing_animations() {
        if let Some(node) = graph.nodes.get(index.index())
            && let (None, Operation::Clip(clip)) = (&node.part, node.operation)
            && animation.weight() != 0.0
            && let Some(clip) = clips.get(clip, assets)
            && let Some((source, threaded)) = sources.get(id)
        {
            graph.compile_part(index, clip, source, threaded);
        }
    }
}

/// Lists the clips that have a say, and the slots that they need Bevy for.
fn list_active_clips(
    graph: &Graph,
    player: &AnimationPlayer,
    active: &mut Vec<ActiveClip>,
    handover: &mut Handover,
) {
    if graph.branches.is_none() {
        let cause = Cause::Slow(SlowReason::IrregularGraph, None);
        return handover.add_slots((0..graph.layout.slots()).map(|slot| (slot, cause)));
    }
    for (index, animation) in player.playing_animations() {
        if let Some(node) = graph.nodes.get(index.index())
            && let (Some(part), Operation::Clip(clip)) = (&node.part, node.operation)
            && animation.weight() != 0.0
            && !node.branches.is_empty()
        {
            let (time, weight) = (animation.seek_time(), animation.weight() * node.weight);
            active.extend(node.branches.iter().map(|&branch| ActiveClip { branch, time, weight }));
            handover.add_slots(
                part.refused.iter().map(|&(slot, why)| (slot, Cause::Slow(why, Some(clip)))),
            );
            let firing = part.events.iter().filter(|(_, events)| events.may_fire(animation));
            handover.add_slots(firing.map(|&(slot, _)| (slot, Cause::Event)));
        }
    }
}
