//! What a scene means, by plain recursion over the world's components.

use bevy_orrery_scene::SharedRoot;

use super::*;

/// One occurrence that is not hidden.
#[derive(Clone)]
pub struct Shown {
    pub path: NodePath,
    pub pose: Affine3A,
    /// Takes the unit ball to its own, if that is finite.
    pub ball: Option<Affine3A>,
    /// The corners of its triangle in the world, if it has one and that is finite.
    pub triangle: Option<[Vec3; 3]>,
    /// Each level of detail that it is in.
    levels: Vec<Level>,
    pub light: Option<Light>,
    pub strokes: Option<Strokes>,
    pub material: Material,
    /// False if it, or a use on the way, lacks a component that the passes write.
    pub is_indexed: bool,
    pub is_use: bool,
}

#[derive(Clone)]
struct Level {
    lod: Lod,
    /// That of the LOD node, if the index knows it.
    pose: Option<Affine3A>,
    position: usize,
    count: usize,
}

impl Shown {
    pub fn is_chosen(&self, view: Option<&View>) -> bool {
        self.levels.iter().all(|Level { lod, pose, position, count }| {
            let level = view.zip(*pose).map_or(0, |(view, pose)| {
                let eye = view.transform();
                let distance = pose.transform_point3(lod.center()).distance(eye.translation);
                let scale = (0..3).map(|axis| pose.matrix3.col(axis).length()).fold(0.0, f32::max);
                let pixel = view.pixel_size_at(eye.translation + eye.forward() * distance);
                let is_passed = |limit: &&f32| match lod.diameter() {
                    Some(diameter) => diameter * scale / pixel < **limit && pose.is_finite(),
                    None => distance >= **limit,
                };
                lod.limits().iter().filter(is_passed).count()
            });
            level.min(count - 1) == *position
        })
    }

    /// A point of its shape, if it has one.
    pub fn inner_point(&self) -> Option<Vec3> {
        let in_ball = self.ball.map(|ball| ball.transform_point3(Vec3::splat(0.3)));
        in_ball.or(self.triangle.map(|[a, b, c]| (a + b + c) / 3.0))
    }

    pub fn is_masked_out(&self) -> bool {
        self.material.alpha_mode != AlphaMode::Opaque
    }
}

fn parent(world: &World, node: Entity) -> Option<Entity> {
    world.get(node).map(Parent::parent)
}

/// The entity whose pose a node follows.
pub fn leader(world: &World, node: Entity) -> Option<Entity> {
    world.get(node).map(AttachedTo::target).or(parent(world, node))
}

fn is_shared(world: &World, node: Entity) -> bool {
    world.get::<SharedRoot>(node).is_some()
}

fn used(world: &World, node: Entity) -> Option<Entity> {
    world.get(node).map(Use::root).filter(|&root| is_shared(world, root))
}

fn children(world: &World, node: Entity) -> impl Iterator<Item = Entity> {
    let all = world.get::<Children>(node).into_iter().flatten().copied();
    all.filter(|&child| !is_shared(world, child))
}

/// Within its own subtree.
pub fn pose(world: &World, node: Entity) -> Affine3A {
    let shear = world.get::<Shear>(node).copied().unwrap_or_default();
    let local =
        world.get(node).map(|local| bevy_orrery_transform::compose(local, shear).as_affine3a());
    leader(world, node).map_or(Affine3A::IDENTITY, |leader| pose(world, leader))
        * local.unwrap_or_default()
}

fn is_hidden(world: &World, node: Entity) -> bool {
    let is_off = |(parent, position, _)| match world.get(parent) {
        Some(&Switch::Child(shown)) => shown != position,
        switch => switch == Some(&Switch::None),
    };
    world.get(node) == Some(&Visibility::Hidden)
        || placing(world, node)
            .is_some_and(|placing| is_off(placing) || is_hidden(world, placing.0))
}

/// The parent that a node is shown below, its position there, and the number of children.
fn placing(world: &World, node: Entity) -> Option<(Entity, usize, usize)> {
    let parent = parent(world, node).filter(|_| !is_shared(world, node))?;
    let siblings = world.get::<Children>(parent).unwrap();
    Some((parent, siblings.iter().position(|it| it == node).unwrap(), siblings.len()))
}

fn levels(world: &World, path: &NodePath) -> Vec<Level> {
    let (mut levels, mut frame) = (Vec::new(), Affine3A::IDENTITY);
    for step in path.uses().iter().copied().chain([path.node()]) {
        // An LOD node that is left out of the index cannot tell which level it is in.
        let knows = |node| {
            world.get::<Lod>(node).is_none() || world.get::<InheritedVisibility>(node).is_some()
        };
        let placings = std::iter::successors(placing(world, step), |&(node, ..)| {
            placing(world, node).filter(|_| knows(node))
        });
        levels.extend(placings.filter_map(|(node, position, count)| {
            let pose = is_indexed(world, node).then(|| frame * pose(world, node));
            Some(Level { lod: world.get::<Lod>(node)?.clone(), pose, position, count })
        }));
        frame *= pose(world, step);
    }
    levels
}

fn is_indexed(world: &World, node: Entity) -> bool {
    let node = world.entity(node);
    node.contains::<InheritedVisibility>()
        && (node.contains::<GlobalTransform>() || !node.contains::<Transform>())
}

