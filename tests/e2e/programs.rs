//! A program is built and run among its author's files, and among nobody else's.

use crate::support::*;

const READS_TWO: &str = "a, b = map(int, input().split())\n";
const C_MAIN: &str = "#include <stdio.h>\nint add(int, int);\n\
                      int main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", add(a, b)); }\n";
const C_ADD: &str = "int add(int a, int b) { return a + b; }\n";
const JAVA_MAIN: &str = "public class Main { public static void main(String[] x) { var in = new java.util.Scanner(System.in); \
                         System.out.println(Sum.add(in.nextInt(), in.nextInt())); } }";
const JAVA_SUM: &str = "public class Sum { public static int add(int a, int b) { return a + b; } }";

fn grade_class(site: &Site, files: &[(&str, &str)]) -> Run {
    for (name, content) in files {
        site.write(&format!("class/{name}"), content);
    }
    site.grade("--class class --layout plain --time-limit 10")
}

#[test]
fn python_finds_its_packages_and_its_own_modules() {
    if lacks(&["python3"]) {
        return;
    }
    let add = "def add(a, b): return a + b\n";
    let files = [
        (
            "a/sum.py",
            &*format!("from lib import (\n    maths,\n)\n{READS_TWO}print(maths.add(a, b))"),
        ),
        ("a/lib/maths.py", add),
        ("a/scrap.py", "this is ) broken"),
        (
            "b/sum.py",
            &format!("import a.util as x, b.util as y\n{READS_TWO}print(x.add(a, b) + y.ZERO)"),
        ),
        ("b/a/util.py", add),
        ("b/b/util.py", "ZERO = 0"),
        (
            "c/sum.py",
            &format!("import random\n{READS_TWO}print(random.add(a, b))"),
        ),
        ("c/random.py", add),
        (
            "d/sum.py",
            &format!(
                "import importlib\n{READS_TWO}print(importlib.import_module('he' + 'lp').add(a, b))"
            ),
        ),
        ("d/help.py", add),
    ];
    grade_class(&Site::with_sum(), &files).gives("AC, AC, AC, AC");
}

#[test]
fn data_files_lie_where_their_author_left_them() {
    let adds_from = |file: &str| format!("read zero <{file}; read a b; echo $((a + b + zero - 7))");
    let files = [
        ("beside/sum.sh", &*adds_from("table.txt")),
        ("beside/table.txt", "7\n"),
        ("from_the_top/src/sum.sh", &adds_from("data/table.txt")),
        ("from_the_top/data/table.txt", "7\n"),
        ("upward/hw/sum/main.sh", &adds_from("../data/table.bin")),
        ("upward/hw/data/table.bin", "7\n"),
        // What one case writes must be gone in the next.
        (
            "writes/sum.sh",
            &format!(
                "{}; echo 8 >log/table.txt; echo >out/new",
                adds_from("log/table.txt")
            ),
        ),
        ("writes/log/table.txt", "7\n"),
        ("writes/out/.gitkeep", ""),
    ];
    let site = Site::with_sum();
    for (name, content) in files {
        site.write(&format!("class/{name}"), content);
    }
    site.grade("--class class -j 1").gives("AC, AC, AC, AC");
    assert_eq!(site.read("class/writes/log/table.txt"), "7\n");
}

#[test]
fn the_cache_follows_every_file_that_could_be_read() {
    let site = Site::with_sum();
    site.write(
        "ada/sum.sh",
        "read zero <deep/table.txt; read a b; echo $((a + b + zero))",
    )
    .write("ada/deep/table.txt", "0\n");
    site.grade("-s ada --csv ada/grades.csv").gives("AC");
    assert_eq!(
        site.grade("-s ada --csv ada/grades.csv").cases(&["cached"]),
        "true, true"
    );
    // A new case needs the stored build, with the author's files around it again.
    site.case("sum/3", "4 4", "8")
        .grade("-s ada --csv ada/grades.csv")
        .gives("AC");
    site.write("ada/deep/table.txt", "1\n")
        .grade("-s ada")
        .gives("WA");
}

#[test]
fn a_large_file_costs_no_grade_and_is_linked_rather_than_copied() {
    let site = Site::with_sum();
    site.config("output_limit = 1").write(
        "ada/sum.sh",
        format!("[ -L video.mp4 ] && [ -s video.mp4 ] || exit 1\n{ADDS}"),
    );
    std::fs::File::create(site.path("ada/video.mp4"))
        .unwrap()
        .set_len(40 << 20)
        .unwrap();
    site.write("ada/generated.sh", "#".repeat(17 << 20));
    site.grade("-s ada").gives("AC");
}

