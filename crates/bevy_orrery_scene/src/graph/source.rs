//! Where the graph is read from: a world, or a system's queries.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_orrery_transform::internals::{Links, Member, Relations, Source, Unfiltered};
use bevy_orrery_transform::{Hierarchy, Poses, ReadPoses, Transform, Walks, WorldPoses};

use super::ReadScene;
use crate::{ActiveCamera, Camera, Shape, SharedRoot, Use, Visibility};

/// The scene's components on one entity.
#[derive(Default)]
pub struct Facts<'a> {
    pub(crate) shape: Option<&'a Shape>,
    pub(crate) camera: Option<&'a Camera>,
    /// The root of the subtree that it uses.
    pub(crate) target: Option<Entity>,
    pub(crate) hidden: bool,
    pub(crate) is_shared_root: bool,
}

type Columns<'a> = (
    Option<&'a Shape>,
    Option<&'a Camera>,
    Option<&'a Use>,
    Option<&'a Visibility>,
    Option<&'a SharedRoot>,
);

impl<'a> From<Columns<'a>> for Facts<'a> {
    fn from((shape, camera, used, visibility, root): Columns<'a>) -> Self {
        let hidden = visibility == Some(&Visibility::Hidden);
        Self { shape, camera, target: used.map(Use::root), hidden, is_shared_root: root.is_some() }
    }
}

/// Keeps [`ReadScene`] from being implemented elsewhere.
pub trait Graph: Walks {
    #[doc(hidden)]
    fn facts(&self, entity: Entity) -> Facts<'_>;
    #[doc(hidden)]
    fn pose_source(&self) -> impl ReadPoses<Transform>;
    /// The nodes and folders that have no parent and are not shared, in any order.
    #[doc(hidden)]
    fn unshared_roots(&self) -> Vec<Entity>;
    #[doc(hidden)]
    fn active_camera(&self) -> Option<&ActiveCamera>;
}

impl Graph for World {
    fn facts(&self, entity: Entity) -> Facts<'_> {
        let columns =
            self.get_entity(entity).map(|e| (e.get(), e.get(), e.get(), e.get(), e.get()));
        columns.map(Facts::from).unwrap_or_default()
    }

    fn pose_source(&self) -> impl ReadPoses<Transform> {
        WorldPoses::new(self)
    }

    fn unshared_roots(&self) -> Vec<Entity> {
        let roots = self.iter_entities().filter(|entity| {
            (entity.contains::<Transform>() || entity.contains::<Children>())
                && !(entity.contains::<ChildOf>() || entity.contains::<SharedRoot>())
        });
        roots.map(|entity| entity.id()).collect()
    }

    fn active_camera(&self) -> Option<&ActiveCamera> {
        self.get_resource()
    }
}

type IsRoot = (Or<(With<Transform>, With<Children>)>, Without<ChildOf>, Without<SharedRoot>);

/// The system parameter for [`ReadScene`] and [`Walks`]. It reads the local transforms, so a system
/// that has it edits through `Commands`.
#[derive(SystemParam)]
pub struct Scene<'w, 's> {
    poses: Poses<'w, 's>,
    hierarchy: Hierarchy<'w, 's>,
    entities: Query<'w, 's, Columns<'static>, Unfiltered>,
    roots: Query<'w, 's, Entity, (IsRoot, Unfiltered)>,
    active: Option<Res<'w, ActiveCamera>>,
}

impl Graph for Scene<'_, '_> {
    fn facts(&self, entity: Entity) -> Facts<'_> {
        self.entities.get(entity).map(Facts::from).unwrap_or_default()
    }

    fn pose_source(&self) -> impl ReadPoses<Transform> {
        Borrowed(&self.poses)
    }

    fn unshared_roots(&self) -> Vec<Entity> {
        self.roots.iter().collect()
    }

    fn active_camera(&self) -> Option<&ActiveCamera> {
        self.active.as_deref()
    }
}

struct Borrowed<'a, 'w, 's>(&'a Poses<'w, 's>);

impl Source<Transform> for Borrowed<'_, '_, '_> {
    fn member(&self, entity: Entity) -> Option<Member<Transform>> {
        self.0.member(entity)
    }
}

impl Links for Scene<'_, '_> {
    fn relations(&self, entity: Entity) -> Option<Relations<'_>> {
        self.hierarchy.relations(entity)
    }
}

impl ReadPoses<Transform> for Borrowed<'_, '_, '_> {}
impl Walks for Scene<'_, '_> {}
impl ReadScene for Scene<'_, '_> {}
impl ReadScene for World {}
