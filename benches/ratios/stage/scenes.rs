//! What each scene holds, what moves in it, and its target.

use fastrand::Rng;

use orrery_bench::shapes::{RIG, Shape, copies, lopsided, rig, uniform};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    /// The shapes of Bevy's `transform_hierarchy` stress test.
    Stress,
    /// Large and idle, flat, or small.
    Extreme,
    /// Structural edits in every frame.
    Churn,
    /// Less orderly than the others.
    Untidy,
}

/// Which nodes get a new translation in each frame.
#[derive(Clone, Copy)]
pub enum Movers {
    All,
    /// This share of the nodes that have a parent.
    Share(f64),
    HalfOfLeaves,
    /// Half of the nodes at these positions.
    HalfOf(usize, usize),
    HalfOfRoots,
    /// The bones of this many rigs.
    Rigs(usize),
}

/// What else sets a scene apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Twist {
    None,
    /// This many rigs are despawned and spawned anew in each frame.
    Respawn(usize),
    /// This many bones move to the like parent in another rig in each frame.
    Reparent(usize),
    /// This many nodes gain or lose a component in each frame.
    Retag(usize),
    /// Entities and rows are in random order.
    Shuffled,
    /// Each node has a random one of this many sets of components.
    Archetypes(u8),
    /// One node in this many has a `Shear`, which Bevy does not heed.
    Sheared(usize),
    /// One node in this many inherits no rotation, which Bevy does not heed.
    Upright(usize),
    /// Every node has an `Inherit` that changes nothing.
    InheritAll,
}

/// What a scene's pass should reach, with our components and with the drop-in.
#[derive(Clone, Copy)]
pub enum Target {
    None,
    /// This many times Bevy's speed, with AVX-512 and with AVX2.
    Bevy(f64, f64),
    /// A twentieth faster than Bevy, on any CPU.
    Level,
    /// At most this many times the time of the floor.
    Floor(f64),
}

#[derive(Clone, Copy)]
pub struct Scene {
    pub name: &'static str,
    pub group: Group,
    pub shape: fn() -> Shape,
    pub movers: Movers,
    pub twist: Twist,
    pub target: Target,
}

const HALF: Movers = Movers::Share(0.5);
const BONES: Movers = Movers::Share(1.0);

pub fn rigs<const COUNT: usize>() -> Shape {
    copies(COUNT, &rig())
}

fn city() -> Shape {
    copies(12_000, &uniform(4, 4))
}

pub const SCENES: &[Scene] = {
    use Group::{Churn, Extreme, Stress, Untidy};
    use Movers::{All, HalfOf, HalfOfLeaves, HalfOfRoots, Rigs, Share};
    use Target::{Bevy, Floor, Level};
    use Twist::{Archetypes, Reparent, Respawn, Retag, Shuffled};
    const fn scene(
        group: Group,
        name: &'static str,
        shape: fn() -> Shape,
        movers: Movers,
    ) -> Scene {
        Scene { name, group, shape, movers, twist: Twist::None, target: Target::None }
    }
    &[
        scene(Stress, "large_tree", || lopsided(18, 8), HALF),
        scene(Stress, "wide_tree", || uniform(3, 500), HALF),
        scene(Stress, "deep_tree", || lopsided(25, 2), HALF),
        scene(Stress, "chain", || uniform(2500, 1), HALF).aim(Bevy(6.0, 5.0)),
        scene(Stress, "update_leaves", || uniform(18, 2), HalfOfLeaves),
        // Depths 1 to 8 of a binary tree.
        scene(Stress, "update_shallow", || uniform(18, 2), HalfOf(1, 511)),
        scene(Stress, "humanoids_active", rigs::<4000>, BONES),
        scene(Stress, "humanoids_inactive", rigs::<4000>, Rigs(10)),
        scene(Stress, "humanoids_mixed", rigs::<4000>, Rigs(2000)),
        scene(Extreme, "city_static", city, Share(0.0)),
        scene(Extreme, "city_sparse", city, Share(0.001)),
        scene(Extreme, "flat", || vec![None; 250_000], All).aim(Level),
        scene(Extreme, "small", rigs::<15>, BONES),
        scene(Churn, "spawn_churn", rigs::<2000>, HalfOfRoots).with(Respawn(20)),
        scene(Churn, "reparent_churn", rigs::<2000>, HalfOfRoots)
            .with(Reparent(1360))
            .aim(Bevy(6.0, 5.0)),
        scene(Churn, "marker_churn", rigs::<2000>, HalfOfRoots).with(Retag(1360)),
        scene(Untidy, "shuffled_rows", rigs::<4000>, HALF).with(Shuffled).aim(Floor(3.0)),
        scene(Untidy, "many_archetypes", rigs::<4000>, HALF).with(Archetypes(100)).aim(Floor(3.0)),
        scene(Untidy, "tiny_trees", || copies(80_000, &uniform(2, 2)), HALF),
        scene(Untidy, "long_chains", || copies(250, &uniform(1000, 1)), HALF).aim(Bevy(7.0, 5.6)),
    ]
};

impl Scene {
    pub fn named(name: &str) -> Self {
        *SCENES.iter().find(|scene| scene.name == name).expect("a scene of the table")
    }

    pub const fn with(self, twist: Twist) -> Self {
        Self { twist, ..self }
    }

    const fn aim(self, target: Target) -> Self {
        Self { target, ..self }
    }

    /// For each node of `shape`, whether it moves.
    pub fn choose_movers(&self, shape: &Shape, rng: &mut Rng) -> Vec<bool> {
        let all = 0..shape.len();
        let mut pick = |mut nodes: Vec<usize>, share: f64| {
            rng.shuffle(&mut nodes);
            nodes.truncate((nodes.len() as f64 * share).round() as usize);
            nodes
        };
        let chosen = match self.movers {
            Movers::All => all.collect(),
            Movers::Share(share) => pick(all.filter(|&n| shape[n].is_some()).collect(), share),
            Movers::HalfOf(from, to) => pick((from..to).collect(), 0.5),
            Movers::HalfOfRoots => pick(all.filter(|&n| shape[n].is_none()).collect(), 0.5),
            Movers::HalfOfLeaves => {
                let mut is_leaf = vec![true; shape.len()];
                shape.iter().flatten().for_each(|&parent| is_leaf[parent] = false);
                pick(all.filter(|&node| is_leaf[node]).collect(), 0.5)
            }
            Movers::Rigs(count) => {
                let roots = pick(all.step_by(RIG).collect(), 1.0);
                roots[..count].iter().flat_map(|root| root + 1..root + RIG).collect()
            }
        };
        let mut moves = vec![false; shape.len()];
        chosen.into_iter().for_each(|node| moves[node] = true);
        moves
    }
}
