//! The small commands.

use crate::support::*;

#[test]
fn solve_answers_or_names_the_bad_value() {
    let site = Site::new();
    assert_eq!(
        site.judge_with_input("solve pawn", "8 6 0 4")
            .exits(0)
            .stdout,
        "1617\n"
    );
    site.judge_with_input("solve knight", "26 0 0 0")
        .exits(2)
        .says("n is `26`, but must be an integer from 1 to 25");
    site.judge("solve chess")
        .exits(2)
        .says("knight, maze, pawn");
}

#[test]
fn compare_exits_by_its_verdict() {
    let site = Site::new();
    site.write("a", "Yes 1.0\n2\n")
        .write("near", "Yes 1.001 2")
        .write("lower", "yes 1.0 2");
    for (arguments, status) in [
        ("a a --mode exact", 0),
        ("a near", 1),
        ("a near --tolerance 0.01", 0),
        ("a near --tolerance 0.01 --mode lines", 1),
        ("a lower", 1),
        ("a lower --kattis ''", 0),
        ("a lower --kattis case_sensitive", 1),
        ("a lower --kattis fuzzy", 2),
        ("a gone", 2),
        ("a .", 2),
    ] {
        site.judge(&format!("compare {arguments}")).exits(status);
    }
    site.judge_with_input("compare a -", "Yes 1.0\n3")
        .exits(1)
        .says("line 2, column 1: expected `2`, got `3`");
}

#[test]
fn init_makes_a_course_that_passes_and_overwrites_nothing() {
    let site = Site::new();
    site.judge("init course").exits(0);
    site.grade("course/cases").exits(0).gives("AC");
    site.judge("init .")
        .exits(2)
        .says("judge.toml already exists");
    assert!(site.read("judge.toml") == SHELL && !site.path("cases").exists());
}

#[test]
fn add_saves_only_new_and_valid_cases() {
    let site = Site::new();
    site.config("[problems.pawn]\nsolver = \"builtin:pawn\"")
        .write("cases/.keep", "");
    site.judge_with_input("add pawn edge/row", "\u{feff}8 6 0 4\r\n")
        .exits(0);
    site.judge_with_input("add pawn edge/row", "1 1 9 9")
        .exits(2)
        .says("already has a case");
    assert_eq!(
        [
            site.read("cases/pawn/edge/row.in"),
            site.read("cases/pawn/edge/row.out")
        ],
        ["8 6 0 4\n", "1617\n"]
    );
    site.judge_with_input("add pawn bad", "1 1 9")
        .exits(2)
        .says("rejects");
    site.judge_with_input("add pawn ../out", "1 1 9 9")
        .exits(2)
        .says("cannot name a case");
    site.judge_with_input("add pwan x", "1 1 9 9")
        .exits(2)
        .says("did you mean `pawn`?");
    assert_eq!(
        walkdir::WalkDir::new(site.path("cases"))
            .into_iter()
            .count(),
        6
    );
}

#[test]
fn add_answers_every_input_that_lacks_one() {
    let site = Site::with_sum();
    site.config("[problems.sum]\nsolver = \"solver.sh\"")
        .write("solver.sh", "read a b; [ -n \"$b\" ] && echo $((a + b))");
    site.write("cases/sum/3.in", "4 4")
        .write("cases/sum/4.in", "4")
        .write("cases/sum/5.in", "5 5");
    site.judge("add sum --missing")
        .exits(2)
        .says("4.in has no answer: the reference solver gets RE");
    assert_eq!(
        [site.read("cases/sum/3.out"), site.read("cases/sum/5.out")],
        ["8\n", "10\n"]
    );
    site.write("cases/sum/4.in", "4 1")
        .judge("add sum --missing")
        .exits(0);
    site.judge("").exits(0).says("5/5");
}

#[test]
fn doctor_names_the_level_and_tries_each_language() {
    let site = Site::new();
    site.write(
        "judge.toml",
        format!("{SHELL}echo = \"exit 1\"\n[languages.c]\ncompile = \"no-such-compiler\""),
    );
    site.judge("doctor")
        .exits(2)
        .says("isolation: ")
        .says("Rust        ok")
        .says("C           missing")
        .says("shell       broken");
}

#[test]
fn help_has_examples_and_shells_have_completions() {
    Site::new().judge("--help").exits(0).says("Examples:");
    Site::new()
        .judge("completions bash")
        .exits(0)
        .says("--min-score");
}
