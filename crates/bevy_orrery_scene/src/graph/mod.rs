//! Reads and edits that go by paths, and work from the world as it is now.

mod commands;
mod cycles;
mod edits;
mod exact;
mod path;
mod reads;
mod source;
mod unshare;
mod visit;

pub use commands::SceneCommands;
pub(crate) use cycles::Users;
pub use edits::SceneEdits;
pub use path::{NodePath, Selection};
pub use reads::ReadScene;
pub(crate) use reads::product;
pub use source::Scene;
pub(crate) use source::{Graph, unshared_children};
pub use visit::{Occurrence, Visit};
