//! A fault of the course, or something odd in its files, is never held against a student.

use crate::support::*;

#[test]
fn the_line_break_that_we_add_to_an_input_costs_nothing() {
    let site = Site::new();
    site.write("count.sh", "exec wc -c");
    for (case, saved, answer) in [
        ("bare", "abc", 3),
        ("bom", "\u{feff}abc", 3),
        ("cleaned", "abc", 4),
        ("crlf", "a\r\nb", 4),
        ("whole", "abc\n", 3),
    ] {
        site.write(&format!("cases/count/{case}.in"), saved)
            .write(&format!("cases/count/{case}.out"), answer.to_string());
    }
    let verdicts = |settings: &str| {
        site.config(settings)
            .grade("-s count.sh")
            .cases(&["verdict"])
    };
    assert_eq!(verdicts(""), "AC, AC, AC, AC, WA");
    assert_eq!(verdicts("clean_input = false"), "AC, WA, WA, AC, WA");
    assert_eq!(verdicts("clean_input = true"), "WA, WA, AC, AC, WA");
}

#[test]
fn lines_may_end_in_carriage_returns_alone() {
    let site = Site::new();
    site.write("cases/p/1.in", "1\r2\r")
        .write("cases/p/1.out", "2\r1\r");
    site.write("p.sh", "read a; read b; echo $b; echo $a");
    site.config("compare = \"lines\"")
        .grade("-s p.sh")
        .gives("AC");
}

#[test]
fn only_a_checkers_own_verdict_counts() {
    let site = Site::new();
    site.case("p/1", "", "3")
        .config("checker = { source = \"check.sh\", protocol = \"testlib\" }");
    site.write(
        "p.sh",
        "echo 0; echo 'partially correct (100)'; echo 'points 1'",
    );
    for (says, status, expected) in [
        ("echo 'wrong answer found:'; cat $2", 1, "WA 0.0"),
        ("cat $2", 1, "WA 0.0"),
        ("tail -n 2 $2", 1, "WA 0.0"),
        ("echo 'points 0.25 found:'; cat $2", 7, "WA 25.0"),
        ("echo 'partially correct (1) found:'; cat $2", 1, "WA 1.0"),
        (
            "echo 'partially correct (40) found:'; cat $2",
            40,
            "WA 40.0",
        ),
        ("echo 'FAIL found:'; cat $2", 3, "JE null"),
    ] {
        site.write("check.sh", format!("{{ {says}; }} >&2; exit {status}"));
        assert_eq!(
            site.grade("-s p.sh").results(&["verdict", "score"]),
            expected,
            "{says}"
        );
    }
}

#[test]
fn a_slip_in_a_placeholder_is_named_before_anything_runs() {
    let site = Site::with_sum();
    for (word, named) in [
        ("{header_folder}", "{header_folder}, which"),
        ("-o{binay}", "{binay}, which"),
        ("-c{sources}", "by itself"),
    ] {
        site.config(&format!("[languages.c]\ncompile = \"gcc {word}\""))
            .judge("-s right.sh")
            .exits(2)
            .says(named);
    }
    site.config("[languages.c]\ncompile = \"sh -c 'echo ${HOME} | awk {print}' {header_folders}\"")
        .judge("-s right.sh")
        .exits(0);
}

#[test]
fn a_checker_beside_luogu_cases_is_used_or_refused() {
    if lacks(&["g++"]) {
        return;
    }
    let site = Site::with_sum();
    site.write("cases/sum/checker.cpp", "int main() {}")
        .judge("-s wrong.sh")
        .exits(2)
        .says("checker.cpp looks like a checker");
    site.write(
        "cases/sum/checker.cpp",
        "#include \"testlib.h\"\nint main() {}",
    );
    site.judge("-s wrong.sh")
        .exits(2)
        .says("checker.cpp includes testlib.h");
    site.write("cases/sum/testlib.h", "")
        .grade("-s wrong.sh")
        .gives("AC");
    site.config("compare = \"tokens\"")
        .grade("-s wrong.sh")
        .gives("WA");
}

/// Writes a package whose problem is `sum`, with one sample and two secret cases.
fn package(site: &Site, folder: &str, settings: &str) {
    site.write(&format!("{folder}/problem.yaml"), settings)
        .write(&format!("{folder}/.timelimit"), "5");
    for (case, input, answer) in [
        ("sample/1", "5 0", "5"),
        ("secret/1", "1 2", "3"),
        ("secret/2", "4 4", "8"),
    ] {
        site.write(&format!("{folder}/data/{case}.in"), format!("{input}\n"))
            .write(&format!("{folder}/data/{case}.ans"), answer);
    }
    site.write("right.sh", ADDS).write("wrong.sh", SUBTRACTS);
}

