//! The workers, each with its own runners, and the builds that they share.

use super::cache::{Cache, StoredBuild};
use super::keys::{digest, file_digest};
use crate::check::Bench;
use crate::exec::{Runner, Sandbox, processor_name};
use crate::model::{Code, Context, Error, Limits, Problem, Result, Rules, bail, text};
use crate::program::{Builder, Built, Languages, Program, Recipe, Shortcuts, Unbuildable};
use blake3::Hash;
use std::sync::{Mutex, OnceLock, PoisonError, RwLock};

pub struct Workshop<'a> {
    pub sandbox: &'a Sandbox,
    pub languages: &'a Languages,
    pub builder: Builder<'a>,
    pub(super) cache: Option<Cache>,
    pub pool: rayon::ThreadPool,
    /// One for each thread of the pool.
    stations: Vec<Mutex<Option<Station<'a>>>>,
    /// Every run holds it for reading, and a run that must be alone for writing.
    floor: RwLock<()>,
    setting: OnceLock<Result<[u8; 32]>>,
}

pub struct Station<'a> {
    pub runner: Runner<'a>,
    bench: Option<Bench<'a>>,
    sandbox: &'a Sandbox,
}

impl<'a> Station<'a> {
    pub fn with_bench(&mut self) -> Result<(&mut Runner<'a>, &mut Bench<'a>)> {
        let bench = self.bench.take().map_or_else(|| Bench::new(self.sandbox), Ok)?;
        Ok((&mut self.runner, self.bench.insert(bench)))
    }
}

impl Drop for Workshop<'_> {
    fn drop(&mut self) {
        self.stations
            .iter_mut()
            .filter_map(|slot| slot.get_mut().ok()?.as_ref())
            .for_each(|station| station.runner.dismiss());
    }
}

impl<'a> Workshop<'a> {
    pub fn new(sandbox: &'a Sandbox, languages: &'a Languages, jobs: usize, cache: Option<Cache>) -> Result<Self> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(jobs)
            .stack_size(8 << 20)
            .build()
            .context("cannot start the workers")?;
        let stations = (0..jobs).map(|_| Mutex::new(None)).collect();
        Ok(Self {
            sandbox,
            languages,
            builder: Builder::new(sandbox, languages),
            cache,
            pool,
            stations,
            floor: RwLock::new(()),
            setting: OnceLock::new(),
        })
    }

    /// `work` must not wait for other rayon tasks, nor ask for a station again.
    pub(super) fn at_station<T>(&self, alone: bool, work: impl FnOnce(&mut Station<'a>) -> Result<T>) -> Result<T> {
        let _turn = if alone { (None, Some(self.floor.write())) } else { (Some(self.floor.read()), None) };
        let mut slot =
            self.stations[self.pool.current_thread_index().unwrap_or(0)].lock().unwrap_or_else(PoisonError::into_inner);
        work(self.set_up(&mut slot)?)
    }

    fn set_up<'s>(&self, slot: &'s mut Option<Station<'a>>) -> Result<&'s mut Station<'a>> {
        let new = || Ok(Station { runner: Runner::new(self.sandbox)?, bench: None, sandbox: self.sandbox });
        let station = slot.take().map_or_else(new, Ok)?;
        Ok(slot.insert(station))
    }

    /// Has so many idle stations get ready for runs, while a program compiles.
    pub(super) fn warm_up(&self, count: usize, processes: bool) {
        for mut slot in self.stations.iter().take(count).filter_map(|slot| slot.try_lock().ok()) {
            _ = self.set_up(&mut slot).map(|station| station.runner.warm_up(processes));
        }
    }

    /// What every cached thing depends on: this very judge, how it isolates, and the processor.
    pub(super) fn setting(&self) -> Result<[u8; 32]> {
        let compute = || {
            Ok(*digest(&(file_digest(self.sandbox.executable())?, self.sandbox.isolation(), processor_name()))
                .as_bytes())
        };
        self.setting.get_or_init(compute).clone()
    }

    pub(super) fn build_key(&self, recipe: &Recipe, limits: &Limits) -> Result<Hash> {
        let toolchain = self.builder.identity(&recipe.language)?.digest;
        Ok(digest(&(self.setting()?, toolchain.as_bytes(), recipe, limits.compile_seconds, limits.compile_memory)))
    }

    pub fn build(&self, recipe: &Recipe, limits: &Limits, shortcuts: Shortcuts) -> Result<Built> {
        let compile =
            || self.at_station(false, |station| self.builder.build(&mut station.runner, recipe, limits, shortcuts));
        let Some(cache) = &self.cache else { return compile() };
        let key = self.build_key(recipe, limits)?;
        match cache.build(&key) {
            Some(StoredBuild::Rejected(message)) => {
                return Ok(Built::Rejected { message, lasting: true });
            }
            Some(StoredBuild::Files(files)) => {
                let folder = self.sandbox.folder()?;
                StoredBuild::unpack(&files, folder.path())?;
                return self.builder.adopt(recipe, folder);
            }
            None => {}
        }
        let built = compile()?;
        let stored = match &built {
            Built::Program(program) => program.build_folder().and_then(StoredBuild::of_folder),
            Built::Rejected { message, lasting } => lasting.then(|| StoredBuild::Rejected(message.clone())),
        };
        stored.inspect(|stored| cache.keep_build(&key, stored));
        Ok(built)
    }

    pub(super) fn tool_recipe(&self, code: &Code, rules: &Rules, role: &str) -> Result<Recipe> {
        Recipe::for_tool(code, rules, self.languages).map_err(
            |(Unbuildable::NoLanguage(why) | Unbuildable::Rejected(why))| {
                Error(format!("the {role} cannot be built: {why}"))
            },
        )
    }

    /// A solution that is to be run very many times.
    pub fn solution(&self, code: &Code, problem: &Problem) -> Result<Built> {
        let recipe = Recipe::new(code, &problem.rules, &problem.name, self.languages);
        match recipe {
            Ok(recipe) => self.build(&recipe, &problem.rules.limits, Shortcuts { runs: usize::MAX, precompile: false }),
            Err(Unbuildable::Rejected(message)) => Ok(Built::Rejected { message, lasting: true }),
            Err(Unbuildable::NoLanguage(message)) => Err(Error(message)),
        }
    }

    /// One of the teacher's programs, whose failure to compile is a judge error.
    pub fn tool(&self, code: &Code, rules: &Rules, role: &str) -> Result<Program> {
        match self
            .build(&self.tool_recipe(code, rules, role)?, &rules.limits, Shortcuts::default())
            .context(format_args!("the {role} cannot be built"))?
        {
            Built::Program(program) => Ok(program),
            Built::Rejected { message, .. } => bail!("the {role} does not compile:\n{message}"),
        }
    }

    /// What one of the teacher's programs prints.
    pub fn output_of(
        &self,
        program: &Program,
        arguments: &[String],
        mut input: &[u8],
        limits: &Limits,
        role: &str,
    ) -> Result<Vec<u8>> {
        self.at_station(false, |station| {
            let mut job =
                program.job(station.runner.scratch()?, limits.checker_seconds, limits.checker_memory, limits.output);
            job.command.extend(arguments.iter().map(Into::into));
            job.processes = true;
            let run = station.runner.run(&job, &mut input)?;
            if !run.succeeded() {
                bail!(
                    "{}",
                    format!("the {role} {}\n{}", run.ending(), text::tail(program.stderr_of(&run).as_bytes(), 8))
                        .trim_end()
                );
            }
            run.stdout.first(u64::MAX).context(format_args!("cannot read the {role}'s output"))
        })
    }
}
