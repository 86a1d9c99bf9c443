//! Finding cases and settings, and refusing bad ones.

use crate::support::*;

#[test]
fn the_shipped_solvers_pass_the_shipped_cases() {
    let run = Site::new().grade(&shipped("cases/"));
    assert_eq!(
        run.exits(0).results(&["problem", "verdict", "score"]),
        "knight AC 100.0, maze AC 100.0, pawn AC 100.0"
    );
    assert!(
        run.json()["results"]
            .as_array()
            .unwrap()
            .iter()
            .all(|result| result["cases"].as_array().unwrap().len() >= 20)
    );
    assert_eq!(
        run.stderr.lines().count(),
        6,
        "the table is short when all is well"
    );
}

#[test]
fn cases_come_in_natural_order_with_their_groups() {
    let site = Site::with_sum();
    site.case("sum/10", "1 1", "2")
        .case("sum/big/2", "1 1", "2")
        .case("sum/big/10", "1 1", "2");
    assert_eq!(
        site.grade("-s right.sh").exits(0).cases(&["name"]),
        "1, 2, 10, big/2, big/10"
    );
}

#[test]
fn every_naming_scheme_is_found() {
    let schemes = [
        ("a.in", "a.ans"),
        ("in/a.txt", "out/a.txt"),
        ("input/input00.txt", "output/output00.txt"),
        ("I.1", "O.1"),
        ("01", "01.a"),
        ("p.in1", "p.ou1"),
        ("A.IN", "A.OUT"),
        ("a.in.txt", "a.out.txt"),
    ];
    for (input, answer) in schemes {
        let site = Site::new();
        site.write(&format!("cases/sum/{input}"), "1 2\n")
            .write(&format!("cases/sum/{answer}"), "3\n");
        site.write("cases/sum/._a.in", "litter")
            .write("right.sh", ADDS)
            .write("wrong.sh", SUBTRACTS);
        site.grade("-s right.sh -s wrong.sh").gives("AC, WA");
    }
}

#[test]
fn files_that_only_look_like_cases_are_named() {
    let site = Site::with_sum();
    site.write("cases/sum/t5_in.txt", "")
        .write("cases/sum/README.md", "")
        .judge("-s right.sh")
        .says("t5_in.txt")
        .never_says("README");
}

#[test]
fn files_saved_in_any_usual_way_give_the_same_verdicts() {
    let ways: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.trim_end().into(),
        |text| {
            format!("\u{feff}{}", text.replace('\n', "\r\n"))
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
    ];
    for save in ways {
        let site = Site::new();
        site.write("cases/hi/1.in", save("张三\n"))
            .write("cases/hi/1.out", save("张三!\n"))
            .write("judge.toml", save(&format!("compare = \"lines\"{SHELL}")));
        site.write("hi.sh", "read name && echo \"$name!\"")
            .grade("-s hi.sh")
            .gives("AC");
    }
}

#[test]
fn exact_comparison_leaves_bytes_alone() {
    let site = Site::new();
    site.config("compare = \"exact\"")
        .write("cases/p/1.in", "a\r\n")
        .write("cases/p/1.out", "a\r\n");
    site.write("copy.sh", "read -r line; echo \"$line\"")
        .write("unix.sh", "echo a");
    site.grade("-s copy.sh -s unix.sh")
        .gives("AC, WA")
        .says("a\\r⏎");
}

#[test]
fn bad_cases_are_refused_by_name() {
    for (file, message) in [
        ("cases/sum/3.in", "cases/sum/3.in has no answer"),
        ("cases/sum/3.in", "judge add sum --missing"),
        ("cases/sum/3.out", "cases/sum/3.out has no input"),
        ("cases/sum/1.ans", "two answers for one input"),
        ("cases/stray.in", "can be read two ways"),
    ] {
        Site::with_sum()
            .write(file, "1\n")
            .judge("-s right.sh")
            .exits(2)
            .says(message);
    }
    Site::new()
        .write("cases/notes.txt", "")
        .judge("")
        .exits(2)
        .says("holds no cases");
    Site::new()
        .judge("nowhere/")
        .exits(2)
        .says("nowhere/ does not exist");
}

#[test]
fn bad_settings_are_refused_with_their_line() {
    for (text, message) in [
        (
            "time_limt = 2",
            "line 1: unknown key `time_limt`; did you mean `time_limit`?",
        ),
        ("\ntime_limit = \"2s\"", "2 | time_limit = \"2s\""),
        ("time_limit = nan", "must be a number of seconds"),
        ("memory_limit = -1", "must be a number of MiB"),
        ("compare = \"line\"", "did you mean `lines`?"),
        ("[problems.Sum]", "the folder is called sum"),
        (
            "[problems.sum]\nsolver = \"gone.sh\"",
            "gone.sh does not exist",
        ),
        (
            "[problems.sum.groups.big]\npoints = 1",
            "the group `big` has no cases",
        ),
    ] {
        Site::with_sum()
            .config(text)
            .judge("-s right.sh")
            .exits(2)
            .says(message);
    }
}

#[test]
fn bad_arguments_are_refused_before_anything_runs() {
    let site = Site::with_sum();
    for (arguments, message) in [
        ("", "nothing to run"),
        ("-s gone.c", "gone.c does not exist"),
        ("-s right.sh -p summ", "did you mean `sum`?"),
        (
            "-s right.sh --csv no/such.csv",
            "the folder no does not exist",
        ),
        ("-s right.sh --json cases", "it is a folder"),
        ("-s right.sh --json a --csv ./a", "two reports"),
        ("-s right.sh --config gone.toml", "gone.toml"),
        ("-s right.sh -j 0", "--jobs"),
        ("-s right.sh --time-limit 0", "--time-limit"),
        ("-s right.sh --min-score 101", "from 0 to 100"),
    ] {
        site.judge(arguments)
            .exits(2)
            .says(message)
            .never_says("verdict");
    }
}

#[test]
fn the_search_for_settings_stops_at_the_repository() {
    let site = Site::new();
    site.write("judge.toml", "not toml")
        .write("course/.git/HEAD", "")
        .write("course/cases/p/1.in", "")
        .write("course/cases/p/1.out", "");
    site.judge("course/cases").exits(2).says("nothing to run");
}

#[test]
fn a_listed_problem_without_a_tolerance_stays_exact() {
    let site = Site::new();
    site.config("[problems.listed]")
        .case("listed/1", "", "1.0")
        .case("other/1", "", "1.0");
    site.write("ada/listed.sh", "echo 1.01")
        .write("ada/other.sh", "echo 1.01");
    site.grade("-s ada --tolerance 0.1").gives("WA, AC");
    site.grade("-s ada --tolerance 0.001")
        .gives("WA, WA")
        .says("off by 1e-2, tolerance 1e-3");
}

#[test]
fn named_files_replace_the_standard_streams() {
    let site = Site::with_sum();
    site.write("files.sh", "read a b <sum.in; echo $((a + b)) >sum.out")
        .write("writes.sh", "echo 3 >sum.out");
    assert_eq!(
        site.grade("-s writes.sh").cases(&["hint"]),
        "wrote-file, wrote-file"
    );
    assert_eq!(
        site.write("quiet.sh", "")
            .grade("-s quiet.sh")
            .cases(&["hint"]),
        "no-output, no-output"
    );
    site.config("input_file = \"sum.in\"\noutput_file = \"sum.out\"");
    site.grade("-s files.sh -s right.sh")
        .gives("AC, WA")
        .says("did not write sum.out");
}