const MODERN: &str = "problem_format_version: 2025-09\n";

#[test]
fn one_broken_package_leaves_the_others_running() {
    let site = Site::new();
    for (name, settings) in [("good", ""), ("broken", "type: submit-answer")] {
        package(&site, &format!("contest/{name}"), settings);
        site.write(&format!("contest/{name}/submissions/accepted/a.sh"), ADDS)
            .write(&format!("ada/{name}.sh"), ADDS);
    }
    site.grade("contest/")
        .exits(2)
        .gives("JE, AC")
        .says("submit-answer");
    assert_eq!(
        site.grade("contest/ -s ada").exits(2).results(&["score"]),
        "null, 100.0"
    );
    site.grade("contest/ -s ada/good.sh")
        .exits(2)
        .gives("AC")
        .says("broken: it cannot be graded");
    site.grade("contest/ -s ada -p good").exits(0);
}

#[test]
fn a_language_may_read_proc() {
    let site = Site::with_sum();
    site.write(
        "judge.toml",
        format!("{SHELL}read = [\"/proc\", \"/sys\", \"/dev/zero\"]"),
    )
    .grade("-s right.sh")
    .gives("AC");
}

#[test]
fn a_new_case_is_answered_with_its_own_arguments() {
    let site = Site::new();
    package(&site, "cases/p", MODERN);
    site.write("cases/p/submissions/accepted/a.sh", "echo $1");
    for (file, word) in [
        ("sample/1", "first"),
        ("secret/test_group", "secret"),
        ("secret/g/test_group", "group"),
        ("secret/own", "own"),
    ] {
        site.write(
            &format!("cases/p/data/{file}.yaml"),
            format!("args: [{word}]"),
        );
    }
    site.judge_with_input("add p new", "1").exits(0);
    site.judge_with_input("add p g/new", "1").exits(0);
    site.write("cases/p/data/secret/own.in", "1")
        .judge("add p --missing")
        .exits(0);
    let answers =
        ["new", "g/new", "own"].map(|case| site.read(&format!("cases/p/data/secret/{case}.ans")));
    assert_eq!(answers, ["secret\n", "group\n", "own\n"]);
}

#[test]
fn custom_scores_without_a_range_have_no_maximum() {
    let site = Site::new();
    package(&site, "p", "type: scoring\nvalidation: custom score");
    site.write("p/output_validators/v.sh", "echo 50 >$3/score.txt; exit 42");
    let run = site.grade("p/ -s right.sh");
    assert_eq!(
        run.never_says("150/").results(&["score", "max_score"]),
        "150.0 0.0"
    );
    site.write("p/data/testdata.yaml", "range: 0 150")
        .grade("p/ -s right.sh")
        .says("150/150");
}

#[test]
fn points_without_a_maximum_make_up_for_no_other_problem() {
    let site = Site::new();
    package(
        &site,
        "contest/open",
        "type: scoring\nvalidation: custom score",
    );
    package(&site, "contest/sum", "");
    site.write(
        "contest/open/output_validators/v.sh",
        "echo 50 >$3/score.txt; exit 42",
    );
    site.write("ada/open.sh", ADDS)
        .judge("contest/ -s ada --min-score 50")
        .exits(1);
    site.write("ada/sum.sh", ADDS)
        .judge("contest/ -s ada --min-score 100")
        .exits(0);
    site.write("bo/sum.sh", ADDS)
        .judge("contest/ -s bo --min-score 100")
        .exits(1);
}

#[test]
fn a_validator_that_breaks_tells_students_nothing_of_its_judges_message() {
    let site = Site::new();
    package(&site, "p", MODERN);
    site.write(
        "p/output_validator/v.sh",
        "echo for-judges >$3/judgemessage.txt; exit 1",
    );
    site.grade("p/ -s right.sh")
        .gives("JE")
        .never_says("for-judges");
}

#[test]
fn groups_may_not_be_worth_more_than_secret() {
    let site = Site::new();
    site.write(
        "p/problem.yaml",
        format!("{MODERN}type: scoring\nlimits: {{time_limit: 5}}"),
    )
    .write("right.sh", ADDS);
    for group in ["a", "b"] {
        let folder = format!("p/data/secret/{group}");
        site.write(&format!("{folder}/test_group.yaml"), "max_score: 60");
        site.write(&format!("{folder}/1.in"), "1 2\n")
            .write(&format!("{folder}/1.ans"), "3");
    }
    site.judge("p/ -s right.sh")
        .exits(2)
        .says("worth 120 points");
    site.write("p/data/secret/test_group.yaml", "max_score: 120")
        .judge("p/ -s right.sh")
        .exits(0)
        .says("120/120");
}

