//! `judge doctor`, which says what isolation, cache and languages work here.

use super::console::{self, print_line};
use crate::building::Builder;
use crate::course::load_languages;
use crate::exec::{Isolation, Runner, Sandbox};
use crate::frameworks::find_framework;
use crate::gradebook::Gate;
use crate::languages::Language;
use crate::linting::{Linter, ready_linters};
use crate::model::text::visible_lines;
use crate::model::{Framework, Limits, LinterSetup, Result};
use rayon::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(clap::Args)]
pub struct DoctorArguments {
    /// The settings whose languages to try [default: the nearest judge.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Try the languages with limits only
    #[arg(long)]
    no_sandbox: bool,
}

/// Runs `judge doctor`. A language that is not installed is no fault; one that is installed and does not
/// work is.
pub fn run(arguments: &DoctorArguments) -> Result<Gate> {
    let languages = load_languages(arguments.config.as_deref())?;
    let mut sandbox = Sandbox::new()?;
    let isolated = if arguments.no_sandbox {
        Ok(())
    } else {
        sandbox.isolate(Vec::new())
    };
    let meaning = match (sandbox.isolation(), &isolated) {
        (_, Err(reason)) => format!("submissions are refused without --no-sandbox: {reason}"),
        (Isolation::Landlock, _) => "Landlock confines files, and seccomp the rest".into(),
        (Isolation::User, _) => "programs run as a spare user, under seccomp".into(),
        (Isolation::None, _) => "limits only".into(),
    };
    print_line(format!(
        "isolation: {} ({meaning})",
        sandbox.isolation().name()
    ))?;
    print_line(super::cache::description())?;

    let builder = Builder::new(&sandbox);
    let findings: Vec<LanguageCheck> = languages
        .all()
        .par_iter()
        .map(|language| examine(&builder, language))
        .collect();
    for (language, LanguageCheck { state, detail }) in languages.all().iter().zip(&findings) {
        let line = format!("{:<12}{:<9}{detail}", language.title, state.name());
        console::print(|out| writeln!(out, "{}", visible_lines(&line)))?;
    }
    for (language, finding) in languages.all().iter().zip(&findings) {
        // Only a course that asks for it needs this, so it does not decide the exit status.
        if let Some(checked) = language
            .with_memory_check()
            .filter(|_| finding.state == State::Working)
        {
            let state = builder
                .prove(&checked)
                .map_or_else(|fault| format!("cannot be used: {fault}"), |()| "ok".into());
            let line = format!("memory_check for {}: {state}", language.title);
            console::print(|out| writeln!(out, "{}", visible_lines(&line)))?;
        }
    }
    for framework in [
        Framework::Pytest,
        Framework::Unittest,
        Framework::Doctest,
        Framework::Junit4,
        Framework::Junit5,
    ] {
        let Some(language) = languages
            .all()
            .iter()
            .rfind(|language| Some(language.family) == framework.family())
        else {
            continue;
        };
        let (state, detail) = match find_framework(&builder, language, &[framework], &[]) {
            Ok(installed) => (State::Working, installed.version),
            Err(absence) => (State::Missing, absence.to_string()),
        };
        print_line(format!("{:<12}{:<9}{detail}", framework.title(), state.name()).trim_end())?;
    }
    let linters: Vec<String> = Vec::from_iter(ready_linters())
        .par_iter()
        .map(|name| examine_linter(&builder, name))
        .collect();
    linters.into_iter().try_for_each(print_line)?;
    let any_broken = findings
        .iter()
        .any(|finding| finding.state == State::Broken);
    if isolated.is_err() || any_broken {
        Ok(Gate::Untrustworthy)
    } else {
        Ok(Gate::Passed)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Missing,
    Untried,
    Broken,
    Working,
}

impl State {
    fn name(self) -> &'static str {
        match self {
            Self::Missing => "missing",
            Self::Untried => "untried",
            Self::Broken => "broken",
            Self::Working => "ok",
        }
    }
}

struct LanguageCheck {
    state: State,
    detail: String,
}

fn examine(builder: &Builder, language: &Arc<Language>) -> LanguageCheck {
    let finding = |state, detail| LanguageCheck { state, detail };
    let tool = match builder.toolchain(language) {
        Ok(toolchain) => toolchain.in_use(&language.title),
        Err(absence) => return finding(State::Missing, absence.to_string()),
    };
    let tool = tool.map_or(String::new(), |tool| tool.to_string());
    match builder.prove(language) {
        Ok(()) if language.echo.is_empty() => {
            finding(State::Untried, format!("{tool} (it has no `echo` program)"))
        }
        Ok(()) => finding(State::Working, tool),
        Err(fault) => finding(State::Broken, fault.to_string()),
    }
}

/// Tries a linter, and returns its line of the report. It never decides the exit status, as only a course
/// that names it needs it.
fn examine_linter(builder: &Builder, name: &str) -> String {
    let setup = LinterSetup {
        name: Some(name.into()),
        ..LinterSetup::default()
    };
    let prove = |linter: &Linter| {
        linter.prove(None, &Limits::default(), &mut Runner::new(builder.sandbox)?)
    };
    let (state, detail) = match Linter::find(&setup, builder) {
        Err(absence) => (State::Missing, absence.to_string()),
        Ok(linter) => match prove(&linter) {
            Ok(()) => (State::Working, linter.description()),
            Err(fault) => (State::Broken, fault.to_string()),
        },
    };
    format!("{name:<12}{:<9}{detail}", state.name())
}
