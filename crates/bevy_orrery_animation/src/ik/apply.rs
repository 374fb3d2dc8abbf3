//! Applies the constraints, each time to the pose as it would be without them.

use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemParam, SystemState};
use bevy_orrery_ecs::{Unfiltered, with_kept};
use bevy_orrery_transform::internals::pose::{Driven, PoseFrame, follow_early};
use bevy_orrery_transform::internals::reads::{Limb, Lineage, leaders};
use bevy_orrery_transform::{Hierarchy, PosesMut, Transform, Walks};
use glam::{DVec3, Quat};
use smallvec::{SmallVec, smallvec};

use super::order::{Needs, Order};
use super::{Aim, AimUp, Goal, InUse, Reach, solve};

#[derive(Clone, Copy)]
enum Constraint {
    Aim(Aim, Option<AimUp>),
    Reach(Reach),
}

#[derive(SystemParam)]
struct Constraints<'w, 's> {
    aims: Query<'w, 's, (Entity, &'static Aim, Option<&'static AimUp>)>,
    reaches: Query<'w, 's, (Entity, &'static Reach)>,
    poses: PosesMut<'w, 's>,
    hierarchy: Hierarchy<'w, 's>,
    families: Query<'w, 's, &'static Children, Unfiltered>,
}

type Bones = Query<'static, 'static, (&'static mut Transform, &'static mut Driven), Unfiltered>;

/// What is kept from frame to frame. Most lists are kept for their memory alone.
struct Solver {
    state: SystemState<ParamSet<'static, 'static, (Constraints<'static, 'static>, Bones)>>,
    constraints: Vec<(Entity, Constraint)>,
    needs: Vec<Needs>,
    order: Order,
    /// The bones that constraints have turned.
    turned: Vec<Entity>,
    /// The bones that were turned back with no flag, each with the rotation that the last pass saw.
    unflagged: Vec<(Entity, Quat)>,
    has_warned: [bool; 2],
}

impl FromWorld for Solver {
    fn from_world(world: &mut World) -> Self {
        Self {
            state: SystemState::new(world),
            constraints: Vec::new(),
            needs: Vec::new(),
            order: Order::default(),
            turned: Vec::new(),
            unflagged: Vec::new(),
            has_warned: [false; 2],
        }
    }
}

/// Gives the clips, and the systems that come after them, the pose without constraints.
pub(crate) fn unconstrain(world: &mut World) {
    if world.contains_resource::<InUse>() {
        with_kept(world, |solver: &mut Solver, world| {
            // The constraints were not run after the last time.
            solver.flag(world);
            solver.unconstrain(world);
        });
    }
}

/// See [`PoseFrame::open`] for the flag.
pub(crate) fn constrain(world: &mut World, ends_at_any_pass: bool) {
    if !world.contains_resource::<InUse>() {
        return;
    }
    let apply = |world: &mut World| {
        PoseFrame::open(world, ends_at_any_pass);
        with_kept(world, |solver: &mut Solver, world| {
            solver.unconstrain(world);
            solver.list(world);
            solver.solve(world);
            solver.flag(world);
        });
        PoseFrame::skip_own_writes(world);
    };
    apply(world);
    // A shift parts the nodes that stay from those that go along, and a goal may be of the other sort.
    if follow_early(world, !ends_at_any_pass) {
        apply(world);
    }
}

impl Solver {
    /// It sets no flag, so that a pose that comes out as before costs the pass nothing.
    fn unconstrain(&mut self, world: &mut World) {
        let Ok(mut params) = self.state.get_mut(world) else { return };
        let mut bones = params.p1();
        for bone in self.turned.drain(..) {
            if let Ok((mut local, mut driven)) = bones.get_mut(bone) {
                self.unflagged.push((bone, local.rotation));
                driven.bypass_change_detection().unconstrain(local.bypass_change_detection());
            }
        }
    }

    fn flag(&mut self, world: &mut World) {
        // Of a bone that is listed twice, the first entry is what the pass saw.
        self.unflagged.sort_by_key(|&(bone, _)| bone);
        self.unflagged.dedup_by_key(|&mut (bone, _)| bone);
        for (bone, seen) in self.unflagged.drain(..) {
            let local = world.get_mut::<Transform>(bone);
            local.filter(|it| it.rotation != seen).into_iter().for_each(|mut it| it.set_changed());
        }
    }

