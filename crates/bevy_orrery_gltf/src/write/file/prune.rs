//! Takes out of the draft what the world's edits have left with no user, and closes the gaps.

use std::collections::HashMap;

use serde_json::Value;

use crate::json::{self, as_index};
use crate::list::{List, Lists};
use crate::schema::{VARIANTS, pointer_of};
use crate::write::draft::{Draft, Parent};
use crate::write::references::{self, Renumber};

impl Draft {
    /// Puts edited items in the places of their originals, or else has them animated as those are.
    pub(super) fn settle(&mut self) {
        let mut by_nodes = self.flags();
        self.each_reference(List::Nodes, &|_| true, &mut marking(&mut by_nodes));
        self.settle_edits(&[List::Cameras, List::Lights, List::Meshes], &by_nodes);
        if !self.edits[List::Materials].is_empty() {
            self.settle_edits(&[List::Materials], &self.materials_in_use());
        }
    }

    pub(super) fn prune(&mut self) {
        let mut kept = self.flags();
        for list in List::ALL {
            let is_top =
                matches!(list, List::Scenes | List::Animations | List::Skins | List::Buffers);
            let own = &mut kept[list];
            let count = if is_top { own.len() } else { self.pinned[list] };
            own[..count].fill(true);
            self.spare[list].iter().for_each(|&index| own[index] = true);
        }
        for (is_kept, parent) in kept[List::Nodes].iter_mut().zip(&self.parents) {
            *is_kept |= *parent != Parent::Blank;
        }
        references::of_any_object(&mut self.root["asset"], &mut marking(&mut kept));
        for list in List::ALL {
            let own = kept[list].clone();
            self.each_reference(list, &|index| own[index], &mut marking(&mut kept));
        }
        self.keep(&kept);
    }

    fn flags(&self) -> Lists<Vec<bool>> {
        Lists::new(|list| vec![false; self.len(list)])
    }

    /// Passes the references of the chosen items of `list` through `renumber`.
    fn each_reference(
        &mut self,
        list: List,
        is_chosen: &dyn Fn(usize) -> bool,
        renumber: Renumber,
    ) {
        for index in (0..self.len(list)).filter(|&index| is_chosen(index)) {
            match list {
                List::Nodes => references::of_node(&mut self.nodes[index], renumber),
                _ => references::of_item(list, &mut self.lists[list][index], renumber),
            }
        }
    }

    fn renumber(&mut self, renumber: Renumber) {
        List::ALL.into_iter().for_each(|list| self.each_reference(list, &|_| true, renumber));
        references::of_any_object(&mut self.root["asset"], renumber);
    }

    /// The materials that primitives have, leaving out meshes that have lost their nodes. A variant that gave a
    /// primitive its own material does not count once that is edited: it is to follow the edit.
    fn materials_in_use(&self) -> Lists<Vec<bool>> {
        let mut in_use = self.flags();
        let meshes = self.nodes.iter().filter_map(|node| node.mesh);
        meshes
            .chain(self.spare[List::Meshes].iter().copied())
            .for_each(|it| in_use[List::Meshes][it] = true);
        let originals: HashMap<_, _> =
            self.edits[List::Materials].iter().map(|it| (it.1, it.0)).collect();
        for (index, mesh) in self.lists[List::Meshes].iter().enumerate() {
            let primitives =
                if in_use[List::Meshes][index] { json::items(&mesh["primitives"]) } else { &[] };
            for primitive in primitives {
                let own = as_index(&primitive["material"]);
                let mappings = json::items(&primitive["extensions"][VARIANTS]["mappings"]).iter();
                let variants = mappings.filter_map(|it| as_index(&it["material"]));
                let variants =
                    variants.filter(|it| own.and_then(|own| originals.get(&own)) != Some(it));
                variants.chain(own).for_each(|material| in_use[List::Materials][material] = true);
            }
        }
        in_use
    }

    /// Moves each edited item into the place of its original, if that is out of use. So whatever else
    /// names the original, an animation or a variant or an unknown extension, follows the edit.
    fn settle_edits(&mut self, lists: &[List], in_use: &Lists<Vec<bool>>) {
        let (mut moves, mut copies) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for &list in lists {
            let mut is_taken = in_use[list].clone();
            for (original, edited) in std::mem::take(&mut self.edits[list]) {
                if in_use[list][edited] && !std::mem::replace(&mut is_taken[original], true) {
                    self.lists[list][original] = self.lists[list][edited].take();
                    moves.insert((list, edited), original);
                } else if in_use[list][edited] {
                    copies.entry((list, original)).or_default().push(edited);
                }
            }
        }
        self.animate_copies(&copies);
        if !moves.is_empty() {
            self.renumber(&mut |list, index| Some(*moves.get(&(list, index)).unwrap_or(&index)));
        }
    }

    /// Repeats each channel that points into an item for that item's `copies`.
    fn animate_copies(&mut self, copies: &HashMap<(List, usize), Vec<usize>>) {
        let all = self.lists[List::Animations].iter_mut().filter(|_| !copies.is_empty());
        for channels in all.filter_map(|it| it.get_mut("channels")?.as_array_mut()) {
            for position in 0..channels.len() {
                let pointer = pointer_of(&channels[position]["target"]).unwrap_or_default();
                let item = List::split_pointer(&pointer)
                    .and_then(|(list, index, _)| copies.get(&(list, index)));
                for &copy in item.into_iter().flatten() {
                    let mut channel = channels[position].clone();
                    references::of_channel(&mut channel, &mut |_, _| Some(copy));
                    channels.push(channel);
                }
            }
        }
    }

    fn keep(&mut self, kept: &Lists<Vec<bool>>) {
        if List::ALL.iter().all(|&list| !kept[list].contains(&false)) {
            return;
        }
        let numbers = Lists::new(|list| {
            let mut next = 0..;
            kept[list].iter().map(|&is_kept| is_kept.then(|| next.next())?).collect::<Vec<_>>()
        });
        for list in List::ALL {
            let mut flags = kept[list].iter();
            let mut is_kept = || flags.next() == Some(&true);
            match list {
                List::Nodes => self.nodes.retain(|_| is_kept()),
                _ => self.lists[list].retain(|_: &Value| is_kept()),
            }
        }
        self.renumber(&mut |list, index| *numbers[list].get(index)?);
    }
}

/// Flags each item that is named, and changes nothing.
fn marking(flags: &mut Lists<Vec<bool>>) -> impl FnMut(List, usize) -> Option<usize> {
    |list, index| {
        flags[list].get_mut(index).into_iter().for_each(|flag| *flag = true);
        Some(index)
    }
}
