//! Checks the assembled file for what edits may have broken. What can be mended is, and the rest is dropped and
//! listed.

use std::collections::HashSet;

use bevy_orrery_scene::Attribute;
use serde_json::{Value, json};

use crate::json::{self, as_index};
use crate::list::List;
use crate::schema::{
    EMISSIVE_STRENGTH, PBR, SINGLE_ROOT, TEXTURE_TRANSFORM, VISIBILITY, pointer_of,
};
use crate::write::draft::{Draft, without};

/// The objects that mean the same when they are empty as when they are absent.
const IMPLIED: [&str; 5] = ["extensions", PBR, TEXTURE_TRANSFORM, VISIBILITY, EMISSIVE_STRENGTH[1]];
/// The members that can be animated, and have no default.
const NEVER_IMPLIED: [&str; 3] = ["zfar", "aspectRatio", "range"];

impl Draft {
    /// Leaves only channels whose targets exist and have no earlier channel, and only animations with channels.
    pub(super) fn check_animations(&mut self) {
        for (index, mut animation) in
            std::mem::take(&mut self.lists[List::Animations]).into_iter().enumerate()
        {
            let place = match animation["name"].as_str() {
                Some(name) => format!("the clip {name:?}"),
                None => List::Animations.at(index).to_string(),
            };
            let mut targets = HashSet::new();
            let mut channels = json::items(&animation["channels"]).to_vec();
            channels.retain(|channel| {
                let Some(pointer) = pointer_of(&channel["target"]) else { return true };
                let problem = match pointer {
                    _ if channel["target"].get("node").is_none() && !self.resolves(&pointer) => {
                        "that is gone"
                    }
                    _ if !targets.insert(pointer.clone()) => "an earlier one is for that too",
                    _ => return true,
                };
                self.lose(
                    &place,
                    format_args!("its channel for {pointer:?} is left out, as {problem}"),
                );
                false
            });
            if !channels.is_empty() {
                animation["channels"] = channels.into();
                self.push(List::Animations, animation);
            } else if index < self.pinned[List::Animations] {
                let idle = self.idle_animation(&animation);
                self.push(List::Animations, idle);
            }
        }
    }

    /// What holds the number of an animation that is gone. glTF demands a channel, but no target.
    fn idle_animation(&mut self, old: &Value) -> Value {
        let input = self.push_times(&[0.0]);
        let output = self.push_accessor(&Attribute::new(&[[0.0; 3]]), None, false);
        let mut idle = without(old, &[]);
        idle["channels"] = json!([{ "sampler": 0, "target": { "path": "translation" } }]);
        idle["samplers"] = json!([{ "input": input, "output": output }]);
        idle
    }

    /// Whether a pointer names a property that exists or has a default. It adds the empty objects that this takes.
    fn resolves(&mut self, pointer: &str) -> bool {
        let Some((list, index, rest)) = List::split_pointer(pointer) else {
            return !List::ALL
                .iter()
                .any(|list| pointer.starts_with(&format!("{}/", list.pointer())));
        };
        let item = match list {
            List::Nodes => self.nodes.get_mut(index).map(|node| &mut node.rest.0),
            _ => self.lists[list].get_mut(index),
        };
        let Some(item) = item else { return false };
        let mut keys: Vec<_> = rest.split('/').collect();
        let last = keys.pop().unwrap_or_default();
        let ends = (1..=keys.len()).map(|count| format!("/{}", keys[..count].join("/")));
        let present = ends.take_while(|it| item.pointer(it).is_some()).count();
        if NEVER_IMPLIED.contains(&last) {
            return item.pointer(&format!("/{rest}")).is_some();
        }
        // A node's weights have their mesh's for a default.
        if present == keys.len() || keys == ["weights"] {
            return true;
        }
        let is_implied = keys[present..].iter().all(|key| IMPLIED.contains(key));
        if is_implied {
            json::set(item, &keys, Some(json!({})));
        }
        is_implied
    }

    /// Takes back a declaration that is no longer true.
    pub(super) fn check_single_root(&mut self) {
        let is_first =
            |scene: &Value| json::items(&scene["nodes"]).iter().map(as_index).eq([Some(0)]);
        let is_true = matches!(&self.lists[List::Scenes][..], [only] if is_first(only))
            && crate::read::exact_pose(&self.nodes[0]) == glam::DAffine3::IDENTITY;
        if !is_true && self.used.shift_remove(SINGLE_ROOT) {
            self.lose(
                format_args!("the extension {SINGLE_ROOT:?}"),
                "the scene no longer is one root with no transform",
            );
        }
    }
}
