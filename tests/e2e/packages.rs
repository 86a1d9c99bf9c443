//! Kattis packages, expected verdicts, and the teacher's included files.

use crate::support::*;

const FILES: [(&str, &str); 9] = [
    ("problem.yaml", "name: Sum\nunknown_key: 1\n"),
    ("data/sample/1.in", "5 0\n"),
    ("data/sample/1.ans", "5\n"),
    ("data/secret/10.in", "1 2\n"),
    ("data/secret/10.ans", "3\n"),
    ("data/secret/9.in", "7 0\n"),
    ("data/secret/9.ans", "7\n"),
    ("submissions/accepted/add.sh", ADDS),
    ("submissions/wrong_answer/subtract.sh", SUBTRACTS),
];

fn package(more: &[(&str, &str)]) -> Site {
    let site = Site::new();
    FILES
        .iter()
        .chain(more)
        .for_each(|(name, text)| _ = site.write(&format!("contest/sum/{name}"), text));
    site.write("right.sh", ADDS).write("wrong.sh", SUBTRACTS);
    site
}

#[test]
fn a_folder_a_zip_and_a_contest_load_alike() {
    let site = package(&[]);
    site.write("sum.zip", zipped(&FILES))
        .write("contest/contest.yaml.in", "a template");
    for path in ["contest/sum", "sum.zip", "contest/"] {
        let run = site.grade(path);
        assert_eq!(
            run.exits(0)
                .results(&["problem", "author", "verdict", "as_expected"]),
            "sum accepted/add.sh AC true, sum wrong_answer/subtract.sh WA true"
        );
        assert_eq!(
            run.says("derived from its solutions").cases(&["name"]),
            "sample/1, secret/10, secret/9"
        );
    }
}

#[test]
fn a_solution_must_earn_its_verdict_unless_it_cannot_run() {
    let site = package(&[("submissions/accepted/add.zig", "")]);
    site.grade("contest/").exits(0).gives("AC, SKIP, WA");
    site.write("contest/sum/submissions/wrong_answer/lucky.sh", ADDS)
        .judge("contest/")
        .exits(1)
        .says("expected WA, but got accepted");
}

#[test]
fn cases_can_be_added_to_a_package() {
    let site = package(&[("data/secret/bare.in", "2 2")]);
    site.judge("add sum --missing --cases contest/sum").exits(0);
    site.judge_with_input("add sum typed --cases contest/", "3 3")
        .exits(0);
    assert_eq!(
        ["bare", "typed"].map(|name| site.read(&format!("contest/sum/data/secret/{name}.ans"))),
        ["4\n", "6\n"]
    );
}

#[test]
fn students_do_not_see_secret_data() {
    let site = package(&[]);
    assert_eq!(
        site.grade("contest/sum -s wrong.sh")
            .exits(1)
            .never_says("1 2")
            .results(&["verdict", "score"]),
        "WA 0.0"
    );
    site.judge("contest/sum -s wrong.sh --show-hidden")
        .says("input     1 2");
    site.config("[problems.sum]\nhidden = [\"sample\"]")
        .judge("contest/sum -s wrong.sh")
        .exits(1)
        .never_says("1 2");
}

#[test]
fn limits_are_read_wherever_they_are_stated() {
    for (file, text, limits) in [
        (
            "problem.yaml",
            "problem_format_version: 2025-09\nlimits: {time_limit: 2.5, memory: 64}",
            "2.5 65536",
        ),
        (".timelimit", "3\n", "3.0 2097152"),
        ("domjudge-problem.ini", "timelimit='4'\n", "4.0 2097152"),
    ] {
        assert_eq!(
            listed(
                &package(&[(file, text)]).grade("contest/").json()["problems"],
                &["time_limit", "memory_limit_kib"]
            ),
            limits
        );
    }
}

#[test]
fn the_default_validator_takes_its_flags() {
    let site = package(&[("data/sample/1.ans", "5.01\n"), (".timelimit", "1")]);
    site.grade("contest/ -s right.sh").gives("WA");
    for (file, text) in [
        ("problem.yaml", "validator_flags: float_tolerance 0.1"),
        ("problem.yaml", "validator: float_tolerance 0.1"),
        (
            "data/testdata.yaml",
            "output_validator_flags: {name: default, flags: float_tolerance 0.1}",
        ),
    ] {
        site.write("contest/sum/problem.yaml", "")
            .write(&format!("contest/sum/{file}"), text)
            .grade("contest/ -s right.sh")
            .gives("AC");
    }
    site.write(
        "contest/sum/problem.yaml",
        "license: cc0\nvalidation_flags: x",
    )
    .judge("contest/")
    .says("`validation_flags` is no key")
    .never_says("license");
    site.write(
        "contest/sum/domjudge-problem.ini",
        "special_compare = float",
    )
    .judge("contest/")
    .exits(2)
    .says("special_compare");
}

#[test]
fn arguments_and_constants_stay_as_written_and_students_code_is_left_alone() {
    let site = package(&[
        (
            "problem.yaml",
            "problem_format_version: 2025-09\nconstants: {big: 1e9}",
        ),
        ("data/test_group.yaml", "args: [n, 007, 1.50]"),
        (
            "submissions/accepted/add.sh",
            &format!("[ \"$* {{{{big}}}}\" = 'n 007 1.50 1e9' ] || exit 1; {ADDS}"),
        ),
    ]);
    assert_eq!(
        site.grade("contest/").exits(0).cases(&["time_limit_ms"]),
        "1000.0, 1000.0, 1000.0"
    );
    site.write(
        "mine.sh",
        format!("[ {{{{big}}}} = 1e9 ] && exit 1; {ADDS}"),
    )
    .grade("contest/ -s mine.sh")
    .gives("AC");
}

