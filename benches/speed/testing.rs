//! A class that is graded by unit tests.

use crate::harness::*;

const AUTHORS: usize = 30;
const TESTS: usize = 20;

pub fn class_under_pytest(bench: &Bench) {
    let test = |number| {
        format!(
            "def test_{number}():\n    assert add({number}, 1) == {}\n",
            number + 1
        )
    };
    let tests = format!(
        "from calc import add\n{}",
        (0..TESTS).map(test).collect::<String>()
    );
    let solution = |author| format!("def add(a, b):\n    return a + b  # {author}\n");
    bench.write(
        "judge.toml",
        "[problems.calc]\ntests = 'cases/calc/test_calc.py'\nsolver = 'calc.py'\n",
    );
    bench.write("cases/calc/test_calc.py", &tests);
    bench.write("calc.py", solution(AUTHORS));
    for author in 0..AUTHORS {
        bench.write(&format!("class/s{author}/calc.py"), solution(author));
        bench.write(&format!("bare/{author}/calc.py"), solution(author));
        bench.write(&format!("bare/{author}/test_calc.py"), &tests);
    }
    let python = bench.real_python();
    let bare = |author| {
        bench.run(&format!(
            "{python} -B -m pytest -q -p no:cacheprovider bare/{author}"
        ))
    };
    let judge = || bench.run(&format!("judge cases/ --class class -j {JOBS} --no-cache"));
    let [floor, judge] = medians(3, [&|| on_threads(JOBS, AUTHORS, bare), &judge]);
    print_floor("30 authors x 20 tests, one bare pytest run each", floor);
    print_ratio(
        "judge, sandbox on, solver's runs included",
        judge,
        floor,
        0.5,
    );
}
