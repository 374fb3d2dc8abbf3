//! One game in two apps, one with Bevy's system and one with ours.

use std::time::Duration;

use bevy_animation::prelude::*;
use bevy_animation::{AnimatedBy, AnimationTargetId};
use bevy_app::{App, Last, TaskPoolPlugin};
use bevy_asset::{AssetMut, AssetPlugin, Assets, Handle};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_mesh::morph::MorphWeights;
use bevy_orrery_dropin::OrreryTransformPlugin;
use bevy_orrery_dropin::animation::{AnimationReport, OrreryAnimationPlugin};
use bevy_reflect::Reflect;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;
use fastrand::Rng;

use crate::curves::{MORPHS, plain_clip};

/// Of the rigs of [`Twins::in_mid_play`].
pub const BONES: usize = 4;
/// Our sines are those that glam has on x86-64, without fused multiply-add.
const TOLERANCE: f32 =
    if cfg!(all(target_arch = "x86_64", not(target_feature = "fma"))) { 0.0 } else { 1e-5 };

/// A property of the game's own.
#[derive(Component, Reflect, Clone, Default)]
pub struct Glow(pub f32);

/// The place of a player or a bone in its list. The apps' entities differ.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Number {
    Bone(usize),
    Player(usize),
}

/// The events of this frame: whose, and the bits of their time and weight.
#[derive(Resource, Default)]
pub struct Fired(pub Vec<(Number, u32, u32)>);

/// The bones whose transform and whose morph weights were flagged in this frame.
#[derive(Resource, Default, Debug, PartialEq)]
struct Flagged(Vec<(Number, bool, bool)>);

pub fn record(commands: &mut Commands, entity: Entity, time: f32, weight: f32) {
    commands.queue(move |world: &mut World| {
        let number = *world.get::<Number>(entity).unwrap();
        world.resource_mut::<Fired>().0.push((number, time.to_bits(), weight.to_bits()));
    });
}

pub fn id(bone: usize) -> AnimationTargetId {
    AnimationTargetId::from_iter([bone.to_string()])
}

pub fn node(index: usize) -> AnimationNodeIndex {
    AnimationNodeIndex::new(index)
}

pub struct Game {
    pub app: App,
    pub rng: Rng,
    pub clips: Vec<Handle<AnimationClip>>,
    pub graphs: Vec<Handle<AnimationGraph>>,
    pub players: Vec<Entity>,
    pub bones: Vec<Entity>,
}

impl Game {
    fn new(seed: u64) -> Self {
        orrery_testkit::start_threads();
        let mut app = App::new();
        app.add_plugins((TaskPoolPlugin::default(), TimePlugin, AssetPlugin::default()));
        app.add_plugins(AnimationPlugin).init_resource::<Fired>().init_resource::<Flagged>();
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(40)));
        type Bones<'a> = (&'a Number, Ref<'a, Transform>, Ref<'a, MorphWeights>);
        app.add_systems(Last, |bones: Query<Bones<'static>>, mut flagged: ResMut<Flagged>| {
            flagged.0 =
                bones.iter().map(|(&n, a, b)| (n, a.is_changed(), b.is_changed())).collect();
            flagged.0.sort();
        });
        // This executor is several times as quick on so small a game.
        if !seed.is_multiple_of(4) {
            let mut schedules = app.world_mut().resource_mut::<Schedules>();
            schedules
                .iter_mut()
                .for_each(|it| _ = it.1.set_executor(SingleThreadedExecutor::new()));
        }
        let (clips, graphs, players, bones) = Default::default();
        Self { app, rng: Rng::with_seed(seed), clips, graphs, players, bones }
    }

    pub fn assets<A: bevy_asset::Asset>(&mut self) -> &mut Assets<A> {
        self.app.world_mut().resource_mut::<Assets<A>>().into_inner()
    }

    pub fn add_clip(&mut self, clip: AnimationClip) -> Handle<AnimationClip> {
        let handle = self.assets().add(clip);
        self.clips.push(handle.clone());
        handle
    }

    pub fn add_graph(&mut self, graph: AnimationGraph) -> usize {
        let handle = self.assets().add(graph);
        self.graphs.push(handle);
        self.graphs.len() - 1
    }

    pub fn clip(&mut self, clip: usize) -> AssetMut<'_, AnimationClip> {
        let id = self.clips[clip].id();
        self.assets().get_mut(id).unwrap()
    }

    pub fn graph(&mut self, graph: usize) -> AssetMut<'_, AnimationGraph> {
        let id = self.graphs[graph].id();
        self.assets().get_mut(id).unwrap()
    }

    pub fn player(&mut self, player: usize) -> Mut<'_, AnimationPlayer> {
        self.app.world_mut().get_mut(self.players[player]).unwrap()
    }

    pub fn bone(&mut self, bone: usize) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(self.bones[bone])
    }

    /// A player and a chain of bones, with the ids from 0 on.
    pub fn spawn_rig(&mut self, graph: usize, bones: usize) -> usize {
        let player = self.players.len();
        let playing = (AnimationPlayer::default(), AnimationTransitions::new());
        let graph = AnimationGraphHandle(self.graphs[graph].clone());
        let root = (playing, graph, Transform::IDENTITY, Number::Player(player));
        let mut parent = self.app.world_mut().spawn(root).id();
        self.players.push(parent);
        for target in 0..bones {
            parent = self.spawn_bone(player, target).insert(ChildOf(parent)).id();
        }
        player
    }

    pub fn spawn_bone(&mut self, player: usize, target: usize) -> EntityWorldMut<'_> {
        let morphs = MorphWeights::new(vec![0.5; MORPHS], None).unwrap();
        let values = (Transform::from_xyz(0.0, 1.0, 0.0), morphs, Glow::default());
        let links = (id(target), AnimatedBy(self.players[player]), Number::Bone(self.bones.len()));
        let bone = self.app.world_mut().spawn((values, links));
        self.bones.push(bone.id());
        bone
    }

    /// All that can be animated on a bone.
    pub fn values(&self, bone: usize) -> Vec<f32> {
        let (world, bone) = (self.app.world(), self.bones[bone]);
        let mut values = Vec::new();
        if let Some(Transform { translation, rotation, scale }) = world.get(bone) {
            values.extend(
                [&translation.to_array()[..], &rotation.to_array(), &scale.to_array()].concat(),
            );
        }
        values.extend(world.get(bone).into_iter().flat_map(MorphWeights::weights));
        values.extend(world.get::<Glow>(bone).map(|glow| glow.0));
        values
    }

    /// Those of targets come first, in no order.
    fn take_events(&mut self) -> Vec<(Number, u32, u32)> {
        let mut fired = std::mem::take(&mut self.app.world_mut().resource_mut::<Fired>().0);
        assert!(fired.is_sorted_by_key(|event| matches!(event.0, Number::Player(_))));
        fired.sort_by_key(|event| event.0);
        fired
    }
}

