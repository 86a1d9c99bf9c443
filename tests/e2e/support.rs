//! A temporary folder to run the judge in, and ways to look at what it said.

use serde_json::Value;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

pub const JUDGE: &str = env!("CARGO_BIN_EXE_judge");

/// Most tests write their programs for the shell, which starts at once and is always installed.
pub const SHELL: &str = "\n[languages.shell]\nextensions = [\"sh\"]\nrun = \"sh {main}\"\n";
pub const ADDS: &str = "read a b; echo $((a + b))\n";
pub const SUBTRACTS: &str = "read a b; echo $((a - b))\n";

/// A path in the project.
pub fn shipped(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

pub fn is_installed(tool: &str) -> bool {
    Command::new(tool)
        .arg(if tool == "go" { "version" } else { "--version" })
        .output()
        .is_ok_and(|output| output.status.success())
}

/// Whether the test must be skipped for want of a toolchain, which in CI is a failure.
pub fn lacks(tools: &[&str]) -> bool {
    let Some(tool) = tools.iter().find(|tool| !is_installed(tool)) else {
        return false;
    };
    assert!(
        env::var("CI").as_deref() != Ok("true"),
        "{tool} is not installed"
    );
    skip(&format!("{tool} is not installed"));
    true
}

/// Says so past the test harness's capture.
pub fn skip(reason: &str) {
    _ = writeln!(
        std::io::stderr(),
        "skipped {}: {reason}",
        std::thread::current().name().unwrap_or_default()
    );
}

pub struct Site(tempfile::TempDir);

impl Site {
    pub fn new() -> Self {
        let site = Self(tempfile::Builder::new().prefix("site-").tempdir().unwrap());
        site.write("judge.toml", SHELL);
        site
    }

    /// With the problem `sum`, on whose second case [`SUBTRACTS`] is right too.
    pub fn with_sum() -> Self {
        let site = Self::new();
        site.case("sum/1", "1 2", "3")
            .case("sum/2", "5 0", "5")
            .write("right.sh", ADDS)
            .write("wrong.sh", SUBTRACTS);
        site
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn config(&self, text: &str) -> &Self {
        self.write("judge.toml", format!("{text}{SHELL}"))
    }

    pub fn case(&self, name: &str, input: &str, answer: &str) -> &Self {
        self.write(&format!("cases/{name}.in"), format!("{input}\n"))
            .write(&format!("cases/{name}.out"), format!("{answer}\n"))
    }

    /// Copies a file or folder of the project.
    pub fn copy(&self, from: &str, to: &str) -> &Self {
        for entry in walkdir::WalkDir::new(shipped(from))
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file())
        {
            let name = if entry.depth() == 0 {
                to.into()
            } else {
                Path::new(to).join(entry.relative_path())
            };
            self.write(name.to_str().unwrap(), fs::read(entry.path()).unwrap());
        }
        self
    }

    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.path(""))
            .env("JUDGE_CACHE_DIR", self.path("cache"))
            .stdin(Stdio::null());
        for name in [
            "GITHUB_ACTIONS",
            "GITHUB_STEP_SUMMARY",
            "CLICOLOR_FORCE",
            "NO_COLOR",
        ] {
            command.env_remove(name);
        }
        command
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(JUDGE);
        command.args(shlex::split(arguments).unwrap());
        command
    }

    /// A shell with `judge` on its PATH.
    pub fn shell(&self, script: &str) -> Command {
        let path = format!(
            "{}:{}",
            Path::new(JUDGE).parent().unwrap().display(),
            env::var("PATH").unwrap()
        );
        let mut command = self.program("bash");
        command
            .args(["-euo", "pipefail", "-c", script])
            .env("PATH", path);
        command
    }

    pub fn judge(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    pub fn judge_with_input(&self, arguments: &str, input: impl AsRef<[u8]>) -> Run {
        self.write("stdin.txt", input);
        Run::of(
            self.command(arguments)
                .stdin(fs::File::open(self.path("stdin.txt")).unwrap()),
        )
    }

    /// Runs the judge for its JSON report, which leaves the table in `stderr`.
    pub fn grade(&self, arguments: &str) -> Run {
        self.judge(&format!("{arguments} --json -"))
    }
}

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).expect("the judge prints only UTF-8");
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(&self, status: i32) -> &Self {
        assert_eq!(
            self.status,
            status,
            "{}\n{}",
            self.stderr,
            &self.stdout[..self.stdout.floor_char_boundary(6000)]
        );
        self
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in:\n{}\n{}",
            self.stderr,
            self.stdout
        );
        self
    }

    #[track_caller]
    pub fn never_says(&self, text: &str) -> &Self {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "{text:?} in:\n{}\n{}",
            self.stderr,
            self.stdout
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("no report:\n{}\n{}", self.stderr, self.stdout))
    }

    /// These fields of each result, with a space between fields and `, ` between results.
    #[track_caller]
    pub fn results(&self, fields: &[&str]) -> String {
        listed(&self.json()["results"], fields)
    }

    /// The same for the cases of the first result.
    #[track_caller]
    pub fn cases(&self, fields: &[&str]) -> String {
        listed(&self.json()["results"][0]["cases"], fields)
    }

    /// Each result's author, and the verdict of each of its cases.
    #[track_caller]
    pub fn grid(&self) -> String {
        let report = self.json();
        let row = |result: &Value| {
            format!(
                "{}: {}",
                result["author"].as_str().unwrap(),
                listed(&result["cases"], &["verdict"]).replace(',', "")
            )
        };
        report["results"]
            .as_array()
            .unwrap()
            .iter()
            .map(row)
            .collect::<Vec<_>>()
            .join("; ")
    }

    /// The score of each part of each grade, with `; ` between people.
    #[track_caller]
    pub fn part_scores(&self) -> String {
        let report = self.json();
        let grades = report["grades"].as_array().unwrap().iter();
        let scores = grades
            .filter(|grade| grade["parts"].is_array())
            .map(|grade| listed(&grade["parts"], &["score"]));
        scores.collect::<Vec<_>>().join("; ")
    }

    #[track_caller]
    pub fn finals(&self) -> String {
        listed(&self.json()["grades"], &["final"])
    }

    #[track_caller]
    pub fn gives(&self, verdicts: &str) -> &Self {
        assert_eq!(self.results(&["verdict"]), verdicts, "{}", self.stderr);
        self
    }
}

