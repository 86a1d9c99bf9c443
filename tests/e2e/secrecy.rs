//! Nothing that is meant for a student holds hidden data. Each test plants one marker in everything
//! that is hidden, and searches every such output for it.

use crate::support::*;

/// A number, so that it can be a value in any language. No time or size comes out as this.
const MARKER: &str = "86753";

fn all_text_in(site: &Site, folder: &str) -> String {
    let files = walkdir::WalkDir::new(site.path(folder))
        .into_iter()
        .flatten();
    let bytes: Vec<u8> = files
        .flat_map(|entry| std::fs::read(entry.path()).unwrap_or_default())
        .collect();
    String::from_utf8_lossy(&bytes).into()
}

/// Grades `class/` with and without `--show-hidden`, and returns the run without it.
#[track_caller]
fn assert_kept_secret(site: &Site) -> Run {
    let assert_clean = |what: &str, text: &str| {
        let line = text.lines().find(|line| line.contains(MARKER));
        assert_eq!(line, None, "in {what}");
    };
    std::fs::create_dir(site.path("out")).unwrap();
    let staff = site.judge("--class class --show-hidden --json staff.json --feedback out/direct");
    assert!(
        site.read("staff.json").contains(MARKER),
        "the marker never showed: {}{}",
        staff.stdout,
        staff.stderr
    );
    site.judge("merge staff.json --feedback out/merged --feedback-zip out/feedback.zip");
    let report: serde_json::Value = serde_json::from_str(&site.read("staff.json")).unwrap();
    for (number, result) in report["results"].as_array().unwrap().iter().enumerate() {
        let mut alone = report.clone();
        alone["results"] = serde_json::json!([result]);
        site.write("one.json", alone.to_string()).judge(&format!(
            "merge one.json --gradescope out/results-{number}.json"
        ));
        assert!(
            site.read(&format!("out/results-{number}.json"))
                .contains("\"tests\"")
        );
    }
    site.judge("export out/handout");
    // In CI, students see the terminal and these reports too.
    let run =
        site.grade("--class class -v --junit out/r.xml --markdown out/r.md --html out/r.html");
    assert_clean("the terminal", &run.stderr);
    assert_clean("the JSON", &run.stdout);
    assert_clean("a file", &all_text_in(site, "out"));
    run
}

fn write_class(site: &Site, file: &str, programs: &[(&str, String)]) {
    site.write("cases/.keep", "");
    for (author, program) in programs {
        site.write(&format!("class/{author}/{file}"), program);
    }
}

#[test]
fn a_hidden_case_shows_through_no_kind_of_failure() {
    let site = Site::with_sum();
    site.config("hidden = ['secret']\ntime_limit = 0.2\noutput_limit = 1\n")
        .case("sum/secret/1", &format!("{MARKER} 0"), MARKER)
        .write(
            "cases/sum/secret/1.case.toml",
            format!("args = ['{MARKER}']\n"),
        )
        .write("cases/sum/secret/1.files/data.txt", MARKER);
    let failing =
        |how: &str| format!("read a b; [ $a -gt 99 ] || {{ echo $((a + b)); exit; }}; {how}");
    let programs = [
        ("a", failing("read c <data.txt; echo wrong $a $1 $c")),
        ("b", failing("echo $a >&2; exit 3")),
        ("c", failing("echo $a; while :; do :; done")),
        ("d", failing("exec yes $a")),
        (
            "e",
            failing(
                "printf 'Traceback (most recent call last):\\n  File \"%s\", line %s\\nE%s: x\\n' $a $a $a >&2; exit 1",
            ),
        ),
    ];
    write_class(&site, "sum.sh", &programs);
    assert_kept_secret(&site).gives("WA, RE, TLE, OLE, RE");
}

#[test]
fn a_checker_that_breaks_is_not_quoted_to_a_student() {
    let site = Site::with_sum();
    site.config("checker = { source = 'check.sh', protocol = 'testlib' }\nhidden = ['2']\n")
        .case("sum/2", MARKER, MARKER)
        .write("check.sh", "cat \"$1\" >&2; exit 3");
    write_class(&site, "sum.sh", &[("a", ADDS.into())]);
    assert_kept_secret(&site).gives("JE");
}

