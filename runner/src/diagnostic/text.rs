//! Lines of a text, and the phrases that messages share.

/// The number of line feeds.
pub(crate) fn count_lines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

/// The offset of the start of the line that holds byte `at`.
pub(crate) fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |newline| newline + 1)
}

/// The offset just past the line feed that ends the line of byte `at`, or else the end of the text.
pub(crate) fn next_line_start(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |length| at + length + 1)
}

/// A count and its noun, which takes an `s` unless the count is one.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The id of a thread or a workgroup, as in `(3, 0, 0)`.
pub(crate) fn show_id([x, y, z]: [u32; 3]) -> String {
    format!("({x}, {y}, {z})")
}
