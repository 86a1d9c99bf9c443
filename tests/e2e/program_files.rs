//! Which files make a program: one list, for the build, the rules, the tests' imports and the page.

use crate::support::*;

const C_MAIN: &str = "#include <stdio.h>\n#include \"funcs.h\"\n\
                      int main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", add(a, b)); }\n";
const C_ADD: &str = "int add(int a, int b) { return a + b; }\n";
const READS_TWO: &str = "a, b = map(int, input().split())\n";

fn write_all(site: &Site, files: &[(&str, &str)]) {
    for (name, content) in files {
        site.write(name, content);
    }
}

fn roles(run: &Run) -> String {
    listed(
        &run.json()["results"][0]["program_files"],
        &["name", "role"],
    )
}

/// The problem `calc`, with these tests and this solver.
fn calc(tests: &str, solver: &str) -> Site {
    let site = Site::new();
    site.config("[problems.calc]\ntests = 'tests/test_calc.py'\nsolver = 'solution/calc.py'\n")
        .write("cases/.keep", "")
        .write("tests/test_calc.py", tests)
        .write("solution/calc.py", solver);
    site
}

#[test]
fn an_old_version_never_stands_in_for_a_broken_source() {
    if lacks(&["gcc"]) {
        return;
    }
    let site = Site::with_sum();
    write_all(
        &site,
        &[
            ("a/sum.c", C_MAIN),
            ("a/funcs.h", "int add(int, int);"),
            ("a/util.c", &C_ADD.replace(';', "")),
            ("a/old/util.c", C_ADD),
        ],
    );
    let run = site.grade("-s a");
    run.gives("CE")
        .says("util.c:1")
        .says("not matched to a problem: old/util.c");
    assert_eq!(
        roles(&run),
        "sum.c entry, funcs.h imported, util.c called, old/util.c old"
    );
}

#[test]
fn a_choice_between_two_sources_or_two_copies_is_said() {
    if lacks(&["gcc"]) {
        return;
    }
    let site = Site::with_sum();
    write_all(
        &site,
        &[
            ("a/sum.c", C_MAIN),
            ("a/funcs.h", "int add(int, int);"),
            ("a/add.c", C_ADD),
            ("a/add_draft.c", &C_ADD.replace('+', "-")),
        ],
    );
    site.grade("-s a")
        .gives("AC")
        .says("add.c and add_draft.c define the same things");
    write_all(
        &site,
        &[
            ("class/bo_1002_5001_sum.sh", ". ./lib.sh"),
            ("class/bo_1002_5002_lib.sh", SUBTRACTS),
            ("class/bo_1002_5003_lib-1.sh", ADDS),
        ],
    );
    site.grade("--class class --layout canvas")
        .gives("AC")
        .says("lib-1.sh is used in place of the earlier lib.sh");
}

#[test]
fn the_rules_see_an_imported_file_that_is_named_like_a_test() {
    if lacks(&["python3"]) {
        return;
    }
    let site = Site::with_sum();
    let helper = "def add(a, b):\n    while b:\n        a, b = a + 1, b - 1\n    return a\n";
    site.write(
        "a/sum.py",
        format!("import adding_test\n{READS_TWO}print(adding_test.add(a, b))"),
    )
    .write("a/adding_test.py", helper);
    site.config("require = ['while']\n")
        .grade("-s a")
        .gives("AC");
    site.config("forbid = ['while']\n")
        .grade("-s a")
        .gives("CE")
        .says("adding_test.py:2");
}

#[test]
fn tests_get_the_standard_library_and_a_program_its_own_modules() {
    if lacks(&["python3"]) {
        return;
    }
    let tests = "import os, random, statistics, unittest\nimport calc\nclass T(unittest.TestCase):\n    def test_mean(self):\n        \
                 data = [random.randint(1, 9) for _ in range(4)]\n        self.assertEqual(calc.mean(data), statistics.mean(data))\n";
    let right = "def mean(data): return sum(data) / len(data)\n";
    let site = calc(tests, right);
    write_all(
        &site,
        &[
            (
                "class/own/calc.py",
                "from random import total\nimport numbers\ndef mean(data): return total(data) / numbers.count(data)",
            ),
            ("class/own/random.py", "total = sum"),
            ("class/own/numbers.py", "count = len"),
            ("class/stray/calc.py", right),
            ("class/stray/numbers.py", "1 / 0"),
            ("class/stray/random.py", "1 / 0"),
            ("class/wrong/calc.py", "from statistics import mean"),
            ("class/wrong/statistics.py", "def mean(data): return 0"),
        ],
    );
    site.grade("--class class").gives("AC, AC, WA");
}

