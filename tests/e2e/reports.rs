//! The table and the report files.

use crate::support::*;
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

const HOSTILE_NAME: &str = "=1+1 <img src=x> | *b* ##[error]\x1b[2J\n::warning::x";

fn hostile() -> Site {
    let site = Site::with_sum();
    let program = r"printf '::error::x\n##[group]\033[31m]]></failure></script>```\377\000\n'; printf '::stop-commands::x\n' >&2";
    site.write(&format!("class/{HOSTILE_NAME}/sum.sh"), program)
        .write("class/张三/sum.sh", ADDS);
    site
}

#[test]
fn the_json_report_has_its_fixed_fields() {
    let report = Site::with_sum().grade("-s wrong.sh").json();
    let (result, case) = (&report["results"][0], &report["results"][0]["cases"][1]);
    assert_eq!(report["format"], 1);
    assert_eq!(
        listed(
            &json!([result]),
            &["author", "problem", "verdict", "score", "max_score"]
        ),
        "wrong.sh sum WA 50.0 100.0"
    );
    assert_eq!(
        listed(
            &json!([case]),
            &["name", "verdict", "cached", "message", "hint"]
        ),
        "2 AC false  null"
    );
    assert!(
        case["cpu_ms"].is_f64()
            && case["wall_ms"].is_f64()
            && case["memory_kib"].is_u64()
            && case.get("hint").is_some()
    );
}

#[test]
fn the_table_shows_the_first_failure_with_invisible_characters() {
    let site = Site::with_sum();
    let run = site
        .write("odd.sh", r"printf '3\302\240\n'")
        .judge("-s odd.sh");
    run.exits(1)
        .says("line 1, column 1: expected `3`, got `3\\u{a0}`")
        .says("input     1 2")
        .never_says("5 0")
        .never_says("\x1b");
    site.write("crash.sh", "echo last words >&2; kill -SEGV $$")
        .judge("-s crash.sh")
        .says("SIGSEGV")
        .says("last words");
    assert_eq!(
        site.judge("-s right.sh -v").stdout.matches(" AC ").count(),
        3
    );
}

#[test]
fn columns_line_up_with_chinese_names() {
    let site = Site::with_sum();
    site.write("class/欧阳修远/sum.sh", ADDS)
        .write("class/al/sum.sh", ADDS);
    let said = site.judge("--class class").stdout;
    let (_layout, table) = said.split_once("\n\n").unwrap();
    assert_eq!(
        table.lines().take(3).map(str::width).collect::<Vec<_>>(),
        [table.lines().next().unwrap().len(); 3]
    );
}

#[test]
fn colour_obeys_the_environment_and_a_closed_pipe_is_quiet() {
    let site = Site::with_sum();
    Run::of(site.command("-s right.sh").env("CLICOLOR_FORCE", "1")).says("\x1b[32mAC");
    Run::of(
        site.command("-s right.sh")
            .env("CLICOLOR_FORCE", "1")
            .env("NO_COLOR", "1"),
    )
    .never_says("\x1b");
    let (_, writer) = std::io::pipe().unwrap();
    assert_eq!(
        Run::of(site.command("-s wrong.sh").stdout(writer))
            .exits(1)
            .stderr,
        ""
    );
}

#[test]
fn the_gradebook_opens_in_a_spreadsheet() {
    let site = hostile();
    site.judge("--class class --csv grades.csv").exits(1);
    let name = r"'=1+1 <img src=x> | *b* ##\[error]\x1b[2J\n::warning::x";
    assert_eq!(
        site.read("grades.csv"),
        format!("\u{feff}author,id,late,sum,total\r\n{name},,,0,0\r\n张三,,,100,100\r\n")
    );
}

