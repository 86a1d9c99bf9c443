//! Shards, and their merge.

use crate::support::*;

fn class() -> Site {
    let site = Site::with_sum();
    site.case("other/1", "2 1", "3");
    for (author, program) in [("a", ADDS), ("b", SUBTRACTS), ("c", SUBTRACTS)] {
        site.write(&format!("class/{author}/sum.sh"), program)
            .write(&format!("class/{author}/other.sh"), ADDS);
    }
    site
}

fn run_shards(site: &Site, count: usize) -> String {
    let run = |index: usize| {
        assert!(
            site.judge(&format!(
                "--class class --shard {index}/{count} --json {index}.json"
            ))
            .status
                < 2
        );
        format!("{index}.json")
    };
    (1..=count).rev().map(run).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_merge_equals_one_run_even_with_empty_shards() {
    let site = class();
    let whole = site.grade("--class class --csv whole.csv");
    for count in [1, 3, 8] {
        let files = run_shards(&site, count);
        let merged = site.grade(&format!("merge {files} --csv merged.csv"));
        let fields = ["author", "problem", "verdict", "score"];
        assert_eq!(merged.exits(1).results(&fields), whole.results(&fields));
        assert_eq!(
            (&merged.json()["clusters"], site.read("merged.csv")),
            (&whole.json()["clusters"], site.read("whole.csv"))
        );
        site.judge(&format!("merge {files} --min-score 75"))
            .exits(0);
        site.judge(&format!("merge {files} --min-score 76"))
            .exits(1);
    }
}

#[test]
fn shards_are_even() {
    let site = class();
    for index in 1..=3 {
        assert_eq!(
            site.grade(&format!("--class class --shard {index}/3"))
                .results(&["problem"])
                .split(", ")
                .count(),
            2
        );
    }
}

#[test]
fn missing_repeated_and_mismatched_shards_are_refused() {
    let site = class();
    run_shards(&site, 3);
    site.judge("merge 1.json 3.json")
        .exits(2)
        .says("missing shard 2/3");
    site.judge("merge 1.json 2.json 3.json 2.json")
        .exits(2)
        .says("repeated");
    site.write("class/a/sum.sh", SUBTRACTS)
        .judge("--class class --shard 2/3 --json 2.json");
    site.judge("merge 1.json 2.json 3.json")
        .exits(2)
        .says("not shards of one job");
    site.write("2.json", "{\"format\": 1, ")
        .judge("merge 1.json 2.json")
        .exits(2)
        .says("2.json is not a report");
    site.judge("--class class --shard 0/3").exits(2);
}
