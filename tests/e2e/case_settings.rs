//! `NAME.case.toml`, the files of a case, and the loose comparisons as a course sets them.

use crate::support::*;

fn site(settings: &str) -> Site {
    let site = Site::new();
    site.config("allow_processes = true")
        .write("cases/p/a.case.toml", settings);
    site
}

#[track_caller]
fn check(site: &Site, rows: &[(&str, &str, &str)]) {
    for (program, verdict, message) in rows {
        site.write("p.sh", program)
            .grade("-s p.sh")
            .gives(verdict)
            .says(message);
    }
}

#[test]
fn status_and_error_output() {
    check(
        &site("exit_status = 2\nstderr = \"usage\""),
        &[
            ("echo noise; echo 'usage: p' >&2; exit 2", "AC", ""),
            (
                "echo usage >&2",
                "WA",
                "expected exit status 2, but it exited with status 0",
            ),
            ("echo usage; exit 2", "WA", "but it is on standard output"),
            ("echo usage >&2; kill -SEGV $$", "RE", "SIGSEGV"),
        ],
    );
    let site = site("exit_status = \"any\"\nargs = [\"a b\", \"\"]");
    site.write("cases/p/a.out", "2 a b");
    check(
        &site,
        &[
            ("echo $# $1; exit 7", "AC", ""),
            ("exit 7", "WA", "arguments 'a b' ''"),
        ],
    );
}

#[test]
fn files_are_given_and_checked() {
    let site = site("");
    site.write("cases/p/a.files/data/1.in", "x\r\n")
        .write("cases/p/a.expected/made/1.out", "x")
        .write("cases/p/a.expected/image", b"\0\r\n ");
    let image = "printf '\\0\\r\\n ' >image";
    check(
        &site,
        &[
            (
                &format!(
                    "mkdir made; read w <data/1.in; [ $w = x ] && echo x >made/1.out; {image}"
                ),
                "AC",
                "",
            ),
            (
                &format!("mkdir made; echo y >made/1.out; {image}"),
                "WA",
                "made/1.out, line 1, column 1: expected `x`, got `y`",
            ),
            (
                "mkdir made; echo x >made/1.out; printf '\\0\\n' >image",
                "WA",
                "image, line 1",
            ),
            (image, "WA", "did not write made/1.out"),
        ],
    );
    // What the author made at home is no result of this run.
    site.write("ada/p.sh", image)
        .write("ada/made/1.out", "x")
        .grade("-s ada")
        .gives("WA");
}

#[test]
fn without_settings_such_a_folder_is_a_group() {
    let site = Site::with_sum();
    site.case("sum/a.files/1", "1 1", "2");
    assert_eq!(
        site.grade("-s right.sh").cases(&["name"]),
        "1, 2, a.files/1"
    );
}

#[test]
fn the_other_cases_share_what_is_left() {
    let site = Site::with_sum();
    site.case("sum/3", "2 0", "2")
        .write("cases/sum/1.case.toml", "points = 25");
    let score = || site.grade("-s wrong.sh").results(&["score", "max_score"]);
    assert_eq!(score(), "75.0 100.0");
    site.config("points = 30");
    assert_eq!(score(), "5.0 30.0");
    site.config("points = 20")
        .judge("-s wrong.sh")
        .exits(2)
        .says("its cases state 25 points");
    site.config("")
        .write("cases/sum/2.case.toml", "points = 1")
        .write("cases/sum/3.case.toml", "points = 2");
    assert_eq!(score(), "3.0 28.0");
}

