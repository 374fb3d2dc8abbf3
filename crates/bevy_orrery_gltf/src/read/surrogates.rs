//! Mends strings that were cut between the two halves of a character, as JavaScript can do.

pub const REPAIR: &str = "half of a surrogate pair is replaced by \u{fffd}";

/// JSON `text` with the escape of U+FFFD for that of each lone surrogate, if it has any.
pub fn mended(text: &str) -> Option<String> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut mended, mut next) = (None, 0);
    for (at, _) in text.match_indices('\\') {
        if at < next {
            continue;
        }
        next = at + 2;
        match (unit(at), unit(at + 6)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => next = at + 12,
            (Some(0xd800..0xe000), _) => {
                mended.get_or_insert_with(|| text.to_owned()).replace_range(at..at + 6, "\\ufffd");
            }
            _ => {}
        }
    }
    mended
}
