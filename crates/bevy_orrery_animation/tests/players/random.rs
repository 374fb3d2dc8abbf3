//! Random edits of rigs and players, against a plain recomputation that keeps nothing but authored values.

use std::collections::HashMap;

use fastrand::Rng;
use glam::{DQuat, DVec4, Vec4};

use super::*;
use crate::plain::{any_track, any_vector, distance, mix, sample};

const NAMES: [&str; 6] = ["a", "b", "c", "d", "e", "f"];
const LAYERS: usize = 3;

/// A node's translation, rotation, scale and weights.
pub fn read(world: &World, node: Entity) -> [DVec4; 4] {
    let Transform { translation, rotation, scale } = *world.get(node).unwrap();
    let weights = world.get::<MorphWeights>(node).and_then(|it| it.0.first_chunk());
    let weights = weights.map_or(Vec4::ZERO, |&four| four.into());
    [translation.extend(0.0), rotation.into(), scale.extend(0.0), weights].map(|it| it.as_dvec4())
}

/// What a player does not tell of a layer.
#[derive(Clone, Copy)]
struct Settings {
    weight: f32,
    is_additive: bool,
    only: Option<&'static str>,
}

/// Two players, and bones with a name each, which wander between them.
struct Game {
    world: World,
    players: [(Entity, [Settings; LAYERS]); 2],
    bones: Vec<Entity>,
    /// By node and property: the player that moves it, and its authored value.
    authored: HashMap<(Entity, usize), (Entity, DVec4)>,
}

impl Game {
    fn new(rng: &mut Rng) -> Self {
        let clips = [(); 4].map(|()| {
            let all = NAMES.into_iter().flat_map(|name| (0..4).map(move |it| (name, it)));
            let share = rng.choice([0.3, 0.8, 1.0]).unwrap();
            let some = all.filter(|_| rng.f32() < share).collect::<Vec<_>>().into_iter();
            // The paths fit no rig exactly, and need not: no two bones have one name.
            clip("", some.map(|(name, it)| any_track(rng, &format!("rig/{name}"), it, 0.4)))
        });
        let mut world = World::new();
        let settings = [Settings { weight: 1.0, is_additive: false, only: None }; LAYERS];
        let players =
            [(); 2].map(|()| (world.spawn(ClipPlayer::new(clips.clone())).id(), settings));
        let bones = NAMES.iter().map(|name| bone(&mut world, name, players[0].0)).collect();
        Self { world, players, bones, authored: HashMap::new() }
    }

    fn edit(&mut self, rng: &mut Rng) {
        let (at, number) = (rng.usize(..NAMES.len()), rng.usize(..LAYERS));
        let (node, (entity, settings)) = (self.bones[at], &mut self.players[rng.usize(..2)]);
        let (entity, settings) = (*entity, &mut settings[number]);
        let mut player = self.world.get_mut::<ClipPlayer>(entity).unwrap();
        let layer = player.layer(number as u8);
        match rng.u8(..12) {
            0 | 1 => _ = layer.play(rng.usize(..4)).unwrap().set_speed(rng.f32() * 3.0 - 1.0),
            2 => _ = layer.blend([(); 3].map(|()| (rng.usize(..4), rng.f32())), 0.0).unwrap(),
            3 => _ = layer.fade_out(0.0),
            4 => {
                let weight = rng.choice([0.0, 0.3, 1.0, 1.0]).unwrap();
                let only = rng.bool().then_some(NAMES[at]);
                *settings = Settings { weight, is_additive: rng.u8(..4) == 0, only };
                let layer = layer.set_weight(weight).unwrap().set_additive(settings.is_additive);
                layer.set_mask(only.map(Mask::only).unwrap_or_default());
            }
            5 => _ = self.world.entity_mut(node).insert(ChildOf(entity)),
            6 => {
                let parent = self.bones[rng.usize(..NAMES.len())];
                if !self.line(parent).any(|above| above == node) {
                    self.world.entity_mut(node).insert(ChildOf(parent));
                }
            }
            7 => _ = self.world.entity_mut(node).remove::<ChildOf>(),
            8 => {
                let other = rng.usize(..NAMES.len());
                self.bones.swap(at, other);
                for at in [at, other] {
                    self.world.get_mut::<Name>(self.bones[at]).unwrap().set(NAMES[at]);
                }
            }
            9 => {
                self.world.entity_mut(node).detach_all_children();
                self.world.despawn(node);
                self.bones[at] = bone(&mut self.world, NAMES[at], entity);
            }
            _ => {
                self.world.get_mut::<Transform>(node).unwrap().scale = any_vector(rng);
                self.authored.remove(&(node, 2));
            }
        }
    }