#[test]
fn answers_and_other_authors_never_come_along() {
    let finds_anything =
        "for f in cases/sum/* tests/1.out bo/* ../bo/*; do [ -e \"$f\" ] && exit 9; done\n";
    let program = format!("{finds_anything}{ADDS}");
    let site = Site::with_sum();
    // The submission is the course's own repository, and holds another author's folder.
    site.write("sum.sh", &program)
        .write("bo/sum.sh", ADDS)
        .grade("-s . -s bo")
        .gives("AC, AC");

    // This one is a copy of that repository, with the teacher's solution in it.
    site.write("class/ada/sum.sh", &program)
        .write("class/bo/sum.sh", ADDS);
    site.write("class/ada/cases/sum/1.out", "3\n")
        .write("class/ada/tests/1.out", "3\n");
    site.write("class/lazy/cases/sum/submissions/accepted/sum.sh", ADDS);
    site.grade("--class class")
        .gives("AC, AC, MISS")
        .says("copies of the course's cases");
}

#[test]
fn a_stale_output_file_passes_nothing() {
    let site = Site::new();
    site.config("output_file = \"out.txt\"")
        .case("sum/1", "1 2", "3");
    let files = [
        ("idle/sum.sh", ""),
        ("idle/out.txt", "3\n"),
        ("right/sum/main.sh", "echo 3 >out.txt"),
        ("right/sum/out.txt", "0"),
    ];
    grade_class(&site, &files)
        .gives("WA, AC")
        .says("did not write out.txt");
}

#[test]
fn c_is_linked_with_what_it_needs_and_without_what_is_broken() {
    if lacks(&["gcc"]) {
        return;
    }
    let files = [
        ("a/sum.c", C_MAIN),
        ("a/lib/add.c", C_ADD),
        ("a/lib/add_old.c", "int add(int a, int b) { return a - b; }"),
        ("a/scrap.c", "int unused() { broken }"),
        (
            "a/unfinished.c",
            "int absent(void); int f(void) { return absent(); }",
        ),
        ("b/sum.c", &*format!("#include \"add.c\"\n{C_MAIN}")),
        ("b/add.c", C_ADD),
        ("c/sum.c", C_MAIN),
        ("c/add.c", "int add(int a, int b) { return a + b }"),
    ];
    grade_class(&Site::with_sum(), &files)
        .gives("AC, AC, CE")
        .says("add.c:1");
}

#[test]
fn an_authors_own_main_gives_way_to_the_driver() {
    if lacks(&["gcc", "python3"]) {
        return;
    }
    let site = Site::with_sum();
    site.write("cases/sum/include/c/driver.c", C_MAIN);
    site.write(
        "cases/sum/include/python/main.py",
        format!("import solution\n{READS_TWO}print(solution.add(a, b))"),
    );
    let files = [
        ("c/sum/add.c", C_ADD),
        ("c/sum/more.c", "int more(void) { return 1; }"),
        ("c/sum/main.c", "int main(void) { return 1; }"),
        ("py/sum/add.py", "def add(a, b): return a + b"),
        ("py/sum/main.py", "import add\nprint('testing')"),
    ];
    grade_class(&site, &files).gives("AC, AC");
}

#[test]
fn java_with_a_package_line_meets_the_driver() {
    if lacks(&["javac"]) {
        return;
    }
    let site = Site::with_sum();
    site.write("cases/sum/include/java/Main.java", JAVA_MAIN);
    let packaged = format!("package edu.hw1;\n{JAVA_SUM}");
    grade_class(
        &site,
        &[
            ("flat/Sum.java", &packaged),
            ("tree/src/edu/hw1/Sum.java", &packaged),
            ("tree/notes.txt", ""),
        ],
    )
    .gives("AC, AC");
}

#[test]
fn java_finds_its_classes_whatever_their_files_are_called() {
    if lacks(&["javac"]) {
        return;
    }
    let site = Site::with_sum();
    site.case("total/1", "1 2", "3");
    let files = [
        ("ada/src/total.java", JAVA_MAIN),
        ("ada/src/helper-2.java", JAVA_SUM),
        ("ada/src/other.java", "public class Main { }"),
        ("ada/src/Scrap.java", "class Scrap { broken }"),
    ];
    for (name, content) in files {
        site.write(name, content);
    }
    site.grade("-s ada -p total --time-limit 10").gives("AC");
}

