//! What programs ask of the index. Each file is one kind of query.

mod near_pixel;
mod nearest;
mod overlap;
mod pick;
mod ray_cast;
mod rectangle;

pub use pick::Hit;
pub use ray_cast::RayCast;
