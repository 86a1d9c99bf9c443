//! The staff's decisions, and how each grade can be traced.

use crate::support::*;

/// Ada is right and a day late, Bo is half right, and Cy has handed in two rivals.
fn class() -> Site {
    let site = Site::with_sum();
    site.config("[late]\ndue = 2026-03-02T12:00:00\npercent_per_day = 10\n")
        .write("class/L_ada_attempt_2026-03-02-12-00-01_sum.sh", ADDS)
        .write("class/L_bo_attempt_2026-03-05-09-00-00_sum.sh", SUBTRACTS)
        .write("class/L_cy_attempt_2026-03-01-09-00-00_a.sh", ADDS)
        .write("class/L_cy_attempt_2026-03-01-09-00-00_b.sh", SUBTRACTS);
    site
}

fn finals(run: &Run) -> String {
    listed(&run.json()["grades"], &["author", "measured", "final"])
}

#[test]
fn decisions_need_no_rerun_and_leave_the_measurements() {
    let site = class();
    site.judge("--class class --json r.json").exits(2);
    site.write("adjust.csv", "author,problem,score,points,due,reason\nada,,,5,,Helped others\nbo,,,,2026-03-05,Ill\ncy,sum,80,-2.5,,By hand\n");
    let run = site.grade("merge r.json --adjust adjust.csv --min-score 50 --csv g.csv --feedback out --html page.html");
    assert_eq!(
        finals(run.exits(0)),
        "ada 100.0 95.0, bo 50.0 50.0, cy null 77.5"
    );
    assert_eq!(run.results(&["score"]), "100.0, 50.0, null");
    assert!(site.read("g.csv").contains("ada,ada,late,90,95\r\n"));
    for file in ["out/ada.txt", "page.html"] {
        for words in [
            "measured: 100",
            "1 day late",
            "+5 points. Reason: Helped others",
            "final: 95",
        ] {
            assert!(site.read(file).contains(words), "{words} in {file}");
        }
    }
    assert!(!site.read("out/bo.txt").contains("Helped"));
    assert_eq!(
        finals(&site.grade("--class class --adjust adjust.csv")),
        finals(&run)
    );
    site.write("settled.json", &run.stdout)
        .write("lenient.toml", "");
    assert_eq!(finals(&site.grade("merge settled.json")), finals(&run));
    assert!(
        finals(&site.grade("merge settled.json --config lenient.toml"))
            .starts_with("ada 100.0 105.0")
    );
}

#[test]
fn another_file_is_graded_but_never_by_a_merge() {
    let site = class();
    site.write("adjust.csv", "author,file\ncy,b.sh\n")
        .judge("--class class --json r.json");
    site.judge("merge r.json --adjust adjust.csv")
        .exits(2)
        .says("never run")
        .says("judge grade cases/ --class class --adjust adjust.csv");
    assert!(finals(&site.grade("--class class --adjust adjust.csv")).ends_with("cy 50.0 50.0"));
    site.write("adjust.csv", "author,file\ncy,c.sh\n")
        .judge("--class class --adjust adjust.csv")
        .exits(2)
        .says("line 2")
        .says("a.sh, b.sh");
}

#[test]
fn a_faulty_row_is_an_error_that_names_its_line() {
    let site = class();
    site.judge("--class class --json r.json");
    for (rows, cause) in [
        (
            "adda,,1,,",
            "line 2: nobody is called adda, or has that id; did you mean ada?",
        ),
        (
            "ada,sum,1,,\nADA,sum,,2,",
            "line 3: ada already has a row for sum",
        ),
        (
            "ada,sum,101,,",
            "line 2: the score 101 is not from 0 to 100",
        ),
        ("ada,,-1,,", "line 2: the score -1"),
        ("ada,sun,1,,", "line 2: no problem sun"),
        ("ada,,50%,,", "line 2: `score` is `50%`"),
        (
            "ada,,,,3/4/2026",
            "line 2: `3/4/2026` does not say which number is the month",
        ),
    ] {
        site.write(
            "adjust.csv",
            format!("author,problem,score,points,due\n{rows}\n"),
        );
        site.judge("merge r.json --adjust adjust.csv --csv g.csv")
            .exits(2)
            .says(cause);
        assert!(!site.path("g.csv").exists());
    }
    site.write("adjust.csv", "author,pionts\nada,1\n")
        .judge("merge r.json --adjust adjust.csv")
        .exits(2)
        .says("`pionts`");
}
