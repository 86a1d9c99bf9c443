//! Finds the jars of JUnit: the teacher's own, or else the machine's.

use super::harness::InstalledFramework;
use crate::files::archive::holds_file_named;
use crate::model::{Blame, Framework, OrBlame, Result, bail};
use std::path::{Path, PathBuf};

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

pub fn add_jars(
    installed: &mut InstalledFramework,
    frameworks: &[Framework],
    classpath: &[PathBuf],
) -> Result<()> {
    for (index, jar) in classpath.iter().enumerate() {
        let copy = installed.folder.path().join(format!("{index}.jar"));
        std::fs::copy(jar, &copy).reading(Blame::Course, jar)?;
        installed.paths.push(copy);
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
        if installed.version.is_empty() {
            installed.version = real.display().to_string();
        }
        installed.paths.push(jar);
    }
    let mut hasher = blake3::Hasher::new();
    for jar in &installed.paths {
        hasher.update(&std::fs::read(jar).reading(Blame::Machine, jar)?);
    }
    installed.digest = hasher.finalize().into();
    Ok(())
}
