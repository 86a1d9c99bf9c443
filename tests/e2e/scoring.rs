//! Points, groups, hidden cases and the gate.

use crate::support::*;

/// `wrong.sh` passes small/1, large/1 and extra/1.
fn grouped(settings: &str) -> Site {
    let site = Site::new();
    site.case("sum/small/1", "1 0", "1")
        .case("sum/small/2", "1 1", "2")
        .case("sum/large/1", "9 0", "9")
        .case("sum/large/2", "9 9", "18");
    site.case("sum/extra/1", "4 0", "4")
        .config(settings)
        .write("wrong.sh", SUBTRACTS)
        .write("right.sh", ADDS);
    site
}

#[test]
fn groups_score_each_all_or_after_another() {
    let groups = "[problems.sum.groups]\nsmall = { points = 30, scoring = \"each\" }\nlarge = { points = 50, scoring = \"all\" }\n";
    for (extra, score) in [
        ("extra = { points = 20 }", "35.0"),
        ("extra = { points = 20, requires = [\"small\"] }", "15.0"),
    ] {
        let run = grouped(&format!("{groups}{extra}")).grade("-s wrong.sh -s right.sh");
        assert_eq!(
            run.results(&["verdict", "score"]),
            format!("WA {score}, AC 100.0")
        );
    }
}

#[test]
fn the_gate_has_no_rounding_error() {
    let site = grouped("");
    site.judge("-s wrong.sh").exits(1);
    site.judge("-s wrong.sh --min-score 60").exits(0);
    site.judge("-s wrong.sh --min-score 60.0000000000000000001")
        .exits(1);
    site.case("sum/6", "0 0", "0")
        .case("sum/7", "0 0", "0")
        .judge("-s right.sh --min-score 100")
        .exits(0);
}

#[test]
fn fail_fast_gives_verdicts_without_scores() {
    let run = grouped("").grade("-s wrong.sh --fail-fast -j 4");
    assert_eq!(run.exits(1).results(&["verdict", "score"]), "WA null");
    assert_eq!(run.cases(&["verdict"]), "AC, AC, WA, SKIP, SKIP");
}

#[test]
fn missing_work_scores_nothing_and_fails() {
    let site = Site::with_sum();
    site.case("other/1", "", "").write("ada/sum.sh", ADDS);
    assert_eq!(
        site.grade("-s ada")
            .exits(1)
            .results(&["problem", "verdict", "score"]),
        "other MISS 0.0, sum AC 100.0"
    );
    site.grade("-s ada/sum.sh").exits(0).gives("AC");
}

#[test]
fn no_report_shows_a_hidden_cases_data() {
    let site = Site::new();
    site.config("hidden = [\"secret/*\"]")
        .case("p/secret/1", "INPUT-7731", "ANSWER-7731")
        .case("p/secret/2", "INPUT-7732", "ANSWER-7732");
    site.write(
        "p.sh",
        "read line; echo $line; echo $line >&2; [ ${line#*-} = 7731 ]",
    );
    let flags =
        "-s p.sh -v --json a --junit b --csv c --markdown d --html e --gradescope f --feedback g";
    // The second time, from the cache.
    for _ in 0..2 {
        site.judge(flags).exits(1).never_says("-773");
        assert!(
            ["a", "b", "c", "d", "e", "f", "g/p.sh.txt"]
                .iter()
                .all(|file| !site.read(file).contains("-773"))
        );
        site.judge("-s p.sh --show-hidden").says("ANSWER-7731");
    }
}

#[test]
fn luogu_settings_give_scores_and_subtasks() {
    let site = Site::with_sum();
    site.write(
        "cases/sum/config.yml",
        "1.in:\n  score: 70\n  timeLimit: 2000\n2.in:\n  score: 30\n",
    );
    let run = site.grade("-s wrong.sh");
    assert_eq!(
        (run.results(&["score"]), run.cases(&["time_limit_ms"])),
        ("30.0".into(), "2000.0, 1000.0".into())
    );
    site.write(
        "cases/sum/config.yml",
        "1.in: {score: 100, subtaskId: 1}\n2.in: {score: 100, subtaskId: 1}\n",
    );
    assert_eq!(
        site.grade("-s wrong.sh -s right.sh").results(&["score"]),
        "0.0, 100.0"
    );
    site.write(
        "cases/sum/config.yml",
        "1.in: {score: 60, subtaskId: 1}\n2.in: {score: 40, subtaskId: 1}\n",
    );
    assert_eq!(
        site.grade("-s wrong.sh -s right.sh").results(&["score"]),
        "40.0, 100.0"
    );
}
