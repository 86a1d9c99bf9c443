//! How time and memory grow.

use crate::harness::*;
use std::time::Duration;

const SHELL: &str = "[languages.shell]\nextensions = [\"sh\"]\nrun = \"sh {main}\"\n";
const SHELL_ADDS: &str = "read a b; echo $((a + b))\n";

pub fn ten_times_the_cases(bench: &Bench) {
    bench.write_sums("few", 1000);
    bench.write_sums("many", 10_000);
    bench.write("sum.c", ADDS);
    let judge = |folder: &str| bench.run(&format!("judge {folder}/ -s sum.c -j {JOBS} --no-cache"));
    let [few, many] = medians(3, [&|| judge("few"), &|| judge("many")]);
    print_floor("1,000 cases", few);
    print_ratio("10,000 cases", many, few, 11.0);
}

/// Half of the authors fail every case, as failures take the most room.
pub fn vast_class(bench: &Bench) {
    bench.write_sums("sum", 1000);
    for author in 0..500 {
        bench.write(
            &format!("class/{author}/sum.c"),
            ADDS.replace("a + b", &format!("a + b + {author} % 2 * {author}")),
        );
    }
    let line = format!(
        "judge sum/ --class class -j {JOBS} --min-score 0 --json r.json --html r.html --junit r.xml --csv r.csv"
    );
    let peak = bench.peak_mebibytes(&line, Duration::from_millis(20));
    print_amount(
        "500 authors x 1,000 cases, with four reports",
        peak,
        "MiB",
        "500",
        peak < 500.0,
    );
}

/// One author's folder, with everything cached, so that only the judge's own work is timed.
pub fn four_times_the_problems(bench: &Bench) {
    bench.write("judge.toml", SHELL);
    let judge = |count: usize| bench.run(&format!("judge cases{count}/ -s ada{count} -j {JOBS}"));
    for count in [100, 400] {
        for problem in 0..count {
            bench.write_sums(&format!("cases{count}/p{problem}"), 2);
            bench.write(
                &format!("ada{count}/p{problem}.sh"),
                format!("# {problem}\n{SHELL_ADDS}"),
            );
        }
        judge(count);
    }
    let [few, many] = medians(9, [&|| judge(100), &|| judge(400)]);
    print_floor("one author, 100 problems, all cached", few);
    print_ratio("400 problems", many, few, 4.5);
}

/// Every author hands in the one program that has many stored results on another problem.
pub fn crowded_cache(bench: &Bench) {
    bench.write_sums("cases/small", 2);
    bench.write_sums("cases/vast", 10_000);
    bench.write("sum.c", ADDS);
    for author in 0..1000 {
        bench.write(&format!("class/{author}/sum.c"), ADDS);
    }
    let judge = |cache: &str, line: &str| {
        let status = bench
            .command(line)
            .env("JUDGE_CACHE_DIR", bench.path(cache))
            .status();
        assert!(status.unwrap().success(), "`{line}` failed");
    };
    judge("crowded", "judge -p vast -s sum.c");
    let class = |cache: &str| judge(cache, &format!("judge cases/small --class class -j {JOBS}"));
    class("crowded");
    class("empty");
    let [empty, crowded] = medians(9, [&|| class("empty"), &|| class("crowded")]);
    print_floor("1,000 authors with one program, all cached", empty);
    print_ratio(
        "beside 10,000 results on another problem",
        crowded,
        empty,
        1.2,
    );
}
