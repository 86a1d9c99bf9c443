//! Comparing 50 MB, beside `cmp`.

use crate::harness::*;
use std::time::Duration;

const NUMBERS: usize = 5_000_000;

pub fn large_outputs(bench: &Bench) {
    let text = |show: &dyn Fn(usize, u32) -> String| {
        let mut random = fastrand::Rng::with_seed(1);
        (0..NUMBERS)
            .map(|index| show(index, random.u32(100_000_000..1_000_000_000)))
            .collect::<String>()
    };
    let gap = |index: usize, within: &'static str, end: &'static str| {
        if index % 10 == 9 { end } else { within }
    };
    let integers = text(&|index, value| format!("{value}{}", gap(index, " ", "\n")));
    bench.write("integers/1.out", &integers);
    bench.write("equal", &integers);
    bench.write(
        "line-ends",
        text(&|index, value| format!("{value}{}", gap(index, " ", " \r\n"))),
    );
    bench.write(
        "gaps",
        text(&|index, value| format!("{value}{}", gap(index, "  ", " \r\n"))),
    );
    bench.write(
        "floats/1.out",
        text(&|_, value| format!("{:.7}\n", f64::from(value) / 1e8)),
    );
    bench.write(
        "close",
        text(&|_, value| format!("{:.8}\n", f64::from(value) / 1e8 + 3e-7)),
    );
    ["integers/1.in", "floats/1.in"]
        .iter()
        .for_each(|input| bench.write(input, ""));

    let rows = [
        ("equal", "integers", "equal", "", "", 1.5),
        (
            "white space differing on each line",
            "integers",
            "line-ends",
            "",
            "-N",
            4.0,
        ),
        (
            "white space differing after each number",
            "integers",
            "gaps",
            "",
            "-N",
            4.0,
        ),
        (
            "5 million floats, all differing within 1e-6",
            "floats",
            "close",
            "--tolerance 1e-6",
            "-e 1e-6",
            10.0,
        ),
    ];
    for (name, folder, output, flags, oj_flags, most) in rows {
        let line = format!("judge compare {folder}/1.out {output} {flags}");
        let [floor, judge] = medians(
            21,
            [&|| bench.run("cmp integers/1.out equal"), &|| {
                bench.run(&line)
            }],
        );
        print_floor("cmp on 50 MB", floor);
        print_ratio(name, judge, floor, most);
        let peak = bench.peak_mebibytes(&line, Duration::from_micros(200));
        print_amount("its memory", peak, "MiB", "32", peak < 32.0);
        bench.beside_oj(&format!("-c 'cat {output}' -d {folder} {oj_flags}"), floor);
    }
}
