//! Class folders and course sites' downloads.

use crate::support::*;

fn grade_download(files: &[(&str, &[u8])]) -> Run {
    let site = Site::with_sum();
    site.case("copy/1", "7", "7")
        .write("class.zip", zipped(files));
    site.grade("--class class.zip")
}

const COPIES: &[u8] = b"read line; echo $line";
const RIGHT: &[u8] = ADDS.as_bytes();
const WRONG: &[u8] = SUBTRACTS.as_bytes();

#[test]
fn a_folder_for_each_author() {
    let run = grade_download(&[
        ("hw1/张三/src/SUM.sh", RIGHT),
        ("hw1/张三/copy/main.sh", COPIES),
        ("hw1/ben/sum.sh", WRONG),
        ("hw1/ben/sum (2).sh", RIGHT),
        ("hw1/ben/essay.sh", b""),
        ("hw1/.DS_Store", b""),
        ("__MACOSX/hw1/ben/._sum.sh", b"\0"),
    ]);
    assert_eq!(
        run.exits(1).results(&["author", "verdict"]),
        "ben MISS, ben AC, 张三 AC, 张三 AC"
    );
    run.says("ben: not matched to a problem: essay.sh")
        .says("sum (2).sh is graded for sum, not sum.sh");
}

#[test]
fn canvas() {
    let inner = zipped(&[("work/sum.sh", RIGHT), ("work/copy.sh", COPIES)]);
    let run = grade_download(&[
        ("liwei_11_501_sum-1.sh", RIGHT),
        ("liwei_LATE_12_502_sum.sh", WRONG),
        ("o_neil_13_503_work.zip", &inner),
        ("stray.txt", b""),
    ]);
    let expected = "liwei (11) 11 null MISS, liwei (11) 11 null AC, liwei (12) 12 true MISS, liwei (12) 12 true WA, o_neil 13 null AC, o_neil 13 null AC";
    assert_eq!(
        run.says("stray.txt belongs to no author")
            .results(&["author", "id", "late", "verdict"]),
        expected
    );
}

#[test]
fn moodle() {
    let run = grade_download(&[
        ("Ada L_21_assignsubmission_file/sum.sh", RIGHT),
        ("李雷_22_assignsubmission_file_/sum.sh", WRONG),
        ("Cy D_23_assignsubmission_file_copy.sh", COPIES),
    ]);
    assert_eq!(
        run.results(&["author", "id", "verdict"]),
        "Ada L 21 MISS, Ada L 21 AC, Cy D 23 AC, Cy D 23 MISS, 李雷 22 MISS, 李雷 22 WA"
    );
}

#[test]
fn blackboard() {
    let run = grade_download(&[
        ("HW_1_ada_l_attempt_2026-01-02-10-00-00_sum.sh", WRONG),
        ("HW_1_ada_l_attempt_2026-01-03-10-00-00_sum.sh", RIGHT),
        (
            "HW_1_ada_l_attempt_2026-01-03-10-00-00.txt",
            b"Name: Ada L (ada_l)\n",
        ),
        ("HW_1_ben_attempt_2026-01-02-11-00-00_copy.sh", COPIES),
    ]);
    assert_eq!(
        run.results(&["author", "id", "verdict"]),
        "Ada L ada_l MISS, Ada L ada_l AC, ben ben AC, ben ben MISS"
    );
}

#[test]
fn lemon() {
    let run = grade_download(&[
        ("source/甲/sum/sum.sh", RIGHT),
        ("source/乙/sum.sh", WRONG),
        ("data/sum/1.in", b""),
    ]);
    assert_eq!(
        run.results(&["author", "verdict"]),
        "乙 MISS, 乙 WA, 甲 MISS, 甲 AC"
    );
}

#[test]
fn work_is_found_under_longer_names_and_beside_tests() {
    let run = grade_download(&[
        ("a/hw1_sum.sh", RIGHT),
        ("a/copy.sh.txt", COPIES),
        ("b/sum.sh", RIGHT),
        ("b/old/sum.sh", WRONG),
        ("b/copy/solution.sh", COPIES),
        ("b/copy/test_solution.sh", b"exit 1"),
        ("c.tar.gz", b""),
        ("pair/cy/sum.sh", RIGHT),
        ("pair/di/copy.sh", COPIES),
    ]);
    run.gives("AC, AC, AC, AC, JE, JE, AC, AC")
        .says("pair: the work comes from several folders (cy, di)");
}

#[test]
fn names_in_an_old_code_page_are_not_taken_for_missing_work() {
    let (site, mut archive) = (Site::with_sum(), zipped(&[("NAME.sh", ADDS)]));
    while let Some(start) = memchr::memmem::find(&archive, b"NAME") {
        archive[start..start + 4].copy_from_slice(b"\xc7\xf3\xba\xcd");
    }
    site.case("求和/1", "1 2", "3")
        .write("ada.zip", archive)
        .grade("-s ada.zip")
        .gives("JE, JE")
        .says("not UTF-8");
    site.judge("--class ada.zip").exits(2).says("not UTF-8");
}

