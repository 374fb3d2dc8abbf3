//! Stores a scene in any serde format, and brings it back, in one call each way.
//!
//! ```
//! use bevy_ecs::prelude::*;
//! use bevy_orrery::prelude::*;
//! use bevy_orrery::store::StoredScene;
//!
//! let mut world = World::new();
//! world.spawn((Name::new("table"), children![Shape::cuboid(2.0, 0.1, 1.0)]));
//! let text = serde_json::to_string(&StoredScene::of_scene(&world))?;
//!
//! let mut later = World::new();
//! let spawned = serde_json::from_str::<StoredScene>(&text)?.spawn(&mut later);
//! assert_eq!(later.get::<Name>(spawned.roots[0]).unwrap().as_str(), "table");
//! # Ok::<(), serde_json::Error>(())
//! ```

mod columns;
mod components;
mod packing;
mod rigs;
mod structure;
mod surfaces;

use bevy_ecs::prelude::*;
use bevy_orrery_animation::internals::free_rotation;
use bevy_orrery_scene::{SceneError, Shared};
use bevy_orrery_transform::{Transform, Walks};
use serde::{Deserialize, Serialize};

use columns::Columns;
use components::Ours;
pub use components::{ComponentList, Components};
use structure::Structure;

/// A copy of a scene that is apart from any world, and that serde can write and read.
///
/// It holds the hierarchy, the shared subtrees and their uses, names, and this library's components,
/// less those that a pass computes. What was shared stays shared. `Extra` lists your own components.
///
/// Reading checks all of it, and refuses a component that this program does not know, by its name.
#[derive(Deserialize)]
#[serde(bound = "", try_from = "Form<Extra>")]
pub struct StoredScene<Extra: Components = ()>(Form<Extra>);

/// The stored format. A new component is a new column, and changes nothing here.
#[derive(Serialize, Deserialize)]
#[serde(bound = "", rename = "StoredScene", deny_unknown_fields)]
struct Form<Extra: Components> {
    version: Version,
    structure: Structure,
    components: Columns<Ours>,
    extra: Columns<Extra>,
}

#[derive(Serialize, Deserialize)]
#[serde(try_from = "u32")]
struct Version(u32);

const VERSION: u32 = 1;

/// What [`StoredScene::spawn`] made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Spawned {
    /// The entities at the top, in their order.
    pub roots: Vec<Entity>,
    /// The shared subtrees. One that nothing uses is despawned once its reference here is dropped.
    pub shared: Vec<Shared>,
}

impl StoredScene {
    /// All nodes of `world`, with the folders above and below them, and all shared subtrees.
    pub fn of_scene(world: &World) -> Self {
        Self::of_scene_with_extra(world)
    }

    /// `top`, all below it, and the shared subtrees that those use. `top` keeps its local transform.
    pub fn of_subtree(world: &World, top: Entity) -> Result<Self, SceneError> {
        Self::of_subtree_with_extra(world, top)
    }
}

impl<Extra: Components> StoredScene<Extra> {
    /// Like [`of_scene`](StoredScene::of_scene), with the components that `Extra` lists too.
    pub fn of_scene_with_extra(world: &World) -> Self {
        Self::of(world, structure::tops(world))
    }

    /// Like [`of_subtree`](StoredScene::of_subtree), with the components that `Extra` lists too.
    pub fn of_subtree_with_extra(world: &World, top: Entity) -> Result<Self, SceneError> {
        world.depth_first(top)?;
        Ok(Self::of(world, vec![top]))
    }

    fn of(world: &World, tops: Vec<Entity>) -> Self {
        let (structure, nodes) = Structure::of(world, tops);
        let (mut components, extra) = (Columns::of(world, &nodes), Columns::of(world, &nodes));
        // IK starts from the pose without it, and turns the bones again after loading.
        components.edit("Transform", |node, local: &mut Transform| {
            local.rotation = free_rotation(world, nodes[node]).unwrap_or(local.rotation);
        });
        Self(Form { version: Version(VERSION), structure, components, extra })
    }

    /// Adds the scene to `world`, on new entities. All copies that it spawns share their meshes and clips.
    ///
    /// A component that names an entity of the scene names the new one. Any other entity becomes
    /// `Entity::PLACEHOLDER`, and a relationship with one is left out.
    pub fn spawn(&self, world: &mut World) -> Spawned {
        let Form { structure, components, extra, .. } = &self.0;
        let mut nodes: Vec<_> = (0..structure.len()).map(|_| world.spawn_empty().id()).collect();
        // A visit meets roots in the order of their indices.
        nodes.sort_unstable_by_key(|node| node.index_u32());
        components.insert(world, &nodes);
        let spawned = structure.link(world, &nodes);
        extra.insert(world, &nodes);
        spawned
    }
}

impl<Extra: Components> Serialize for StoredScene<Extra> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<Extra: Components> TryFrom<Form<Extra>> for StoredScene<Extra> {
    type Error = String;

    fn try_from(form: Form<Extra>) -> Result<Self, String> {
        form.structure.check()?;
        form.components.check(form.structure.len())?;
        form.extra.check(form.structure.len())?;
        Ok(Self(form))
    }
}

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        let refusal =
            || format!("the scene is of version {version}, and this program reads {VERSION}");
        (version == VERSION).then_some(Self(version)).ok_or_else(refusal)
    }
}

impl<Extra: Components> std::fmt::Debug for StoredScene<Extra> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "StoredScene of {} entities", self.0.structure.len())
    }
}
