//! The chance that a knight is still on the board after k random moves.

use super::numbers::{Numbers, line, smaller_quadruples};
use super::problem::Builtin;
use crate::model::Result;

pub const PROBLEM: Builtin = Builtin {
    name: "knight",
    solve,
    check: None,
    exact: false,
    generate,
    shrink: smaller_quadruples,
};

const MAX_SIDE: usize = 25;
const MAX_MOVES: usize = 100;
/// A smaller chance is printed with an exponent, to spare a long run of zeros.
const SMALLEST_PLAIN_CHANCE: f64 = 1e-9;
const JUMPS: [(isize, isize); 8] = [
    (1, 2),
    (2, 1),
    (2, -1),
    (1, -2),
    (-1, -2),
    (-2, -1),
    (-2, 1),
    (-1, 2),
];

fn solve(input: &[u8]) -> Result<String> {
    let mut numbers = Numbers::new(input);
    let side = numbers.read("n", 1..=MAX_SIDE)?;
    let moves = numbers.read("k", 0..=MAX_MOVES)?;
    let row = numbers.read("row", 0..=side - 1)?;
    let column = numbers.read("col", 0..=side - 1)?;
    numbers.finish()?;
    let chance = chance_of_staying(side, moves, (row, column));
    Ok(if chance > 0.0 && chance < SMALLEST_PLAIN_CHANCE {
        format!("{chance:e}\n")
    } else {
        format!("{chance}\n")
    })
}

/// Returns the squares on the board that a knight can jump to from this one.
fn landings(side: usize, (row, column): (usize, usize)) -> impl Iterator<Item = (usize, usize)> {
    let land = move |&(down, right): &(isize, isize)| {
        Some((
            row.checked_add_signed(down)?,
            column.checked_add_signed(right)?,
        ))
    };
    JUMPS
        .iter()
        .filter_map(land)
        .filter(move |&(row, column)| row < side && column < side)
}

/// Returns the chance that the knight is still on the board after `moves` moves. It sums the chances of
/// staying, because subtracting those of leaving from 1 would round small answers to 0.
fn chance_of_staying(side: usize, moves: usize, start: (usize, usize)) -> f64 {
    let index = |(row, column)| row * side + column;
    let targets: Vec<Vec<usize>> = (0..side * side)
        .map(|square| {
            landings(side, (square / side, square % side))
                .map(index)
                .collect()
        })
        .collect();
    // The chance of being on each square, before and after a move.
    let mut chances = vec![0.0; side * side];
    let mut next = vec![0.0; side * side];
    chances[index(start)] = 1.0;
    for _ in 0..moves {
        next.fill(0.0);
        for (chance, targets) in chances.iter().zip(&targets) {
            for &target in targets {
                next[target] += chance / JUMPS.len() as f64;
            }
        }
        std::mem::swap(&mut chances, &mut next);
    }
    chances.iter().sum()
}

fn generate(random: &mut fastrand::Rng, size: u32) -> String {
    let side = random.usize(1..=(size as usize).min(MAX_SIDE));
    let moves = random.usize(0..=(size as usize).min(MAX_MOVES));
    let row = random.usize(..side);
    let column = random.usize(..side);
    line(&[side, moves, row, column])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Counts the move sequences that stay on the board, by brute force and without using `JUMPS`.
    fn surviving_walks(side: i32, moves: u32, row: i32, column: i32) -> u64 {
        if moves == 0 {
            return 1;
        }
        let squares = (0..side).flat_map(|r| (0..side).map(move |c| (r, c)));
        squares
            .filter(|(r, c)| ((r - row) * (c - column)).abs() == 2)
            .map(|(r, c)| surviving_walks(side, moves - 1, r, c))
            .sum()
    }

    #[test]
    fn agrees_with_brute_force() {
        for (side, moves) in (1..=6).flat_map(|side| (0..=4).map(move |moves| (side, moves))) {
            for (row, column) in (0..side * side).map(|square| (square / side, square % side)) {
                let expected =
                    surviving_walks(side, moves, row, column) as f64 / 8f64.powi(moves as i32);
                assert_eq!(
                    solve(format!("{side} {moves} {row} {column}").as_bytes())
                        .unwrap()
                        .trim()
                        .parse(),
                    Ok(expected)
                );
            }
        }
    }

    #[test]
    fn known_answers_keep_their_precision() {
        for (input, expected) in [
            ("8 30 6 4", 0.00019052566298333648),
            ("25 100 12 12", 0.04742876069380137),
            ("3 100 0 0", 6.223015277861142e-61),
        ] {
            let chance: f64 = solve(input.as_bytes()).unwrap().trim().parse().unwrap();
            assert!((chance / expected - 1.0).abs() < 1e-12, "{input}: {chance}");
        }
    }

    #[test]
    fn bad_input_names_the_value_and_its_range() {
        assert_eq!(
            solve(b"3 2 3 0").unwrap_err().to_string(),
            "row is `3`, but must be an integer from 0 to 2"
        );
        assert_eq!(
            solve(b"3").unwrap_err().to_string(),
            "the input ends before k, an integer from 0 to 100"
        );
        assert_eq!(
            solve(b"3 2 0 0 x").unwrap_err().to_string(),
            "the input should have ended, but goes on with `x`"
        );
    }
}
