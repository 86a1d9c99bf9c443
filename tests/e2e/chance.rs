//! Further tries give no program an advantage that comes from luck.

use crate::support::*;

const TOSSES: &str = "import random\nprint(random.choice(['yes', 'no']))\n";
const CRASHES_AT_RANDOM: &str = "import random\nassert random.random() < 0.5\nprint('yes')\n";

#[test]
fn a_program_that_guesses_scores_its_odds_and_is_listed() {
    if lacks(&["python3"]) {
        return;
    }
    let site = Site::new();
    // Inputs with a space and without a final line break get every further try that there is.
    for number in 0..200 {
        site.write(&format!("cases/p/{number}.in"), format!("{number} 1"))
            .write(&format!("cases/p/{number}.out"), "yes\n");
    }
    for (settings, program) in [
        ("clean_input = true", TOSSES),
        ("prompts = \"ignore\"", TOSSES),
        ("", CRASHES_AT_RANDOM),
    ] {
        site.config(settings).write("p.py", program);
        let run = site.grade("-s p.py");
        // The bounds are five standard deviations away. The best of two tries would give 75.
        let score = run.json()["results"][0]["score"].as_f64().unwrap();
        assert!((32.0..68.0).contains(&score), "{settings}: {score}");
        assert_eq!(listed(&run.json()["needs_a_look"], &["kind"]), "varies");
    }
    assert!(!site.grade("-s p.py").cases(&["cached"]).contains("true"));
}

#[test]
fn a_pass_that_our_change_explains_counts_and_lists_its_tries() {
    let site = Site::new();
    site.write("cases/p/1.in", "a")
        .write("cases/p/1.out", "no line\n")
        .write("p.sh", "read line && echo a line || echo no line")
        .write("wrong.sh", "echo other");
    let run = site.grade("-s p.sh -s wrong.sh");
    run.gives("AC, WA");
    let report = run.json();
    let tries = |result: usize| {
        listed(
            &report["results"][result]["cases"][0]["tries"],
            &["reason", "verdict"],
        )
    };
    assert_eq!(
        tries(0),
        format!(
            "first WA, no-final-line-break AC{}",
            ", repeat AC, repeat WA".repeat(3)
        )
    );
    assert_eq!(tries(1), "first WA, no-final-line-break WA, repeat WA");
    assert_eq!(listed(&report["needs_a_look"], &["kind"]), "");
    let again = site.grade("-s wrong.sh");
    assert_eq!(again.cases(&["cached"]), "true");
    assert_eq!(
        again.json()["results"][0]["cases"][0]["tries"],
        report["results"][1]["cases"][0]["tries"]
    );
}

#[test]
fn an_answer_that_is_not_text_is_compared_as_bytes() {
    let site = Site::new();
    site.write("cases/p/1.in", "x\r\n")
        .write("cases/p/1.out", b"\n\0\0\0a")
        .write("right.sh", r#"read x; [ "$x" = x ] && printf '\n\0\0\0a'"#)
        .write("wrong.sh", r"printf ' \0\0\0a'");
    site.grade("-s right.sh -s wrong.sh").gives("AC, WA");
}

#[test]
fn an_exit_with_a_tuple_has_one_verdict_warm_and_cold() {
    if lacks(&["python3"]) {
        return;
    }
    let site = Site::with_sum();
    site.write(
        "p.py",
        "import sys\nprint(sum(map(int, input().split())))\nsys.exit(())\n",
    );
    let warm = site.grade("-s p.py").grid();
    site.config("[languages.python]\nwarm_start = false");
    assert_eq!(warm, site.grade("-s p.py").grid());
}
