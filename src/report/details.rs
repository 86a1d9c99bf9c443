//! A failure in words, as every text report shows it.

use crate::model::text::{counted, visible, visible_lines};
use crate::model::{CaseResult, DiffRow, Difference, Outcome, Verdict};
use anstyle::Style;

const LABEL_WIDTH: usize = 10;

/// Lines that are safe to print, under a label; the opening message has none.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Details(Vec<(&'static str, String)>);

impl Details {
    fn new(message: &str) -> Self {
        Self(Vec::new()).with("", message)
    }

    fn with(mut self, label: &'static str, text: &str) -> Self {
        self.0
            .extend((!text.is_empty()).then(|| (label, visible_lines(text))));
        self
    }

    pub fn of_difference(message: &str, difference: &Difference) -> Self {
        Self::new(message).with_difference(difference)
    }

    fn with_difference(self, difference: &Difference) -> Self {
        let side = |line: fn(&DiffRow) -> &Option<String>| {
            let lines = difference
                .rows
                .iter()
                .filter_map(|row| line(row).as_deref())
                .collect::<Vec<_>>()
                .join("\n");
            if lines.trim().is_empty() {
                "(nothing)".into()
            } else {
                lines
            }
        };
        self.with("expected", &side(|row| &row.expected))
            .with("got", &side(|row| &row.actual))
    }

    pub fn of_case(case: &CaseResult) -> Self {
        let rerun = if case.rerun && case.verdict == Verdict::Tle {
            ", also when run again alone"
        } else {
            ""
        };
        let mut details = Self::new(&format!("{}{rerun}", case.message))
            .with("hint", case.hint.map_or("", |hint| hint.advice()));
        let Some(evidence) = &case.evidence else {
            return details;
        };
        details = details.with(
            "input",
            if evidence.input.is_empty() {
                "(nothing)"
            } else {
                &evidence.input
            },
        );
        if let Some(difference) = &evidence.difference {
            details = details.with_difference(difference);
        }
        details
            .with("output", &evidence.output)
            .with("checker", &evidence.checker)
            .with("dialogue", &evidence.dialogue)
            .with("stderr", &evidence.stderr)
    }

    /// The result's own message, such as the compiler's, and this case of it.
    pub fn of_result(result: &Outcome, case: Option<&CaseResult>) -> Self {
        let mut details = Self::new(&result.message);
        details
            .0
            .extend(case.into_iter().flat_map(|case| Self::of_case(case).0));
        details
    }

    /// Each line ends in a line break.
    pub fn styled(&self, indent: &str, label_style: Style) -> String {
        let mut text = String::new();
        for (label, lines) in &self.0 {
            for (index, line) in lines.lines().enumerate() {
                let lead = match (*label, index) {
                    ("", _) => String::new(),
                    (_, 0) => format!("{label_style}{label:<LABEL_WIDTH$}{label_style:#}"),
                    _ => " ".repeat(LABEL_WIDTH),
                };
                text += format!("{indent}{lead}{line}").trim_end();
                text.push('\n');
            }
        }
        text
    }

    pub fn plain(&self, indent: &str) -> String {
        self.styled(indent, Style::new())
    }
}

/// "wrong answer on case big (3 of 20 cases fail)".
pub fn headline(result: &Outcome, case: Option<&CaseResult>) -> String {
    let what = match (case, result.failures().count()) {
        (None, _) => result.verdict.meaning().into(),
        (Some(case), 1) => format!("{} on case {}", case.verdict.meaning(), case.name),
        (Some(case), failed) => format!(
            "{} on case {} ({failed} of {} fail)",
            case.verdict.meaning(),
            case.name,
            counted(result.cases.len(), "case")
        ),
    };
    visible(
        match result
            .expected
            .as_ref()
            .filter(|_| result.as_expected == Some(false))
        {
            Some(expected) => format!("expected {expected}, but got {what}"),
            None => what,
        },
    )
}

/// One explanation, and all the results that it fits word for word.
pub struct Failure<'a> {
    pub results: Vec<&'a Outcome>,
    pub verdict: Verdict,
    pub headline: String,
    pub details: Details,
}

impl Failure<'_> {
    /// "knight, ada, bob: wrong answer on case big".
    pub fn title(&self) -> String {
        let authors: Vec<&str> = self
            .results
            .iter()
            .map(|result| result.author.as_str())
            .collect();
        visible(format!(
            "{} by {}: {}",
            self.results[0].problem,
            authors.join(", "),
            self.headline
        ))
    }
}

/// What needs explaining. Missing work does not: the table says it all.
pub fn failures(results: &[Outcome]) -> Vec<Failure<'_>> {
    let (mut failures, mut places) = (Vec::<Failure>::new(), std::collections::HashMap::new());
    for result in results
        .iter()
        .filter(|result| result.fails() && result.verdict != Verdict::Miss)
    {
        let case = result.deciding_case();
        let (headline, details) = (headline(result, case), Details::of_result(result, case));
        let place = *places
            .entry((&result.problem, headline.clone(), details.clone()))
            .or_insert(failures.len());
        if place == failures.len() {
            failures.push(Failure {
                results: Vec::new(),
                verdict: case.map_or(result.verdict, |case| case.verdict),
                headline,
                details,
            });
        }
        failures[place].results.push(result);
    }
    failures
}
