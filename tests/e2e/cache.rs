//! Nothing is run twice, and nothing stale is reused.

use crate::support::*;
use std::fs;

fn entries(site: &Site) -> Vec<std::path::PathBuf> {
    fs::read_dir(site.path("cache/entries"))
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
        .collect()
}

fn cached(site: &Site, arguments: &str) -> String {
    site.grade(arguments).cases(&["cached"])
}

#[test]
fn only_new_cases_and_new_programs_run() {
    let site = Site::with_sum();
    assert_eq!(cached(&site, "-s right.sh"), "false, false");
    assert_eq!(
        cached(site.case("sum/3", "2 2", "4"), "-s right.sh"),
        "true, true, false"
    );
    site.judge("-s right.sh -s wrong.sh")
        .says("6 cases")
        .says("3 reused");
    assert_eq!(
        cached(&site, "-s right.sh --no-cache"),
        "false, false, false"
    );
    site.judge("cache clear").exits(0);
    assert_eq!(cached(&site, "-s right.sh"), "false, false, false");
}

#[test]
fn an_edit_that_keeps_size_and_time_is_noticed() {
    for (file, content) in [
        ("cases/sum/1.out", "4\n"),
        ("cases/sum/1.in", "1 3\n"),
        ("right.sh", SUBTRACTS),
    ] {
        let site = Site::with_sum();
        site.grade("-s right.sh").gives("AC");
        let modified = fs::metadata(site.path(file)).unwrap().modified().unwrap();
        fs::File::open(site.write(file, content).path(file))
            .unwrap()
            .set_modified(modified)
            .unwrap();
        site.grade("-s right.sh").gives("WA");
    }
}

#[test]
fn whatever_can_change_a_verdict_is_a_miss() {
    let site = Site::with_sum();
    site.write("check.sh", "exit 0").judge("-s right.sh");
    let checker = "checker = { source = \"check.sh\", protocol = \"testlib\" }";
    for setting in [
        "time_limit = 2",
        "memory_limit = 99",
        "output_limit = 1",
        "compare = \"lines\"",
        "tolerance = 0.1",
        "allow_processes = true",
        "output_file = \"o\"",
        checker,
    ] {
        assert_eq!(
            cached(site.config(setting), "-s right.sh"),
            "false, false",
            "{setting}"
        );
    }
    site.write("check.sh", "exit 1")
        .grade("-s right.sh")
        .gives("WA");
    assert_eq!(cached(site.config(""), "-s right.sh"), "true, true");
    assert_eq!(cached(&site, "-s right.sh --no-sandbox"), "false, false");
    assert_eq!(
        cached(
            site.write("judge.toml", format!("{SHELL}time_factor = 2")),
            "-s right.sh"
        ),
        "false, false"
    );
    assert_eq!(
        cached(
            site.config("").write("cases/sum/include/shell/lib.sh", ""),
            "-s right.sh"
        ),
        "false, false"
    );
}

#[test]
fn a_library_of_the_teachers_is_part_of_the_key() {
    let site = Site::with_sum();
    site.write("judge.toml", format!("{SHELL}read = [\"lib\"]"))
        .write(
            "uses.sh",
            format!(". '{}'", site.path("lib/sum.sh").display()),
        );
    site.write("lib/sum.sh", SUBTRACTS)
        .grade("-s uses.sh")
        .gives("WA");
    site.write("lib/sum.sh", ADDS)
        .grade("-s uses.sh")
        .gives("AC");
}

#[test]
fn a_judge_error_is_not_kept() {
    let site = Site::with_sum();
    site.config("checker = { source = \"check.sh\", protocol = \"testlib\" }")
        .write("check.sh", "exit 3")
        .judge("-s right.sh");
    assert_eq!(
        site.grade("-s right.sh").cases(&["verdict", "cached"]),
        "JE false, JE false"
    );
}

#[test]
fn damage_is_a_miss() {
    let site = Site::with_sum();
    let damages: [fn(Vec<u8>) -> Vec<u8>; 3] = [
        |bytes| {
            String::from_utf8_lossy(&bytes)
                .replace("\"WA\"", "\"AC\"")
                .replace("a - b", "a + b")
                .into()
        },
        |bytes| bytes[..bytes.len() / 3].into(),
        |_| vec![0xff; 99],
    ];
    for damage in damages {
        site.grade("-s wrong.sh").gives("WA");
        entries(&site)
            .iter()
            .for_each(|path| fs::write(path, damage(fs::read(path).unwrap())).unwrap());
        assert_eq!(site.grade("-s wrong.sh").cases(&["verdict"]), "WA, AC");
    }
}

#[test]
fn a_cache_that_cannot_or_must_not_be_used_is_passed_over() {
    let site = Site::with_sum();
    site.write("ada/sum.sh", ADDS);
    for folder in ["right.sh/cache", "ada/.cache"] {
        Run::of(site.command("-s ada").env("JUDGE_CACHE_DIR", folder)).exits(0);
        assert!(!site.path(folder).exists());
    }
}

#[test]
fn it_keeps_to_its_size() {
    let site = Site::with_sum();
    for version in 0..4 {
        site.write("big.sh", format!("{ADDS}#{version}{}", "x".repeat(400_000)));
        Run::of(site.command("-s big.sh").env("JUDGE_CACHE_MIB", "1")).exits(0);
    }
    assert!(
        (400_000..=1 << 20).contains(
            &entries(&site)
                .iter()
                .map(|path| fs::metadata(path).unwrap().len())
                .sum::<u64>()
        )
    );
}

#[test]
fn two_judges_can_share_it() {
    let site = Site::with_sum();
    (3..60).for_each(|case| {
        _ = site.case(
            &format!("sum/{case}"),
            &format!("{case} 0"),
            &case.to_string(),
        )
    });
    std::thread::scope(|scope| {
        (0..2).for_each(|_| {
            _ = scope.spawn(|| _ = site.grade("-s right.sh -s wrong.sh").gives("AC, WA"))
        })
    });
    site.judge("-s right.sh -s wrong.sh").says("118 reused");
}

#[test]
fn an_interrupted_run_resumes() {
    let site = Site::with_sum();
    site.config("allow_processes = true\ntime_limit = 9").write(
        "slow.sh",
        "read a b; [ $a = 1 ] || sleep 3; echo $((a + b))",
    );
    let mut judge = site.command("-s slow.sh -j 1").spawn().unwrap();
    eventually("a result is stored", || {
        entries(&site).iter().any(|path| {
            path.extension().is_some_and(|kind| kind == "results")
                && fs::metadata(path).unwrap().len() > 0
        })
    });
    judge.kill().and_then(|()| judge.wait()).unwrap();
    assert_eq!(cached(&site, "-s slow.sh"), "true, false");
}
