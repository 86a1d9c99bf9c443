//! The example of a first-year course, which uses every setting for assignments.

use crate::support::*;

#[test]
fn right_work_passes_and_wrong_work_is_told_why() {
    if lacks(&["python3", "gcc", "make"]) {
        return;
    }
    let site = Site::new();
    let run = site
        .copy("examples/first-year", ".")
        .grade("--class class --time-limit 10");
    run.gives("AC, AC, AC, AC, AC, AC, AC, CE, RE, WA, WA, CE, RE, WA");
    for explanation in [
        "age.c:4",
        "NameError at average.ipynb, cell 3:2",
        "does not match `You rolled [1-6]",
        "What is your name? Ada",
        "longest.py:3: `max(` is not allowed",
        "memory leak at reverse/numbers.c:6",
        "no-arguments \"No arguments\"",
        "Check the number of arguments",
    ] {
        run.says(explanation);
    }
    assert!(run.results(&["score"]).ends_with("75.0"));
}
