//! All that writes the index, in the order of an update: edits, moves, and the settling of the trees.

mod edits;
mod moves;
mod settle;

pub(crate) use edits::Description;
