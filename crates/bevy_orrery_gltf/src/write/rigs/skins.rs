//! Gives each copy of a file its skins, bound to its own nodes.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use bevy_orrery_scene::NodePath;
use bevy_orrery_scene::deform::Skin;
use serde_json::Value;

use super::RigWriter;
use super::new_skins::NewSkins;
use crate::json::{self, as_index};
use crate::list::List;
use crate::schema::Node;
use crate::write::copies::is_home;
use crate::write::draft::{Draft, Parent};
use crate::write::nodes::deformed::Skinned;
use crate::write::references;

impl RigWriter<'_, '_> {
    pub fn add_skins(&mut self, skinned: Vec<Skinned>) {
        let skin_of = |node: &Node| as_index(&node.rest.0["skin"]);
        let (mut users, mut others) = (Vec::new(), Vec::new());
        for Skinned { node, copy, in_world } in skinned {
            let in_file = copy.zip(skin_of(&self.draft.nodes[node]));
            match in_world
                .filter(|it| in_file.is_none_or(|in_file| !self.is_as_in_file(it, in_file)))
            {
                Some(in_world) => others.push((node, in_world, in_file)),
                None => users.extend(in_file.map(|in_file| (node, in_file))),
            }
        }
        let in_use: HashSet<_> = users.iter().map(|&(_, skin)| skin).collect();

        // First in the files' order, with those that no node had there either.
        let mut wanted = Vec::new();
        for (home, source) in self.sources.iter().enumerate().filter(|(_, it)| it.is_whole) {
            let had_users: HashSet<_> =
                source.content.file.tree.nodes.iter().filter_map(skin_of).collect();
            for (index, skin) in source.held[List::Skins].iter().enumerate() {
                let is_intact =
                    joints(skin).all(|joint| self.copies[home].nodes.contains_key(&joint));
                if source.is_pinned
                    || in_use.contains(&(home, index))
                    || is_intact && !had_users.contains(&index)
                {
                    wanted.push((home, index));
                }
            }
        }
        let (mut numbers, mut disturbed) = (HashMap::new(), BTreeSet::new());
        for (copy, skin) in wanted.into_iter().chain(users.iter().map(|&(_, skin)| skin)) {
            numbers.entry((copy, skin)).or_insert_with(|| {
                let index = self.add_skin(copy, skin);
                let copy = &self.copies[copy];
                disturbed.extend((copy.is_relinked || copy.original.is_some()).then_some(index));
                index
            });
        }
        for (node, skin) in users {
            self.draft.nodes[node].rest.0["skin"] = numbers[&skin].into();
        }
        let mut known = NewSkins::default();
        for (node, in_world, in_file) in others {
            let json = in_file.map(|(copy, skin)| self.held_skin(copy, skin)).unwrap_or_default();
            let index = self.add_new_skin(node, &in_world, &json, &mut known);
            self.draft.nodes[node].rest.0["skin"] = index.into();
            disturbed.insert(index);
        }
        self.draft.mend_skeletons(&disturbed);
    }

    fn held_skin(&self, copy: usize, index: usize) -> Value {
        self.sources[self.copies[copy].source].held[List::Skins][index].clone()
    }

    /// Whether an occurrence's skin has the matrices and the joints that a copy gives one of its file's.
    fn is_as_in_file(
        &self,
        (path, skin): &(NodePath, &Skin),
        (copy, index): (usize, usize),
    ) -> bool {
        let Some(Some(imported)) = self.copies[copy].spawn.rig.skeletons.get(&index) else {
            return false;
        };
        let joints = imported.joints.iter().map(|&joint| self.find(copy, joint));
        imported.inverse_binds == *skin.inverse_binds() && joints.eq(self.joint_nodes(path, skin))
    }

