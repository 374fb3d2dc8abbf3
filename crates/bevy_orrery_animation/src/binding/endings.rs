//! Sorts the nodes of a tree by the ends of their paths, as far as it is asked to.

use bevy_platform::collections::HashMap;

/// The nodes whose paths end with the same names.
struct Group {
    /// Each with the ancestor whose name comes before those.
    members: Vec<(usize, Option<usize>)>,
    is_split: bool,
}

pub(super) struct Endings<'a> {
    /// The first has all nodes.
    groups: Vec<Group>,
    /// For a group and one more name, the group of those that have it.
    parts: HashMap<(usize, &'a str), usize>,
}

impl<'a> Endings<'a> {
    pub fn new(nodes: usize) -> Self {
        let members = (0..nodes).map(|node| (node, Some(node))).collect();
        Self { groups: vec![Group { members, is_split: false }], parts: HashMap::new() }
    }

    /// The node whose path shares more of the last `names` than any other. `read` gives a node's name and parent.
    pub fn best(
        &mut self,
        names: &[String],
        read: impl Fn(usize) -> (Option<&'a str>, Option<usize>),
    ) -> Option<usize> {
        let mut group = 0;
        for name in names.iter().rev() {
            self.split(group, &read);
            let parts: &HashMap<(usize, &str), usize> = &self.parts;
            let Some(&part) = parts.get(&(group, name.as_str())) else { break };
            if let [(only, _)] = self.groups[part].members[..] {
                return Some(only);
            }
            group = part;
        }
        None
    }

    fn split(&mut self, group: usize, read: impl Fn(usize) -> (Option<&'a str>, Option<usize>)) {
        if std::mem::replace(&mut self.groups[group].is_split, true) {
            return;
        }
        for (node, next) in std::mem::take(&mut self.groups[group].members) {
            let Some((Some(name), parent)) = next.map(&read) else { continue };
            let part = *self.parts.entry((group, name)).or_insert_with(|| {
                self.groups.push(Group { members: Vec::new(), is_split: false });
                self.groups.len() - 1
            });
            self.groups[part].members.push((node, parent));
        }
    }
}
