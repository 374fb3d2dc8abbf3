//! How far a clip carries the bone over the ground, in the space of the node that root motion moves.

use std::f32::consts::{PI, TAU};
use std::ops::Mul;

use bevy_ecs::prelude::*;
use bevy_orrery_transform::internals::reads::Source;
use bevy_orrery_transform::{ReadPoses, Shear, Transform, WorldNodes, compose};
use glam::{Affine3A, Mat3A, Quat, Vec3, Vec4};
use smallvec::SmallVec;

use super::RootMotion;
use crate::binding::Names;
use crate::clip::Part;
use crate::player::{ActiveClip, Stride};
use crate::sampling::Curves;
use crate::{Clip, ClipPlayer, NamePath, Repeat, Values};

/// A rotation about `up`, and then a step over the ground.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Move {
    pub offset: Vec3,
    pub angle: f32,
}

impl Move {
    pub const NONE: Self = Self { offset: Vec3::ZERO, angle: 0.0 };
}

/// A [`RootMotion`] that is bound.
pub(crate) struct Root {
    pub settings: RootMotion,
    /// For each layer, whether its mask holds the bone.
    pub is_held: Vec<bool>,
    moved: Option<Entity>,
    /// The nodes below the moved one, down to the bone. Empty if the bone was not found there.
    chain: Vec<Link>,
    /// Of unit length, in the space of the moved node.
    up: Vec3,
}

#[derive(PartialEq)]
struct Link {
    node: Entity,
    /// What counts where a clip has no track.
    authored: Transform,
    shear: Shear,
}

/// What one clip does to the chain.
pub(crate) struct Walk {
    curves: Curves,
    /// For each of those, its place among the translations, rotations and scales of the chain.
    slots: Vec<u32>,
    /// The channels, in the rig's pose, of the bone's translation, and of its rotation if that is held.
    translation: u32,
    rotation: Option<u32>,
}

/// The bone at one time of a clip.
struct Sample {
    moved_from_parent: Affine3A,
    local: Transform,
}

impl Walk {
    pub fn channels(&self) -> impl Iterator<Item = u32> {
        self.rotation.into_iter().chain([self.translation])
    }
}

impl Sample {
    fn position(&self) -> Vec3 {
        self.moved_from_parent.transform_point3(self.local.translation)
    }

    fn axes(&self) -> Mat3A {
        self.moved_from_parent.matrix3 * Mat3A::from_quat(self.local.rotation)
    }
}

impl Root {
    /// Its chain has yet to be read.
    pub fn new(settings: &RootMotion, names: &Names, (world, player): (&World, Entity)) -> Self {
        let (bone, poses) = (names.first_with(&settings.bone), world.poses());
        let parent = |node| poses.transform_parent(node).flatten();
        let moved = if bone == Some(player) { parent(player) } else { Some(player) };
        // On a cycle, the bone has no pose.
        let bone = bone.filter(|&bone| poses.current_global_transform(bone).is_ok());
        let line: Vec<_> = std::iter::successors(bone, |&node| parent(node)).collect();
        let len = line.iter().position(|&node| Some(node) == moved).unwrap_or(0);
        let link = |&node| Link { node, authored: Transform::IDENTITY, shear: Shear::NONE };
        let settings = settings.clone();
        let chain = line[..len].iter().rev().map(link).collect();
        Self { settings, is_held: Vec::new(), moved, chain, up: Vec3::Y }
    }

    pub fn bone(&self) -> Option<Entity> {
        self.chain.last().map(|link| link.node)
    }

    /// The node that is moved, if there is a bone to move it.
    pub fn moved_node(&self) -> Option<Entity> {
        self.moved.filter(|_| !self.chain.is_empty())
    }

    /// Whether [`read_chain`](Self::read_chain) would change nothing.
    pub fn is_current(&self, world: &World) -> bool {
        self.chain.iter().all(|link| *link == Link::of(world, link.node))
    }

