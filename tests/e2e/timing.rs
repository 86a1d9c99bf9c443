//! Load decides no verdict. The programs measure their own CPU time, so no test depends on speed.

use crate::support::*;

const SPINS: &str = "#include <stdio.h>\n#include <time.h>\nint main(void) { long ms; scanf(\"%ld\", &ms); while (clock() < ms * (CLOCKS_PER_SEC / 1000)); puts(\"done\"); }";

#[test]
fn with_eight_jobs_a_core_70_percent_passes_and_130_fails() {
    if lacks(&["gcc"]) {
        return;
    }
    let jobs = 8 * std::thread::available_parallelism().unwrap().get();
    let site = Site::new();
    (0..jobs).for_each(|index| {
        _ = site.case(&format!("p/{index}-fast"), "140", "done").case(
            &format!("p/{index}-slow"),
            "260",
            "done",
        )
    });
    let run = site
        .write("p.c", SPINS)
        .grade(&format!("-s p.c --time-limit 0.2 -j {jobs}"));
    assert_eq!(
        run.cases(&["verdict", "clock"]),
        vec!["AC null, TLE cpu"; jobs].join(", ")
    );
    assert!(
        run.cases(&["verdict", "rerun"]).contains("TLE true"),
        "a narrow failure is run again alone"
    );
}

#[test]
fn a_close_pass_is_marked_and_a_timeout_ends_an_all_or_nothing_group() {
    if lacks(&["gcc"]) {
        return;
    }
    let site = Site::new();
    site.write("p.c", SPINS)
        .case("p/a/1", "420", "done")
        .case("p/a/2", "2000", "done")
        .case("p/a/3", "1", "done")
        .case("p/b/1", "1", "done");
    let run = site
        .config("time_limit = 0.5\n[problems.p.groups]\na.points = 1\nb.points = 1")
        .grade("-s p.c");
    assert_eq!(
        run.says("came close").cases(&["verdict", "close"]),
        "AC true, TLE null, SKIP null, AC null"
    );
}

#[test]
fn sleeping_runs_out_the_wall_clock() {
    let site = Site::new();
    site.config("allow_processes = true\ntime_limit = 0.1")
        .case("p/1", "", "")
        .write("p.sh", "sleep 30");
    for _ in 0..2 {
        assert_eq!(
            site.grade("-s p.sh").cases(&["verdict", "clock", "cached"]),
            "TLE wall false"
        );
    }
}
