//! Compiles recipes in the sandbox, and proves a toolchain before its failure is blamed on anyone.

use super::runnable::{expand, job_in, quota};
use super::scan::mentions;
use super::toolchain::{Identity, Toolchain};
use super::{Language, Languages, Program, Recipe, java};
use crate::exec::{Breach, Execution, Folder, Runner, Sandbox, make_traversable};
use crate::files::write_with_parents;
use crate::model::{Context, Limits, MIB, OrBlame, Rejection, Result, bail, error, text};
use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

const COMPILER_OUTPUT: u64 = 8 * MIB;
const COMPILER_DISK: u64 = 512 * MIB;
const MESSAGE_LINES: usize = 30;

pub enum Built {
    Program(Program),
    Rejected(Rejection),
}

/// Ways to save time that do not change what a program does.
#[derive(Clone, Copy, Default)]
pub struct Shortcuts {
    /// How often it will be run, which says whether static linking pays.
    pub runs: usize,
    pub precompile: bool,
}

/// What is found out about a language once.
#[derive(Default)]
struct Knowledge {
    toolchain: OnceLock<Result<Arc<Toolchain>>>,
    proof: OnceLock<Result<()>>,
    header: OnceLock<Option<Folder>>,
    header_claimed: AtomicBool,
    static_link_failed: AtomicBool,
}

pub struct Builder<'a> {
    sandbox: &'a Sandbox,
    languages: HashMap<String, Knowledge>,
    /// For validators with their own scripts.
    other: Knowledge,
}

impl<'a> Builder<'a> {
    pub fn new(sandbox: &'a Sandbox, languages: &Languages) -> Self {
        Self {
            sandbox,
            languages: languages
                .all()
                .iter()
                .map(|language| (language.name.clone(), Knowledge::default()))
                .collect(),
            other: Knowledge::default(),
        }
    }

    fn knowledge(&self, language: &Language) -> &Knowledge {
        self.languages.get(&language.name).unwrap_or(&self.other)
    }

    fn toolchain(&self, language: &Language) -> Result<Arc<Toolchain>> {
        self.knowledge(language)
            .toolchain
            .get_or_init(|| Toolchain::find(language).map(Arc::new))
            .clone()
    }

    pub fn check_installed(&self, language: &Language) -> Result<()> {
        self.toolchain(language).map(drop)
    }

    pub fn identity(&self, language: &Language) -> Result<Identity> {
        self.toolchain(language)?.identity()
    }

    /// Fails if the language's own tiny program does not compile and run here.
    pub fn prove(&self, language: &Arc<Language>) -> Result<()> {
        let prove = || {
            let Some(recipe) = Recipe::echo(language) else {
                return Ok(());
            };
            let mut runner = Runner::new(self.sandbox)?;
            let program = match self.compile(&mut runner, &recipe, &Limits::default(), &[], None)? {
                Built::Program(program) => program,
                Built::Rejected(rejection) => bail!(Machine, "{}", rejection.message),
            };
            let job = program.job(runner.scratch()?, 10.0, 256 * MIB, MIB);
            let run = runner.run(&job, &mut b"echo\n".as_slice())?;
            if !run.succeeded() || run.stdout.first(64).unwrap_or_default().trim_ascii() != b"echo"
            {
                bail!(
                    Machine,
                    "it {}\n{}",
                    run.ending(),
                    text::tail(&run.stderr, 8)
                );
            }
            Ok(())
        };
        let explained = || {
            prove().context(format_args!(
                "{} does not work here, even for a tiny program",
                language.title
            ))
        };
        self.knowledge(language)
            .proof
            .get_or_init(explained)
            .clone()
    }

    pub fn build(
        &self,
        runner: &mut Runner,
        recipe: &Recipe,
        limits: &Limits,
        shortcuts: Shortcuts,
    ) -> Result<Built> {
        let (language, knowledge) = (&recipe.language, self.knowledge(&recipe.language));
        let header = (shortcuts.precompile && recipe.starts_with_common_header())
            .then(|| self.common_header(runner, recipe))
            .flatten();
        // Threads and loaded libraries are where static linking can change behaviour.
        let is_plain = || {
            !recipe.files.values().any(|text| {
                ["thread", "jthread", "pthread_create", "async", "dlopen"]
                    .iter()
                    .any(|word| mentions(text, word))
            })
        };
        let is_static = shortcuts.runs >= language.static_from.max(1)
            && !language.static_flag.is_empty()
            && !knowledge.static_link_failed.load(Ordering::Relaxed)
            && is_plain();
        let mut extra: Vec<String> = header
            .iter()
            .map(|folder| format!("-I{}", folder.display()))
            .collect();
        extra.extend(is_static.then(|| language.static_flag.clone()));
        let mut built = self.compile(runner, recipe, limits, &extra, header)?;
        // Only the plain command may reject a program.
        if !extra.is_empty() && matches!(built, Built::Rejected(_)) {
            built = self.compile(runner, recipe, limits, &[], None)?;
            knowledge.static_link_failed.fetch_or(
                is_static && matches!(built, Built::Program(_)),
                Ordering::Relaxed,
            );
        }
        if matches!(built, Built::Rejected(_)) {
            self.prove(language)?;
        }
        Ok(built)
    }

