//! Which nodes a layer moves.

/// Which nodes a [`Layer`](crate::Layer) moves, by whole subtrees. The default is all of them.
///
/// ```
/// # use bevy_orrery_animation::Mask;
/// let arms_and_chest = Mask::only("Spine").without("Neck");
/// let all_but_the_tail = Mask::default().without("Tail");
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Mask {
    starts_empty: bool,
    /// Names, and whether the subtrees of that name are in.
    subtrees: Vec<(String, bool)>,
}

impl Mask {
    /// The node of this name, and all below it.
    pub fn only(name: &str) -> Self {
        Self { starts_empty: true, subtrees: Vec::new() }.with(name)
    }

    /// Takes in the node of this name, and all below it that no other call names.
    #[must_use]
    pub fn with(mut self, name: &str) -> Self {
        self.subtrees.push((name.into(), true));
        self
    }

    /// Leaves out the node of this name, and all below it that no other call names.
    #[must_use]
    pub fn without(mut self, name: &str) -> Self {
        self.subtrees.push((name.into(), false));
        self
    }

    /// Whether a node is in, given whether its parent is.
    pub(crate) fn holds(&self, name: Option<&str>, parent: Option<bool>) -> bool {
        let own = self.subtrees.iter().rfind(|(other, _)| Some(other.as_str()) == name);
        own.map(|&(_, is_in)| is_in).or(parent).unwrap_or(!self.starts_empty)
    }
}