    /// Lists the constraints that have an effect, and gives their bones a record.
    fn list(&mut self, world: &mut World) {
        let Ok(mut params) = self.state.get_mut(world) else { return };
        let Constraints { aims, reaches, poses, .. } = params.p0();
        self.constraints.clear();
        self.needs.clear();
        let aims = aims.iter().filter(|(_, aim, _)| aim.weight > 0.0);
        let aims = aims.map(|(node, &aim, up)| (node, Constraint::Aim(aim, up.copied())));
        let reaches = reaches.iter().filter(|(_, reach)| reach.weight > 0.0);
        for (node, constraint) in aims.chain(reaches.map(|(it, &how)| (it, Constraint::Reach(how))))
        {
            let (count, goals) = match constraint {
                Constraint::Aim(aim, _) => (1, [Some(aim.goal), None]),
                Constraint::Reach(reach) => (3, [Some(reach.goal), reach.pole]),
            };
            match Limb::of(&poses, node, count) {
                Some(limb) => {
                    let goals = goals.into_iter().flatten().filter_map(Goal::node).collect();
                    self.needs.push(Needs {
                        bones: limb.joints.iter().map(|it| it.node).collect(),
                        goals,
                    });
                    self.constraints.push((node, constraint));
                }
                // On a cycle it has no pose, and the pass warns of that.
                None if leaders(&poses, node).next().is_none() => {}
                None if std::mem::replace(&mut self.has_warned[0], true) => {}
                None => log::warn!(
                    "the constraint on {node} does nothing. An Aim needs a Transform. A Reach needs one \
                     on its node and on two nodes above, each of which carries the next"
                ),
            }
        }
        for &bone in self.needs.iter().flat_map(|needs| &needs.bones) {
            if let Some(mut bone) =
                world.get_entity_mut(bone).ok().filter(|it| !it.contains::<Driven>())
            {
                bone.insert(Driven::default());
            }
        }
    }

    fn solve(&mut self, world: &mut World) {
        let Ok(mut params) = self.state.get_mut(world) else { return };
        let Constraints { poses, hierarchy, families, .. } = params.p0();
        let ancestors = |node, each: &mut dyn FnMut(Entity)| {
            leaders(&poses, node).skip(1).for_each(each);
        };
        let rank = |node| {
            let line = hierarchy.ancestors(node).into_iter().flat_map(Iterator::rev).chain([node]);
            let mut siblings: Option<&Children> = None;
            let place = |node: Entity| {
                let place = siblings.and_then(|all| all.iter().position(|it| it == node));
                siblings = families.get(node).ok();
                place.unwrap_or(node.index_u32() as usize)
            };
            line.map(place).collect::<SmallVec<[usize; 32]>>()
        };
        let (sorted, on_cycle) = self.order.sort(&self.needs, ancestors, rank);
        if let Some(at) = on_cycle.filter(|_| !std::mem::replace(&mut self.has_warned[1], true)) {
            log::warn!(
                "the constraint on {} is on a cycle: it moves what another needs, which moves its goal. \
                 It is solved first, and so may miss",
                self.constraints[at].0
            );
        }
        let mut ups = Vec::new();
        for &at in sorted {
            let (node, constraint) = self.constraints[at];
            let base = params.p1().get(node).ok().map(|(local, it)| it.base(local, true).rotation);
            let rotations = rotations(&params.p0().poses, node, constraint, base, &mut ups);
            let rotations = rotations.filter(|all| all.iter().all(|it| it.is_finite()));
            let mut bones = params.p1();
            for (&bone, rotation) in
                self.needs[at].bones.iter().zip(rotations.into_iter().flatten())
            {
                let Ok((mut local, mut driven)) = bones.get_mut(bone) else { continue };
                if !driven.is_constrained() {
                    self.turned.push(bone);
                    self.unflagged.push((bone, local.rotation));
                }
                driven
                    .bypass_change_detection()
                    .constrain(local.bypass_change_detection(), rotation);
            }
        }
        let _ = world.try_insert_batch_if_new(ups);
    }
}

/// The new rotations of the bones of the constraint on `node`, whose base rotation is `base`. Adds to
/// `ups` the axis that it chose for an `Aim` that had none.
fn rotations(
    poses: &PosesMut,
    node: Entity,
    constraint: Constraint,
    base: Option<Quat>,
    ups: &mut Vec<(Entity, AimUp)>,
) -> Option<SmallVec<[Quat; 3]>> {
    let point = |goal| -> Option<DVec3> {
        let point = match goal {
            Goal::Point(point) => point.into(),
            Goal::Node(node) => Lineage::of(poses, Some(node)).ok()?.affine().translation,
        };
        point.is_finite().then_some(point)
    };
    match constraint {
        Constraint::Aim(aim, up) => {
            let limb = Limb::of(poses, node, 1)?;
            let up = up.unwrap_or_else(|| {
                ups.push((node, AimUp(solve::up_axis(&aim, &limb))));
                ups[ups.len() - 1].1
            });
            Some(smallvec![solve::aim(&aim, &limb, (base?, up.0), point(aim.goal)?)?])
        }
        Constraint::Reach(reach) => {
            let (goal, pole) = (point(reach.goal)?, reach.pole.and_then(point));
            solve::reach(&reach, Limb::of(poses, node, 3)?, goal, pole).map(SmallVec::from)
        }
    }
}
