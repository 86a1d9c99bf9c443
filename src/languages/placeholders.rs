//! Checks the `{placeholders}` in a language's commands, so that a typo never reaches a compiler.

use crate::model::text::nearest;
use regex_lite::Regex;
use std::sync::LazyLock;

/// The placeholders that expand to several words, so each must be a word by itself.
const LISTS: [&str; 3] = ["flags", "sources", "header_folders"];
const SINGLE: [&str; 5] = ["main", "binary", "dir", "class", "memory"];

/// Matches a placeholder, but not `${name}`, which is a shell variable.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:^|[^$])\{([A-Za-z][\w-]*)\}").expect("the pattern is fixed"));

/// Describes the first faulty placeholder in a command, if any. The text is worded to follow "uses".
pub fn fault_in_command(command: &[String]) -> Option<String> {
    for word in command {
        for found in PLACEHOLDER.captures_iter(word) {
            let name = &found[1];
            let is_whole_word = word.len() == name.len() + 2;
            if SINGLE.contains(&name) || (LISTS.contains(&name) && is_whole_word) {
                continue;
            }
            if LISTS.contains(&name) {
                return Some(format!(
                    "{{{name}}} inside `{word}`, but it must be a word by itself"
                ));
            }
            // Inside a longer word, braces may be a script's own, as in `awk '{print}'`.
            let known = || LISTS.into_iter().chain(SINGLE);
            let is_a_slip = nearest(name, known())
                .is_some_and(|meant| strsim::damerau_levenshtein(name, meant) <= 2);
            if is_whole_word || is_a_slip {
                let all: Vec<String> = known().map(|name| format!("{{{name}}}")).collect();
                return Some(format!("{{{name}}}, which is not one of {}", all.join(" ")));
            }
        }
    }
    None
}
