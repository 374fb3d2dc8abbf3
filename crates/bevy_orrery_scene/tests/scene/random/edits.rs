//! Every edit that a program can make to a scene.

use bevy_ecs::entity_disabling::Disabled;
use bevy_orrery_scene::SharedRoot;

use super::*;

pub struct Editor {
    pub nodes: Vec<Entity>,
    pub shared: Vec<Shared>,
    pub rng: Rng,
}

impl Editor {
    /// Small balls, some alone and some in families.
    pub fn crowd(&mut self, world: &mut World, count: usize) {
        while self.nodes.len() < count {
            let place = any_transform(&mut self.rng).with_scale(Vec3::splat(0.05));
            let head = world.spawn((BALL, place)).id();
            let members = 0..self.rng.choice([0, 0, 0, 2, 5, 20]).unwrap();
            let member = |_| world.spawn((BALL, any_transform(&mut self.rng), Parent(head))).id();
            self.nodes.extend(members.map(member).chain([head]));
        }
    }

    /// Fills the cache of subtrees, which must not outlive the edits around it.
    pub fn read(&mut self, world: &World) {
        for &node in self.rng.choose_multiple(&self.nodes, 3) {
            let found = world.resource::<SceneIndex>().bounds_of(world, node, None);
            assert_eq!(found.is_ok(), world.get_entity(node).is_ok());
        }
    }

    /// Returns whether there were any.
    pub fn forget_despawned(&mut self, world: &World) -> bool {
        self.nodes.extract_if(.., |&mut node| world.get_entity(node).is_err()).count() > 0
    }

    pub fn edit(&mut self, world: &mut World) {
        self.forget_despawned(world);
        let Some(&node) = self.rng.choice(&self.nodes) else { return self.spawn(world, None) };
        match self.rng.u8(..30) {
            0 => self.spawn(world, None),
            1..6 => self.spawn(world, Some(node)),
            6..9 => self.relink(world, node),
            9..12 => self.share(world, node),
            12..17 => self.insert(&mut world.entity_mut(node)),
            17..22 => self.deform(world, node),
            22..25 => self.choose(world, node),
            25..27 => self.attach(world, node),
            _ => self.remove(world.entity_mut(node)),
        }
        self.break_cycles(world);
    }

    fn ball(&mut self) -> Shape {
        Shape::Sphere { radius: 0.5 + self.rng.f32() }
    }

    fn light(&mut self) -> Light {
        Light::new(LightKind::Point, self.rng.f32())
    }

    fn strokes(&mut self) -> Strokes {
        let ends = vec![Vec3::ZERO, Vec3::X * self.rng.f32()];
        Strokes::new(StrokeKind::Lines, ends, vec![0, 1], Default::default()).unwrap()
    }

    /// Plain, metal, or masked so that nothing is left.
    fn change(&mut self, material: &mut Material) {
        material.metallic = self.rng.f32().round();
        let mask = (self.rng.u8(..4) == 0).then_some(AlphaMode::Mask { cutoff: 2.0 });
        material.alpha_mode = mask.unwrap_or_default();
    }

    fn spawn(&mut self, world: &mut World, parent: Option<Entity>) {
        let (mut node, local) = (world.spawn_empty(), any_transform(&mut self.rng));
        match (self.rng.u8(..10), self.rng.choice(&self.shared)) {
            (0, _) => &mut node,
            (1, _) => node.insert(local),
            (2, _) => node.insert((local, self.light())),
            (3 | 4, Some(shared)) => node.insert((local, Use::new(shared))),
            (5, _) => node.insert((local, self.strokes())),
            _ => node.insert((local, self.ball())),
        };
        parent.into_iter().for_each(|parent| _ = node.insert(Parent(parent)));
        self.nodes.push(node.id());
    }

