//! How time and memory grow.

use crate::harness::*;
use std::time::Duration;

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
