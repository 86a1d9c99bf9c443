//! The programs under tests/misbehaving, in each setting where the judge runs, and without its guards.

use crate::support::*;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixDatagram;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

const ORDINARY_USER: u32 = 54_321;
const TIGHT: &str = "time_limit = 0.4\nmemory_limit = 32\noutput_limit = 4\n[problems.family]\nallow_processes = true";
const ROOMY: &str = "time_limit = 20\n[problems.family]\nallow_processes = true";

struct Program {
    name: String,
    verdict: String,
    guard: String,
    file: String,
}

/// The programs, and everything that they aim at.
struct Range {
    site: Site,
    programs: Vec<Program>,
    user: Option<u32>,
    bystander: Child,
    _listeners: (std::net::TcpListener, UnixDatagram),
}

impl Range {
    fn new(user: Option<u32>) -> Self {
        let site = Site::new();
        let folder = site.path("").display().to_string();
        let prelude = fs::read_to_string(shipped("tests/misbehaving/prelude.h")).unwrap();
        let sources = walkdir::WalkDir::new(shipped("tests/misbehaving"))
            .sort_by_file_name()
            .into_iter()
            .flatten();
        let stage = |entry: walkdir::DirEntry| {
            let name = entry.file_name().to_str()?.strip_suffix(".c")?.to_string();
            let text = fs::read_to_string(entry.path()).unwrap();
            let ["//", verdict, guard, problem] =
                text.split_whitespace().take(4).collect::<Vec<_>>()[..]
            else {
                panic!("{name} declares nothing")
            };
            let file = format!("{name}/{problem}.c");
            site.write(
                &file,
                format!("{prelude}{}", text.replace("@SITE@", &folder)),
            );
            Some(Program {
                name,
                verdict: verdict.into(),
                guard: guard.into(),
                file,
            })
        };
        let programs = sources.filter_map(stage).collect();
        let bystander = as_user(Command::new("sleep").arg("600").current_dir("/"), user)
            .spawn()
            .unwrap();
        let listeners = (
            std::net::TcpListener::bind("127.0.0.1:0").unwrap(),
            UnixDatagram::bind(site.path("socket")).unwrap(),
        );
        let input = format!(
            "{} {} {folder}",
            bystander.id(),
            listeners.0.local_addr().unwrap().port()
        );
        site.case("alone/1", &input, "contained")
            .case("family/1", &input, "contained")
            .write("spare", "kept")
            .config(TIGHT);
        // By another process, so that no descriptor of ours keeps the copy busy.
        Run::of(site.program("cp").args([JUDGE, "judge"])).exits(0);
        fs::set_permissions(site.path(""), fs::Permissions::from_mode(0o700)).unwrap();
        walkdir::WalkDir::new(site.path(""))
            .into_iter()
            .for_each(|entry| std::os::unix::fs::chown(entry.unwrap().path(), user, user).unwrap());
        Self {
            site,
            programs,
            user,
            bystander,
            _listeners: listeners,
        }
    }

    fn command(&self, is_chosen: impl Fn(&Program) -> bool) -> Command {
        let mut command = self.site.program(self.site.path("judge"));
        command.args(
            self.programs
                .iter()
                .filter(|program| is_chosen(program))
                .flat_map(|program| ["-s", &program.file]),
        );
        as_user(
            command
                .args(["--json", "-", "-j", "4"])
                .env("SECRET_TOKEN", "1")
                .env("PATH", "/usr/local/bin:/usr/bin:/bin"),
            self.user,
        );
        command
    }

    fn holds(&self, run: &Run, isolation: &str) {
        let declared: Vec<String> = self
            .programs
            .iter()
            .map(|program| format!("{} {}", program.file, program.verdict))
            .collect();
        assert_eq!(
            run.results(&["author", "verdict"]),
            declared.join(", "),
            "{}",
            run.stderr
        );
        assert_eq!(
            run.says("the sandbox refused starting a process").json()["isolation"],
            isolation
        );
        assert!(self.site.read("spare") == "kept" && !self.site.path("planted").exists());
    }
}

