//! Whether a new use would close a cycle.

use std::hash::Hash;

use bevy_platform::collections::HashSet;

/// Whether steps `down` lead from `top` to `bottom`. `up` must take the same steps backwards.
///
/// It searches from both ends by turns, so it costs twice the smaller of what is below `top` and
/// what is above `bottom`.
pub(crate) fn leads_to<T: Copy + Eq + Hash, Down, Up>(
    [top, bottom]: [T; 2],
    down: impl Fn(T) -> Down,
    up: impl Fn(T) -> Up,
) -> bool
where
    Down: Iterator<Item = T>,
    Up: Iterator<Item = T>,
{
    top == bottom || steps(top, down).zip(steps(bottom, up)).any(|(a, b)| a == bottom || b == top)
}

/// Where each step ends that can be taken from `start` on.
fn steps<T: Copy + Eq + Hash, I: Iterator<Item = T>>(
    start: T,
    from: impl Fn(T) -> I,
) -> impl Iterator<Item = T> {
    let (mut open, mut seen) = (vec![from(start)], HashSet::new());
    std::iter::from_fn(move || {
        loop {
            match open.last_mut()?.next() {
                Some(end) => {
                    open.extend(seen.insert(end).then(|| from(end)));
                    return Some(end);
                }
                None => _ = open.pop(),
            }
        }
    })
}
