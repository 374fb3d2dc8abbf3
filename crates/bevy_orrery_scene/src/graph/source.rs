//! Where the graph is read from: a world, or a system's queries.

use bevy_ecs::prelude::*;
use bevy_ecs::query::ROQueryItem;
use bevy_ecs::system::SystemParam;
use bevy_orrery_ecs::Unfiltered;
use bevy_orrery_transform::internals::pose::SampledVisibility;
use bevy_orrery_transform::internals::reads::Source;
use bevy_orrery_transform::internals::tree::{Links, Relations, children_of};
use bevy_orrery_transform::{
    GlobalTransform, Hierarchy, NodeError, Poses, Transform, Transform64, Walks, WorldPoses,
};

use super::ReadScene;
use crate::deform::{Drivers, DriversData};
use crate::switch::{Choice, Switch};
use crate::upkeep::DrawnCameras;
use crate::{
    ActiveCamera, Camera, InheritedVisibility, Light, Material, Shape, SharedRoot, Strokes, Use,
    Visibility,
};

/// The scene's components on one entity.
#[derive(Default)]
pub struct Facts<'a> {
    pub(crate) shape: Option<&'a Shape>,
    pub(crate) strokes: Option<&'a Strokes>,
    pub(crate) camera: Option<&'a Camera>,
    /// The root of the subtree that it uses.
    pub(crate) target: Option<Entity>,
    /// Whether it is a use that gives its material to what it shows.
    pub(crate) overrides_materials: bool,
    visibility: Visibility,
    /// The entity itself, if it is one.
    pub(crate) shared_root: Option<Entity>,
}

type Columns<'a> = (
    Entity,
    Option<&'a Shape>,
    Option<&'a Strokes>,
    Option<&'a Camera>,
    Option<&'a Use>,
    (Option<&'a Visibility>, Option<&'a SampledVisibility>),
    Has<SharedRoot>,
    Has<Material>,
);

impl<'a> Facts<'a> {
    fn new(columns: ROQueryItem<'a, '_, Columns<'static>>) -> Self {
        let (
            entity,
            shape,
            strokes,
            camera,
            used,
            (visibility, sampled),
            is_shared_root,
            has_material,
        ) = columns;
        Self {
            shape,
            strokes,
            camera,
            target: used.map(Use::root),
            overrides_materials: has_material && shape.is_none() && strokes.is_none(),
            visibility: visibility.copied().unwrap_or_default().as_sampled(sampled),
            shared_root: is_shared_root.then_some(entity),
        }
    }

    /// What the pass will give the entity, but for its level, if it gives its parent `above`.
    pub(super) fn visibility_below(
        &self,
        above: InheritedVisibility,
        is_off: bool,
    ) -> InheritedVisibility {
        above.below(self.visibility, self.shared_root, Choice { is_off, level: None })
    }
}

/// Tells which children of `parent` its switch turns off.
pub(super) fn switched_off(graph: &impl Graph, parent: Option<Entity>) -> impl Fn(Entity) -> bool {
    let switch = parent.and_then(|parent| graph.switch(parent)).unwrap_or_default();
    let only = match switch {
        Switch::Child(at) => parent.and_then(|it| graph.relations(it)?.1?.get(at).copied()),
        Switch::All | Switch::None => None,
    };
    move |child| switch != Switch::All && only != Some(child)
}

/// What the pass will give `entity`, but for its level.
pub(super) fn visibility_of(
    graph: &impl Graph,
    entity: Entity,
) -> Result<InheritedVisibility, NodeError> {
    let line = graph.ancestors(entity)?.rev().chain([entity]);
    let mut parent = None;
    Ok(line.fold(InheritedVisibility::default(), |above, entity| {
        let is_off = switched_off(graph, parent.replace(entity))(entity);
        graph.facts(entity).visibility_below(above, is_off)
    }))
}

/// The root of the subtree that `node` shows.
pub(super) fn shown_by(graph: &impl Graph, node: Entity) -> Option<Entity> {
    graph.facts(graph.facts(node).target?).shared_root
}

/// The children that are shown below `parent`. A shared root is not, whatever its parent.
pub(crate) fn unshared_children(
    graph: &impl Graph,
    parent: Entity,
) -> impl DoubleEndedIterator<Item = Entity> {
    children_of(graph, parent).filter(|&child| graph.facts(child).shared_root.is_none())
}

/// Keeps [`ReadScene`] from being implemented elsewhere.
pub trait Graph: Walks {
    #[doc(hidden)]
    fn facts(&self, entity: Entity) -> Facts<'_>;
    #[doc(hidden)]
    fn switch(&self, entity: Entity) -> Option<Switch>;
    #[doc(hidden)]
    fn drivers(&self, entity: Entity) -> Drivers<'_>;
    /// Its `GlobalTransform`, if it has a `Transform` too.
    #[doc(hidden)]
    fn last_pose(&self, entity: Entity) -> Option<GlobalTransform>;

