//! `judge doctor`.

use super::console::{self, print_line};
use crate::course::load_languages;
use crate::exec::{Isolation, Sandbox};
use crate::gradebook::Gate;
use crate::languages::{Builder, Language};
use crate::model::Result;
use crate::model::text::visible_lines;
use rayon::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(clap::Args)]
pub struct Arguments {
    /// The settings whose languages to try [default: the nearest judge.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Try the languages with limits only
    #[arg(long)]
    no_sandbox: bool,
}

/// A language that is not installed is no fault; one that is installed and does not work is.
pub fn run(arguments: &Arguments) -> Result<Gate> {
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

    let builder = Builder::new(&sandbox, &languages);
    let examine = |language: &Arc<Language>| match builder.identity(language) {
        Err(absence) => ("missing", absence.to_string()),
        Ok(identity) if language.echo.is_empty() => (
            "untried",
            format!("{} (it has no `echo` program)", identity.version),
        ),
        Ok(identity) => builder.prove(language).map_or_else(
            |fault| ("broken", fault.to_string()),
            |()| ("ok", identity.version),
        ),
    };
    let findings: Vec<(&str, String)> = languages.all().par_iter().map(examine).collect();
    for (language, (state, detail)) in languages.all().iter().zip(&findings) {
        console::print(|out| {
            writeln!(
                out,
                "{}",
                visible_lines(&format!("{:<12}{state:<9}{detail}", language.title))
            )
        })?;
    }
    Ok(
        if isolated.is_ok() && findings.iter().all(|(state, _)| *state != "broken") {
            Gate::Passed
        } else {
            Gate::Untrustworthy
        },
    )
}
