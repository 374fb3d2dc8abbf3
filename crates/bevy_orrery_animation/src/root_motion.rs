//! Hands the way that a clip walks from its root bone to the player's node.

use std::f32::consts::{PI, TAU};

use bevy_ecs::prelude::*;
#[cfg(feature = "bevy_reflect")]
use bevy_ecs::reflect::ReflectComponent;
use bevy_orrery_transform::{ReadPoses, Space, Transform, WorldPoses};
use glam::{Affine3A, Quat, Vec3, Vec4};

use crate::clip::Part;
use crate::player::{Stride, Voice};
use crate::sampling::Curves;
use crate::{Clip, ClipPlayer, NamePath, Repeat};

/// Beside a [`ClipPlayer`]: what its clips move a bone over the ground moves the player's node instead.
/// So a walk goes on from lap to lap, and does not snap back. The bone keeps its rise and fall.
#[derive(Component, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    reflect(Component, Clone),
    type_path = "bevy_orrery::animation"
)]
#[non_exhaustive]
pub struct RootMotion {
    /// The end of the bone's path: mostly its name will do. The nodes between it and the player must
    /// stand still. If it is the player's own node, that node's parent is the one that is moved.
    pub bone: NamePath,
    /// Whether its turn about `up` is handed over too. The default is false.
    pub turns: bool,
    /// Whether the node is moved. If not, [`ClipPlayer::travel`] just says how far, as for physics. The
    /// default is true.
    pub moves_node: bool,
    /// In the node's own space. The default is the axis of it that is nearest to its parent's +Y.
    pub up: Option<Vec3>,
}

impl RootMotion {
    /// Of this bone.
    pub fn new(bone: impl Into<NamePath>) -> Self {
        Self { bone: bone.into(), turns: false, moves_node: true, up: None }
    }
}

impl ClipPlayer {
    /// Where the last step's [`RootMotion`] takes the node, in the node's own space before it.
    pub fn travel(&self) -> Transform {
        let Some(root) = &self.rig.root else { return Transform::IDENTITY };
        let Move { offset, angle } = root.travel;
        Transform::from_translation(offset).with_rotation(root.turn(angle))
    }

    /// Works out the [`travel`](Self::travel) of the step that the clips have just made.
    pub(crate) fn measure_travel(&mut self) {
        let Some(root) = &mut self.rig.root else { return };
        let mut travel = Move::NONE;
        let layers = self.layers.iter().zip(&root.is_held);
        for (layer, _) in layers.filter(|&(layer, &is_held)| is_held && !layer.is_additive) {
            let below = travel;
            for voice in layer.voices(&self.clips) {
                if let Some(own) = root.travel_of(&voice) {
                    let share = voice.weight * layer.weight.min(1.0);
                    travel.offset += (own.offset - below.offset) * share;
                    travel.angle += (own.angle - below.angle) * share;
                }
            }
        }
        root.travel = travel;
    }

    pub(crate) fn travel_to_make(&self, player: Entity) -> Option<Travel> {
        let root = self.rig.root.as_ref()?;
        let is_moved = root.settings.moves_node && root.travel != Move::NONE;
        is_moved.then(|| Travel { player, bone: root.bone, by: self.travel() })
    }
}

/// A [`ClipPlayer::travel`] that is yet to be made.
pub(crate) struct Travel {
    player: Entity,
    bone: Option<Entity>,
    by: Transform,
}

impl Travel {
    pub fn apply(self, world: &mut World) {
        let node = moved_node(world, self.player, self.bone);
        if let Some(mut transform) = node.and_then(|node| world.get_mut::<Transform>(node)) {
            transform.translation = transform.transform_point(self.by.translation);
            transform.rotation = (transform.rotation * self.by.rotation).normalize();
        }
    }
}

fn moved_node(world: &World, player: Entity, bone: Option<Entity>) -> Option<Entity> {
    if bone? == player { world.get(player).map(ChildOf::parent) } else { Some(player) }
}

/// A turn about `up`, and then a step over the ground.
#[derive(Clone, Copy, PartialEq)]
struct Move {
    offset: Vec3,
    angle: f32,
}

impl Move {
    const NONE: Self = Self { offset: Vec3::ZERO, angle: 0.0 };
}

/// A [`RootMotion`] that is bound.
pub(crate) struct Root {
    pub settings: RootMotion,
    pub bone: Option<Entity>,
    /// For each layer, whether its mask holds the bone.
    pub is_held: Vec<bool>,
    /// Of unit length, in the space of the node that is moved.
    up: Vec3,
    /// That from the space of the bone's parent, and back.
    own_from_parent: Affine3A,
    parent_from_own: Affine3A,
    /// The bone's translation and rotation, for a clip that lacks one.
    still: [Vec4; 2],
    /// By clip.
    walks: Vec<Option<Walk>>,
    travel: Move,
}

/// What one clip does to the bone.
struct Walk {
    curves: Curves,
    /// For each of those, 0 for the translation and 1 for the rotation.
    slots: Vec<u32>,
    /// The channels of the two in the rig's pose.
    channels: [Option<u32>; 2],
    start: [Vec4; 2],
}