fn radius(world: &World, node: Entity) -> Option<f32> {
    let Shape::Sphere { radius } = *world.get(node)? else { return None };
    radius.is_finite().then_some(radius)
}

pub fn roots(world: &World, nodes: &[Entity]) -> Vec<Entity> {
    let is_root = |&&node: &&Entity| parent(world, node).is_none() && !is_shared(world, node);
    nodes.iter().filter(is_root).copied().collect()
}

/// Whether `node` is at or below `top`, through uses too.
pub fn shows(world: &World, top: Entity, node: Entity) -> bool {
    let (mut found, mut next) = (vec![top], 0);
    while let Some(&entity) = found.get(next) {
        let new: Vec<_> = children(world, entity)
            .chain(used(world, entity))
            .filter(|it| !found.contains(it))
            .collect();
        found.extend(new);
        next += 1;
    }
    found.contains(&node)
}

/// Adds the occurrences at and below `path`. Fails if uses nest so deeply that they may be endless.
pub fn walk(world: &World, path: &NodePath, found: &mut Vec<Shown>) -> Option<()> {
    let (node, steps) = (path.node(), || path.uses().iter().copied().chain([path.node()]));
    if path.uses().len() > 6 {
        return None;
    }
    if !steps().any(|step| is_hidden(world, step)) {
        let frame = path.uses().iter().fold(Affine3A::IDENTITY, |all, &it| all * pose(world, it));
        let pose = frame * pose(world, node);
        let triangle =
            Bent::of(world, node).map(|it| it.corners.map(|it| frame.transform_point3(it)));
        let ball =
            radius(world, node).map(|radius| pose * Affine3A::from_scale(Vec3::splat(radius)));
        let is_bare = |it: &EntityRef| !(it.contains::<Shape>() || it.contains::<Strokes>());
        let mut bare_uses = path.uses().iter().map(|&user| world.entity(user)).filter(is_bare);
        let look = bare_uses.find(|it| it.contains::<Material>());
        let look = look.unwrap_or(world.entity(node));
        found.push(Shown {
            path: path.clone(),
            pose,
            ball: ball.filter(Affine3A::is_finite),
            triangle: triangle.filter(|corners| corners.iter().all(|it| it.is_finite())),
            levels: levels(world, path),
            light: world.get(node).copied().filter(|_| pose.is_finite()),
            strokes: world.get(node).cloned().filter(|_| pose.is_finite()),
            material: look.get().cloned().unwrap_or_default(),
            is_use: used(world, node).is_some(),
            is_indexed: steps().all(|step| is_indexed(world, step)),
        });
    }
    let children = children(world, node).map(|child| NodePath::new(path.uses(), child));
    let mut below = used(world, node).map(|root| path.join(root)).into_iter().chain(children);
    below.try_for_each(|path| walk(world, &path, found))
}

pub fn union(boxes: impl IntoIterator<Item = Option<Aabb>>) -> Option<Aabb> {
    boxes.into_iter().flatten().reduce(Aabb::union)
}

pub fn box_after(bounds: Option<Aabb>, matrix: Affine3A) -> Option<Aabb> {
    let Aabb { min, max } = bounds.filter(|_| matrix.is_finite())?;
    let corner = |n: u8| Vec3::select([1, 2, 4].map(|bit| n & bit == 0).into(), min, max);
    Aabb::around((0..8).map(|n| matrix.transform_point3(corner(n))))
}

/// The box that the index should have for `node` and all below it, within its own subtree.
pub fn cached_box(world: &World, node: Entity) -> Option<Aabb> {
    let ball = radius(world, node)
        .map(|radius| Aabb { min: Vec3::splat(-radius), max: Vec3::splat(radius) });
    let is_shown = is_indexed(world, node) && !is_hidden(world, node);
    let own = is_shown.then(|| {
        let bent = Bent::of(world, node).map(|it| it.boxes).unwrap_or_default();
        let used = used(world, node).and_then(|root| cached_box(world, root));
        union([
            box_after(
                union([ball, used, bent[0], world.get(node).map(Strokes::bounds)]),
                pose(world, node),
            ),
            bent[1],
        ])
    });
    union(children(world, node).map(|child| cached_box(world, child)).chain(own))
}

pub fn least_box(shown: &[Shown]) -> Option<Aabb> {
    let balls = shown.iter().filter_map(|it| it.ball).flat_map(|ball| {
        let half = Vec3::from_array([0, 1, 2].map(|axis| ball.matrix3.row(axis).length()));
        [-half, half].map(|corner| corner + Vec3::from(ball.translation))
    });
    let ends = shown.iter().flat_map(|it| {
        let ends = it.strokes.iter().flat_map(Strokes::positions);
        ends.map(|&end| it.pose.transform_point3(end))
    });
    Aabb::around(balls.chain(ends).chain(shown.iter().filter_map(|it| it.triangle).flatten()))
}

/// How far a ray passes from a ball's middle, in radii, and its distances to the front and the back.
pub fn meet(ray: Ray, ball: Affine3A) -> (f64, [f64; 2]) {
    let inverse = ball.as_daffine3().inverse();
    let origin = inverse.transform_point3(ray.origin.into());
    let step = inverse.transform_vector3(ray.direction.into());
    let nearest = -origin.dot(step) / step.length_squared();
    let gap = (origin + step * nearest).length();
    let half_chord = (1.0 - gap * gap).sqrt() / step.length();
    (gap, [nearest - half_chord, nearest + half_chord])
}