    fn relink(&mut self, world: &mut World, node: Entity) {
        let other = *self.rng.choice(&self.nodes).unwrap();
        let closes_cycle = world.ancestors(other).unwrap().any(|above| above == node);
        match self.rng.u8(..10) {
            0 | 1 => _ = world.entity_mut(node).remove::<Parent>(),
            2 => _ = world.entity_mut(node).reparent_in_place(other),
            3 => {
                world.despawn(node);
                // Bevy hands out a freed index again only once many have been freed.
                let many: Vec<_> = (0..130).map(|_| world.spawn_empty().id()).collect();
                many.into_iter().for_each(|entity| _ = world.despawn(entity));
                let mut spare = Vec::new();
                while spare.len() < 400
                    && spare.last().is_none_or(|it: &Entity| it.index() != node.index())
                {
                    spare.push(world.spawn_empty().id());
                }
                let heir = spare.pop().unwrap();
                spare.into_iter().for_each(|entity| _ = world.despawn(entity));
                self.insert(&mut world.entity_mut(heir));
                self.nodes.push(heir);
            }
            _ if node == other => {}
            _ if !closes_cycle => _ = world.entity_mut(node).insert(Parent(other)),
            _ if world.contains_resource::<SceneIndex>() => {
                world.entity_mut(node).insert(Parent(other));
                update_scene(world);
                world.get_entity_mut(node).into_iter().for_each(|mut it| _ = it.remove::<Parent>());
            }
            _ => {}
        }
    }

    fn share(&mut self, world: &mut World, node: Entity) {
        match (self.rng.u8(..12), self.rng.choice(&self.shared)) {
            (0 | 1, _) | (_, None) => match world.share(node) {
                Err(SceneError::Node(NodeError::CrossesSharedSubtree { node, .. })) => {
                    assert!(world.get::<AttachedTo>(node).is_some())
                }
                shared => self.shared.push(shared.unwrap()),
            },
            (2, _) => _ = self.shared.swap_remove(self.rng.usize(..self.shared.len())),
            (3, Some(shared)) => {
                let root = world.get_entity_mut(shared.root());
                root.into_iter().for_each(|mut root| _ = root.remove::<SharedRoot>());
            }
            (4 | 5, _) => {
                let user = self.nodes.iter().copied().find(|&it| world.get::<Use>(it).is_some());
                let copy = world.unshare(user.unwrap_or(node));
                self.nodes.extend(copy.into_iter().flat_map(|top| world.depth_first(top).unwrap()));
            }
            (6..9, Some(shared)) => _ = world.entity_mut(node).insert(Use::new(shared)),
            (_, Some(shared)) => {
                let is_shared = world.get::<SharedRoot>(shared.root()).is_some();
                let closes_cycle = is_shared && plain::shows(world, shared.root(), node);
                let outcome = world.set_use(node, shared);
                assert!(!is_shared || closes_cycle == (outcome == Err(SceneError::UseCycle(node))));
            }
        }
    }

    fn insert(&mut self, node: &mut EntityWorldMut) {
        let (local, material) =
            (any_transform(&mut self.rng), Material::rgb(self.rng.f32().round(), 0.0, 0.0));
        fn write<C: Component<Mutability = bevy_ecs::component::Mutable>>(
            node: &mut EntityWorldMut,
            new: C,
        ) {
            match node.get_mut() {
                Some(mut old) => *old = new,
                None => _ = node.insert(new),
            }
        }
        match self.rng.u8(..28) {
            0 | 1 => write(node, self.ball()),
            2 => _ = node.insert(self.ball()),
            3 | 4 => write(node, self.light()),
            5..8 => write(node, material),
            8 | 9 => write(node, Visibility::Hidden),
            10 | 11 => _ = node.insert(Visibility::Inherited),
            12 => _ = node.insert(Disabled),
            13 => _ = node.insert(Hidden),
            14 => _ = node.insert(Transform::IDENTITY),
            15 if self.rng.bool() => write(node, at(f32::NAN, 0.0, 0.0)),
            15 => write(node, Shape::Sphere { radius: f32::INFINITY }),
            16 => write(node, self.strokes()),
            17..20 => self.change(&mut node.entry().or_default().into_mut()),
            _ => write(node, local),
        }
    }

    fn remove(&mut self, mut node: EntityWorldMut) {
        match self.rng.u8(..21) {
            0 | 1 => node.remove::<Shape>(),
            2 | 3 => node.remove::<Light>(),
            4 | 5 => node.remove::<Material>(),
            6 | 7 => node.remove::<Use>(),
            8..11 => node.remove::<Visibility>(),
            11 | 12 => node.remove::<Transform>(),
            13 => node.remove::<GlobalTransform>(),
            14 => node.remove::<InheritedVisibility>(),
            15 => node.remove::<(Disabled, Hidden)>(),
            16 => node.remove_with_requires::<Transform>(),
            17 => node.remove_with_requires::<Visibility>(),
            18 => node.retain::<(Shape, Strokes, Use, Parent)>(),
            19 => node.remove::<Strokes>(),
            _ => node.clear(),
        };
    }
}
