//! Compiles a teacher's JUnit tests against a student's classes, and starts them through the harness
//! in `java/`.

use super::harness::{Harness, InstalledFramework, Launcher, Linked, Selection, TestSetup};
use super::jars::add_jars;
use super::stubs::{CompileError, errors_in, with_stubs};
use crate::building::{Builder, Compiler, Extras, Program, Recipe, Toolchain};
use crate::exec::{Folder, Job, Runner, make_traversable};
use crate::files::write_with_parents;
use crate::languages::java;
use crate::model::names::stem_of;
use crate::model::{Framework, Limits, OrBlame, Rejection, Result, TestSuite, bail, text};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const RECORDS: (&str, &str) = ("JudgeRecords.java", include_str!("java/JudgeRecords.java"));
const FOR_JUNIT_4: (&str, &str) = ("JudgeJUnit4.java", include_str!("java/JudgeJUnit4.java"));
const FOR_JUNIT_5: (&str, &str) = ("JudgeJUnit5.java", include_str!("java/JudgeJUnit5.java"));
const MESSAGES: &str = "messages.txt";
/// The most times that the tests are compiled. javac finds some errors only once others are gone, such as
/// those behind an import.
const MAX_ROUNDS: usize = 4;

pub struct JUnitHarness;

impl Harness for JUnitHarness {
    fn install(
        &self,
        installed: &mut InstalledFramework,
        frameworks: &[Framework],
        _toolchain: &Toolchain,
        classpath: &[PathBuf],
    ) -> Result<()> {
        add_jars(installed, frameworks, classpath)
    }

    fn link(
        &self,
        setup: TestSetup,
        builder: &Builder,
        runner: &mut Runner,
        limits: &Limits,
    ) -> Result<Linked> {
        let compiler = TestCompiler {
            builder,
            recipe: setup.recipe,
            suite: setup.suite,
            installed: setup.installed,
            limits,
            student_classes: &setup.build.join("classes"),
        };
        compiler.compile(runner)
    }
}

struct CompiledTests {
    folder: Folder,
    /// The test classes, each with its package, in the order of their files.
    classes: Vec<String>,
    main_class: String,
    classpath: String,
}

impl Launcher for CompiledTests {
    fn command(&self, setup: TestSetup) -> Result<Vec<String>> {
        let mut command = setup.run_command_with(&[
            ("{dir}/classes", &self.classpath),
            ("{class}", &self.main_class),
        ])?;
        // Every build tool and editor runs tests with `assert` switched on.
        command.insert(1, "-ea".into());
        Ok(command)
    }

    fn prepare(&self, _: TestSetup, _: &Program, _: &mut Runner, job: &mut Job) -> Result<()> {
        job.granted.push(self.folder.path().into());
        Ok(())
    }

    fn plan(&self, setup: TestSetup, selection: &Selection) -> String {
        let mut plan = format!(
            "mark {}\nstudent {}/classes\ntests {}/classes\n",
            selection.mark,
            setup.build.display(),
            self.folder.path().display()
        );
        for (class, (file, _)) in self.classes.iter().zip(&setup.suite.tests) {
            if selection.loads(file, setup.suite) {
                plan += &format!("class {class}\n");
            }
        }
        plan.extend(selection.left_out.iter().map(|id| format!("skip {id}\n")));
        for round in &selection.rounds {
            plan += "round\n";
            plan.extend(round.iter().map(|id| format!("test {id}\n")));
        }
        plan
    }
}

/// The class path for the tests. The student's classes come last, so that none of them can stand in for
/// JUnit's or a test's.
fn classpath(installed: &InstalledFramework, student: &Path) -> String {
    let paths = installed
        .paths
        .iter()
        .map(|jar| jar.as_path())
        .chain([student]);
    paths
        .map(|path| path.display().to_string())
        .collect::<Vec<_>>()
        .join(":")
}

struct TestCompiler<'a> {
    builder: &'a Builder<'a>,
    recipe: &'a Recipe,
    suite: &'a TestSuite,
    installed: &'a InstalledFramework,
    limits: &'a Limits,
    student_classes: &'a Path,
}

