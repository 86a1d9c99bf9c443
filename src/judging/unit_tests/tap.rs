//! Reads the tests of a report in the Test Anything Protocol, versions 12 to 14.

use super::records::{CommandReport, Reported};
use crate::model::text::clip;
use regex_lite::Regex;
use std::iter::Peekable;
use std::str::Lines;
use std::sync::LazyLock;

static TEST_POINT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?<not>not )?ok(?:$|\s+(?:(?<number>\d+)(?:$|\s+))?(?:-(?:$|\s+))?)")
        .expect("the pattern is fixed")
});
/// The keys of a test's YAML block that say why it failed.
const REASONS: [&str; 5] = ["error:", "message:", "expected:", "actual:", "got:"];
/// The deepest indent that counts; deeper tests are read as if at this one. Each level renames all the tests
/// below it.
const DEEPEST_INDENT: usize = 80;
/// A suite's name and its failure are copied to each of its tests, so they are cut to this length.
const LONGEST_COPIED: usize = 300;

#[derive(Default)]
struct TapReader {
    /// The tests so far, each with the indent of the outermost test point that it is under.
    tests: Vec<(usize, Reported)>,
    /// For each indent, the number of the last test point there.
    numbers: Vec<usize>,
    outer_points: usize,
    planned: Option<usize>,
}

pub fn read(text: &str) -> CommandReport {
    let mut reader = TapReader::default();
    let mut incomplete = None;
    let mut lines = text.trim_start_matches('\u{feff}').lines().peekable();
    while let Some(line) = lines.next() {
        let content = line.trim_start_matches(' ');
        if content
            .get(..9)
            .is_some_and(|start| start.eq_ignore_ascii_case("bail out!"))
        {
            incomplete = Some(content.to_string());
            break;
        }
        if let Some(plan) = line.strip_prefix("1..") {
            reader.planned = plan
                .split([' ', '#'])
                .next()
                .and_then(|count| count.parse().ok());
        }
        reader.add_point(content, line.len() - content.len(), &mut lines);
    }
    if let Some(planned) = reader
        .planned
        .filter(|&planned| planned != reader.outer_points)
    {
        incomplete.get_or_insert(format!(
            "the report plans {planned} tests, but has {}",
            reader.outer_points
        ));
    }
    CommandReport {
        tests: reader.tests.into_iter().map(|(_, test)| test).collect(),
        incomplete,
    }
}

impl TapReader {
    /// Adds an `ok` or `not ok` line. One that follows indented ones becomes their suite; if it alone fails,
    /// they all do.
    fn add_point(&mut self, content: &str, indent: usize, lines: &mut Peekable<Lines>) {
        let Some(point) = TEST_POINT.captures(content) else {
            return;
        };
        let block = yaml_block(lines, indent);
        let indent = indent.min(DEEPEST_INDENT);
        self.outer_points += usize::from(indent == 0);
        self.numbers.resize(indent + 1, 0);
        let given = point
            .name("number")
            .and_then(|number| number.as_str().parse().ok());
        self.numbers[indent] = given.unwrap_or(self.numbers[indent].saturating_add(1));
        let (mut name, is_skipped) = description_and_directive(&content[point[0].len()..]);
        if name.is_empty() {
            name = self.numbers[indent].to_string();
        }
        let failure = point.name("not").map(|_| reason_in(&block));
        let first_inner = self
            .tests
            .iter()
            .rposition(|(depth, _)| *depth <= indent)
            .map_or(0, |index| index + 1);
        let inner = &mut self.tests[first_inner..];
        if inner.is_empty() {
            let test = Reported {
                name,
                failure,
                is_skipped,
                ..Reported::default()
            };
            self.tests.push((indent, test));
            return;
        }
        let has_failed_by_itself = inner
            .iter()
            .all(|(_, test)| test.failure.is_none() || test.is_skipped);
        let name = clip(&name, LONGEST_COPIED);
        let failure = failure.map(|reason| clip(&reason, LONGEST_COPIED));
        for (depth, test) in inner {
            if has_failed_by_itself && failure.is_some() {
                test.failure.clone_from(&failure);
            }
            test.is_skipped |= is_skipped;
            test.suite = format!("{name}/{}", test.suite)
                .trim_end_matches('/')
                .into();
            *depth = indent;
        }
    }
}

