//! A teacher's existing tests mean here what they mean under their own framework.

use crate::support::*;

const PYTHON: &str = "def add(a, b):\n    return a + b\ndef div(a, b):\n    return a // b\n";
const ONLY_DIV: &str = "def div(a, b):\n    return a // b\n";
const JAVA: &str = "public class Calc { static int add(int a, int b) { return a + b; } public String toString() { return \"one\"; } }";

fn course(test_file: &str, tests: &str, solver_file: &str, solver: &str, more: &str) -> Site {
    let site = Site::new();
    site.config(&format!("[problems.calc]\ntests = 'cases/calc/{test_file}'\nsolver = 'solutions/{solver_file}'\ntime_limit = 3\n{more}"))
        .write(&format!("cases/calc/{test_file}"), tests)
        .write(&format!("solutions/{solver_file}"), solver);
    site
}

fn python_course(tests: &str, more: &str) -> Site {
    course("test_calc.py", tests, "calc.py", PYTHON, more)
}

#[test]
fn a_missing_function_is_not_the_error_that_a_test_expects() {
    if lacks_pytest() {
        return;
    }
    let tests = "import pytest, calc\nfrom calc import *\n\
        def test_a():\n    with pytest.raises(Exception):\n        calc.div(1, 0)\n\
        def test_b():\n    try:\n        div(1, 0)\n    except Exception:\n        pass\n    else:\n        assert False\n\
        def test_absence():\n    with pytest.raises(AttributeError):\n        calc.secret()\n    with pytest.raises(Exception):\n        calc.other\n";
    let site = python_course(tests, "");
    site.write("empty/calc.py", "x = 1\n");
    assert_eq!(
        site.grade("-s empty").says("need `div`").grid(),
        "empty: RE RE AC"
    );
}

#[test]
fn imports_inside_a_try_cost_only_the_tests_of_the_missing_name() {
    if lacks_pytest() {
        return;
    }
    for handler in [
        "pass",
        "add = div = None",
        "raise ImportError('write both') from None",
    ] {
        let tests = format!(
            "try:\n    from calc import add, div\nexcept ImportError:\n    {handler}\n\
             try:\n    from absent import a, b\nexcept ImportError:\n    a = 2\n\
             def test_add():\n    assert add(1, 2) == 3\ndef test_div():\n    assert div(4, 2) == a\n"
        );
        let site = python_course(&tests, "");
        site.write("half/calc.py", ONLY_DIV);
        assert_eq!(site.grade("-s half").grid(), "half: RE AC", "{handler}");
    }
}

#[test]
fn the_options_in_pytest_ini_choose_the_tests() {
    if lacks_pytest() {
        return;
    }
    let tests = "import pytest, calc\ndef test_quick():\n    assert calc.add(1, 2) == 3\n@pytest.mark.slow\ndef test_slow():\n    assert False\n";
    let site = python_course(tests, "");
    site.write(
        "cases/calc/pytest.ini",
        "[pytest]\naddopts = -x --cov=calc\n  -m \"not slow\"\n",
    );
    assert_eq!(site.grade("").cases(&["name", "verdict"]), "test_quick AC");
}

