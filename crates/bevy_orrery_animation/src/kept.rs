//! State that lives in a world from step to step.

use bevy_ecs::prelude::*;

/// Empty while the state is in use.
#[derive(Resource)]
struct Kept<T: Send + Sync + 'static>(Option<Box<T>>);

/// Calls `work` with the world's `T`, which is made if there is none.
///
/// `World::resource_scope` would leave a message each time, which a bare world never clears.
pub(crate) fn with_kept<T: FromWorld + Send + Sync + 'static, R>(
    world: &mut World,
    work: impl FnOnce(&mut T, &mut World) -> R,
) -> R {
    let kept = world.get_resource_or_insert_with(|| Kept::<T>(None)).0.take();
    let mut state = kept.unwrap_or_else(|| T::from_world(world).into());
    let result = work(&mut state, world);
    world.get_resource_or_insert_with(|| Kept(None)).0 = Some(state);
    result
}
