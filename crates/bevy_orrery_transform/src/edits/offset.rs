//! The part of a rider's translation that is kept in double precision.

use bevy_ecs::prelude::*;
use glam::DVec3;

use crate::NodeKind;
use crate::far::Rider;
use crate::interpolation::{Steps, set_steps, steps_of};

/// The longest translation that an edit leaves in f32, which rounds it by less than 0.1 mm.
const NEAR: f64 = 2048.0;

/// What of `translation` belongs in an offset: all, or nothing.
pub(super) fn excess(translation: DVec3) -> DVec3 {
    if translation.abs().max_element() > NEAR { translation } else { DVec3::ZERO }
}

/// Readies a node that can ride for a `translation` that may be too long for f32. Returns what its
/// offset gained.
pub(super) fn take_excess<K: NodeKind>(node: &mut EntityWorldMut, translation: DVec3) -> DVec3 {
    if excess(translation) == DVec3::ZERO {
        return DVec3::ZERO;
    }
    let offset = offset_of::<K>(node).unwrap_or_default();
    let new = excess(offset + translation);
    if let Some((steps, &local)) = steps_of::<K>(node.world(), node.id()).zip(node.get()) {
        let [previous, current, local] =
            [steps.previous, steps.current, local].map(|it| moved::<K>(it, offset - new));
        set_steps(node, Steps::<K> { previous, current }, local);
    }
    Rider::from_offset(new).put_on(node);
    new - offset
}

/// Makes the local transform all that there is to the pose of `node` within its parent.
pub(crate) fn clear_offset<K: NodeKind>(node: &mut EntityWorldMut) {
    if offset_of::<K>(node).is_some() {
        Rider::default().put_on(node);
    }
}

/// The `local` of `node`, with its offset added as well as f32 can.
pub(super) fn with_offset<K: NodeKind>(node: &EntityWorldMut, local: K::Local) -> K::Local {
    offset_of::<K>(node).map_or(local, |offset| moved::<K>(local, offset))
}

/// The rider of `node`, if its offset is only the digits that f32 rounds off the translation of `local`.
pub(super) fn digits_of<K: NodeKind>(node: &EntityWorldMut, local: &K::Local) -> Option<Rider> {
    let (offset, translation) = (offset_of::<K>(node)?, K::widen(local).translation);
    ((translation + offset).as_vec3() == translation.as_vec3())
        .then_some(Rider::from_offset(offset))
}

fn offset_of<K: NodeKind>(node: &EntityWorldMut) -> Option<DVec3> {
    let rider = (K::RIDES && !node.is_despawned()).then(|| node.get::<Rider>())??;
    Some(rider.offset).filter(|&offset| offset != DVec3::ZERO)
}

fn moved<K: NodeKind>(local: K::Local, offset: DVec3) -> K::Local {
    let mut parts = K::widen(&local);
    parts.translation += offset;
    K::narrow(&parts, &local)
}