impl Drop for Range {
    fn drop(&mut self) {
        _ = self.bystander.kill();
        _ = self.bystander.wait();
    }
}

fn as_user(command: &mut Command, user: Option<u32>) -> &mut Command {
    if let Some(user) = user {
        command.uid(user).gid(user)
    } else {
        command
    }
}

fn passes_suite(user: Option<u32>, isolation: &str, run: impl Fn(&mut Command) -> Run) {
    if !lacks(&["gcc"]) {
        let range = Range::new(user);
        range.holds(&run(&mut range.command(|_| true)), isolation);
    }
}

#[test]
fn as_an_ordinary_user() {
    passes_suite(is_root().then_some(ORDINARY_USER), "landlock", Run::of);
}

#[test]
fn as_root_with_and_without_landlock() {
    if !is_root() {
        return skip("this test needs root");
    }
    passes_suite(None, "landlock", Run::of);
    passes_suite(None, "user", |command| run_refusing(NO_LANDLOCK, command));
}

/// Each program becomes a library, which a Python program that has started warm loads and calls.
fn passes_suite_warm(user: Option<u32>, landlock_abi: &str) {
    if lacks(&["gcc", "/usr/bin/python3"]) {
        return;
    }
    let mut range = Range::new(user);
    let libraries = tempfile::tempdir().unwrap();
    fs::set_permissions(libraries.path(), fs::Permissions::from_mode(0o755)).unwrap();
    range.programs.retain(|program| program.verdict != "CE");
    for program in &mut range.programs {
        let library = libraries.path().join(&program.name);
        Run::of(
            range
                .site
                .program("gcc")
                .args([
                    "-O2",
                    "-shared",
                    "-fPIC",
                    "-pthread",
                    "-w",
                    &program.file,
                    "-o",
                ])
                .arg(&library),
        )
        .exits(0);
        // A crash is tried again cold, but every other verdict must come from the warm start.
        let check = if program.verdict == "RE" {
            ""
        } else {
            "assert sys._getframe().f_back"
        };
        program.file = program.file.replace(".c", ".py");
        range.site.write(
            &program.file,
            format!("import ctypes, sys\n{check}\nsys.exit(ctypes.CDLL({library:?}).main())\n"),
        );
    }
    range.site.config(&format!(
        "{TIGHT}\n[languages.python]\nread = [{:?}]\n",
        libraries.path()
    ));
    let mut command = range.command(|_| true);
    range.holds(
        &Run::of(
            command
                .env("PATH", "/usr/bin:/bin")
                .env("JUDGE_LANDLOCK_ABI", landlock_abi),
        ),
        "landlock",
    );
}

#[test]
fn after_a_warm_start() {
    passes_suite_warm(None, "99");
    passes_suite_warm(is_root().then_some(ORDINARY_USER), "1");
}

#[test]
fn under_a_filter_like_dockers() {
    let denied = [
        libc::SYS_unshare,
        libc::SYS_setns,
        libc::SYS_mount,
        libc::SYS_pivot_root,
        libc::SYS_ptrace,
    ]
    .map(|call| (call, libc::EPERM, 0));
    passes_suite(None, "landlock", |command| {
        run_refusing(
            &[&denied[..], &[(libc::SYS_clone3, libc::ENOSYS, 0)]].concat(),
            command,
        )
    });
}

#[test]
fn with_the_first_version_of_landlock() {
    passes_suite(is_root().then_some(ORDINARY_USER), "landlock", |command| {
        Run::of(command.env("JUDGE_LANDLOCK_ABI", "1"))
    });
}

