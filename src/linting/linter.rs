//! A linter as this machine has it, and its run on one program or on many.

use super::output::{Lint, LintResult, lints_in};
use super::table::{LinterEntry, READY, entry_of_command};
use super::texts::without_silencers;
use crate::building::{Builder, Toolchain, ask, job_in, quota};
use crate::exec::{Execution, Exit, Job, Runner, make_traversable};
use crate::languages::{Language, Words};
use crate::model::names::extension_of;
use crate::model::{Blame, Limits, LinterSetup, MIB, OrBlame, Result, bail, text};
use regex_lite::Regex;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

/// The folder of the linter's own files. It cannot clash with an author's, whose dot files are left out.
const OWN_FOLDER: &str = ".linter";
const MOST_OUTPUT: u64 = 32 * MIB;
/// What any linter says when it dies of an exception.
const EXCEPTION: &str = r"^Traceback \(most recent|^Exception in thread";

/// One program's files, as given to a linter. The author's own linter settings are left out.
#[derive(Default, Serialize)]
pub struct LintedCode {
    /// The author's files that are checked, and those that they need in order to be understood.
    pub files: BTreeMap<String, String>,
    /// The files whose findings count.
    pub checked: BTreeSet<String>,
    /// What a compiler needs in order to read them.
    pub flags: Vec<String>,
}

pub struct Linter<'a> {
    setup: &'a LinterSetup,
    entry: LinterEntry,
    /// The linter, described as a language whose `run` starts it.
    language: Language,
    pub toolchain: Arc<Toolchain>,
}

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?m){text}")).expect("the patterns are fixed")
}

impl<'a> Linter<'a> {
    /// Finds the linter on this machine, or fails if it is not installed.
    pub fn find(setup: &'a LinterSetup, builder: &Builder) -> Result<Self> {
        let ready = setup.name.as_ref().and_then(|name| READY.get(name));
        let entry = ready
            .cloned()
            .unwrap_or_else(|| entry_of_command(&setup.command));
        let mut language = Language {
            title: "the linter".into(),
            run: entry.command.clone(),
            test_tools: entry.also_needs.iter().cloned().collect(),
            allow_processes: true,
            version: Words::default(),
            ..Language::named("linter")
        };
        // A linter that pip has installed for one user finds its packages by this.
        if let Some(home) = dirs::home_dir() {
            language
                .environment
                .push(format!("PYTHONUSERBASE={}/.local", home.display()));
        }
        let toolchain = builder.toolchain(&language)?;
        Ok(Self {
            setup,
            entry,
            language,
            toolchain,
        })
    }

    pub fn name(&self) -> &str {
        self.setup.name.as_ref().unwrap_or(&self.entry.command.0[0])
    }

    /// The linter's version and path.
    pub fn description(&self) -> String {
        let path = self.toolchain.runtime().unwrap_or(Path::new(""));
        let said = ask(path, &["--version".into()])
            .map(|output| output.stdout)
            .unwrap_or_default();
        let said = String::from_utf8_lossy(&said);
        let version = said
            .lines()
            .find(|line| line.contains(char::is_numeric))
            .unwrap_or_default();
        format!("{} at {}", version.trim(), path.display())
    }

    /// Whether the linter is given this file. A teacher's own command gets every source.
    pub fn reads(&self, name: &str) -> bool {
        let extensions = &self.entry.extensions;
        extensions.is_empty()
            || extensions
                .iter()
                .any(|known| known.eq_ignore_ascii_case(extension_of(name)))
    }

    /// An author's code as the linter gets it: comments that silence it are disabled, unless they are
    /// allowed.
    pub fn prepared(&self, text: &str, teachers_lines: &BTreeSet<usize>) -> String {
        match self
            .entry
            .silencers
            .as_ref()
            .filter(|_| !self.setup.allows_silencing)
        {
            Some(silencers) => without_silencers(text, &pattern(silencers), teachers_lines),
            None => text.into(),
        }
    }

    /// Whether one run can check many programs, each in its own folder, without changing the findings.
    pub fn can_batch(&self) -> bool {
        let names_paths = |settings: &Vec<u8>| {
            let settings = String::from_utf8_lossy(settings);
            self.entry
                .path_settings
                .iter()
                .any(|word| settings.contains(word))
        };
        self.entry.batches && !self.setup.files.values().any(names_paths)
    }

    /// Runs the linter, and returns its findings for each program. Fails if the linter fails, or if its
    /// output cannot be parsed.
    pub fn run(
        &self,
        programs: &[&LintedCode],
        limits: &Limits,
        runner: &mut Runner,
    ) -> Result<Vec<LintResult>> {
        let folder_of = |index: usize| {
            if programs.len() == 1 {
                String::new()
            } else {
                format!("p{index}/")
            }
        };
        let mut files = Vec::new();
        for (index, program) in programs.iter().enumerate() {
            let given = program.checked.iter().filter(|name| self.reads(name));
            files.extend(given.map(|name| format!("./{}{name}", folder_of(index))));
        }
        let folder = runner.scratch()?.to_path_buf();
        let command = self.command(&files, &programs[0].flags, &folder.join(OWN_FOLDER));
        let quota = quota(limits.compile_seconds, limits.compile_memory, MOST_OUTPUT);
        let mut job = job_in(
            &folder,
            command.into_iter().map(Into::into).collect(),
            &self.language,
            &self.toolchain,
            quota,
        );
        job.builds = true;
        for (index, program) in programs.iter().enumerate() {
            for (name, text) in &program.files {
                let name = format!("{}{name}", folder_of(index));
                runner.give_file(&mut job, &name, &mut text.as_bytes())?;
                // A linter may check that a file is executable exactly if it has a `#!` line.
                let mode = if text.starts_with("#!") { 0o755 } else { 0o644 };
                make_traversable(&folder.join(&name), mode).writing(&folder)?;
            }
        }
        self.give_own_files(&mut job, runner)?;
        let run = runner.run(&job, &mut std::io::empty())?;
        let mut by_program = vec![Vec::new(); programs.len()];
        for mut lint in self.lints_of(&run, &folder)? {
            let number = lint
                .file
                .split('/')
                .next()
                .and_then(|top| top.strip_prefix('p')?.parse().ok());
            let index = if programs.len() == 1 {
                Some(0)
            } else {
                number.filter(|index| *index < programs.len())
            };
            if let Some(index) = index {
                lint.file = lint.file.split_off(folder_of(index).len());
                by_program[index]
                    .extend(programs[index].checked.contains(&lint.file).then_some(lint));
            }
        }
        Ok(by_program
            .into_iter()
            .map(|lints| self.result_of(lints))
            .collect())
    }

