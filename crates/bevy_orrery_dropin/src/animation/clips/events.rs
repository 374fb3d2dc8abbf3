//! When the events of a clip's targets may be due. Only Bevy's system can fire them.

use bevy_animation::{ActiveAnimation, AnimationClip, AnimationTargetId};
use bevy_platform::collections::HashMap;
use bevy_reflect::PartialReflect;
use bevy_reflect::structs::Struct;

/// The times of one target's events.
#[derive(Clone, PartialEq)]
pub struct Events(Vec<f32>);

impl Events {
    /// Reads a private field, by reflection. `None` if that has another shape than in Bevy 0.20.
    pub fn of(clip: &AnimationClip) -> Option<HashMap<AnimationTargetId, Self>> {
        let time = |event: &dyn PartialReflect| {
            event.reflect_ref().as_struct().ok()?.field("time")?.try_downcast_ref::<f32>().copied()
        };
        let mut all = HashMap::new();
        for (key, events) in clip.field("events")?.reflect_ref().as_map().ok()?.iter() {
            // Events of no target are fired by another system, which stays.
            if let Some(target) = key.reflect_ref().as_enum().ok()?.field_at(0) {
                let times = events.reflect_ref().as_list().ok()?.iter().map(time);
                all.insert(*target.try_downcast_ref()?, Self(times.collect::<Option<_>>()?));
            }
        }
        Some(all)
    }

    /// True whenever Bevy would fire one in this frame, and now and then when it would not.
    pub fn may_fire(&self, animation: &ActiveAnimation) -> bool {
        let Some(before) = animation.last_seek_time().filter(|_| !animation.is_paused()) else {
            return false;
        };
        let passed = before.min(animation.seek_time())..=before.max(animation.seek_time());
        animation.just_completed()
            || !animation.is_finished() && self.0.iter().any(|time| passed.contains(time))
    }
}
