//! Shows with tiny programs of our own that a language works here, before a failure is held against anyone.

use super::recipe::Recipe;
use super::runnable::Program;
use crate::exec::{Exit, Runner};
use crate::languages::{Language, OWN_BINARY};
use crate::model::{MIB, Result, bail, text};
use std::sync::Arc;

const SECONDS: f64 = 10.0;
const MEMORY: u64 = 256 * MIB;
const INPUT: &str = "echo\n";
/// A syntax error in any language.
const NONSENSE: &str = ")(\n";
/// The lowest exit status with which a shell says that it could not run a command.
const SHELLS_OWN_STATUS: i32 = 126;

/// What became of a tiny program.
#[derive(PartialEq)]
pub enum TinyRun {
    /// The program did not compile. Holds the compiler's message.
    Rejected(String),
    Failed {
        ending: String,
        stderr: String,
        is_by_choice: bool,
    },
    Printed(Vec<u8>),
}

impl TinyRun {
    pub fn of(program: &Program, runner: &mut Runner) -> Result<Self> {
        let job = program.job(runner.scratch()?, SECONDS, MEMORY, MIB);
        let run = runner.run(&job, &mut INPUT.as_bytes())?;
        if run.succeeded() {
            return Ok(Self::Printed(run.stdout.first(64).unwrap_or_default()));
        }
        Ok(Self::Failed {
            ending: run.ending(),
            stderr: text::tail(program.stderr_of(&run).as_bytes(), 8),
            is_by_choice: matches!(run.exit, Exit::Code(status) if status < SHELLS_OWN_STATUS),
        })
    }

    fn in_words(&self) -> String {
        match self {
            Self::Rejected(message) => message.clone(),
            Self::Failed { ending, stderr, .. } => format!("it {ending}\n{stderr}"),
            Self::Printed(_) => "it does not print its input".into(),
        }
    }

    /// Whether the run shows a real error. A silent non-zero exit does not: grep, for one, exits so when it
    /// has merely found nothing.
    fn is_a_complaint(&self) -> bool {
        match self {
            Self::Rejected(_) => true,
            Self::Failed {
                stderr,
                is_by_choice,
                ..
            } => !stderr.is_empty() || !is_by_choice,
            Self::Printed(_) => false,
        }
    }
}

/// Checks that the language works, by running its `echo` program. Without one, an empty program and a
/// nonsensical one are tried: a tool that fails both with the same message has not even read them.
pub fn check(language: &Arc<Language>, try_out: &dyn Fn(&Recipe) -> Result<TinyRun>) -> Result<()> {
    if language.extensions.is_empty() || language.run.0[0] == OWN_BINARY {
        return Ok(());
    }
    let run = |source: &str| try_out(&Recipe::tiny(language, source));
    if !language.echo.is_empty() {
        return match run(&language.echo)? {
            TinyRun::Printed(output) if output.trim_ascii() == INPUT.trim().as_bytes() => Ok(()),
            other => bail!(Machine, "{}", other.in_words()),
        };
    }
    let empty = run("")?;
    // The messages may hold a process id or a folder's number.
    let without_numbers = |run: &TinyRun| run.in_words().replace(char::is_numeric, "");
    if empty.is_a_complaint() && without_numbers(&empty) == without_numbers(&run(NONSENSE)?) {
        bail!(
            Machine,
            "{}\nIf its command is a script or a version manager's shim, name the real program in `run` and `compile`, \
             or set `allow_processes` and `read`.",
            empty.in_words().trim_end()
        );
    }
    Ok(())
}
