//! One layout for each download: every author once, and nobody merged with another.

use crate::support::*;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

/// With the problem `sum`, and these files under class/.
fn class(files: &[(&str, &str)]) -> Site {
    let site = Site::with_sum();
    for (name, content) in files {
        site.write(&format!("class/{name}"), content);
    }
    site
}

fn with_total(site: Site) -> Site {
    site.case("total/1", "1 2", "3");
    site
}

#[track_caller]
fn assert_read(site: &Site, layout: &str, fields: &[&str], expected: &str) -> Run {
    let run = site.grade("--class class");
    assert_eq!(run.results(fields), expected, "{}", run.stderr);
    assert_eq!(run.json()["download"]["layout"], layout);
    run
}

const WHO: &[&str] = &["author", "verdict"];
const WHO_WITH_ID: &[&str] = &["author", "id", "verdict"];

#[test]
fn a_date_after_a_name_is_no_canvas_id() {
    for (ada, bo) in [
        ("2026_10_05", "2026_10_06"),
        ("5_10_2026", "6_10_2026"),
        ("101_1_hw", "101_2_hw"),
    ] {
        let site = class(&[]);
        site.write(
            &format!("class/alice_{ada}.zip"),
            zipped(&[("sum.sh", ADDS)]),
        );
        site.write(
            &format!("class/bob_{bo}.zip"),
            zipped(&[("sum.sh", SUBTRACTS)]),
        );
        let expected = format!("alice_{ada} null AC, bob_{bo} null WA");
        assert_read(&site, "plain", WHO_WITH_ID, &expected).says("Layout: plain, with 2 authors");
    }
}

#[test]
fn canvas_quizzes() {
    let site = class(&[
        ("exampleada101_question_555_9001_sum.sh", ADDS),
        ("samplebo102_question_555_9002_sum.sh", SUBTRACTS),
    ]);
    assert_read(
        &site,
        "canvas",
        WHO_WITH_ID,
        "exampleada 101 AC, samplebo 102 WA",
    );
}

#[test]
fn canvas_groups_whose_names_end_in_a_number() {
    let site = class(&[
        ("red_1_4001_9001_sum.sh", ADDS),
        ("blue_1_4002_9002_sum.sh", SUBTRACTS),
        ("ada_4003_9003_2026_sum.sh", ADDS),
    ]);
    assert_read(
        &site,
        "canvas",
        WHO_WITH_ID,
        "ada 4003 AC, blue_1 4002 WA, red_1 4001 AC",
    );
}

#[test]
fn canvas_copies_past_the_seventh() {
    let uses_util = ". ./util.sh; read a b; add $a $b";
    let site = class(&[
        ("ada_11_901_sum-7.sh", uses_util),
        (
            "ada_11_902_util-3f2b8c1e-7a4d-4e9b-9c55-0d1e2f3a4b5c.sh",
            "add() { echo $(($1 + $2)); }",
        ),
        (
            "bo_12_903_sum-ffffffff-7a4d-4e9b-9c55-0d1e2f3a4b5c.sh",
            SUBTRACTS,
        ),
        (
            "bo_12_904_sum-00000000-7a4d-4e9b-9c55-0d1e2f3a4b5c.sh",
            ADDS,
        ),
    ]);
    assert_read(&site, "canvas", WHO, "ada AC, bo AC");
}

#[test]
fn tar_files_are_read_as_zips_are() {
    let work = tarred(&[("./work/sum.sh", ADDS)]);
    let site = class(&[]);
    site.write("class/ada/work.tar.gz", gzipped(&work))
        .write("class/bo.tgz", gzipped(&work))
        .write("class/cy.tar", &work);
    assert_read(&site, "plain", WHO, "ada AC, bo AC, cy AC");

    site.write(
        "all.tar.gz",
        gzipped(&tarred(&[("ada/sum.sh", ADDS), ("bo/sum.sh", SUBTRACTS)])),
    );
    site.grade("--class all.tar.gz").gives("AC, WA");
    assert_eq!(site.grade("-s class/bo.tgz").results(WHO), "bo AC");
}

