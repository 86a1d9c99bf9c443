//! A source file with its line numbers, and a mark on each line that a message blames.

use crate::model::SourceFile;
use crate::model::names::file_name_of;
use crate::model::text::visible;
use maud::{Markup, html};
use std::collections::BTreeSet;

pub fn listing(file: &SourceFile, messages: &[&str], has_failed: bool) -> Markup {
    let blamed = blamed_lines(&file.name, messages);
    html! {
        details.source open[has_failed] {
            summary { (visible(&file.name)) }
            pre.code tabindex="0" {
                @for (line, number) in file.text.lines().zip(1..) {
                    @let text = visible(line.replace('\t', "    "));
                    @if blamed.contains(&number) { span { mark { (text) } } } @else { span { (text) } }
                    "\n"
                }
            }
        }
    }
}

/// A message gives a place as `FILE:LINE`, with or without the file's folders.
fn blamed_lines(file: &str, messages: &[&str]) -> BTreeSet<usize> {
    let marker = format!("{}:", file_name_of(file));
    let mut lines = BTreeSet::new();
    for message in messages {
        for (start, _) in message.match_indices(&marker) {
            let is_whole_name = !message[..start]
                .ends_with(|letter: char| letter.is_alphanumeric() || "_-.".contains(letter));
            let digits = message[start + marker.len()..]
                .split(|letter: char| !letter.is_ascii_digit())
                .next();
            lines.extend(
                digits
                    .filter(|_| is_whole_name)
                    .and_then(|digits| digits.parse::<usize>().ok()),
            );
        }
    }
    lines
}
