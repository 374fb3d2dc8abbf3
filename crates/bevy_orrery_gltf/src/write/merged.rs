//! Makes one JSON object of many, in time that is linear in their sizes.

use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::json::{self, Object};

type Members = BTreeMap<String, Box<RawValue>>;

/// The members of the objects so far. Of two values for a key, the first counts.
#[derive(Default)]
pub struct Merged {
    members: Object,
    /// The members that are themselves merged.
    inner: BTreeMap<String, Merged>,
    /// Once a second `extras` is met, the members of all, if the first is an object.
    extras: Option<Option<Members>>,
    /// Whether those are more than the first had, whose text otherwise stays.
    has_more_extras: bool,
}

impl Merged {
    /// Returns the paths of the members that are there already with another value.
    pub fn add(&mut self, other: Value) -> Vec<String> {
        let mut clashes = Vec::new();
        let Value::Object(members) = other else { return clashes };
        for (key, value) in members {
            let shown = key.escape_debug();
            match (self.members.get_mut(&key), key.as_str(), value) {
                (_, "asset" | "extensions", value @ Value::Object(_)) => {
                    let paths = self.inner.entry(key.clone()).or_default().add(value);
                    clashes.extend(paths.into_iter().map(|path| format!("{shown}.{path}")));
                }
                (None, _, value) => _ = self.members.insert(key.clone(), value),
                (Some(old), _, value) if *old == value => {}
                (Some(Value::String(old)), "copyright", Value::String(new)) => {
                    if !old.contains(&new) {
                        *old = format!("{old}\n{new}");
                    }
                }
                (Some(Value::String(old)), "extras", Value::String(new)) => {
                    let all = self.extras.get_or_insert_with(|| serde_json::from_str(old).ok());
                    match all.as_mut().and_then(|all| unite(all, &new)) {
                        Some(has_grown) => self.has_more_extras |= has_grown,
                        None => clashes.push(shown.to_string()),
                    }
                }
                _ => clashes.push(shown.to_string()),
            }
        }
        clashes
    }

    pub fn finish(self) -> Value {
        let mut object = Value::from(self.members);
        for (key, inner) in self.inner {
            json::set(&mut object, &[&key], Some(inner.finish()));
        }
        if self.has_more_extras {
            object["extras"] =
                serde_json::to_string(&self.extras).expect("keys are strings").into();
        }
        object
    }
}

/// Adds the members of a JSON object, unless a key would have two values. Says whether any was new.
fn unite(all: &mut Members, text: &str) -> Option<bool> {
    let (new, count) = (serde_json::from_str::<Members>(text).ok()?, all.len());
    if new.iter().any(|(key, value)| all.get(key).is_some_and(|old| old.get() != value.get())) {
        return None;
    }
    all.extend(new);
    Some(all.len() > count)
}
