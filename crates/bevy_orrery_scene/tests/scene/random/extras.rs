//! The edits of skins, morph weights, switches, levels of detail and attachments.

use super::*;

const JOINTS: u32 = 3;

impl Editor {
    fn corners(&mut self) -> [Vec3; 3] {
        [(); 3].map(|()| any_transform(&mut self.rng).translation / 3.0)
    }

    /// A triangle, with up to two morph targets, and most often with up to six joints a vertex.
    fn triangle(&mut self) -> Shape {
        let mut data = VertexData::default();
        for _ in 0..self.rng.u8(..3) {
            data = data.with_morph_target(&self.corners());
        }
        if self.rng.u8(..4) > 0 {
            let rng = &mut self.rng;
            let pairs = |()| {
                Vec::from_iter((0..rng.u8(1..7)).map(|_| (rng.u32(..JOINTS), 0.1 + rng.f32())))
            };
            data = data.with_influences(&[(); 3].map(pairs));
        }
        let mesh = Mesh::new(self.corners().into(), vec![[0, 1, 2]]).unwrap();
        mesh.with_vertex_data(data).unwrap().into()
    }

    /// Any nodes are its joints. Now and then they are too few.
    fn skin(&mut self) -> Skin {
        let count = if self.rng.u8(..8) == 0 { JOINTS - 1 } else { JOINTS };
        let joints = (0..count).map(|_| *self.rng.choice(&self.nodes).unwrap()).collect();
        let binds = (0..count).map(|_| any_transform(&mut self.rng).compute_affine());
        Skin::new(joints, Vec::from_iter(binds)).unwrap()
    }

    /// Half of the time, `node`; else one that has a `C`.
    fn holder_of<C: Component>(&mut self, world: &World, node: Entity) -> Entity {
        let holders = self.nodes.iter().copied().filter(|&it| world.get::<C>(it).is_some());
        self.rng.choice(Vec::from_iter(holders)).filter(|_| self.rng.bool()).unwrap_or(node)
    }

    pub fn deform(&mut self, world: &mut World, node: Entity) {
        let (skinned, morphed) =
            (self.holder_of::<Skin>(world, node), self.holder_of::<MorphWeights>(world, node));
        let weight =
            |()| if self.rng.u8(..20) == 0 { f32::NAN } else { self.rng.f32() * 2.0 - 0.5 };
        let weights = MorphWeights([(); 3].map(weight)[self.rng.usize(..4)..].into());
        match self.rng.u8(..14) {
            0..3 => _ = world.entity_mut(node).insert((self.triangle(), self.skin(), weights)),
            3 => _ = world.entity_mut(node).insert((self.triangle(), DeformedBy(skinned))),
            4 => _ = world.entity_mut(skinned).insert(self.triangle()),
            5 => _ = world.entity_mut(skinned).insert(self.skin()),
            6 => _ = world.entity_mut(skinned).insert(DeformedBy(morphed)),
            7..10 => *world.entity_mut(morphed).entry().or_default().into_mut() = weights,
            10 => _ = world.entity_mut(skinned).remove::<Skin>(),
            11 => _ = world.entity_mut(morphed).remove::<MorphWeights>(),
            _ => {
                _ = world
                    .entity_mut(self.holder_of::<DeformedBy>(world, node))
                    .remove::<DeformedBy>()
            }
        }
    }

    pub fn attach(&mut self, world: &mut World, node: Entity) {
        let (target, attached) =
            (*self.rng.choice(&self.nodes).unwrap(), self.holder_of::<AttachedTo>(world, node));
        match self.rng.u8(..4) {
            0 => _ = world.entity_mut(attached).remove::<AttachedTo>(),
            _ => _ = world.entity_mut(node).attach(target),
        }
    }

    /// New links may close a cycle with an attachment. What then happens is the pass's affair.
    pub fn break_cycles(&mut self, world: &mut World) {
        self.forget_despawned(world);
        let is_endless = |&node: &Entity| {
            let mut line = std::iter::successors(Some(node), |&it| plain::leader(world, it));
            world.get::<AttachedTo>(node).is_some() && line.nth(self.nodes.len()).is_some()
        };
        if self.nodes.iter().any(is_endless) {
            self.nodes.iter().for_each(|&node| _ = world.entity_mut(node).remove::<AttachedTo>());
        }
    }

    pub fn choose(&mut self, world: &mut World, node: Entity) {
        let holders = [Self::holder_of::<Switch>, Self::holder_of::<Lod>];
        let [switch, lod] = holders.map(|holder_of| holder_of(self, world, node));
        let parent = self.holder_of::<Children>(world, node);
        let (rng, center) = (&mut self.rng, Vec3::X);
        let values = [Switch::All, Switch::None, Switch::Child(0), Switch::Child(rng.usize(..3))];
        let (value, limit) = (rng.choice(values).unwrap(), 1.0 + rng.f32() * 15.0);
        let levels = match rng.bool() {
            true => Lod::by_distance([limit, limit * 1.5]),
            false => Lod::by_screen_size(1.0, [limit * 10.0, limit * 5.0]),
        };
        match rng.u8(..10) {
            0 => _ = world.entity_mut(parent).insert(value),
            1 | 2 => *world.entity_mut(switch).entry().or_default().into_mut() = value,
            3..6 => _ = world.entity_mut(parent).insert(levels.unwrap()),
            6 => _ = world.entity_mut(lod).insert(levels.unwrap().with_center(center).unwrap()),
            7 => _ = world.entity_mut(switch).remove::<Switch>(),
            8 => _ = world.entity_mut(lod).remove::<Lod>(),
            _ => {
                if let Some(mut children) =
                    world.get_mut::<Children>(rng.choice([switch, lod]).unwrap())
                {
                    let last = children.len() - 1;
                    children.swap(0, last);
                }
            }
        }
    }
}
