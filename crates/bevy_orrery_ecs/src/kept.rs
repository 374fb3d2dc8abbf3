//! State and systems that live in a world from call to call, with no schedule.
//!
//! `World::resource_scope` and `World::run_system_cached` would leave a message of removal at each
//! call, which a bare world never clears.

use bevy_ecs::prelude::*;

/// Empty while the state is in use.
#[derive(Resource)]
struct Kept<T: Send + Sync + 'static>(Option<Box<T>>);

/// Calls `work` with the world's `T`, which is made if there is none.
pub fn with_kept<T: FromWorld + Send + Sync + 'static, R>(
    world: &mut World,
    work: impl FnOnce(&mut T, &mut World) -> R,
) -> R {
    with_made(world, T::from_world, work)
}

/// Runs `system` and applies its commands. It keeps its state for the next call, as a scheduled system
/// does. One whose parameters are not there is skipped.
pub fn run_kept<M>(world: &mut World, system: impl IntoSystem<(), (), M>) {
    let make = |world: &mut World| {
        let mut system = IntoSystem::into_system(system);
        system.initialize(world);
        system
    };
    with_made(world, make, |system, world| _ = system.run((), world));
}

fn with_made<T: Send + Sync + 'static, R>(
    world: &mut World,
    make: impl FnOnce(&mut World) -> T,
    work: impl FnOnce(&mut T, &mut World) -> R,
) -> R {
    let kept = world.get_resource_or_insert_with(|| Kept::<T>(None)).0.take();
    let mut state = kept.unwrap_or_else(|| make(world).into());
    let result = work(&mut state, world);
    world.get_resource_or_insert_with(|| Kept(None)).0 = Some(state);
    result
}