impl Root {
    pub fn new(settings: &RootMotion, bone: Option<Entity>, world: &World, player: Entity) -> Self {
        let local = |node| world.get::<Transform>(node).copied().unwrap_or_default();
        let poses = WorldPoses::<Transform>::new(world);
        let moved = moved_node(world, player, bone);
        if moved.is_none() {
            let lack = if bone.is_none() { "is not in the rig" } else { "has no parent to move" };
            log::warn!("the bone {:?} of the `RootMotion` on {player} {lack}", settings.bone);
        }
        let moved = moved.unwrap_or(player);
        let above = bone.filter(|&bone| bone != player);
        let above = above.and_then(|it| poses.conversion(it, Space::Parent, Space::Of(moved)).ok());
        let own_from_parent = above.map_or(Affine3A::IDENTITY, |it| it.transform().affine());
        let parent_from_own = own_from_parent.inverse();
        let nearest_axis = || {
            let up = local(moved).rotation.conjugate() * Vec3::Y;
            Vec3::AXES[up.abs().max_position()] * up.signum()
        };
        let still = bone.map(local).unwrap_or_default();
        Self {
            settings: settings.clone(),
            bone: bone.filter(|_| parent_from_own.is_finite()),
            is_held: Vec::new(),
            up: settings.up.and_then(Vec3::try_normalize).unwrap_or_else(nearest_axis),
            own_from_parent,
            parent_from_own,
            still: [still.translation.extend(0.0), still.rotation.into()],
            walks: Vec::new(),
            travel: Move::NONE,
        }
    }

    /// `nodes` are those of the clip's paths, and `channels` those of its curves.
    pub fn bind(&mut self, index: usize, clip: &Clip, nodes: &[Option<Entity>], channels: &[u32]) {
        let compiled = clip.compiled();
        let path = nodes.iter().position(|&node| node.is_some() && node == self.bone);
        self.walks.resize_with(self.walks.len().max(index + 1), || None);
        self.walks[index] = path.map(|path| {
            const PARTS: [Part; 2] = [Part::Translation, Part::Rotation];
            let (curves, parts) = compiled.curves_of(&compiled.paths[path]);
            let slot = |part| PARTS.iter().take_while(|&other| other != part).count() as u32;
            let curve = |part| compiled.parts.iter().position(|&other| other == (path, part));
            let channels = PARTS.map(|part| curve(part).map(|curve| channels[curve]));
            let (slots, mut start): (Vec<_>, _) = (parts.iter().map(slot).collect(), self.still);
            curves.sample(0.0, &slots, &mut start);
            Walk { curves, slots, channels, start }
        });
    }

    /// Takes what the clip has walked out of the `pose` that it has just been sampled into.
    pub fn hold_in_place(&self, voice: &Voice, pose: &mut [Vec4]) {
        let Some(Some(walk)) = self.walks.get(voice.index) else { return };
        if let Some(translation) = walk.channels[0].map(|channel| &mut pose[channel as usize]) {
            let walked = self.ground(*translation) - self.ground(walk.start[0]);
            *translation -= self.parent_from_own.transform_vector3(walked).extend(0.0);
        }
        if let Some(rotation) = walk.channels[1].map(|channel| &mut pose[channel as usize]) {
            let back = Quat::from_axis_angle(self.axis(), -self.angle(*rotation, walk));
            *rotation = (back * Quat::from_vec4(*rotation)).into();
        }
    }

    /// How far the last step of `voice` went, unless its clip leaves the bone alone.
    fn travel_of(&self, voice: &Voice) -> Option<Move> {
        let walk = self.walks.get(voice.index)?.as_ref()?;
        let Some(Stride { from, laps, to, repeat, .. }) = voice.playback.stride else {
            return Some(Move::NONE);
        };
        let walked = |phase| self.walked(walk, voice.time_at(Stride::folded(phase)));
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
        Some(self.then(travel, walked(to)))
    }

    /// What takes the bone from where the clip starts to where it is at `time`.
    fn walked(&self, walk: &Walk, time: f32) -> Move {
        let mut now = self.still;
        walk.curves.sample(time, &walk.slots, &mut now);
        let angle = self.angle(now[1], walk);
        Move { offset: self.ground(now[0]) - self.turn(angle) * self.ground(walk.start[0]), angle }
    }

    /// The point on the ground below a translation of the bone.
    fn ground(&self, translation: Vec4) -> Vec3 {
        self.own_from_parent
            .transform_point3(translation.truncate())
            .reject_from_normalized(self.up)
    }

    /// How far a rotation of the bone is turned about `up` from the start of the clip.
    fn angle(&self, rotation: Vec4, walk: &Walk) -> f32 {
        let turn = Quat::from_vec4(rotation) * Quat::from_vec4(walk.start[1]).conjugate();
        if self.settings.turns { 2.0 * turn.xyz().dot(self.axis()).atan2(turn.w) } else { 0.0 }
    }

    /// `up` in the space of the bone's parent. In a mirror, turns go the other way.
    fn axis(&self) -> Vec3 {
        let sign = self.parent_from_own.matrix3.determinant().signum();
        self.parent_from_own.transform_vector3(self.up).normalize_or(Vec3::Y) * sign
    }

    fn turn(&self, angle: f32) -> Quat {
        Quat::from_axis_angle(self.up, angle)
    }

    fn then(&self, first: Move, second: Move) -> Move {
        let angle = first.angle + second.angle;
        let angle = if angle.abs() > PI { (angle + PI).rem_euclid(TAU) - PI } else { angle };
        Move { offset: first.offset + self.turn(first.angle) * second.offset, angle }
    }

    fn undo(&self, Move { offset, angle }: Move) -> Move {
        Move { offset: self.turn(-angle) * -offset, angle: -angle }
    }
}