#[test]
fn doubt_and_damage_cost_only_their_author_and_no_points() {
    let mut nested = zipped(&[("sum.sh", RIGHT)]);
    for _ in 0..4 {
        nested = zipped(&[("inner.zip", nested)]);
    }
    let site = Site::with_sum();
    site.write("class/ada/sum.sh", ADDS)
        .write("class/broken.zip", "PK\x03\x04")
        .write("class/deep.zip", nested);
    site.write("class/twice/a/sum.sh", ADDS)
        .write("class/twice/b/sum.sh", SUBTRACTS);
    site.write(
        "class/vast.zip",
        zipped(
            &(0..10_001)
                .map(|index| (index.to_string(), ""))
                .collect::<Vec<_>>(),
        ),
    );
    let run = site.grade("--class class --csv grades.csv");
    assert_eq!(
        run.exits(2).results(&["author", "verdict", "score"]),
        "ada AC 100.0, broken JE null, deep JE null, twice JE null, vast JE null"
    );
    run.says("a/sum.sh, b/sum.sh");
    assert!(site.read("grades.csv").contains("\r\nbroken,,,,\r\n"));
}

#[test]
fn an_archive_stays_inside_its_folder() {
    let site = Site::with_sum();
    let outside = site.path("escaped.sh");
    let climbing = format!("{}{}", "../".repeat(12), outside.display());
    site.write(
        "ada.zip",
        zipped(&[(climbing.as_str(), ADDS), (outside.to_str().unwrap(), ADDS)]),
    );
    site.judge("-s ada.zip").says("ada");
    assert!(!outside.exists());
}

#[test]
fn a_link_to_the_teachers_files_is_not_followed() {
    let site = Site::with_sum();
    site.write("class/ada/notes.txt", "");
    std::os::unix::fs::symlink(site.path("right.sh"), site.path("class/ada/sum.sh")).unwrap();
    site.grade("--class class")
        .gives("MISS")
        .says("is not followed");
    site.judge("-s class/ada/sum.sh").exits(2).says("is a link");
}

#[test]
fn shared_mistakes_are_grouped_and_a_doubtful_case_is_named() {
    let site = Site::with_sum();
    site.case("sum/typo", "20 0", "21");
    for (author, program) in [
        ("a", ADDS),
        ("b", ADDS),
        ("c", ADDS),
        ("d", SUBTRACTS),
        ("e", SUBTRACTS),
        ("f", "echo 0"),
    ] {
        site.write(&format!("class/{author}/sum.sh"), program);
    }
    let run = site.grade("--class class");
    assert_eq!(
        listed(&run.json()["clusters"], &["authors", "cases"]),
        r#"["a","b","c"] ["typo"], ["d","e"] ["1","typo"]"#
    );
    assert_eq!(
        listed(
            &run.says("probably wrong").json()["suspect_cases"],
            &["case", "agreeing", "of"]
        ),
        "typo 5 6"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn two_hundred_authors_get_their_planted_verdicts_in_under_100_mib() {
    let kinds = [
        ("AC", ADDS),
        ("WA", SUBTRACTS),
        ("RE", "exit 3"),
        ("MISS", ""),
        ("AC", "read a b; echo \" $((b + a))\""),
    ];
    let (site, mut files, mut planted) = (Site::new(), Vec::new(), Vec::new());
    for (problem, case) in (0..3).flat_map(|problem| (1..=5).map(move |case| (problem, case))) {
        site.case(
            &format!("p{problem}/{case}"),
            &format!("{case} 1"),
            &(case + 1).to_string(),
        );
    }
    for (author, problem) in
        (0..200).flat_map(|author| (0..3).map(move |problem| (author, problem)))
    {
        let (verdict, program) = kinds[(author + problem * (author / 5)) % kinds.len()];
        let name = if verdict == "MISS" {
            format!("notes{problem}.txt")
        } else {
            format!("p{problem}.sh")
        };
        files.push((
            format!("student{author}/{name}"),
            format!("# {author}\n{program}"),
        ));
        planted.push(verdict);
    }
    site.write("class.zip", zipped(&files));
    let mut judge = site
        .command("--class class.zip --json r.json --html r.html --csv r.csv --feedback f")
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    let mut peak_kib = 0;
    while judge.try_wait().unwrap().is_none() {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", judge.id())).unwrap_or_default();
        peak_kib = status
            .lines()
            .find_map(|line| {
                line.strip_prefix("VmHWM:")?
                    .trim_end_matches("kB")
                    .trim()
                    .parse()
                    .ok()
            })
            .unwrap_or(peak_kib);
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    let report: serde_json::Value = serde_json::from_str(&site.read("r.json")).unwrap();
    assert_eq!(listed(&report["results"], &["verdict"]), planted.join(", "));
    assert!((1..100 << 10).contains(&peak_kib), "{peak_kib} KiB");
}
