//! `judge grade`, the default command.

use super::console::Bar;
use super::reports::{ReportFlags, Reports};
use super::session::{RunFlags, Session};
use crate::engine::{self, Options, Shard};
use crate::load::{Purpose, load_authors};
use crate::model::{Gate, Note, Problem, Result, Solver};
use std::path::PathBuf;
use std::time::Instant;

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// A folder of problems, one problem's folder, or a Kattis package
    #[arg(default_value = "cases/")]
    cases: PathBuf,
    /// One author's work: a source file, folder or zip; repeatable
    #[arg(short, long = "submission", value_name = "PATH")]
    submissions: Vec<PathBuf>,
    /// Many authors: a folder or zip with one folder each, or a course site's download
    #[arg(long, value_name = "PATH")]
    class: Option<PathBuf>,
    /// Only this problem; repeatable
    #[arg(short, long = "problem", value_name = "NAME")]
    problems: Vec<String>,
    /// Stop each submission at its first failure, and give verdicts without scores
    #[arg(long, conflicts_with = "min_score")]
    fail_fast: bool,
    /// For staff: show the data of hidden cases too
    #[arg(long)]
    show_hidden: bool,
    /// Do part I of N of the work, counting from 1; `judge merge` joins the JSON reports
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    run: RunFlags,
    #[command(flatten)]
    reports: ReportFlags,
}

pub fn run(arguments: &Arguments) -> Result<Gate> {
    let started = Instant::now();
    let handed: Vec<PathBuf> = arguments.submissions.iter().chain(&arguments.class).cloned().collect();
    let mut session = Session::new(&arguments.run)?;
    let course = session.load(
        &arguments.cases,
        &arguments.problems,
        if handed.is_empty() { Purpose::Solutions } else { Purpose::Students },
    )?;
    let (authors, class_notes) =
        load_authors(&arguments.submissions, arguments.class.as_deref(), &course, &session.unpacker())?;
    let reports = Reports::reserve(&arguments.reports, authors.len())?;
    let has_source =
        |problem: &Problem| matches!(problem.solver, Some(Solver::Source(_))) || !problem.solutions.is_empty();
    session.isolate(&course, &handed, authors.is_empty() && !course.problems.iter().any(has_source))?;

    let options =
        Options { fail_fast: arguments.fail_fast, show_hidden: arguments.show_hidden, shard: arguments.shard };
    let workshop = session.workshop(&course.languages)?;
    let mut report = engine::grade(
        &workshop,
        &course.problems,
        &authors,
        &options,
        &Bar::new("{bar:40} {pos}/{len} cases, {elapsed}"),
    )?;
    report
        .notes
        .splice(0..0, course.notes.iter().chain(&class_notes).map(|text| Note { author: None, text: text.clone() }));
    // A bare word could be taken for a command.
    let cases = if arguments.cases.is_dir() { arguments.cases.join("") } else { arguments.cases.clone() };
    report.arguments = [vec![cases.display().to_string()], arguments.run.to_repeat()].concat();
    report.seconds = started.elapsed().as_millis() as f64 / 1000.0;
    reports.write(&report)
}
