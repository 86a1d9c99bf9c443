//! The trip to a course site's gradebook, apart from the grading.

use crate::harness::*;

const STUDENTS: usize = 5000;

pub fn large_roster(bench: &Bench) {
    bench.write_sums("cases/sum", 1);
    let mut roster =
        String::from("Student,ID,SIS Login ID,Section,Lab (9)\n    Points Possible,,,,10\n");
    let mut adjustments = String::from("author,points,reason\n");
    for id in 10_000..10_000 + STUDENTS {
        bench.write(&format!("class/lial_{id}_9{id}_sum.c"), ADDS);
        roster += &format!("\"Li, Al\",{id},login{id},A,5\n");
        adjustments += &format!("{id},-1,Style\n");
    }
    bench.write("export.csv", roster);
    bench.write("adjust.csv", adjustments);
    bench.run("judge cases/ --class class --json report.json");
    let trip = "judge merge report.json --roster export.csv --adjust adjust.csv --upload up.csv --feedback-zip back.zip";
    let [seconds] = medians(5, [&|| bench.run(trip)]);
    print_amount(
        "5,000 students: roster, adjustments, upload, zip",
        seconds,
        "s",
        "1",
        seconds < 1.0,
    );
}
