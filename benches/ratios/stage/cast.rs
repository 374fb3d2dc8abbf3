//! The contenders: whose components, and whose propagation.

use bevy_app::{App, PostUpdate};
use bevy_orrery::{NodeKind, OrreryPlugin, Propagate, Transform2d, Transform64};
use bevy_orrery_dropin::{BevyTransform, OrreryTransformPlugin};
use bevy_orrery_propagate::testing::{Tuning, tune};
use bevy_transform::TransformPlugin;
use bevy_transform::systems::StaticTransformOptimizations;
use glam::{Affine3A, Mat3, Quat, Vec3};

use super::Scene;
use super::arrays::Arrays;
use super::floor::{Floor, words};
use super::show::{Show, Staged};

#[derive(Clone, Copy)]
pub enum Role {
    /// Bevy, with `StaticTransformOptimizations` on or off.
    Bevy(bool),
    Ours(Tuning),
    DropIn(Tuning),
    /// Our nodes in double precision.
    Double,
    /// Our nodes in 2D.
    Planar,
    /// Our components, with a pass in safe code.
    Safe,
    /// A loop over plain arrays.
    Arrays,
    /// The same with our kernel.
    BareLoop,
    /// A copy of every local and tick to its global, in f32, in f64 and in 2D.
    Floor,
    DoubleFloor,
    PlanarFloor,
}

macro_rules! floor {
    ($local:ty, $scene:expr) => {{
        type Global = <$local as Propagate>::Global;
        Box::new(Floor::<{ words::<$local>() }, { words::<Global>() }>::new($scene))
    }};
}

impl Role {
    /// Spawns the scene, and runs the first pass.
    pub fn stage(self, scene: &Scene) -> Box<dyn Show> {
        let mut app = App::new();
        match self {
            Self::Bevy(optimized) => {
                use StaticTransformOptimizations::{Disabled, Enabled};
                app.add_plugins(TransformPlugin);
                app.insert_resource(if optimized { Enabled } else { Disabled });
                Box::new(Staged::<BevyTransform>::new(app, scene))
            }
            Self::Ours(tuning) => {
                app.add_plugins(OrreryPlugin::default());
                tuned::<bevy_orrery::Transform>(app, tuning, scene)
            }
            Self::DropIn(tuning) => {
                app.add_plugins(OrreryTransformPlugin::default());
                tuned::<BevyTransform>(app, tuning, scene)
            }
            Self::Double => {
                app.add_plugins(OrreryPlugin::default().with_f64());
                Box::new(Staged::<Transform64>::new(app, scene))
            }
            Self::Planar => {
                app.add_plugins(OrreryPlugin::default().with_2d());
                Box::new(Staged::<Transform2d>::new(app, scene))
            }
            Self::Safe => {
                app.add_systems(PostUpdate, super::safe::pass);
                Box::new(Staged::<bevy_orrery::Transform>::new(app, scene))
            }
            Self::Arrays => Box::new(Arrays::new(scene, false)),
            Self::BareLoop => Box::new(Arrays::new(scene, true)),
            Self::Floor => floor!(bevy_orrery::Transform, scene),
            Self::DoubleFloor => floor!(Transform64, scene),
            Self::PlanarFloor => floor!(Transform2d, scene),
        }
    }
}

fn tuned<F: Flavor>(mut app: App, tuning: Tuning, scene: &Scene) -> Box<dyn Show> {
    tune::<F>(app.world_mut(), tuning);
    Box::new(Staged::<F>::new(app, scene))
}

/// A pair of components that a scene can be built from.
pub trait Flavor: NodeKind {
    fn local(translation: Vec3, rotation: Quat, scale: Vec3) -> Self::Local;
    fn translate(local: &mut Self::Local, to: Vec3);
    fn matrix(global: &Self::Global) -> Affine3A;
}

macro_rules! flavor {
    ($rule:ty, $local:path) => {
        impl Flavor for $rule {
            fn local(translation: Vec3, rotation: Quat, scale: Vec3) -> Self::Local {
                $local { translation, rotation, scale }
            }

            fn translate(local: &mut Self::Local, to: Vec3) {
                local.translation = to;
            }

            fn matrix(global: &Self::Global) -> Affine3A {
                global.affine()
            }
        }
    };
}

flavor!(BevyTransform, bevy_transform::components::Transform);
flavor!(bevy_orrery::Transform, bevy_orrery::Transform);

impl Flavor for Transform64 {
    fn local(translation: Vec3, rotation: Quat, scale: Vec3) -> Self {
        Self { translation: translation.into(), rotation: rotation.as_dquat(), scale: scale.into() }
    }

    fn translate(local: &mut Self, to: Vec3) {
        local.translation = to.into();
    }

    fn matrix(global: &Self::Global) -> Affine3A {
        global.affine().as_affine3a()
    }
}

impl Flavor for Transform2d {
    fn local(translation: Vec3, rotation: Quat, scale: Vec3) -> Self {
        let (layer, rotation) = (translation.z, rotation.z);
        Self { translation: translation.truncate(), rotation, scale: scale.truncate(), layer }
    }

    fn translate(local: &mut Self, to: Vec3) {
        local.translation = to.truncate();
    }

    fn matrix(global: &Self::Global) -> Affine3A {
        Affine3A::from_mat3_translation(Mat3::from(global.affine()), Vec3::Z * global.layer())
    }
}
