//! Accounts for the files of an author's that no problem has a use for.

use super::matching::problem_folder;
use super::work::Assigner;
use crate::files::copies::is_test_or_old;
use crate::model::names::file_name_of;
use crate::model::text::some_of;
use crate::model::{Author, FileRole, Leftovers, Note, Work};
use std::collections::HashSet;

/// The most unused programs that are tried on each missing problem.
const LEFTOVERS_TRIED: usize = 5;

impl<'a> Assigner<'a> {
    /// The files of the latest attempt that no problem has a use for. With `is_complete`, when every
    /// problem has its work, only code is worth a mention.
    pub(super) fn leftovers(&self, found: &[Option<Work>], is_complete: bool) -> Leftovers {
        let latest = &self.attempts[0];
        let graded: HashSet<&str> = self
            .course
            .problems
            .iter()
            .map(|problem| problem.name.as_str())
            .collect();
        let is_for_another_problem = |path: &str| {
            let by_folder = || problem_folder(path, self.names).map(|(problem, _)| problem);
            self.names
                .named(file_name_of(path))
                .or_else(by_folder)
                .is_some_and(|problem| !graded.contains(problem))
        };
        let mut left: Vec<&str> = latest
            .attempt
            .contents
            .files
            .keys()
            .map(String::as_str)
            .collect();
        left.retain(|path| !self.accounted_for.contains(path) && !is_for_another_problem(path));
        left.retain(|path| self.course.languages.is_source(path) || !is_complete);
        left.retain(|path| !self.course.problems.is_empty() && !self.is_a_students_tests(path));
        let mut leftovers = Leftovers::default();
        if left.is_empty() || latest.attempt.contents.cut_short.is_some() {
            return leftovers;
        }
        let mut in_programs = HashSet::new();
        for work in found.iter().flatten() {
            if let Work::Handed(source) = work {
                let is_named = |role| role <= FileRole::Mentioned || role == FileRole::Replaced;
                in_programs.extend(
                    source
                        .listed_files()
                        .into_iter()
                        .filter(|(_, role, _)| is_named(*role))
                        .map(|(.., path)| path),
                );
            }
        }
        let missing = self
            .course
            .problems
            .iter()
            .zip(found)
            .find(|(_, work)| work.is_none());
        for path in left {
            let is_program = self.course.languages.of_file(path).is_some()
                && !is_test_or_old(path)
                && latest.matcher.may_start(path);
            if let Some((problem, _)) = missing
                && is_program
                && leftovers.programs.len() < LEFTOVERS_TRIED
            {
                leftovers
                    .programs
                    .push(self.source(latest, path, None, problem).0);
            }
            if !in_programs.contains(&latest.attempt.contents.files[path].path) {
                leftovers.names.push(path.into());
            }
        }
        leftovers
    }

    fn is_a_students_tests(&self, path: &str) -> bool {
        self.course
            .problems
            .iter()
            .any(|problem| problem.asks_for_tests_in(path))
    }

    pub(super) fn note_the_rest(&mut self, author: &Author, leftovers: &Leftovers) {
        let latest = self.attempts[0].attempt;
        self.notes
            .extend(latest.contents.notes.iter().map(Note::general));
        if self.attempts.len() > 1 {
            self.notes.push(Note::general(format!(
                "of {} attempts, the latest is {}",
                self.attempts.len(),
                latest.label
            )));
        }
        if self.top_folders.len() > 1 && author.id.is_none() {
            let folders = some_of(&Vec::from_iter(&self.top_folders), 5);
            self.notes.push(Note::to_act_on(
                format!("the work comes from several folders ({folders})"),
                "if those are people, move them beside the other authors, or give --layout sections",
            ));
        }
        if !leftovers.names.is_empty() {
            self.notes.push(Note::general(format!(
                "not matched to a problem: {}",
                some_of(&leftovers.names, 12)
            )));
        }
        if !latest.contents.withheld.is_empty() {
            let copies = some_of(&latest.contents.withheld, 3);
            self.notes.push(Note::general(format!(
                "left out, as copies of the course's cases: {copies}"
            )));
        }
        for path in &latest.contents.programs_among_cases {
            let problem = self.names.within(path).unwrap_or_default();
            if matches!(author.work.get(problem), Some(Work::Missing(_))) {
                let text =
                    format!("{path} is not graded, as it lies in a copy of the course's cases");
                let next = "if it is the author's own, move it out of there and grade again";
                self.notes.push(Note::to_act_on(text, next).on(problem));
            }
        }
        // Otherwise a result gives these as its reason.
        if !author
            .work
            .values()
            .any(|work| matches!(work, Work::Unclear { .. }))
        {
            for fault in &latest.contents.unreadable {
                self.notes.push(Note::to_act_on(
                    fault,
                    "see whether it holds work that should count",
                ));
            }
        }
    }
}
