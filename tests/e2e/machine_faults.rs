//! A fault of the machine is a judge error, and is never stored.

use crate::support::*;
use std::process::Stdio;

fn grade_under(site: &Site, ulimit: &str, arguments: &str) -> Run {
    Run::of(&mut site.shell(&format!("ulimit {ulimit}; judge {arguments} --json -")))
}

#[test]
fn a_limit_that_the_judge_inherited_is_named_and_forgotten() {
    if lacks(&["gcc"]) {
        return;
    }
    let site = Site::new();
    site.config("memory_limit = 1024\ntime_limit = 10")
        .case("p/1", "", "ok");
    let main = |body: &str| format!("#include <stdio.h>\n#include <stdlib.h>\n{body}");
    let deep = "int down(int n) { volatile char page[1024]; page[0] = n; return n ? down(n - 1) + page[0] : 0; }\n\
                int main(void) { down(62000); puts(\"ok\"); }";
    site.write("deep.c", main(deep));
    site.write(
        "large.c",
        main("int main(void) { char *volatile p = malloc(600 << 20); puts(p ? \"ok\" : \"no\"); }"),
    );
    for (ulimit, file) in [("-s 8192", "deep.c"), ("-v 500000", "large.c")] {
        let run = grade_under(&site, ulimit, &format!("-s {file} -j 1"));
        run.exits(2)
            .gives("JE")
            .says(&format!("hard `ulimit {}`", &ulimit[..2]));
        site.grade(&format!("-s {file}")).gives("AC");
        // A soft limit can be lifted, and is.
        grade_under(
            &site,
            &format!("-S {ulimit}"),
            &format!("-s {file} -j 1 --no-cache"),
        )
        .gives("AC");
    }
    // A verdict that the limit cannot have caused stands.
    site.write("wrong.sh", "echo no")
        .write("right.sh", "echo ok");
    grade_under(&site, "-s 8192", "-s right.sh -s wrong.sh").gives("AC, WA");
}

/// Runs the script with a small file system at small/, which only it can see.
pub fn with_small_disk(site: &Site, script: &str) -> Option<Run> {
    let unshare = if is_root() {
        "unshare -m"
    } else {
        "unshare -rm"
    };
    site.write("small/.keep", "").write(
        "script.sh",
        format!("mount -t tmpfs -o size=1m none small || exit 99\n{script}"),
    );
    let run = Run::of(&mut site.shell(&format!(
        "{unshare} true || exit 99; {unshare} sh script.sh"
    )));
    if run.status == 99 {
        skip("no private file system can be mounted here");
        return None;
    }
    Some(run)
}

#[test]
fn a_full_disk_under_the_working_folder_is_not_a_wrong_answer() {
    let site = Site::new();
    let answer = "1\n".repeat(300_000);
    site.config("output_file = \"out.txt\"\nallow_processes = true\ntime_limit = 10")
        .case("p/1", "", &answer);
    site.write("p.sh", "yes 1 | head -n 300000 >out.txt; true");
    let script = "mount --bind small /dev/shm; head -c 600000 /dev/zero >small/full; TMPDIR=$PWD/small judge -s p.sh --json -";
    let Some(run) = with_small_disk(&site, script) else {
        return;
    };
    run.exits(2).gives("JE").says("is full");
    site.grade("-s p.sh").gives("AC");
}

#[test]
fn each_report_that_cannot_be_written_is_named_and_leaves_no_draft() {
    let site = Site::with_sum();
    let reports = "--json out/r.json --csv out/grades.csv --html out/r.html --feedback out";
    site.write("out/grades.csv", "old");
    // Under this limit the judge can write no file at all, as on a full disk.
    site.judge("-s right.sh --json report.json").exits(0);
    let run = Run::of(&mut site.shell(&format!("ulimit -f 0; judge merge report.json {reports}")));
    run.exits(2)
        .says("r.json")
        .says("r.html")
        .says("right.sh.txt")
        .says("grades.csv: File too large")
        .says("an old one");
    assert_eq!(std::fs::read_dir(site.path("out")).unwrap().count(), 1);
    assert_eq!(site.read("out/grades.csv"), "old");
}

/// The running program whose command line holds this text. The judge that we started has started it.
fn program_with(marker: &str) -> Option<i32> {
    let mut entries = std::fs::read_dir("/proc").unwrap().flatten();
    let is_ours = |entry: &std::fs::DirEntry| {
        let command = std::fs::read(entry.path().join("cmdline")).unwrap_or_default();
        String::from_utf8_lossy(&command).ends_with(&format!("/{marker}.sh\0"))
    };
    entries.find(is_ours)?.file_name().to_str()?.parse().ok()
}

#[test]
fn a_program_that_is_killed_from_outside_runs_again() {
    let site = Site::new();
    let marker = format!("victim{}", std::process::id());
    site.config("time_limit = 20\nallow_processes = true")
        .case("p/1", "", "ok");
    site.write(&format!("{marker}.sh"), "sleep 3; echo ok");
    let grade_with_kills = |kills: usize| {
        let mut judge = site
            .command(&format!("-s {marker}.sh --json r.json"))
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let mut last = None;
        for _ in 0..kills {
            eventually("the program runs", || {
                program_with(&marker).is_some_and(|pid| Some(pid) != last)
            });
            // Its child has the same command line until it has started sleep.
            std::thread::sleep(std::time::Duration::from_millis(200));
            last = program_with(&marker);
            let pid = rustix::process::Pid::from_raw(last.unwrap()).unwrap();
            rustix::process::kill_process(pid, rustix::process::Signal::KILL).unwrap();
        }
        judge.wait().unwrap();
        let report: serde_json::Value = serde_json::from_str(&site.read("r.json")).unwrap();
        listed(
            &report["results"][0]["cases"],
            &["verdict", "rerun", "cached", "blame"],
        )
    };
    assert_eq!(grade_with_kills(2), "JE true false machine");
    assert_eq!(grade_with_kills(1), "AC true false null");
}

#[test]
fn a_program_that_kills_itself_has_crashed() {
    let site = Site::with_sum();
    site.write("sum.sh", "kill -9 $$");
    for _ in 0..2 {
        assert_eq!(
            site.grade("-s sum.sh").cases(&["verdict", "cached"]),
            "RE false, RE false"
        );
    }
}
