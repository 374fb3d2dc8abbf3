//! Removals that Bevy records anyway, for components that need cost nothing more.

use bevy_ecs::prelude::*;

/// Hands `each` the entities that lost a `C` since the system last ran. Returns false if Bevy has
/// forgotten some of them by now, as it does after two frames.
pub fn read_removals<C: Component>(
    removed: &mut RemovedComponents<C>,
    each: impl FnMut(Entity),
) -> bool {
    let missed = removed.messages().is_some_and(|all| removed.reader().missed_messages(all) > 0);
    removed.read().for_each(each);
    !missed
}
