//! Puts the methods of [`NodeMut`](super::NodeMut) on Bevy's types.

/// Defines `NodeEdits`, `NodeCommands` and `WorldNodes` for a 3D kind in single precision.
///
/// Traits that were generic over the kind would leave it to be named in each call. The two lists in
/// brackets are further edits, and further reads of `WorldNodes`.
#[doc(hidden)]
#[macro_export]
macro_rules! node_extensions {
    ($kind:ty, $local:ty, $global:ty, [$($edits:tt)*], [$($reads:tt)*]) => {
        $crate::node_extensions! {
            @define $kind, $global, [$($reads)*];
            "Gives the node this pose in the world."
            set_global_transform(pose: $global);
            "Puts the node's origin at this point of the world."
            set_global_translation(translation: glam::Vec3);
            "Turns the node to this rotation in the world."
            set_global_rotation(rotation: glam::Quat);
            "Gives the node any affine matrix as its pose within its parent."
            set_local_matrix(parent_from_local: glam::Affine3A);
            "Aims the node's forward axis at a point of the world."
            look_at(target: glam::Vec3, up: glam::Vec3);
            "Moves the node by an offset in `space`."
            translate(offset: glam::Vec3, space: $crate::Space);
            "Turns the node where it stands, about the axes of `space`."
            rotate(rotation: glam::Quat, space: $crate::Space);
            "Turns the node where it stands, by `angle` radians about an axis in `space`."
            rotate_axis(axis: glam::Vec3, angle: f32, space: $crate::Space);
            "Turns the node about a point in `space`."
            rotate_around(pivot: glam::Vec3, rotation: glam::Quat, space: $crate::Space);
            "Stretches the node along the axes of `space`."
            scale(factors: glam::Vec3, space: $crate::Space);
            "Makes the node a child of `parent`, and keeps its pose in the world."
            reparent_in_place(parent: bevy_ecs::entity::Entity);
            "Makes the node a root, and keeps its pose in the world."
            detach_in_place();
            "Makes `nodes` children of this entity, and keeps their poses in the world."
            adopt_in_place(nodes: &[bevy_ecs::entity::Entity] => to_vec);
            "Makes roots of this entity's children, and keeps their poses in the world."
            detach_children_in_place();
            "Sets the local transform, and remembers it as the rest pose."
            place(transform: $local);
            "Remembers the authored transform as the rest pose."
            remember_pose();
            "Returns the node to its rest pose."
            reset_transform();
            "Returns the entity and all below it to their rest poses."
            reset_subtree();
            $($edits)*
        }
    };
    (
        @define $kind:ty, $global:ty, [$($reads:tt)*];
        $($summary:literal $name:ident($($argument:ident: $type:ty $(=> $own:ident)?),*);)*
    ) => {
        /// Checked edits of a node, on `EntityWorldMut`. [`NodeMut`] gives the details of each.
        pub trait NodeEdits<'w>: $crate::internals::Sealed {
            /// The same edits, for another kind of node.
            fn as_kind<K: $crate::NodeKind>(&mut self) -> $crate::NodeMut<'_, 'w, K>;

            /// The node's pose in the world. It equals what the next pass gives.
            fn current_global_transform(&self) -> Result<$global, $crate::NodeError>;

            /// Makes `to`, of any kind, the authored transform, and shows it at once. See [`NodeMut::teleport`].
            fn teleport<K: $crate::NodeKind<Local = L>, L: $crate::internals::kinds::Interpolate<K>>(
                &mut self,
                to: L,
            ) -> Result<(), $crate::NodeError> {
                self.as_kind::<K>().teleport(to)
            }

            $(
                #[doc = concat!($summary, " See [`NodeMut::", stringify!($name), "`].")]
                fn $name(&mut self, $($argument: $type),*) -> Result<(), $crate::NodeError> {
                    self.as_kind::<$kind>().$name($($argument),*)
                }
            )*
        }

        impl<'w> NodeEdits<'w> for bevy_ecs::world::EntityWorldMut<'w> {
            fn as_kind<K: $crate::NodeKind>(&mut self) -> $crate::NodeMut<'_, 'w, K> {
                NodeMut::new(self)
            }

            fn current_global_transform(&self) -> Result<$global, $crate::NodeError> {
                $crate::ReadPoses::current_global_transform(&WorldNodes::poses(self.world()), self.id())
            }
        }

        /// [`NodeEdits`] on `EntityCommands`. Failures go to Bevy's error handler.
        pub trait NodeCommands: $crate::internals::Sealed {
            /// Makes `to`, of any kind, the authored transform, and shows it at once. See [`NodeMut::teleport`].
            fn teleport<K: $crate::NodeKind<Local = L>, L: $crate::internals::kinds::Interpolate<K>>(
                &mut self,
                to: L,
            ) -> &mut Self;

            $(
                #[doc = concat!($summary, " See [`NodeMut::", stringify!($name), "`].")]
                fn $name(&mut self, $($argument: $type),*) -> &mut Self;
            )*
        }

        impl NodeCommands for bevy_ecs::system::EntityCommands<'_> {
            fn teleport<K: $crate::NodeKind<Local = L>, L: $crate::internals::kinds::Interpolate<K>>(
                &mut self,
                to: L,
            ) -> &mut Self {
                self.queue(move |mut node: bevy_ecs::world::EntityWorldMut| {
                    NodeEdits::teleport::<K, L>(&mut node, to)
                })
            }

            $(
                fn $name(&mut self, $($argument: $type),*) -> &mut Self {
                    $($(let $argument = $argument.$own();)?)*
                    self.queue(move |mut node: bevy_ecs::world::EntityWorldMut| {
                        $($(let $argument = $crate::node_extensions!(borrow $argument $own);)?)*
                        NodeEdits::$name(&mut node, $($argument),*)
                    })
                }
            )*
        }

        /// Reads of poses, and edits of whole subtrees, on `World`. The edits take linear time at any depth.
        pub trait WorldNodes: $crate::internals::Sealed + std::borrow::BorrowMut<bevy_ecs::world::World> {
            /// The reads of [`ReadPoses`]. For another kind of node, use [`WorldPoses::new`].
            fn poses(&self) -> WorldPoses<'_, $kind> {
                WorldPoses::new(self.borrow())
            }

            /// Copies `top` and all below it, and returns the copy of `top`, which is the last child of the
            /// same parent.
            ///
            /// All components that can be cloned are, and those that name an entity of the subtree name its
            /// copy. The copy has the same authored pose, shows the same, and plays on alike.
            fn duplicate_subtree(
                &mut self,
                top: bevy_ecs::entity::Entity,
            ) -> Result<bevy_ecs::entity::Entity, $crate::NodeError> {
                Ok($crate::internals::tree::copy_subtree(self.borrow_mut(), top, None)?[0].1)
            }

            /// Despawns `top` and all below it. `World::despawn` overflows the stack on a deep tree.
            fn despawn_subtree(&mut self, top: bevy_ecs::entity::Entity) -> Result<(), $crate::NodeError> {
                $crate::internals::tree::despawn_subtree(self.borrow_mut(), top)
            }

            /// Makes roots of `entities`. They keep their local transforms.
            fn unlink_all(&mut self, entities: &[bevy_ecs::entity::Entity]) -> Result<(), $crate::NodeError> {
                $crate::internals::tree::unlink_all(self.borrow_mut(), entities)
            }

            $($reads)*
        }

        impl WorldNodes for bevy_ecs::world::World {}
    };
    (borrow $argument:ident to_vec) => {
        $argument.as_slice()
    };
}

