//! Reads and edits of present poses, beside what a Bevy game does with `TransformHelper`.

use std::hint::black_box;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemState;
use bevy_orrery::prelude::*;
use bevy_orrery_dropin::prelude::Poses as DropInPoses;
use bevy_transform::components::Transform as BevyTransform;
use bevy_transform::helper::TransformHelper;
use orrery_bench::duel::Ratio::Costs;
use orrery_bench::duel::{ROUNDS, Times, row, timed};

const CALLS: usize = 1000;

/// The ends of chains of `depth` nodes, in a world of our transforms and in one of Bevy's. Their ids are alike.
struct Chains {
    ours: World,
    bevys: World,
    ends: Vec<Entity>,
}

impl Chains {
    fn new(depth: usize) -> Self {
        let (mut ours, mut bevys, mut rng) =
            (World::new(), World::new(), fastrand::Rng::with_seed(1));
        let mut link = |parent: Option<Entity>| {
            let at = Vec3::new(rng.f32(), rng.f32(), rng.f32());
            let turn = Quat::from_scaled_axis(at);
            let mut nodes = [
                ours.spawn(Transform::from_translation(at).with_rotation(turn)),
                bevys.spawn(BevyTransform::from_translation(at).with_rotation(turn)),
            ];
            nodes
                .iter_mut()
                .zip(parent.iter().cycle())
                .for_each(|(node, &up)| _ = node.insert(Parent(up)));
            assert_eq!(nodes[0].id(), nodes[1].id());
            Some(nodes[0].id())
        };
        let ends =
            (0..CALLS).filter_map(|_| (0..depth).fold(None, |parent, _| link(parent))).collect();
        Self { ours, bevys, ends }
    }
}

/// Times a call for each end, with the next end beside it. Returns what the last gave.
fn each(
    ends: &[Entity],
    times: &mut Vec<std::time::Duration>,
    mut call: impl FnMut(Entity, Entity) -> Vec3,
) -> Vec3 {
    timed(times, || ends.windows(2).fold(Vec3::NAN, |_, pair| black_box(call(pair[0], pair[1]))))
}

/// `ours` and `peer` must agree.
fn race(
    name: &str,
    mut ours: impl FnMut(&mut Times) -> Vec3,
    mut peer: impl FnMut(&mut Times) -> Vec3,
) {
    row(name, ROUNDS, Costs(" times", Some(1.0)), |times| {
        let (found, wanted) = (ours(times), peer(times));
        assert!(found.abs_diff_eq(wanted, 1e-3), "{name}: {found} is not {wanted}");
    });
}

pub fn rows() {
    for depth in [3, 20] {
        reads(Chains::new(depth), depth);
        edits(Chains::new(depth), depth);
    }
}

fn reads(Chains { mut ours, mut bevys, ends }: Chains, depth: usize) {
    let mut states = (
        SystemState::<Poses>::new(&mut ours),
        SystemState::<DropInPoses>::new(&mut bevys),
        SystemState::<TransformHelper>::new(&mut bevys),
    );
    let (poses, drop_in) = (states.0.get(&ours).unwrap(), states.1.get(&bevys).unwrap());
    let helper = states.2.get(&bevys).unwrap();
    let global = |node| helper.compute_global_transform(node).unwrap();
    let name = |call: &str| format!("{call}, {depth} deep");

    let peer = |times: &mut Times| {
        each(&ends, &mut times[1], |node, _| black_box(global(node)).translation())
    };
    macro_rules! read {
        ($name:literal, $poses:expr) => {
            let read =
                |node, _| black_box($poses.current_global_transform(node).unwrap()).translation();
            race(&name($name), |times| each(&ends, &mut times[0], read), peer);
        };
    }
    read!("current_global_transform in a system", poses);
    read!("current_global_transform in the drop-in", drop_in);
    read!("current_global_transform on a World", ours.poses());

    let relative = |node, other| {
        black_box(global(other).affine().inverse() * global(node).affine()).translation.into()
    };
    let peer = |times: &mut Times| each(&ends, &mut times[1], relative);
    macro_rules! convert {
        ($name:literal, $poses:expr) => {
            let convert = |node, other| {
                black_box($poses.conversion(node, Space::Own, Space::Of(other)).unwrap())
                    .point(Vec3::ZERO)
            };
            race(&name($name), |times| each(&ends, &mut times[0], convert), peer);
        };
    }
    convert!("conversion in a system", poses);
    convert!("conversion on a World", ours.poses());
}

fn edits(Chains { mut ours, mut bevys, ends }: Chains, depth: usize) {
    type Peer<'w, 's> = (
        ParamSet<'w, 's, (TransformHelper<'w, 's>, Query<'w, 's, &'static mut BevyTransform>)>,
        Query<'w, 's, &'static Parent>,
    );
    let mut state = SystemState::<Peer>::new(&mut bevys);
    let (mut both, parents) = state.get_mut(&mut bevys).unwrap();
    let mut peer = |times: &mut Times| {
        each(&ends, &mut times[1], |node, _| {
            let above = both.p0().compute_global_transform(parents.get(node).unwrap().0).unwrap();
            let translation = above.affine().inverse().transform_point3(Vec3::ONE);
            both.p1().get_mut(node).unwrap().translation = translation;
            translation
        })
    };
    let name = |way: &str| format!("set_global_translation {way}, {depth} deep");
    let outcome = |world: &World| world.get::<Transform>(ends[CALLS - 2]).unwrap().translation;

    let mut state = SystemState::<PosesMut>::new(&mut ours);
    let in_system = |times: &mut Times| {
        let mut poses = state.get_mut(&mut ours).unwrap();
        timed(&mut times[0], || {
            ends.iter()
                .for_each(|&it| poses.node_mut(it).set_global_translation(Vec3::ONE).unwrap())
        });
        outcome(&ours)
    };
    race(&name("in a system"), in_system, &mut peer);
    let on_world = |times: &mut Times| {
        timed(&mut times[0], || {
            ends.iter()
                .for_each(|&it| ours.entity_mut(it).set_global_translation(Vec3::ONE).unwrap())
        });
        outcome(&ours)
    };
    race(&name("on a World"), on_world, &mut peer);
    let by_commands = |times: &mut Times| {
        timed(&mut times[0], || {
            ends.iter()
                .for_each(|&it| _ = ours.commands().entity(it).set_global_translation(Vec3::ONE));
            ours.flush();
        });
        outcome(&ours)
    };
    race(&name("by Commands"), by_commands, &mut peer);
}
