//! A source file with its line numbers, and a mark on each line that a finding points at.

use crate::model::text::visible;
use crate::model::{Place, SourceFile};
use maud::{Markup, html};
use std::collections::BTreeSet;

pub fn listing(file: &SourceFile, places: &[Place], has_failed: bool) -> Markup {
    let blamed = places.iter().filter(|place| place.is_in(&file.name));
    let blamed: BTreeSet<usize> = blamed.map(|place| place.line).collect();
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
