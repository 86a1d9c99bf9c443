//! `build` and `run`: the student's own Makefile, in the sandbox.

use crate::support::*;
use std::os::unix::fs::PermissionsExt;

const SUM: &str = "#include <stdio.h>\nint main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a + b); }\n";
const MAKE: &str = "build = \"make\"\nrun = \"./calc\"";
const PLAIN: &str = "calc: main.c\n\t$(CC) -o calc main.c\n";

fn site(settings: &str, files: &[(&str, &str)]) -> Site {
    let site = Site::with_sum();
    site.config(settings);
    for (name, content) in files {
        site.write(&format!("class/{name}"), content);
    }
    site
}

const GRADE: &str = "--class class --layout plain";

#[test]
fn ordinary_makefiles_work() {
    if lacks(&["gcc", "make", "python3"]) {
        return;
    }
    let busy = "all:\n\tmkdir -p out && $(MAKE) -j2 -C src\n\tar rcs out/libm.a src/main.o\n\tcc -o out/calc out/libm.a\n\
                \techo 1 2 | out/calc\n\tprintf '#!/bin/sh\\ntrue' >check; chmod +x check; ./check\n\ttouch stamp; ln -s out/calc calc\n";
    let site = site(
        MAKE,
        &[
            ("busy/lab 1/Makefile", busy),
            ("busy/lab 1/src/Makefile", "main.o: main.c\n"),
            ("busy/lab 1/src/main.c", SUM),
            ("rivals/Makefile", "calc: b.c\n\tcc -o calc b.c\n"),
            ("rivals/a.c", "int main(void) { return 1; }"),
            ("rivals/b.c", SUM),
            (
                "script/Makefile",
                "calc:\n\tprintf '#!/bin/sh\\npython3 add.py\\n' >calc\n\tchmod +x calc\n",
            ),
            ("script/add.py", "print(sum(map(int, input().split())))"),
            ("stale/Makefile", "calc:\n\tcc -o calc main.c\n"),
            ("stale/calc", "\0built elsewhere"),
            ("stale/main.c", SUM),
        ],
    );
    site.grade(GRADE).gives("AC, AC, AC, AC");
    site.case("sum/3", "2 2", "4")
        .grade(GRADE)
        .gives("AC, AC, AC, AC");
}

#[test]
fn cmake_works_with_a_shared_library() {
    if lacks(&["gcc", "make", "cmake"]) {
        return;
    }
    let lists = "cmake_minimum_required(VERSION 3.10)\nproject(calc C)\nadd_library(one SHARED one.c)\n\
                 set_target_properties(one PROPERTIES SOVERSION 1)\nadd_executable(calc main.c)\ntarget_link_libraries(calc one)\n";
    let site = site(
        "build = \"cmake -S . -B build && cmake --build build\"\nrun = \"build/calc\"",
        &[
            ("ada/CMakeLists.txt", lists),
            (
                "ada/build/CMakeCache.txt",
                "CMAKE_CACHEFILE_DIR:INTERNAL=/home/ada/build\n",
            ),
            ("ada/one.c", "int one(void) { return 1; }"),
            (
                "ada/main.c",
                &format!("int one(void); int (*used)(void) = one;\n{SUM}"),
            ),
        ],
    );
    site.grade(GRADE).gives("AC");
}

#[test]
fn a_failed_build_is_the_authors_and_a_missing_tool_is_not() {
    if lacks(&["gcc", "make"]) {
        return;
    }
    let site = site(
        MAKE,
        &[
            ("a/Makefile", PLAIN),
            ("a/main.c", "int main(void) { oops }"),
            ("b/main.c", SUM),
            ("c/Makefile", "other: main.c\n\tcc -o other main.c\n"),
            ("c/main.c", SUM),
            ("d/Makefile", &format!("CC = no-such-compiler\n{PLAIN}")),
            ("d/main.c", SUM),
        ],
    );
    site.grade(GRADE)
        .gives("CE, CE, CE, JE")
        .says("main.c:1")
        .says("there is no ./calc")
        .says("needs `no-such-compiler`");
    site.config("build = \"no-such-make\"\nrun = \"./calc\"")
        .grade(GRADE)
        .gives("JE, JE, JE, JE");
}

#[test]
fn links_and_modes_reach_nothing_outside_the_build() {
    if lacks(&["make"]) {
        return;
    }
    let site = site(MAKE, &[("ada/sum.sh", ""), ("ada/data.txt", "")]);
    site.case("sum/2", "0 3", "3");
    let answer = site.path("cases/sum/1.out");
    let mode = || answer.metadata().unwrap().permissions().mode();
    let before = mode();
    let makefile = format!(
        "all:\n\t-chmod 777 {0}\n\t-ln -sf {0} data.txt\n\t-chmod 777 data.txt\n\t-cp data.txt copy\n\t-ln {0} hard\n\
         \tprintf '#!/bin/sh\\ncat data.txt copy hard; true' >calc\n",
        answer.display()
    );
    site.write("class/ada/Makefile", makefile)
        .grade(GRADE)
        .gives("WA")
        .says("printed nothing");
    assert_eq!(mode(), before);
}

#[test]
fn a_problem_has_flags_of_its_own_and_its_solver_needs_no_makefile() {
    if lacks(&["gcc", "make"]) {
        return;
    }
    let program = format!("#ifdef STRICT\n#error no\n#endif\n{SUM}");
    let site = site(
        "[problems.total.languages.c]\nflags = \"-DSTRICT\"",
        &[("ada/sum.c", &program), ("ada/total.c", &program)],
    );
    site.case("total/1", "1 2", "3")
        .grade(GRADE)
        .gives("AC, CE");
    site.config(&format!(
        "{MAKE}\nsolver = \"right.sh\"\nallowed_languages = [\"c\"]\nforbid = [\"echo\"]"
    ))
    .grade("")
    .gives("AC, AC");
}
