//! Finding and shrinking failing inputs.

use crate::support::*;

fn shipped_course() -> Site {
    let site = Site::new();
    site.copy("cases", "cases").copy("judge.toml", "judge.toml");
    site
}

/// Plants a bug in an example submission, and returns the numbers of the input that is found.
fn found_after(problem: &str, example: &str, right: &str, wrong: &str) -> Vec<u32> {
    let (site, file) = (shipped_course(), example.rsplit('/').next().unwrap());
    let source =
        std::fs::read_to_string(shipped(&format!("examples/submissions/{example}"))).unwrap();
    assert!(source.contains(right));
    site.write(
        file,
        source
            .replace("'No path exists'", "\"No path exists\"")
            .replace(right, wrong),
    );
    site.judge(&format!(
        "stress {problem} -s {file} --seed 1 --count 2000 --save found"
    ))
    .exits(1)
    .says("--seed 1");
    assert!(
        site.grade(&format!("-s {file}"))
            .cases(&["name", "verdict"])
            .contains("found WA")
    );
    site.read(&format!("cases/{problem}/found.in"))
        .split_whitespace()
        .map(|number| number.parse().unwrap())
        .collect()
}

#[test]
fn planted_mistakes_shrink_to_tiny_inputs() {
    if lacks(&["gcc", "g++"]) {
        return;
    }
    let controlled_start = found_after(
        "pawn",
        "ben/pawn.c",
        "= distance == 0 ||",
        "= row + col == 0 ? 1 : distance == 0 ||",
    );
    assert!(
        controlled_start.iter().sum::<u32>() <= 3,
        "{controlled_start:?}"
    );
    assert_eq!(
        found_after("knight", "ada/knight.cpp", "c + dc < n)", "c + dc < n - 1)"),
        [3, 1, 0, 0]
    );
    let only_longest_jumps = found_after(
        "maze",
        "ben/maze.cpp",
        "int jump = 1;",
        "int jump = grid[row][col];",
    );
    assert!(
        only_longest_jumps[0] == 2 && only_longest_jumps[1..].iter().sum::<u32>() == 3,
        "{only_longest_jumps:?}"
    );
}

fn with_generator() -> Site {
    let site = Site::with_sum();
    site.config("[problems.sum]\nsolver = \"right.sh\"\ngenerator = \"gen.sh\"")
        .write("gen.sh", "echo $(($1 % $2)) $(($1 / 1000 % $2))");
    site
}

#[test]
fn a_seed_gives_the_same_input_at_any_number_of_jobs() {
    let site = with_generator();
    site.write("late.sh", "read a b; echo $((a + b + (a > 20)))");
    let found = |jobs| {
        site.judge(&format!(
            "stress sum -s late.sh --seed 7 --count 2000 -j {jobs}"
        ))
        .exits(1)
        .stdout
        .clone()
    };
    assert_eq!(found(1), found(6));
}

#[test]
fn a_right_program_uses_up_the_budget() {
    with_generator()
        .judge("stress sum -s right.sh --count 40")
        .exits(0)
        .says("No failure in 40 inputs");
}

#[test]
fn the_teachers_faults_are_not_findings() {
    let site = with_generator();
    site.write("right.sh", "exit 1")
        .judge("stress sum -s wrong.sh")
        .exits(2)
        .says("the reference solver gets RE");
    site.write("gen.sh", "exit 1")
        .judge("stress sum -s wrong.sh")
        .exits(2)
        .says("the generator exited");
    site.config("[problems.sum]\nsolver = \"right.sh\"")
        .judge("stress sum -s wrong.sh")
        .exits(2)
        .says("has no generator");
    site.judge("stress sum -s wrong.sh --save 1")
        .exits(2)
        .says("already has a case");
}
