//! Chooses which items share a leaf.
//!
//! Siblings tend to move as one, and a leaf of them keeps its size however far they go. So siblings
//! are grouped with each other, unless that makes a leaf much larger than one of mere neighbours.

use bevy_ecs::entity::Entity;
use smallvec::SmallVec;

use crate::Aabb;
use crate::spatial::{LANES, neighbours_together};

/// Fewer siblings would leave a leaf mostly vacant.
const FEWEST_SIBLINGS: usize = LANES / 2;
/// By what factor the girth of a leaf of siblings may exceed that of a leaf of neighbours.
const ALLOWANCE: f32 = 4.0;

/// An item's key, where it is, and its parent.
pub(super) type Member = (u32, Aabb, Option<Entity>);

pub(super) struct Group {
    pub keys: SmallVec<[u32; LANES]>,
    /// Of the box around them.
    pub girth: f32,
}

pub(super) fn groups(members: &[Member]) -> Vec<Group> {
    // Here an item goes by its position in `members`.
    let member = |at: u32| &members[at as usize];
    let ordered = |some: &[u32]| neighbours_together(some.iter().map(|&at| (at, member(at).1)));
    let group = |some: &[u32]| Group {
        keys: some.iter().map(|&at| member(at).0).collect(),
        girth: some.iter().fold(Aabb::EMPTY, |all, &at| all.union(member(at).1)).girth(),
    };
    let mut all: Vec<_> = (0..members.len() as u32).collect();
    let by_place = ordered(&all);
    let neighbours: Vec<_> = by_place.chunks(LANES).map(group).collect();
    if neighbours.len() <= 1 {
        return neighbours;
    }
    let mut usual_girths = vec![0.0; members.len()];
    for (some, group) in by_place.chunks(LANES).zip(&neighbours) {
        some.iter().for_each(|&at| usual_girths[at as usize] = group.girth);
    }

    all.sort_by_key(|&at| member(at).2);
    let (mut groups, mut rest) = (Vec::new(), Vec::new());
    for siblings in all.chunk_by(|&a, &b| member(a).2 == member(b).2) {
        if member(siblings[0]).2.is_none()
            || !(FEWEST_SIBLINGS..members.len()).contains(&siblings.len())
        {
            rest.extend(siblings);
            continue;
        }
        for some in ordered(siblings).chunks(LANES) {
            let usual =
                some.iter().map(|&at| usual_girths[at as usize]).sum::<f32>() / some.len() as f32;
            match group(some) {
                group if group.girth <= usual * ALLOWANCE => groups.push(group),
                _ => rest.extend(some),
            }
        }
    }
    if groups.is_empty() {
        return neighbours;
    }
    groups.extend(ordered(&rest).chunks(LANES).map(group));
    groups
}
