//! Under unit tests a notebook runs cell by cell, as it does for its author.

use crate::support::*;
use serde_json::json;

const HALF: &str = "def half(n):\n    return n // 2";
const TWICE: &str = "def twice(n):\n    return 2 * n";

fn course(settings: &str, notebooks: &[&[&str]]) -> Site {
    let site = Site::new();
    let tests = "import unittest\nfrom calc import half, twice\nclass Calc(unittest.TestCase):\n    \
        def test_half(self): self.assertEqual(half(4), 2)\n    def test_twice(self): self.assertEqual(twice(4), 8)\n";
    site.config(&format!("[problems.calc]\ntests = 'cases/calc/test_calc.py'\nsolver = 'calc.py'\ntime_limit = 0.5\n{settings}"))
        .write("cases/calc/test_calc.py", tests)
        .write("calc.py", format!("{HALF}\n{TWICE}\n"));
    for (cells, author) in notebooks.iter().zip('a'..) {
        let cells: Vec<_> = cells
            .iter()
            .map(|code| json!({"cell_type": "code", "source": code}))
            .collect();
        site.write(
            &format!("class/{author}/calc.ipynb"),
            json!({ "cells": cells }).to_string(),
        );
    }
    site
}

#[test]
fn a_cell_that_fails_costs_only_what_it_would_have_defined() {
    if lacks(&["python3"]) {
        return;
    }
    let unfinished = |statement: &str| format!("{statement}\n{TWICE}");
    let site = course(
        "",
        &[
            &[HALF, &unfinished("raise NotImplementedError()")],
            &[&unfinished("assert False"), HALF],
            &[HALF, &unfinished("x = 1\ndef (")],
            &[HALF, TWICE, "print(unknown)"],
            &["name = input()", HALF, TWICE],
            &[&format!("{HALF}\nwhile True: pass\n{TWICE}")],
            &["import os; os._exit(0)", HALF, TWICE],
        ],
    );
    for _ in ["measured", "cached"] {
        let run = site.grade("--class class --feedback letters");
        assert_eq!(
            run.results(&["score"]),
            "50.0, 50.0, 50.0, 100.0, 100.0, 50.0, 100.0",
            "{}",
            run.stderr
        );
        for words in [
            "calc.ipynb, cell 2 stops at its line 1 with NotImplementedError",
            "cell 2 stops at its line 2 with SyntaxError",
            "d: calc.ipynb, cell 3 stops at its line 1 with NameError",
            "cell 1 stops at its line 1 as it asks for input",
            "cell 1 stops at its line 3 as it does not end",
        ] {
            run.says(words);
        }
    }
    assert!(site.read("letters/d.txt").contains("cell 3 stops"));
    assert!(site.read("letters/d.html").contains("cell 3 stops"));
}

#[test]
fn what_is_valid_in_jupyter_works() {
    if lacks(&["python3"]) {
        return;
    }
    let module = format!("%%writefile tools.py\n{TWICE}");
    let site = course(
        "forbid = ['sorted']",
        &[
            &[
                "ls",
                "pwd",
                &format!("display(1)\nget_ipython().run_line_magic('a', 'b')\n{HALF}"),
                &format!("from IPython.display import HTML\nHTML('')\n{TWICE}"),
            ],
            &[
                "two = %time int('2')",
                "def half(n): return n // two",
                "import asyncio\nasync def get(): await asyncio.sleep(0); return 2",
                "k = await get()\ndef twice(n): return k * n",
            ],
            &[
                HALF,
                "from __future__ import annotations",
                "def twice(n: Later) -> Later: return 2 * n",
            ],
            &[
                &module,
                "from tools import twice",
                &format!("%%capture shown\nprint(1)\n{HALF}"),
                "assert shown.stdout == '1\\n'",
            ],
            &[
                &format!("{module}\nsorted([])"),
                "from tools import twice",
                HALF,
            ],
        ],
    );
    site.grade("--class class")
        .gives("AC, AC, AC, AC, CE")
        .never_says("stops at");
}