#[test]
fn junit_is_valid_xml_with_a_test_for_each_case() {
    let site = hostile();
    site.judge("--class class --junit r.xml").exits(1);
    let text = site.read("r.xml");
    let document = roxmltree::Document::parse(&text).unwrap();
    let named = |tag: &str| {
        document
            .descendants()
            .filter(|node| node.has_tag_name(tag))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        [
            named("testsuite").len(),
            named("testcase").len(),
            named("failure").len()
        ],
        [2, 4, 2]
    );
    assert_eq!(
        (
            document.root_element().attribute("failures"),
            named("testcase")[3].attribute("name")
        ),
        (Some("2"), Some("张三/sum/2"))
    );
    assert!(
        named("failure")[0]
            .text()
            .unwrap()
            .contains("]]></failure>")
    );
}

#[test]
fn on_github_only_our_own_commands_reach_the_log() {
    let site = hostile();
    site.write("summary.md", "earlier\n");
    let run = Run::of(
        site.command("--class class -v")
            .env("GITHUB_ACTIONS", "true")
            .env("GITHUB_STEP_SUMMARY", "summary.md"),
    );
    let commands: Vec<&str> = run
        .never_says("##[")
        .never_says("\x1b")
        .stdout
        .lines()
        .filter(|line| line.trim_start().starts_with("::"))
        .collect();
    assert!(
        matches!(commands[..], [only] if only.starts_with("::error file=class/") && only.contains("%0Ainput     1 2")),
        "{commands:?}"
    );
    let summary = site.read("summary.md");
    assert!(
        summary.starts_with("earlier\n## Failed")
            && summary.contains(r"&lt;img src=x&gt; \| \*b\*")
            && summary.contains("\n````text\n"),
        "{summary}"
    );
}

#[test]
fn feedback_is_private_and_its_command_repeats_the_failure() {
    let site = hostile();
    site.case("sum/0-long", "1000000 1000000", "2000000")
        .write("class/a b/sum.sh", SUBTRACTS)
        .write("class/A B/sum.sh", ADDS);
    site.judge("--class class --time-limit 2 --feedback out/notes")
        .exits(1);
    assert_eq!(
        std::fs::read_dir(site.path("out/notes")).unwrap().count(),
        8
    );
    let letter = site.read("out/notes/a b (2).txt");
    assert!(
        letter.contains("input     1 2") && !letter.contains("1000000") && !letter.contains("张三"),
        "{letter}"
    );
    let command = letter.lines().last().unwrap().trim();
    assert_eq!(
        command,
        "judge grade cases/ --time-limit 2 -p sum -s 'class/a b/sum.sh'"
    );
    Run::of(&mut site.shell(command)).exits(1).says("1/3");
}

#[test]
fn gradescope_gets_scores_only_when_they_can_be_trusted() {
    let site = Site::with_sum();
    let results = |arguments: &str| site.judge(&format!("{arguments} --gradescope -")).json();
    let graded = results("-s wrong.sh");
    assert_eq!(
        (&graded["score"], &graded["output_format"]),
        (&json!(50.0), &json!("text"))
    );
    assert_eq!(
        listed(&graded["tests"], &["name", "score", "max_score", "status"]),
        "sum 50.0 100.0 failed, sum/1 null null failed, sum/2 null null passed"
    );
    let unknown: Value = site
        .write("ada/sum.hs", "")
        .judge("-s ada --gradescope -")
        .exits(2)
        .json();
    assert!(unknown["score"] == 0.0 && unknown["tests"][0].get("score").is_none());
    assert_eq!(unknown["extra_data"]["ungraded_problems"], json!(["sum"]));
    site.judge("-s wrong.sh -s right.sh --gradescope r.json")
        .exits(2)
        .says("one student");
}

#[test]
fn since_lists_whose_score_changed() {
    let site = Site::with_sum();
    site.write("class/ada/sum.sh", ADDS)
        .write("class/ben/sum.sh", SUBTRACTS)
        .judge("--class class --json old.json");
    let run = site
        .write("class/ben/sum.sh", ADDS)
        .judge("--class class --since old.json --json old.json");
    run.exits(0)
        .says("ben, sum: WA 50 -> AC 100")
        .never_says("ada, sum");
    site.write("old.json", "{}")
        .judge("--class class --since old.json")
        .exits(2)
        .says("not a report");
}
