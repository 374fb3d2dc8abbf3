//! Which nodes a layer moves.

use crate::NamePath;

/// Which nodes a [`Layer`](crate::Layer) moves, by whole subtrees. The default is all of them.
///
/// A path here means each node whose own path ends so: mostly a name will do.
///
/// ```
/// # use bevy_orrery_animation::Mask;
/// let arms_and_chest = Mask::only("Spine").without("Neck");
/// let all_but_one_hand = Mask::default().without("LeftArm/Hand");
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Mask {
    starts_empty: bool,
    /// The tops of subtrees, and whether each is in.
    subtrees: Vec<(NamePath, bool)>,
}

impl Mask {
    /// This node, and all below it.
    pub fn only(node: impl Into<NamePath>) -> Self {
        Self { starts_empty: true, subtrees: Vec::new() }.with(node)
    }

    /// Takes in this node, and all below it that no other call names.
    #[must_use]
    pub fn with(mut self, node: impl Into<NamePath>) -> Self {
        self.subtrees.push((node.into(), true));
        self
    }

    /// Leaves out this node, and all below it that no other call names.
    #[must_use]
    pub fn without(mut self, node: impl Into<NamePath>) -> Self {
        self.subtrees.push((node.into(), false));
        self
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &NamePath> {
        self.subtrees.iter().map(|(path, _)| path)
    }

    /// Whether a node is in, given which paths mean it, and whether its parent is in.
    pub(crate) fn holds(&self, means_it: impl Fn(&NamePath) -> bool, parent: Option<bool>) -> bool {
        let own = self.subtrees.iter().rfind(|(path, _)| means_it(path));
        own.map(|&(_, is_in)| is_in).or(parent).unwrap_or(!self.starts_empty)
    }
}
