//! Puts the methods of [`NodeMut`](super::NodeMut) on Bevy's types.

/// Defines `NodeEdits`, `NodeCommands` and `WorldNodes` for a 3D kind in single precision.
///
/// Traits that were generic over the kind would leave it to be named in each call.
#[doc(hidden)]
#[macro_export]
macro_rules! node_extensions {
    ($kind:ty, $local:ty, $global:ty) => {
        $crate::node_extensions! {
            $kind, $global;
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
            "Remembers the present local transform as the rest pose."
            remember_pose();
            "Returns the node to its rest pose."
            reset_transform();
            "Returns the entity and all below it to their rest poses."
            reset_subtree();
        }
    };
    (
        $kind:ty, $global:ty;
        $($summary:literal $name:ident($($argument:ident: $type:ty $(=> $own:ident)?),*);)*
    ) => {
        /// Checked edits of a node, on `EntityWorldMut`. [`NodeMut`] gives the details of each.
        pub trait NodeEdits<'w>: $crate::internals::Sealed {
            /// The same edits, for another kind of node.
            fn as_kind<K: $crate::NodeKind>(&mut self) -> $crate::NodeMut<'_, 'w, K>;

            /// The node's pose in the world. It equals what the next pass gives.
            fn current_global_transform(&self) -> Result<$global, $crate::NodeError>;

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
            $(
                #[doc = concat!($summary, " See [`NodeMut::", stringify!($name), "`].")]
                fn $name(&mut self, $($argument: $type),*) -> &mut Self;
            )*
        }

        impl NodeCommands for bevy_ecs::system::EntityCommands<'_> {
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

        /// Reads of poses, on `World`.
        pub trait WorldNodes: $crate::internals::Sealed {
            /// The reads of [`ReadPoses`]. For another kind of node, use [`WorldPoses::new`].
            fn poses(&self) -> WorldPoses<'_, $kind>;
        }

        impl WorldNodes for bevy_ecs::world::World {
            fn poses(&self) -> WorldPoses<'_, $kind> {
                WorldPoses::new(self)
            }
        }
    };
    (borrow $argument:ident to_vec) => {
        $argument.as_slice()
    };
}

#[cfg(doc)]
use crate::ReadPoses;
use crate::{GlobalTransform, NodeMut, Transform, WorldPoses};

node_extensions!(Transform, Transform, GlobalTransform);
