//! Finds a test framework on this machine, and lays out the harness that starts it.

use crate::building::{Builder, Toolchain, ask};
use crate::exec::{Folder, make_traversable};
use crate::files::archive::holds_file_named;
use crate::files::write_with_parents;
use crate::languages::Language;
use crate::model::{Blame, Framework, OrBlame, Result, bail};
use std::path::{Path, PathBuf};

pub(super) const PYTHON_START: &str = "judge_main.py";
const PYTHON_HARNESS: [(&str, &str); 7] = [
    (PYTHON_START, include_str!("python/judge_main.py")),
    ("judge_records.py", include_str!("python/judge_records.py")),
    ("judge_modules.py", include_str!("python/judge_modules.py")),
    ("judge_explain.py", include_str!("python/judge_explain.py")),
    ("judge_pytest.py", include_str!("python/judge_pytest.py")),
    (
        "judge_unittest.py",
        include_str!("python/judge_unittest.py"),
    ),
    ("judge_doctest.py", include_str!("python/judge_doctest.py")),
];
/// Prints the folder that pytest is installed in, and its version. Debian's package serves any Python.
const FIND_PYTEST: &str = "import sys, os, importlib.util as u
sys.path.append('/usr/lib/python3/dist-packages')
folder = os.path.dirname(os.path.dirname(u.find_spec('pytest').origin))
print(folder)
exec(open(folder + '/_pytest/_version.py').read())
print(version)";
/// Before this, pytest's hooks have other arguments.
const OLDEST_PYTEST: u32 = 7;

const SYSTEM_JARS: &str = "/usr/share/java";
/// A jar as Debian calls it, with a class by which the teacher's own copy is known.
type Jar = (&'static str, &'static str);
const JUNIT_4: [Jar; 2] = [
    ("junit4", "JUnitCore.class"),
    ("hamcrest", "SelfDescribing.class"),
];
const JUNIT_5: [Jar; 8] = [
    ("junit-jupiter-api", "BeforeEach.class"),
    ("junit-jupiter-engine", "JupiterTestEngine.class"),
    ("junit-jupiter-params", "ParameterizedTest.class"),
    ("junit-platform-launcher", "LauncherFactory.class"),
    ("junit-platform-engine", "DiscoverySelectors.class"),
    ("junit-platform-commons", "JUnitException.class"),
    ("opentest4j", "TestAbortedException.class"),
    ("apiguardian-api", "API.class"),
];
const VINTAGE: Jar = ("junit-vintage-engine", "VintageTestEngine.class");

pub struct InstalledFramework {
    /// It holds the harness, or copies of the teacher's jars, which may lie out of a program's reach.
    pub(super) folder: Folder,
    /// Python's extra search path, or Java's class path.
    pub(super) paths: Vec<PathBuf>,
    pub version: String,
    /// It changes when the framework does.
    pub digest: [u8; 32],
}

impl InstalledFramework {
    /// `frameworks` are those of each test file. If one is missing, the error says how to install it.
    pub fn find(
        builder: &Builder,
        language: &Language,
        frameworks: &[Framework],
        classpath: &[PathBuf],
    ) -> Result<Self> {
        let toolchain = &builder.toolchain(language)?;
        let mut installed = Self {
            folder: builder.sandbox.folder()?,
            paths: Vec::new(),
            version: String::new(),
            digest: [0; 32],
        };
        match frameworks[0].language() {
            Some("python") => installed.add_python(frameworks, toolchain)?,
            Some(_) => installed.add_jars(frameworks, classpath)?,
            None => {}
        }
        make_traversable(installed.folder.path(), 0o755).writing(installed.folder.path())?;
        Ok(installed)
    }

    fn add_python(&mut self, frameworks: &[Framework], toolchain: &Toolchain) -> Result<()> {
        for (name, text) in PYTHON_HARNESS {
            write_with_parents(&self.folder.path().join(name), text.as_bytes())?;
        }
        if !frameworks.contains(&Framework::Pytest) {
            return Ok(());
        }
        let python = toolchain.runtime().unwrap_or(Path::new("python3"));
        let said = ask(python, &["-c".into(), FIND_PYTEST.into()]).map(|output| output.stdout);
        let said = String::from_utf8_lossy(&said.unwrap_or_default()).into_owned();
        let (folder, version) = said.trim().split_once('\n').unwrap_or_default();
        let major = version
            .split('.')
            .next()
            .and_then(|number| number.parse().ok());
        if major < Some(OLDEST_PYTEST) {
            bail!(
                Machine,
                "pytest {OLDEST_PYTEST} or later is not installed: run `python3 -m pip install -U pytest`, or `sudo apt install python3-pytest`"
            );
        }
        self.paths.push(folder.into());
        self.version = version.into();
        self.digest = blake3::hash(version.as_bytes()).into();
        Ok(())
    }

    /// Python code that imports the harness and its framework, and none of the tests.
    pub(super) fn preload(&self) -> String {
        let paths: Vec<_> = self
            .paths
            .iter()
            .map(|path| path.to_string_lossy())
            .collect();
        let harness = serde_json::json!([self.folder.path().to_string_lossy()]);
        let pytest = if paths.is_empty() {
            ""
        } else {
            "import judge_pytest; judge_pytest.rehearse()"
        };
        format!(
            "import sys; cold = sys.path[:]; sys.path[:] = {harness} + cold + {}\nimport judge_unittest, judge_doctest\n{pytest}\nsys.path[:] = cold",
            serde_json::json!(paths)
        )
    }

    fn add_jars(&mut self, frameworks: &[Framework], classpath: &[PathBuf]) -> Result<()> {
        for (index, jar) in classpath.iter().enumerate() {
            let copy = self.folder.path().join(format!("{index}.jar"));
            std::fs::copy(jar, &copy).reading(Blame::Course, jar)?;
            self.paths.push(copy);
        }
        let (has_4, has_5) = (
            frameworks.contains(&Framework::Junit4),
            frameworks.contains(&Framework::Junit5),
        );
        let mut needed = Vec::new();
        needed.extend(
            JUNIT_4
                .iter()
                .filter(|_| has_4)
                .map(|jar| (jar, Framework::Junit4, "junit4")),
        );
        needed.extend(
            JUNIT_5
                .iter()
                .filter(|_| has_5)
                .map(|jar| (jar, Framework::Junit5, "junit5")),
        );
        needed.extend((has_4 && has_5).then_some((&VINTAGE, Framework::Junit5, "junit5")));
        for ((name, class), framework, package) in needed {
            if classpath
                .iter()
                .any(|jar| holds_file_named(jar, &[class]).unwrap_or(false))
            {
                continue;
            }
            let jar = Path::new(SYSTEM_JARS).join(format!("{name}.jar"));
            let Ok(real) = jar.canonicalize() else {
                bail!(
                    Machine,
                    "{} is not installed, as there is no {name}.jar: run `sudo apt install {package}`, or name its jars under `classpath`",
                    framework.title()
                );
            };
            if self.version.is_empty() {
                self.version = real.display().to_string();
            }
            self.paths.push(jar);
        }
        let mut hasher = blake3::Hasher::new();
        for jar in &self.paths {
            hasher.update(&std::fs::read(jar).reading(Blame::Machine, jar)?);
        }
        self.digest = hasher.finalize().into();
        Ok(())
    }
}
