//! `allowed_languages`, `forbid` and `require`, and notebooks as submissions.

use crate::support::*;
use serde_json::json;

const ADDS_IN_PYTHON: &str = "print(sum(map(int, input().split())))\n";

#[test]
fn rules_see_the_programs_code_and_nothing_else() {
    if lacks(&["python3"]) {
        return;
    }
    let site = Site::with_sum();
    site.config("forbid = [\"sorted\", \"import numpy\"]\nrequire = [\"while\"]");
    for (name, code) in [
        (
            "a/sum.py",
            "# sorted\nunsorted = 'import numpy'\ntotal = 0\nwhile False: pass\n",
        ),
        ("a/total.py", "sorted([])\n"),
        ("b/sum.py", "import helper\n"),
        ("b/helper.py", "while False:\n    x = f'{sorted([])}'\n"),
        ("c/sum.py", "# while\n"),
        ("d/sum.py", "while False:\n    import   numpy\n"),
    ] {
        let ending = if name.ends_with("sum.py") {
            ADDS_IN_PYTHON
        } else {
            ""
        };
        site.write(&format!("class/{name}"), format!("{code}{ending}"));
    }
    let run = site.grade("--class class");
    run.gives("AC, CE, CE, CE")
        .says("helper.py:2: `sorted` is not allowed")
        .says("sum.py: this problem requires `while`")
        .says("sum.py:2: `import numpy`");
    site.config("")
        .grade("--class class")
        .gives("AC, AC, AC, AC");
}

#[test]
fn another_language_is_a_compile_error_and_gives_way() {
    let site = Site::with_sum();
    site.config("allowed_languages = [\"shell\"]");
    for name in ["a/sum.c", "b/sum.go", "c/sum.c", "c/sum.sh"] {
        site.write(&format!("class/{name}"), format!("#{name}\n{ADDS}"));
    }
    site.grade("--class class")
        .gives("CE, CE, AC")
        .says("does not allow C, only shell");
}

fn notebook(cells: &[&str]) -> String {
    let mut all = vec![json!({"cell_type": "markdown", "source": ["sorted ) nonsense"]})];
    all.extend(
        cells
            .iter()
            .map(|code| json!({"cell_type": "code", "source": code, "outputs": [{"text": "7"}]})),
    );
    json!({"cells": all, "nbformat": 4}).to_string()
}

#[test]
fn a_notebook_is_its_code_cells_and_an_error_names_the_cell() {
    if lacks(&["python3"]) {
        return;
    }
    let site = Site::with_sum();
    site.config("forbid = [\"sorted\"]")
        .write("class/a/helper.py", "");
    for (author, content) in [
        (
            "a",
            notebook(&[
                "%pip install x\n!ls\nimport helper",
                "%%bash\necho no",
                ADDS_IN_PYTHON,
            ]),
        ),
        ("b", notebook(&["x = 1", "\ny = x / 0"])),
        ("c", notebook(&["x = 1\n", "\n\nif x"])),
        ("d", notebook(&["x = 1", "sorted([])"])),
        ("e", "{\"cells\": [".into()),
    ] {
        site.write(&format!("class/{author}/sum.ipynb"), content);
    }
    site.write("class/f/sum.ipynb", notebook(&[]))
        .write("class/f/sum.py", ADDS_IN_PYTHON);
    let run = site.grade("--class class");
    run.gives("AC, RE, CE, CE, CE, AC")
        .says("ZeroDivisionError at sum.ipynb, cell 3:2")
        .says("sum.ipynb, cell 3:3: SyntaxError");
    run.says("sum.ipynb, cell 3:1: `sorted`")
        .says("cannot be read as a notebook");
}

#[test]
fn rules_follow_calls_into_other_c_files() {
    let site = Site::with_sum();
    site.config("forbid = [\"qsort\"]").write(
        "ada/sum.c",
        "void order(void);\nint main(void) { order(); }",
    );
    site.write("ada/util.c", "void order(void) {\n qsort(); }")
        .write("ada/scrap.c", "void unused(void) { qsort(); }");
    site.grade("-s ada")
        .gives("CE")
        .says("util.c:2: `qsort`")
        .never_says("scrap.c:1");
}
