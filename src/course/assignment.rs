//! The keys of judge.toml that say how a course's programs are written, built and fed.

use super::config::{Prompts, Settings};
use super::given_files::{self, GivenForm};
use super::loader::Loader;
use crate::builtin::sql;
use crate::languages::{SQL, fault_in_command};
use crate::model::{Context, OwnCommands, Problem, Result, bail, text};
use crate::programs::fault_in_rule;

pub fn apply(loader: &mut Loader, problem: &mut Problem, settings: &Settings) -> Result<()> {
    let rules = &mut problem.rules;
    // An interactor is the one to say what a program may print.
    rules.ignores_prompts =
        settings.prompts == Some(Prompts::Ignore) && rules.check.interactor.is_none();
    rules.checks_memory = settings.memory_check == Some(true);
    rules.own_commands = own_commands(settings)?;
    rules.forbid = token_rules("forbid", settings.forbid.as_deref())?;
    rules.require = token_rules("require", settings.require.as_deref())?;
    if let Some(names) = &settings.allowed_languages {
        check_languages(loader, names)?;
        rules.languages = Some(names.clone());
    }
    let form = GivenForm::of(rules, settings.compare);
    for name in settings.files.iter().flatten() {
        let path = loader.config.folder().join(name);
        given_files::add(&mut rules.files, &path, form).context("`files`")?;
        loader.given_paths.push(path);
    }
    if let Some(relative) = &settings.database {
        let path = loader.config.folder().join(relative);
        rules.files.insert(
            sql::DATABASE_FILE.into(),
            sql::database_at(&path).context("`database`")?,
        );
        rules.languages.get_or_insert(vec![SQL.into()]);
        loader.given_paths.push(path);
    }
    for case in &mut problem.cases {
        case.options.exit_status = settings.exit_status.map(|status| status.0);
    }
    Ok(())
}

fn own_commands(settings: &Settings) -> Result<Option<OwnCommands>> {
    // An empty value cancels a top-level one.
    let build = settings
        .build
        .clone()
        .filter(|line| !line.trim().is_empty());
    let run = settings.run.clone().unwrap_or_default().0;
    if run.is_empty() {
        if build.is_some() {
            bail!(
                Course,
                "`build` needs `run`, which says what to start, as in run = \"./calc\""
            );
        }
        return Ok(None);
    }
    if build
        .as_deref()
        .is_some_and(|line| shlex::split(line).is_none())
    {
        bail!(Course, "a quotation mark in `build` is not closed");
    }
    if let Some(fault) = fault_in_command(&run) {
        bail!(Course, "`run` uses {fault}");
    }
    Ok(Some(OwnCommands { build, run }))
}

pub fn token_rules(key: &str, rules: Option<&[String]>) -> Result<Vec<String>> {
    let rules = rules.unwrap_or_default();
    for rule in rules {
        if let Some(fault) = fault_in_rule(rule) {
            bail!(Course, "`{key}` has {rule:?}, which {fault}");
        }
    }
    Ok(rules.into())
}

fn check_languages(loader: &Loader, names: &[String]) -> Result<()> {
    if names.is_empty() {
        bail!(
            Course,
            "`allowed_languages` is empty, so nothing could pass"
        );
    }
    let known: Vec<&str> = loader
        .languages
        .all()
        .iter()
        .map(|language| language.name.as_str())
        .collect();
    if let Some(name) = names
        .iter()
        .find(|name| loader.languages.called(name).is_none())
    {
        bail!(
            Course,
            "`allowed_languages` has `{name}`, which is not one of {}",
            text::some_of(&known, 20)
        );
    }
    Ok(())
}