#[test]
fn a_command_runs_only_the_teachers_tests() {
    if lacks(&["node"]) {
        return;
    }
    let site = Site::new();
    site.config("[problems.calc]\ntests = 'calc.test.js'\nsolver = 'solution/calc.js'\ntime_limit = 5\n\
                 test_command = 'node --test --test-reporter=tap --test-reporter-destination={report}'\n");
    let empty_test = "require('node:test')('adds', () => {});";
    write_all(
        &site,
        &[
            ("cases/.keep", ""),
            (
                "calc.test.js",
                "const { add } = require('./calc');\nrequire('node:test')('adds', () => require('assert').equal(add(1, 2), 3));",
            ),
            ("solution/calc.js", "exports.add = (a, b) => a + b;"),
            ("a/calc.js", "throw 1;"),
            ("a/my.test.js", empty_test),
            ("a/more-test.js", empty_test),
            ("a/test/mine.js", empty_test),
        ],
    );
    assert_eq!(site.grade("-s a").results(&["score"]), "0.0");
}

#[test]
fn a_file_that_the_course_replaces_is_said_to_both_unless_it_is_the_same() {
    if lacks(&["python3"]) {
        return;
    }
    let tests = "import unittest, helpers, calc\nclass T(unittest.TestCase):\n    def test_it(self): self.assertEqual(calc.one(), helpers.ONE)\n";
    let site = calc(tests, "def one(): return 1");
    write_all(
        &site,
        &[
            ("tests/helpers.py", "ONE = 1\n"),
            ("class/a/calc.py", "from helpers import one"),
            ("class/a/helpers.py", "def one(): return 1"),
            (
                "class/b/calc.py",
                "import helpers\ndef one(): return helpers.ONE",
            ),
            ("class/b/helpers.py", "ONE = 1\r\n"),
        ],
    );
    let run = site.grade("--class class --feedback out");
    assert_eq!(
        listed(&run.json()["needs_a_look"], &["kind", "author"]),
        "choice a"
    );
    assert_eq!(roles(&run), "calc.py entry, helpers.py replaced");
    assert!(
        site.read("out/a.txt")
            .contains("helpers.py is not used, as the course has its own")
    );
}

#[test]
fn the_courses_data_lies_beside_a_script_too() {
    if lacks(&["python3"]) {
        return;
    }
    let site = Site::with_sum();
    let program = |parents: &str| {
        format!(
            "from pathlib import Path\n{READS_TWO}print(a + b + int((Path(__file__){parents} / 'words.txt').read_text()))"
        )
    };
    write_all(
        site.config("files = ['words.txt']\n"),
        &[
            ("words.txt", "0\n"),
            ("class/alone/sum.py", &program(".parent")),
            (
                "class/nested/src/sum.py",
                &program(".resolve().parent.parent"),
            ),
            ("class/nested/words.txt", "7\n"),
            ("class/stale/sum.py", &program(".parent")),
            ("class/stale/words.txt", "7\n"),
        ],
    );
    site.grade("--class class").gives("AC, AC, AC");
    site.write("words.txt", "1\n")
        .grade("--class class")
        .gives("WA, WA, WA");
}

#[test]
fn an_authors_file_does_not_spoil_a_case_about_a_missing_one() {
    let site = Site::new();
    site.case("cat/argument", "", "cannot open tests/6.in")
        .write("cases/cat/argument.case.toml", "args = ['tests/6.in']")
        .case("cat/typed", "notes.txt", "cannot open notes.txt")
        .write(
            "a/cat.sh",
            "read typed; name=${1:-$typed}; [ -e $name ] || echo cannot open $name",
        )
        .write("a/tests/6.in", "scratch")
        .write("a/notes.txt", "scratch");
    site.grade("-s a").gives("AC");
}

#[test]
fn the_page_shows_every_class_of_a_tested_program_and_names_what_is_left_out() {
    if lacks(&["javac"]) || lacks_package("junit4", "/usr/share/java/junit4.jar") {
        return;
    }
    let site = Site::new();
    site.config("[problems.zoo]\ntests = 'tests/SimulatorTest.java'\nsolver = 'solution'\ntime_limit = 10\n")
        .write("cases/.keep", "")
        .write("tests/Counted.java", "public interface Counted { int legs(); }")
        .write("tests/SimulatorTest.java", "public class SimulatorTest { @org.junit.Test public void legs() { org.junit.Assert.assertEquals(4, new Simulator().legs()); } }");
    for folder in ["solution", "a"] {
        site.write(&format!("{folder}/Animal.java"), "public class Animal { int legs = 4; }")
            .write(&format!("{folder}/Fox.java"), "public class Fox extends Animal {}")
            .write(&format!("{folder}/Simulator.java"), "public class Simulator implements Counted { public int legs() { return new Fox().legs; } }");
    }
    site.write("a/FoxTest.java", "broken")
        .grade("-s a --html page.html")
        .gives("AC");
    let page = site.read("page.html");
    for words in [
        "<summary>Animal.java",
        "<summary>Fox.java",
        "<summary>Simulator.java",
        "FoxTest.java (a test)",
    ] {
        assert!(page.contains(words), "{words}");
    }
}

#[test]
fn a_list_of_headers_for_make_is_no_rival() {
    if lacks(&["gcc", "make"]) {
        return;
    }
    let site = Site::with_sum();
    write_all(
        site.config("build = 'make'\nrun = './sum'\n"),
        &[
            ("a/sum.c", C_MAIN),
            ("a/funcs.h", C_ADD),
            ("a/Makefile", "sum: sum.o\n-include sum.d\n"),
            ("a/sum.d", "sum.o: sum.c /home/a/gone.h\n"),
        ],
    );
    let run = site.grade("-s a");
    assert_eq!(
        run.gives("AC").json()["needs_a_look"],
        serde_json::json!([])
    );
}