    fn line(&self, node: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(Some(node), |&it| self.world.get(it).map(ChildOf::parent))
    }

    fn name(&self, node: Entity) -> Option<&str> {
        self.world.get(node).map(Name::as_str)
    }

    /// The value that the players give a property with this authored value, unless they leave it alone.
    fn posed(&self, node: Entity, property: usize, rest: DVec4) -> Option<DVec4> {
        let top = self.line(node).last();
        let (entity, settings) = self.players.iter().find(|it| Some(it.0) == top)?;
        let (player, is_rotation) = (self.world.get::<ClipPlayer>(*entity)?, property == 1);
        let mut posed = None;
        for (number, &Settings { weight, is_additive, only }) in (0..).zip(settings) {
            let is_held = only.is_none() || self.line(node).any(|it| self.name(it) == only);
            let Some(playback) = player.playback(number).filter(|_| is_held && weight > 0.0) else {
                continue;
            };
            let values = playback.clips().map(|(index, share)| {
                let clip = &player.clips()[index];
                let time = playback.time() / playback.duration().max(1e-9) * clip.duration();
                let track = clip.tracks().iter().find(|track| {
                    let kind = match track.values {
                        Values::Translation(_) => 0,
                        Values::Rotation(_) => 1,
                        Values::Scale(_) => 2,
                        _ => 3,
                    };
                    kind == property && Some(&*track.target.names()[1]) == self.name(node)
                });
                (track.map(|track| sample(track, time)), f64::from(share))
            });
            let values: Vec<_> = values.collect();
            if values.iter().all(|(value, _)| value.is_none()) {
                continue;
            }
            let (below, weight) = (posed.unwrap_or(rest), f64::from(weight));
            let (mut sum, mut total) = (below, 0.0);
            for (value, share) in values {
                total += share;
                sum = match (is_additive, value) {
                    (false, _) => mix(is_rotation, sum, value.unwrap_or(below), share / total),
                    (true, None) => sum,
                    (true, Some(value)) if is_rotation => {
                        let turn = DQuat::from_vec4(mix(true, DVec4::W, value, share * weight));
                        (turn * DQuat::from_vec4(sum)).into()
                    }
                    (true, Some(value)) => sum + value * share * weight,
                };
            }
            posed = Some(if is_additive { sum } else { mix(is_rotation, below, sum, weight) });
        }
        posed
    }

    /// Whether a clip that `player` plays has a track for the weights of `node`, or else for its transform.
    fn is_bound(&self, player: Entity, node: Entity, are_weights: bool) -> bool {
        let Some((_, settings)) = self.players.iter().find(|it| it.0 == player) else {
            return false;
        };
        let player = self.world.get::<ClipPlayer>(player).unwrap();
        let layers = (0..).zip(settings).filter(|(_, it)| it.weight > 0.0);
        let clips =
            layers.filter_map(|(layer, _)| player.playback(layer)).flat_map(|it| it.clips());
        clips.flat_map(|(index, _)| player.clips()[index].tracks()).any(|track| {
            matches!(track.values, Values::Weights(_)) == are_weights
                && Some(&*track.target.names()[1]) == self.name(node)
        })
    }

    fn step_and_check(&mut self, seconds: f32) {
        let before: Vec<_> = self.bones.iter().map(|&node| read(&self.world, node)).collect();
        animate(&mut self.world, seconds);
        bevy_orrery_propagate::propagate_world::<Transform>(&mut self.world);
        for (node, before) in self.bones.clone().into_iter().zip(before) {
            let top = self.line(node).last().unwrap();
            for (property, found) in read(&self.world, node).into_iter().enumerate() {
                // A bone that has left its rig keeps what it shows, unless another player takes it.
                let kept = self.authored.remove(&(node, property));
                let kept =
                    kept.filter(|&(by, _)| by == top || self.is_bound(top, node, property == 3));
                let rest = kept.map_or(before[property], |(_, rest)| rest);
                let posed = self.posed(node, property, rest);
                self.authored.extend(posed.map(|_| ((node, property), (top, rest))));
                let wanted = posed.unwrap_or(rest);
                assert!(distance(property == 1, found, wanted) < 2e-3, "{found} is not {wanted}");
            }
        }
    }
}

#[test]
fn random_edits_give_the_pose_of_a_plain_recomputation() {
    orrery_testkit::for_all(100, 0..u64::MAX, |seed| {
        let mut rng = Rng::with_seed(seed);
        let mut game = Game::new(&mut rng);
        for _ in 0..40 {
            (0..rng.u8(..4)).for_each(|_| game.edit(&mut rng));
            game.step_and_check(rng.f32() * 0.4);
        }
    });
}
