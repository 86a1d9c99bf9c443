//! What students are handed.

use crate::support::*;

/// Every file below the folder, with its name, in one text.
fn everything_in(site: &Site, folder: &str) -> String {
    let files = walkdir::WalkDir::new(site.path(folder))
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    files
        .map(|file| {
            format!(
                "{} {}\n",
                file.relative_path().display(),
                std::fs::read_to_string(file.path()).unwrap()
            )
        })
        .collect()
}

#[test]
fn students_get_the_visible_cases_and_the_same_verdicts() {
    let site = Site::with_sum();
    let settings = "time_limit = 2\n[late]\ndue = 2026-03-02\npercent_per_day = 5\n[problems.sum]\nsolver = 'secret.sh'\ngenerator = 'secret.sh'\npoints = 10\nfiles = ['words.txt']\n\
        checker = { source = 'tools/check.sh', protocol = 'kattis' }\n[problems.sum.groups.secret]\nhidden = true\npoints = 6\n";
    site.config(settings)
        .write("secret.sh", format!("# secret\n{ADDS}"))
        .write(
            "tools/check.sh",
            "read got; read wanted < $2; [ $got = $wanted ] && exit 42; exit 43\n",
        )
        .write("words.txt", "w")
        .case("sum/secret/1", "987 1", "988")
        .write("cases/sum/secret-notes.txt", "secret")
        .write("cases/sum/submissions/accepted/secret.sh", ADDS)
        .write("cases/sum/2.case.toml", "title = 'Zero'");
    site.judge("export out")
        .exits(0)
        .says("1 hidden case: secret/1")
        .says("the solver")
        .says("secret-notes.txt");
    let exported = everything_in(&site, "out");
    assert!(
        !exported.contains("secret") && !exported.contains("987") && !exported.contains("late"),
        "{exported}"
    );
    let run = site.grade("out/cases -s wrong.sh");
    assert_eq!(
        run.cases(&["verdict", "title", "time_limit_ms"]),
        "WA null 2000.0, AC Zero 2000.0"
    );
    site.write("out/judge.toml", "mine")
        .judge("export out")
        .exits(2)
        .says("nothing was written");
    assert_eq!(site.read("out/judge.toml"), "mine");
}

#[test]
fn visible_tests_run_without_the_solver_and_hidden_ones_must_be_apart() {
    if lacks(&["python3"]) {
        return;
    }
    let tests = |import: &str, value: &str| {
        format!(
            "import unittest, calc{import}\nclass T(unittest.TestCase):\n    def test_it(self): self.assertEqual(calc.same({value}), {value})\n"
        )
    };
    let site = Site::new();
    site.config("[problems.calc]\ntests = ['t/test_open.py', 't/test_secret.py']\nsolver = 'solution/calc.py'\nhidden = ['test_secret.py']\n")
        .write("cases/.keep", "")
        .write("t/test_open.py", tests(", shared", "shared.ONE")).write("t/shared.py", "ONE = 1\n")
        .write("t/test_secret.py", tests(", values", "values.BIG")).write("t/values.py", "BIG = 987\n")
        .write("solution/calc.py", "def same(secret): return secret\n")
        .write("calc.py", "def same(x): return 1\n");
    site.judge("export out").exits(0);
    let exported = everything_in(&site, "out");
    assert!(
        !exported.contains("secret") && !exported.contains("987"),
        "{exported}"
    );
    assert_eq!(
        site.grade("out/cases -s calc.py")
            .cases(&["name", "verdict"]),
        "test_open/T/test_it AC"
    );
    site.write(
        "t/test_open.py",
        tests("", "1") + "    def test_large(self): pass\n",
    );
    site.write(
        "judge.toml",
        site.read("judge.toml")
            .replace("'test_secret.py']", "'*large']"),
    );
    site.judge("export again")
        .exits(2)
        .says("test_open.py holds the hidden test");
    assert!(!site.path("again").exists());
}

#[test]
fn nothing_secret_comes_along_with_a_checker_or_with_data() {
    for (settings, refusal) in [
        ("files = ['cases/sum/2.in']", "the hidden"),
        (
            "files = ['tools']\ngenerator = 'tools/make.sh'",
            "the generator of sum",
        ),
        (
            "files = ['tools']\n[problems.other]\nsolver = 'tools/make.sh'",
            "the solution",
        ),
    ] {
        let site = Site::with_sum();
        site.config(&format!("[problems.sum]\nhidden = ['2']\n{settings}"))
            .case("other/1", "", "")
            .write("tools/make.sh", "echo 4 5");
        site.judge("export out").exits(2).says(refusal);
        assert!(!site.path("out").exists());
    }
    let site = Site::with_sum();
    site.judge("export cases/out").exits(2).says("outside");
    site.write("out/cases", "").judge("export out").exits(2);
    assert!(!site.path("out/judge.toml").exists());
}

#[test]
fn only_imported_helpers_are_exported_and_the_framework_stays() {
    if lacks_pytest() {
        return;
    }
    let site = Site::new();
    site.config("[problems.calc]\ntests = ['t/test_open.py', 't/test_more.py']\nsolver = 'calc.py'\nhidden = ['test_more.py']\n")
        .write("cases/.keep", "")
        .write("t/test_open.py", "import unittest, calc, base\n# No values here.\nclass T(unittest.TestCase):\n    def test_it(self): values = calc.ONE\n")
        .write("t/test_more.py", "import pytest, values, base\nclass TestMore(base.Base):\n    def test_big(self): assert values.BIG\n")
        .write("t/values.py", "BIG = 987\n")
        .write("t/base.py", "class Base: pass\n")
        .write("calc.py", "ONE = 1\n");
    site.judge("export out")
        .says("students can read cases/calc/base.py");
    assert!(!everything_in(&site, "out").contains("987"));
    site.grade("out/cases -s calc.py").gives("AC");
    site.write(
        "t/base.py",
        "class Base:\n    def test_inherited(self): pass\n",
    );
    site.judge("export again")
        .exits(2)
        .says("base.py holds the hidden test");
}