#[test]
fn words_for_the_student_follow_the_file_and_the_rest_is_in_the_cache_key() {
    let site = Site::with_sum();
    let with = |settings: &str| {
        site.write("cases/sum/1.case.toml", settings)
            .grade("-s wrong.sh")
    };
    with("advice = \"Add them\"\ntitle = \"Two numbers\"")
        .says("Add them")
        .says("1 \"Two numbers\"");
    let run = with("advice = \"Use a plus\"\nhidden = true");
    assert_eq!(
        run.says("Use a plus").never_says("1 2").cases(&["cached"]),
        "true, true"
    );
    assert_eq!(
        with("time_limit = 2").cases(&["cached", "time_limit_ms"]),
        "false 2000.0, true 1000.0"
    );

    site.write("p.sh", "read n <n.txt; echo $n")
        .config("files = [\"data/n.txt\"]");
    assert_eq!(
        site.write("data/n.txt", "3\n")
            .grade("-s p.sh")
            .cases(&["verdict"]),
        "AC, WA"
    );
    assert_eq!(
        site.write("data/n.txt", "5\n")
            .grade("-s p.sh")
            .cases(&["verdict"]),
        "WA, AC"
    );
}

#[test]
fn a_fault_in_the_settings_is_named_with_its_place() {
    for (settings, message) in [
        (
            "title = \"x\"\nexit_status = \"any\"",
            "a.case.toml checks nothing",
        ),
        (
            "\narg = []",
            "a.case.toml, line 2: unknown key `arg`; did you mean `args`?",
        ),
        (
            "exit_status = 256",
            "line 1: must be a number from 0 to 255",
        ),
    ] {
        site(settings)
            .write("p.sh", "")
            .judge("-s p.sh")
            .exits(2)
            .says(message);
    }
    for (settings, answer, message) in [
        (
            "compare = \"regex\"",
            "a\n(b",
            "1.out, line 2, is not a regular expression",
        ),
        ("compare = \"numbers\"", "none", "1.out has no number"),
        ("compare = \"contains\"", "", "1.out is empty"),
        ("files = [\"absent.txt\"]", "", "absent.txt does not exist"),
        ("build = \"make\"", "", "`build` needs `run`"),
        ("forbid = [\" \"]", "", "is empty"),
        ("allowed_languages = [\"pyton\"]", "", "`pyton`"),
        (
            "[problems.p.languages.haskell]\nflags = \"\"",
            "",
            "no language `haskell`",
        ),
    ] {
        let site = Site::new();
        site.config(settings)
            .case("p/1", "", answer)
            .write("p.sh", "")
            .judge("-s p.sh")
            .exits(2)
            .says(message);
    }
}

#[test]
fn the_solver_answers_only_the_cases_that_need_it() {
    let site = site("args = [\"x\"]");
    site.config("solver = \"p.sh\"")
        .write("p.sh", "echo $1")
        .write("cases/p/b.case.toml", "exit_status = 0");
    site.judge("add p --missing").exits(0);
    assert_eq!(site.read("cases/p/a.out"), "x\n");
    assert!(!site.path("cases/p/b.out").exists());
}

#[test]
fn names_that_start_with_in_and_out_are_cases_where_there_are_no_others() {
    let site = Site::new();
    site.write("cases/sum/in.28.1.txt", "1 2")
        .write("cases/sum/out.28.1.txt", "3")
        .write("sum.sh", ADDS);
    for cases in ["cases/", "cases/sum/"] {
        assert_eq!(
            site.grade(&format!("{cases} -s sum.sh"))
                .cases(&["name", "verdict"]),
            "28.1 AC"
        );
    }
    assert_eq!(
        site.case("sum/1", "1 2", "3")
            .grade("-s sum.sh")
            .cases(&["name"]),
        "1"
    );
}

#[test]
fn an_uncaught_exception_is_no_way_to_exit_unless_it_is_asked_for() {
    if lacks(&["python3"]) {
        return;
    }
    for (settings, verdict) in [
        ("exit_status = 1\nstderr = \"usage\"", "RE"),
        ("exit_status = 2", "WA"),
        ("exit_status = 1\nstderr = \"ValueError\"", "AC"),
    ] {
        site(settings)
            .write("p.py", "int('usage')")
            .grade("-s p.py")
            .gives(verdict);
    }
}

#[test]
fn an_empty_folder_is_given_too() {
    let site = site("exit_status = 0");
    site.write("cases/p/a.files/out/.gitkeep", "");
    check(&site, &[("echo >out/made", "AC", "")]);
}
