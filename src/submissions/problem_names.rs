//! Which problem a student's file or folder is named for. Only names are looked at here.

use crate::files::copies::{folded, without_suffix};
use crate::model::names::stem_of;
use std::collections::HashMap;

/// The problems' names, indexed so that a lookup takes the same time however many there are.
pub struct ProblemNames<'a> {
    exact: NameIndex<'a>,
    folded: NameIndex<'a>,
    squeezed: NameIndex<'a>,
    by_words: NameIndex<'a>,
}

struct NameIndex<'a> {
    form: fn(&str) -> String,
    problems: HashMap<String, &'a str>,
}

impl<'a> NameIndex<'a> {
    fn new(problems: &'a [String], form: fn(&str) -> String) -> Self {
        // Of problems that share a form, the first one is kept.
        let problems = problems
            .iter()
            .rev()
            .map(|problem| (form(problem), problem.as_str()))
            .collect();
        Self { form, problems }
    }

    /// Looks up the whole name, then the name without its last extension, then without any extension.
    fn find(&self, name: &str) -> Option<&'a str> {
        let stems = [name, stem_of(name), before_any_dot(name)];
        stems
            .into_iter()
            .find_map(|stem| self.problems.get(&(self.form)(stem)).copied())
    }
}

fn before_any_dot(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

fn words_of(name: &str) -> Vec<String> {
    let name = folded(name);
    let words = name.split(|character: char| !character.is_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}

impl<'a> ProblemNames<'a> {
    pub fn new(problems: &'a [String]) -> Self {
        Self {
            exact: NameIndex::new(problems, str::to_string),
            folded: NameIndex::new(problems, folded),
            squeezed: NameIndex::new(problems, |name| folded(name).replace(['-', '_', ' '], "")),
            by_words: NameIndex::new(problems, |name| words_of(name).join(" ")),
        }
    }

    /// The problem that a file or folder is named for.
    pub fn named(&self, name: &str) -> Option<&'a str> {
        let without_any_suffix = without_suffix(name).0;
        let without_last_number = match before_any_dot(name).rsplit_once('-') {
            Some((stem, copy)) if copy.parse::<u32>().is_ok() => stem,
            _ => name,
        };
        // In this order, `p-1.c` is read as a copy of p.c rather than as p1.c, unless a problem is
        // called `p-1`.
        let tries = [
            (&self.exact, name),
            (&self.folded, name),
            (&self.folded, without_last_number),
            (&self.folded, &without_any_suffix),
            (&self.squeezed, name),
            (&self.squeezed, &without_any_suffix),
        ];
        tries.into_iter().find_map(|(index, name)| index.find(name))
    }

    /// Returns the problem named among the words of a longer name, as `sum` is in `hw1_sum.c`. Returns `None`
    /// unless exactly one problem is.
    pub fn within(&self, path: &str) -> Option<&'a str> {
        let words = words_of(stem_of(path));
        let runs = (1..=words.len()).flat_map(|length| words.windows(length));
        let mut found = runs.filter_map(|run| self.by_words.problems.get(&run.join(" ")).copied());
        let first = found.next()?;
        found.all(|other| other == first).then_some(first)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_as_people_and_sites_write_them() {
        let problems = [
            "sum",
            "p",
            "p1",
            "q-1",
            "knight-tour",
            "caf\u{e9}",
            "过河卒",
        ]
        .map(String::from);
        for (name, problem) in [
            ("Sum.JAVA", "sum"),
            ("sum (2).cpp", "sum"),
            ("sum-1.cpp", "sum"),
            ("sum-3f2b8c1e-7a4d-4e9b-9c55-0d1e2f3a4b5c.py", "sum"),
            ("sum(1)-3.py", "sum"),
            ("sum - Copy.c", "sum"),
            ("sum.cpp.cpp", "sum"),
            ("p-1.c", "p"),
            ("q-1.c", "q-1"),
            ("q-1-1.c", "q-1"),
            ("KnightTour.java", "knight-tour"),
            ("cafe\u{301}.py", "caf\u{e9}"),
            ("过河卒（1）.cpp", "过河卒"),
            ("summary.py", ""),
            ("sum2.py", ""),
        ] {
            assert_eq!(
                ProblemNames::new(&problems).named(name).unwrap_or_default(),
                problem,
                "{name}"
            );
        }
    }
}
