//! Parts that a linter decides.

use crate::support::*;

const PYTHON: &str = "\"\"\"Adds.\"\"\"\nprint(sum(map(int, input().split())))\n";

fn course(keys: &str) -> Site {
    let site = Site::with_sum();
    site.config(&format!(
        "[problems.sum.parts.style]\npoints = 10\n{keys}\n"
    ));
    site
}

/// Each has one finding that its author has tried to silence, by a comment and by their own settings.
#[test]
fn each_ready_linter_ignores_what_silences_it() {
    let java = "public class Sum { public static void main(String[] words) {\n java.util.Scanner in = new java.util.Scanner(System.in);\n int sum = in.nextInt() + in.nextInt();\n System.out.println(sum); } }\n";
    let c = "#include <stdio.h>\nint main(void) { int a, b; scanf(\"%d %d\", &a, &b);\n double sum = a + b;\n printf(\"%.0f\", sum); }\n";
    let js =
        "const [a, b] = require('fs').readFileSync(0, 'utf8').split(' ');\nconsole.log(+a + +b);\n";
    let unused =
        |comment: &str| PYTHON.replace("print", &format!("import os  # {comment}\n\nprint"));
    for (linter, file, clean, faulty, own_settings) in [
        (
            "ruff",
            "sum.py",
            PYTHON,
            unused("noqa: F401"),
            ("ruff.toml", "lint.ignore = ['ALL']"),
        ),
        (
            "flake8",
            "sum.py",
            PYTHON,
            unused("NOQA"),
            ("setup.cfg", "[flake8]\nignore = F"),
        ),
        (
            "pylint",
            "sum.py",
            PYTHON,
            unused("pylint: disable=all"),
            ("pylintrc", "[MAIN]\ndisable=all"),
        ),
        (
            "checkstyle",
            "Sum.java",
            java,
            java.replace("words", "Words /* CHECKSTYLE:OFF */"),
            ("checkstyle.xml", ""),
        ),
        (
            "clang-tidy",
            "sum.c",
            c,
            c.replace("a + b;", "(a + b) / 1; // NOLINT"),
            (".clang-tidy", "Checks: '-*'"),
        ),
        (
            "eslint",
            "sum.js",
            js,
            format!("/* eslint-disable */\nconst unused = 1;\n{js}"),
            ("eslint.config.json", "[]"),
        ),
    ] {
        if lacks(&[linter]) {
            continue;
        }
        let site = course(&format!("linter = '{linter}'"));
        for (author, text) in [
            ("a", clean),
            ("b", &faulty),
            ("c", &faulty),
            ("d", "broken ( {"),
        ] {
            site.write(&format!("class/{author}/{file}"), text).write(
                &format!("class/{author}/{}", own_settings.0),
                own_settings.1,
            );
        }
        let run = site.grade("--class class -j 1");
        assert_eq!(
            run.part_scores(),
            "10.0; 9.0; 9.0; 0.0",
            "{linter}: {}",
            run.stdout
        );
        // Without the program that does not compile, they are checked in one run where the linter allows it.
        std::fs::remove_dir_all(site.path("class/d")).unwrap();
        assert_eq!(
            site.grade("--class class -j 1 --no-cache").part_scores(),
            "10.0; 9.0; 9.0",
            "{linter}"
        );
    }
}

#[test]
fn starter_code_is_free_a_rule_has_a_cap_and_a_teacher_may_allow_silencing() {
    if lacks(&["ruff"]) {
        return;
    }
    let part = "[problems.sum.parts.style]\npoints = 10\nlinter = 'ruff'\nlinter_config = 'style.toml'\nper_finding = 1.5\nmost_per_rule = 2";
    let site = Site::with_sum();
    site.write("style.toml", "lint.select = ['F']")
        .write("given/sum.py", "import os\n")
        .write("a/sum.py", format!("import os\nimport re\n{PYTHON}"))
        .write(
            "b/sum.py",
            format!("import re  # noqa\nimport io  # noqa\nimport abc\n{PYTHON}"),
        )
        .config(&format!("starter = 'given'\n{part}"));
    assert_eq!(
        site.grade("-s a -s b -s given").part_scores(),
        "8.5; 7.0; 0.0"
    );
    site.config(&format!("{part}\nallow_silencing = true"));
    assert_eq!(site.grade("-s a -s b").part_scores(), "7.0; 8.5");
}

#[test]
fn a_command_is_confined_and_cached_and_its_failure_costs_nobody() {
    let site = course("linter_command = 'sh lint.sh {files}'");
    let answer = site.path("cases/sum/1.out");
    let script = format!(
        "for file; do echo \"$file:1: token $$ $(cat {} 2>/dev/null || echo closed)\"; done; exit 1",
        answer.display()
    );
    site.write("lint.sh", script);
    let first = site.grade("-s right.sh");
    assert_eq!(first.finals(), "109.0");
    if first.json()["isolation"] != "none" {
        first.says("closed");
    }
    assert_eq!(
        site.grade("-s right.sh").json()["grades"],
        first.json()["grades"]
    );

    site.write("lint.sh", "echo out of order >&2; exit 3")
        .write("roster.csv", "id,name\nright.sh,Ada\n");
    let run = site.grade("-s right.sh --roster roster.csv --upload up.csv --feedback letters");
    run.exits(2)
        .gives("AC")
        .says("JE in the part sum/style")
        .says("out of order")
        .says("sets 0 grades");
    assert!(!site.read("letters/Ada.txt").contains("out of order"));
    site.write(
        "marks.csv",
        "author,problem,part,score\nright.sh,sum,style,8\n",
    );
    assert_eq!(
        site.grade("-s right.sh --marks marks.csv")
            .exits(0)
            .finals(),
        "108.0"
    );
    course("linter_command = 'absent-linter {files}'")
        .grade("-s right.sh")
        .exits(2)
        .says("not installed");
}

#[test]
fn comments_alone_or_the_starter_earn_no_part_but_a_deleted_line_is_work() {
    let site = Site::with_sum();
    site.config("starter = 'given'\n[problems.sum.parts.rules]\npoints = 10\nforbid = ['eval']")
        .write("given/sum.py", format!("print(0)\n{PYTHON}"))
        .write("a/sum.py", "# To do.\n")
        .write("b/sum.py", format!("# By Bo.\nprint(0)\n\n{PYTHON}"))
        .write("c/sum.py", PYTHON);
    if !lacks(&["python3"]) {
        assert_eq!(site.grade("-s a -s b -s c").part_scores(), "0.0; 0.0; 10.0");
    }
}
