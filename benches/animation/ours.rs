//! A model as our own clips and players.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_orrery::animation::*;
use bevy_orrery::{GlobalTransform, OrreryPlugin, Transform};
use glam::Affine3A;

use crate::model::{ADDED, Keys, MASKED, MORPHS, Model, Motion, Property};
use crate::scenes::{CHEST, HEAD};
use crate::show::{Entrance, FADE_SECONDS, Footsteps, Troupe};

const VALID: &str = "the model is valid";

pub struct Ours {
    model: Model,
    clips: Vec<Clip>,
}

impl Ours {
    pub fn new(app: &mut App, model: Model) -> Self {
        app.add_plugins((OrreryPlugin::default(), OrreryAnimationPlugin::default()));
        app.add_observer(|_: On<ClipEvent>, mut footsteps: ResMut<Footsteps>| footsteps.0 += 1);
        let clip = |Motion { keys, footsteps }: &Motion| {
            let clip = Clip::new("", keys.iter().map(|keys| track(&model, keys)))?;
            clip.with_events(footsteps.iter().map(|&(time, _)| (time, "footstep")))
        };
        Self { clips: model.motions.iter().map(|it| clip(it).expect(VALID)).collect(), model }
    }

    fn player(
        &self,
        Entrance { gait, time, speed, .. }: Entrance,
    ) -> Result<ClipPlayer, AnimationError> {
        let mut player = ClipPlayer::new(self.clips.iter().cloned());
        player.play(gait)?.seek(time)?.set_speed(speed)?;
        if self.model.is_layered {
            let masked = player.layer(1).set_mask(Mask::only(&Model::name(CHEST)));
            masked.set_weight(MASKED.1)?.play(MASKED.0)?.seek(time)?;
            player.layer(2).set_additive(true).set_weight(ADDED.1)?.play(ADDED.0)?.seek(time)?;
        }
        Ok(player)
    }
}

fn track(model: &Model, keys: &Keys) -> Track {
    let path: NamePath = model.path(keys.bone).into_iter().map(Model::name).collect();
    let values = match keys.property {
        Property::Translation => Values::Translation(keys.vectors().collect()),
        Property::Rotation => Values::Rotation(keys.rotations().collect()),
        Property::Scale => Values::Scale(keys.vectors().collect()),
        Property::Weights => Values::Weights(keys.numbers.clone()),
    };
    let interpolation =
        if keys.is_cubic { Interpolation::CubicSpline } else { Interpolation::Linear };
    Track::new(path, keys.times.clone(), values).with_interpolation(interpolation)
}

impl Troupe for Ours {
    fn spawn(&self, world: &mut World, entrance: Entrance) -> Vec<Entity> {
        let root =
            (Transform::from_translation(entrance.place), self.player(entrance).expect(VALID));
        let mut nodes = vec![world.spawn(root).id()];
        for (node, parent) in self.model.shape.iter().enumerate().skip(1) {
            let local = Transform::from_translation(self.model.offsets[node]);
            let link = ChildOf(nodes[parent.expect(VALID)]);
            nodes.push(world.spawn((local, link, Name::new(Model::name(node)))).id());
        }
        if self.model.is_layered {
            world.entity_mut(nodes[HEAD]).insert(MorphWeights(vec![0.0; MORPHS]));
        }
        nodes
    }

    fn fade(&self, mut player: EntityWorldMut, gait: usize, speed: f32) {
        let mut player = player.get_mut::<ClipPlayer>().expect(VALID);
        player.fade_to(gait, FADE_SECONDS).and_then(|it| it.set_speed(speed)).expect(VALID);
    }

    fn pause(&self, mut player: EntityWorldMut) {
        player.get_mut::<ClipPlayer>().expect(VALID).pause();
    }

    fn pose<'w>(&self, node: EntityRef<'w>) -> (Affine3A, &'w [f32]) {
        let weights = node.get::<MorphWeights>().map_or(&[][..], |weights| &weights.0);
        (node.get::<GlobalTransform>().expect(VALID).affine(), weights)
    }
}
