//! Walks, look-up by name, and the printed tree.

use std::collections::VecDeque;
use std::fmt::Write;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;

use bevy_orrery_ecs::Unfiltered;

use super::line;
use crate::NodeError;

/// A printed tree is indented no further than this, and gives the depth as a number instead.
const DEEPEST_INDENT: usize = 48;

/// The system parameter for [`Walks`]. It sees disabled entities too.
#[derive(SystemParam)]
pub struct Hierarchy<'w, 's> {
    entities: Query<'w, 's, Relations<'static>, Unfiltered>,
}

/// An entity's link, its list of children and its name.
pub type Relations<'a> = (Option<&'a ChildOf>, Option<&'a Children>, Option<&'a Name>);

/// Keeps [`Walks`] from being implemented elsewhere.
pub trait Links {
    /// `None` for an entity that does not exist.
    #[doc(hidden)]
    fn relations(&self, entity: Entity) -> Option<Relations<'_>>;

    /// Its parent and its list of children alone.
    #[doc(hidden)]
    #[inline]
    fn family(&self, entity: Entity) -> Option<(Option<Entity>, &[Entity])> {
        let (link, children, _) = self.relations(entity)?;
        Some((link.map(ChildOf::parent), children.map_or(&[], |children| children)))
    }
}

impl Links for World {
    #[inline]
    fn relations(&self, entity: Entity) -> Option<Relations<'_>> {
        let entity = self.get_entity(entity).ok()?;
        Some((entity.get(), entity.get(), entity.get()))
    }
}

impl Links for Hierarchy<'_, '_> {
    #[inline]
    fn relations(&self, entity: Entity) -> Option<Relations<'_>> {
        self.entities.get(entity).ok()
    }
}

impl Walks for World {}
impl Walks for Hierarchy<'_, '_> {}

/// Walks over the hierarchy, from a `World` or the system parameter [`Hierarchy`].
///
/// None recurses. Each fails if its first entity does not exist, or is on or below a cycle.
pub trait Walks: Links + Sized {
    /// The parent of `entity`, then its parent, and so on to the root.
    fn ancestors(
        &self,
        entity: Entity,
    ) -> Result<impl DoubleEndedIterator<Item = Entity> + ExactSizeIterator + use<Self>, NodeError>
    {
        Ok(line(entity, |entity| parent_of(self, entity))?.into_iter().skip(1))
    }

    /// `top` and all below it: each entity, then its subtrees in order.
    fn depth_first(&self, top: Entity) -> Result<Walk<'_>, NodeError> {
        Walk::new(self, top, false)
    }

    /// `top` and all below it, level by level.
    fn breadth_first(&self, top: Entity) -> Result<Walk<'_>, NodeError> {
        Walk::new(self, top, true)
    }

    /// The entity reached from `top` through children with these `Name`s, such as
    /// `"arm/hand".split('/')`. Of several, it is the first.
    fn find_by_names<'a>(
        &self,
        top: Entity,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Option<Entity> {
        let mut found = vec![self.relations(top).map(|_| top)?];
        for name in names {
            let children = found.iter().flat_map(|&entity| children_of(self, entity));
            found = children.filter(|&child| name_of(self, child) == Some(name)).collect();
        }
        found.first().copied()
    }

    /// `top` and all below it as indented text, a line each, with names escaped.
    fn format_tree(&self, top: Entity) -> Result<String, NodeError> {
        let (mut walk, mut text) = (self.depth_first(top)?, String::new());
        while let Some(entity) = walk.next() {
            text.extend(std::iter::repeat_n("  ", walk.depth().min(DEEPEST_INDENT)));
            if walk.depth() > DEEPEST_INDENT {
                let _ = write!(text, "[{}] ", walk.depth());
            }
            let _ = match name_of(self, entity) {
                Some(name) => writeln!(text, "{name:?} ({entity})"),
                None => writeln!(text, "{entity}"),
            };
        }
        Ok(text)
    }
}

pub(super) fn parent_of(links: &dyn Links, entity: Entity) -> Option<Option<Entity>> {
    Some(links.family(entity)?.0)
}

fn name_of(links: &dyn Links, entity: Entity) -> Option<&str> {
    links.relations(entity)?.2.map(Name::as_str)
}

/// A list of children can hold an entity that has another parent. The link is the truth.
pub fn children_of(links: &dyn Links, parent: Entity) -> impl DoubleEndedIterator<Item = Entity> {
    let listed = links.relations(parent).and_then(|(_, children, _)| children);
    let listed = listed.into_iter().flatten().copied();
    listed.filter(move |&child| parent_of(links, child) == Some(Some(parent)))
}

/// The entities of a subtree. See [`Walks`].
pub struct Walk<'a> {
    links: &'a dyn Links,
    by_level: bool,
    /// Entities, each with its list of children and its depth.
    waiting: VecDeque<(Entity, &'a [Entity], usize)>,
    /// The entity last returned and its list, unless its children are to be skipped.
    open: Option<(Entity, &'a [Entity])>,
    depth: usize,
}

impl<'a> Walk<'a> {
    fn new(links: &'a dyn Links, top: Entity, by_level: bool) -> Result<Self, NodeError> {
        line(top, |entity| parent_of(links, entity))?;
        let listed = links.family(top).unwrap_or_default().1;
        Ok(Self { links, by_level, waiting: [(top, listed, 0)].into(), open: None, depth: 0 })
    }

    /// How far below the top the entity last returned is.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Leaves out what is below the entity last returned.
    pub fn skip_children(&mut self) {
        self.open = None;
    }

    /// The entities with this `Name`, at any depth.
    pub fn named(self, name: &str) -> impl Iterator<Item = Entity> {
        let links = self.links;
        self.filter(move |&entity| name_of(links, entity) == Some(name))
    }

    /// Leaves out each entity for which `cut` is true, and all below it.
    pub fn prune(mut self, mut cut: impl FnMut(Entity) -> bool) -> impl Iterator<Item = Entity> {
        std::iter::from_fn(move || {
            loop {
                match self.next()? {
                    entity if cut(entity) => self.skip_children(),
                    entity => return Some(entity),
                }
            }
        })
    }
}

impl Iterator for Walk<'_> {
    type Item = Entity;

    #[inline]
    fn next(&mut self) -> Option<Entity> {
        if let Some((parent, listed)) = self.open.take() {
            let children = listed.iter().filter_map(|&child| {
                let (link, listed) = self.links.family(child)?;
                (link == Some(parent)).then_some((child, listed, self.depth + 1))
            });
            if self.by_level {
                self.waiting.extend(children);
            } else {
                children.rev().for_each(|child| self.waiting.push_front(child));
            }
        }
        let (entity, listed, depth) = self.waiting.pop_front()?;
        (self.open, self.depth) = (Some((entity, listed)), depth);
        Some(entity)
    }
}

impl std::fmt::Debug for Walk<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Walk").field("depth", &self.depth).finish_non_exhaustive()
    }
}
