//! A class that is written out in any layout comes back with exactly its authors, each with their
//! own latest work.

use super::class::{HandedIn, load_class};
use super::layouts::layout_names;
use crate::course::{Course, Overrides, Purpose, Request, load_course};
use crate::files::archive::Unpacker;
use crate::files::write_with_parents;
use crate::model::Work;
use crate::properties::seeded;
use proptest::prelude::*;
use proptest::sample::subsequence;
use std::path::Path;

const PROBLEMS: [&str; 2] = ["sum", "total"];
/// Names that have been taken for something else: litter, a site's ids, a date, or each other.
const NAMES: [&str; 14] = [
    "ada", "Ada", "bo", "venv", "red_1", "blue_1", "o_neil", "张三", "mäkelä", "anon", "late",
    "x2", "lee-kim", "classy",
];

#[derive(Clone, Debug)]
struct MadeUpStudent {
    name: &'static str,
    id: usize,
    /// Whether they handed in the second problem too.
    did_both: bool,
    attempts: usize,
}

impl MadeUpStudent {
    fn problems(&self) -> &'static [&'static str] {
        &PROBLEMS[..1 + usize::from(self.did_both)]
    }

    fn program(&self, problem: &str, attempt: usize) -> String {
        format!("# {} {problem} {attempt}", self.id)
    }
}

fn class() -> impl Strategy<Value = Vec<MadeUpStudent>> {
    let names = subsequence(NAMES.to_vec(), 4..=8).prop_shuffle();
    (names, 1000..900_000usize, any::<[(bool, bool); 8]>()).prop_map(|(names, first_id, habits)| {
        let student = |(index, name): (usize, &'static str)| {
            let (did_both, tried_again) = habits[index];
            // The first one always tries again, or no layout of attempts could be seen.
            MadeUpStudent {
                name,
                id: first_id + index,
                did_both,
                attempts: 1 + usize::from(tried_again || index == 0),
            }
        };
        names.into_iter().enumerate().map(student).collect()
    })
}

/// The path at which a layout puts a student's file. Layouts that keep no attempts give every attempt the
/// same path.
fn place(
    layout: &str,
    shape: usize,
    student: &MadeUpStudent,
    problem: &str,
    attempt: usize,
) -> String {
    let MadeUpStudent { name, id, .. } = student;
    let file = format!("{problem}.py");
    match (layout, shape % 3) {
        ("plain", 0) => format!("{name}/{file}"),
        ("plain", 1) => format!("{name}/src/{file}"),
        ("plain", _) => format!("{name}/{problem}/main.py"),
        ("by-problem", 0) => format!("{problem}/{name}.py"),
        ("by-problem", _) => format!("{problem}/{name}/{file}"),
        ("sections", 0) => format!("Section {}/{name}/{file}", id % 2),
        ("sections", _) => format!("{}/{name}/{file}", ["Monday", "Friday"][id % 2]),
        ("attempts", 0) => format!("{name}/attempt{attempt}/{file}"),
        ("attempts", 1) => format!("{name}_attempt_{}/{file}", attempt + 8),
        ("attempts", _) => format!("Attempt {attempt}/{name}/{file}"),
        ("canvas", _) => format!("{name}_{id}_{}_{file}", 10 * id + problem.len()),
        ("moodle", 0) => format!("{name}_{id}_assignsubmission_file_{file}"),
        ("moodle", _) => format!("{name}_{id}_assignsubmission_file/{file}"),
        ("blackboard", _) => format!("Lab_1_{name}_attempt_2026-03-0{attempt}-14-05-09_{file}"),
        ("brightspace", 0) => format!(
            "{id}-900 - {name} - Mar 2, 2026 {} - {file}",
            ["1159 AM", "105 PM"][attempt - 1]
        ),
        ("brightspace", _) => format!(
            "{id}-900 - {name} - {} 2, 2026 205 PM/{file}",
            ["Sep", "Oct"][attempt - 1]
        ),
        ("gradescope", _) => format!("submission_{attempt}{id}/{file}"),
        ("lemon", _) => format!("source/{name}/{problem}/{file}"),
        _ => panic!("the layout {layout} needs a line here"),
    }
}

fn write_class(folder: &Path, layout: &str, shape: usize, class: &[MadeUpStudent]) {
    let mut metadata = String::new();
    for student in class {
        for attempt in 1..=student.attempts {
            for problem in student.problems() {
                let path = folder.join(place(layout, shape, student, problem, attempt));
                write_with_parents(&path, student.program(problem, attempt).as_bytes()).unwrap();
            }
            let MadeUpStudent { name, id, .. } = student;
            metadata += &format!(
                "submission_{attempt}{id}:\n  :submitters:\n  - :name: {name}\n    :sid: '{id}'\n"
            );
        }
    }
    if layout == "gradescope" {
        write_with_parents(&folder.join("submission_metadata.yml"), metadata.as_bytes()).unwrap();
    }
}

fn course_in(folder: &Path) -> Course {
    for problem in PROBLEMS {
        for extension in ["in", "out"] {
            write_with_parents(&folder.join(format!("cases/{problem}/1.{extension}")), b"1")
                .unwrap();
        }
    }
    let request = Request {
        cases: &folder.join("cases"),
        config: None,
        problems: &[],
        overrides: Overrides::default(),
        purpose: Purpose::Students,
        new_case: None,
    };
    load_course(&request, &Unpacker(folder)).unwrap()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn every_layout_gives_back_exactly_its_authors(class in class(), shape in 0..3usize, is_wrapped: bool, is_told: bool) {
        let folder = tempfile::tempdir().unwrap();
        let course = course_in(folder.path());
        for layout in layout_names() {
            let download = folder.path().join(layout);
            write_class(&download.join(if is_wrapped { "Lab 1" } else { "" }), layout, shape, &class);
            let handed_in = HandedIn { class: Some(download), layout: is_told.then(|| layout.into()), ..HandedIn::default() };
            let loaded = load_class(&handed_in, &course, &Unpacker(folder.path()));
            let loaded = loaded.map_err(|error| TestCaseError::fail(format!("{layout}: {error}")))?;

            prop_assert_eq!(loaded.download.unwrap().layout, layout);
            prop_assert_eq!(loaded.authors.len(), class.len(), "{}", layout);
            for student in &class {
                let author = loaded.authors.iter().find(|author| author.name == student.name);
                prop_assert!(author.is_some(), "{} lost {}", layout, student.name);
                for problem in PROBLEMS {
                    let graded = match &author.unwrap().work[problem] {
                        Work::Handed(source) => source.files.values().next().and_then(|path| std::fs::read_to_string(path).ok()),
                        Work::Missing(_) => None,
                        Work::Unclear { reason, .. } => Some(reason.clone()),
                    };
                    let latest = student.problems().contains(&problem).then(|| student.program(problem, student.attempts));
                    prop_assert_eq!(graded, latest, "{}", layout);
                }
            }
        }
    }
}
