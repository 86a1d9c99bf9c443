//! Compiles recipes in the sandbox, and proves a toolchain before its failure is blamed on anyone.

use super::java;
use super::language::{Language, Languages};
use super::precompiled::HeaderBuild;
use super::recipe::Recipe;
use super::runnable::{Program, expand, job_in, quota};
use super::scan::mentions;
use super::toolchain::{Identity, Toolchain};
use crate::exec::{Breach, Execution, Exit, Folder, Runner, Sandbox, make_traversable};
use crate::files::write_with_parents;
use crate::model::{Context, Limits, MIB, OrBlame, Rejection, Result, bail, text};
use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

const COMPILER_OUTPUT: u64 = 8 * MIB;
const COMPILER_DISK: u64 = 512 * MIB;
const MESSAGE_LINES: usize = 30;
const MESSAGE_STDOUT_BYTES: u64 = 8 << 10;
const ECHO_SECONDS: f64 = 10.0;
const ECHO_MEMORY: u64 = 256 * MIB;
/// Threads and loaded libraries are where static linking can change behaviour.
const STATIC_LINK_HAZARDS: [&str; 5] = ["thread", "jthread", "pthread_create", "async", "dlopen"];
const DISK_FULL_MESSAGES: [&str; 2] = ["No space left on device", "Disk quota exceeded"];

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
    /// Whether its tiny program compiles and runs.
    proof: OnceLock<Result<()>>,
    /// The folder with the precompiled header, or `None` if making it failed.
    header: OnceLock<Option<Folder>>,
    /// Whether some thread has started to make the header.
    header_claimed: AtomicBool,
    static_link_failed: AtomicBool,
}

