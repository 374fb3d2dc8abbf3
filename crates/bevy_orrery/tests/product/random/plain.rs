//! Poses and occurrences, by plain recursion in double precision.

use bevy_orrery::glam::DMat3;
use bevy_orrery::scene::SharedRoot;

use super::*;

/// What a node hands down.
#[derive(Clone, Copy)]
pub struct Pose {
    product: DAffine3,
    /// Whether it counts from the world's zero. `None` if no entity so far is a node.
    stays: Option<bool>,
    is_shared: bool,
    /// The largest number on the way, which sets the size of rounding errors.
    pub size: f64,
    /// How much the axes would have grown had nothing cancelled. Their rounding errors have.
    growth: f64,
}

pub fn leader(world: &World, node: Entity) -> Option<Entity> {
    let target = world.get(node).map(AttachedTo::target);
    target.or(world.get(node).map(Parent::parent)).filter(|&it| world.get_entity(it).is_ok())
}

/// `node`, and all whose poses it follows.
pub fn leaders(world: &World, node: Entity) -> impl Iterator<Item = Entity> {
    std::iter::successors(Some(node), |&it| leader(world, it))
}

fn handed_down(world: &World, node: Entity) -> Pose {
    let none =
        Pose { product: DAffine3::IDENTITY, stays: None, is_shared: false, size: 1.0, growth: 1.0 };
    let (mut pose, node) =
        (leader(world, node).map_or(none, |it| handed_down(world, it)), world.entity(node));
    pose.is_shared |= node.contains::<SharedRoot>();
    let double = node.get::<Transform64>().copied();
    let Some(local) = double.or(node.get::<Transform>().map(|&it| it.into())) else { return pose };
    let rider = node.get::<Rider>().filter(|_| !pose.is_shared && double.is_none());
    let at = pose
        .product
        .transform_point3(local.translation + rider.map_or(DVec3::ZERO, |it| it.offset));
    // The edits insert just one kind of `Inherit`.
    let above = if node.contains::<Inherit>() { DMat3::IDENTITY } else { pose.product.matrix3 };
    let shear = node.get::<Shear>().copied().unwrap_or_default().matrix();
    let axes = above * DMat3::from_quat(local.rotation) * shear * DMat3::from_diagonal(local.scale);
    pose.product = DAffine3::from_mat3_translation(axes, at);
    pose.stays = Some(double.is_some() || pose.stays.unwrap_or(rider.is_some()));
    pose.growth *= local.scale.abs().max_element();
    pose.size = pose
        .product
        .to_cols_array()
        .into_iter()
        .fold(pose.size.max(pose.growth), |size, it| it.abs().max(size));
    pose
}

/// The pose of `node` from the origin, and the size of its numbers.
pub fn pose(world: &World, node: Entity) -> (DAffine3, f64) {
    let Pose { mut product, stays, is_shared, size, .. } = handed_down(world, node);
    let origin = world.get_resource().map_or(DVec3::ZERO, Origin::position);
    if stays == Some(true) && !is_shared {
        product.translation -= origin;
    }
    (product, size.max(origin.length()))
}

/// The pose that a `GlobalTransform64` has.
pub fn pose_64(world: &World, node: Entity) -> (DAffine3, f64) {
    let Pose { product, size, .. } = handed_down(world, node);
    (product, size)
}

pub fn sampled_visibility(world: &World, node: Entity) -> Option<bool> {
    world.get::<bevy_orrery_transform::internals::pose::SampledVisibility>(node)?.0
}

/// A shape that is shown.
pub struct Shown {
    pub path: NodePath,
    pub pose: DAffine3,
    pub size: f64,
}

/// Adds the shapes at and below `node` that are shown through these `uses`.
pub fn walk(world: &World, node: Entity, uses: &[Entity], found: &mut Vec<Shown>) {
    let entity = world.entity(node);
    if !sampled_visibility(world, node).unwrap_or(entity.get() != Some(&Visibility::Hidden)) {
        return;
    }
    let steps = [uses, &[node]].concat();
    if entity.contains::<Shape>() {
        let poses = steps.iter().map(|&it| pose(world, it));
        let (pose, size) =
            poses.fold((DAffine3::IDENTITY, 0.0), |above, it| (above.0 * it.0, above.1 + it.1));
        found.push(Shown { path: NodePath::new(uses, node), pose, size });
    }
    if let Some(root) = entity.get().map(Use::root).filter(|&it| world.get_entity(it).is_ok()) {
        walk(world, root, &steps, found);
    }
    for (position, child) in entity.get::<Children>().into_iter().flatten().enumerate() {
        let is_on = match entity.get() {
            Some(Switch::None) => false,
            Some(&Switch::Child(chosen)) => chosen == position,
            _ => true,
        };
        if is_on && world.get::<SharedRoot>(*child).is_none() {
            walk(world, *child, uses, found);
        }
    }
}

#[track_caller]
pub fn assert_alike(found: DAffine3, (wanted, size): (DAffine3, f64)) {
    assert!(found.abs_diff_eq(wanted, 1e-4 * size), "{found} is not {wanted}");
}

/// A fade from a mirrored scale passes through zero, and what is that flat has no direction and is not hit.
pub fn is_plump(pose: &DAffine3) -> bool {
    [pose.matrix3, pose.matrix3.inverse()]
        .iter()
        .flat_map(DMat3::to_cols_array)
        .all(|it| it.abs() < 20.0)
}