    pub fn read_chain(&mut self, world: &World) {
        self.chain.iter_mut().for_each(|link| *link = Link::of(world, link.node));
    }

    /// Settles on an up axis, if the settings have none. `first` is a clip that plays.
    ///
    /// It is the axis of the moved node that is nearest to its parent's +Y. But a node that is steeply
    /// pitched has its forward axis there, which the clip tells by walking along it.
    pub fn choose_up(&mut self, first: Option<(&Walk, &Clip)>, world: &World) {
        let given = self.settings.up.and_then(Vec3::try_normalize);
        let moved = self.moved.and_then(|node| world.poses().authored_transform(node).ok());
        let up = moved.unwrap_or_default().rotation.conjugate() * Vec3::Y;
        let lap = first.map_or(Vec3::ZERO, |(walk, clip)| {
            self.sample(walk, clip.duration()).position() - self.sample(walk, 0.0).position()
        });
        let (mut nearness, nearest) = (up.abs(), up.abs().max_position());
        if nearness[nearest] < 0.99 && lap.normalize_or_zero()[nearest].abs() > 0.9 {
            nearness[nearest] = 0.0;
        }
        self.up = given.unwrap_or(Vec3::AXES[nearness.max_position()] * up.signum());
        if first.is_some() {
            self.settings.up.get_or_insert(self.up);
        }
    }

    /// What `clip` does to the chain, if anything. `nodes` are those of its paths.
    pub fn walk(
        &self,
        clip: &Clip,
        nodes: &[Option<Entity>],
        mut channel: impl FnMut(Entity, Part) -> u32,
    ) -> Option<Walk> {
        let (compiled, bone) = (clip.compiled(), self.bone()?);
        let place = |path: usize| self.chain.iter().position(|it| Some(it.node) == nodes[path]);
        let (curves, parts) = compiled.curves_of(|path| place(path).is_some());
        let slot = |&(path, part): &(usize, Part)| {
            place(path).zip(part.in_transform()).map_or(u32::MAX, |(link, at)| 3 * link as u32 + at)
        };
        let slots: Vec<_> = parts.iter().map(slot).collect();
        slots.iter().any(|&slot| slot != u32::MAX).then(|| Walk {
            curves,
            slots,
            translation: channel(bone, Part::Translation),
            rotation: self.settings.turns.then(|| channel(bone, Part::Rotation)),
        })
    }

    /// Why it may not do what is asked of it. `node_of` gives the node that a track is bound to.
    pub fn misfit(
        &self,
        player: &ClipPlayer,
        node_of: impl Fn(&NamePath) -> Option<Entity>,
    ) -> Option<String> {
        let bone = &self.settings.bone;
        let Some(moved) = self.moved_node() else {
            return Some(format!(
                "has no bone {bone:?} below a node that its RootMotion could move"
            ));
        };
        let (.., clip) = player.played().find(|(.., clip)| {
            let own = clip.compiled().keys_by_path();
            let own = own
                .filter(|it| node_of(&clip.compiled().paths[it.0]) == Some(moved))
                .map(|it| it.1);
            own.filter(|it| matches!(it.values, Values::Translation(_) | Values::Rotation(_)))
                .any(|track| !track.is_constant())
        })?;
        Some(format!(
            "leaves out how the clip {:?} moves the player's own node, which the RootMotion of \
             {bone:?} places. To hand that motion over, name the node itself as the bone",
            clip.name()
        ))
    }

    /// Takes what the clip has walked out of the `pose` that it has just been sampled into.
    pub fn hold_in_place(&self, walk: &Walk, time: f32, pose: &mut [Vec4]) {
        let (start, now) = (self.sample(walk, 0.0), self.sample(walk, time));
        let parent_from_moved = now.moved_from_parent.matrix3.inverse();
        let walked = (now.position() - start.position()).reject_from_normalized(self.up);
        let back = Some(parent_from_moved * walked).filter(|it| it.is_finite());
        pose[walk.translation as usize] =
            (now.local.translation - back.unwrap_or_default()).extend(0.0);
        if let Some(channel) = walk.rotation {
            // In a mirror, rotations go the other way.
            let sign = now.moved_from_parent.matrix3.determinant().signum();
            let axis = (parent_from_moved * self.up).normalize_or(Vec3::Y) * sign;
            let back = Quat::from_axis_angle(axis, -self.angle(&start, &now));
            pose[channel as usize] = (back * now.local.rotation).into();
        }
    }

