//! A model as Bevy's clips, graph and players, as its glTF loader would make them.

use std::time::Duration;

use bevy_animation::gltf_curves::{
    CubicKeyframeCurve, CubicRotationCurve, WideLinearKeyframeCurve,
};
use bevy_animation::prelude::*;
use bevy_animation::{AnimatedBy, AnimationTargetId, animated_field};
use bevy_app::App;
use bevy_asset::{AssetPlugin, DirectAssetAccessExt, Handle};
use bevy_camera::visibility::Visibility;
use bevy_curve::UnevenSampleAutoCurve;
use bevy_ecs::prelude::*;
use bevy_mesh::morph::MorphWeights;
use bevy_transform::prelude::*;
use glam::{Affine3A, Vec4};

use crate::model::{ADDED, GAITS, Keys, MASKED, MORPHS, Model, Motion, Property};
use crate::scenes::HEAD;
use crate::show::{Entrance, FADE_SECONDS, Footsteps, Span, Troupe};
use crate::skin::Skin;

const VALID: &str = "the model is valid";
/// The mask group that the masked layer leaves alone.
const LOWER_BODY: u32 = 0;

pub struct Bevys {
    model: Model,
    ids: Vec<AnimationTargetId>,
    graph: Handle<AnimationGraph>,
    /// The node of each clip.
    nodes: Vec<AnimationNodeIndex>,
    skin: Option<Skin>,
}

impl Bevys {
    pub fn new(app: &mut App, model: Model, span: Span) -> Self {
        app.add_plugins((AssetPlugin::default(), AnimationPlugin));
        let skin = (span == Span::Frame).then(|| Skin::new(app, &model));
        let id = |node| model.path(node).into_iter().map(Model::name).collect();
        let ids: Vec<_> = (0..model.shape.len()).map(id).collect();
        let world = app.world_mut();
        let clips: Vec<_> =
            model.motions.iter().map(|it| world.add_asset(clip(it, &ids))).collect();
        let (mut graph, nodes) = match model.is_layered {
            true => layered_graph(&model, clips, &ids),
            false => AnimationGraph::from_clips(clips),
        };
        if model.is_irregular {
            graph.add_blend(1.0, nodes[0]);
        }
        Self { graph: world.add_asset(graph), nodes, ids, model, skin }
    }
}

fn clip(motion: &Motion, ids: &[AnimationTargetId]) -> AnimationClip {
    let mut clip = AnimationClip::default();
    for keys in &motion.keys {
        clip.add_variable_curve_to_target(ids[keys.bone], curve(keys));
    }
    for &(time, foot) in &motion.footsteps {
        clip.add_event_fn_to_target(ids[foot], time, |commands, _, _, _| {
            commands.queue(|world: &mut World| world.resource_mut::<Footsteps>().0 += 1);
        });
    }
    clip
}

fn curve(keys: &Keys) -> VariableCurve {
    macro_rules! of_field {
        ($field:ident, $curve:expr) => {{
            let field = animated_field!(Transform::$field);
            VariableCurve::new(AnimatableCurve::new(field, $curve.expect(VALID)))
        }};
    }
    let (times, vectors, rotations) =
        (keys.times.iter().copied(), keys.vectors(), keys.rotations());
    match (keys.property, keys.is_cubic) {
        (Property::Translation, false) => {
            of_field!(translation, UnevenSampleAutoCurve::new(times.zip(vectors)))
        }
        (Property::Translation, true) => {
            of_field!(translation, CubicKeyframeCurve::new(times, vectors))
        }
        (Property::Rotation, false) => {
            of_field!(rotation, UnevenSampleAutoCurve::new(times.zip(rotations)))
        }
        (Property::Rotation, true) => {
            of_field!(rotation, CubicRotationCurve::new(times, rotations.map(Vec4::from)))
        }
        (Property::Scale, false) => {
            of_field!(scale, UnevenSampleAutoCurve::new(times.zip(vectors)))
        }
        (Property::Scale, true) => of_field!(scale, CubicKeyframeCurve::new(times, vectors)),
        (Property::Weights, _) => {
            let curve = WideLinearKeyframeCurve::new(times, keys.numbers.iter().copied());
            VariableCurve::new(WeightsCurve(curve.expect(VALID)))
        }
    }
}

fn layered_graph(
    model: &Model,
    clips: Vec<Handle<AnimationClip>>,
    ids: &[AnimationTargetId],
) -> (AnimationGraph, Vec<AnimationNodeIndex>) {
    let mut graph = AnimationGraph::new();
    let sum = graph.add_additive_blend(1.0, graph.root);
    let body = graph.add_blend(1.0, sum);
    let gaits = graph.add_blend(1.0 - MASKED.1, body);
    let mut nodes: Vec<_> = graph.add_clips(clips[..GAITS].to_vec(), 1.0, gaits).collect();
    nodes.push(graph.add_clip_with_mask(clips[MASKED.0].clone(), 1 << LOWER_BODY, MASKED.1, body));
    nodes.push(graph.add_clip(clips[ADDED.0].clone(), ADDED.1, sum));
    for node in (0..ids.len()).filter(|&node| !model.is_upper_body(node)) {
        graph.add_target_to_mask_group(ids[node], LOWER_BODY);
    }
    (graph, nodes)
}

impl Troupe for Bevys {
    fn spawn(
        &self,
        world: &mut World,
        Entrance { place, gait, time, speed }: Entrance,
    ) -> Vec<Entity> {
        let (mut player, mut transitions) =
            (AnimationPlayer::default(), AnimationTransitions::new());
        let first = transitions.play(&mut player, self.nodes[gait], Duration::ZERO);
        first.repeat().set_seek_time(time).set_speed(speed);
        for &layer in &self.nodes[GAITS..] {
            player.play(layer).repeat().set_seek_time(time);
        }
        let playing = (player, transitions, AnimationGraphHandle(self.graph.clone()));
        let root = (playing, Transform::from_translation(place), Visibility::Inherited);
        let mut nodes = vec![world.spawn(root).id()];
        for (node, parent) in self.model.shape.iter().enumerate().skip(1) {
            let local = Transform::from_translation(self.model.offsets[node]);
            let link = ChildOf(nodes[parent.expect(VALID)]);
            let target = (self.ids[node], AnimatedBy(nodes[0]), Name::new(Model::name(node)));
            nodes.push(world.spawn((local, link, target, Visibility::Inherited)).id());
        }
        if self.model.is_layered {
            let weights = MorphWeights::new(vec![0.0; MORPHS], None).expect(VALID);
            world.entity_mut(nodes[HEAD]).insert(weights);
        }
        self.skin.as_ref().inspect(|skin| skin.spawn(world, &nodes));
        nodes
    }

    fn fade(&self, mut player: EntityWorldMut, gait: usize, speed: f32) {
        let parts =
            player.get_components_mut::<(&mut AnimationTransitions, &mut AnimationPlayer)>();
        let (mut transitions, mut player) = parts.expect(VALID);
        let fade = Duration::from_secs_f32(FADE_SECONDS);
        transitions.play(&mut player, self.nodes[gait], fade).repeat().set_speed(speed);
    }

    fn pause(&self, mut player: EntityWorldMut) {
        player.get_mut::<AnimationPlayer>().expect(VALID).pause_all();
    }

    fn pose<'w>(&self, node: EntityRef<'w>) -> (Affine3A, &'w [f32]) {
        let weights = node.get().map_or(&[][..], MorphWeights::weights);
        (node.get::<GlobalTransform>().expect(VALID).affine(), weights)
    }
}
