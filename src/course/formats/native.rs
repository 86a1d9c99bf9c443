//! A folder of input and answer files.

use super::format::Format;
use super::luogu;
use crate::course::case_names::{Side, classify, resembles_case};
use crate::course::loader::{Loader, Purpose};
use crate::course::{groups, solutions};
use crate::files::listing::{files_below, includes, natural_order};
use crate::model::{Blame, Case, Context, OrBlame, Problem, Result, bail, text};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub const FORMAT: Format = Format {
    recognises: Path::is_dir,
    marker_files: &[],
    load,
    cases_folder: "",
    answer_extension: "out",
    case_groups: &[],
};

/// They hold programs, not cases.
pub const RESERVED_FOLDERS: [&str; 2] = ["submissions", "include"];

const FAULTS_SHOWN: usize = 10;

#[derive(Default)]
pub struct Pair {
    pub inputs: Vec<PathBuf>,
    pub answers: Vec<PathBuf>,
}

/// The test files below a folder, by case, in natural order.
pub fn pairs(folder: &Path) -> Result<Vec<(String, Pair)>> {
    sort_files(folder).map(|(pairs, _)| pairs)
}

type Cases = Vec<(String, Pair)>;

/// The cases, and the other files.
fn sort_files(folder: &Path) -> Result<(Cases, Vec<String>)> {
    let mut others = Vec::new();
    let mut pairs: BTreeMap<String, Pair> = BTreeMap::new();
    let files = if folder.exists() {
        files_below(folder, &RESERVED_FOLDERS)?
    } else {
        BTreeMap::new()
    };
    for (relative, path) in files {
        let Some((name, side)) = classify(&relative) else {
            others.push(relative);
            continue;
        };
        let pair = pairs.entry(name).or_default();
        if side == Side::Input {
            pair.inputs.push(path)
        } else {
            pair.answers.push(path)
        }
    }
    // What a compiler leaves is no answer.
    let is_binary = |path: &PathBuf| {
        path.ends_with("a.out")
            && std::fs::metadata(path)
                .is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o111 != 0)
    };
    let mut pairs: Vec<_> = pairs
        .into_iter()
        .filter(|(_, pair)| !pair.inputs.is_empty() || !pair.answers.iter().all(is_binary))
        .collect();
    pairs.sort_by(|a, b| natural_order(&a.0, &b.0));
    Ok((pairs, others))
}

fn load(loader: &mut Loader, name: &str, folder: &Path) -> Result<Problem> {
    // While cases are being added, the problem may still lack answers, or any case at all.
    let being_written = loader.purpose == Purpose::Writing;
    let settings = loader.own_settings(name).over(&loader.config.top);
    let mut problem = Problem {
        name: name.into(),
        ..Problem::default()
    };
    let mut faults = Vec::new();
    let (pairs, mut others) = sort_files(folder)?;
    others.retain(|file| resembles_case(file) && !loader.languages.is_source(file));
    loader.notes.extend((!others.is_empty()).then(|| {
        format!(
            "{name}: not run, as cases are called NAME.in and NAME.out: {}",
            text::some_of(&others, 6)
        )
    }));
    for (case, pair) in pairs {
        match (&pair.inputs[..], &pair.answers[..]) {
            ([_], []) if being_written => {}
            ([input], []) if settings.interactor.is_none() => {
                let expected = if input.extension().is_some_and(|extension| extension == "in") {
                    input.with_extension("out").display().to_string()
                } else {
                    "its answer file".into()
                };
                faults.push(format!("{} has no answer: add {expected}, or let the reference solver write it with `judge add {name} --missing`", input.display()));
            }
            ([input], [] | [_]) => problem.cases.push(Case {
                name: case,
                input: input.clone(),
                answer: pair.answers.first().cloned(),
                ..Case::default()
            }),
            ([], [answer, ..]) => faults.push(format!(
                "{} has no input: add {case}.in beside it, or remove it",
                answer.display()
            )),
            ([first, second, ..], _) => faults.push(format!(
                "{} and {} are two inputs for one case: rename or remove one",
                first.display(),
                second.display()
            )),
            (_, answers) => faults.push(format!(
                "{} are two answers for one input: remove one",
                answers
                    .iter()
                    .map(|path| path.display().to_string())
                    .collect::<Vec<_>>()
                    .join(" and ")
            )),
        }
    }
    if !faults.is_empty() {
        let more = faults.len().saturating_sub(FAULTS_SHOWN);
        faults.truncate(FAULTS_SHOWN);
        faults.extend((more > 0).then(|| format!("and {more} more")));
        bail!(Course, "{}", faults.join("\n"));
    }
    if problem.cases.is_empty() && !being_written {
        bail!(
            Course,
            "{} holds no cases: add NAME.in and NAME.out to it",
            folder.display()
        );
    }
    for path in problem
        .cases
        .iter()
        .flat_map(|case| [Some(&case.input), case.answer.as_ref()])
        .flatten()
    {
        std::fs::File::open(path).reading(Blame::Course, path)?;
    }
    let luogu_scoring = luogu::apply(&folder.join("config.yml"), &mut problem.cases)?;
    problem.rules.include = includes(folder)?;
    if let Some(unknown) = problem
        .rules
        .include
        .keys()
        .find(|name| *name != "default" && loader.languages.called(name).is_none())
    {
        loader.notes.push(format!(
            "{name}: include/{unknown} is named for no language, and is not used"
        ));
    }
    loader.configure(&mut problem, &settings)?;
    if !being_written {
        let scoring = luogu_scoring.filter(|_| {
            settings.groups.is_empty() && settings.points.is_none() && settings.scoring.is_none()
        });
        problem.scoring = scoring
            .map_or_else(|| groups::scoring(&settings, &problem.cases), Ok)
            .context(format_args!("{}, problem {name}", loader.config.name()))?;
    }
    problem.solutions = solutions::load(loader, folder, &problem, solutions::Dialect::Native)?;
    Ok(problem)
}