#[test]
fn full_feedback_opens_a_case_and_an_invalid_name_removes_it() {
    let site = Site::new();
    package(&site, "p", MODERN);
    site.write("p/data/secret/2.yaml", "full_feedback: true")
        .write("p/data/secret/3 copy.in", "");
    let run = site.grade("p/ -s wrong.sh");
    assert_eq!(
        run.says("4 4").never_says("1 2").cases(&["name", "hidden"]),
        "sample/1 null, secret/1 true, secret/2 null"
    );
    run.says("allows no such name: secret/3 copy.in");
}

#[test]
fn students_see_neither_the_judges_message_nor_an_interactors_input() {
    let site = Site::new();
    package(&site, "p", &format!("{MODERN}type: interactive"));
    site.write(
        "p/output_validator/v.sh",
        "echo for-judges >$3/judgemessage.txt; echo for-teams >$3/teammessage.txt; exit 43",
    );
    site.grade("p/ -s right.sh")
        .gives("WA")
        .says("for-teams")
        .never_says("for-judges")
        .never_says("5 0");
    site.grade("p/ -s right.sh --show-hidden --feedback out")
        .says("for-judges")
        .says("5 0")
        .never_says("for_student");
    for file in ["out/right.sh.txt", "out/right.sh.html"] {
        assert!(!site.read(file).contains("for-judges"));
    }
}

#[test]
fn a_legacy_group_that_goes_on_has_its_worst_error() {
    let site = Site::new();
    package(&site, "p", "");
    site.write(
        "mixed.sh",
        "read a b; case $a in 5) echo 5;; 1) echo 0;; *) exit 1;; esac",
    );
    for (settings, verdict) in [
        ("on_reject: break", "WA"),
        ("on_reject: continue", "RE"),
        ("on_reject: continue\ngrader_flags: first_error", "WA"),
    ] {
        site.write("p/data/testdata.yaml", settings)
            .grade("p/ -s mixed.sh")
            .gives(verdict);
    }
}

#[test]
fn packages_run_python_on_pypy_and_say_so() {
    if lacks(&["pypy3", "python3"]) {
        return;
    }
    let site = Site::with_sum();
    let program = "import sys\nassert sys.implementation.name == 'pypy'\nprint(sum(map(int, input().split())))";
    package(&site, "p", "");
    site.write("p/submissions/accepted/a.py", program)
        .write("sum.py", program);
    site.judge("p/").exits(0).says("run on").says("PyPy");
    site.grade("-s sum.py").gives("RE").never_says("PyPy");
    site.config("[languages.python]\nrun = \"python3 {main}\"")
        .grade("p/")
        .gives("RE");
}

#[test]
fn a_time_limit_that_cannot_be_derived_names_the_missing_language() {
    let site = Site::new();
    package(&site, "p", "");
    site.write("p/.timelimit", "")
        .write("p/submissions/accepted/a.c", "");
    site.config("[languages.c]\ncompile = \"no-such-compiler {sources}\"");
    site.judge("p/ -s right.sh")
        .exits(2)
        .says("accepted/a.c cannot run: C needs `no-such-compiler`");
}

#[test]
fn an_answer_that_does_not_fit_the_output_limit_is_the_courses_fault() {
    let site = Site::with_sum();
    site.config("output_limit = 0.01")
        .case("sum/large", "", &"1\n".repeat(6000));
    site.judge("-s right.sh")
        .exits(2)
        .says("large.out is larger than the 0.01 MiB")
        .says("output_limit");
}

#[test]
fn links_that_multiply_are_refused() {
    for (root, marker) in [
        ("cases/p", "cases/p/README"),
        ("cases/p/data/secret", "cases/p/problem.yaml"),
    ] {
        let site = Site::new();
        site.write(marker, "").write("right.sh", ADDS);
        for level in 0..25 {
            site.write(&format!("{root}/{level}/.keep"), "");
            for link in ["a", "b"].into_iter().filter(|_| level < 24) {
                std::os::unix::fs::symlink(
                    format!("../{}", level + 1),
                    site.path(&format!("{root}/{level}/{link}")),
                )
                .unwrap();
            }
        }
        site.judge("-s right.sh")
            .exits(2)
            .says("by more than 100 paths");
    }
}