    fn add_skin(&mut self, copy: usize, index: usize) -> usize {
        let mut skin = self.held_skin(copy, index);
        if !is_home(self.sources, copy) {
            self.sources[self.copies[copy].source].strip_from_copy(&mut skin, self.draft);
        }
        for joint in joints(&skin) {
            if self.find(copy, joint).is_none() {
                self.add_stand_in(copy, joint);
                let problem =
                    "some of its joints are gone, and bare nodes in their rest poses stand in";
                self.draft.lose(List::Skins.at(index), problem);
            }
        }
        // A bare node takes the slot of a joint that the file lacked, in the tree of the others.
        let mut parent = joints(&skin).find_map(|joint| self.find(copy, joint));
        references::of_item(List::Skins, &mut skin, &mut |list, index| match list {
            List::Nodes if index == references::NO_INDEX => {
                let bare = self.draft.push_node(Node::default(), parent, None);
                parent.get_or_insert(bare);
                Some(bare)
            }
            List::Nodes => self.find(copy, index),
            _ => Some(index),
        });
        self.draft.push(List::Skins, skin)
    }

    /// The node that serves a copy as one of its file's. A clone of a mesh alone stays bound to the
    /// joints that it was bound to.
    fn find(&self, copy: usize, node: usize) -> Option<usize> {
        let own = &self.copies[copy];
        let home = own.spawn.entity(node).is_none().then_some(own.source);
        let mut candidates = [Some(copy), own.original, home].into_iter().flatten();
        let found = candidates.find_map(|copy| self.copies[copy].nodes.get(&node));
        found.or(own.stand_ins.get(&node)).copied()
    }

    /// Adds a node for a joint that is gone, and for each of its ancestors that is.
    fn add_stand_in(&mut self, copy: usize, joint: usize) {
        let tree = &self.sources[self.copies[copy].source].content.file.tree;
        let line = std::iter::successors(Some(joint), |&node| tree.parents[node]);
        let gone: Vec<_> = line.take_while(|&node| self.find(copy, node).is_none()).collect();
        let mut parent = gone.last().and_then(|&top| self.find(copy, tree.parents[top]?));
        for node in gone.into_iter().rev() {
            let index = self.draft.push_node(tree.nodes[node].pose_alone(), parent, None);
            self.copies[copy].stand_ins.insert(node, index);
            parent = Some(index);
        }
        self.copies[copy].is_relinked = true;
    }
}

fn joints(skin: &Value) -> impl Iterator<Item = usize> {
    json::items(&skin["joints"]).iter().filter_map(as_index)
}

impl Draft {
    /// glTF wants the joints of a skin in one tree, and its `skeleton` above them all.
    fn mend_skeletons(&mut self, skins: &BTreeSet<usize>) {
        if skins.is_empty() {
            return;
        }
        let (places, mut scattered) = (self.places(), HashSet::new());
        for &skin in skins {
            let skin = &mut self.lists[List::Skins][skin];
            let tops: HashSet<_> = joints(skin).map(|joint| places[joint].0).collect();
            if tops.len() > 1 {
                scattered
                    .extend(tops.into_iter().filter(|&top| self.parents[top] == Parent::Scene));
            }
            let holds_all =
                |top: usize| joints(skin).all(|it| places[top].1.contains(&places[it].1.start));
            if !as_index(&skin["skeleton"]).is_none_or(holds_all) {
                json::set(skin, &["skeleton"], None);
            }
        }
        if scattered.len() > 1 {
            let children: Vec<_> =
                self.roots.extract_if(.., |root| scattered.contains(root)).collect();
            let top = self.push_node(Node::default(), None, None);
            children.iter().for_each(|&child| self.parents[child] = Parent::Node(top));
            self.nodes[top].children = children;
        }
    }

    /// For each node, the top of its tree, and the positions of its subtree in a walk of all trees.
    fn places(&self) -> Vec<(usize, Range<usize>)> {
        let (mut places, mut order) = (vec![(0, 0..0); self.nodes.len()], Vec::new());
        for top in (0..self.nodes.len()).filter(|&it| !matches!(self.parents[it], Parent::Node(_)))
        {
            let mut waiting = vec![top];
            while let Some(node) = waiting.pop() {
                places[node] = (top, order.len()..order.len() + 1);
                order.push(node);
                waiting.extend(&self.nodes[node].children);
            }
        }
        for &node in order.iter().rev() {
            if let Parent::Node(parent) = self.parents[node] {
                places[parent].1.end = places[parent].1.end.max(places[node].1.end);
            }
        }
        places
    }
}
