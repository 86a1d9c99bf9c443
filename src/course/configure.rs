//! Applies judge.toml and the command line to a problem, whichever format it came in.

use super::config::{Settings, ValidatorSetting, ValidatorTable};
use super::loader::Loader;
use super::{assignment, parts, test_files};
use crate::builtin;
use crate::files::listing::code_of;
use crate::model::{
    Check, Comparison, Context, Mode, Problem, Protocol, Result, Solver, Validator, bail,
};

/// Applies the settings and parts to a problem. `settings` is its table, with the defaults that apply to it.
pub fn configure(loader: &mut Loader, problem: &mut Problem, settings: &Settings) -> Result<()> {
    let place = format!("{}, problem {}", loader.config.name(), problem.name);
    apply(loader, problem, settings).context(place)?;
    parts::apply(loader, problem, settings)
}

fn apply(loader: &mut Loader, problem: &mut Problem, settings: &Settings) -> Result<()> {
    apply_limits(loader, problem, settings);
    let rules = &mut problem.rules;
    if let Some(allowed) = settings.allow_processes {
        rules.allow_processes = allowed;
    }
    rules.clean_input = settings.clean_input;
    rules.input_file = file_name(settings.input_file.as_deref(), &problem.name)?;
    rules.output_file = file_name(settings.output_file.as_deref(), &problem.name)?;
    apply_programs(loader, problem, settings)?;
    apply_comparison(loader, problem, settings)?;
    for case in &mut problem.cases {
        case.options.comparison.prints_blank_rows = settings.database.is_some();
    }
    assignment::apply(loader, problem, settings)?;
    test_files::apply(loader, problem, settings)?;
    apply_hidden(loader, problem, settings)
}

/// An `input_file` or `output_file`, with `{problem}` filled in.
fn file_name(template: Option<&str>, problem: &str) -> Result<Option<String>> {
    let Some(template) = template else {
        return Ok(None);
    };
    let name = template.replace("{problem}", problem);
    if name.contains(['/', '\\', '\0']) || name.trim_matches('.').is_empty() {
        bail!(
            Course,
            "`input_file` and `output_file` are plain file names, which `{name}` is not"
        );
    }
    Ok(Some(name))
}

fn apply_limits(loader: &Loader, problem: &mut Problem, settings: &Settings) {
    let flags = loader.overrides;
    let limits = &mut problem.rules.limits;
    if let Some(seconds) = flags.time_limit.or(settings.time_limit) {
        limits.seconds = seconds.0;
        problem.derived_time_limit = None;
    }
    if let Some(size) = flags.memory_limit.or(settings.memory_limit) {
        limits.memory = size.bytes();
    }
    if let Some(size) = settings.output_limit {
        limits.output = size.bytes();
    }
    if let Some(seconds) = settings.compile_time_limit {
        limits.compile_seconds = seconds.0;
    }
    if let Some(seconds) = settings.checker_time_limit {
        limits.checker_seconds = seconds.0;
    }
    // A case's own limit beats a default, but not one given for this very problem or run.
    let own = loader.own_settings(&problem.name);
    for case in &mut problem.cases {
        if flags.time_limit.is_some() || own.time_limit.is_some() {
            case.options.seconds = None;
        }
        if flags.memory_limit.is_some() || own.memory_limit.is_some() {
            case.options.memory = None;
        }
    }
}

fn apply_programs(loader: &mut Loader, problem: &mut Problem, settings: &Settings) -> Result<()> {
    if let Some(solver) = &settings.solver {
        problem.solver = Some(match solver.strip_prefix("builtin:") {
            Some(name) => Solver::Builtin(builtin::find(name)?.name.into()),
            None => Solver::Source(loader.configured_source(solver, settings)?),
        });
    }
    if let Some(generator) = &settings.generator {
        let source = loader.configured_source(generator, settings)?;
        problem.generator = Some(code_of(&source)?);
    }
    if let Some(check) = configured_check(loader, settings)? {
        problem.rules.check = check;
    }
    let uses_files = settings.input_file.is_some() || settings.output_file.is_some();
    if settings.interactor.is_some() && uses_files {
        bail!(
            Course,
            "an interactive problem uses standard input and output; remove `input_file` and \
             `output_file`"
        );
    }
    Ok(())
}

