//! Ordinary programs in each language, inside the sandbox.

use crate::support::*;

/// Each program under tests/honest does what its input names.
fn behaves(tools: &[&str], file: &str, crash_hints: &str) {
    if lacks(tools) {
        return;
    }
    let site = Site::new();
    for (index, task) in [
        "threads",
        "recursion",
        "temporary",
        "pause",
        "hog",
        "endless",
        "divide",
    ]
    .iter()
    .enumerate()
    {
        site.case(&format!("p/{index}"), task, "ok");
    }
    site.config("time_limit = 10\nmemory_limit = 200")
        .copy(&format!("tests/honest/{file}"), file);
    let run = site.grade(&format!("-s {file}"));
    assert_eq!(
        run.cases(&["verdict", "hint"]),
        format!("AC null, AC null, AC null, AC null, MLE null, {crash_hints}"),
        "{}",
        run.stdout
    );
    site.write(file, "this is } not a program (")
        .grade(&format!("-s {file}"))
        .exits(1)
        .gives("CE")
        .says(file);
}

#[test]
fn c() {
    behaves(
        &["gcc"],
        "tasks.c",
        "MLE stack-overflow, RE division-by-zero",
    );
}

#[test]
fn cpp() {
    behaves(
        &["g++"],
        "tasks.cpp",
        "MLE stack-overflow, RE division-by-zero",
    );
}

#[test]
fn python() {
    behaves(
        &["python3"],
        "tasks.py",
        "RE stack-overflow, RE division-by-zero",
    );
}

#[test]
fn java() {
    behaves(
        &["javac"],
        "Tasks.java",
        "RE stack-overflow, RE division-by-zero",
    );
}

#[test]
fn rust() {
    behaves(
        &["rustc"],
        "tasks.rs",
        "MLE stack-overflow, RE division-by-zero",
    );
}

#[test]
fn javascript() {
    behaves(
        &["node"],
        "tasks.js",
        "RE stack-overflow, RE division-by-zero",
    );
}

#[test]
fn the_example_submissions_get_their_verdicts() {
    if lacks(&["gcc", "g++", "python3", "javac", "node"]) {
        return;
    }
    let run = Site::new().grade(&format!(
        "{} --class {} --time-limit 5",
        shipped("cases"),
        shipped("examples/submissions")
    ));
    run.exits(1)
        .gives("AC, AC, AC, AC, WA, WA, AC, MISS, WA, RE, MISS, WA");
    run.says("integer-overflow")
        .says("extra-text")
        .says("IndexError at src/knight.py:6");
}

#[test]
fn java_compiles_whatever_its_file_is_called() {
    if lacks(&["javac"]) {
        return;
    }
    let site = Site::new();
    let class = "public class Greeter { public static void main(String[] a) { System.out.println(\"你好\"); } }";
    site.case("hi/1", "", "你好")
        .write("class/ada_1_2_hi-1.java", class)
        .write(
            "class/ben_3_4_Hi.java",
            format!("\u{feff}package org.school;\r\n{class}"),
        );
    site.grade("--class class --time-limit 5").gives("AC, AC");
}

#[test]
fn students_habits_cost_no_points() {
    if lacks(&["gcc", "javac", "python3"]) {
        return;
    }
    let site = Site::new();
    site.case("sum/1", "", "3").case("other/1", "", "");
    let main = "#include <stdio.h>\n#include \"add.h\"\nint main() {\n#ifndef ONLINE_JUDGE\nfreopen(\"out.txt\", \"w\", stdout);\n#endif\nprintf(\"%d\", add(1, 2)); }";
    site.write("class/c/src/sum.c", main)
        .write("class/c/include/add.h", "int add(int, int);")
        .write(
            "class/c/src/impl.c",
            "int add(int a, int b) { return a + b; }",
        );
    site.write("class/c/src/scrap.c", "int unused() { broken }");
    let in_gbk = |comment: &str, code: &str| {
        [comment.as_bytes(), b"\xd6\xd0\xce\xc4\n", code.as_bytes()].concat()
    };
    site.write(
        "class/java/sum/src/main/java/Sum.java",
        in_gbk(
            "//",
            "class Sum { public static void main(String[] a) { System.out.print(3); } }",
        ),
    );
    site.write(
        "class/java/sum/src/test/java/SumTest.java",
        "import org.junit.Test; class SumTest {}",
    );
    site.write("class/python/sum.py", in_gbk("#", "print(3)"))
        .write(
            "class/told/sum.py",
            b"# coding: gbk\nprint(len('\xd6\xd0\xce\xc4') + 1)",
        );
    site.grade("--class class -p sum --time-limit 5")
        .gives("AC, AC, AC, AC");
    site.write("sum.sh", "echo 3; exit 2")
        .grade("-s sum.sh")
        .gives("RE")
        .says("the output is right");
}

#[test]
fn a_missing_or_broken_compiler_is_a_judge_error_for_that_submission_only() {
    let site = Site::with_sum();
    site.write("sum.c", "int main() {}");
    for (compiler, message) in [
        ("no-such-compiler", "is not installed"),
        ("false", "does not work here"),
    ] {
        site.config(&format!(
            "[languages.c]\ncompile = \"{compiler} {{sources}}\""
        ));
        site.grade("-s sum.c -s right.sh")
            .exits(2)
            .gives("JE, AC")
            .says(message);
    }
}

#[test]
fn a_precompiled_header_lets_nothing_compile_that_would_not_have() {
    if lacks(&["g++"]) {
        return;
    }
    let site = Site::new();
    let body = "int main() { std::cout << std::vector{1}.size(); }";
    (0..4).for_each(|index| {
        _ = site.write(
            &format!("class/a{index}/p.cpp"),
            format!("#include <bits/stdc++.h>\n// {index}\n{body}"),
        )
    });
    site.case("p/1", "", "1")
        .write("class/bare/p.cpp", body)
        .grade("--class class -j 1")
        .gives("AC, AC, AC, AC, CE");
}

#[test]
fn large_input_and_output_block_nothing() {
    if lacks(&["gcc"]) {
        return;
    }
    let (site, lines) = (Site::new(), "0123456789\n".repeat(400_000));
    let floods = "#include <stdio.h>\nint main() { static char zeros[1 << 20]; for (int i = 0; i < 80; i++) fwrite(zeros, 1, sizeof zeros, stderr);";
    site.case("p/1", &lines, &lines)
        .write("deaf.c", "int main() {}")
        .write(
            "copy.c",
            format!("{floods} for (int c; (c = getchar()) >= 0;) putchar(c); }}"),
        );
    site.grade("-s deaf.c -s copy.c --time-limit 10")
        .gives("WA, AC");
}
