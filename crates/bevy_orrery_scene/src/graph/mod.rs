//! Reads and edits that go by paths, and work from the world as it is now.

mod edits;
mod exact;
mod path;
mod reads;
mod source;
mod visit;

pub use edits::SceneEdits;
pub use path::{NodePath, Selection};
pub use reads::ReadScene;
pub use source::Scene;
pub use visit::{Occurrence, Visit};
