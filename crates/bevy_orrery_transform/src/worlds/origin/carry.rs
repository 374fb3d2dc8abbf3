//! Brings the bridges up to date, for the f32 pass that follows.

use bevy_ecs::change_detection::{ContiguousRef, Tick};
use bevy_ecs::prelude::*;
use bevy_ecs::system::{NonSendMarker, SystemChangeTick, SystemParam};

use super::ladder::Rungs;
use super::riders::{Riders, Stale, Watcher};
use super::{Bridge, Ladder, Rider, Seat};
use crate::tree::Unfiltered;
use crate::worlds::Attachments;
use crate::{Inherit, Shear, Transform64};

type Watched<'w, 's, C> = Query<'w, 's, (Entity, Ref<'static, C>), (With<Transform64>, Unfiltered)>;
type Bridges<'w, 's> = Query<'w, 's, &'static mut Bridge, Unfiltered>;
type Below = (Option<&'static Children>, Option<&'static Attachments>, Has<Bridge>);

/// The parameter of [`carry_riders`].
#[derive(SystemParam)]
pub struct Carrying<'w, 's> {
    riders: Option<ResMut<'w, Riders>>,
    inputs: (Watched<'w, 's, Transform64>, Watched<'w, 's, Shear>, Watched<'w, 's, Inherit>),
    below: Query<'w, 's, Below, Unfiltered>,
    all: Query<'w, 's, Entity, (With<Rider>, Unfiltered)>,
    watchers: Query<'w, 's, (), With<Watcher>>,
    poses: ParamSet<'w, 's, (Rungs<'w, 's>, Bridges<'w, 's>)>,
    seats: Local<'s, Vec<(Entity, Option<Seat>)>>,
    ticks: SystemChangeTick,
    /// As for the pass: waking another thread takes longer than most runs do.
    _in_place: NonSendMarker,
}

/// The system that tells each [`Rider`] where its f64 node is now.
///
/// The plugin runs it before its pass, and around the fixed steps. Add it before each further
/// `propagate::<Transform>` of yours. Its cost follows what has moved.
pub fn carry_riders(mut carrying: Carrying) {
    let Carrying { riders, inputs, below, all, watchers, poses, seats: found, ticks, .. } =
        &mut carrying;
    let Some(riders) = riders else { return };
    // All copies of this system share one record of what is done.
    let (since, now) = (riders.last_changed(), ticks.this_run());
    let Riders { stale, origin, seats, observers } = &mut **riders;
    if !observers.iter().all(|&observer| watchers.contains(observer)) {
        // They were despawned. Until the next new rider brings them back, no seat can be trusted.
        all.iter().for_each(|rider| stale.note_rider(rider));
    }
    note_changes(stale, &inputs.0, since, now);
    note_changes(stale, &inputs.1, since, now);
    note_changes(stale, &inputs.2, since, now);

    let old_origin = std::mem::replace(origin, poses.p0().origin_position());
    if stale.tops.is_empty() && *origin == old_origin {
        return;
    }

    while let Some(top) = stale.tops.pop() {
        let Ok((children, attached, is_rider)) = below.get(top) else { continue };
        children.into_iter().flatten().for_each(|&child| stale.note_change(child));
        attached.into_iter().flat_map(|all| all.iter()).for_each(|node| stale.note_change(node));
        found.extend(is_rider.then_some((top, None)));
    }
    let rungs = poses.p0();
    for (rider, seat) in found.iter_mut() {
        *seat = seats.of(*rider, |entity| {
            stale.note_read(entity);
            rungs.rung(entity)
        });
    }
    seats.clear();

    let (mut bridges, origin) = (poses.p1(), *origin);
    for (rider, seat) in found.drain(..) {
        if let Ok(mut bridge) = bridges.get_mut(rider) {
            bridge.set_if_neq(Bridge { seat, origin });
        }
    }
    if origin != old_origin {
        let riding = bridges.iter_mut().filter(|bridge| bridge.seat.is_some());
        riding.for_each(|mut bridge| bridge.origin = origin);
    }
}

/// Notes the f64 nodes whose `C` changed after `since`.
fn note_changes<C: Component>(stale: &mut Stale, query: &Watched<C>, since: Tick, now: Tick) {
    let is_new = |tick: Tick| tick.is_newer_than(since, now);
    let Ok(tables) = query.contiguous_iter() else {
        // A disabling component in a sparse set rules out whole tables.
        let changed = query.iter().filter(|(_, value)| is_new(value.last_changed()));
        return changed.for_each(|(entity, _)| stale.note_change(entity));
    };
    for (entities, column) in tables {
        let (_, ticks) = ContiguousRef::split(column);
        if ticks.summary_tick_is_changed() != Some(false) {
            let changed = entities.iter().zip(ticks.changed()).filter(|&(_, &tick)| is_new(tick));
            changed.for_each(|(&entity, _)| stale.note_change(entity));
        }
    }
}