#[test]
fn a_damaged_or_oversized_tar_is_no_missing_work() {
    let work = tarred(&[("notes.txt", "x"), ("sum.sh", ADDS)]);
    let mut vast = tar::Header::new_gnu();
    vast.set_path("sum.sh").unwrap();
    vast.set_size(129 << 20);
    vast.set_cksum();
    let mut climbing = tar::Header::new_old();
    climbing.as_old_mut().name[..9].copy_from_slice(b"../sum.sh");
    climbing.set_size(0);
    climbing.set_cksum();
    let site = class(&[]);
    site.write(
        "class/climbing.tar",
        [&climbing.as_bytes()[..], &[0; 1024]].concat(),
    );
    site.write("class/cut.tar", &work[..1024])
        .write("class/cut_gz.tgz", &gzipped(&work)[..60]);
    site.write("class/vast.tar", vast.as_bytes());
    let run = site.grade("--class class");
    run.exits(2)
        .gives("JE, JE, JE, JE")
        .says("leads outside")
        .says("cut short")
        .says("more than 128 MiB");
}

#[test]
fn data_that_we_need_not_read_leaves_missing_work_missing() {
    let mut with_gbk_name = zipped(&[("sum.sh", ADDS), ("NAME.txt", "")]);
    while let Some(start) = memchr::memmem::find(&with_gbk_name, b"NAME") {
        with_gbk_name[start..start + 4].copy_from_slice(b"\xcb\xb5\xc3\xf7");
    }
    let site = with_total(class(&[("ada/sum.sh", ADDS), ("ada/data.csv.gz", "x")]));
    site.write("class/bo.zip", with_gbk_name);
    assert_read(&site, "plain", WHO, "ada AC, ada MISS, bo AC, bo MISS").exits(1);
}

#[test]
fn an_author_may_be_called_venv_but_a_real_one_is_nobody() {
    let files = [
        ("ada/sum.sh", ADDS),
        ("venv/sum.sh", ADDS),
        ("env/pyvenv.cfg", ""),
        ("env/bin/activate.sh", ""),
    ];
    let site = class(&files);
    assert_read(&site, "plain", WHO, "ada AC, venv AC");
    site.write("class.zip", zipped(&files))
        .grade("--class class.zip")
        .gives("AC, AC");
}

#[test]
fn a_folder_for_each_problem() {
    let site = with_total(class(&[
        ("sum/ada.sh", ADDS),
        ("sum/bo.sh", SUBTRACTS),
        ("total/ada.sh", ADDS),
    ]));
    site.write(
        "class/total/cy.tar.gz",
        gzipped(&tarred(&[("main.sh", ADDS)])),
    );
    assert_read(
        &site,
        "by-problem",
        WHO,
        "ada AC, ada AC, bo WA, bo MISS, cy MISS, cy AC",
    );
}

#[test]
fn the_folder_of_one_problem_is_no_wrapper() {
    let site = with_total(class(&[
        ("sum/ada/main.sh", ADDS),
        ("sum/bo/main.sh", ADDS),
    ]));
    assert_read(&site, "by-problem", WHO, "ada AC, ada MISS, bo AC, bo MISS");
}

#[test]
fn sections_keep_namesakes_apart() {
    let site = class(&[
        ("A/ada/sum.sh", ADDS),
        ("A/bo/sum.sh", ADDS),
        ("B/ada/sum.sh", SUBTRACTS),
        ("B/cy/sum.sh", ADDS),
    ]);
    assert_read(
        &site,
        "sections",
        WHO,
        "ada (A/ada) AC, ada (B/ada) WA, bo AC, cy AC",
    );

    let site = class(&[
        ("mon/ada_11_901_sum.sh", ADDS),
        ("tue/bo_12_902_sum.sh", SUBTRACTS),
    ]);
    assert_read(&site, "sections", WHO_WITH_ID, "ada 11 AC, bo 12 WA");
}

