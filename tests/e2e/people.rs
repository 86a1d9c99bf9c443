//! Who a person is: the same answer for adjustments, groups, similarity and the upload.

use crate::support::*;

fn finals(run: &Run) -> String {
    listed(&run.json()["grades"], &["author", "final"])
}

fn upload(site: &Site) -> String {
    site.read("up.csv")
        .trim_start_matches('\u{feff}')
        .replace('\r', "")
}

#[test]
fn a_file_for_one_login_leaves_a_login_that_ends_alike_alone() {
    let site = Site::with_sum();
    for login in ["ada-lee", "lee"] {
        site.write(&format!("class/lab1-{login}/sum.sh"), ADDS)
            .write(&format!("class/lab1-{login}/main.sh"), "");
    }
    site.write(
        "roster.csv",
        "identifier,github_username,github_id,name\nS1,ada-lee,1,Ada\nS2,lee,2,Lee\n",
    )
    .write("adjust.csv", "author,file\nlee,main.sh\n");
    let run = site.grade("--class class --roster roster.csv --adjust adjust.csv");
    assert_eq!(finals(&run), "Ada 100.0, Lee 0.0");
}

#[test]
fn a_file_is_found_in_any_letter_case_of_its_author_and_only_in_the_download() {
    let site = Site::with_sum();
    site.write("class/ada/sum.sh", SUBTRACTS)
        .write("class/ada/better.sh", ADDS)
        .write("class/bo/sum.sh", ADDS)
        .write("adjust.csv", "author,file\nAda,better.sh\n");
    assert_eq!(
        finals(&site.grade("--class class --adjust adjust.csv")),
        "ada 100.0, bo 100.0"
    );
    site.write("mail/sum.sh", ADDS)
        .write("adjust.csv", "author,file\nada,mail/sum.sh\n");
    site.judge("--class class --adjust adjust.csv")
        .exits(2)
        .says("came by email")
        .never_says("judge grade")
        .never_says("cases in");
}

#[test]
fn an_exact_id_wins_over_another_spelling() {
    let site = Site::with_sum();
    site.write("class/007/sum.sh", ADDS)
        .write("class/7/sum.sh", SUBTRACTS)
        .write("roster.csv", "id,name\n007,Ada\n7,Bo\n")
        .write("adjust.csv", "author,points\n7,1\n");
    site.judge("--class class --roster roster.csv --adjust adjust.csv --upload up.csv");
    assert_eq!(upload(&site), "id,name,grade\n007,Ada,100\n7,Bo,51\n");
}

#[test]
fn a_team_reads_its_own_adjustment_and_no_members() {
    let site = Site::with_sum();
    site.write("class/Red_9_assignsubmission_file/sum.sh", SUBTRACTS)
        .write("roster.csv", "id,name,group\n1,Ada,Red\n2,Bo,Red\n");
    for problem in ["sum", ""] {
        site.write(
            "adjust.csv",
            format!(
                "author,problem,score,points,reason\nRed,{problem},80,,By hand\n2,,,-10,Absent\n"
            ),
        );
        let run = site
            .grade("--class class --roster roster.csv --adjust adjust.csv --feedback-zip back.zip");
        assert_eq!(finals(&run), "Ada 80.0, Bo 70.0");
        let stored = std::fs::read(site.path("back.zip")).unwrap();
        let feedback = String::from_utf8_lossy(&stored);
        assert!(
            feedback.contains("Feedback for Red: 80/100") && feedback.contains("By hand"),
            "{feedback}"
        );
        assert!(
            !feedback.contains("Absent") && !feedback.contains("70"),
            "{feedback}"
        );
    }
}

#[test]
fn the_id_on_a_groups_work_still_means_one_member() {
    let site = Site::with_sum();
    site.write("class/red_1001_5001_sum.sh", ADDS)
        .write("roster.csv", "id,name,group\n1001,Ada,Red\n1002,Bo,Red\n")
        .write("adjust.csv", "author,points\n1001,-10\n");
    let run = site.grade("--class class --roster roster.csv --adjust adjust.csv");
    assert_eq!(finals(&run), "Ada 90.0, Bo 100.0");
}

#[test]
fn points_for_someone_who_handed_in_nothing_are_uploaded_as_shown() {
    let site = Site::with_sum();
    site.write("class/1/sum.sh", ADDS)
        .write("roster.csv", "id,name\n1,Ada\n2,Bo\n")
        .write("adjust.csv", "author,points\n2,10\n");
    let flags = "--class class --roster roster.csv --adjust adjust.csv --upload up.csv";
    assert_eq!(
        finals(&site.grade(&format!("{flags} --missing zero"))),
        "Ada 100.0, Bo 10.0"
    );
    assert_eq!(upload(&site), "id,name,grade\n1,Ada,100\n2,Bo,10\n");
    site.judge(flags).says("left out (handed in nothing): Bo");
}

#[test]
fn classroom_50_repositories_are_matched_to_its_roster() {
    let site = Site::with_sum();
    site.write("class/cs-101-lab-1-ada-lee/sum.sh", ADDS).write("class/cs-101-lab-1-lee/sum.sh", SUBTRACTS).write(
        "roster.csv",
        "username,first_name,last_name,email,section,github_id,role\nada-lee,Ada,Lee,,A,1,\nLee,Bo,Lee,,A,2,\n\
         ,Cy,Chen,cy@example.com,A,,\nprof,Di,Dahl,,,4,teacher\n",
    );
    site.judge("--class class --roster roster.csv --upload up.csv --missing zero")
        .says("left out (staff): Di Dahl");
    assert_eq!(
        upload(&site),
        "username,first_name,last_name,grade\nada-lee,Ada,Lee,100\nLee,Bo,Lee,50\n,Cy,Chen,0\n"
    );
}

#[test]
fn a_namesake_in_an_earlier_term_is_a_marked_pair() {
    let lines = (0..40).map(|step| {
        format!(
            "x=$((x {} {step})); echo {}\n",
            ["+", "*", "-"][step % 3],
            "$x ".repeat(step % 7)
        )
    });
    let program: String = lines.collect();
    for (now, earlier, pairs) in [
        ("gr1/a.sh", "gr1/a.sh", "gr1 2025/gr1 true"),
        (
            "ada_1001_5001_a.sh",
            "ada_2002_6001_a.sh",
            "ada 2025/ada true",
        ),
        ("ada_1001_5001_a.sh", "ada_1001_6001_a.sh", ""),
    ] {
        let site = Site::new();
        site.write(&format!("2026/{now}"), &program)
            .write(&format!("2025/{earlier}"), &program);
        let run = site.grade("similar 2026 --earlier 2025");
        assert_eq!(
            listed(&run.json()["similar"], &["a", "b", "same_name"]),
            pairs
        );
        assert_eq!(run.stderr.contains("have the same name"), !pairs.is_empty());
    }
}

#[test]
fn since_follows_a_person_and_their_final_grade() {
    let site = Site::with_sum();
    site.write("class/1/sum.sh", ADDS)
        .write("class/2/sum.sh", SUBTRACTS)
        .write("roster.csv", "id,name\n1,Ada\n2,Bo\n")
        .write(
            "adjust.csv",
            "author,problem,score,points\n1,,,-5\n2,sum,70,\n",
        );
    site.judge("--class class --json old.json");
    site.judge("merge old.json --roster roster.csv --adjust adjust.csv --since old.json")
        .says("Changed scores\n    Ada, total: 100 -> 95\n    Bo, sum: WA 50 -> WA 70\n\n");
}