#[test]
fn a_compact_java_source_compiles_under_a_copys_name() {
    if lacks(&["javac"]) {
        return;
    }
    let site = Site::with_sum();
    let version = Run::of(site.program("javac").arg("--version")).stdout;
    let major: u32 = version
        .trim_start_matches("javac ")
        .split(['.', '-', '\n'])
        .next()
        .unwrap()
        .parse()
        .unwrap();
    if major < 25 {
        return skip("compact source files need Java 25");
    }
    let program =
        "void main() { var in = new Scanner(System.in); IO.println(in.nextInt() + in.nextInt()); }";
    site.write("sum-1.java", program)
        .grade("-s sum-1.java --time-limit 10")
        .gives("AC");
}

#[test]
fn a_syntax_error_in_an_imported_module_is_a_compile_error() {
    if lacks(&["node", "python3"]) {
        return;
    }
    let files = [
        ("cjs/sum.js", "require('./lib');"),
        ("cjs/lib.js", "function ( {"),
        ("esm/sum.mjs", "import './lib.mjs';"),
        ("esm/lib.mjs", "export function ( {"),
        ("json/sum.js", "require('./lib');"),
        ("json/lib.js", "JSON.parse('{');"),
        ("py/sum.py", "import lib"),
        ("py/lib.py", "def f(:"),
    ];
    let site = Site::with_sum();
    grade_class(&site, &files).gives("CE, CE, RE, CE");
    grade_class(&site, &[])
        .gives("CE, CE, RE, CE")
        .says("reused");
}

#[test]
fn renamed_copies_of_cases_stay_out_and_a_program_among_them_is_named() {
    let files = [
        ("a/sum.sh", "cat tests/x.out"),
        ("a/tests/x.out", "3\r\n"),
        ("b/cases/sum/1.in", "1 2"),
        ("b/cases/sum/sum.sh", ADDS),
    ];
    let run = grade_class(&Site::with_sum(), &files);
    run.gives("RE, MISS").says("cases/sum/sum.sh is not graded");
}

#[test]
fn the_authors_own_trial_input_costs_nothing() {
    let program = format!("[ -e input.txt ] && exec <input.txt; {ADDS}");
    let files = [("a/sum.sh", &*program), ("a/input.txt", "7 7\n")];
    grade_class(&Site::with_sum(), &files).gives("AC");
}

#[test]
fn the_source_of_an_included_header_has_no_stand_in() {
    if lacks(&["gcc"]) {
        return;
    }
    let main = format!("#include \"mathlib.h\"\n{C_MAIN}");
    let files = [
        ("a/sum.c", &*main),
        ("a/mathlib.h", ""),
        ("a/mathlib.c", C_ADD),
        ("a/stub.c", "int add(int a, int b) { return 0; }"),
        ("b/sum.c", &main),
        ("b/mathlib.h", ""),
        ("b/mathlib.c", "int add(int a, int b) { return a + b }"),
        ("b/old/mathlib.c", C_ADD),
    ];
    grade_class(&Site::with_sum(), &files).gives("AC, CE");
}

#[test]
fn java_runs_the_main_of_its_own_package() {
    if lacks(&["javac"]) {
        return;
    }
    let other = "package other; public class Main { public static void main(String[] x) {} }";
    let files = [
        (
            "a/src/sum/Main.java",
            &*format!("package sum; import util.Sum; {JAVA_MAIN}"),
        ),
        ("a/src/other/Main.java", other),
        ("a/src/util/Sum.java", &format!("package util; {JAVA_SUM}")),
    ];
    grade_class(&Site::with_sum(), &files).gives("AC");
}

#[test]
fn python_imports_from_the_top_of_its_project_and_ignores_scraps() {
    if lacks(&["python3"]) {
        return;
    }
    let files = [
        (
            "a/src/sum.py",
            &*format!("from src.u import add\n{READS_TWO}print(add(a, b))"),
        ),
        ("a/src/u.py", "def add(a, b): return a + b"),
        ("b/sum.py", "eval(input())"),
        ("b/m.py", "this is ) broken"),
    ];
    grade_class(&Site::with_sum(), &files).gives("AC, RE");
}
