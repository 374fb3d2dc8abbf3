//! Clones, by `duplicate_subtree` and by Bevy's linked cloning.

use super::*;

const CLONERS: [fn(&mut World, Entity) -> Entity; 2] = [
    |world, top| world.duplicate_subtree(top).unwrap(),
    |world, top| {
        world.entity_mut(top).clone_and_spawn_with_opt_out(|it| _ = it.linked_cloning(true))
    },
];

#[test]
fn a_clone_names_its_own_child_in_any_order_of_registering() {
    for (clone, are_links_first) in CLONERS.into_iter().flat_map(|it| [(it, true), (it, false)]) {
        let mut world = World::new();
        if are_links_first {
            world.register_component::<Children>();
        } else {
            world.register_bundle::<(Skin, Aim, DeformedBy)>();
        }
        let top = world.spawn(Transform::IDENTITY).id();
        let child = bone(&mut world, "child", top, Vec3::X);
        let skin = Skin::new(vec![child], [Affine3A::IDENTITY]).unwrap();
        world.entity_mut(top).insert((skin, Aim::new(Vec3::Z, child), DeformedBy(child)));
        let copy = clone(&mut world, top);
        let (own, copy) = (named(&world, copy, "child"), world.entity(copy));
        assert_ne!(own, child);
        assert_eq!(copy.get::<Skin>().unwrap().joints(), [own]);
        assert_eq!(
            (copy.get::<Aim>().unwrap().goal, copy.get()),
            (own.into(), Some(&DeformedBy(own)))
        );
    }
}

#[test]
fn a_clone_plays_on_with_a_namesake_that_was_reparented() {
    for clone in CLONERS {
        let mut world = World::new();
        let wave = [slide("L/Hand", Vec3::ZERO, Vec3::X), slide("R/Hand", Vec3::ZERO, Vec3::Y)];
        let rig = world.spawn((Transform::IDENTITY, playing("wave", wave))).id();
        let [left, right, pocket] =
            ["L", "R", "Pocket"].map(|it| bone(&mut world, it, rig, Vec3::ZERO));
        let [hand, _] = [left, right].map(|arm| bone(&mut world, "Hand", arm, Vec3::ZERO));
        frame(&mut world, 0.2);
        world.entity_mut(hand).insert(Parent(pocket));
        frame(&mut world, 0.2);
        let copy = clone(&mut world, rig);
        frame(&mut world, 0.2);
        for top in [rig, copy] {
            assert_near(
                place(&world, world.find_by_names(top, ["Pocket", "Hand"]).unwrap()),
                Vec3::X * 0.6,
            );
        }
    }
}

#[test]
fn a_clone_of_a_turned_bone_returns_to_the_authored_pose() {
    for clone in CLONERS {
        let mut world = World::new();
        let head = world.spawn((Transform::IDENTITY, Aim::new(Vec3::Z, Vec3::X))).id();
        frame(&mut world, 0.1);
        let copy = clone(&mut world, head);
        world.entity_mut(copy).remove::<Aim>();
        frame(&mut world, 0.1);
        assert_near(shown(&world, head).back(), Vec3::X);
        assert_eq!(world.get(copy), Some(&Transform::IDENTITY));
    }
}
