//! The rare components that change how a node's pose is made. Only this file lists them all.

mod inherit;
mod shear;

use bevy_ecs::prelude::*;
use bevy_orrery_propagate::{ModifierSet, Modifiers};
use glam::DAffine3;

pub use inherit::Inherit;
pub(crate) use inherit::Inherited;
pub use shear::Shear;

/// All that shapes a node's pose, besides its local transform and its parent.
///
/// It is no component: each field stands for one, and has its neutral value where that is absent.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use bevy_orrery_transform::{Inherit, PoseModifiers, Transform};
/// let mut world = World::new();
/// let label = world.spawn((Transform::IDENTITY, Inherit::NONE)).id();
/// let modifiers = PoseModifiers::of(world.entity(label));
/// let mut copy = world.spawn(Transform::IDENTITY);
/// modifiers.write(&mut copy);
/// assert_eq!(copy.get(), Some(&Inherit::NONE));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PoseModifiers {
    /// How far the node's axes lean.
    pub shear: Shear,
    /// What it takes from its parent.
    pub inherit: Inherit,
}

/// The components behind [`PoseModifiers`], as a query gives them.
pub(crate) type ModifierData<'a> = (Option<&'a Shear>, Option<&'a Inherit>);

impl PoseModifiers {
    /// Those of a plain node.
    pub const NONE: Self = Self { shear: Shear::NONE, inherit: Inherit::ALL };

    /// Those that `node` has.
    pub fn of(node: EntityRef) -> Self {
        Self::from_data((node.get(), node.get()))
    }

    /// Gives them to `node`. A component that would be neutral is removed.
    pub fn write(&self, node: &mut EntityWorldMut) {
        set_modifier(node, self.shear);
        set_modifier(node, self.inherit);
    }

    #[inline]
    pub(crate) fn inherits_all(&self) -> bool {
        self.inherit == Inherit::ALL
    }

    pub(crate) fn register(set: &mut ModifierSet) {
        set.add::<Shear>().add::<Inherit>();
    }

    #[inline]
    pub(crate) fn in_pass(modifiers: Modifiers) -> Self {
        Self::from_data((modifiers.get(), modifiers.get()))
    }

    #[inline]
    pub(crate) fn from_data((shear, inherit): ModifierData) -> Self {
        let (shear, inherit) = (shear.copied(), inherit.copied());
        Self { shear: shear.unwrap_or_default(), inherit: inherit.unwrap_or_default() }
    }

    /// What the node takes from a parent with this pose.
    #[inline(always)]
    pub(crate) fn inherited(&self, world_from_parent: &DAffine3) -> Inherited {
        self.inherit.take_from(world_from_parent)
    }
}

/// Gives `node` this modifier, or takes it away if it is neutral.
pub(crate) fn set_modifier<M>(node: &mut EntityWorldMut, modifier: M)
where
    M: Component<Mutability = bevy_ecs::component::Mutable> + Default + PartialEq,
{
    // An observer of an earlier write may have despawned it.
    if node.is_despawned() {
        return;
    }
    match (modifier == M::default(), node.get_mut::<M>()) {
        (true, None) => {}
        (true, Some(_)) => _ = node.remove::<M>(),
        (false, Some(mut old)) => *old = modifier,
        (false, None) => _ = node.insert(modifier),
    }
}
