//! How a pass computes the pose of a node, for all our own kinds.

use glam::DAffine3;

use super::NodeKind;
use crate::PoseModifiers;
use crate::decomposed::Decomposed;

/// The pose of a node that may have modifiers. Passes and reads both use this, so they agree.
#[inline]
pub(crate) fn global_of<K: NodeKind>(
    parent: Option<&K::Global>,
    local: &K::Local,
    modifiers: &PoseModifiers,
) -> K::Global {
    match parent {
        _ if *modifiers != PoseModifiers::NONE => modified_global::<K>(parent, local, modifiers),
        Some(parent) => K::compose(parent, local),
        None => K::root(local),
    }
}

/// Out of line, so that nodes whose modifiers are neutral do not pay for its stack frame.
#[inline(never)]
fn modified_global<K: NodeKind>(
    parent: Option<&K::Global>,
    local: &K::Local,
    modifiers: &PoseModifiers,
) -> K::Global {
    global_below::<K>(&parent.map_or(DAffine3::IDENTITY, K::widen_global), local, modifiers)
}

/// The pose of a node, worked out in double precision.
#[inline]
pub(crate) fn global_below<K: NodeKind>(
    world_from_parent: &DAffine3,
    local: &K::Local,
    modifiers: &PoseModifiers,
) -> K::Global {
    let inherited = modifiers.inherited(world_from_parent);
    let local = Decomposed { shear: modifiers.shear, ..K::widen(local) };
    K::narrow_global(&inherited.carry(&local.affine()))
}

/// The items of `Propagate` that all our own kinds share.
macro_rules! rule {
    ($global:ty) => {
        type Link = bevy_ecs::hierarchy::ChildOf;
        type Local = Self;
        type Global = $global;

        const STARTS_IN_PLACE: bool = true;

        #[inline]
        fn root(local: &Self) -> $global {
            (*local).into()
        }

        #[inline]
        fn compose(parent: &$global, local: &Self) -> $global {
            parent.mul_transform(*local)
        }

        fn modifiers(set: &mut bevy_orrery_propagate::ModifierSet) {
            $crate::PoseModifiers::register(set);
            set.override_link::<$crate::attach::AttachedTo>();
            if <Self as $crate::kinds::Precisions>::HAS_OTHER {
                set.add::<$crate::far::Bridge<Self>>();
            }
        }

        #[inline]
        fn compose_modified(
            parent: Option<&$global>,
            local: &Self,
            modifiers: bevy_orrery_propagate::Modifiers,
        ) -> $global {
            if <Self as $crate::kinds::Precisions>::HAS_OTHER
                && let Some(bridge) = modifiers.get::<$crate::far::Bridge<Self>>()
                && let Some(global) = bridge.global(local, modifiers)
            {
                return global;
            }
            let modifiers = $crate::PoseModifiers::in_pass(modifiers);
            $crate::kinds::global_of::<Self>(parent, local, &modifiers)
        }
    };
}

pub(super) use rule;
