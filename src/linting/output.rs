//! Reads the lines `FILE:LINE[:COLUMN]: TEXT` that a linter prints.

use crate::model::text;
use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::sync::LazyLock;

const TEXT_WIDTH: usize = 300;

static LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:\[[A-Z]+\] )?(?<file>.+?):(?<line>\d+)(?::(?<column>\d+))?: *(?:(?:warning|error): )?(?<text>.+)").expect("the pattern is fixed")
});
/// Matches a rule's name in a linter's message: at the start, or in brackets at the end.
static RULE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([A-Z]+\d+)\b|[\[(]([\w./,@-]+)[\])]$|^([a-z]+(?:-[a-z]+)+):")
        .expect("the pattern is fixed")
});

/// One thing that a linter has found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lint {
    pub file: String,
    pub line: usize,
    pub rule: String,
    pub text: String,
}

/// What a linter made of one program.
#[derive(Clone, Serialize, Deserialize)]
pub enum LintResult {
    Found(Vec<Lint>),
    /// The linter could not parse the code, and so has checked nothing else.
    Unreadable(Lint),
}

/// Parses a linter's output. `folder` is where the linter ran, and ends in `/`.
pub fn lints_in(output: &str, folder: &str) -> Vec<Lint> {
    let mut lints = Vec::new();
    // A header is checked once for each source that includes it.
    let mut seen = HashSet::new();
    for line in output.lines().filter(|line| seen.insert(*line)) {
        let line = line.replace(folder, "");
        let Some(found) = LINE
            .captures(&line)
            .filter(|found| !found["text"].starts_with("note: "))
        else {
            continue;
        };
        let text = found["text"].trim().replace(" [*] ", " ");
        let rule = RULE
            .captures(&text)
            .and_then(|rule| rule.iter().skip(1).flatten().next());
        lints.push(Lint {
            file: found["file"].trim_start_matches("./").into(),
            line: found["line"].parse().unwrap_or(1).max(1),
            rule: text::clip(rule.map_or(&text, |rule| rule.as_str()), TEXT_WIDTH),
            text: text::clip(&text, TEXT_WIDTH),
        });
    }
    lints.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    lints
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_linters_form_gives_a_place_and_a_rule() {
        let output = "a.py:3:1: F401 [*] `os` imported but unused\n[WARN] /w/B.java:7: Bad name. [TypeName]\n\
                      /w/./c.c:2:5: warning: leak [clang-analyzer-unix.Malloc]\n/w/c.c:1:1: note: here\nd.sh:9: too long\nAudit done.";
        let found: Vec<String> = lints_in(output, "/w/")
            .iter()
            .map(|lint| format!("{}:{} {}", lint.file, lint.line, lint.rule))
            .collect();
        assert_eq!(
            found,
            [
                "B.java:7 TypeName",
                "a.py:3 F401",
                "c.c:2 clang-analyzer-unix.Malloc",
                "d.sh:9 too long"
            ]
        );
    }
}