pub fn listed(items: &Value, fields: &[&str]) -> String {
    let text = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), String::from)
    };
    let item = |item: &Value| {
        fields
            .iter()
            .map(|field| text(&item[field]))
            .collect::<Vec<_>>()
            .join(" ")
    };
    items
        .as_array()
        .unwrap()
        .iter()
        .map(item)
        .collect::<Vec<_>>()
        .join(", ")
}

pub fn zipped<N: AsRef<str>, C: AsRef<[u8]>>(files: &[(N, C)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in files {
        archive
            .start_file(name.as_ref(), zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(content.as_ref()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Polls for something that is bound to happen; the bound only keeps a broken test from hanging.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let happened = (0..2000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        holds()
    });
    assert!(happened, "never happened: {what}");
}

pub fn tarred<N: AsRef<str>, C: AsRef<[u8]>>(files: &[(N, C)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.as_ref().len() as u64);
        archive
            .append_data(&mut header, name.as_ref(), content.as_ref())
            .unwrap();
    }
    archive.into_inner().unwrap()
}

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Runs the command as on a kernel that fails each of these system calls with the error beside it.
/// A call whose second argument must have some bits set has them last.
#[cfg(target_os = "linux")]
pub fn run_refusing(calls: &[(i64, i32, u64)], command: &mut Command) -> Run {
    use seccompiler::*;
    let refuse = |&(call, errno, bits): &(i64, i32, u64)| {
        let has_bits = SeccompCondition::new(
            1,
            SeccompCmpArgLen::Dword,
            SeccompCmpOp::MaskedEq(bits),
            bits,
        );
        let rules = [(
            call,
            vec![SeccompRule::new(vec![has_bits.unwrap()]).unwrap()],
        )];
        let architecture = env::consts::ARCH.try_into().unwrap();
        let filter = SeccompFilter::new(
            rules.into(),
            SeccompAction::Allow,
            SeccompAction::Errno(errno as u32),
            architecture,
        );
        apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
    };
    // The filter stays with this thread and its children.
    let run = || {
        calls.iter().for_each(refuse);
        Run::of(command)
    };
    std::thread::scope(|scope| scope.spawn(run).join().unwrap())
}

#[cfg(target_os = "linux")]
pub const NO_LANDLOCK: &[(i64, i32, u64)] = &[(libc::SYS_landlock_create_ruleset, libc::ENOSYS, 0)];
/// As under WSL 2, whose own supervisor has taken the one listener that there can be.
#[cfg(target_os = "linux")]
pub const NO_LISTENER: &[(i64, i32, u64)] = &[(
    libc::SYS_seccomp,
    libc::EBUSY,
    libc::SECCOMP_FILTER_FLAG_NEW_LISTENER,
)];

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// The same for a Debian package that brings no command, but this file.
pub fn lacks_package(package: &str, file: &str) -> bool {
    !Path::new(file).exists() && lacks(&[package])
}

pub fn lacks_pytest() -> bool {
    let import = Command::new("python3")
        .args(["-c", "import pytest"])
        .output();
    !import.is_ok_and(|output| output.status.success())
        && lacks_package("python3-pytest", "/usr/lib/python3/dist-packages/pytest")
}

/// Opens the page in headless Chromium with this script at its end, and returns the lines that the
/// script has put in `seen`.
pub fn visit(site: &Site, page: &str, width: u32, script: &str) -> Option<String> {
    if lacks(&["chromium"]) {
        return None;
    }
    let helpers = "const seen = [], all = (selector) => [...document.querySelectorAll(selector)];
        const after = (act) => new Promise((done) => { addEventListener('hashchange', () => done(), { once: true }); act(); });";
    let script = format!(
        "<script>(async () => {{ {helpers} {script}; document.body.dataset.seen = seen.join(' | '); }})()</script></body>"
    );
    site.write("visited.html", site.read(page).replace("</body>", &script));
    let mut browser = site.program("chromium");
    browser.args("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --virtual-time-budget=9000 --dump-dom".split(' '));
    // Chromium will not start as root with its own sandbox.
    browser.args(is_root().then_some("--no-sandbox"));
    browser
        .arg(format!("--window-size={width},800"))
        .arg(format!(
            "--user-data-dir={}",
            site.path("profile").display()
        ));
    let run = Run::of(browser.arg(site.path("visited.html")));
    let seen = run
        .stdout
        .split_once("<body data-seen=\"")
        .and_then(|(_, rest)| rest.split_once('"'));
    Some(seen.map_or(run.stderr.clone(), |(seen, _)| seen.into()))
}
