//! No input is replaced by an output, and no row of one is lost.

use crate::support::*;

const ROSTER: &str = "Student,ID,SIS Login ID,Section,Lab (900)\nPoints Possible,,,,100\nAda,1001,ada,A,80\nBo,1002,bo,A,\n";

fn graded() -> Site {
    let site = Site::with_sum();
    site.config("files = ['data.csv']\n[problems.sum]\npoints = 80")
        .write("data.csv", "1,2\n")
        .write(
            "class.zip",
            zipped(&[("ada_1001_1_sum.sh", ADDS), ("bo_1002_2_sum.sh", SUBTRACTS)]),
        )
        .write("roster.csv", ROSTER)
        .write("adjust.csv", "author,points\nAda,27\nBo,17.7\n");
    site.judge("--class class.zip --roster roster.csv --adjust adjust.csv --json r.json")
        .exits(1);
    site
}

#[test]
fn a_merge_replaces_nothing_that_its_report_was_made_from() {
    let site = graded();
    for output in [
        "--feedback-zip class.zip",
        "--csv roster.csv",
        "--upload adjust.csv",
        "--csv data.csv",
        "--html cases/sum/1.in",
        "--json judge.toml",
    ] {
        site.judge(&format!("merge r.json {output}"))
            .exits(2)
            .says("is an input");
    }
    site.judge("--class class.zip --csv data.csv")
        .exits(2)
        .says("is an input");
    site.judge("similar class.zip --cases cases --csv data.csv")
        .exits(2)
        .says("is an input");
    assert_eq!(site.read("roster.csv"), ROSTER);
}

#[test]
fn a_students_file_is_an_input_but_an_earlier_report_beside_it_is_not() {
    let site = Site::with_sum();
    site.write("ada/sum.sh", ADDS)
        .write("ada/notes.md", "mine")
        .write("ada/ada.txt", "mine");
    site.judge("-s ada --markdown ada/notes.md")
        .exits(2)
        .says("is an input");
    site.judge("-s ada --feedback ada")
        .exits(2)
        .says("is an input");
    assert_eq!(site.read("ada/ada.txt"), "mine");
    let flags = [
        "json",
        "csv",
        "junit",
        "markdown",
        "html",
        "gradescope",
        "feedback-zip",
        "feedback",
    ];
    let outputs = flags
        .map(|flag| format!("--{flag} ada/out-{flag}"))
        .join(" ");
    for _ in 0..2 {
        site.judge(&format!("-s ada {outputs}")).exits(0);
    }
}

#[test]
fn an_upload_needs_only_the_report_and_says_what_it_changes() {
    let site = graded();
    std::fs::remove_file(site.path("roster.csv")).unwrap();
    site.judge("merge r.json --upload up.csv --missing zero")
        .says("changed: Ada (80 to 133.75)")
        .says("above the column's maximum: Ada gets 133.75, as added `points` make 107 out of 80");
    // 57.7 out of 80 is exactly 72.125.
    assert!(site.read("up.csv").contains("Bo,1002,bo,A,72.13"));
    site.judge("--class class.zip --upload up.csv")
        .exits(2)
        .says("--roster");
}

#[test]
fn an_unclosed_quotation_mark_is_named() {
    let site = graded();
    for rest in ["Bo,2,plain\n", "Bo,2,\"for staff, only\"\n"] {
        site.write(
            "adjust.csv",
            format!("author,points,reason\n\nAda,1,\"late\n{rest}"),
        );
        site.judge("merge r.json --adjust adjust.csv")
            .exits(2)
            .says("adjust.csv, line 3: a quotation mark");
    }
    site.write(
        "adjust.csv",
        "author,points,reason\nAda,1,\"two\nlines, \"\"quoted\"\"\"\nBo,2,5\" disk\n",
    );
    site.judge("merge r.json --adjust adjust.csv")
        .exits(1)
        .says("5\" disk");
}

#[test]
fn gradescopes_metadata_may_hold_several_documents_and_no_number() {
    let site = Site::with_sum();
    let entry = |number: u32| {
        format!("submission_{number}:\n  :submitters:\n  - :name: N{number}\n  :score: .nan\n")
    };
    site.write(
        "export/submission_metadata.yml",
        format!("---\n{}...\n{}---\n{}", entry(1), entry(2), entry(3)),
    );
    for number in 1..=3 {
        site.write(&format!("export/submission_{number}/sum.sh"), ADDS);
    }
    site.grade("--class export").gives("AC, AC, AC");
}

#[test]
fn padding_and_a_fence_make_no_student_and_edited_files_are_refused() {
    let site = Site::with_sum();
    let padding = ",".repeat(16_384);
    site.write("class/1/sum.sh", ADDS).write(
        "roster.csv",
        format!("```\nid,name{padding}\n1,Ada{padding}\n```\n"),
    );
    let run = site.grade("--class class --roster roster.csv");
    assert_eq!(listed(&run.json()["grades"], &["author"]), "Ada");
    site.write("r.json", run.stdout.replace("\"author\"", "\"other\""))
        .judge("merge r.json")
        .exits(2)
        .says("without its `author`");
    site.write(
        "roster.csv",
        format!("id,name{}\n1,Ada\n", ",x".repeat(2000)),
    );
    site.judge("--class class --roster roster.csv")
        .exits(2)
        .says("2000 columns");
    site.write(
        "sum.ipynb",
        r#"{"cells": [{"cell_type": "CODE", "source": "print(3)"}]}"#,
    );
    site.grade("-s sum.ipynb")
        .gives("CE")
        .says("unknown variant `CODE`");
}
