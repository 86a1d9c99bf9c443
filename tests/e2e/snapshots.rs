//! What users read, word for word. Review a change with `cargo insta review`.

use crate::support::*;
use regex_lite::Regex;

/// Replaces whatever differs from one run or machine to the next.
fn masked(site: &Site, text: &str) -> String {
    let masks = [
        (r"\d+\.\d MiB", "<MiB>"),
        (r"\d+ ms", "<ms>"),
        (r"in \d+\.\d\d s", "in <s>"),
        (r" +(<ms>|<s>|<MiB>|time\b|wall\b|memory\b)", " $1"),
        (r#"(shell: |"path": ")[^"\n]*/sh\b"#, "$1<sh>"),
        (r#""version": ".*""#, r#""version": "<version>""#),
        (r"isolation: \w+", "isolation: <level>"),
        (r#""isolation": "\w+""#, r#""isolation": "<level>""#),
        (
            r#""(cpu_ms|wall_ms|memory_kib|seconds|execution_time)": [\d.]+"#,
            r#""$1": 0"#,
        ),
        (r#"time="[\d.]+""#, r#"time="0""#),
        (r#"(\["[A-Z]+"),[\d.]+,([\d.]+),\d+,"#, "$1,0,$2,0,"),
    ];
    let mut text = text.replace(site.path("").to_str().unwrap(), "<site>/");
    for (pattern, replacement) in masks {
        text = Regex::new(pattern)
            .unwrap()
            .replace_all(&text, replacement)
            .into_owned();
    }
    text
}

/// A class with a right, two alike wrong, a chatty, a crashing, an unclear and an absent author.
fn class() -> Site {
    let site = Site::with_sum();
    site.config("[problems.sum]\nhidden = [\"secret\"]\n[problems.copy]\n");
    site.case("sum/secret/1", "40 2", "42")
        .case("copy/1", "7", "7");
    let programs = [
        ("ada/sum.sh", ADDS),
        ("ada/copy.sh", "read line; echo $line"),
        ("bo/sum.sh", SUBTRACTS),
        ("cy/sum.sh", SUBTRACTS),
        ("di/sum.sh", "read a b; echo \"The sum is $((a + b))\""),
        ("ed/sum.sh", "echo oops >&2; exit 3"),
        ("flo/a/sum.sh", ADDS),
        ("flo/b/sum.sh", SUBTRACTS),
        ("gil/essay.txt", ""),
    ];
    for (name, program) in programs {
        site.write(&format!("class/{name}"), program);
    }
    site
}

/// Each command, with what it printed and its exit status.
fn transcript(site: &Site, commands: &[&str]) -> String {
    let mut text = String::new();
    for command in commands {
        let run = site.judge(command);
        text += &format!(
            "$ judge {command}\n{}{}[status {}]\n\n",
            run.stdout, run.stderr, run.status
        );
    }
    masked(site, &text)
}

#[test]
fn terminal() {
    let commands = [
        "--no-cache --class class",
        "--no-cache -s class/bo -v",
        "--no-cache -p sum -s right.sh --min-score 50",
        "--no-cache -p sum -s wrong.sh --fail-fast",
        "compare cases/sum/1.out cases/sum/2.out",
    ];
    insta::assert_snapshot!(transcript(&class(), &commands));
}

#[test]
fn solutions_with_expected_verdicts() {
    let site = Site::with_sum();
    site.write("cases/sum/submissions/accepted/adds.sh", ADDS);
    site.write("cases/sum/submissions/wrong_answer/subtracts.sh", SUBTRACTS);
    site.write("cases/sum/submissions/wrong_answer/uncaught.sh", ADDS);
    insta::assert_snapshot!(transcript(&site, &["--no-cache"]));
}

#[test]
fn reports_of_a_class() {
    let site = class();
    let flags = "--json r.json --junit r.xml --csv r.csv --markdown r.md --feedback letters";
    site.judge(&format!("--no-cache --class class {flags}"))
        .exits(2);
    let read = |name: &str| masked(&site, &site.read(name));
    // The first snapshot is what scripts have always been able to rely on, and the second what has been added.
    let added = Regex::new(
        r#"(?m),\n {6}"parts": \[\n(?: {8}.*\n)* {6}\]|\n {10}"cause": \{\n(?: {12}.*\n)* {10}\},"#,
    )
    .unwrap();
    let json = read("r.json");
    insta::assert_snapshot!("json", added.replace_all(&json, ""));
    let fields = added
        .find_iter(&json)
        .map(|field| field.as_str().split_whitespace().collect());
    insta::assert_snapshot!(
        "json_parts_and_causes",
        fields.collect::<Vec<String>>().join("\n")
    );
    insta::assert_snapshot!("junit", read("r.xml"));
    insta::assert_snapshot!(
        "csv",
        read("r.csv")
            .escape_debug()
            .to_string()
            .replace("\\n", "\n")
    );
    insta::assert_snapshot!("markdown", read("r.md"));

    let letters = ["ada", "bo", "di", "ed", "flo", "gil"]
        .map(|author| read(&format!("letters/{author}.txt")));
    insta::assert_snapshot!("feedback", letters.join("\n--------\n"));
}

#[test]
fn reports_of_one_author() {
    let site = class();
    site.judge("--no-cache -s class/bo --gradescope results.json")
        .exits(1);
    insta::assert_snapshot!("gradescope", masked(&site, &site.read("results.json")));

    let run = Run::of(
        site.command("--no-cache -s class/bo")
            .env("GITHUB_ACTIONS", "true"),
    );
    let annotations: Vec<&str> = run
        .stdout
        .lines()
        .filter(|line| line.starts_with("::"))
        .collect();
    insta::assert_snapshot!("github", annotations.join("\n"));
}

#[test]
fn authoring() {
    let site = Site::with_sum();
    site.config("[problems.sum]\nsolver = \"right.sh\"\ngenerator = \"generate.sh\"\n");
    site.write("generate.sh", "echo $2 $2")
        .write("cases/sum/3.in", "4 4\n");
    let commands = [
        "init course",
        "init course",
        "add sum --missing",
        "add sum --missing",
        "add sum empty",
        "stress sum -s wrong.sh --seed 1 --save found",
    ];
    insta::assert_snapshot!(transcript(&site, &commands));
}

#[test]
fn errors() {
    let site = Site::with_sum();
    site.write("unknown-key.toml", "time_limt = 2\n")
        .write("bad-value.toml", "time_limit = \"2s\"\n");
    site.write("slip.toml", "[problems.Sum]\n")
        .write("no-solver.toml", "[problems.sum]\nsolver = \"gone.py\"\n");
    site.write("unpaired/sum/1.in", "1 2\n")
        .write("unpaired/sum/2.out", "3\n");
    site.write("package/problem.yaml", "type: submit-answer\n")
        .write("notes.docx", "")
        .write("empty/.keep", "");
    let commands = [
        "",
        "nowhere/",
        "right.sh",
        "empty/",
        "unpaired/",
        "package/",
        "-p smu",
        "-s gone.py",
        "-s notes.docx",
        "--class empty",
        "--class right.sh",
        "--config unknown-key.toml",
        "--config bad-value.toml",
        "--config slip.toml",
        "--config no-solver.toml",
        "-s right.sh --csv gone/grades.csv",
        "-s right.sh --csv same --json same",
        "-s right.sh --shard 3/2",
        "merge right.sh",
        "solve rook",
        "solve pawn",
        "stress sum -s wrong.sh",
    ];
    insta::assert_snapshot!(transcript(&site, &commands));
}

#[test]
fn help() {
    insta::assert_snapshot!(transcript(&Site::new(), &["--help", "merge --help"]));
}
