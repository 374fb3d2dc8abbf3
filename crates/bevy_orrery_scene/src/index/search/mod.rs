//! The walk through the index. A query says which boxes it wants, and gets the items in them.

pub(super) mod cull;
pub(super) mod found;
mod levels;
mod select;

use bevy_ecs::entity::Entity;
use glam::DAffine3;

use crate::index::search::found::Found;
use crate::index::search::levels::Levels;
use crate::index::{SCENE, SceneIndex, Scope, ScopeId};
use crate::spatial::{Below, Boxes, Branch, Chosen, LANES, prefetch_whole};
use crate::switch::Level;
use crate::walk::Walk;
use crate::{Aabb, Material, SceneError, View};

/// Room for the spots of a query that finds a few hundred items, which then never copies them.
const USUAL_BREADTH: usize = 512;

/// A query of the index. It meets only items that are shown, in the levels of detail that are chosen.
pub(in crate::index) trait Visitor {
    /// Whether it wants the items with a light, wherever they are, in place of those in some boxes.
    const LIGHTS: bool = false;

    /// Whether what it finds can rule out boxes of a higher rank. If not, all of a scope's boxes are
    /// chosen before any item is met, level by level, so that their cache misses overlap.
    const RANKED: bool = false;

    /// Whether some boxes tell it enough by themselves, which spares it their items' cache misses.
    const TAKES_WHOLE: bool = false;

    /// The query in the space of one occurrence of a scope.
    type Probe;

    /// Called on the way into a scope. `None` leaves it out.
    fn probe(
        &mut self,
        scope: ScopeId,
        bounds: &Aabb,
        world_from_scope: &DAffine3,
    ) -> Result<Option<Self::Probe>, SceneError>;

    /// Which of these boxes to look into. The lowest rank comes first.
    fn choose(&self, probe: &Self::Probe, boxes: &Boxes) -> Chosen;

    /// With [`TAKES_WHOLE`](Self::TAKES_WHOLE), the boxes that it wants whatever is in them.
    fn whole(&self, _probe: &Self::Probe, boxes: &Boxes) -> Chosen {
        Chosen { lanes: 0, ..boxes.all() }
    }

    /// Called in place of [`meet`](Self::meet) for a [mere shape](crate::index::Item::is_mere_shape) in one.
    fn take(&mut self, _uses: &[Entity], _node: Entity) -> Result<(), SceneError> {
        Ok(())
    }

    /// Whether a box that was chosen with this rank is still wanted.
    fn is_wanted(&self, _probe: &Self::Probe, _rank: f32) -> bool {
        true
    }

    /// Called for each item that was chosen, before the scope that it uses is probed.
    fn meet(&mut self, found: Found<Self::Probe>) -> Result<(), SceneError>;
}

#[derive(Clone, Copy)]
pub(in crate::index) enum Spot {
    Branch(Branch),
    Leaf(u32),
    Item(u32),
}

/// One occurrence of a scope.
pub(in crate::index) struct Inside<'a, P> {
    scope: &'a Scope,
    pub probe: P,
    /// That of the outermost use on the way that overrides materials.
    pub material: Option<&'a Material>,
    /// Tells it from the others of one search.
    number: u32,
}

pub(in crate::index) type IndexWalk<'a, P> = Walk<(Spot, f32), Inside<'a, P>>;

/// What a search needs besides its walk.
struct Search<'a, 's, S> {
    index: &'a SceneIndex,
    visitor: &'s mut S,
    levels: Levels<'a>,
    /// How many occurrences of scopes it has entered.
    entered: u32,
}

impl SceneIndex {
    /// `view` chooses the levels of detail. With none, the finest are met.
    pub(in crate::index) fn search<S: Visitor>(
        &self,
        visitor: &mut S,
        view: Option<&View>,
    ) -> Result<(), SceneError> {
        Search { index: self, visitor, levels: Levels::new(self, view), entered: 0 }.run()
    }
}

