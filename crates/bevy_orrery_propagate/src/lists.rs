//! Keeps the memory of the engine's lists near what they need.

/// What a working list keeps, in items: enough for the edits of a busy frame.
const KEPT: usize = 8192;

/// Empties a working list, and gives back the memory that an unusually large edit made it take.
pub(crate) fn recycle<T>(list: &mut Vec<T>) {
    list.clear();
    list.shrink_to(KEPT);
}

/// Makes room for `len` items with at most a sixteenth to spare, where `Vec` would double.
pub(crate) fn reserve_tightly<T>(list: &mut Vec<T>, len: usize) {
    if len > list.capacity() {
        list.reserve_exact(len + len / 16 - list.len());
    }
}

pub(crate) fn bytes_of<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}
