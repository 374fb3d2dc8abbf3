//! What a user of the engine says: which value flows down which links, and how.

use std::any::TypeId;

use bevy_ecs::component::{Component, ComponentId, Immutable, Mutable, StorageType};
use bevy_ecs::relationship::Relationship;
use bevy_ecs::system::BoxedSystem;
use bevy_ecs::world::World;

use crate::kernel::{Job, Kernel};
use crate::raw::{Modifiers, OverridingLink};

/// A value that flows down a hierarchy.
///
/// An entity with a [`Local`](Self::Local) is a *node*. A pass writes each node's
/// [`Global`](Self::Global), which the local should `#[require]`. A node that lacks it is not
/// written, but still counts for the nodes below it.
///
/// The local and the global must be two different components, both stored in tables; a sparse-set
/// one is a compile error. The functions may run on any thread, in any order that puts parents
/// first. If one of them panics, the next pass starts afresh.
pub trait Propagate: Sized + 'static {
    /// The component that names an entity's parent. It is the only truth about the hierarchy.
    type Link: Relationship<Mutability = Immutable>;
    /// A node's own value.
    type Local: Component;
    /// A node's value once its ancestors are applied.
    type Global: Component<Mutability = Mutable>;

    /// What an entity without a local means to those below it.
    const FOLDERS: Folders = Folders::Transparent;

    /// The global value of a node with no node above it.
    fn root(local: &Self::Local) -> Self::Global;

    /// The global value of a node below `parent`.
    fn compose(parent: &Self::Global, local: &Self::Local) -> Self::Global;

    /// Whether two values are the same, so that one need not be flagged as replacing the other.
    fn same(a: &Self::Global, b: &Self::Global) -> bool;

    /// Names the *modifiers*: rare components that send the node that has one through
    /// [`compose_modified`](Self::compose_modified). They cost other nodes nothing.
    fn modifiers(_set: &mut ModifierSet) {}

    /// The global value of a node that has at least one modifier.
    fn compose_modified(
        parent: Option<&Self::Global>,
        local: &Self::Local,
        _modifiers: Modifiers,
    ) -> Self::Global {
        compose_plain::<Self>(parent, local)
    }

    /// Whether a pass starts on the thread that runs the schedule. Waking another takes longer than
    /// a thousand of our transforms do, but no two such passes run at once.
    #[doc(hidden)]
    const STARTS_IN_PLACE: bool = false;

    /// Whether a global that is inserted over another stands, as one that is written does. If not,
    /// the next pass recomputes it.
    #[doc(hidden)]
    const KEEPS_INSERTED_GLOBAL: bool = false;

    /// Systems that are part of each scheduled pass, and run first. The pass declares their access.
    #[doc(hidden)]
    fn preparations() -> Vec<BoxedSystem> {
        Vec::new()
    }

    /// Does for [`propagate_world`](crate::propagate_world) what those and the plugins do in a schedule.
    #[doc(hidden)]
    fn before_unscheduled_pass(_world: &mut World) {}

    /// Runs `job` with code compiled for `kernel`.
    #[doc(hidden)]
    fn accelerate(_kernel: Kernel, job: impl Job<Self>) -> usize {
        job.run_portable()
    }
}

/// What an entity without a local value, a *folder*, means to the entities below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Folders {
    /// Values pass through it unchanged.
    Transparent,
    /// Everything below it is left alone. So is everything below a node without a global.
    Opaque,
}

/// Collects the modifier components of a [`Propagate`].
pub struct ModifierSet<'w> {
    world: &'w mut World,
    ids: Vec<(TypeId, ComponentId)>,
    overriding_link: Option<OverridingLink>,
}

impl ModifierSet<'_> {
    /// Makes `M` a modifier. It must be stored in tables, and be neither the local nor the global.
    pub fn add<M: Component>(&mut self) -> &mut Self {
        const { assert_in_tables::<M>() };
        let id = self.world.register_component::<M>();
        self.ids.push((TypeId::of::<M>(), id));
        self
    }

    /// Makes `R` name the parent of an entity that has it, in place of the rule's link.
    #[doc(hidden)]
    pub fn override_link<R: Relationship<Mutability = Immutable>>(&mut self) -> &mut Self {
        const { assert_in_tables::<R>() };
        self.overriding_link = Some(OverridingLink::register::<R>(self.world));
        self
    }
}

/// The components of one [`Propagate`] in one world.
#[derive(Clone)]
pub struct Ids {
    pub(crate) link: ComponentId,
    pub(crate) overriding_link: Option<OverridingLink>,
    pub(crate) local: ComponentId,
    pub(crate) global: ComponentId,
    pub(crate) modifiers: std::sync::Arc<[(TypeId, ComponentId)]>,
}

impl Ids {
    pub(crate) fn register<P: Propagate>(world: &mut World) -> Self {
        const {
            assert_in_tables::<P::Local>();
            assert_in_tables::<P::Global>();
        }
        let mut set = ModifierSet { world, ids: Vec::new(), overriding_link: None };
        P::modifiers(&mut set);
        let ids = Self {
            modifiers: set.ids.into(),
            overriding_link: set.overriding_link,
            link: world.register_component::<P::Link>(),
            local: world.register_component::<P::Local>(),
            global: world.register_component::<P::Global>(),
        };
        // Like a query with conflicting access, this is a fault in the program's types.
        assert!(
            ids.inputs().all(|input| input != ids.global),
            "{}: the global component cannot also be the local or a modifier",
            std::any::type_name::<P>()
        );
        // A scan relies on meeting the local's column only once.
        assert!(
            ids.modifiers().all(|modifier| modifier != ids.local),
            "{}: the local component cannot also be a modifier",
            std::any::type_name::<P>()
        );
        ids
    }

    pub(crate) fn modifiers(&self) -> impl Iterator<Item = ComponentId> {
        self.modifiers.iter().map(|&(_, id)| id)
    }

    /// The components that can name an entity's parent.
    pub(crate) fn links(&self) -> impl Iterator<Item = ComponentId> {
        std::iter::once(self.link).chain(self.overriding_link.map(|link| link.id()))
    }

    /// The components whose change makes a node dirty.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = ComponentId> {
        std::iter::once(self.local).chain(self.modifiers())
    }
}

const fn assert_in_tables<C: Component>() {
    assert!(
        matches!(C::STORAGE_TYPE, StorageType::Table),
        "propagated components must be stored in tables, not in sparse sets"
    );
}

#[inline(always)]
pub(crate) fn compose_plain<P: Propagate>(
    parent: Option<&P::Global>,
    local: &P::Local,
) -> P::Global {
    match parent {
        Some(parent) => P::compose(parent, local),
        None => P::root(local),
    }
}

/// Recomputes a node that has no modifier, with the functions of `P` itself.
#[inline(always)]
pub(crate) fn update_portable<P: Propagate>(
    parent: Option<&P::Global>,
    local: &P::Local,
    global: &mut P::Global,
) -> bool {
    store::<P>(global, compose_plain::<P>(parent, local))
}

/// Puts `value` in `global` unless they are the same, and says whether it did.
#[inline(always)]
pub(crate) fn store<P: Propagate>(global: &mut P::Global, value: P::Global) -> bool {
    let changed = !P::same(global, &value);
    if changed {
        *global = value;
    }
    changed
}
