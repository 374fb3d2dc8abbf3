//! All that a program may do to a hierarchy between two passes.

use std::fmt::Debug;
use std::marker::PhantomData;

use bevy_ecs::component::Mutable;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::relationship::Relationship;
use bevy_orrery_propagate::Propagate;
use proptest::prelude::*;

pub(crate) type Link<S> = <<S as Subject>::Rule as Propagate>::Link;
pub(crate) type Local<S> = <<S as Subject>::Rule as Propagate>::Local;
pub(crate) type Global<S> = <<S as Subject>::Rule as Propagate>::Global;

/// How to test a rule.
pub trait Subject {
    /// The rule under test.
    type Rule: Propagate<Local: Component<Mutability = Mutable>, Global: Clone + Debug>;
    /// Some local value.
    fn local(seed: u64) -> Local<Self>;
    /// The value of `node`, worked out without the code under test.
    fn expected(parent: Option<&Global<Self>>, node: EntityRef) -> Global<Self>;
    /// Adds, changes or removes a modifier.
    fn modify(_node: &mut EntityWorldMut, _seed: u64) {}
}

/// A disabling component of the user's own.
#[derive(Component, Clone)]
#[component(storage = "SparseSet")]
pub struct Hidden;

#[derive(Component, Clone)]
struct Tag;

/// One kind of edit. It comes with a seed, which picks its entities and values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Edit {
    SpawnRoot,
    SpawnChild,
    SpawnTree,
    SpawnFolder,
    Despawn,
    Clone,
    Move,
    Relink,
    /// Relinks only where that makes no cycle.
    RelinkSafely,
    Unlink,
    ReplaceChildren,
    ToggleDisabled,
    ToggleHidden,
    ToggleTag,
    InsertLocal,
    RemoveLocal,
    InsertGlobal,
    RemoveGlobal,
    Modify,
    DespawnObservers,
    /// A frame ends with no pass.
    Skip,
    Pass,
}

impl Edit {
    /// Every edit, the usual ones more than once.
    pub const ALL: &[Self] = {
        use Edit::*;
        &[
            SpawnRoot,
            SpawnChild,
            SpawnChild,
            SpawnTree,
            SpawnTree,
            SpawnFolder,
            Despawn,
            Clone,
            Move,
            Move,
            Move,
            Move,
            Relink,
            RelinkSafely,
            RelinkSafely,
            RelinkSafely,
            Unlink,
            ReplaceChildren,
            ToggleDisabled,
            ToggleHidden,
            ToggleTag,
            ToggleTag,
            InsertLocal,
            RemoveLocal,
            InsertGlobal,
            RemoveGlobal,
            Modify,
            Modify,
            Skip,
            Pass,
            Pass,
            Pass,
            Pass,
            Pass,
            Pass,
        ]
    };
}

/// Sequences of the given edits.
pub fn script(edits: &[Edit]) -> impl Strategy<Value = Vec<(Edit, u64)>> + use<> {
    prop::collection::vec((prop::sample::select(edits.to_vec()), any::<u64>()), 1..150)
}

/// Applies edits to a world.
pub struct Editor<S> {
    /// The entities made so far that are still alive.
    pub entities: Vec<Entity>,
    subject: PhantomData<S>,
}

impl<S: Subject> Editor<S> {
    /// An editor for `world`.
    pub fn new(world: &mut World) -> Self {
        world.register_disabling_component::<Hidden>();
        Self { entities: Vec::new(), subject: PhantomData }
    }

    /// Makes one edit. [`Edit::Pass`] is left to the caller.
    pub fn apply(&mut self, world: &mut World, edit: Edit, seed: u64) {
        if self.entities.is_empty() || edit == Edit::SpawnRoot {
            return self.entities.push(world.spawn(S::local(seed)).id());
        }
        let pick = |bits: u64| self.entities[(bits % 65_521) as usize % self.entities.len()];
        let (one, other) = (pick(seed), pick(seed >> 32));
        let link = <Link<S> as Relationship>::from;
        let mut entity = world.entity_mut(one);
        match edit {
            Edit::SpawnChild => self.entities.push(world.spawn((S::local(seed), link(one))).id()),
            Edit::SpawnFolder => self.entities.push(world.spawn(link(one)).id()),
            Edit::SpawnTree => {
                // A fan of 1 makes a chain.
                let (fan, mut tree) = (1 + (seed >> 16) % 4, vec![one]);
                for node in 0..(seed >> 24) % 40 {
                    let parent = link(tree[(node / fan) as usize]);
                    tree.push(world.spawn((S::local(seed ^ node), parent)).id());
                }
                self.entities.extend(&tree[1..]);
            }
            Edit::Despawn => entity.despawn(),
            Edit::Clone => self.entities.push(entity.clone_and_spawn()),
            Edit::Move => entity.get_mut().into_iter().for_each(|mut l| *l = S::local(seed)),
            Edit::Relink => _ = entity.insert(link(other)),
            Edit::RelinkSafely if !self.is_within(entity.world(), other, one) => {
                entity.insert(link(other));
            }
            Edit::Unlink => _ = entity.remove::<Link<S>>(),
            Edit::ReplaceChildren if one != other => {
                // An earlier one can leave a child in two lists, and Bevy panics once that is dead.
                let listed = entity.get::<<Link<S> as Relationship>::RelationshipTarget>();
                let is_alive = |child| entity.world().get_entity(child).is_ok();
                if listed.is_none_or(|listed| listed.iter().all(is_alive)) {
                    entity.replace_related::<Link<S>>(&[other]);
                }
            }
            Edit::ToggleDisabled => toggle(&mut entity, Disabled),
            Edit::ToggleHidden => toggle(&mut entity, Hidden),
            Edit::ToggleTag => toggle(&mut entity, Tag),
            Edit::InsertLocal => _ = entity.insert(S::local(seed)),
            Edit::RemoveLocal => _ = entity.remove::<Local<S>>(),
            // It would be a foreign write, which stands.
            Edit::InsertGlobal
                if S::Rule::KEEPS_INSERTED_GLOBAL && entity.contains::<Global<S>>() => {}
            Edit::InsertGlobal => _ = entity.insert(S::Rule::root(&S::local(seed))),
            Edit::RemoveGlobal => _ = entity.remove::<Global<S>>(),
            Edit::Modify => S::modify(&mut entity, seed),
            Edit::DespawnObservers => {
                let mut observers = world.query_filtered::<Entity, With<Observer>>();
                let observers: Vec<_> = observers.iter(world).collect();
                observers.into_iter().for_each(|observer| _ = world.despawn(observer));
            }
            Edit::Skip => world.clear_trackers(),
            _ => {}
        }
        world.flush();
        self.entities.retain(|&entity| world.get_entity(entity).is_ok());
    }

    fn is_within(&self, world: &World, entity: Entity, top: Entity) -> bool {
        let parent = |&entity: &Entity| world.get::<Link<S>>(entity).map(Relationship::get);
        let line = std::iter::successors(Some(entity), parent);
        line.take(self.entities.len()).any(|ancestor| ancestor == top)
    }
}

fn toggle<C: Component>(entity: &mut EntityWorldMut, component: C) {
    if entity.take::<C>().is_none() {
        entity.insert(component);
    }
}