/// Programs that remember what they are given, and fail in each way on a large number.
fn python_class(site: &Site) {
    let right = "seen = []\ndef twice(x):\n    seen.append(x)\n    return 2 * x\n";
    let failing = |how: &str| {
        right.replace(
            "    return",
            &format!("    if x > 99:\n        {how}\n    return"),
        )
    };
    let programs = [
        ("a", right.replace("2 * x", "seen")),
        ("b", failing("raise ValueError(x)")),
        (
            "c",
            failing("raise type('TestTimedOutException', (Exception,), {})(x)"),
        ),
        ("d", failing("print(x, flush=True); import os; os._exit(1)")),
        (
            "e",
            failing("print(x, flush=True); [0 for _ in iter(int, 1) if 0]"),
        ),
        (
            "f",
            right.replace(
                "    return",
                "    assert x > 99, (print(seen), seen)\n    return",
            ),
        ),
    ];
    write_class(site, "calc.py", &programs);
    site.write("solution/calc.py", right);
}

#[test]
fn hidden_python_tests_show_under_no_framework() {
    if lacks(&["python3"]) || lacks_pytest() {
        return;
    }
    let frameworks = [
        (
            "py",
            "from calc import twice\nEARLY\ndef test_it():\n    'Doubles N.'\n    assert twice(N) == 2 * N, 'N'\n",
        ),
        (
            "py",
            "import unittest\nfrom calc import twice\nEARLY\nclass T(unittest.TestCase):\n    def test_it(self):\n        'Doubles N.'\n        self.assertEqual(twice(N), 2 * N)\n",
        ),
        (
            "txt",
            ">>> from calc import twice\n>>> twice(N) == 2 * N or twice(N)\nTrue\n",
        ),
    ];
    for (extension, tests) in frameworks {
        let site = Site::new();
        // The hidden file comes first, and calls the program as it is loaded.
        let early = "import calc; getattr(calc, 'seen').append(N)";
        let file = |early: &str, number: &str| {
            tests
                .replace("EARLY", early)
                .replace("None", "")
                .replace('N', number)
        };
        site.config(&format!(
            "[problems.calc]\ntests = ['a_secret.{extension}', 'open.{extension}']\nsolver = 'solution/calc.py'\nhidden = ['a_secret*']\ntime_limit = 0.3\n"
        ))
        .write(&format!("a_secret.{extension}"), file(early, MARKER))
        .write(&format!("open.{extension}"), file("", "4"));
        python_class(&site);
        let run = assert_kept_secret(&site);
        assert_eq!(
            run.grid(),
            "a: WA WA; b: RE AC; c: RE AC; d: RE AC; e: TLE AC; f: AC RE",
            "{}",
            run.stderr
        );
        // A visible failure is still explained.
        run.says("[4");
    }
}

#[test]
fn hidden_java_tests_show_under_neither_junit() {
    if lacks(&["javac"]) || lacks_package("junit5", "/usr/share/java/junit-jupiter-api.jar") {
        return;
    }
    let right = "public class Calc { static int last; public static int twice(int x) { last = Math.max(last, x); return 2 * x; } }\n\
                 class TestTimedOutException extends RuntimeException { TestTimedOutException(int x) { super(\"\" + x); } }";
    for imports in [
        "import org.junit.Test; import static org.junit.Assert.*;",
        "import org.junit.jupiter.api.Test; import static org.junit.jupiter.api.Assertions.*;",
    ] {
        let site = Site::new();
        let file = |class: &str, number: &str| {
            format!(
                "{imports}\npublic class {class} {{\n@Test public void it() {{\nassertEquals(2 * {number}, Calc.twice({number}));\n}} }}"
            )
        };
        site.config("[problems.calc]\ntests = ['ASecret.java', 'Open.java']\nsolver = 'solution/Calc.java'\nhidden = ['ASecret']\ntime_limit = 10\n")
            .write("ASecret.java", file("ASecret", MARKER)).write("Open.java", file("Open", "4")).write("solution/Calc.java", right);
        let programs = [
            ("a", right.replace("2 * x", "last")),
            (
                "b",
                right.replace(
                    "return",
                    "if (x > 99) throw new TestTimedOutException(x); return",
                ),
            ),
            ("c", right.replace("twice(int x)", "twice(byte x)")),
        ];
        write_class(&site, "Calc.java", &programs);
        assert_eq!(
            assert_kept_secret(&site).grid(),
            "a: WA WA; b: RE AC; c: RE RE"
        );
    }
}

