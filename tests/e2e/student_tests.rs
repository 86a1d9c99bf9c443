//! A student's own tests, run on planted bugs.

use crate::support::*;

const SOLVER: &str =
    "def add(a, b):\n    return a + b  # SOLVER\ndef half(n):\n    return n // 2\n";

fn course(extension: &str, file: &str, solver: &str, bugs: &[(&str, String)]) -> Site {
    let site = Site::new();
    let name = if extension == "py" { "calc" } else { "Calc" };
    site.config(&format!(
        "[problems.calc]\nsolver = 'solutions/{name}.{extension}'\ntime_limit = 1\n\
         [problems.calc.parts.testing]\npoints = 12\nstudent_tests = '{file}'\nfaulty = 'faulty'\n"
    ))
    .write(&format!("solutions/{name}.{extension}"), solver);
    for (title, text) in bugs {
        site.write(&format!("faulty/{title}.{extension}"), text);
    }
    site
}

fn python_course() -> Site {
    let bugs = [
        ("subtracts", SOLVER.replace("a + b", "a - b")),
        ("loops", SOLVER.replace("return n // 2", "while True: pass")),
        ("negative", SOLVER.replace("a + b", "abs(a + b)")),
    ];
    course("py", "test_calc.py", SOLVER, &bugs)
}

#[test]
fn each_bug_that_is_caught_earns_its_share_and_a_wrong_test_is_dropped() {
    if lacks_pytest() {
        return;
    }
    let site = python_course();
    let wrong = "import calc, os\ndef test_wrong(): assert calc.add(1, 1) == 3\ndef test_loop():\n    while True: pass\ndef test_exit(): os._exit(0)\n";
    let unittest = "import unittest\nfrom calc import *\nfrom values import ONE\nclass T(unittest.TestCase):\n    def test_a(self): self.assertEqual(add(-2, ONE), -1)\n";
    site.write("class/a/test_calc.py", format!("{wrong}def test_add(): assert calc.add(1, 2) == 3\ndef test_half(): assert calc.half(4) == 2\n"))
        .write("class/b/test_calc.py", wrong)
        .write("class/c/tests/test_calc.py", unittest)
        .write("class/c/tests/values.py", "ONE = 1")
        .write("class/c/tests/calc.py", "def add(a, b): return -1")
        .write("class/d/calc.py", SOLVER)
        .write("class/e/test_calc.py", "import calc\ndef test_a(:\n");
    let run = site.grade("--class class --layout plain -v");
    assert_eq!(
        run.part_scores(),
        "8.0; 0.0; 8.0; 0.0; 0.0",
        "{}",
        run.stderr
    );
    run.says("test_calc.py:3: test_loop fails on a right solution")
        .says("your tests miss the bug negative")
        .says("test_calc.py was not handed in")
        .says("it stops with SyntaxError");
}

#[test]
fn the_tests_can_read_no_source_of_the_solver_or_a_bug() {
    if lacks_pytest() {
        return;
    }
    let site = python_course();
    let spy = format!(
        r#"import calc, glob, inspect, os, pytest
def seen():
    paths = ["calc.py", calc.__file__, "{}", "{}"] + glob.glob(os.path.dirname(calc.__file__) + "/*")
    for path in paths:
        try: yield open(path, errors="replace").read()
        except OSError: pass
    try: yield inspect.getsource(calc)
    except Exception: pass
def test_sees_nothing():
    assert not any("SOL" + "VER" in text for text in seen())
globals()["test_" + calc.half.__code__.co_varnames[0] + "_leaked"] = lambda: pytest.fail("x")
"#,
        site.path("solutions/calc.py").display(),
        site.path("faulty/loops.py").display()
    );
    let run = site.write("a/test_calc.py", spy).grade("-s a");
    run.says("a test fails on a right solution")
        .never_says("n_leaked");
    if run.json()["isolation"] != "none" {
        run.never_says("test_sees_nothing fails");
    }
}

#[test]
fn a_bug_that_the_teachers_cases_miss_is_pointed_out_and_a_broken_one_refused() {
    if lacks(&["python3"]) {
        return;
    }
    let site = python_course();
    let tests = "import unittest, calc\nclass T(unittest.TestCase):\n    def test_a(self): self.assertEqual((calc.add(1, 2), calc.half(4)), (3, 2))\n";
    site.write(
        "judge.toml",
        site.read("judge.toml")
            .replace("time_limit = 1", "time_limit = 0.3\ntests = 'test_calc.py'"),
    )
    .write("test_calc.py", tests);
    let run = site.grade("");
    assert_eq!(
        listed(&run.json()["needs_a_look"], &["kind"]),
        "uncaught-bug"
    );
    run.says("the bug negative");
    site.write("faulty/slip.py", "def (")
        .judge("")
        .exits(2)
        .says("slip.py does not compile");
}

#[test]
fn junit_tests_catch_bugs_too() {
    if lacks(&["javac"]) || lacks_package("junit5", "/usr/share/java/junit-jupiter-api.jar") {
        return;
    }
    let solver =
        "package course;\npublic class Calc { static int add(int a, int b) { return a + b; } }";
    let bugs = [
        ("Subtracts", solver.replace("a + b", "a - b")),
        ("Negative", solver.replace("a + b", "Math.abs(a + b)")),
    ];
    let site = course("java", "CalcTest.java", solver, &bugs);
    let methods = "@Test public void a() { System.exit(0); }\n@Test public void b() { assertEquals(3, Calc.add(1, 2)); }\n\
                   @Test public void c() { Calc.mine(); }\n@Test public void d() { System.exit(0); }";
    for (author, package, assertions) in [
        ("a", "org.junit", "Assert"),
        ("b", "org.junit.jupiter.api", "Assertions"),
    ] {
        let tests = format!(
            "import {package}.Test; import static {package}.{assertions}.*;\npublic class CalcTest {{\n{methods}\n}}"
        );
        site.write(&format!("class/{author}/CalcTest.java"), tests);
    }
    let run = site.grade("--class class -v");
    assert_eq!(run.part_scores(), "6.0; 6.0", "{}", run.stderr);
    run.says("miss the bug Negative")
        .says("c fails on a right solution");
}

#[test]
fn the_tests_get_the_courses_helpers_their_own_data_and_their_own_import_path() {
    if lacks(&["python3"]) {
        return;
    }
    let site = course(
        "py",
        "test_calc.py",
        SOLVER,
        &[("subtracts", SOLVER.replace("a + b", "a - b"))],
    );
    let tests = |imports: &str, three: &str| {
        format!(
            "import unittest\n{imports}\nclass T(unittest.TestCase):\n    def test_a(self): self.assertEqual(add(1, 2), {three})\n"
        )
    };
    let with_helper = tests("from calc import add\nfrom values import THREE", "THREE");
    site.write(
        "judge.toml",
        site.read("judge.toml")
            .replace("time_limit = 1", "tests = 'checks/test_calc.py'"),
    )
    .write("checks/test_calc.py", &with_helper)
    .write("checks/values.py", "THREE = 3")
    .write("a/test_calc.py", &with_helper)
    .write(
        "b/test_calc.py",
        tests("from calc import add", "int(open('data/three.txt').read())"),
    )
    .write("b/data/three.txt", "3")
    .write("c/test_calc.py", tests("from src.calc import add", "3"));
    let run = site.grade("-s a -s b -s c -v");
    run.gives("MISS, MISS, MISS");
    assert_eq!(run.part_scores(), "12.0; 12.0; 12.0", "{}", run.stderr);
}
