//! Turns untrusted bytes into text that is safe and short enough to show.

use std::fmt::Write;
use unicode_width::UnicodeWidthChar;

/// The most characters shown of one line.
const LINE_WIDTH: usize = 160;
/// The most bytes read of one line, which is always enough to fill the width.
const LINE_BYTES: usize = 8 * LINE_WIDTH;
const TAB_AS_SPACES: &str = "    ";

/// The Jaro-Winkler similarity above which one word may be a typo for another.
const TYPO_SIMILARITY: f64 = 0.75;

/// Returns the bytes as one line, escaping whatever is invisible or would control a terminal or a CI log.
pub fn visible(bytes: impl AsRef<[u8]>) -> String {
    let mut shown = String::new();
    for chunk in bytes.as_ref().utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\t' | '\r' | '\n' => shown.extend(character.escape_default()),
                '[' if ends_in_log_marker(&shown) => shown.push_str("\\["),
                // GitHub Actions obeys a line that starts with `::`.
                ':' if shown.ends_with(':') && shown.trim_start() == ":" => shown.push_str("\\:"),
                _ if !is_invisible(character) => shown.push(character),
                _ if character.is_ascii() => _ = write!(shown, "\\x{:02x}", u32::from(character)),
                _ => shown.extend(character.escape_unicode()),
            }
        }
        for byte in chunk.invalid() {
            _ = write!(shown, "\\x{byte:02x}");
        }
    }
    shown
}

/// Whether a `[` after this text would start a CI command. Runners obey `##[`, `##vso[` and `##teamcity[`
/// anywhere in a line.
fn ends_in_log_marker(text: &str) -> bool {
    ["##", "##vso", "##teamcity"]
        .iter()
        .any(|marker| text.ends_with(marker))
}

fn is_invisible(character: char) -> bool {
    let is_control = character.width().is_none();
    let is_odd_space = character.is_whitespace() && character != ' ';
    is_control || is_odd_space || is_formatting_mark(character)
}

fn is_formatting_mark(character: char) -> bool {
    match character {
        // These are the soft hyphen, the zero-width space, and invisible joiners and operators.
        '\u{ad}' | '\u{200b}' | '\u{2060}'..='\u{2065}' => true,
        // These change the direction of the text.
        '\u{61c}' | '\u{200e}' | '\u{200f}' => true,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        // These are the byte-order mark and two non-characters.
        '\u{feff}' | '\u{fffe}' | '\u{ffff}' => true,
        _ => false,
    }
}

/// Like [`visible`], for text of several lines.
pub fn visible_lines(text: &str) -> String {
    text.lines().map(visible).collect::<Vec<_>>().join("\n")
}

/// At most `width` characters, with an ellipsis where some were cut.
pub fn clip(text: &str, width: usize) -> String {
    match text.char_indices().nth(width) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

fn shown_lines(bytes: &[u8]) -> impl DoubleEndedIterator<Item = String> {
    let lines = bytes.trim_ascii_end().split(|&byte| byte == b'\n');
    lines.map(shown_line)
}

fn shown_line(line: &[u8]) -> String {
    let line = line.strip_suffix(b"\r").unwrap_or(line);
    let start = &line[..line.len().min(LINE_BYTES)];
    let parts: Vec<String> = start.split(|&byte| byte == b'\t').map(visible).collect();
    clip(&parts.join(TAB_AS_SPACES), LINE_WIDTH)
}

/// The first lines, each made visible and clipped.
pub fn head(bytes: &[u8], count: usize) -> String {
    let mut lines: Vec<String> = shown_lines(bytes).take(count + 1).collect();
    if lines.len() > count {
        lines[count] = "…".into();
    }
    lines.join("\n")
}

/// The last lines, each made visible and clipped.
pub fn tail(bytes: &[u8], count: usize) -> String {
    let mut lines: Vec<String> = shown_lines(bytes).rev().take(count + 1).collect();
    if lines.len() > count {
        lines[count] = "…".into();
    }
    lines.reverse();
    lines.join("\n")
}

/// Returns the text in lower case, with no accents, and with a space for everything but letters and digits.
pub fn unadorned(text: &str) -> String {
    use unicode_normalization::UnicodeNormalization;
    use unicode_normalization::char::is_combining_mark;
    let letters = text
        .nfkd()
        .filter(|&letter| !is_combining_mark(letter))
        .flat_map(char::to_lowercase);
    letters
        .map(|letter| {
            if letter.is_alphanumeric() {
                letter
            } else {
                ' '
            }
        })
        .collect()
}

/// Formats a count with its noun: `1 case`, `2 cases`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few names, and how many more there are.
pub fn some_of<T: AsRef<str>>(names: &[T], most: usize) -> String {
    let shown = names
        .iter()
        .take(most)
        .map(AsRef::as_ref)
        .collect::<Vec<_>>()
        .join(", ");
    if names.len() > most {
        format!("{shown} and {} more", names.len() - most)
    } else {
        shown
    }
}

/// The candidate that `typed` is most likely a typo for.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let similarity_to = |candidate: &str| strsim::jaro_winkler(&typed, &candidate.to_lowercase());
    let rated = candidates
        .into_iter()
        .map(|candidate| (similarity_to(candidate), candidate));
    let (similarity, best) = rated.max_by(|(a, _), (b, _)| a.total_cmp(b))?;
    (similarity > TYPO_SIMILARITY).then_some(best)
}

/// Whether the bytes are text and not binary: UTF-8 with no control character except white space.
pub fn is_text(bytes: &[u8]) -> bool {
    let is_odd = |character: char| {
        character == char::REPLACEMENT_CHARACTER
            || (character.is_control() && !character.is_whitespace())
    };
    str::from_utf8(bytes).is_ok_and(|text| !text.contains(is_odd))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_active_or_invisible_survives() {
        assert_eq!(visible(b"\x1b[2J\r\xff"), "\\x1b[2J\\r\\xff");
        assert_eq!(
            visible("a\u{a0}\u{202e}\u{feff}\u{9b}张"),
            "a\\u{a0}\\u{202e}\\u{feff}\\u{9b}张"
        );
        assert_eq!(
            visible("  ::error::x ##[group] std::y[0]"),
            "  :\\:error::x ##\\[group] std::y[0]"
        );
    }

    #[test]
    fn showing_twice_changes_nothing_more() {
        let once = visible(b"::a ##[b] \x1b\xfe");
        assert_eq!(visible(&once), once);
    }

    #[test]
    fn cuts_are_marked() {
        assert_eq!(head(b"1\n2\n3\n", 2), "1\n2\n…");
        assert_eq!(tail(b"1\n2\n3\n", 2), "…\n2\n3");
        assert_eq!(head(b"1\r\n2\r\n", 2), "1\n2");
    }
}
