//! Which components are stored, and under which names.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_orrery_animation::internals::storing::Handover;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::geometry::{PackedShape, PackedStrokes};
use super::library::Shelved;
use super::materials::Materials;
use super::packing::{Marks, Packing, Pool};
use super::parts::{Authored, AuthoredWeights, Bindings, Part, Plain, PreviousStep};
use super::rigs::{Players, Skins};
use crate::prelude::*;

/// A list of your own components, for a [`StoredScene`](super::StoredScene) to hold.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// use bevy_orrery::store::{ComponentList, Components, StoredScene};
///
/// #[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
/// struct Follows(#[entities] Entity);
///
/// struct Game;
///
/// impl Components for Game {
///     fn list(list: &mut impl ComponentList) {
///         list.add::<Follows>("Follows");
///     }
/// }
///
/// let stored = StoredScene::<Game>::of_scene_with_extra(&World::new())?;
/// # Ok::<(), bevy_orrery::store::StoreError>(())
/// ```
pub trait Components {
    #[doc(hidden)]
    const ARE_OURS: bool = false;

    /// Adds each component once. The list may grow, and what was stored before still opens.
    fn list(list: &mut impl ComponentList);
}

impl Components for () {
    fn list(_: &mut impl ComponentList) {}
}

/// Takes the components of a [`Components`]. It cannot be implemented elsewhere.
pub trait ComponentList {
    /// Stores `C` under `name`, which no other of the list may have. Our own names are apart.
    fn add<C: Component + Clone + Serialize + DeserializeOwned>(&mut self, name: &'static str) {
        self.add_part::<Plain<C>, Vec<C>>(name);
    }

    #[doc(hidden)]
    fn add_part<T: Part, P: Packing<T::Value>>(&mut self, name: &'static str);
}

/// This library's, in the order in which they are inserted. A name, and the form of its column, never
/// change once they are released.
pub(super) struct Ours;

impl Components for Ours {
    const ARE_OURS: bool = true;

    fn list(list: &mut impl ComponentList) {
        list.add::<Name>("Name");
        list.add_part::<Authored<Transform>, Vec<_>>("Transform");
        list.add_part::<Authored<Transform64>, Vec<_>>("Transform64");
        list.add_part::<Authored<Transform2d>, Vec<_>>("Transform2d");
        list.add::<Shear>("Shear");
        list.add::<Inherit>("Inherit");
        list.add::<RestPose>("RestPose");
        list.add::<RestPose<Transform64>>("RestPose64");
        list.add::<RestPose<Transform2d>>("RestPose2d");
        list.add::<AttachedTo>("AttachedTo");
        list.add::<Rider>("Rider");
        list.add::<FloatingOrigin>("FloatingOrigin");
        list.add_part::<Plain<Interpolated>, Marks>("Interpolated");
        list.add_part::<PreviousStep<Transform>, Vec<_>>("PreviousStep");
        list.add_part::<PreviousStep<Transform64>, Vec<_>>("PreviousStep64");
        list.add_part::<PreviousStep<Transform2d>, Vec<_>>("PreviousStep2d");

        list.add_part::<Plain<Shape>, Pool<PackedShape>>("Shapes");
        list.add_part::<Plain<Strokes>, Pool<Shelved<PackedStrokes>>>("PointsAndLines");
        list.add_part::<Plain<Material>, Materials>("Materials");
        list.add::<Light>("Light");
        list.add::<Camera>("Camera");
        list.add::<Switch>("Switch");
        list.add::<Lod>("Lod");
        list.add::<Visibility>("Visibility");
        list.add_part::<Plain<Disabled>, Marks>("Disabled");
        list.add_part::<Plain<Skin>, Skins>("Skin");
        list.add_part::<AuthoredWeights, Vec<_>>("MorphWeights");
        list.add_part::<Handover, Vec<_>>("Handover");
        list.add::<DeformedBy>("DeformedBy");

        list.add_part::<Plain<ClipPlayer>, Players>("Players");
        list.add_part::<Bindings, Vec<_>>("Bindings");
        list.add::<PlayedBy>("PlayedBy");
        list.add::<Alias>("Alias");
        list.add::<RootMotion>("RootMotion");
        list.add::<Reach>("Reach");
        list.add::<Aim>("Aim");
        list.add::<AimUp>("AimUp");

        #[cfg(feature = "gltf")]
        {
            use bevy_orrery_gltf::{Extras, GltfNode, MeshLabel};
            list.add::<GltfNode>("GltfNode");
            list.add::<Extras>("Extras");
            list.add::<MeshLabel>("MeshLabel");
        }
    }
}
