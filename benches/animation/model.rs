//! A scene's rig and clips, in a form that no side plays as it is.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Quat, Vec3, Vec4};

use crate::scenes::{CHEST, FEET, HEAD, HIPS, Keying, Scene, Twist};
use orrery_bench::shapes::Shape;

const KEYS_PER_SECOND: f32 = 30.0;
/// The keys of the clips that a character fades between, less one.
const GAIT_SPANS: [usize; GAITS] = [36, 24, 60];
pub const GAITS: usize = 3;
/// The clip that is laid over the upper body, and its weight.
pub const MASKED: (usize, f32) = (GAITS, 0.7);
/// The clip that is added, and its weight.
pub const ADDED: (usize, f32) = (GAITS + 1, 0.5);
pub const MORPHS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
}

pub struct Keys {
    pub bone: usize,
    pub property: Property,
    pub is_cubic: bool,
    pub times: Vec<f32>,
    /// As glTF lays them out.
    pub numbers: Vec<f32>,
}

impl Keys {
    pub fn vectors(&self) -> impl Iterator<Item = Vec3> {
        self.numbers.chunks(3).map(Vec3::from_slice)
    }

    pub fn rotations(&self) -> impl Iterator<Item = Quat> {
        self.numbers.chunks(4).map(Quat::from_slice)
    }
}

pub struct Motion {
    pub keys: Vec<Keys>,
    /// When a foot lands, and which.
    pub footsteps: Vec<(f32, usize)>,
}

pub struct Model {
    pub shape: Shape,
    /// Each node's translation at rest.
    pub offsets: Vec<Vec3>,
    pub motions: Vec<Motion>,
    pub is_layered: bool,
    pub is_irregular: bool,
}

impl Model {
    pub fn new(scene: &Scene) -> Self {
        let (shape, rng) = ((scene.shape)(), &mut Rng::with_seed(2026));
        let offsets = shape.iter().map(|_| any_vector(rng) * 0.15).collect();
        let [is_layered, is_irregular] =
            [Twist::Layered, Twist::Irregular].map(|it| scene.twist == it);
        let mut model = Self { shape, offsets, motions: Vec::new(), is_layered, is_irregular };
        for spans in GAIT_SPANS {
            let mut gait = model.motion(scene.keying, spans, rng);
            if is_layered {
                gait.keys.push(model.keys(HEAD, Property::Weights, scene.keying, spans, rng));
                let landings = [0.23, 0.73].map(|share| share * spans as f32 / KEYS_PER_SECOND);
                gait.footsteps.extend(landings.into_iter().zip(FEET));
            }
            model.motions.push(gait);
        }
        for spans in [45, 90].into_iter().filter(|_| is_layered) {
            let mut layer = model.motion(scene.keying, spans, rng);
            layer.keys.retain(|keys| keys.property == Property::Rotation);
            model.motions.push(layer);
        }
        model
    }

    pub fn name(node: usize) -> String {
        format!("bone {node}")
    }

    /// The nodes on the way from the player down to `node`.
    pub fn path(&self, node: usize) -> Vec<usize> {
        let mut path: Vec<_> = std::iter::successors(Some(node), |&it| self.shape[it]).collect();
        path.pop();
        path.reverse();
        path
    }

    pub fn is_upper_body(&self, node: usize) -> bool {
        self.path(node).contains(&CHEST)
    }

    fn motion(&self, keying: Keying, spans: usize, rng: &mut Rng) -> Motion {
        let mut keys = Vec::new();
        for bone in 1..self.shape.len() {
            let properties = match (keying, bone) {
                (Keying::Rotations, HIPS) => &[Property::Translation, Property::Rotation][..],
                (Keying::Rotations, _) => &[Property::Rotation],
                _ => &[Property::Translation, Property::Rotation, Property::Scale],
            };
            keys.extend(properties.iter().map(|&it| self.keys(bone, it, keying, spans, rng)));
        }
        Motion { keys, footsteps: Vec::new() }
    }

    /// A smooth swing that ends where it began.
    fn keys(
        &self,
        bone: usize,
        property: Property,
        keying: Keying,
        spans: usize,
        rng: &mut Rng,
    ) -> Keys {
        let (mean, swing, phase) = (any_vector(rng), any_vector(rng), rng.f32() * TAU);
        let value = |time: f32| {
            let angle = phase + TAU * time * KEYS_PER_SECOND / spans as f32;
            let wave = swing * angle.sin() + mean * 0.3 * (2.0 * angle).cos();
            match property {
                Property::Translation => (self.offsets[bone] + wave * 0.02).to_array().to_vec(),
                Property::Rotation => {
                    Vec4::from(Quat::from_scaled_axis((mean + wave) * 0.4)).to_array().to_vec()
                }
                Property::Scale => (1.0 + wave * 0.02).to_array().to_vec(),
                Property::Weights => {
                    (0..MORPHS).map(|it| 0.5 + 0.5 * (angle + it as f32).sin()).collect()
                }
            }
        };
        let kept = if keying == Keying::Ragged { 0.3 + rng.f32() * 0.6 } else { 1.0 };
        let keys = (0..=spans).filter(|key| key % spans == 0 || rng.f32() < kept);
        let times: Vec<_> = keys.map(|key| key as f32 / KEYS_PER_SECOND).collect();
        let is_cubic = keying == Keying::Cubic;
        let numbers = times.iter().flat_map(|&time| {
            let ahead = value(time + 0.01).into_iter().zip(value(time - 0.01));
            let tangent: Vec<_> = ahead.map(|(later, earlier)| (later - earlier) / 0.02).collect();
            if is_cubic { [tangent.clone(), value(time), tangent].concat() } else { value(time) }
        });
        Keys { bone, property, is_cubic, numbers: numbers.collect(), times }
    }
}

fn any_vector(rng: &mut Rng) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| rng.f32() * 2.0 - 1.0))
}