/// A build folder after the compiler has run in it.
struct Compilation {
    folder: Folder,
    /// `None` if there was no command to run.
    run: Option<Execution>,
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
        let proof = self.knowledge(language).proof.get_or_init(|| {
            let title = &language.title;
            self.run_echo(language).context(format_args!(
                "{title} does not work here, even for a tiny program"
            ))
        });
        proof.clone()
    }

    fn run_echo(&self, language: &Arc<Language>) -> Result<()> {
        let Some(recipe) = Recipe::echo(language) else {
            return Ok(());
        };
        let mut runner = Runner::new(self.sandbox)?;
        let program = match self.compile(&mut runner, &recipe, &Limits::default(), &[], None)? {
            Built::Program(program) => program,
            Built::Rejected(rejection) => bail!(Machine, "{}", rejection.message),
        };
        let job = program.job(runner.scratch()?, ECHO_SECONDS, ECHO_MEMORY, MIB);
        let run = runner.run(&job, &mut b"echo\n".as_slice())?;
        if !run.succeeded() || run.stdout.first(64).unwrap_or_default().trim_ascii() != b"echo" {
            bail!(
                Machine,
                "it {}\n{}",
                run.ending(),
                text::tail(&run.stderr, 8)
            );
        }
        Ok(())
    }

    /// Compiles the recipe. A rejection is returned only once the toolchain is proved to work.
    pub fn build(
        &self,
        runner: &mut Runner,
        recipe: &Recipe,
        limits: &Limits,
        shortcuts: Shortcuts,
    ) -> Result<Built> {
        let language = &recipe.language;
        let mut header = None;
        if shortcuts.precompile && recipe.starts_with_common_header() {
            header = self.common_header(runner, recipe);
        }
        let is_static = self.should_link_statically(recipe, shortcuts.runs);
        let mut extra = Vec::new();
        if let Some(folder) = header {
            extra.push(format!("-I{}", folder.display()));
        }
        if is_static {
            extra.push(language.static_flag.clone());
        }
        let mut built = self.compile(runner, recipe, limits, &extra, header)?;
        // A shortcut may be what failed, so only the plain command may reject a program.
        if !extra.is_empty() && matches!(built, Built::Rejected(_)) {
            built = self.compile(runner, recipe, limits, &[], None)?;
            if is_static && matches!(built, Built::Program(_)) {
                let knowledge = self.knowledge(language);
                knowledge.static_link_failed.store(true, Ordering::Relaxed);
            }
        }
        if matches!(built, Built::Rejected(_)) {
            self.prove(language)?;
        }
        Ok(built)
    }

    fn should_link_statically(&self, recipe: &Recipe, runs: usize) -> bool {
        let language = &recipe.language;
        let knowledge = self.knowledge(language);
        runs >= language.static_from.max(1)
            && !language.static_flag.is_empty()
            && !knowledge.static_link_failed.load(Ordering::Relaxed)
            && !recipe
                .files
                .values()
                .any(|text| has_static_link_hazard(text))
    }

    /// The folder with the precompiled header. The first thread to ask makes it. Others get `None`
    /// in the meantime, as compiling without it is quicker than waiting.
    fn common_header(&self, runner: &mut Runner, recipe: &Recipe) -> Option<&Path> {
        let knowledge = self.knowledge(&recipe.language);
        let already_claimed = knowledge.header_claimed.swap(true, Ordering::Relaxed);
        if !already_claimed {
            _ = knowledge.header.set(self.precompile(runner, recipe));
        }
        knowledge.header.get()?.as_ref().map(Folder::path)
    }

    fn precompile(&self, runner: &mut Runner, recipe: &Recipe) -> Option<Folder> {
        let HeaderBuild { recipe, command } = recipe.for_common_header();
        let compilation = self.run_compiler(runner, &recipe, &command, &Limits::default(), None);
        let Compilation { folder, run } = compilation.ok()?;
        run?.succeeded().then_some(folder)
    }

    /// Writes the recipe's files to a new folder, and runs the command there.
    fn run_compiler(
        &self,
        runner: &mut Runner,
        recipe: &Recipe,
        command: &[String],
        limits: &Limits,
        granted: Option<&Path>,
    ) -> Result<Compilation> {
        let toolchain = self.toolchain(&recipe.language)?;
        let folder = self.sandbox.folder()?;
        let path = folder.path();
        for (name, text) in &recipe.files {
            write_with_parents(&path.join(name), text)?;
        }
        let mut run = None;
        if !command.is_empty() {
            make_traversable(path, 0o777).writing(path)?;
            let command = expand(command, recipe, &toolchain, path, "", "")
                .into_iter()
                .map(Into::into)
                .collect();
            let quota = quota(
                limits.compile_seconds,
                limits.compile_memory,
                COMPILER_OUTPUT,
            );
            let mut job = job_in(path, command, &recipe.language, &toolchain, quota);
            job.processes = true;
            job.builds = true;
            job.quota.disk = COMPILER_DISK;
            job.quota.stderr_is_output = true;
            job.granted.extend(granted.map(Into::into));
            run = Some(runner.run(&job, &mut std::io::empty())?);
        }
        if run.as_ref().is_none_or(Execution::succeeded) {
            make_traversable(path, 0o755).writing(path)?;
        }
        Ok(Compilation { folder, run })
    }

    fn compile(
        &self,
        runner: &mut Runner,
        recipe: &Recipe,
        limits: &Limits,
        extra: &[String],
        granted: Option<&Path>,
    ) -> Result<Built> {
        let command = [&recipe.language.compile.0, extra].concat();
        let Compilation { folder, run } =
            self.run_compiler(runner, recipe, &command, limits, granted)?;
        match run {
            Some(run) if !run.succeeded() => rejection_of(&run, folder.path()).map(Built::Rejected),
            _ => self.adopt(recipe, folder),
        }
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
        let toolchain = self.toolchain(&recipe.language)?;
        let program = Program::new(recipe, toolchain, folder, &class);
        Ok(Built::Program(program))
    }
}

fn has_static_link_hazard(text: &[u8]) -> bool {
    STATIC_LINK_HAZARDS.iter().any(|word| mentions(text, word))
}

/// Why a compiler run in `folder` failed. It is an error if the machine is at fault.
fn rejection_of(run: &Execution, folder: &Path) -> Result<Rejection> {
    let mut output = run.stdout.first(MESSAGE_STDOUT_BYTES).unwrap_or_default();
    output.extend(&run.stderr);
    let output = String::from_utf8_lossy(&output).replace(&format!("{}/", folder.display()), "");
    let disk_is_full = DISK_FULL_MESSAGES
        .iter()
        .any(|fault| output.contains(fault));
    if run.breach == Some(Breach::Starved) || disk_is_full {
        bail!(
            Machine,
            "the compiler could not work: it {}\n{}",
            run.ending(),
            text::tail(output.as_bytes(), 4)
        );
    }
    let output = text::head(output.as_bytes(), MESSAGE_LINES);
    let ended_by_itself = run.breach.is_none() && matches!(run.exit, Exit::Code(_));
    let message = if ended_by_itself && !output.is_empty() {
        output
    } else {
        format!("the compiler {}\n{output}", run.ending())
            .trim_end()
            .into()
    };
    // A header or library that is missing today may be installed tomorrow.
    let lasting = ended_by_itself && !message.contains("No such file or directory");
    Ok(Rejection { message, lasting })
}