#[test]
fn only_the_latest_attempt_counts() {
    for (first, latest, other) in [
        ("ada/attempt9", "ada/attempt10", "bo/attempt1"),
        ("ada_attempt_1", "ada_attempt_2", "bo_attempt_1"),
        ("attempt1/ada", "attempt2/ada", "attempt1/bo"),
        ("ada_2026-03-02", "ada_2026-03-10", "bo_2026-03-01"),
    ] {
        let [first, latest, other] =
            [first, latest, other].map(|folder| format!("{folder}/sum.sh"));
        let site = class(&[(&first, SUBTRACTS), (&latest, ADDS), (&other, SUBTRACTS)]);
        assert_read(&site, "attempts", WHO, "ada AC, bo WA").says("of 2 attempts");
    }
}

#[test]
fn brightspace() {
    let site = class(&[
        (
            "1001-900 - Ada Example - Sep 24, 2026 926 AM/sum.sh",
            SUBTRACTS,
        ),
        ("1001-900 - Ada Example - Sep 24, 2026 105 PM/sum.sh", ADDS),
        (
            "1002-900 - 20261234 - Bo Sample - Oct 1, 2026 1201 AM - sum.sh",
            SUBTRACTS,
        ),
        ("index.html", ""),
    ]);
    assert_read(
        &site,
        "brightspace",
        WHO_WITH_ID,
        "Ada Example 1001 AC, Bo Sample 1002 WA",
    )
    .never_says("index.html");
}

#[test]
fn gradescope_gives_each_member_of_a_group_a_row() {
    let metadata = "---\nsubmission_51:\n  :submitters:\n  - :name: Ada Example\n    :sid: 007\n    :email: a@example.com\n  \
                    - :name: Bo Sample\n    :sid:\n    :email: b@example.com\n  :created_at: 2026-03-02 14:05:09.000000000 Z\n  \
                    :results:\n    score: 1.0\n  :history: []\nsubmission_52:\n  :submitters:\n  - :name: Cy Lost\n    :sid: '3'\n";
    let site = class(&[
        ("assignment_900_export/submission_metadata.yml", metadata),
        ("assignment_900_export/submission_51/sum.sh", ADDS),
    ]);
    let expected = "Ada Example 007 AC, Bo Sample b@example.com AC, Cy Lost 3 JE";
    assert_read(&site, "gradescope", WHO_WITH_ID, expected)
        .says("submission_52 is not in the download");
}

#[test]
fn two_readings_stop_the_run_until_a_layout_is_given() {
    let site = class(&[
        ("red_1/sum.sh", SUBTRACTS),
        ("red_2/sum.sh", ADDS),
        ("blue_1/sum.sh", ADDS),
    ]);
    let run = site.judge("--class class --csv grades.csv");
    run.exits(2)
        .says("--layout plain gives 3 authors: blue_1, red_1, red_2")
        .says("--layout attempts gives 2 authors: blue, red");
    assert!(!site.path("grades.csv").exists());
    site.grade("--class class --layout plain")
        .gives("AC, WA, AC");
    site.grade("--class class --layout attempts")
        .gives("AC, AC");
    site.judge("--class class --layout moodle")
        .exits(2)
        .says("nothing in it is in the moodle layout");
}

#[test]
fn folders_that_only_look_like_another_layout_are_plain() {
    for files in [
        ["student_1/sum.sh", "student_2/sum.sh"],
        ["ada/hw/sum.sh", "bo/project/sum.sh"],
        ["classy/hw/sum.sh", "sum/sum.sh"],
    ] {
        let site = class(&[
            (files[0], ADDS),
            (files[1], ADDS),
            ("student_3/sum.sh", ADDS),
        ]);
        assert_read(&site, "plain", &["verdict"], "AC, AC, AC");
    }
}

#[test]
fn names_that_are_not_utf_8_stay_apart() {
    let site = class(&[]);
    for (name, program) in [(&b"M\xf6ller"[..], ADDS), (b"M\xfcller", SUBTRACTS)] {
        let folder = site.path("class").join(OsStr::from_bytes(name));
        if std::fs::create_dir_all(&folder).is_err() {
            return skip("this file system allows only UTF-8 names");
        }
        std::fs::write(folder.join("sum.sh"), program).unwrap();
    }
    assert_read(&site, "plain", WHO, "M%F6ller AC, M%FCller WA");
}

