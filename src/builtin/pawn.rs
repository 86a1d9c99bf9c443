//! The number of paths that a pawn can take past a horse.

use super::numbers::{Numbers, line, smaller_quadruples};
use super::problem::Builtin;
use crate::model::Result;
use num_bigint::BigUint;

pub const PROBLEM: Builtin = Builtin {
    name: "pawn",
    solve,
    check: None,
    exact: true,
    generate,
    shrink: smaller_quadruples,
};

const MAX_COORDINATE: usize = 1000;
/// The largest coordinate that the generator uses. Up to here, the answer fits in 64 bits.
const CONTEST_RANGE: usize = 20;

fn solve(input: &[u8]) -> Result<String> {
    let mut numbers = Numbers::new(input);
    let mut read = |name| numbers.read(name, 0..=MAX_COORDINATE);
    let goal = (read("n")?, read("m")?);
    let horse = (read("x")?, read("y")?);
    numbers.finish()?;
    Ok(format!("{}\n", count_paths(goal, horse)))
}

/// The horse guards its own square, and those a knight's move away.
fn is_guarded(square: (usize, usize), horse: (usize, usize)) -> bool {
    let distance = (square.0.abs_diff(horse.0), square.1.abs_diff(horse.1));
    matches!(distance, (0, 0) | (1, 2) | (2, 1))
}

fn count_paths(goal: (usize, usize), horse: (usize, usize)) -> BigUint {
    // One row is enough: until a column is updated, it holds the count for the square above.
    let mut paths = vec![BigUint::ZERO; goal.1 + 1];
    paths[0] = 1u8.into();
    for row in 0..=goal.0 {
        for column in 0..=goal.1 {
            let (left, rest) = paths.split_at_mut(column);
            if is_guarded((row, column), horse) {
                rest[0] = BigUint::ZERO;
            } else if let Some(from_left) = left.last() {
                rest[0] += from_left;
            }
        }
    }
    paths.swap_remove(goal.1)
}

fn generate(random: &mut fastrand::Rng, size: u32) -> String {
    let most = (size as usize).min(CONTEST_RANGE);
    // Favour large boards at times: only their counts exceed 32 bits, and a uniform draw seldom gives one.
    let least = if random.u8(..4) == 0 { most * 3 / 4 } else { 0 };
    line(&[
        random.usize(least..=most),
        random.usize(least..=most),
        random.usize(..=most),
        random.usize(..=most),
    ])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn walk(at: (i32, i32), goal: (i32, i32), horse: (i32, i32)) -> u64 {
        match (at.0 - horse.0).pow(2) + (at.1 - horse.1).pow(2) {
            0 | 5 => 0,
            _ if at.0 > goal.0 || at.1 > goal.1 => 0,
            _ if at == goal => 1,
            _ => walk((at.0 + 1, at.1), goal, horse) + walk((at.0, at.1 + 1), goal, horse),
        }
    }

    #[test]
    fn agrees_with_brute_force() {
        for code in 0..7i32.pow(4) {
            let [n, m, x, y] = [1, 7, 49, 343].map(|unit| code / unit % 7);
            assert_eq!(
                solve(format!("{n} {m} {x} {y}").as_bytes()).unwrap(),
                format!("{}\n", walk((0, 0), (n, m), (x, y)))
            );
        }
    }

    #[test]
    fn is_exact_beyond_64_bits() {
        assert_eq!(solve(b"20 20 4 0").unwrap(), "56477364570\n");
        assert_eq!(solve(b"40 40 0 40").unwrap(), "107507208733336176400701\n");
        assert_eq!(
            solve(b"1 -1 0 0").unwrap_err().to_string(),
            "m is `-1`, but must be an integer from 0 to 1000"
        );
    }
}