#[test]
fn gradescopes_decorators_give_weights_partial_credit_and_visibility() {
    if lacks_pytest() {
        return;
    }
    let tests = r#"import unittest, calc
from gradescope_utils.autograder_utils.decorators import *
from gradescope_utils.autograder_utils.files import check_submitted_files
class Calc(unittest.TestCase):
    def test_a_files(self):
        self.assertEqual(check_submitted_files(["calc.py", "none.py"]), ["none.py"])
        open("/autograder/submission/calc.py").close()
    @weight(2)
    @number("1.1")
    @visibility("after_published")
    def test_b_hidden(self):
        self.assertEqual(calc.add(7001, 0), 7001)
    @partial_credit(8)
    def test_c_partly(self, set_score=None):
        set_score(2 * (calc.add(1, 2) == 3) + 6 * (calc.div(4, 2) == 2))
    @weight(10)
    @hide_errors("Check your sums.")
    def test_d_quiet(self):
        self.assertEqual(calc.add(7002, 0), 7002)
"#;
    for (settings, scores) in [
        ("", "6.0 20.0"),
        ("points = 100\nframework = 'pytest'", "30.0 100.0"),
    ] {
        let site = python_course(tests, settings);
        site.write(
            "a/calc.py",
            format!("{ONLY_DIV}def add(a, b):\n    return -1\n"),
        );
        let run = site.grade("-s a --feedback letters");
        assert_eq!(run.grid(), "a: AC WA WA WA", "{}", run.stderr);
        assert_eq!(run.results(&["score", "max_score"]), scores);
        run.never_says("7001")
            .never_says("7002")
            .says("Check your sums.")
            .says("75%");
        site.judge("export handout")
            .exits(2)
            .says("holds the hidden test");
    }
}

#[test]
fn more_tests_than_the_limit_are_refused() {
    if lacks(&["python3"]) {
        return;
    }
    let tests = "import unittest, calc\nclass Calc(unittest.TestCase): pass\n\
        for n in range(30000):\n    setattr(Calc, f'test_{n}', lambda self: calc.add(1, 2))\n";
    python_course(tests, "")
        .judge("")
        .exits(2)
        .says("more than 10000 tests");
}

#[cfg(target_os = "linux")]
#[test]
fn a_limit_of_the_machine_during_a_test_is_a_judge_error() {
    if lacks(&["python3"]) {
        return;
    }
    let tests = "import unittest, calc\nclass Calc(unittest.TestCase):\n    def test_add(self): self.assertEqual(calc.add(1, 2), 3)\n";
    let site = python_course(tests, "");
    let writes = "import tempfile\ndef add(a, b):\n    with tempfile.TemporaryFile() as file:\n        file.write(bytes(2_000_000))\n    return a + b\n";
    site.write("a/calc.py", writes);
    Run::of(&mut site.shell("ulimit -f 1000; judge -s a --json -"))
        .gives("JE")
        .says("ulimit -f");
    let script = "mount --bind small /dev/shm; TMPDIR=$PWD/small judge -s a --json -";
    if let Some(run) = crate::machine_faults::with_small_disk(&site, script) {
        run.gives("JE").says("is full");
    }
    site.grade("-s a").gives("AC");
}

fn lacks_junit() -> bool {
    lacks(&["javac"]) || lacks_package("junit5", "/usr/share/java/junit-vintage-engine.jar")
}

#[test]
fn junit_tests_keep_their_ids_whatever_a_student_prints_or_closes() {
    if lacks_junit() {
        return;
    }
    let tests = r#"import org.junit.*; import org.junit.runner.RunWith; import org.junit.runners.Parameterized;
@RunWith(Parameterized.class) public class CalcTest {
    @Parameterized.Parameters(name = "{0}") public static Object[][] data() { return new Object[][] {{new Calc(), 1}, {new Calc(), 2}}; }
    @Parameterized.Parameter(0) public Calc calc;
    @Parameterized.Parameter(1) public int n;
    @Test public void adds() { Assert.assertEquals(n + 1, Calc.add(n, 1)); }
}"#;
    let site = course("CalcTest.java", tests, "Calc.java", JAVA, "");
    let other = JAVA.replace("\"one\"", "\"\" + hashCode()");
    site.write(
        "class/a/Calc.java",
        other.replace("return a", "System.out.close(); return a"),
    )
    .write("class/b/Calc.java", JAVA.replace("a + b", "2"))
    .write(
        "class/c/Calc.java",
        other.replace("return a", "if (a == 1) System.exit(0); return a"),
    );
    assert_eq!(
        site.grade("--class class").grid(),
        "a: AC AC; b: AC WA; c: RE AC"
    );

    let newer = "import org.junit.jupiter.api.Test; class NewTest { @Test void adds() { Calc.add(2, 2); } }";
    site.write("cases/calc/NewTest.java", newer)
        .write("cases/calc/CalcTest.java", tests.replace("{0}", "{index}: {0}"))
        .config("[problems.calc]\ntests = ['cases/calc/CalcTest.java', 'cases/calc/NewTest.java']\nsolver = 'solutions/Calc.java'\ntime_limit = 3");
    assert_eq!(site.grade("-s class/a").cases(&["verdict"]), "AC, AC, AC");
}