impl TestCompiler<'_> {
    fn compile(&self, runner: &mut Runner) -> Result<Linked> {
        let harness = if self.suite.framework() == Framework::Junit5 {
            FOR_JUNIT_5
        } else {
            FOR_JUNIT_4
        };
        let mut sources = self.in_the_students_package();
        let class_of =
            |(name, _): &(String, Framework)| match java::package_of(sources[name].as_bytes()) {
                Some(package) => format!("{package}.{}", stem_of(name)),
                None => stem_of(name).into(),
            };
        let classes = self.suite.tests.iter().map(class_of).collect();
        sources.extend([RECORDS, harness].map(|(name, text)| (name.to_string(), text.to_string())));
        let toolchain = self.builder.toolchain(&self.recipe.language)?;
        let bare = Recipe {
            language: self.recipe.language.clone(),
            sources: sources.keys().cloned().collect(),
            ..Recipe::default()
        };
        let compiler = Compiler::new(self.builder.sandbox, &bare, toolchain, self.limits)?;
        for round in 1.. {
            let errors = self.errors_of(runner, &compiler, &sources)?;
            if errors.is_empty() {
                break;
            }
            let before = sources.clone();
            for (name, source) in sources
                .iter_mut()
                .filter(|(name, _)| self.suite.files.contains_key(*name))
            {
                let own: Vec<&CompileError> =
                    errors.iter().filter(|error| error.file == *name).collect();
                *source = with_stubs(source, &own);
            }
            if self.recipe.is_reference || round == MAX_ROUNDS || sources == before {
                return Ok(Err(self.rejection(&errors)));
            }
        }
        // Remove the tests' sources and the messages, as the student's code can read this folder.
        for name in sources.keys().map(String::as_str).chain([MESSAGES]) {
            _ = std::fs::remove_file(compiler.folder.path().join(name));
        }
        self.add_resources(&compiler.folder.path().join("classes"))?;
        let classpath = format!(
            "{}/classes:{}",
            compiler.folder.path().display(),
            classpath(self.installed, self.student_classes)
        );
        let main_class = format!("judge.harness.{}", stem_of(harness.0));
        Ok(Ok(Box::new(CompiledTests {
            folder: compiler.folder,
            classes,
            main_class,
            classpath,
        })))
    }

    /// Copies the tests' resources to the top of the class path and into the package, as a resource's name
    /// may start at either.
    fn add_resources(&self, classes: &Path) -> Result<()> {
        let package = java::package_of(&self.recipe.files[&self.recipe.entry]).unwrap_or_default();
        for (name, content) in self
            .suite
            .files
            .iter()
            .filter(|(name, _)| !name.ends_with(".java"))
        {
            write_with_parents(&classes.join(name), content)?;
            write_with_parents(&classes.join(package.replace('.', "/")).join(name), content)?;
        }
        make_traversable(classes, 0o755).writing(classes)
    }

    /// The tests' sources, with those that share the solver's package moved into the student's.
    fn in_the_students_package(&self) -> BTreeMap<String, String> {
        let students = java::package_of(&self.recipe.files[&self.recipe.entry]);
        let mut sources = BTreeMap::new();
        for (name, text) in self
            .suite
            .files
            .iter()
            .filter(|(name, _)| name.ends_with(".java"))
        {
            let mut source = String::from_utf8_lossy(text).into_owned();
            if java::package_of(text) == self.suite.package && students != self.suite.package {
                source = java::repackaged(&source, students.as_deref());
            }
            sources.insert(name.clone(), source);
        }
        sources
    }

    fn errors_of(
        &self,
        runner: &mut Runner,
        compiler: &Compiler,
        sources: &BTreeMap<String, String>,
    ) -> Result<Vec<CompileError>> {
        let folder = compiler.folder.path();
        for (name, source) in sources {
            write_with_parents(&folder.join(name), source.as_bytes())?;
        }
        let classpath = classpath(self.installed, self.student_classes);
        let arguments = [
            "-cp",
            &classpath,
            "-proc:none",
            "-Xmaxerrs",
            "10000",
            "-Xstdout",
            MESSAGES,
        ]
        .map(String::from);
        let extras = Extras {
            arguments: &arguments,
            granted: &[self.installed.folder.path(), self.student_classes],
            ..Extras::default()
        };
        // The problem's own flags, such as -Werror, are for the students' code.
        let command: Vec<String> = self
            .recipe
            .language
            .compile
            .0
            .iter()
            .map(|word| word.replace("{flags}", "-nowarn"))
            .collect();
        let Some(failure) = compiler.run(runner, &command, &extras)? else {
            return Ok(Vec::new());
        };
        let messages = std::fs::read(folder.join(MESSAGES)).unwrap_or_default();
        let errors = errors_in(&String::from_utf8_lossy(&messages));
        if errors.is_empty() {
            bail!(
                Machine,
                "the tests could not be compiled: {}\n{}",
                failure.rejection.message,
                text::head(&messages, 4)
            );
        }
        Ok(errors)
    }

    fn rejection(&self, errors: &[CompileError]) -> Rejection {
        let line = |error: &CompileError| {
            let place = if self.recipe.is_reference {
                format!("{}:{}: ", error.file, error.line)
            } else {
                String::new()
            };
            format!("{place}{}", what_is_needed(&error.text))
        };
        let mut lines: Vec<String> = errors.iter().map(line).collect();
        lines.dedup();
        let text = format!(
            "the tests do not compile with this program:\n{}",
            lines.join("\n")
        );
        Rejection::lasting(text::head(text.as_bytes(), 12))
    }
}

fn what_is_needed(error: &str) -> String {
    let is_a_symbol = ["class ", "variable "]
        .iter()
        .any(|kind| error.starts_with(kind));
    if is_a_symbol && !error.contains(';') {
        format!("there is no {error}")
    } else {
        error.into()
    }
}
