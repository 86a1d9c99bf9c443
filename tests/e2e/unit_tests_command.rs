//! Grading with a command of the teacher's that writes JUnit XML or TAP.

use crate::support::*;

#[test]
fn node_reports_in_tap() {
    if lacks(&["node"]) {
        return;
    }
    let right = "exports.add = (a, b) => { return a + b; };\n";
    let tests = "const test = require('node:test'), assert = require('assert'), { add } = require('./calc');\n\
        test('small', () => assert.strictEqual(add(1, 2), 3));\ntest('zero', () => assert.strictEqual(add(5, 0), 5));\n";
    let site = Site::new();
    site.config(
        "[problems.calc]\ntests = 'calc.test.js'\nsolver = 'solutions/calc.js'\ntime_limit = 1\ntest_build = 'true'\n\
         test_command = 'node --test --test-reporter=tap --test-reporter-destination={report} calc.test.js'\n\
         test_one = 'node --test --test-reporter=tap --test-reporter-destination={report} --test-name-pattern=^{test}$ calc.test.js'\n",
    );
    let misbehaving =
        |statement: &str| right.replace("return", &format!("if (a == 1) {{ {statement} }} return"));
    site.write("calc.test.js", tests)
        .write("solutions/calc.js", right)
        .write("cases/.keep", "")
        .write("class/a/calc.js", right)
        .write(
            "class/b/calc.js",
            misbehaving("console.log('ok 1 - small'); return 0"),
        )
        .write("class/c/calc.js", misbehaving("for (;;);"))
        .write("class/d/calc.js", misbehaving("process.exit(0)"));
    let run = site.grade("--class class");
    assert_eq!(
        run.grid(),
        "a: AC AC; b: WA AC; c: TLE AC; d: RE AC",
        "{}",
        run.stderr
    );
    run.says("expected: 3");
}

#[test]
fn googletest_reports_in_junit_xml() {
    if lacks(&["g++"]) || lacks_package("libgtest-dev", "/usr/include/gtest/gtest.h") {
        return;
    }
    let right = "#include <cstdlib>\nint add(int a, int b) { return a + b; }\n";
    let tests = "#include <gtest/gtest.h>\nint add(int, int);\nTEST(Add, Small) { EXPECT_EQ(add(1, 2), 3); }\nTEST(Add, Zero) { EXPECT_EQ(add(5, 0), 5); }\n";
    let site = Site::new();
    site.config(
        "[problems.calc]\ntests = 'calc_test.cpp'\nsolver = 'solutions/calc.cpp'\ntime_limit = 0.3\n\
         test_build = 'g++ -o tests calc_test.cpp calc.cpp -lgtest -lgtest_main'\n\
         test_command = './tests --gtest_output=xml:{report}'\n\
         test_one = './tests --gtest_output=xml:{report} --gtest_filter={suite}.{test}'\n",
    );
    let misbehaving = |statement: &str| {
        right.replace("return", &format!("if (a == 1) {{ {statement}; }} return"))
    };
    site.write("calc_test.cpp", tests)
        .write("solutions/calc.cpp", right)
        .write("cases/.keep", "")
        .write("class/a/mine.cpp", right)
        .write("class/b/calc.cpp", misbehaving("return 0"))
        .write(
            "class/c/calc.cpp",
            misbehaving("for (volatile int i = 0;; i = 1) {}"),
        )
        .write("class/d/calc.cpp", misbehaving("exit(0)"));
    let run = site.grade("--class class");
    assert_eq!(
        run.grid(),
        "a: AC AC; b: WA AC; c: TLE AC; d: RE AC",
        "{}",
        run.stderr
    );
    assert_eq!(run.cases(&["name"]), "Add/Small, Add/Zero");
}

#[test]
fn a_command_must_write_its_report_to_a_file() {
    let site = Site::with_sum();
    site.config("tests = 'wrong.sh'\nsolver = 'right.sh'\ntest_command = 'sh wrong.sh'\n")
        .judge("")
        .exits(2)
        .says("{report}");
}
