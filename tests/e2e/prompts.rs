//! `prompts = "ignore"`: input is typed when a program waits, and its prompts are dropped.

use crate::support::*;

fn site(settings: &str) -> Site {
    let site = Site::new();
    site.config(&format!(
        "prompts = \"ignore\"\ntime_limit = 5\n{settings}\n"
    ));
    site.case("sum/1", "1\n2", "Welcome\n3");
    site
}

const ASKS: &str = "echo Welcome; printf 'First: '; read a; printf 'Second: '; read b\n";

#[test]
fn prompts_are_dropped_in_every_language() {
    if lacks(&["gcc", "g++", "javac", "node", "python3", "rustc"]) {
        return;
    }
    let readline = "const rl = require('readline').createInterface({input: process.stdin, output: process.stdout}); console.log('Welcome');";
    let programs = [
        ("c/sum.c", "#include <stdio.h>\nint main(void) { int a, b; puts(\"Welcome\"); printf(\"A: \"); scanf(\"%d\", &a); printf(\"B: \"); scanf(\"%d\", &b); printf(\"%d\", a + b); }".into()),
        ("cpp/sum.cpp", "#include <iostream>\nint main() { int a, b; std::cout << \"Welcome\\nA: \"; std::cin >> a; std::cout << \"B: \"; std::cin >> b; std::cout << a + b; }".into()),
        ("java/Sum.java", "class Sum { public static void main(String[] x) { var in = new java.util.Scanner(System.in); System.out.print(\"Welcome\\nA: \"); int a = in.nextInt(); System.out.print(\"B: \"); System.out.println(a + in.nextInt()); } }".into()),
        ("js/sum.js", format!("{readline} rl.question('A: ', a => rl.question('B: ', b => {{ console.log(+a + +b); rl.close(); }}));")),
        ("js-await/sum.js", format!("{readline} const ask = q => new Promise(r => rl.question(q, r)); (async () => {{ const a = await ask('A: '); await new Promise(r => setTimeout(r, 50)); console.log(+a + +await ask('B: ')); rl.close(); }})();")),
        ("py/sum.py", "import sys\nprint('Welcome')\na = input('A: ')\nprint('B: ', end='')\nprint(int(a) + int(sys.stdin.readline()))".into()),
        ("rs/sum.rs", "use std::io::*; fn ask() -> i32 { print!(\"N: \"); stdout().flush().unwrap(); stdin().lines().next().unwrap().unwrap().parse().unwrap() } fn main() { println!(\"Welcome\"); println!(\"{}\", ask() + ask()); }".into()),
    ];
    let site = site("");
    for (name, program) in &programs {
        site.write(&format!("class/{name}"), program);
    }
    site.grade("--class class")
        .gives("AC, AC, AC, AC, AC, AC, AC");
    site.config("time_limit = 5")
        .grade("--class class")
        .gives("WA, WA, WA, WA, RE, WA, WA");
}

#[test]
fn only_waiting_for_input_drops_anything() {
    let site = site("allow_processes = true");
    for (program, verdict) in [
        ("sleep 0.3; printf 'Sum: '; sleep 0.3; echo 3", "WA"),
        ("printf 3; sleep 0.3; echo", "AC"),
        ("printf 3; read key; true", "AC"),
        ("echo 'Third:'; read c; echo 3", "WA"),
    ] {
        site.write("sum.sh", format!("{ASKS}{program}"))
            .grade("-s sum.sh")
            .gives(verdict);
    }
}

#[test]
fn what_is_right_with_nothing_dropped_is_right() {
    let site = site("allow_processes = true");
    site.case("sum/1", "1\n2", "1 2");
    for program in [
        "while read n; do printf \"$n \"; done",
        "[ -f /dev/stdin ] && cat",
    ] {
        site.write("sum.sh", program).grade("-s sum.sh").gives("AC");
    }
}

#[test]
fn a_failure_shows_the_dialogue_unless_the_case_is_hidden() {
    let wrong = format!("{ASKS}echo $((a - b))");
    let run = site("").write("sum.sh", &wrong).grade("-s sum.sh");
    let evidence = &run.gives("WA").says("expected `3`, got `-1`").json()["results"][0]["cases"][0]
        ["evidence"];
    assert_eq!(evidence["dialogue"], "Welcome\nFirst: 1\nSecond: 2\n-1");
    site("hidden = [\"*\"]")
        .write("sum.sh", &wrong)
        .grade("-s sum.sh")
        .never_says("First");
}

#[test]
fn long_lines_and_many_lines_get_through() {
    let site = site("allow_processes = true");
    site.case(
        "sum/1",
        &format!("{}\n{}", "x".repeat(300_000), "y\n".repeat(30_000)),
        "360002",
    );
    site.write("sum.sh", "printf 'Text: '; wc -c")
        .grade("-s sum.sh")
        .gives("AC");
}

#[test]
fn it_works_without_the_sandbox_and_for_new_cases() {
    let site = site("solver = \"sum.sh\"");
    site.write("sum.sh", format!("{ASKS}echo $((a + b))"));
    site.grade("-s sum.sh --no-sandbox").gives("AC");
    site.judge_with_input("add sum new", "4\n5\n").exits(0);
    assert_eq!(site.read("cases/sum/new.out"), "Welcome\n9\n");
}

#[test]
fn a_loop_may_ask_for_each_number_of_one_line() {
    if lacks(&["gcc"]) {
        return;
    }
    let program = "#include <stdio.h>\nint main(void) { int n, sum = 0;\n\
                   for (int i = 0; i < 3; i++) { printf(\"Next: \"); scanf(\"%d\", &n); sum += n; } printf(\"%d\", sum); }";
    site("")
        .case("sum/1", "1 2 3", "6")
        .write("sum.c", program)
        .grade("-s sum.c")
        .gives("AC");
}

#[test]
fn a_solver_that_waits_for_a_key_gives_an_answer_that_it_passes() {
    let site = site("solver = \"sum.sh\"\ncompare = \"regex\"");
    site.write(
        "sum.sh",
        "printf 'N: '; read n; printf \"($n)\"; read key; true",
    );
    site.judge_with_input("add sum new", "4\n").exits(0);
    assert_eq!(site.read("cases/sum/new.out"), "\\(4\\)");
}
