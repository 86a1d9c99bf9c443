//! The `hidden` patterns: which cases each one hides, and which ones hide nothing.

use super::config::Settings;
use crate::model::names::without_values;
use crate::model::text::unadorned;
use crate::model::{Blame, ConcernKind, Note, OrBlame, Problem, Result};
use globset::{Glob, GlobMatcher};
use std::path::Path;

/// Words that a pattern may have although no case's name has them.
const FILLERS: [&str; 7] = ["cases", "in", "out", "ans", "txt", "py", "java"];

/// One pattern of `hidden`, or the name of a hidden group.
#[derive(Clone, Debug)]
pub struct HiddenPattern {
    pub text: String,
    /// The problem whose table holds the pattern; `None` at the top level, where it applies to every
    /// problem.
    problem: Option<String>,
    matcher: GlobMatcher,
}

/// A pattern that hides nothing.
pub struct UnusedPattern<'a> {
    pub pattern: &'a HiddenPattern,
    /// A visible case that it was probably meant for.
    pub near_miss: Option<String>,
}

/// The patterns that one table of judge.toml states.
pub fn patterns_in(settings: &Settings, problem: Option<&str>) -> Result<Vec<HiddenPattern>> {
    let groups = settings.groups.iter().filter(|(_, group)| group.hidden);
    let of_groups = groups.map(|(name, _)| globset::escape(name));
    let texts = settings.hidden.iter().flatten().cloned().chain(of_groups);
    let pattern = |text: String| {
        let glob = Glob::new(text.trim_start_matches("./").trim_end_matches('/'));
        let matcher = glob
            .or_blame(Blame::Course, "a `hidden` pattern is not valid")?
            .compile_matcher();
        Ok(HiddenPattern {
            text,
            problem: problem.map(Into::into),
            matcher,
        })
    };
    texts.map(pattern).collect()
}

impl HiddenPattern {
    /// Whether the pattern hides this case. It may match the case's group, its name or its input file.
    pub fn hides_case(&self, case: &str) -> bool {
        let mut parts = Path::new(case).ancestors();
        parts.any(|part| self.matcher.is_match(part)) || self.matcher.is_match(format!("{case}.in"))
    }

    /// Whether the pattern hides this unit test. It may also match the test's file, or its name without its
    /// class or parameters. Brackets in a name copied from a report are taken literally.
    pub fn hides_test(&self, name: &str, file: &str) -> bool {
        let bare = without_values(name);
        let mut parts = bare.split('/').chain([file]);
        self.hides_case(name)
            || self.hides_case(bare)
            || parts.any(|part| self.matcher.is_match(part))
            || name.ends_with(']') && name.ends_with(self.matcher.glob().glob())
    }

    fn is_used_in(&self, problem: &Problem) -> bool {
        let mut tests = problem
            .listed_tests
            .iter()
            .zip(&problem.cases[problem.unit_tests()]);
        problem.cases[problem.plain_cases()].iter().any(|case| self.hides_case(&case.name))
            // A hidden test's case has lost its parameters, and its listing lacks its file's name.
            || tests.any(|(test, case)| [&test.name, &case.name].iter().any(|name| self.hides_test(name, &test.file)))
    }

    /// A visible case whose name has each word of the pattern, allowing for typos.
    fn near_miss_in(&self, problem: &Problem) -> Option<String> {
        let mut wanted = words_of(&self.text);
        let is_filler = |word: &String| {
            FILLERS.contains(&word.as_str()) || words_of(&problem.name).contains(word)
        };
        wanted.retain(|word| !is_filler(word));
        let files = std::iter::repeat_n("", problem.plain_cases().len());
        let files = files.chain(problem.listed_tests.iter().map(|test| test.file.as_str()));
        let mut visible = problem
            .cases
            .iter()
            .zip(files)
            .filter(|(case, _)| !case.hidden);
        let (case, _) = visible.find(|(case, file)| {
            let words = words_of(&format!("{} {file}", case.name));
            !wanted.is_empty()
                && wanted
                    .iter()
                    .all(|word| words.iter().any(|other| is_a_slip(word, other)))
        })?;
        Some(format!("{}/{}", problem.name, case.name))
    }
}

fn words_of(text: &str) -> Vec<String> {
    let text = unadorned(text);
    let words = text.split(|letter: char| !letter.is_alphabetic());
    words
        .filter(|word| !word.is_empty())
        .map(Into::into)
        .collect()
}

fn is_a_slip(typed: &str, meant: &str) -> bool {
    strsim::damerau_levenshtein(typed, meant) <= (typed.len() / 3).min(2)
}

/// The patterns that hide nothing in these problems, whose unit tests must be known. Unless they are
/// the whole course, a top-level pattern counts only if it nearly matches.
pub fn unused_patterns<'a>(
    patterns: &'a [HiddenPattern],
    problems: &[Problem],
    is_whole_course: bool,
) -> Vec<UnusedPattern<'a>> {
    let mut unused = Vec::new();
    for pattern in patterns {
        let is_meant = |problem: &&Problem| match &pattern.problem {
            Some(name) => *name == problem.name,
            None => !problem.rules.is_package,
        };
        let meant: Vec<&Problem> = problems.iter().filter(is_meant).collect();
        if meant.is_empty()
            || meant
                .iter()
                .any(|problem| problem.fault.is_some() || pattern.is_used_in(problem))
        {
            continue;
        }
        let near_miss = meant
            .iter()
            .find_map(|problem| pattern.near_miss_in(problem));
        if is_whole_course || pattern.problem.is_some() || near_miss.is_some() {
            unused.push(UnusedPattern { pattern, near_miss });
        }
    }
    unused
}

impl UnusedPattern<'_> {
    pub fn note(&self) -> Note {
        let mut text = format!("the `hidden` pattern {} matches no case", self.pattern.text);
        if let Some(case) = &self.near_miss {
            text += &format!(", so students can see {case}");
        }
        Note {
            problem: self.pattern.problem.clone(),
            kind: Some(ConcernKind::UnusedPattern),
            ..Note::to_act_on(text, "mend it in judge.toml, or remove it")
        }
    }
}