    /// The first to ask makes it. Others do not wait, as compiling without it is quicker than that.
    fn common_header(&self, runner: &mut Runner, recipe: &Recipe) -> Option<&Path> {
        let knowledge = self.knowledge(&recipe.language);
        if !knowledge.header_claimed.swap(true, Ordering::Relaxed) {
            let (recipe, command) = recipe.for_common_header();
            let made = self
                .run_compiler(runner, &recipe, &command, &Limits::default(), None)
                .ok();
            _ = knowledge.header.set(
                made.filter(|(_, run)| run.as_ref().is_some_and(Execution::succeeded))
                    .map(|(folder, _)| folder),
            );
        }
        knowledge.header.get()?.as_ref().map(Folder::path)
    }

    fn run_compiler(
        &self,
        runner: &mut Runner,
        recipe: &Recipe,
        command: &[String],
        limits: &Limits,
        granted: Option<&Path>,
    ) -> Result<(Folder, Option<Execution>)> {
        let toolchain = self.toolchain(&recipe.language)?;
        let folder = self.sandbox.folder()?;
        let path = folder.path();
        recipe
            .files
            .iter()
            .try_for_each(|(name, text)| write_with_parents(&path.join(name), text))?;
        let mut run = None;
        if !command.is_empty() {
            make_traversable(path, 0o777).writing(path)?;
            let command = expand(command, recipe, &toolchain, path, "", "")
                .into_iter()
                .map(Into::into)
                .collect();
            let mut job = job_in(
                path,
                command,
                &recipe.language,
                &toolchain,
                quota(
                    limits.compile_seconds,
                    limits.compile_memory,
                    COMPILER_OUTPUT,
                ),
            );
            (
                job.processes,
                job.builds,
                job.quota.disk,
                job.quota.stderr_is_output,
            ) = (true, true, COMPILER_DISK, true);
            job.granted.extend(granted.map(Into::into));
            run = Some(runner.run(&job, &mut std::io::empty())?);
        }
        if run.as_ref().is_none_or(Execution::succeeded) {
            make_traversable(path, 0o755).writing(path)?;
        }
        Ok((folder, run))
    }

    fn compile(
        &self,
        runner: &mut Runner,
        recipe: &Recipe,
        limits: &Limits,
        extra: &[String],
        granted: Option<&Path>,
    ) -> Result<Built> {
        let (folder, run) = self.run_compiler(
            runner,
            recipe,
            &[&recipe.language.compile.0, extra].concat(),
            limits,
            granted,
        )?;
        let Some(run) = run.filter(|run| !run.succeeded()) else {
            return self.adopt(recipe, folder);
        };
        let said = [
            run.stdout.first(8 << 10).unwrap_or_default(),
            run.stderr.clone(),
        ]
        .concat();
        let said =
            String::from_utf8_lossy(&said).replace(&format!("{}/", folder.path().display()), "");
        if run.breach == Some(Breach::Starved)
            || ["No space left on device", "Disk quota exceeded"]
                .iter()
                .any(|fault| said.contains(fault))
        {
            return Err(error!(
                Machine,
                "the compiler could not work: it {}\n{}",
                run.ending(),
                text::tail(said.as_bytes(), 4)
            ));
        }
        let said = text::head(said.as_bytes(), MESSAGE_LINES);
        let lasting = run.breach.is_none() && matches!(run.exit, crate::exec::Exit::Code(_));
        let message = if lasting && !said.is_empty() {
            said
        } else {
            format!("the compiler {}\n{said}", run.ending())
                .trim_end()
                .into()
        };
        // A header or library that is missing today may be installed tomorrow.
        Ok(Built::Rejected(Rejection {
            lasting: lasting && !message.contains("No such file or directory"),
            message,
        }))
    }

    /// The program in a folder where this recipe was compiled.
    pub fn adopt(&self, recipe: &Recipe, folder: Folder) -> Result<Built> {
        let mut class = String::new();
        if recipe.language.uses("{class}") {
            let Some(found) =
                java::main_class(folder.path(), &recipe.entry, &recipe.files[&recipe.entry])
            else {
                return Ok(Built::Rejected(Rejection::lasting(
                    "no class has a `public static void main(String[] args)` method",
                )));
            };
            class = found;
        }
        Ok(Built::Program(Program::new(
            recipe,
            self.toolchain(&recipe.language)?,
            folder,
            &class,
        )))
    }
}
