//! Makes a case of each unit test, once the solver has shown which tests there are.

use super::case_settings::{self, NO_INPUT};
use super::config::NonNegative;
use super::groups;
use super::loader::AwaitedTests;
use crate::model::names::{stem_of, without_values};
use crate::model::{Case, CaseOptions, Context, ListedTest, Points, Problem, Result, bail, text};
use std::collections::{BTreeSet, HashMap};

impl AwaitedTests {
    pub fn add_to(&self, problem: &mut Problem, listed: &[ListedTest]) -> Result<()> {
        self.complete(problem, listed).context(&self.place)
    }

    fn complete(&self, problem: &mut Problem, listed: &[ListedTest]) -> Result<()> {
        let first = problem.cases.len();
        problem.listed_tests = listed.into();
        let has_several_files = listed.iter().any(|test| test.file != listed[0].file);
        let mut taken: HashMap<String, usize> = problem
            .cases
            .iter()
            .map(|case| (case.name.clone(), 1))
            .collect();
        for test in listed {
            let folder = stem_of(&test.file);
            let is_said = !has_several_files || test.name.starts_with(&format!("{folder}/"));
            let name = if is_said {
                test.name.clone()
            } else {
                format!("{folder}/{}", test.name)
            };
            problem.cases.push(Case {
                name: free_name(&name, &mut taken),
                input: NO_INPUT.into(),
                options: CaseOptions {
                    test: Some(test.id.clone()),
                    ..CaseOptions::default()
                },
                ..Case::default()
            });
        }
        let tests = &mut problem.cases[first..];
        for (case, test) in tests.iter_mut().zip(listed) {
            let decorators = &test.decorators;
            case.hidden = decorators.hidden
                || decorators.error_message.is_some()
                || self
                    .hidden
                    .iter()
                    .any(|pattern| pattern.hides_test(&case.name, &test.file));
        }
        self.apply_case_files(tests)?;
        describe(tests, listed);
        self.apply_weights(tests, listed, first > 0);
        if let Some(suite) = &mut problem.rules.tests {
            let hidden = tests.iter().filter(|case| case.hidden);
            suite.hidden = hidden
                .filter_map(|case| case.options.test.clone())
                .collect();
            let files_with = |is_hidden: bool| -> BTreeSet<&String> {
                let tests = tests
                    .iter()
                    .zip(listed)
                    .filter(|(case, _)| case.hidden == is_hidden);
                tests.map(|(_, test)| &test.file).collect()
            };
            suite.hidden_files = files_with(true)
                .difference(&files_with(false))
                .map(|file| file.to_string())
                .collect();
        }
        problem.scoring = groups::scoring(&self.settings, &problem.cases)?;
        Ok(())
    }

    /// Gives each test the weight that its decorator states, or else 0, as Gradescope does. Points in the
    /// course's own settings come first. If it states only the problem's, the weights share those.
    fn apply_weights(&self, tests: &mut [Case], listed: &[ListedTest], has_other_cases: bool) {
        let weight_of =
            |test: &ListedTest| Points::written_as(test.decorators.weight.unwrap_or(0.0).max(0.0));
        let sum: Points = listed.iter().map(weight_of).sum();
        if sum.is_zero() {
            return;
        }
        let has_points = |case: &Case| {
            case.points.is_some() || groups::is_in_a_group_with_points(&self.settings, case)
        };
        let only_weights_count = !has_other_cases && !tests.iter().any(has_points);
        let total = self
            .settings
            .points
            .filter(|_| only_weights_count)
            .map(NonNegative::points);
        for (case, test) in tests
            .iter_mut()
            .zip(listed)
            .filter(|(case, _)| !has_points(case))
        {
            case.points = weight_of(test).rescaled(&sum, total.as_ref().unwrap_or(&sum));
        }
    }

    fn apply_case_files(&self, tests: &mut [Case]) -> Result<()> {
        for (name, path) in &self.case_files {
            let is_meant =
                |case: &&mut Case| case.name == *name || without_values(&case.name) == name;
            let mut meant: Vec<&mut Case> = tests.iter_mut().filter(is_meant).collect();
            if meant.is_empty() {
                let nearest =
                    text::nearest(name, tests.iter().map(|case| without_values(&case.name)));
                let advice = nearest.map_or("`judge -v` lists their names".into(), |name| {
                    format!("did you mean `{name}`?")
                });
                bail!(Course, "{} is named for no test; {advice}", path.display());
            }
            case_settings::apply_to_tests(&mut meant, path, self.overrides)?;
        }
        Ok(())
    }
}

/// Makes a name unique by adding a number, as in `name (2)`. `taken` has, for each name, the last number
/// that a copy of it was given.
fn free_name(name: &str, taken: &mut HashMap<String, usize>) -> String {
    let mut free = name.to_string();
    while taken.contains_key(&free) {
        let copy = taken.entry(name.into()).or_default();
        *copy += 1;
        free = format!("{name} ({copy})");
    }
    taken.insert(free.clone(), 1);
    free
}

/// Gives each test's case its title and advice. A hidden test's description and parameters would show its
/// source and values, so it gets only a number.
fn describe(tests: &mut [Case], listed: &[ListedTest]) {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for (case, test) in tests.iter_mut().zip(listed) {
        let bare = without_values(&case.name).to_string();
        let count = counts.entry(bare.clone()).or_default();
        *count += 1;
        let error_message = &test.decorators.error_message;
        case.advice = case.advice.take().or(error_message.clone());
        if !case.hidden || (error_message.is_some() && !test.decorators.hidden) {
            case.title = case.title.take().or(test.title.clone());
        }
        if case.hidden && bare != case.name {
            case.name = format!("{bare}[#{count}]");
        }
    }
}