#[test]
fn a_listing_that_is_cut_short_is_a_judge_error() {
    let site = class(&[("many/sum.sh", ADDS), ("right/sum.sh", ADDS)]);
    site.write(&format!("class/deep/{}sum.sh", "d/".repeat(32)), ADDS);
    for index in 0..20_000 {
        std::fs::File::create(site.path(&format!("class/many/z{index}"))).unwrap();
    }
    let run = assert_read(&site, "plain", WHO, "deep JE, many JE, right AC");
    run.exits(2)
        .says("limit of 32")
        .says("limit of 20000 files");
}

#[test]
fn a_helper_that_was_handed_in_again_replaces_the_first() {
    let site = class(&[
        ("ada_11_501_sum.sh", ". ./util.sh; read a b; add $a $b"),
        ("ada_11_502_util.sh", "add() { echo 0; }"),
        ("ada_11_601_util-1.sh", "add() { echo $(($1 + $2)); }"),
    ]);
    assert_read(&site, "canvas", WHO, "ada AC");
}

fn class_of(names: &[&str]) -> Site {
    let files: Vec<_> = names.iter().map(|name| (*name, ADDS)).collect();
    class(&files)
}

#[test]
fn names_that_may_join_two_people_stop_the_run() {
    for names in [
        &[
            "li_20231001/sum.sh",
            "li_20231002/sum.sh",
            "wang_20231003/sum.sh",
        ][..],
        &["lab_3_20231001_sum.sh", "lab_3_20231002_sum.sh"],
    ] {
        class_of(names)
            .judge("--class class")
            .exits(2)
            .says("two ways");
    }
}

#[test]
fn ids_wrappers_and_versions_give_their_own_authors() {
    for (names, authors) in [
        (
            &["CS-20230101/sum.sh", "CS-20230102/sum.sh"][..],
            "CS-20230101, CS-20230102",
        ),
        (
            &[
                "section1/20230101/sum.sh",
                "section1/20230102/sum.sh",
                "section2/20230201/sum.sh",
            ],
            "20230101, 20230102, 20230201",
        ),
        (
            &["hw1/ada/sum.sh", "hw1/bo/main.sh", "hw1/di.sh"],
            "ada, bo, di",
        ),
        (&["hw1/ada.sh", "hw1/bo.sh"], "ada, bo"),
        (
            &[
                "ada/hw1/sum.sh",
                "ada/hw1_final/sum.sh",
                "bo/draft/sum.sh",
                "bo/final/sum.sh",
            ],
            "ada, bo",
        ),
        (
            &[
                "ada/calc/sum.sh",
                "ada/helpers/u.sh",
                "bo/adder/sum.sh",
                "bo/misc/u.sh",
            ],
            "ada, bo",
        ),
        (&["ada/sum.sh", "ada/lib/u.sh", "ada/more/v.sh"], "ada"),
    ] {
        assert_eq!(
            class_of(names).grade("--class class").results(&["author"]),
            authors
        );
    }
    let by_section = class_of(&["mon/ada.sh", "mon/bo.sh", "tue/cy.sh"]);
    by_section
        .grade("--class class --layout sections")
        .gives("AC, AC, AC");
}

#[test]
fn a_folder_for_each_question_is_no_attempt_and_no_person() {
    let names = [
        "ada/1/sum.sh",
        "ada/2/total.sh",
        "bo/1/sum.sh",
        "bo/2/total.sh",
        "cy/q1/sum.sh",
        "cy/q2/total.sh",
    ];
    with_total(class_of(&names))
        .judge("--class class")
        .exits(0)
        .never_says("Needs a look");
}

#[test]
fn tests_and_old_copies_displace_no_solution() {
    let site = class(&[
        ("ada/attempt1/sum.sh", ADDS),
        ("ada/attempt2/test_sum.sh", "exit 1"),
        ("bo/attempt1/main.sh", ADDS),
        ("bo/attempt1/old/sum.sh", SUBTRACTS),
    ]);
    assert_read(&site, "attempts", WHO, "ada AC, bo AC").says("not old/sum.sh");
}
