//! Deadlines: the course's clock, its grace, and the sites' own dates.

use crate::support::*;

#[test]
fn a_zone_grace_and_a_last_day_apply_across_a_change_of_the_clocks() {
    let site = Site::with_sum();
    let rule = "[late]\ndue = 2026-10-30T23:59:00-04:00\npercent_per_day = 10\ngrace_minutes = 15\nmax_days = 2\nzone = ";
    site.config(&format!("{rule}'America/New_York'")).write(
        "adjust.csv",
        "author,due,handed_in\na,2026-11-02,2026-11-02 23:30-05:00\nb,,2026-10-31 04:14 Z\nc,,2026-10-31 00:15\nd,,2026-11-02 00:10\ne,,2026-11-02 00:15\n",
    );
    for author in 'a'..='e' {
        site.write(&format!("class/{author}/sum.sh"), ADDS);
    }
    let run = site.grade("--class class --adjust adjust.csv");
    assert_eq!(run.finals(), "100.0, 100.0, 90.0, 80.0, 0.0");
    assert_eq!(
        site.write("r.json", &run.stdout)
            .grade("merge r.json")
            .finals(),
        run.finals()
    );
    site.config(&format!("{rule}'New York'"))
        .judge("--class class")
        .exits(2)
        .says("is no time zone");
}

#[test]
fn moodles_own_due_date_never_moves_a_deadline_forward_and_its_lock_holds_in_any_language() {
    let site = Site::with_sum();
    site.config("[late]\ndue = 2026-03-05T12:00:00\npercent_per_day = 10")
        .write("class/Ada Lee_11_assignsubmission_file/sum.sh", ADDS)
        .write("class/Bo Ng_12_assignsubmission_file/sum.sh", ADDS)
        .write(
            "sheet.csv",
            "Identifier,Full name,Due date,Grade,Maximum grade,Grade can be changed,Last modified (submission),Last modified (grade)\n\
             Participant 11,Ada Lee,2026-03-01 12:00,,100,Yes,2026-03-04 12:00,-\nParticipant 12,Bo Ng,2026-03-09 12:00,,100,Yes,2026-03-08 12:00,-\n",
        );
    assert_eq!(
        site.grade("--class class --roster sheet.csv").finals(),
        "100.0, 100.0"
    );
    site.write(
        "sheet.csv",
        "ID,Name,E-Mail,Bewertung,Bestwertung,Änderbar,Geändert (Abgabe),Geändert (Bewertung)\n\
         Teilnehmer/in11,Ada Lee,a@example.com,,100,Ja,-,-\nTeilnehmer/in12,Bo Ng,b@example.com,,100,Nein,-,-\n",
    );
    site.judge("--class class --roster sheet.csv --upload up.csv")
        .says("left out (locked on the site): Bo Ng");
}

#[test]
fn an_autograder_takes_the_time_and_the_extension_from_gradescope() {
    let site = Site::with_sum();
    site.config("[late]\ndue = 2026-03-02T12:00:00\npercent_per_day = 10")
        .write("submission/sum.sh", ADDS);
    for (own_due, score) in [("2026-03-02", 80.0), ("2026-03-04", 100.0)] {
        let metadata = serde_json::json!({
            "created_at": "2026-03-03T14:22:32.365935-08:00",
            "users": [{ "assignment": { "due_date": format!("{own_due}T12:00:00.000000-08:00") } }],
        });
        site.write("submission_metadata.json", metadata.to_string());
        let results = site.judge("-s submission --gradescope -").json();
        assert_eq!(results["score"], score);
        assert!(!listed(&results["tests"], &["visibility"]).contains("hidden"));
    }
}

#[test]
fn a_moodle_extension_is_never_lost_in_silence() {
    let site = Site::with_sum();
    site.config("[late]\ndue = 2026-03-01\npercent_per_day = 10")
        .write("class/Ada Lee_11_assignsubmission_file/sum.sh", ADDS)
        .write("class/Bo Ng_12_assignsubmission_file/sum.sh", ADDS)
        .write(
            "sheet.csv",
            "Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission),Last modified (grade)\n\
             Participant 11,Ada Lee,Submitted – Extension granted until: 9 March 2026 – Graded,,100,2026-03-04 12:00,-\n\
             Participant 12,Bo Ng,Submitted - Extension granted until: 3/4/2026,,100,2026-03-04 12:00,-\n",
        );
    let run = site.grade("--class class --roster sheet.csv");
    assert_eq!(run.finals(), "100.0, 100.0");
    assert_eq!(
        listed(&run.json()["needs_a_look"], &["kind", "author"]),
        "late-unknown Bo Ng"
    );
}