    /// Checks that the linter works, on blank files with these names or else on one with its own extension.
    pub fn prove(
        &self,
        names: Option<&BTreeSet<String>>,
        limits: &Limits,
        runner: &mut Runner,
    ) -> Result<()> {
        let own = self
            .entry
            .extensions
            .iter()
            .take(1)
            .map(|extension| format!("Blank.{extension}"));
        let checked = names.cloned().unwrap_or_else(|| own.collect());
        let files = checked
            .iter()
            .map(|name| (name.clone(), "\n".into()))
            .collect();
        self.run(
            &[&LintedCode {
                files,
                checked,
                flags: Vec::new(),
            }],
            limits,
            runner,
        )
        .map(drop)
    }

    fn command(&self, files: &[String], flags: &[String], own_folder: &Path) -> Vec<String> {
        let config = match self.setup.files.keys().next() {
            Some(name) => self
                .entry
                .with_config
                .0
                .iter()
                .map(|word| word.replace("{file}", &format!("{{dir}}/{name}")))
                .collect(),
            None => self.entry.without_config.0.clone(),
        };
        let fill_in = |word: &String| word.replace("{dir}", &own_folder.to_string_lossy());
        let mut command = Vec::new();
        for word in &self.entry.command.0 {
            match (word.as_str(), self.toolchain.path_of(word)) {
                (_, Some(tool)) if command.is_empty() => {
                    command.push(tool.to_string_lossy().into())
                }
                ("{config}", _) => command.extend(config.iter().map(fill_in)),
                ("{files}", _) => command.extend_from_slice(files),
                ("{flags}", _) => command.extend_from_slice(flags),
                _ => command.push(fill_in(word)),
            }
        }
        command
    }

    fn give_own_files(&self, job: &mut Job, runner: &mut Runner) -> Result<()> {
        let built_in = self
            .entry
            .files
            .iter()
            .map(|(name, text)| (name, text.as_bytes()));
        let teachers = self
            .setup
            .files
            .iter()
            .map(|(name, text)| (name, text.as_slice()));
        let folder = Path::new(&job.folder).join(OWN_FOLDER);
        for (name, mut text) in built_in.chain(teachers) {
            runner.give_file(job, &format!("{OWN_FOLDER}/{name}"), &mut text)?;
            // Make the file executable, as it may be the linter's command.
            make_traversable(&folder.join(name), 0o755).writing(&folder)?;
        }
        // ESLint's settings are a script, which imports the packages that were installed with it.
        let tool = self
            .toolchain
            .runtime()
            .and_then(|tool| tool.canonicalize().ok())
            .unwrap_or_default();
        if let Some(modules) = tool
            .ancestors()
            .find(|above| above.ends_with("node_modules"))
            .filter(|_| folder.is_dir())
        {
            std::os::unix::fs::symlink(modules, folder.join("node_modules")).writing(&folder)?;
        }
        Ok(())
    }

    fn lints_of(&self, run: &Execution, folder: &Path) -> Result<Vec<Lint>> {
        let printed = run
            .stdout
            .first(MOST_OUTPUT)
            .or_blame(Blame::Machine, "cannot read the linter's output")?;
        let output = String::from_utf8_lossy(&[printed.as_slice(), b"\n", &run.stderr].concat())
            .into_owned();
        let lints = lints_in(&output, &format!("{}/", folder.display()));
        let crash = self
            .entry
            .crash
            .iter()
            .map(String::as_str)
            .chain([EXCEPTION]);
        let has_crashed = pattern(&Vec::from_iter(crash).join("|")).find(&output);
        let ended_by_itself = run.breach.is_none() && matches!(run.exit, Exit::Code(_));
        if has_crashed.is_some() || !ended_by_itself || (lints.is_empty() && !run.succeeded()) {
            let start =
                has_crashed.map_or(0, |found| output[..found.start()].rfind('\n').unwrap_or(0));
            let said = text::head(output[start..].trim().as_bytes(), 4).replace('\n', " ");
            bail!(
                Machine,
                "{} failed: it {}. {said}",
                self.name(),
                run.ending()
            );
        }
        Ok(lints)
    }

    fn result_of(&self, lints: Vec<Lint>) -> LintResult {
        let unreadable = self.entry.unreadable.as_deref().map(pattern);
        match unreadable.and_then(|pattern| lints.iter().find(|lint| pattern.is_match(&lint.text)))
        {
            Some(lint) => LintResult::Unreadable(lint.clone()),
            None => LintResult::Found(lints),
        }
    }
}
