//! When passes run.

use std::any::TypeId;
use std::marker::PhantomData;

use bevy_app::{App, Plugin, PostStartup, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedSystemSet, ScheduleLabel};
use bevy_orrery_propagate::{Propagate, propagate};

/// The sets to order your systems against, in `PostStartup` and `PostUpdate`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OrrerySystems {
    /// Computes world transforms. Write local ones before it, and read world ones after it.
    Propagate,
    /// Updates what picks, bounds and draw lists are read from, if the scene's plugin is there.
    UpdateScene,
    /// Plays clips, if the animation plugin is there. It comes before [`Self::Constrain`].
    Animate,
    /// Edits the sampled poses, as IK does. It comes before [`Self::Propagate`].
    Constrain,
}

/// Runs the pass of `P` in `PostStartup` and `PostUpdate`, in [`OrrerySystems::Propagate`].
///
/// Any number of plugins may add it for the same `P`. The pass still runs once, in all their sets.
///
/// ```
/// # use bevy_app::App;
/// # use bevy_ecs::prelude::*;
/// # use bevy_orrery_propagate::Propagate;
/// # use bevy_orrery_transform::PropagatePlugin;
/// #[derive(Component)]
/// #[require(ShownOpacity)]
/// struct Opacity(f32);
///
/// #[derive(Component, Default)]
/// struct ShownOpacity(f32);
///
/// impl Propagate for Opacity {
///     type Link = ChildOf;
///     type Local = Opacity;
///     type Global = ShownOpacity;
///
///     fn root(own: &Opacity) -> ShownOpacity {
///         ShownOpacity(own.0)
///     }
///     fn compose(parent: &ShownOpacity, own: &Opacity) -> ShownOpacity {
///         ShownOpacity(parent.0 * own.0)
///     }
///     fn same(a: &ShownOpacity, b: &ShownOpacity) -> bool {
///         a.0 == b.0
///     }
/// }
///
/// let mut app = App::new();
/// app.add_plugins(PropagatePlugin::<Opacity>::default());
/// let panel = app.world_mut().spawn(Opacity(0.5)).id();
/// let button = app.world_mut().spawn((Opacity(0.5), ChildOf(panel))).id();
/// app.update();
/// assert_eq!(app.world().get::<ShownOpacity>(button).unwrap().0, 0.25);
/// ```
pub struct PropagatePlugin<P> {
    set: InternedSystemSet,
    rule: PhantomData<fn() -> P>,
}

impl<P: Propagate> PropagatePlugin<P> {
    /// Runs the pass in `set` instead, which you can order as you like.
    #[must_use]
    pub fn in_set(self, set: impl SystemSet) -> Self {
        Self { set: set.intern(), ..self }
    }
}

impl<P: Propagate> Default for PropagatePlugin<P> {
    fn default() -> Self {
        Self { set: OrrerySystems::Propagate.intern(), rule: PhantomData }
    }
}

impl<P> std::fmt::Debug for PropagatePlugin<P> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("PropagatePlugin").field("set", &self.set).finish()
    }
}

/// Holds the plugin's pass of one rule.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PassOf(pub TypeId);

impl<P: Propagate> Plugin for PropagatePlugin<P> {
    fn build(&self, app: &mut App) {
        let pass = PassOf(TypeId::of::<P>());
        for label in [PostStartup.intern(), PostUpdate.intern()] {
            app.edit_schedule(label, |schedule| {
                if !schedule.graph().system_sets.contains(pass) {
                    schedule.add_systems(propagate::<P>.in_set(pass));
                }
                schedule.configure_sets(pass.in_set(self.set));
            });
        }
    }

    fn is_unique(&self) -> bool {
        false
    }
}

/// Puts our components in the app's type registry.
#[cfg(feature = "bevy_reflect")]
pub fn register_types(app: &mut App) {
    use crate::prelude::*;
    // A tuple brings its fields along.
    app.register_type::<(Parent, Children, Name, Shear, Inherit)>()
        .register_type::<(Transform, GlobalTransform, RestPose)>()
        .register_type::<(Transform64, GlobalTransform64, RestPose<Transform64>)>()
        .register_type::<(Transform2d, GlobalTransform2d, RestPose<Transform2d>)>();
    app.register_type::<(AttachedTo, crate::worlds::Attachments, FloatingOrigin, Interpolated, Rider)>()
        .register_type::<(MorphWeights, crate::pose::DrivenWeights)>();
    #[cfg(feature = "serde")]
    app.register_type::<crate::pose::Driven>();
}