#[test]
fn a_python_package_and_a_cargo_project_run_as_at_home() {
    if lacks(&["python3", "rustc"]) {
        return;
    }
    let site = Site::with_sum();
    let main = format!("from . import util\nfrom .util import add\n{READS_TWO}print(add(a, b))");
    let add = "def add(a, b): return a + b";
    write_all(
        &site,
        &[
            ("class/cargo/Cargo.toml", "[package]\nname = 'my-sum'\n"),
            (
                "class/cargo/src/lib.rs",
                "pub fn add(text: &str) -> i32 { text.split_whitespace().map(|n| n.parse::<i32>().unwrap()).sum() }",
            ),
            (
                "class/cargo/src/main.rs",
                "fn main() { println!(\"{}\", my_sum::add(&std::io::read_to_string(std::io::stdin()).unwrap())); }",
            ),
            ("class/package/sum/__init__.py", ""),
            ("class/package/sum/__main__.py", &main),
            ("class/package/sum/util.py", add),
            ("class/top/__main__.py", &main),
            ("class/top/util.py", add),
        ],
    );
    site.grade("--class class --layout plain")
        .gives("AC, AC, AC");
}

#[test]
fn a_package_of_helpers_beside_the_tests_is_used_and_exported() {
    if lacks(&["python3"]) || lacks_pytest() {
        return;
    }
    let tests =
        "from checks.numbers import is_one\nimport calc\ndef test_it(): is_one(calc.one())\n";
    let site = calc(tests, "def one(): return 1");
    write_all(
        &site,
        &[
            ("tests/checks/__init__.py", "ONE = 1"),
            (
                "tests/checks/numbers.py",
                "from . import ONE\ndef is_one(n): assert n == ONE",
            ),
            ("class/a/calc.py", "def one(): return 1"),
            ("class/b/calc.py", "def one(): return 2"),
        ],
    );
    site.grade("--class class").gives("AC, WA");
    site.judge("export handout").exits(0);
    site.grade("handout/cases --class class").gives("AC, WA");
}

#[test]
fn an_include_leads_only_to_the_source_of_its_own_name() {
    if lacks(&["gcc"]) {
        return;
    }
    let site = Site::with_sum();
    let wrong = C_ADD.replace('+', "-");
    let including = |header: &str| C_MAIN.replace("funcs.h", header);
    let declared = "int add(int, int);";
    write_all(
        &site,
        &[
            ("class/a/sum.c", &including("util-new.h")),
            ("class/a/util-new.h", declared),
            ("class/a/util-new.c", &wrong),
            ("class/a/util.c", C_ADD),
            ("class/b/sum.c", &including("two/f.h")),
            ("class/b/two/f.h", declared),
            ("class/b/two/f.c", C_ADD),
            ("class/b/one/f.c", &wrong),
            ("class/c/sum.c", C_MAIN),
            ("class/c/funcs.h", declared),
            ("class/c/src/funcs.c", C_ADD),
            ("class/c/tests/funcs.c", "#include <absent.h>\n"),
            ("class/d/sum.c", C_MAIN),
            (
                "class/d/funcs.h",
                "#if 0\n#include \"add.c\"\n#endif\nint add(int, int);",
            ),
            ("class/d/add.c", C_ADD),
            ("class/e/sum.c", C_MAIN),
            (
                "class/e/funcs.h",
                "extern int zero;\n#define add(a, b) (a + b + zero)\n",
            ),
            ("class/e/spec.c", "int zero;\n"),
        ],
    );
    site.grade("--class class --layout plain")
        .gives("WA, AC, AC, AC, AC");
}

#[test]
fn a_word_in_the_teachers_tests_makes_no_stray_file_a_part_of_the_program() {
    if lacks(&["python3"]) {
        return;
    }
    let tests = "import unittest\nfrom calc import add\nclass Calc(unittest.TestCase):\n    def test_add(self): self.assertEqual(add(1, 2), 3)\n";
    let solver = "from math import gcd\ndef add(a, b): return a + b\n";
    let site = calc(tests, solver);
    site.write(
        "judge.toml",
        format!("forbid = ['sorted']\n{}", site.read("judge.toml")),
    );
    write_all(
        &site,
        &[
            ("a/calc.py", solver),
            ("a/add.py", "sorted([])"),
            ("a/gcd.py", "sorted([])"),
        ],
    );
    site.grade("-s a").gives("AC");
}

#[test]
fn a_relative_import_with_a_fallback_loads_its_module_once() {
    if lacks(&["python3"]) {
        return;
    }
    let site = Site::with_sum();
    let main = format!(
        "try:\n    from .state import kept\nexcept ImportError:\n    from state import kept\nimport state\n{READS_TWO}kept += [a, b]\nprint(sum(state.kept))\n"
    );
    write_all(&site, &[("a/sum.py", &main), ("a/state.py", "kept = []\n")]);
    site.grade("-s a").gives("AC");
}