/// Returns the description, and whether a SKIP or TODO follows it. A `\` takes the meaning off a `#`.
fn description_and_directive(text: &str) -> (String, bool) {
    let mut description = String::new();
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        let rest = characters.as_str();
        let starts_with = |word: &&str| {
            rest.trim_start()
                .get(..4)
                .is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        let follows_a_space = description.is_empty() || description.ends_with(char::is_whitespace);
        match character {
            '\\' if rest.starts_with(['\\', '#']) => description.extend(characters.next()),
            '#' if follows_a_space && ["skip", "todo"].iter().any(starts_with) => {
                return (description.trim_end().into(), true);
            }
            _ => description.push(character),
        }
    }
    (description.trim_end().into(), false)
}

/// The lines between `---` and `...`. A block that is not closed ends where its indent does.
fn yaml_block<'t>(lines: &mut Peekable<Lines<'t>>, points_indent: usize) -> Vec<&'t str> {
    let Some(opening) = lines.next_if(|line| line.trim() == "---") else {
        return Vec::new();
    };
    let closing = opening.trim_end().replace("---", "...");
    let is_inside = |line: &&str| line.trim().is_empty() || indent_of(line) > points_indent;
    let inside = std::iter::from_fn(|| lines.next_if(is_inside));
    inside
        .take_while(|line| line.trim_end() != closing)
        .collect()
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn reason_in(block: &[&str]) -> String {
    let keys_indent = block.first().map(|line| indent_of(line));
    let mut is_wanted = false;
    let mut reason = Vec::new();
    for line in block {
        let text = line.trim_start();
        if Some(indent_of(line)) == keys_indent {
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

    fn summary(text: &str) -> String {
        let report = read(text);
        let of_test = |test: &Reported| {
            let state = match (&test.failure, test.is_skipped) {
                (_, true) => "skip".into(),
                (Some(reason), _) => format!("fail({reason})"),
                (None, _) => "pass".into(),
            };
            format!("{}/{} {state}", test.suite, test.name)
        };
        Vec::from_iter(report.tests.iter().map(of_test).chain(report.incomplete)).join(", ")
    }

    #[test]
    fn a_long_suite_name_is_not_copied_whole() {
        let report = read(&format!(" ok\nok {}", "a".repeat(100_000)));
        assert!(report.tests[0].suite.chars().count() <= LONGEST_COPIED + 1);
    }

    #[test]
    fn each_form_of_the_specification_is_read() {
        for (text, expected) in [
            (
                "ok 2 # skip why\nnot ok 3 # TODO why\nok 4 - # SKIPPED: why",
                "/2 skip, /3 skip, /4 skip",
            ),
            (
                "ok\r\nnot ok\r\nokay\nok 7\nok - 8 bits\nok",
                "/1 pass, /2 fail(), /7 pass, /8 bits pass, /9 pass",
            ),
            (r"ok 1 - a \# skip \\ b#todo", r"/a # skip \ b#todo pass"),
            (
                "1..3\nok 1 a",
                "/a pass, the report plans 3 tests, but has 1",
            ),
            (
                "ok 1 a\nBail out! no database\nok 2 b",
                "/a pass, Bail out! no database",
            ),
            (
                "not ok 1 a\n ---\n message: no end\nok 2 b",
                "/a fail(message: no end), /b pass",
            ),
            ("    ok 1 - inner\nnot ok 1 - outer", "outer/inner fail()"),
            ("    ok 1 - inner\nok 1 - outer # TODO", "outer/inner skip"),
            (
                "    ok 1 - a\n    not ok 2 - b\n      ---\n      error: |-\n        ok 9 - no test\n      ...\n    1..2\nnot ok 1 - sums\n1..1",
                "sums/a pass, sums/b fail(ok 9 - no test)",
            ),
        ] {
            assert_eq!(summary(text), expected);
        }
    }
}