pub struct Twins {
    pub bevys: Game,
    pub ours: Game,
    pub frames: usize,
    pub events: usize,
}

impl Twins {
    /// Ours has our transform plugin for even seeds, and Bevy's for odd ones.
    pub fn new(seed: u64) -> Self {
        let (mut bevys, mut ours) = (Game::new(seed), Game::new(seed));
        bevys.app.add_plugins(TransformPlugin);
        ours.app.add_plugins(OrreryAnimationPlugin::default());
        match seed % 2 {
            0 => ours.app.add_plugins(OrreryTransformPlugin::default()),
            _ => ours.app.add_plugins(TransformPlugin),
        };
        Self { bevys, ours, frames: 0, events: 0 }
    }

    /// Two rigs of one graph, whose nodes 1 and 2 are the clips 0 and 1. Each rig blends both.
    pub fn in_mid_play() -> Self {
        let mut twins = Self::new(0);
        twins.edit(|game| {
            let clips = [(); 2].map(|()| plain_clip(&mut game.rng, BONES));
            let clips = clips.map(|clip| game.add_clip(clip));
            let graph = game.add_graph(AnimationGraph::from_clips(clips).0);
            for speed in [1.0, -0.7] {
                let player = game.spawn_rig(graph, BONES);
                game.player(player).play(node(1)).repeat().set_speed(speed);
                game.player(player).play(node(2)).repeat().set_weight(0.4);
            }
        });
        twins.play(4);
        assert_eq!(twins.report().fast, 2 * BONES);
        twins
    }

    pub fn edit(&mut self, edit: impl Fn(&mut Game)) -> &mut Self {
        edit(&mut self.bevys);
        edit(&mut self.ours);
        self
    }

    /// Updates both apps, and compares them after each frame.
    #[track_caller]
    pub fn play(&mut self, frames: usize) -> &mut Self {
        for _ in 0..frames {
            self.edit(|game| game.app.update()).frames += 1;
            let Self { bevys, ours, frames: frame, .. } = self;
            for bone in 0..bevys.bones.len() {
                let (expected, found) = (bevys.values(bone), ours.values(bone));
                let is_alike = |(a, b): (&f32, &f32)| {
                    a == b || (a - b).abs() <= TOLERANCE || a.is_nan() && b.is_nan()
                };
                let are_alike =
                    expected.len() == found.len() && expected.iter().zip(&found).all(is_alike);
                assert!(are_alike, "frame {frame}, bone {bone}:\n{expected:?}\n{found:?}");
            }
            let flags = [&*bevys, &*ours].map(|game| game.app.world().resource::<Flagged>());
            assert_eq!(flags[0], flags[1], "frame {frame}");
            let events = bevys.take_events();
            assert_eq!(events, ours.take_events(), "frame {frame}");
            self.events += events.len();
        }
        self
    }

    /// Plays a frame, and says whether it changed the bone.
    #[track_caller]
    pub fn moves(&mut self, bone: usize) -> bool {
        let before = self.ours.values(bone);
        self.play(1).ours.values(bone) != before
    }

    pub fn report(&self) -> AnimationReport {
        AnimationReport::of(self.ours.app.world()).unwrap()
    }
}
