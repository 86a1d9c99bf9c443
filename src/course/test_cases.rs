//! Makes a case of each unit test, once the solver has shown which tests there are.

use super::case_settings::{self, NO_INPUT};
use super::groups;
use super::loader::AwaitedTests;
use crate::model::names::{stem_of, without_values};
use crate::model::{Case, CaseOptions, Context, ListedTest, Problem, Result, bail, text};
use std::collections::{BTreeSet, HashMap, HashSet};

impl AwaitedTests {
    pub fn add_to(&self, problem: &mut Problem, listed: &[ListedTest]) -> Result<()> {
        self.complete(problem, listed).context(&self.place)
    }

    fn complete(&self, problem: &mut Problem, listed: &[ListedTest]) -> Result<()> {
        let first = problem.cases.len();
        problem.listed_tests = listed.into();
        let has_several_files = listed.iter().any(|test| test.file != listed[0].file);
        let mut taken: HashSet<String> =
            problem.cases.iter().map(|case| case.name.clone()).collect();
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
            case.hidden = self
                .hidden
                .iter()
                .any(|pattern| pattern.hides_test(&case.name, &test.file));
        }
        self.apply_case_files(tests)?;
        describe(tests, listed);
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

fn free_name(name: &str, taken: &mut HashSet<String>) -> String {
    let mut free = name.to_string();
    let mut copy = 1;
    while !taken.insert(free.clone()) {
        copy += 1;
        free = format!("{name} ({copy})");
    }
    free
}

/// A hidden test's description and parameters are its source and values, so it only gets a number.
fn describe(tests: &mut [Case], listed: &[ListedTest]) {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for (case, test) in tests.iter_mut().zip(listed) {
        let bare = without_values(&case.name).to_string();
        let count = counts.entry(bare.clone()).or_default();
        *count += 1;
        if !case.hidden {
            case.title = case.title.take().or(test.title.clone());
        } else if bare != case.name {
            case.name = format!("{bare}[#{count}]");
        }
    }
}
