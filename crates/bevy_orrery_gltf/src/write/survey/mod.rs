//! A first look at all that is to be exported.

pub mod bindings;
pub mod cost;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_orrery_scene::{Shape, Visit};
use indexmap::IndexMap;

use crate::origin::Spawn;
use crate::read::Content;
use crate::{GltfError, GltfSource};
use bindings::Bindings;

pub struct Survey {
    /// One for each file, in the order of their imports.
    pub homes: Vec<Home>,
    /// The sizes that each simple shape comes in, by the id of its mesh.
    pub sizes: HashMap<u64, HashSet<[u32; 3]>>,
    pub bindings: Bindings,
}

/// The first occurrence of the earliest import of a file. Its nodes keep their numbers.
pub struct Home {
    pub content: Arc<Content>,
    pub spawn: Arc<Spawn>,
    pub uses: Vec<Entity>,
    /// How many of the import's nodes it has.
    pub nodes: usize,
}

impl Survey {
    pub fn take(world: &World, visit: Visit<World>) -> Result<Self, GltfError> {
        let (mut homes, mut sizes) = (IndexMap::<_, Home>::new(), HashMap::<_, HashSet<_>>::new());
        let mut bindings = Bindings::default();
        for occurrence in visit {
            let path = occurrence?.path;
            let entity = world.entity(path.node());
            bindings.meet(world, &path);
            if let Some(shape) = entity.get::<Shape>().filter(|it| !matches!(it, Shape::Mesh(_))) {
                let (mesh, size) = shape.mesh();
                sizes.entry(mesh.id()).or_default().insert(size.to_array().map(f32::to_bits));
            }
            let Some(GltfSource { spawn, node, .. }) = entity.get() else { continue };
            let Some(content) = &spawn.content else { continue };
            let new = || Home {
                content: content.clone(),
                spawn: spawn.clone(),
                uses: path.uses().into(),
                nodes: 0,
            };
            let home = homes.entry(Arc::as_ptr(content)).or_insert_with(new);
            if spawn.serial < home.spawn.serial {
                *home = new();
            }
            let is_here = spawn.serial == home.spawn.serial && home.uses == path.uses();
            home.nodes += usize::from(is_here && spawn.entity(*node as usize) == Some(entity.id()));
        }
        let mut homes: Vec<_> = homes.into_values().collect();
        homes.sort_by_key(|home| home.spawn.serial);
        Ok(Self { homes, sizes, bindings })
    }
}

impl Home {
    pub fn is_complete(&self) -> bool {
        self.spawn.entities().iter().flatten().count() == self.nodes
    }
}