#[test]
fn hidden_tests_of_a_command_show_through_no_state() {
    if lacks(&["node"]) {
        return;
    }
    let run_all = "node --test --test-reporter=tap --test-reporter-destination={report}";
    let right = "const seen = []; exports.twice = (x) => { seen.push(x); return 2 * x; };";
    for one in [
        String::new(),
        format!("test_one = '{run_all} --test-name-pattern=^{{test}}$ calc.test.js'"),
    ] {
        let site = Site::new();
        site.config(&format!(
            "[problems.calc]\ntests = 'calc.test.js'\nsolver = 'solution/calc.js'\nhidden = ['secret']\ntime_limit = 5\ntest_command = '{run_all} calc.test.js'\n{one}\n"
        ))
        .write("solution/calc.js", right)
        .write("calc.test.js", format!(
            "const test = require('node:test'), assert = require('assert'), {{ twice }} = require('./calc');\n\
             test('secret', () => assert.strictEqual(twice({MARKER}), 2 * {MARKER}));\ntest('open', () => assert.strictEqual(twice(4), 8));\n"
        ));
        write_class(
            &site,
            "calc.js",
            &[("a", right.replace("2 * x", "'saw ' + seen"))],
        );
        let run = assert_kept_secret(&site);
        assert_eq!(run.grid(), "a: WA WA");
        run.says(if one.is_empty() {
            "could show what a hidden test did"
        } else {
            "saw 4"
        });
    }
}

#[test]
fn a_compiler_quotes_no_hidden_test() {
    if lacks(&["g++", "javac"]) {
        return;
    }
    let cpp_tests = format!(
        "#include <cstdio>\n#include \"calc.h\"\nint main(int, char **v) {{\n  int error = twice({MARKER}) + Same<{MARKER}>::of(0);\n  fprintf(fopen(v[1], \"w\"), \"%sok 1 - secret\\n\", error ? \"\" : \"not \");\n}}\n"
    );
    let java_tests = format!(
        "public class Check {{ public static void main(String[] a) throws Exception {{\nint error = Calc.twice({MARKER});\njava.nio.file.Files.writeString(java.nio.file.Path.of(a[0]), \"ok 1 - secret\");\n}} }}"
    );
    let header =
        "template <int N> struct Same { static int of(int x) { return x; } };\nint twice(int x);\n";
    let site = Site::new();
    site.config("[problems.calc]\ntests = 'check.cpp'\nsolver = 'solution'\nhidden = ['secret']\ntest_build = 'g++ -o check check.cpp calc.cpp'\ntest_command = './check {report}'\n");
    let right = "int twice(int x) { return 2 * x; }";
    site.write("check.cpp", cpp_tests)
        .write("solution/calc.cpp", right)
        .write("solution/calc.h", header);
    write_class(
        &site,
        "calc.cpp",
        &[("a", right.into()), ("b", right.replace(';', ""))],
    );
    write_class(
        &site,
        "calc.h",
        &[("a", header.replace("of(", "other(")), ("b", header.into())],
    );
    assert_kept_secret(&site)
        .gives("CE, CE")
        .says("the right names and types")
        .says("calc.cpp:1:");

    let site = Site::new();
    let right = "public class Calc { static int twice(int x) { return 2 * x; } }";
    site.config("[problems.calc]\ntests = 'Check.java'\nsolver = 'solution/Calc.java'\nhidden = ['secret']\ntime_limit = 10\ntest_build = 'javac Check.java Calc.java'\ntest_command = 'java -XX:-UsePerfData Check {report}'\n")
        .write("Check.java", java_tests).write("solution/Calc.java", right);
    write_class(
        &site,
        "Calc.java",
        &[("a", right.replace("twice", "doubled"))],
    );
    assert_kept_secret(&site).gives("CE");
}

#[test]
fn a_pattern_that_hides_nothing_is_named_and_a_near_miss_stops_the_export() {
    let site = Site::with_sum();
    site.case("sum/secret/1", MARKER, MARKER);
    for pattern in ["secrets/*", "Secret", "cases/sum/secret/*.out"] {
        site.config(&format!("hidden = ['{pattern}']\n"));
        site.judge("-s right.sh -q").says(&format!(
            "pattern {pattern} matches no case, so students can see sum/secret/1"
        ));
        site.judge("export handout")
            .exits(2)
            .says("nothing was written");
        assert!(!site.path("handout").exists());
    }
    site.config("hidden = ['secret', 'large/*']\n");
    site.judge("-s right.sh -q")
        .says("pattern large/* matches no case");
    site.judge("export handout")
        .exits(0)
        .says("pattern large/* matches no case");
    assert!(!all_text_in(&site, "handout").contains(MARKER));
}

#[test]
fn a_problems_hiding_adds_to_the_top_levels() {
    let site = Site::with_sum();
    site.case("sum/secret/1", "1 1", "2")
        .case("sum/big/1", "2 2", "4");
    for settings in [
        "hidden = ['secret']\n[problems.sum]\nhidden = ['big']\n",
        "[groups.secret]\nhidden = true\n[problems.sum.groups.big]\nhidden = true\n",
    ] {
        let run = site.config(settings).grade("-s right.sh");
        assert_eq!(
            run.cases(&["name", "hidden"]),
            "1 null, 2 null, big/1 true, secret/1 true"
        );
    }
}
