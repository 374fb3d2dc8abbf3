//! Reads the entities of the journal, or surveys all, and tells the plan what has become of them.

use bevy_ecs::entity::{Entity, EntityIndex};

use crate::journal::Journal;
use crate::lists::{bytes_of, recycle};
use crate::plan::{INDEX_LIMIT, Kind, Plan};
use crate::raw::Frame;
use crate::rule::{Folders, Propagate};

/// Entities that are read together, so that their cache misses overlap.
const BATCH: usize = 32;

/// What the world says of one entity index now.
#[derive(Clone, Copy)]
pub(crate) struct Facts {
    pub entity: Entity,
    pub kind: Kind,
    pub parent: Option<Entity>,
    /// Its link names an index beyond all that were ever spawned, and so it has no parent yet.
    pub awaits_parent: bool,
    /// It has no link, and the change tick of its local does not show the edit.
    pub needs_update: bool,
}

impl Facts {
    /// Those of an entity that is not alive.
    pub fn gone(entity: Entity) -> Self {
        Self { entity, kind: Kind::Folder, parent: None, awaits_parent: false, needs_update: false }
    }
}

#[derive(Default)]
pub(crate) struct Patch {
    pub journal: Journal,
    /// Nodes that an edit put on or below a cycle, not yet reported.
    pub cyclic: Vec<EntityIndex>,
    /// Entities that [await their parent](Facts::awaits_parent). Each patch reads them again.
    orphans: Vec<EntityIndex>,
    /// Entities that [need an update](Facts::needs_update) if they turn out to be lone.
    unlinked: Vec<EntityIndex>,
    /// Whether the working lists have memory. They keep it for as long as each pass has edits.
    is_busy: bool,
}

impl Patch {
    /// Brings `plan` up to date with the journal, and with all entities if it `surveys`. Returns how many
    /// were edited.
    pub fn apply<P: Propagate>(
        &mut self,
        frame: &mut Frame<P>,
        plan: &mut Plan,
        surveys: bool,
    ) -> usize {
        if P::FOLDERS == Folders::Transparent {
            frame.changed_ghosts(|entity| self.journal.note(entity));
        }
        if self.journal.entries().is_empty() && !surveys {
            if std::mem::take(&mut self.is_busy) {
                self.unlinked = Vec::new();
                self.journal.shrink();
                plan.rest();
            }
            return 0;
        }
        self.is_busy = true;
        let mut edited = self.read_journal(frame, plan);
        if surveys {
            edited += self.survey(frame, plan) + self.read_journal(frame, plan);
        }
        plan.settle(P::FOLDERS, |node| self.cyclic.push(node));
        frame.update_lone(plan, &self.unlinked);
        recycle(&mut self.unlinked);
        edited
    }

    /// Records each entity that is not what the plan says. Returns how many that were.
    fn survey<P: Propagate>(&mut self, frame: &Frame<P>, plan: &mut Plan) -> usize {
        let all = 0..frame.entity_count().max(plan.forest().len() as u32);
        let Some(last) =
            all.rev().find_map(|index| news(frame, plan, index)).map(|it| it.entity.index())
        else {
            return 0;
        };
        if last.index() < INDEX_LIMIT {
            plan.reserve(last);
        }
        let mut edited = 0;
        for index in 0..=last.index() {
            if let Some(facts) = news(frame, plan, index) {
                self.record(plan, &facts);
                edited += 1;
            }
        }
        edited
    }

    /// Returns how many entities it held.
    fn read_journal<P: Propagate>(&mut self, frame: &Frame<P>, plan: &mut Plan) -> usize {
        self.orphans.drain(..).for_each(|orphan| self.journal.note(orphan));
        let entries = self.journal.entries().iter().copied();
        let highest = entries.filter(|entity| entity.index() < INDEX_LIMIT);
        highest.max_by_key(|entity| entity.index()).into_iter().for_each(|last| plan.reserve(last));

        let (mut done, mut batch) = (0, [Facts::gone(Entity::PLACEHOLDER); BATCH]);
        // Recording an entity can add others to the journal.
        while let entries @ [_, ..] = &self.journal.entries()[done..] {
            let len = entries.len().min(BATCH);
            for (facts, &entity) in batch.iter_mut().zip(entries) {
                plan.forest().prefetch(entity);
                *facts = frame.facts(entity);
                facts.parent.into_iter().for_each(|parent| plan.forest().prefetch(parent.index()));
            }
            batch[..len].iter().for_each(|facts| self.record(plan, facts));
            done += len;
        }
        self.journal.clear();
        done
    }

    #[inline(always)]
    fn record(&mut self, plan: &mut Plan, facts: &Facts) {
        let &Facts { entity, kind, parent, awaits_parent, needs_update } = facts;
        if entity.index_u32().max(parent.map_or(0, Entity::index_u32)) >= INDEX_LIMIT {
            log::error!("{entity} is left out: entity indices must stay below {INDEX_LIMIT}");
            return;
        }
        self.orphans.extend(awaits_parent.then_some(entity.index()));
        self.unlinked.extend(needs_update.then_some(entity.index()));
        self.meet(plan, entity);
        if let Some(parent) = parent
            && self.meet(plan, parent)
        {
            self.journal.note(parent.index());
        }
        plan.edit(entity.index(), parent.map(Entity::index), kind);
    }

    /// If the index of `entity` was another entity's, the children recorded for that are read
    /// again: a link can outlive its target without any event. Returns whether it was.
    #[inline(always)]
    fn meet(&mut self, plan: &mut Plan, entity: Entity) -> bool {
        let is_new = plan.meet(entity);
        if is_new {
            plan.forest().children(entity.index()).for_each(|child| self.journal.note(child));
        }
        is_new
    }

    pub fn bytes(&self) -> usize {
        let lists = [&self.cyclic, &self.orphans, &self.unlinked];
        lists.map(bytes_of).iter().sum::<usize>() + self.journal.bytes()
    }
}

/// What the world says of the entity with this index, unless `plan` knows that.
#[inline(always)]
fn news<P: Propagate>(frame: &Frame<P>, plan: &Plan, index: u32) -> Option<Facts> {
    let facts = frame.facts(EntityIndex::from_raw_u32(index)?);
    // For other rules, an observer goes on reporting that.
    let has_new_global = || P::KEEPS_INSERTED_GLOBAL && frame.has_new_global(facts.entity.index());
    let is_known = plan.knows(facts.entity, facts.parent.map(Entity::index), facts.kind)
        && !facts.awaits_parent
        && !has_new_global();
    (!is_known).then_some(facts)
}