#[test]
fn junit_5_tests_may_use_junit_4s_assertions_and_resources() {
    if lacks_junit() {
        return;
    }
    let tests = r#"import static org.junit.Assert.assertEquals;
import org.junit.jupiter.params.ParameterizedTest; import org.junit.jupiter.params.provider.CsvFileSource;
class CalcTest {
    @ParameterizedTest @CsvFileSource(resources = "/sums.csv") void adds(int a, int b, int sum) { assertEquals(sum, Calc.add(a, b)); }
}"#;
    let site = course("CalcTest.java", tests, "Calc.java", JAVA, "");
    site.write("cases/calc/sums.csv", "1,2,3\n5,0,5\n")
        .write("a/Calc.java", JAVA.replace("a + b", "a - b"));
    assert_eq!(site.grade("-s a").grid(), "a: WA AC");
    site.judge("export handout").exits(0);
    assert_eq!(site.grade("handout/cases -s a").grid(), "a: WA AC");
}

#[test]
fn tests_with_one_name_each_count() {
    if lacks(&["node"]) {
        return;
    }
    let tests = "const { describe, it } = require('node:test'), assert = require('assert'), calc = require('./calc');\n\
        describe('add', () => { it('works', () => assert.equal(calc.add(1, 2), 3)); it('works', () => assert.equal(calc.add(5, 0), 5)); });\n\
        describe('neg', () => { it('works', () => assert.equal(calc.neg(1), -1)); it.todo('later', () => assert.fail()); });\n";
    let right = "exports.add = (a, b) => a + b; exports.neg = (a) => -a;";
    for reporter in ["junit", "tap"] {
        let command = format!(
            "test_command = 'node --test --test-reporter={reporter} --test-reporter-destination={{report}} calc.test.js'"
        );
        let site = course("calc.test.js", tests, "calc.js", right, &command);
        site.write("a/calc.js", right.replace("a + b", "a - b"));
        let cases = site.grade("-s a").cases(&["name", "verdict"]);
        assert_eq!(
            cases, "add/works WA, add/works (2) AC, neg/works AC",
            "{reporter}"
        );
    }
}

#[test]
fn googletest_can_capture_output_and_expect_a_death() {
    if lacks(&["g++"]) || lacks_package("libgtest-dev", "/usr/include/gtest/gtest.h") {
        return;
    }
    let tests = "#include <gtest/gtest.h>\nvoid greet(); void die();\n\
        TEST(Calc, Greets) { testing::internal::CaptureStdout(); greet(); EXPECT_EQ(testing::internal::GetCapturedStdout(), \"hi\\n\"); }\n\
        TEST(Calc, Dies) { EXPECT_DEATH(die(), \"\"); }\n";
    let solver = "#include <cstdio>\n#include <cstdlib>\nvoid greet() { puts(\"hi\"); }\nvoid die() { abort(); }\n";
    let commands = "test_build = 'g++ -o tests calc_test.cpp calc.cpp -lgtest -lgtest_main'\ntest_command = './tests --gtest_output=xml:{report}'";
    let site = course("calc_test.cpp", tests, "calc.cpp", solver, commands);
    assert_eq!(site.grade("").exits(0).cases(&["verdict"]), "AC, AC");
}
