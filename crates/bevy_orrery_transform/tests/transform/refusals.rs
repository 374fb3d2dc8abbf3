//! Edits that cannot be made say why, and change nothing.

use bevy_ecs::error::{BevyError, ErrorContext, FallbackErrorHandler};
use bevy_ecs::prelude::*;
use bevy_orrery_transform::prelude::*;

use crate::*;

fn snapshot(world: &mut World) -> String {
    let mut all = world
        .query::<(Option<Ref<Transform>>, Option<&Parent>, Option<&Children>, Option<&Shear>)>();
    let rows =
        all.iter(world).map(|(local, a, b, c)| (local.map(|l| (*l, l.last_changed())), a, b, c));
    format!("{:?}", rows.collect::<Vec<_>>())
}

#[test]
fn each_refusal_names_its_cause_and_changes_nothing() {
    let mut world = World::new();
    let [top, node, below] = chain(&mut world, [1, 2, 3].map(any_transform));
    let [flat, on_flat] = chain(&mut world, [scaled(1.0, 0.0, 1.0), at(1.0, 0.0, 0.0)]);
    let [looped, loop_end] = chain(&mut world, [Transform::IDENTITY; 2]);
    world.entity_mut(looped).insert(Parent(loop_end));
    let [folder, gone] = [(); 2].map(|()| world.spawn_empty().id());
    world.despawn(gone);
    world.clear_trackers();
    let before = snapshot(&mut world);

    macro_rules! refused {
        ($($entity:ident . $method:ident $arguments:tt => $error:pat $(if $guard:expr)?,)*) => {$(
            let result = world.entity_mut($entity).$method $arguments;
            assert!(matches!(result, Err($error) $(if $guard)?), "{}: {result:?}", stringify!($method));
            assert_eq!(snapshot(&mut world), before);
        )*};
    }
    use NodeError::*;
    refused! {
        node.reparent_in_place(node) => WouldCycle { .. },
        top.reparent_in_place(below) => WouldCycle { node, parent } if (node, parent) == (top, below),
        node.reparent_in_place(gone) => Missing(entity) if entity == gone,
        node.reparent_in_place(flat) => NotInvertible(entity) if entity == flat,
        node.reparent_in_place(looped) => Cycle(_),
        looped.detach_in_place() => Cycle(_),
        looped.current_global_transform() => Cycle(_),
        folder.translate(Vec3::X, Space::World) => NotANode(entity) if entity == folder,
        on_flat.set_global_transform(GlobalTransform::IDENTITY) => NotInvertible(_),
        node.translate(Vec3::X, Space::Of(gone)) => Missing(_),
        node.translate(Vec3::NAN, Space::Own) => NotFinite(_),
        node.rotate(Quat::from_array([0.0; 4]), Space::World) => NotFinite(_),
        node.look_at(Vec3::INFINITY, Vec3::Y) => NotFinite(_),
        node.place(at(f32::NAN, 0.0, 0.0)) => NotFinite(_),
        node.adopt_in_place(&[on_flat, top]) => WouldCycle { .. },
        node.adopt_in_place(&[on_flat, gone]) => Missing(_),
    }
}

#[test]
fn a_refused_command_goes_to_the_error_handler() {
    thread_local!(static SEEN: std::cell::RefCell<String> = const { std::cell::RefCell::new(String::new()) });
    let mut world = World::new();
    world.insert_resource(FallbackErrorHandler(|error: BevyError, _: ErrorContext| {
        SEEN.set(error.to_string())
    }));
    let [top, node] = chain(&mut world, [Transform::IDENTITY; 2]);
    world.commands().entity(top).reparent_in_place(node);
    world.flush();
    assert!(SEEN.take().contains(&format!("{top} cannot follow {node}")));
}
