//! `memory_check`: a second run under sanitizers adds faults, and nothing else.

use crate::support::*;

fn site(settings: &str) -> Site {
    let site = Site::new();
    site.config(&format!("memory_check = true\n{settings}\n"))
        .case("p/1", "", "ok");
    site
}

/// The body starts on line 4.
fn program(body: &str) -> String {
    format!(
        "#include <stdio.h>\n#include <stdlib.h>\nint main(int one, char **x) {{\n{body}\nputs(\"ok\"); }}\n"
    )
}

#[test]
fn each_kind_of_fault_is_told_in_a_few_lines() {
    if lacks(&["gcc", "g++"]) {
        return;
    }
    let site = site("exit_status = \"any\"");
    for (file, body, message) in [
        (
            "p.c",
            "int *p = malloc(4);\np[one] = 1; free(p);",
            "heap-buffer-overflow at p.c:5: a write outside a block",
        ),
        (
            "p.c",
            "char *p = calloc(4, 1);\nfree(p);\nif (*p == 77) puts(p);",
            "that memory was freed at p.c:5",
        ),
        (
            "p.c",
            "for (int i = 0; i < 9; i++) *(char *)malloc(4) = 1;",
            "memory leak at p.c:4",
        ),
        (
            "p.c",
            "int n = 2147483647;\nn += one;",
            "undefined behaviour at p.c:5: signed integer overflow",
        ),
        ("p.c", "volatile int *p = 0;\n*p = one;", "at p.c:5"),
        ("p.cpp", "int *p = new int[2];\ndelete p;", "at p.cpp:5"),
    ] {
        let run = site.write(file, program(body)).grade(&format!("-s {file}"));
        run.gives("RE")
            .says(message)
            .never_says("Sanitizer")
            .never_says("0x");
    }
    // This takes the build from the cache, which was made in another folder.
    site.case("p/1", "new", "ok")
        .grade("-s p.cpp")
        .says("at p.cpp:5");
    site.config("").grade("-s p.cpp").gives("AC");
}

#[test]
fn the_limits_hold_for_the_plain_program_alone() {
    if lacks(&["gcc"]) {
        return;
    }
    let site = site("memory_limit = 16\ntime_limit = 0.2");
    // The optimiser removes this loop, and the sanitizer keeps each freed block for a while.
    let churns = "for (int i = 0; i < 1000000; i++) free(malloc(64));";
    let run = site.write("p.c", program(churns)).grade("-s p.c");
    assert!(
        run.gives("AC")
            .cases(&["memory_kib"])
            .parse::<u32>()
            .unwrap()
            < 16 << 10
    );
    site.write("p.c", program("for (volatile int i = 0; one; i = 0);"))
        .grade("-s p.c")
        .gives("TLE");
    site.write("p.sh", "echo ok").grade("-s p.sh").gives("AC");
}

#[test]
fn a_check_that_cannot_be_made_passes_nobody_and_blames_nobody() {
    if lacks(&["gcc", "make"]) {
        return;
    }
    let site = site("build = \"make\"\nrun = \"./p\"");
    let compiler = which::which("gcc").unwrap();
    site.write("ada/p.c", program("")).write(
        "ada/Makefile",
        format!("p:\n\t{} -o p p.c\n", compiler.display()),
    );
    site.grade("-s ada")
        .gives("JE")
        .says("its memory cannot be checked");

    // As in a container that allows no tracing, which the search for leaks needs.
    #[cfg(target_os = "linux")]
    {
        let no_tracing = [(libc::SYS_ptrace, libc::EPERM, 0)];
        site.config("memory_check = true");
        run_refusing(&no_tracing, &mut site.command("-s ada/p.c --json -"))
            .gives("JE")
            .says("C with sanitizers does not work here");
        run_refusing(&no_tracing, &mut site.command("doctor"))
            .says("memory_check for C: cannot be used");
    }
}
