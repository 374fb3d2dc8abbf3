//! Writes skins and animations, once every occurrence has its node.

pub mod animations;
mod new_clips;
mod new_skins;
mod skins;

use bevy_ecs::prelude::*;

use super::copies::Copies;
use super::draft::Draft;
use super::nodes::deformed::Skinned;
use super::sources::Source;
use super::survey::bindings::Bindings;

pub struct RigWriter<'a, 'w> {
    pub world: &'w World,
    pub draft: &'a mut Draft,
    pub sources: &'a [Source],
    /// They gain the nodes that stand in for joints.
    pub copies: &'a mut Copies,
    pub bindings: &'a Bindings,
}

impl RigWriter<'_, '_> {
    pub fn write(mut self, skinned: Vec<Skinned>) {
        self.add_skins(skinned);
        let vacated = self.add_animations();
        self.add_new_clips(vacated);
    }
}