    /// How far the last step of `active` went.
    pub(super) fn travel_of(&self, walk: &Walk, active: &ActiveClip) -> Move {
        let Some(Stride { from, laps, to, repeat, .. }) = active.playback.stride else {
            return Move::NONE;
        };
        let start = self.sample(walk, 0.0);
        let walked = |phase| {
            let now = self.sample(walk, active.time_at(Stride::folded(phase)));
            let ground = |it: &Sample| it.position().reject_from_normalized(self.up);
            let angle = self.angle(&start, &now);
            Move { offset: ground(&now) - self.rotation(angle) * ground(&start), angle }
        };
        let mut travel = self.undo(walked(from));
        if repeat == Repeat::Loop && laps != 0 {
            // By squaring, so that no step is too long.
            let mut lap = if laps > 0 { walked(1.0) } else { self.undo(walked(1.0)) };
            for bit in 0..=laps.unsigned_abs().ilog2() {
                if laps.unsigned_abs() >> bit & 1 == 1 {
                    travel = self.then(travel, lap);
                }
                lap = self.then(lap, lap);
            }
        }
        self.then(travel, walked(to))
    }

    fn sample(&self, walk: &Walk, time: f32) -> Sample {
        let parts =
            |it: &Transform| [it.translation.extend(0.0), it.rotation.into(), it.scale.extend(0.0)];
        let mut pose: SmallVec<[Vec4; 24]> =
            self.chain.iter().flat_map(|it| parts(&it.authored)).collect();
        walk.curves.sample(time, &walk.slots, &mut pose);
        let mut locals =
            pose.as_chunks().0.iter().map(|&[translation, rotation, scale]: &[Vec4; 3]| {
                let (translation, scale) = (translation.truncate(), scale.truncate());
                Transform { translation, rotation: Quat::from_vec4(rotation), scale }
            });
        let local = locals.next_back().unwrap_or_default();
        let between = locals.zip(&self.chain).map(|(local, link)| match link.shear {
            Shear::NONE => local.compute_affine(),
            shear => compose(&local, shear).as_affine3a(),
        });
        Sample { moved_from_parent: between.fold(Affine3A::IDENTITY, Affine3A::mul), local }
    }

    /// How far the bone has turned about `up` from `start` to `now`, if that is handed over.
    fn angle(&self, start: &Sample, now: &Sample) -> f32 {
        if !self.settings.turns {
            return 0.0;
        }
        let rotation = Quat::from_mat3a(&(now.axes() * start.axes().inverse()));
        let angle = 2.0 * rotation.xyz().dot(self.up).atan2(rotation.w);
        if angle.is_finite() { angle } else { 0.0 }
    }

    pub(super) fn rotation(&self, angle: f32) -> Quat {
        Quat::from_axis_angle(self.up, angle)
    }

    fn then(&self, first: Move, second: Move) -> Move {
        let angle = first.angle + second.angle;
        let angle = if angle.abs() > PI { (angle + PI).rem_euclid(TAU) - PI } else { angle };
        Move { offset: first.offset + self.rotation(first.angle) * second.offset, angle }
    }

    fn undo(&self, Move { offset, angle }: Move) -> Move {
        Move { offset: self.rotation(-angle) * -offset, angle: -angle }
    }
}

impl Link {
    fn of(world: &World, node: Entity) -> Self {
        let authored = world.poses().authored_transform(node).unwrap_or_default();
        Self { node, authored, shear: world.get(node).copied().unwrap_or_default() }
    }
}