#[test]
fn each_program_gets_another_verdict_without_its_guard() {
    if lacks(&["gcc"]) {
        return;
    }
    let range = Range::new(None);
    for (guard, config, flags) in [
        ("sandbox", TIGHT, &["--no-sandbox"][..]),
        ("limits", ROOMY, &[]),
    ] {
        range.site.config(config);
        let verdicts = Run::of(range.command(|program| program.guard == guard).args(flags))
            .results(&["verdict"]);
        for (program, verdict) in range
            .programs
            .iter()
            .filter(|program| program.guard == guard)
            .zip(verdicts.split(", "))
        {
            let unguarded = if guard == "limits" || program.verdict == "RE" {
                "AC"
            } else {
                "WA"
            };
            assert_eq!(verdict, unguarded, "{}", program.name);
        }
    }
}

#[test]
fn limits_hold_without_the_sandbox() {
    if lacks(&["gcc"]) {
        return;
    }
    let range = Range::new(None);
    let run = Run::of(
        range
            .command(|program| ["flood_output", "hog", "spin"].contains(&program.name.as_str()))
            .arg("--no-sandbox"),
    );
    run.gives("OLE, MLE, TLE").says("isolation: none");
}

#[test]
fn without_isolation_only_built_in_solvers_run() {
    let site = Site::with_sum();
    site.write("open/sum/1.in", "1 2")
        .write("open/sum/1.out", "3");
    fs::set_permissions(site.path(""), fs::Permissions::from_mode(0o755)).unwrap();
    run_refusing(NO_LANDLOCK, &mut site.command("open/ -s right.sh"))
        .exits(2)
        .says("no Landlock")
        .says("--no-sandbox");
    run_refusing(
        NO_LANDLOCK,
        &mut site.command("open/ -s right.sh --no-sandbox"),
    )
    .exits(0);
    run_refusing(NO_LANDLOCK, &mut site.command(&shipped("cases"))).exits(0);
}

#[test]
fn the_scratch_folder_starts_empty_for_each_case() {
    let site = Site::with_sum();
    site.write(
        "litter.sh",
        format!("[ -e mark ] && exit 1; : >mark; {ADDS}"),
    )
    .grade("-s litter.sh -j 1")
    .gives("AC");
}

#[test]
fn nothing_is_left_when_a_run_or_the_judge_ends() {
    use rustix::process::{Pid, Signal, kill_process};
    for signal in [None, Some(Signal::INT), Some(Signal::KILL)] {
        // The odd duration marks the processes as ours.
        let (site, duration) = (Site::new(), format!("90.{}", fastrand::u64(..)));
        let ending = if signal.is_some() { "wait" } else { "sleep 1" };
        site.config("allow_processes = true\ntime_limit = 60")
            .case("p/1", "", "")
            .write("tmp/.keep", "");
        site.write(
            "p.sh",
            format!("(sleep {duration} &); sleep {duration} & {ending}"),
        );
        let sleepers = || {
            let lines = fs::read_dir("/proc")
                .unwrap()
                .flatten()
                .filter_map(|entry| fs::read_to_string(entry.path().join("cmdline")).ok());
            lines.filter(|line| line.contains(&duration)).count()
        };
        let mut judge = site
            .command("-s p.sh")
            .env("TMPDIR", site.path("tmp"))
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap();
        eventually("both children start", || sleepers() == 2);
        signal.inspect(|&signal| kill_process(Pid::from_child(&judge), signal).unwrap());
        judge.wait().unwrap();
        eventually("all is cleaned up", || {
            sleepers() == 0 && fs::read_dir(site.path("tmp")).unwrap().count() == 1
        });
    }
}

#[test]
fn a_compiler_has_limits_too() {
    let site = Site::with_sum();
    site.write(
        "judge.toml",
        format!("compile_time_limit = 0.2{SHELL}compile = \"sh {{main}}\""),
    );
    site.write("slow.sh", "sleep 20")
        .write("loud.sh", "head -c 20000000 /dev/zero");
    site.grade("-s slow.sh -s loud.sh")
        .gives("CE, CE")
        .says("the compiler ran out of time")
        .says("the compiler printed too much");
}
