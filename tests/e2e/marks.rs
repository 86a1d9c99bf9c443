//! Parts that are marked by hand.

use crate::support::*;

const RUBRIC: &str = "[problems.sum]\npoints = 70\n[parts.design]\npoints = 30\nrubric = [\n\
    { id = 'names', points = -2, text = 'Poor name', most = 2 },\n\
    { id = 'few', points = -3, text = 'Few comments', choice = 'comments' },\n\
    { id = 'none', points = -6, text = 'No comments', choice = 'comments' }]\n";
const HEADER: &str = "author,problem,part,item,points,score,file,line,comment,work,private\n";

fn class() -> Site {
    let site = Site::with_sum();
    site.config(RUBRIC)
        .write("roster.csv", "id,name,group\n1,Ada,\n2,Bo,\n3,Cy,\n4,Di,\n")
        .write("class/1/sum.sh", ADDS)
        .write("class/2/sum.sh", SUBTRACTS)
        .write("class/3/sum.sh", ADDS);
    site
}

fn marked(site: &Site, rows: &str, flags: &str) -> Run {
    site.write("marks/one.csv", format!("{HEADER}{rows}"));
    site.grade(&format!(
        "--class class --roster roster.csv --marks marks {flags}"
    ))
}

#[test]
fn an_unmarked_student_is_never_uploaded_and_a_changed_item_follows() {
    let site = class();
    let rows = "Ada,,design\nBo,,design,names\nBo,,design,names\nBo,,design,NAMES\nBo,,design,,-1,,sum.sh,1,\"Two\nlines\",,Secret\n";
    let run = marked(
        &site,
        rows,
        "--upload up.csv --missing zero --feedback letters",
    );
    run.says("1 student still unmarked")
        .says("left out (not marked yet): Cy")
        .never_says("Secret");
    assert_eq!(run.finals(), "100.0, 60.0, null, null");
    assert!(
        site.read("up.csv")
            .ends_with("1,Ada,100\r\n2,Bo,60\r\n4,Di,0\r\n")
    );
    assert!(
        site.read("letters/Bo.txt")
            .contains("sum.sh:1: (-1) Two\n        lines\n        | read a b")
    );

    site.write("r.json", &run.stdout)
        .config(&RUBRIC.replace("-2", "-20"));
    assert_eq!(site.grade("merge r.json").finals(), run.finals());
    assert_eq!(
        site.grade("merge r.json --config judge.toml").finals(),
        "100.0, 35.0, null, null"
    );
}

#[test]
fn parts_come_after_the_staffs_score_and_before_lateness_and_points() {
    let site = class();
    site.config(&format!(
        "{RUBRIC}[late]\ndue = 2026-03-02\npercent_per_day = 10"
    ))
    .write("a.csv", "author,problem,score\nAda,sum,20\nCy,,50\n")
    .write("b.csv", "author,points,handed_in\nAda,1,2026-03-03\n");
    let run = marked(
        &site,
        "Ada,,design\nBo,,design,,,12.5\nDi,,design,few\n",
        "--adjust a.csv --adjust b.csv",
    );
    assert_eq!(run.finals(), "46.0, 47.5, null, 27.0");
}

#[test]
fn two_markers_and_changed_work_are_named_and_count_as_unmarked() {
    let site = class();
    let work = site.grade("--class class").json()["assignment"]["results"][0]["work"]
        .as_str()
        .unwrap()
        .to_string();
    site.write("marks/two.csv", "author,part,item\nBo,design,few\n");
    let rows = format!("Ada,,design,,,,,,,{work}\nBo,,design\nCy,,design,names,,,sum.sh,1\n");
    assert_eq!(marked(&site, &rows, "").finals(), "100.0, null, 98.0, null");
    site.write("class/1/sum.sh", format!("{ADDS}# Later.\n"))
        .write("class/3/sum.sh", "");
    let run = marked(&site, &rows, "");
    assert_eq!(run.finals(), "null, null, null, null");
    run.says("two markers, in marks/one.csv, line 3 and in marks/two.csv, line 2")
        .says("has changed since, in marks/one.csv, line 2")
        .says("has changed since, in marks/one.csv, line 4");
}

#[test]
fn a_bad_mark_is_refused_with_its_line_before_anything_runs() {
    let site = class();
    for (rows, words) in [
        ("Zed,,design", "line 2: nobody is called Zed"),
        (
            "Ada,sum,design",
            "line 2: no part sum/design was graded; the parts are: design (with `problem` empty)",
        ),
        ("Ada,,design,name", "did you mean `names`?"),
        (
            "Ada,,design,,,31",
            "line 2: the score 31 is not from 0 to 30",
        ),
        ("Ada,,design,names,-1", "line 2: a row can have only one"),
        (
            "Ada,,design,few\nAda,,design,none",
            "line 3: `none` and `few`",
        ),
        ("Ada,,design,,,,sum.sh,x", "line 2: `line` is `x`"),
    ] {
        marked(&site, rows, "")
            .exits(2)
            .says("marks/one.csv")
            .says(words);
    }
    assert!(!site.path("cache").exists());
    site.write("slip.csv", "author,part,itme\n")
        .judge("--class class --marks slip.csv")
        .exits(2)
        .says("did you mean `item`?");
}

#[test]
fn an_assignment_needs_no_cases_and_a_group_shares_its_marks() {
    let site = Site::new();
    site.config("[parts.essay]\npoints = 10\nstart = 'zero'\nrubric = [{ id = 'clear', points = 6, text = 'Clear' }]")
        .write("roster.csv", "id,name,group\n1,Ada,red\n2,Bo,red\n3,Cy,\n")
        .write("class/red/essay.pdf", "%PDF")
        .write("class/3/essay.md", "Words")
        .write("marks.csv", "author,part,item\nred,essay,clear\nred,essay,clear\nCy,essay,\n");
    let run = site.grade(
        "--class class --roster roster.csv --marks marks.csv --upload up.csv --html page.html",
    );
    assert_eq!(
        listed(&run.exits(0).json()["grades"], &["author", "final"]),
        "Cy 0.0, Ada 10.0, Bo 10.0"
    );
    assert_eq!(run.results(&["verdict"]), "");
    assert_eq!(
        site.write("r.json", &run.stdout)
            .grade("merge r.json")
            .finals(),
        run.finals()
    );
}

#[test]
fn nobody_gets_full_marks_from_a_row_or_a_column_that_says_nothing() {
    let site = class();
    let run = marked(&site, "Ada,,design,,,,sum.sh,1.0\nDi,,design\n", "");
    assert_eq!(run.finals(), "100.0, null, null, null");
    run.says("line 3, but nothing was handed in");
    marked(&site, "Ada,,design\n", "-p sum").gives("AC, WA, AC");
    site.write("own.csv", "author,part,mark\nAda,design,12\n")
        .judge("--class class --roster roster.csv --marks own.csv")
        .exits(2)
        .says("if `mark` holds the marks");
}

#[test]
fn a_merge_refuses_other_points_for_a_measured_part() {
    let site = class();
    let part = "[problems.sum.parts.rules]\npoints = 5\nforbid = ['eval']";
    let report = site.config(part).grade("--class class").stdout;
    site.write("r.json", report)
        .grade("merge r.json --config judge.toml")
        .gives("AC, WA, AC");
    site.config(&part.replace('5', "50"))
        .judge("merge r.json --config judge.toml")
        .exits(2)
        .says("sum/rules is new or has other points");
}