#[test]
fn a_derived_limit_names_the_solutions_that_it_leaves_out() {
    package(&[("submissions/accepted/off.sh", SUBTRACTS)])
        .judge("contest/ -s right.sh")
        .exits(0)
        .says("accepted/off.sh (WA)");
}

#[test]
fn a_broken_driver_is_not_the_students_fault() {
    let site = Site::with_sum();
    site.write("judge.toml", format!("{SHELL}compile = \"sh -n {{main}}\""))
        .write("cases/sum/submissions/accepted/a.sh", ADDS);
    site.write("cases/sum/include/shell/main.sh", "if")
        .grade("-s right.sh")
        .exits(2)
        .gives("JE");
}

#[test]
fn a_score_in_a_pass_fail_group_is_a_judge_error() {
    let site = package(&[
        (
            "problem.yaml",
            "problem_format_version: 2025-09\ntype: scoring",
        ),
        (
            "data/secret/test_group.yaml",
            "score_aggregation: pass-fail",
        ),
        (
            "output_validator/v.sh",
            "echo 0 >${3}score_multiplier.txt; exit 42",
        ),
    ]);
    site.grade("contest/ -s wrong.sh --time-limit 1")
        .exits(2)
        .gives("JE");
}

#[test]
fn a_validator_can_build_and_run_itself() {
    let site = package(&[
        ("problem.yaml", "validation: custom\n"),
        (
            "output_validators/v/build",
            "printf 'read a <$2; read o; [ $a = $o ] && exit 42; exit 43' >run; chmod +x run\n",
        ),
    ]);
    site.grade("contest/").exits(0).gives("AC, WA");
}

#[test]
fn a_multi_pass_problem_runs_the_program_afresh() {
    let validator = "read o; if [ -e ${3}seen ]; then read a <$2; [ $o = $a ] && exit 42; exit 43; fi; : >${3}seen; echo \"$o 0\" >${3}nextpass.in; exit 42";
    let site = package(&[
        (
            "problem.yaml",
            "problem_format_version: 2025-09\ntype: [pass-fail, multi-pass]\n",
        ),
        ("output_validator/v.sh", validator),
    ]);
    site.grade("contest/").exits(0).gives("AC, WA");
    site.write(
        "contest/sum/output_validator/v.sh",
        "echo 1 1 >${3}nextpass.in; exit 42",
    )
    .judge("contest/ --time-limit 1")
    .exits(2)
    .says("more than the 2 runs");
}

#[test]
fn groups_score_in_both_versions() {
    let legacy = [
        ("problem.yaml", "type: scoring"),
        (
            "data/testdata.yaml",
            "on_reject: continue\ngrader_flags: ignore_sample",
        ),
        (
            "data/secret/testdata.yaml",
            "on_reject: continue\ngrader_flags: accept_if_any_accepted",
        ),
        (
            "data/secret/easy/testdata.yaml",
            "accept_score: 30\ngrader_flags: min",
        ),
        (
            "data/secret/hard/testdata.yaml",
            "accept_score: 70\ngrader_flags: min",
        ),
    ];
    let modern = [
        (
            "problem.yaml",
            "problem_format_version: 2025-09\ntype: scoring",
        ),
        ("data/secret/easy/test_group.yaml", "max_score: 30"),
        ("data/secret/hard/test_group.yaml", "max_score: 70"),
    ];
    for settings in [&legacy[..], &modern] {
        let site = package(settings);
        let secret = site.path("contest/sum/data/secret");
        for extension in ["in", "ans"] {
            std::fs::rename(
                secret.join(format!("9.{extension}")),
                secret.join(format!("easy/9.{extension}")),
            )
            .unwrap();
            std::fs::rename(
                secret.join(format!("10.{extension}")),
                secret.join(format!("hard/10.{extension}")),
            )
            .unwrap();
            std::os::unix::fs::symlink(
                format!("../easy/9.{extension}"),
                secret.join(format!("hard/9.{extension}")),
            )
            .unwrap();
        }
        assert_eq!(
            site.grade("contest/ -s right.sh -s wrong.sh")
                .results(&["score", "max_score"]),
            "100.0 100.0, 30.0 100.0"
        );
    }
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    for (yaml, message) in [
        ("type: submit-answer", "`submit-answer`"),
        ("validator_flags: fuzzy", "`fuzzy`"),
        ("problem_format_version: 2099-01", "2099-01"),
        ("grading: {objective: min}", "objective: min"),
        ("validation: custom", "has none"),
    ] {
        package(&[("problem.yaml", yaml)])
            .judge("contest/ -s right.sh")
            .exits(2)
            .says(message);
    }
}

#[test]
fn the_example_course_meets_its_expectations() {
    if lacks(&["gcc", "python3"]) {
        return;
    }
    let (site, cases) = (Site::new(), shipped("examples/course/cases"));
    site.grade(&cases)
        .exits(0)
        .gives("AC, AC, AC, WA, AC, WA, AC, TLE, WA")
        .says("large/beyond-32-bits, large/largest");
    site.write(
        "mine.py",
        "def knightProbability(n, k, row, column):\n    return 1.0",
    );
    assert_eq!(
        site.grade(&format!("{cases} -p chance -s mine.py"))
            .results(&["verdict", "score"]),
        "WA 25.0"
    );
}
