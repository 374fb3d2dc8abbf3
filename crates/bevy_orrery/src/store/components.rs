//! Which components are stored, and under which names.

use std::hash::Hash;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_orrery_animation::internals::PooledPlayers;
use bevy_orrery_animation::{Aim, Alias, ClipPlayer, MorphWeights, PlayedBy, Reach, RootMotion};
use bevy_orrery_scene::deform::{DeformedBy, Skin};
use bevy_orrery_scene::switch::{Lod, Switch};
use bevy_orrery_scene::{Camera, Image, Light, Material, Shape, Strokes, Surface, Visibility};
use bevy_orrery_transform::{Inherit, RestPose, Shear, Transform, Transform2d, Transform64};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::packing::{Marks, Packing, Pool, Pooled};
use super::rigs::Skins;
use super::surfaces::Surfaces;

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
/// let stored = StoredScene::<Game>::of_scene_with_extra(&World::new());
/// ```
pub trait Components {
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
        self.add_packed::<C, Vec<C>>(name);
    }

    #[doc(hidden)]
    fn add_packed<C: Component + Clone, P: Packing<C>>(&mut self, name: &'static str);
}

/// This library's. A name, and the form of its column, never change once they are released.
pub(super) struct Ours;

impl Components for Ours {
    fn list(list: &mut impl ComponentList) {
        list.add::<Name>("Name");
        list.add::<Transform>("Transform");
        list.add::<Transform64>("Transform64");
        list.add::<Transform2d>("Transform2d");
        list.add::<Shear>("Shear");
        list.add::<Inherit>("Inherit");
        list.add::<RestPose>("RestPose");
        list.add::<RestPose<Transform64>>("RestPose64");
        list.add::<RestPose<Transform2d>>("RestPose2d");
        list.add_packed::<Shape, Pool<Shape>>("Shape");
        list.add::<Material>("Material");
        list.add_packed::<Surface, Surfaces>("Surface");
        list.add_packed::<Strokes, Pool<Strokes>>("Strokes");
        list.add::<Light>("Light");
        list.add::<Camera>("Camera");
        list.add::<Visibility>("Visibility");
        list.add_packed::<Disabled, Marks>("Disabled");
        list.add::<Switch>("Switch");
        list.add::<Lod>("Lod");
        list.add_packed::<Skin, Skins>("Skin");
        list.add::<MorphWeights>("MorphWeights");
        list.add::<DeformedBy>("DeformedBy");
        list.add_packed::<ClipPlayer, PooledPlayers>("ClipPlayer");
        list.add::<PlayedBy>("PlayedBy");
        list.add::<Alias>("Alias");
        list.add::<RootMotion>("RootMotion");
        list.add::<Reach>("Reach");
        list.add::<Aim>("Aim");
        #[cfg(feature = "worlds")]
        {
            use bevy_orrery_transform::worlds::{AttachedTo, FloatingOrigin, Interpolated, Rider};
            list.add::<AttachedTo>("AttachedTo");
            list.add::<Rider>("Rider");
            list.add::<FloatingOrigin>("FloatingOrigin");
            list.add_packed::<Interpolated, Marks>("Interpolated");
        }
        #[cfg(feature = "gltf")]
        {
            use bevy_orrery_gltf::{Extras, GltfNode, MaterialLabel, MeshLabel};
            list.add::<GltfNode>("GltfNode");
            list.add::<Extras>("Extras");
            list.add::<MeshLabel>("MeshLabel");
            list.add::<MaterialLabel>("MaterialLabel");
        }
    }
}

impl Pooled for Shape {
    fn key(&self) -> Option<impl Eq + Hash> {
        if let Self::Mesh(mesh) = self { Some(mesh.id()) } else { None }
    }
}

impl Pooled for Strokes {
    fn key(&self) -> Option<impl Eq + Hash> {
        Some(self.id())
    }
}

impl Pooled for Image {
    fn key(&self) -> Option<impl Eq + Hash> {
        Some(self.id())
    }
}

impl Pooled for Surface {
    fn key(&self) -> Option<impl Eq + Hash> {
        Some(self)
    }
}
