//! Bevy's clips in our form. Each is compiled when it first plays, and again after an edit.

mod clip;
mod events;
mod keys;
mod seal;

use bevy_animation::AnimationClip;
use bevy_asset::{AssetId, Assets};
use bevy_platform::collections::{HashMap, HashSet};

pub use clip::{Clip, Property, Track};
pub use events::Events;

use super::SlowReason;

pub type ClipId = AssetId<AnimationClip>;

#[derive(Default)]
pub struct Clips {
    compiled: HashMap<ClipId, Clip>,
    /// Edited or removed since the last frame.
    edited: HashSet<ClipId>,
    /// Edited in the frame before that too. To compile them in every frame would not pay.
    restless: HashSet<ClipId>,
}

impl Clips {
    /// Forgets the clips that are out of date, and names them. Call it once a frame.
    pub fn sweep(&mut self, assets: &Assets<AnimationClip>, are_changed: bool) -> HashSet<ClipId> {
        let mut forgotten = HashSet::new();
        if !are_changed && self.edited.is_empty() {
            return forgotten;
        }
        let edited_before = std::mem::take(&mut self.edited);
        self.compiled.retain(|&id, clip| {
            let is_edited = !assets.get(id).is_some_and(|source| clip.matches(source));
            self.edited.extend(is_edited.then_some(id));
            let is_stale = is_edited || self.restless.contains(&id);
            forgotten.extend(is_stale.then_some(id));
            !is_stale
        });
        self.restless = &self.edited & &edited_before;
        forgotten
    }

    /// `None` while the clip is not loaded.
    pub fn get(&mut self, id: ClipId, assets: &mut Assets<AnimationClip>) -> Option<&mut Clip> {
        let source = assets.get_mut_untracked(id)?;
        let compile = || match self.restless.contains(&id) {
            true => Clip::refuse(source, SlowReason::RestlessClip),
            false => Clip::compile(source),
        };
        Some(self.compiled.entry(id).or_insert_with(compile))
    }
}
