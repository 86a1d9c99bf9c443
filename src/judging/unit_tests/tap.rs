//! Reads the tests of a report in the Test Anything Protocol, versions 13 and 14.

use super::records::Reported;
use regex_lite::Regex;
use std::sync::LazyLock;

static TEST_POINT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^(?<indent> *)(?<not>not )?ok\b *(?<number>\d*) *(?:- )?(?<name>.*?)(?<skip> +#(?i: *(?:skip|todo)).*)?$";
    Regex::new(pattern).expect("the pattern is fixed")
});
/// The keys of a test's YAML block that say why it failed.
const REASONS: [&str; 5] = ["error:", "message:", "expected:", "actual:", "got:"];

/// A test point that follows indented ones becomes their suite. If it alone fails, they all do.
pub fn read(text: &str) -> Vec<Reported> {
    let mut tests: Vec<(usize, Reported)> = Vec::new();
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        let Some(point) = TEST_POINT.captures(line) else {
            continue;
        };
        let indent = point["indent"].len();
        let name = if point["name"].is_empty() {
            &point["number"]
        } else {
            &point["name"]
        };
        let mut block = Vec::new();
        if lines.next_if(|line| line.trim() == "---").is_some() {
            block.extend(
                lines
                    .by_ref()
                    .take_while(|line| line.trim_end() != format!("{:indent$}  ...", "")),
            );
        }
        let inner = tests
            .iter()
            .rev()
            .take_while(|(depth, _)| *depth > indent)
            .count();
        let first_inner = tests.len() - inner;
        let failure = point.name("not").map(|_| reason_in(&block, indent + 2));
        let has_failed_by_itself = tests[first_inner..]
            .iter()
            .all(|(_, test)| test.failure.is_none());
        for (depth, test) in &mut tests[first_inner..] {
            if has_failed_by_itself {
                test.failure.clone_from(&failure);
            }
            test.suite = format!("{name}/{}", test.suite)
                .trim_end_matches('/')
                .into();
            *depth = indent;
        }
        if inner == 0 {
            tests.push((
                indent,
                Reported {
                    name: name.replace("\\#", "#"),
                    failure,
                    is_skipped: point.name("skip").is_some(),
                    ..Reported::default()
                },
            ));
        }
    }
    tests.into_iter().map(|(_, test)| test).collect()
}

fn reason_in(block: &[&str], indent: usize) -> String {
    let mut is_wanted = false;
    let mut reason = Vec::new();
    for line in block {
        let text = line.trim_start();
        if line.len() - text.len() == indent {
            is_wanted = REASONS.iter().any(|key| text.starts_with(key));
        }
        if is_wanted && !text.is_empty() && !text.ends_with("|-") {
            reason.push(text);
        }
    }
    reason.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn subtests_directives_and_blocks_are_read() {
        let text = "TAP version 14\n    ok 1 - a\n    not ok 2 - b\n      ---\n      error: |-\n        ok 9 - no test\n      ...\nnot ok 1 - sums\nok 2 c # SKIP later\n1..2\n";
        let tests = read(text);
        let names: Vec<_> = tests
            .iter()
            .map(|test| format!("{}/{}", test.suite, test.name))
            .collect();
        assert_eq!(names, ["sums/a", "sums/b", "/c"]);
        assert_eq!(tests[1].failure.as_deref(), Some("ok 9 - no test"));
        assert!(
            read("    ok 1 - inner\nnot ok 1 - outer\n")[0]
                .failure
                .is_some()
        );
        assert!(tests[0].failure.is_none() && tests[2].is_skipped);
    }
}