    #[doc(hidden)]
    fn drawn_cameras(&self) -> Option<&DrawnCameras>;
    #[doc(hidden)]
    fn pose_source(&self) -> impl Source<Transform>;
    /// The nodes and folders that have no parent and are not shared, in any order.
    #[doc(hidden)]
    fn unshared_roots(&self) -> Vec<Entity>;
    #[doc(hidden)]
    fn active_camera(&self) -> Option<&ActiveCamera>;
}

impl Graph for World {
    fn facts(&self, entity: Entity) -> Facts<'_> {
        let Ok(it) = self.get_entity(entity) else { return Facts::default() };
        let is_shared_root = it.contains::<SharedRoot>();
        Facts::new((
            entity,
            it.get(),
            it.get(),
            it.get(),
            it.get(),
            (it.get(), it.get()),
            is_shared_root,
            it.contains::<Material>(),
        ))
    }

    fn switch(&self, entity: Entity) -> Option<Switch> {
        self.get(entity).copied()
    }

    fn drivers(&self, entity: Entity) -> Drivers<'_> {
        Drivers::new((self.get(entity), self.get(entity), self.get(entity)))
    }

    fn last_pose(&self, entity: Entity) -> Option<GlobalTransform> {
        self.get::<Transform>(entity).and(self.get(entity).copied())
    }

    fn drawn_cameras(&self) -> Option<&DrawnCameras> {
        self.get_resource()
    }

    fn pose_source(&self) -> impl Source<Transform> {
        WorldPoses::new(self)
    }

    fn unshared_roots(&self) -> Vec<Entity> {
        let roots = self.iter_entities().filter(|entity| {
            let has_content = entity.contains::<Shape>()
                || entity.contains::<Strokes>()
                || entity.contains::<Light>()
                || entity.contains::<Use>();
            (entity.contains::<Transform>()
                || entity.contains::<Transform64>()
                || entity.contains::<Children>()
                || has_content)
                && !(entity.contains::<ChildOf>() || entity.contains::<SharedRoot>())
        });
        roots.map(|entity| entity.id()).collect()
    }

    fn active_camera(&self) -> Option<&ActiveCamera> {
        self.get_resource()
    }
}

type IsRoot = (
    Or<(
        With<Transform>,
        With<Transform64>,
        With<Children>,
        With<Shape>,
        With<Strokes>,
        With<Light>,
        With<Use>,
    )>,
    Without<ChildOf>,
    Without<SharedRoot>,
);

/// The system parameter for [`ReadScene`] and [`Walks`]. It reads the local transforms, so a system
/// that has it edits through `Commands`.
#[derive(SystemParam)]
pub struct Scene<'w, 's> {
    poses: Poses<'w, 's>,
    hierarchy: Hierarchy<'w, 's>,
    entities: Query<'w, 's, Columns<'static>, Unfiltered>,
    switches: Query<'w, 's, &'static Switch, Unfiltered>,
    drivers: Query<'w, 's, DriversData<'static>, Unfiltered>,
    nodes: Query<'w, 's, &'static GlobalTransform, (With<Transform>, Unfiltered)>,
    roots: Query<'w, 's, Entity, (IsRoot, Unfiltered)>,
    active: Option<Res<'w, ActiveCamera>>,
    drawn: Option<Res<'w, DrawnCameras>>,
}

impl Graph for Scene<'_, '_> {
    fn facts(&self, entity: Entity) -> Facts<'_> {
        self.entities.get(entity).map(Facts::new).unwrap_or_default()
    }

    fn switch(&self, entity: Entity) -> Option<Switch> {
        self.switches.get(entity).ok().copied()
    }

    fn drivers(&self, entity: Entity) -> Drivers<'_> {
        self.drivers.get(entity).map(Drivers::new).unwrap_or_default()
    }

    fn last_pose(&self, entity: Entity) -> Option<GlobalTransform> {
        self.nodes.get(entity).ok().copied()
    }

    fn drawn_cameras(&self) -> Option<&DrawnCameras> {
        self.drawn.as_deref()
    }

    fn pose_source(&self) -> impl Source<Transform> {
        &self.poses
    }

    fn unshared_roots(&self) -> Vec<Entity> {
        self.roots.iter().collect()
    }

    fn active_camera(&self) -> Option<&ActiveCamera> {
        self.active.as_deref()
    }
}

impl Links for Scene<'_, '_> {
    fn relations(&self, entity: Entity) -> Option<Relations<'_>> {
        self.hierarchy.relations(entity)
    }
}

impl Walks for Scene<'_, '_> {}
impl ReadScene for Scene<'_, '_> {}
impl ReadScene for World {}
