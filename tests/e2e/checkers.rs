//! Outside checkers and interactors.

use crate::support::*;

fn with_tool(key: &str, protocol: &str, source: &str) -> Site {
    let site = Site::new();
    site.config(&format!(
        "checker_time_limit = 0.3\ntime_limit = 0.2\n{key} = {{ source = \"tool.sh\", protocol = \"{protocol}\" }}"
    ));
    site.case("p/1", "1 2", "3")
        .write("tool.sh", source)
        .write("right.sh", ADDS)
        .write("wrong.sh", SUBTRACTS);
    site
}

#[test]
fn each_protocol_gets_its_files_and_gives_its_message() {
    for (protocol, source) in [
        (
            "testlib",
            "read i <$1; read o <$2; read a <$3; [ $o = $a ] || { echo \"wrong answer $i: $o\" >&2; exit 1; }",
        ),
        (
            "kattis",
            "read i <$1; read a <$2; read o; [ $o = $a ] && exit 42; echo \"$i: $o\" >${3}judgemessage.txt; exit 43",
        ),
        (
            "cms",
            "read i <$1; read a <$2; read o <$3; echo \"$i: $o\" >&2; [ $o = $a ] && echo 1.0 || echo 0",
        ),
    ] {
        with_tool("checker", protocol, source)
            .grade("-s right.sh -s wrong.sh")
            .gives("AC, WA")
            .says("1 2: -1");
    }
}

#[test]
fn partial_scores_count() {
    for (protocol, source, result) in [
        ("testlib", "echo 'points 0.25' >&2; exit 7", "WA 25.0"),
        ("cms", "echo 0.25", "WA 25.0"),
        (
            "kattis",
            "echo 0.25 >${3}score_multiplier.txt; exit 42",
            "AC 25.0",
        ),
    ] {
        assert_eq!(
            with_tool("checker", protocol, source)
                .grade("-s right.sh")
                .results(&["verdict", "score"]),
            result
        );
    }
}

#[test]
fn a_broken_checker_is_never_the_students_fault() {
    for (protocol, source) in [
        ("testlib", "exit 3"),
        ("testlib", "kill -SEGV $$"),
        ("testlib", "sleep 4"),
        ("kattis", "exit 0"),
        ("kattis", "exit 1"),
        ("cms", "echo yes"),
        ("cms", "echo 1.5"),
        ("cms", "echo 0; exit 1"),
    ] {
        let run = with_tool("checker", protocol, source).grade("-s wrong.sh");
        assert_eq!(
            run.exits(2).results(&["verdict", "score"]),
            "JE null",
            "{protocol}: {source}"
        );
    }
}

#[test]
fn an_uncaught_exception_is_told_from_a_testlib_rejection() {
    for (tool, file, crashing, rejecting) in [
        (
            "python3",
            "check.py",
            "int('x')",
            "raise SystemExit('too small')",
        ),
        (
            "python3",
            "check.py",
            "import sys; sys.stderr.write('so far'); 1 / 0",
            "exit(1)",
        ),
        ("node", "check.js", "throw 'bad data'", "process.exit(1)"),
        (
            "node",
            "check.js",
            "require('assert').strictEqual(1, 2)",
            "process.exit(1)",
        ),
        (
            "node",
            "check.js",
            "null.x",
            "console.error('too small'); process.exit(1)",
        ),
        (
            "javac",
            "Check.java",
            "class Check { public static void main(String[] a) { a[9].length(); } }",
            "class Check { public static void main(String[] a) { System.exit(1); } }",
        ),
    ] {
        let site = Site::with_sum();
        site.config(&format!(
            "checker = {{ source = \"{file}\", protocol = \"testlib\" }}"
        ));
        if !lacks(&[tool]) {
            site.write(file, crashing)
                .grade("-s right.sh")
                .gives("JE")
                .says("it crashed with");
            site.write(file, rejecting).grade("-s right.sh").gives("WA");
        }
    }
}

#[test]
fn testlib_h_is_found_beside_the_checker_or_in_its_folder() {
    if lacks(&["g++"]) {
        return;
    }
    let (site, checker) = (
        Site::with_sum(),
        "checker = { source = \"check.cpp\", protocol = \"testlib\" }",
    );
    site.config(checker).write(
        "check.cpp",
        "#include \"testlib.h\"\nint main() { return STATUS; }",
    );
    site.judge("-s right.sh")
        .exits(2)
        .says("includes testlib.h");
    site.config(&format!("testlib = \"lib\"\n{checker}"))
        .write("lib/testlib.h", "#define STATUS 1")
        .grade("-s right.sh")
        .gives("WA");
    site.write("testlib.h", "#define STATUS 0")
        .grade("-s right.sh")
        .gives("AC");
    site.write("testlib.h", "")
        .grade("-s right.sh")
        .gives("JE")
        .says("the checker does not compile");
}

#[test]
fn an_interactive_verdict_is_right_whichever_side_ends_first() {
    let kattis = "read q <$1; read a <$2; echo $q; read o; [ \"$o\" = $a ] && exit 42; exit 43";
    let testlib = "read q <$1; read a <$3; echo $q; read o; [ \"$o\" = $a ]";
    for (protocol, source) in [("kattis", kattis), ("testlib", testlib)] {
        let site = with_tool("interactor", protocol, source);
        for (program, verdict) in [
            (ADDS, "AC"),
            ("exit 0", "WA"),
            ("exit 3", "RE"),
            ("read q; echo 3; exit 3", "RE"),
            ("read q; echo 4; read more || exit 3", "WA"),
            ("read q; read never", "TLE"),
        ] {
            site.write("p.sh", program).grade("-s p.sh").gives(verdict);
        }
        site.judge("-s wrong.sh")
            .says("judge   > 1 2")
            .says("program > -1");
    }
    with_tool("interactor", "kattis", "exit 1")
        .grade("-s right.sh")
        .gives("JE");
}

#[test]
fn a_testlib_interactor_that_leaves_the_verdict_to_a_checker_passes_nothing_by_default() {
    let site = with_tool(
        "interactor",
        "testlib",
        "read q <$1; echo $q; read o; echo $o >$2",
    );
    site.grade("-s right.sh -s wrong.sh")
        .gives("AC, JE")
        .says("set `checker` or `compare`");
    let settings = site
        .write("check.sh", "read o <$2; read a <$3; [ $o = $a ]")
        .read("judge.toml");
    for judge in [
        "compare = \"tokens\"",
        "checker = { source = \"check.sh\", protocol = \"testlib\" }",
    ] {
        site.write("judge.toml", format!("{judge}\n{settings}"))
            .grade("-s right.sh -s wrong.sh")
            .gives("AC, WA");
    }
}

#[test]
fn the_mazes_answer_file_can_be_the_one_at_fault() {
    let site = Site::new();
    site.config("checker = \"builtin:maze\"")
        .case("maze/1", "2\n1 1\n1 1", "No path exists");
    site.write("maze.sh", "echo 1 0 1 1")
        .grade("-s maze.sh")
        .exits(2)
        .gives("JE");
}