impl<'a, S: Visitor> Search<'a, '_, S> {
    fn run(&mut self) -> Result<(), SceneError> {
        let Some(scene) = self.inside(SCENE, &DAffine3::IDENTITY, None)? else { return Ok(()) };
        let mut walk = Walk::new(&[], DAffine3::IDENTITY, scene);
        walk.waiting.reserve(if S::RANKED || S::LIGHTS { 0 } else { USUAL_BREADTH });
        self.start(&mut walk)?;
        while let Some((spot, rank)) = walk.next() {
            let &Inside { scope: Scope { leaves, .. }, ref probe, material, .. } = walk.state();
            if !self.visitor.is_wanted(probe, rank) {
                continue;
            }
            let Some(key) = self.open(&mut walk, spot)? else { continue };
            let (slot, item) = (leaves.slot(key), leaves.item(key));
            let Some(entity) = slot.entity.filter(|_| self.is_chosen(&walk, item.level)) else {
                continue;
            };
            let deformed = self.index.deformations.of(entity, item);
            self.visitor.meet(Found { item, entity, slot, deformed, walk: &walk })?;
            let Some(target) = item.target else { continue };
            let material = material.or(item.material.as_ref().filter(|_| item.overrides_materials));
            let pose = deformed.map_or_else(|| slot.pose(), |deformed| deformed.node_pose);
            if walk
                .enter(entity, &pose.as_daffine3(), |frame| self.inside(target, frame, material))?
            {
                self.start(&mut walk)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn is_chosen(&mut self, walk: &IndexWalk<S::Probe>, level: Option<Level>) -> bool {
        level.is_none_or(|it| {
            self.levels.is_chosen(it, walk.state().number, walk.world_from_subtree())
        })
    }

    /// `None` if the scope has nothing for this query.
    fn inside(
        &mut self,
        id: ScopeId,
        world_from_scope: &DAffine3,
        material: Option<&'a Material>,
    ) -> Result<Option<Inside<'a, S::Probe>>, SceneError> {
        let scope @ Scope { outline, .. } = self.index.scope(id);
        if !(if S::LIGHTS { outline.has_lights } else { outline.bounds.is_some() }) {
            return Ok(None);
        }
        let probe =
            self.visitor.probe(id, &outline.bounds.unwrap_or(Aabb::EMPTY), world_from_scope)?;
        self.entered = self.entered.wrapping_add(1);
        Ok(probe.map(|probe| Inside { scope, probe, material, number: self.entered }))
    }

    /// Adds the first spots of the scope that `walk` has just entered.
    fn start(&mut self, walk: &mut IndexWalk<S::Probe>) -> Result<(), SceneError> {
        let (scope, first) = (walk.state().scope, walk.waiting.len());
        if S::LIGHTS {
            let homes = scope.lit.iter().rev().filter_map(|&entity| self.index.homes.get(entity));
            walk.waiting.extend(homes.map(|home| (Spot::Item(home.key), 0.0)));
            return Ok(());
        }
        let top = scope.leaves.tree.top().map(Spot::Branch);
        let top = if scope.leaves.is_one_leaf() { Some(Spot::Leaf(0)) } else { top };
        walk.waiting.extend(top.map(|top| (top, 0.0)));
        if !S::RANKED {
            // All items lie at one depth, so they come last.
            let mut next = first;
            while let Some(&(spot, _)) = walk.waiting.get(next)
                && self.open(walk, spot)?.is_none()
            {
                next += 1;
            }
            walk.waiting.drain(first..next);
        }
        Ok(())
    }

    /// Adds the spots below `spot` that the query chooses. For an item it returns its key instead.
    #[inline(always)]
    fn open(
        &mut self,
        walk: &mut IndexWalk<S::Probe>,
        spot: Spot,
    ) -> Result<Option<u32>, SceneError> {
        let &Inside { scope: Scope { leaves, .. }, ref probe, .. } = walk.state();
        match spot {
            Spot::Branch(branch) => {
                let below = |lane| match leaves.tree.below(branch, lane) {
                    Below::Branch(below) => {
                        prefetch_whole(leaves.tree.boxes(below));
                        Spot::Branch(below)
                    }
                    Below::Entry(leaf) => {
                        leaves.prefetch_search(leaf);
                        if S::TAKES_WHOLE {
                            prefetch_whole(leaves.mere_shapes(leaf));
                        }
                        Spot::Leaf(leaf)
                    }
                };
                push::<S>(self.visitor.choose(probe, leaves.tree.boxes(branch)), walk, below);
            }
            Spot::Leaf(leaf) if self.is_chosen(walk, leaves.level_of(leaf)) => {
                let mut chosen = self.visitor.choose(probe, leaves.boxes(leaf));
                if S::TAKES_WHOLE && chosen.lanes != 0 {
                    for lane in self.visitor.whole(probe, leaves.boxes(leaf)).lanes() {
                        let Some(node) = leaves.mere_shapes(leaf)[lane] else { continue };
                        self.visitor.take(walk.uses(), node)?;
                        chosen.lanes &= !(1 << lane);
                    }
                }
                push::<S>(chosen, walk, |lane| {
                    let key = leaf * LANES as u32 + lane as u32;
                    prefetch_whole(leaves.slot(key));
                    prefetch_whole(leaves.item(key));
                    Spot::Item(key)
                })
            }
            Spot::Leaf(_) => {}
            Spot::Item(key) => return Ok(Some(key)),
        }
        Ok(None)
    }
}

#[inline(always)]
fn push<S: Visitor>(
    chosen: Chosen,
    walk: &mut IndexWalk<S::Probe>,
    mut below: impl FnMut(usize) -> Spot,
) {
    match S::RANKED {
        true => chosen.push_onto(&mut walk.waiting, below),
        false => chosen.lanes().for_each(|lane| walk.waiting.push((below(lane), 0.0))),
    }
}
