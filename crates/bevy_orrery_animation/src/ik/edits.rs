//! Applies the constraints, each time to the pose as it would be without them.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemParam, SystemState};
use bevy_orrery_transform::internals::Source;
use bevy_orrery_transform::{PosesMut, ReadPoses, Transform};
use glam::{Affine3A, Quat, Vec3};

use super::{Aim, Goal, Reach, solve};
use crate::kept::with_kept;

/// Constraints are ordered by depth down to here. The limit also ends a cycle.
const DEEPEST: usize = 1000;

/// What was done to the rotation of one node.
struct Edit {
    /// As it would be without constraints.
    free: Quat,
    /// As the constraints last left it, and as the last pass saw it unless it is flagged.
    left: Quat,
}

#[derive(Resource, Default)]
struct Edits {
    by_node: EntityHashMap<Edit>,
    /// Whether the nodes hold their free rotations.
    are_undone: bool,
}

#[derive(Clone, Copy)]
enum Constraint {
    Aim(Aim),
    Reach(Reach),
}

#[derive(SystemParam)]
struct Solver<'w, 's> {
    aims: Query<'w, 's, (Entity, &'static Aim)>,
    reaches: Query<'w, 's, (Entity, &'static Reach)>,
    poses: PosesMut<'w, 's>,
    edits: ResMut<'w, Edits>,
    order: Local<'s, Vec<(usize, Entity, Constraint)>>,
}

/// Gives the clips, and the systems that come after them, the pose without constraints.
pub(crate) fn release(world: &mut World) {
    world.init_resource::<Edits>();
    with_kept(world, |state: &mut SystemState<Solver>, world| {
        let Ok(Solver { poses, mut edits, .. }) = state.get_mut(world) else { return };
        let mut bones = Bones { poses, edits: &mut edits };
        // The constraints were not run after the last time.
        if bones.edits.are_undone {
            bones.undo();
            bones.flag();
        }
        bones.undo();
    });
}

/// The rotation that `node` would have without constraints, if one has turned it.
pub fn free_rotation(world: &World, node: Entity) -> Option<Quat> {
    let edits = world.get_resource::<Edits>().filter(|edits| !edits.are_undone)?;
    let edit = edits.by_node.get(&node)?;
    (world.get::<Transform>(node)?.rotation == edit.left).then_some(edit.free)
}

pub(crate) fn constrain(world: &mut World) {
    world.init_resource::<Edits>();
    with_kept(world, |state: &mut SystemState<Solver>, world| {
        state.get_mut(world).into_iter().for_each(solve_all);
    });
}

fn solve_all(Solver { aims, reaches, poses, mut edits, mut order }: Solver) {
    let mut bones = Bones { poses, edits: &mut edits };
    bones.undo();
    // A constraint comes after those that turn a bone above its own.
    let depth =
        |node| std::iter::successors(Some(node), |&it| bones.parent(it)).take(DEEPEST).count();
    order.extend(aims.iter().map(|(node, &it)| (depth(node) + 2, node, Constraint::Aim(it))));
    order.extend(reaches.iter().map(|(node, &it)| (depth(node), node, Constraint::Reach(it))));
    order.sort_unstable_by_key(|&(depth, node, _)| (depth, node));
    for (_, node, constraint) in order.drain(..) {
        match constraint {
            Constraint::Aim(aim) if aim.weight > 0.0 => bones.aim(node, &aim),
            Constraint::Reach(reach) if reach.weight > 0.0 => bones.reach(node, &reach),
            _ => None,
        };
    }
    bones.flag();
}

/// Turns nodes unflagged, so that a pose that comes out as before costs the pass nothing.
struct Bones<'a, 'w, 's> {
    poses: PosesMut<'w, 's>,
    edits: &'a mut Edits,
}

impl Bones<'_, '_, '_> {
    /// Takes back the last turns, but where a system has since set a rotation.
    fn undo(&mut self) {
        let were_undone = std::mem::replace(&mut self.edits.are_undone, true);
        self.edits.by_node.retain(|&node, edit| {
            let Ok(mut transform) = self.poses.transform_mut(node) else { return false };
            if !were_undone && transform.rotation == edit.left {
                transform.bypass_change_detection().rotation = edit.free;
            }
            edit.free = transform.rotation;
            true
        });
    }

    fn flag(&mut self) {
        self.edits.are_undone = false;
        self.edits.by_node.retain(|&node, edit| {
            let Ok(mut transform) = self.poses.transform_mut(node) else { return false };
            if std::mem::replace(&mut edit.left, transform.rotation) != transform.rotation {
                transform.set_changed();
            }
            edit.left != edit.free
        });
    }

    fn aim(&mut self, node: Entity, aim: &Aim) -> Option<()> {
        let goal = self.parent_from_world(node)?.transform_point3(self.point(aim.goal)?);
        let rotation = solve::aim(aim, self.local(node)?, goal);
        self.turn([node], [rotation])
    }

    fn reach(&mut self, tip: Entity, reach: &Reach) -> Option<()> {
        let lower = self.parent(tip)?;
        let upper = self.parent(lower)?;
        let bones = [self.local(upper)?, self.local(lower)?, self.local(tip)?];
        let space = self.parent_from_world(upper)?;
        let point = |goal| Some(space.transform_point3(self.point(goal)?));
        let rotations = solve::reach(reach, bones, point(reach.goal)?, reach.pole.and_then(point));
        self.turn([upper, lower, tip], rotations)
    }

    fn turn<const N: usize>(&mut self, nodes: [Entity; N], rotations: [Quat; N]) -> Option<()> {
        rotations.iter().all(|rotation| rotation.is_finite()).then_some(())?;
        for (node, rotation) in nodes.into_iter().zip(rotations) {
            let mut transform = self.poses.transform_mut(node).ok()?;
            let found =
                std::mem::replace(&mut transform.bypass_change_detection().rotation, rotation);
            self.edits.by_node.entry(node).or_insert(Edit { free: found, left: found });
        }
        Some(())
    }

    fn parent(&self, node: Entity) -> Option<Entity> {
        self.poses.transform_parent(node)?
    }

    fn local(&mut self, node: Entity) -> Option<Transform> {
        self.poses.transform_mut(node).ok().map(|transform| *transform)
    }

    fn parent_from_world(&self, node: Entity) -> Option<Affine3A> {
        let Some(parent) = self.parent(node) else { return Some(Affine3A::IDENTITY) };
        let inverse = self.poses.current_global_transform(parent).ok()?.affine().inverse();
        inverse.is_finite().then_some(inverse)
    }

    fn point(&self, goal: Goal) -> Option<Vec3> {
        let point = match goal {
            Goal::Point(point) => point,
            Goal::Node(node) => self.poses.current_global_transform(node).ok()?.translation(),
        };
        point.is_finite().then_some(point)
    }
}