use bevy_ecs::prelude::*;

use crate::pose::{DrivenWeights, PoseFrame};
use crate::{
    GlobalTransform, GlobalTransform64, MorphWeights, NodeError, NodeMut, ReadPoses, Transform,
    WorldPoses,
};

node_extensions!(
    Transform,
    Transform,
    GlobalTransform,
    [
        "Takes the shown pose of the entity and of all below it as the authored one."
        bake_pose();
        "Makes these the authored morph weights of the node, whatever clips now show."
        set_weights(weights: MorphWeights);
        "Makes the node follow `target`, and keeps its local transform."
        attach(target: Entity);
        "Makes the node follow `target`, and keeps its pose in the world."
        attach_in_place(target: Entity);
        "Makes the node follow its parent again, and keeps its pose in the world."
        release_in_place();
    ],
    [
        /// The pose of `node` from the world's zero. See [`ReadPoses::absolute_transform`].
        fn absolute_transform(&self, node: Entity) -> Result<GlobalTransform64, NodeError> {
            self.poses().absolute_transform(node)
        }

        /// The [`MorphWeights`] of `node` without what clips do, as [`ReadPoses::authored_transform`]
        /// gives its transform. `None` if it has none.
        fn authored_weights(&self, node: Entity) -> Option<MorphWeights> {
            let world: &World = self.borrow();
            let (weights, driven) = (world.get(node)?, world.get::<DrivenWeights>(node));
            let base = driven.map(|it| it.base(weights, PoseFrame::is_open_in(world)));
            base.or_else(|| Some(MorphWeights::clone(weights)))
        }
    ]
);
