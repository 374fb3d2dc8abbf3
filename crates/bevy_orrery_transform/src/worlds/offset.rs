//! The part of a rider's translation that is kept in double precision.

use bevy_ecs::prelude::*;
use glam::DVec3;

use super::Rider;
use super::interpolation::{Steps, rebase, steps_of};
use super::origin::{Ladder, Seats, set_rider};
use crate::NodeKind;

/// The longest translation that a rider keeps in f32, which rounds it by less than 0.1 mm.
const NEAR: f64 = 2048.0;

/// What of `translation` belongs in an offset: all, or nothing.
pub(super) fn excess(translation: DVec3) -> DVec3 {
    if translation.abs().max_element() > NEAR { translation } else { DVec3::ZERO }
}

/// Makes `node` a rider with this offset, where it is in the hierarchy now.
pub(super) fn reseat(node: &mut EntityWorldMut, offset: DVec3) {
    let world = node.world();
    let seat = world.rung(node.id()).and_then(|own| {
        Seats::default().below(own.double.parent, &own, |entity| world.rung(entity))
    });
    set_rider(node, Rider { offset }, seat.map(|seat| seat.moved(offset)));
}

/// Readies a rider for a `translation` that may be too long for f32. Returns what its offset gained.
pub(crate) fn take_excess<K: NodeKind>(node: &mut EntityWorldMut, translation: DVec3) -> DVec3 {
    let Some(&Rider { offset }) = node.get().filter(|_| excess(translation) != DVec3::ZERO) else {
        return DVec3::ZERO;
    };
    let new = excess(offset + translation);
    if let Some((steps, &local)) = steps_of(node.world(), node.id()).zip(node.get::<K::Local>()) {
        let [previous, current, local] =
            [steps.previous, steps.current, local].map(|it| moved::<K>(it, offset - new));
        rebase(node, Steps { previous, current }, local);
    }
    reseat(node, new);
    new - offset
}

/// Makes the local transform all that there is to the pose of `node` within its parent.
pub(crate) fn clear_offset<K: NodeKind>(node: &mut EntityWorldMut) {
    if offset_of::<K>(node).is_some() {
        reseat(node, DVec3::ZERO);
    }
}

/// The `local` of `node`, with its offset added as well as f32 can.
pub(crate) fn with_offset<K: NodeKind>(node: &EntityWorldMut, local: K::Local) -> K::Local {
    offset_of::<K>(node).map_or(local, |offset| moved::<K>(local, offset))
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
