//! One player's targets, and how a pose gets into them.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bevy_animation::AnimationTargetId;
use bevy_ecs::prelude::*;
use bevy_mesh::morph::MorphWeights;
use bevy_orrery_ecs::prefetch::prefetch_all;
use bevy_orrery_ecs::{Owners, SharedWriter, Targets};
use bevy_transform::components::Transform;
use fixedbitset::FixedBitSet;
use glam::{Quat, Vec4};

use super::Skeleton;
use crate::animation::graphs::{CHANNELS_PER_SLOT, Layout, Recipe};

/// Which rig writes each entity.
#[derive(Default)]
pub struct Claims {
    pub transforms: Owners,
    pub morphs: Owners,
}

pub struct Writers<'a> {
    pub transforms: SharedWriter<'a, Transform>,
    pub morphs: SharedWriter<'a, MorphWeights>,
    /// A target that lacks a component which its pose is for.
    pub lacking: OnceLock<Entity>,
}

/// What a rig plays in this frame.
pub struct Playing {
    /// Its index among the compiled ones.
    pub graph: usize,
    pub recipe: Arc<Recipe>,
    /// Where they are among those of all rigs.
    pub active: Range<usize>,
}

pub struct Rig {
    pub player: Entity,
    pub skeleton: Skeleton,
    pub playing: Option<Playing>,
    /// In this frame: the slots that are Bevy's to write.
    pub withheld: FixedBitSet,
    members: Vec<(Entity, AnimationTargetId)>,
    /// That of the layout which the following were made for.
    version: Option<u64>,
    transforms: Bound,
    morphs: Bound,
}

/// Targets, and the slot of each.
#[derive(Default)]
struct Bound {
    targets: Targets,
    slots: Vec<u32>,
}

impl Rig {
    pub(super) fn new(player: Entity) -> Self {
        Self {
            player,
            skeleton: Skeleton::default(),
            playing: None,
            withheld: FixedBitSet::new(),
            members: Vec::new(),
            version: None,
            transforms: Bound::default(),
            morphs: Bound::default(),
        }
    }

    /// Must be followed by [`retain`](Self::retain).
    pub(super) fn join(&mut self, entity: Entity, id: AnimationTargetId) {
        self.members.push((entity, id));
    }

    pub(super) fn retain(&mut self, belongs: impl Fn(Entity, AnimationTargetId) -> bool) {
        self.members.retain(|&(entity, id)| belongs(entity, id));
        self.version = None;
    }

    pub(super) fn ids(&self) -> Vec<AnimationTargetId> {
        let mut ids: Vec<_> = self.members.iter().map(|&(_, id)| id).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// Finds each target's slot, unless that is known.
    pub fn bind(&mut self, layout: &Layout, claims: &mut Claims) {
        if self.version.replace(layout.version()) == Some(layout.version()) {
            return;
        }
        (self.transforms, self.morphs) = Default::default();
        for &(entity, id) in &self.members {
            let Some(slot) = layout.slot(id) else { continue };
            self.transforms.push(entity, slot, &mut claims.transforms);
            if layout.has_morphs(slot) {
                self.morphs.push(entity, slot, &mut claims.morphs);
            }
        }
    }

    /// The targets that have a slot.
    pub fn bound(&self) -> impl ExactSizeIterator<Item = (Entity, usize)> {
        let Bound { targets, slots } = &self.transforms;
        targets.entities().zip(slots.iter().map(|&slot| slot as usize))
    }

    /// The targets that we gave a value in this frame, or would have but for a missing component.
    pub fn posed(&self, layout: &Layout) -> impl Iterator<Item = Entity> {
        let is_covered = |slot: usize, Playing { recipe, .. }: &Playing| {
            recipe.fields[slot].contains(&true)
                || layout.morphs(slot).is_some_and(|(first, _)| recipe.cover.contains(first))
        };
        let is_posed = move |slot| {
            self.playing.as_ref().is_some_and(|it| is_covered(slot, it))
                && !self.withheld.contains(slot)
        };
        self.bound().filter(move |&(_, slot)| is_posed(slot)).map(|(entity, _)| entity)
    }

    /// Asks for the rows of the first of `next`, and for the lists that lead to those of the second.
    pub fn prefetch(next: &[Self], writers: &Writers) {
        if let Some(Self { playing: Some(_), transforms, morphs, .. }) = next.first() {
            writers.transforms.prefetch(&transforms.targets);
            writers.morphs.prefetch(&morphs.targets);
        }
        if let Some(Self { playing: Some(_), transforms, morphs, .. }) = next.get(1) {
            for Bound { targets, slots } in [transforms, morphs] {
                targets.prefetch();
                prefetch_all(slots);
            }
        }
    }

    /// As in Bevy, what is written counts as changed, even if its value is the same.
    pub fn write(&mut self, pose: &[Vec4], layout: &Layout, writers: &Writers) {
        let Some(Playing { recipe, .. }) = &self.playing else { return };
        let Recipe { cover, fields, .. } = &**recipe;
        let locals = &pose.as_chunks::<CHANNELS_PER_SLOT>().0[..fields.len()];
        let is_ours = |slot| !self.withheld.contains(slot);
        let posed = |slot: usize| {
            let has = fields[slot];
            ((has[0] || has[1] || has[2]) && is_ours(slot)).then(|| (has, &locals[slot]))
        };
        self.transforms.write(&writers.transforms, &writers.lacking, posed, |(has, new), local| {
            if has[0] {
                local.translation = new[0].truncate();
            }
            if has[1] {
                local.rotation = Quat::from_vec4(new[1]);
            }
            if has[2] {
                local.scale = new[2].truncate();
            }
        });

        let morphed = |slot| layout.morphs(slot).filter(|it| cover.contains(it.0) && is_ours(slot));
        self.morphs.write(&writers.morphs, &writers.lacking, morphed, |(first, count), morphs| {
            let weights = pose[first..].iter().flat_map(|four| four.to_array()).take(count);
            morphs.weights_mut().iter_mut().zip(weights).for_each(|(to, from)| *to = from);
        });
    }
}

impl Bound {
    fn push(&mut self, entity: Entity, slot: usize, owners: &mut Owners) {
        owners.claim(&mut self.targets, entity);
        self.slots.push(slot as u32);
    }

    /// Gives each target the value of its slot, if there is one.
    #[inline(always)]
    fn write<C: Component, V>(
        &mut self,
        writer: &SharedWriter<C>,
        lacking: &OnceLock<Entity>,
        value: impl Fn(usize) -> Option<V>,
        put: impl Fn(V, &mut C),
    ) {
        let Self { targets, slots } = self;
        // The writer passes over targets without the component.
        let (mut next, mut gap) = (0, None);
        let wanted =
            |range: Range<usize>| range.into_iter().find(|&it| value(slots[it] as usize).is_some());
        writer.write(targets, |index, component| {
            if index != next {
                std::hint::cold_path();
                gap = gap.or_else(|| wanted(next..index));
            }
            next = index + 1;
            value(slots[index] as usize).map(|value| put(value, component)).is_some()
        });
        if let Some(index) = gap.or_else(|| wanted(next..slots.len())) {
            _ = targets.entities().nth(index).map(|entity| lacking.set(entity));
        }
    }
}