/// What the `checker` and `interactor` keys set up, if either is given.
fn configured_check(loader: &mut Loader, settings: &Settings) -> Result<Option<Check>> {
    use ValidatorSetting::{Builtin, Program};
    let mut validator = |table| load_validator(loader, table, settings);
    let check = match (&settings.checker, &settings.interactor) {
        (None, None) => return Ok(None),
        (Some(Builtin(name)), None) if builtin::find(name)?.check.is_none() => {
            bail!(
                Course,
                "the built-in problem {name} has no checker; remove the key"
            )
        }
        (Some(Builtin(name)), None) => Check {
            builtin: Some(name.clone()),
            ..Check::default()
        },
        (Some(Program(checker)), None) => Check {
            checkers: vec![validator(checker)?],
            ..Check::default()
        },
        (None, Some(Program(interactor))) if interactor.protocol != Protocol::Cms => Check {
            interactor: Some(validator(interactor)?),
            compares_transcript: settings.compare.is_some(),
            ..Check::default()
        },
        (Some(Program(checker)), Some(Program(interactor)))
            if interactor.protocol == Protocol::Testlib =>
        {
            Check {
                interactor: Some(validator(interactor)?),
                checkers: vec![validator(checker)?],
                ..Check::default()
            }
        }
        _ => bail!(
            Course,
            "an `interactor` is a source in the kattis or testlib protocol, and only a testlib \
             one can have a `checker` too"
        ),
    };
    Ok(Some(check))
}

fn load_validator(
    loader: &mut Loader,
    table: &ValidatorTable,
    settings: &Settings,
) -> Result<Validator> {
    let max_points = table.max_points.map_or(1.0, |points| points.0);
    let passes = table.passes.map_or(1, |passes| passes.get().into());
    if max_points == 0.0 || (passes > 1 && table.protocol != Protocol::Kattis) {
        bail!(
            Course,
            "`max_points` must be above 0, and `passes` needs the kattis protocol"
        );
    }
    let source = loader.configured_source(&table.source, settings)?;
    Ok(Validator {
        code: code_of(&source)?,
        protocol: table.protocol,
        max_points,
        passes,
    })
}

fn apply_comparison(loader: &Loader, problem: &mut Problem, settings: &Settings) -> Result<()> {
    let tolerance = tolerance_of(loader, problem, settings)?;
    for case in &mut problem.cases {
        let comparison = &mut case.options.comparison;
        if let Some(mode) = settings.compare {
            *comparison = Comparison::native(mode, tolerance);
        } else if tolerance.is_some() {
            comparison.tolerance = Comparison::native(comparison.mode, tolerance).tolerance;
        }
        if let Some(ignore_case) = settings.ignore_case {
            *comparison = comparison.ignoring_case(ignore_case);
        }
    }
    Ok(())
}

fn tolerance_of(loader: &Loader, problem: &Problem, settings: &Settings) -> Result<Option<f64>> {
    let has_exact_solver = match &problem.solver {
        Some(Solver::Builtin(name)) => builtin::find(name)?.exact,
        _ => false,
    };
    if has_exact_solver || settings.compare == Some(Mode::Exact) {
        if loader.own_settings(&problem.name).tolerance.is_some() {
            bail!(
                Course,
                "it is judged exactly, so it can have no `tolerance`"
            );
        }
        return Ok(None);
    }
    // The flag does not loosen a problem that judge.toml lists without a tolerance.
    if loader.config.lists(&problem.name) && settings.tolerance.is_none() {
        return Ok(None);
    }
    let tolerance = loader.overrides.tolerance.or(settings.tolerance);
    Ok(tolerance.map(|bound| bound.0))
}

fn apply_hidden(loader: &Loader, problem: &mut Problem, settings: &Settings) -> Result<()> {
    // An empty list is how a teacher opens a package's secret cases.
    if settings.hidden.as_ref().is_some_and(Vec::is_empty) {
        for case in &mut problem.cases {
            case.hidden = false;
        }
    }
    let patterns = loader.hidden_patterns(problem)?;
    for case in &mut problem.cases {
        case.hidden |= patterns
            .iter()
            .any(|pattern| pattern.hides_case(&case.name));
    }
    Ok(())
}
