//! Applies judge.toml and the command line to a problem.

use super::config::{
    Config, Mebibytes, NonNegative, Seconds, Settings, ValidatorSetting, ValidatorTable,
};
use crate::builtin;
use crate::files::listing::{code_of, entries, name_of, source_at};
use crate::languages::{Languages, mentions};
use crate::model::{
    Blame, Check, Comparison, Context, Mode, OrBlame, Problem, Protocol, Result, Solver, Source,
    Validator, bail,
};
use std::path::{Path, PathBuf};

/// Why the course is being loaded.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Students,
    Solutions,
    /// Cases are being added, so a problem may still lack them.
    Writing,
}

/// The flags that win over judge.toml.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overrides {
    pub time_limit: Option<Seconds>,
    pub memory_limit: Option<Mebibytes>,
    pub tolerance: Option<NonNegative>,
}

/// What loading a problem works with, and what it has to report.
pub struct Loader<'a> {
    pub config: &'a Config,
    pub languages: &'a Languages,
    pub overrides: Overrides,
    pub purpose: Purpose,
    pub notes: Vec<String>,
    /// The teacher's programs, wherever they lie.
    pub secrets: Vec<PathBuf>,
}

impl Loader<'_> {
    pub fn is_for_students(&self) -> bool {
        self.purpose == Purpose::Students
    }

    pub fn own_settings(&self, problem: &str) -> Settings {
        self.config
            .top
            .problems
            .get(problem)
            .cloned()
            .unwrap_or_default()
    }

    /// `settings` is the table of the problem, with the defaults that apply to it.
    pub fn configure(&mut self, problem: &mut Problem, settings: &Settings) -> Result<()> {
        let place = format!("{}, problem {}", self.config.name(), problem.name);
        self.apply(problem, settings).context(place)
    }

    fn apply(&mut self, problem: &mut Problem, settings: &Settings) -> Result<()> {
        self.apply_limits(problem, settings);
        let rules = &mut problem.rules;
        rules.allow_processes = settings.allow_processes.unwrap_or(rules.allow_processes);
        for (target, given) in [
            (&mut rules.input_file, &settings.input_file),
            (&mut rules.output_file, &settings.output_file),
        ] {
            *target = given
                .as_ref()
                .map(|name| name.replace("{problem}", &problem.name));
            if let Some(name) = target.as_ref().filter(|name| {
                name.contains(['/', '\\', '\0']) || name.trim_matches('.').is_empty()
            }) {
                bail!(
                    Course,
                    "`input_file` and `output_file` are plain file names, which `{name}` is not"
                );
            }
        }
        self.apply_programs(problem, settings)?;
        self.apply_comparison(problem, settings)?;
        self.apply_hidden(problem, settings)
    }

    fn apply_limits(&self, problem: &mut Problem, settings: &Settings) {
        let limits = &mut problem.rules.limits;
        if let Some(seconds) = self.overrides.time_limit.or(settings.time_limit) {
            (limits.seconds, problem.derived_time_limit) = (seconds.0, None);
        }
        limits.memory = self
            .overrides
            .memory_limit
            .or(settings.memory_limit)
            .map_or(limits.memory, Mebibytes::bytes);
        limits.output = settings
            .output_limit
            .map_or(limits.output, Mebibytes::bytes);
        limits.compile_seconds = settings
            .compile_time_limit
            .map_or(limits.compile_seconds, |seconds| seconds.0);
        limits.checker_seconds = settings
            .checker_time_limit
            .map_or(limits.checker_seconds, |seconds| seconds.0);
        // A case's own limit beats a default, but not one given for this very problem or run.
        let own = self.own_settings(&problem.name);
        for options in problem.cases.iter_mut().map(|case| &mut case.options) {
            options.seconds = options
                .seconds
                .filter(|_| self.overrides.time_limit.or(own.time_limit).is_none());
            options.memory = options
                .memory
                .filter(|_| self.overrides.memory_limit.or(own.memory_limit).is_none());
        }
    }

    fn apply_programs(&mut self, problem: &mut Problem, settings: &Settings) -> Result<()> {
        if let Some(solver) = &settings.solver {
            problem.solver = Some(match solver.strip_prefix("builtin:") {
                Some(name) => Solver::Builtin(builtin::find(name)?.name.into()),
                None => Solver::Source(self.configured_source(solver, settings)?),
            });
        }
        if let Some(generator) = &settings.generator {
            problem.generator = Some(code_of(&self.configured_source(generator, settings)?)?);
        }
        let mut validator = |table: &ValidatorTable| -> Result<Validator> {
            let max_points = table.max_points.map_or(1.0, |points| points.0);
            let passes = table.passes.map_or(1, |passes| passes.get().into());
            if max_points == 0.0 || (passes > 1 && table.protocol != Protocol::Kattis) {
                bail!(
                    Course,
                    "`max_points` must be above 0, and `passes` needs the kattis protocol"
                );
            }
            Ok(Validator {
                code: code_of(&self.configured_source(&table.source, settings)?)?,
                protocol: table.protocol,
                max_points,
                passes,
            })
        };
        use ValidatorSetting::{Builtin, Program};
        problem.rules.check = match (&settings.checker, &settings.interactor) {
            (None, None) => return Ok(()),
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
                "an `interactor` is a source in the kattis or testlib protocol, and only a testlib one can have a `checker` too"
            ),
        };
        if settings.interactor.is_some()
            && (settings.input_file.is_some() || settings.output_file.is_some())
        {
            bail!(
                Course,
                "an interactive problem uses standard input and output; remove `input_file` and `output_file`"
            );
        }
        Ok(())
    }

    fn apply_comparison(&self, problem: &mut Problem, settings: &Settings) -> Result<()> {
        let own_tolerance = self.own_settings(&problem.name).tolerance;
        let is_integer =
            matches!(&problem.solver, Some(Solver::Builtin(name)) if builtin::find(name)?.exact);
        let never_tolerant = is_integer || settings.compare == Some(Mode::Exact);
        if never_tolerant && own_tolerance.is_some() {
            bail!(
                Course,
                "it is judged exactly, so it can have no `tolerance`"
            );
        }
        let stays_exact =
            never_tolerant || (self.config.lists(&problem.name) && settings.tolerance.is_none());
        let tolerance = self
            .overrides
            .tolerance
            .or(settings.tolerance)
            .filter(|_| !stays_exact)
            .map(|bound| bound.0);
        for comparison in problem
            .cases
            .iter_mut()
            .map(|case| &mut case.options.comparison)
        {
            match settings.compare {
                Some(mode) => *comparison = Comparison::native(mode, tolerance),
                None => {
                    comparison.tolerance = Comparison::native(comparison.mode, tolerance)
                        .tolerance
                        .or(comparison.tolerance)
                }
            }
        }
        Ok(())
    }

    fn apply_hidden(&mut self, problem: &mut Problem, settings: &Settings) -> Result<()> {
        // An empty list is how a teacher opens a package's secret cases.
        if settings.hidden.as_ref().is_some_and(Vec::is_empty) {
            problem
                .cases
                .iter_mut()
                .for_each(|case| case.hidden = false);
        }
        let groups = settings
            .groups
            .iter()
            .filter(|(_, group)| group.hidden)
            .map(|(name, _)| globset::escape(name));
        for pattern in settings.hidden.iter().flatten().cloned().chain(groups) {
            let glob = globset::Glob::new(pattern.trim_start_matches("./").trim_end_matches('/'))
                .or_blame(Blame::Course, "a `hidden` pattern is not valid")?
                .compile_matcher();
            // A pattern may be written for a group, a case or a case's file.
            let matches = |name: &str| {
                Path::new(name).ancestors().any(|part| glob.is_match(part))
                    || glob.is_match(format!("{name}.in"))
            };
            let hidden = problem
                .cases
                .iter_mut()
                .filter(|case| matches(&case.name))
                .map(|case| case.hidden = true)
                .count();
            if hidden == 0 && self.own_settings(&problem.name).hidden.is_some() {
                self.notes.push(format!(
                    "{}: the `hidden` pattern {pattern} matches no case",
                    problem.name
                ));
            }
        }
        Ok(())
    }

    fn configured_source(&mut self, relative: &str, settings: &Settings) -> Result<Source> {
        let path = self.config.folder().join(relative);
        if !path.exists() {
            bail!(
                Course,
                "{} does not exist; paths are relative to the folder of judge.toml",
                path.display()
            );
        }
        self.secrets.push(path.clone());
        self.tool_source(&path, settings.testlib.as_deref())
    }

    /// A program of the teacher's, with the headers and modules beside it that it names.
    pub fn tool_source(&self, path: &Path, testlib: Option<&str>) -> Result<Source> {
        let mut source = source_at(path)?;
        if let Some(language) = self
            .languages
            .of_file(&name_of(path))
            .filter(|_| path.is_file())
        {
            let siblings = entries(&path.with_file_name("."))?
                .into_iter()
                .filter(|(_, path)| path.is_file())
                .collect();
            source.files = crate::languages::gather(
                &name_of(path),
                &siblings,
                language,
                self.languages,
                false,
            );
        }
        let code = code_of(&source)?;
        let is_missing = !source.files.keys().any(|name| name.ends_with("testlib.h"));
        if is_missing
            && code.files.values().any(|text| {
                mentions(text, "\"testlib.h\"")
                    || mentions(text, "<testlib.h>")
                    || mentions(text, "include\"testlib.h\"")
            })
        {
            let configured = testlib
                .or(self.config.top.testlib.as_deref())
                .map(|folder| self.config.folder().join(folder));
            let header = configured.map(|path| {
                if path.is_dir() {
                    path.join("testlib.h")
                } else {
                    path
                }
            });
            let Some(header) = header.filter(|header| header.is_file()) else {
                bail!(
                    Course,
                    "{} includes testlib.h: put that file beside it, or set `testlib` in judge.toml to the folder that holds it",
                    path.display()
                );
            };
            source.files.insert("testlib.h".into(), header);
        }
        Ok(source)
    }
}
