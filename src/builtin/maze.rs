//! A rat that jumps right or down to the far corner. Many paths are right, so it has a checker.

use super::numbers::{Numbers, line, lower_than, shown};
use super::{Builtin, MAX_INPUT_BYTES};
use crate::files::first_bytes;
use crate::model::{Blame, Context, OrBlame, Result, bail};
use std::io::Read;

pub const PROBLEM: Builtin = Builtin {
    name: "maze",
    solve,
    check: Some(check),
    exact: false,
    generate,
    shrink,
};

const MAX_SIDE: usize = 2000;
const SHIPPED_RANGE: usize = 50;

/// A row and a column, from 0.
type Cell = (usize, usize);

#[derive(Clone)]
struct Maze(Vec<Vec<usize>>);

impl Maze {
    fn parse(input: &[u8]) -> Result<Self> {
        let mut numbers = Numbers::new(input);
        let side = numbers.read("N", 1..=MAX_SIDE)?;
        let row = |row| {
            (1..=side)
                .map(|column| {
                    numbers.read(format_args!("row {row}, column {column}"), 0..=usize::MAX)
                })
                .collect()
        };
        let rows = (1..=side).map(row).collect::<Result<_>>()?;
        numbers.finish().map(|()| Self(rows))
    }

    fn text(&self) -> String {
        self.0
            .iter()
            .fold(line(&[self.0.len()]), |text, row| text + &line(row))
    }

    /// The shortest jump first, and right before down.
    fn path(&self) -> Option<Vec<Cell>> {
        let last = self.0.len() - 1;
        let mut leads_out = vec![vec![false; last + 1]; last + 1];
        // Only the nearest cell that leads out matters, which makes a cell O(1) however far it jumps.
        let mut nearest_below: Vec<Option<usize>> = vec![None; last + 1];
        for row in (0..=last).rev() {
            let mut nearest_right: Option<usize> = None;
            for column in (0..=last).rev() {
                let reach = self.0[row][column];
                if (row, column) == (last, last)
                    || nearest_right.is_some_and(|to| to - column <= reach)
                    || nearest_below[column].is_some_and(|to| to - row <= reach)
                {
                    leads_out[row][column] = true;
                    (nearest_right, nearest_below[column]) = (Some(column), Some(row));
                }
            }
        }
        let next = |&(row, column): &Cell| {
            let jumps = (1..=self.0[row][column].min(last))
                .flat_map(|length| [(row, column + length), (row + length, column)]);
            jumps
                .into_iter()
                .find(|&(row, column)| row <= last && column <= last && leads_out[row][column])
        };
        leads_out[0][0].then(|| std::iter::successors(Some((0, 0)), next).collect())
    }

    /// The first thing wrong with a matrix of marks.
    fn follow(&self, output: &[u8]) -> std::result::Result<(), String> {
        let side = self.0.len();
        let name = |(row, column): Cell| format!("row {}, column {}", row + 1, column + 1);
        let mut marks = words(output);
        let mut at: Option<Cell> = None;
        for cell in (0..side * side).map(|index| (index / side, index % side)) {
            match (marks.next(), at) {
                (None, _) => {
                    return Err(format!(
                        "the output ends before {}: expected {side} rows of {side} marks",
                        name(cell)
                    ));
                }
                (Some(b"0"), None) => {
                    return Err("the start, at row 1, column 1, is not marked".into());
                }
                (Some(b"0"), _) => continue,
                (Some(b"1"), None) => {}
                (Some(b"1"), Some(from)) if from.0 != cell.0 && from.1 != cell.1 => {
                    return Err(format!(
                        "{} is marked, but is neither right of nor below {}",
                        name(cell),
                        name(from)
                    ));
                }
                (Some(b"1"), Some(from)) => {
                    let (length, reach) =
                        (cell.0 - from.0 + cell.1 - from.1, self.0[from.0][from.1]);
                    if length > reach {
                        return Err(format!(
                            "the jump from {} to {} has length {length}, but that cell holds {reach}",
                            name(from),
                            name(cell)
                        ));
                    }
                }
                (Some(other), _) => {
                    return Err(format!(
                        "expected 0 or 1 for {}, got `{}`",
                        name(cell),
                        shown(other)
                    ));
                }
            }
            at = Some(cell);
        }
        match (marks.next(), at) {
            (Some(extra), _) => Err(format!(
                "expected the output to end after {side} rows, got `{}`",
                shown(extra)
            )),
            (None, Some(end)) if end != (side - 1, side - 1) => Err(format!(
                "the path stops at {}, short of the exit",
                name(end)
            )),
            _ => Ok(()),
        }
    }
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
}

/// The statement is known in two spellings.
fn says_no_path(text: &[u8]) -> bool {
    matches!(
        words(text).take(4).collect::<Vec<_>>()[..],
        [
            b"No",
            b"path",
            b"exists" | b"exists." | b"exist" | b"exist."
        ]
    )
}

fn solve(input: &[u8]) -> Result<String> {
    let maze = Maze::parse(input)?;
    let Some(path) = maze.path() else {
        return Ok("No path exists\n".into());
    };
    let side = maze.0.len();
    let mut text = ("0 ".repeat(side - 1) + "0\n").repeat(side);
    for offset in path
        .into_iter()
        .map(|(row, column)| 2 * (row * side + column))
    {
        text.replace_range(offset..=offset, "1");
    }
    Ok(text)
}

fn check(
    input: &[u8],
    answer: &[u8],
    output: &mut dyn Read,
) -> Result<std::result::Result<(), String>> {
    let maze = Maze::parse(input).context("the input file is not a maze")?;
    let has_path = maze.path().is_some();
    match (says_no_path(answer), has_path) {
        (true, true) => {
            bail!(
                Course,
                "the answer file says that no path exists, but there is one: correct the file"
            )
        }
        (false, false) => {
            bail!(
                Course,
                "the answer file does not say `No path exists`, but there is none: correct the file"
            )
        }
        _ => {}
    }
    // Room for a generous layout of every mark, without holding whatever a program floods us with.
    let room = (32 * maze.0.len().pow(2) as u64 + (1 << 20)).min(MAX_INPUT_BYTES);
    let output =
        first_bytes(output, room + 1).or_blame(Blame::Machine, "cannot read the output")?;
    Ok(match (says_no_path(&output), has_path) {
        _ if output.len() as u64 > room => Err("the output is far too long for this maze".into()),
        (true, true) => Err("the output says that no path exists, but there is one".into()),
        (true, false) => Ok(()),
        (false, true) => maze.follow(&output),
        (false, false) => maze
            .follow(&output)
            .map_err(|fault| format!("expected `No path exists`; as a path: {fault}")),
    })
}

fn generate(random: &mut fastrand::Rng, size: u32) -> String {
    let side = random.usize(1..=(size as usize).min(SHIPPED_RANGE));
    let (longest, dead_ends) = (random.usize(1..=side), random.f64() * 0.7);
    let mut cell = || {
        if random.f64() < dead_ends {
            0
        } else {
            random.usize(1..=longest)
        }
    };
    Maze(
        (0..side)
            .map(|_| (0..side).map(|_| cell()).collect())
            .collect(),
    )
    .text()
}

fn shrink(input: &[u8]) -> Vec<String> {
    let Ok(maze) = Maze::parse(input) else {
        return Vec::new();
    };
    let side = maze.0.len();
    let mut smaller = Vec::new();
    // Any row and column of a small maze; of a large one, only those that cross on the diagonal.
    let crossings = (0..side * side)
        .map(|index| (index / side, index % side))
        .filter(|(row, column)| side > 1 && (side <= 8 || row == column));
    for (row, column) in crossings {
        let mut rest = maze.clone();
        rest.0.remove(row);
        rest.0.iter_mut().for_each(|cells| _ = cells.remove(column));
        smaller.push(rest.text());
    }
    // A large maze would have thousands of single changes.
    for (row, column) in (0..side * side)
        .map(|index| (index / side, index % side))
        .filter(|_| side <= 16)
    {
        for value in lower_than(maze.0[row][column]) {
            let mut lowered = maze.clone();
            lowered.0[row][column] = value;
            smaller.push(lowered.text());
        }
    }
    smaller
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every path, in the order in which backtracking finds them.
    fn all_paths(maze: &Maze, path: Vec<Cell>) -> Vec<Vec<Cell>> {
        let (side, (row, column)) = (maze.0.len(), path[path.len() - 1]);
        if (row, column) == (side - 1, side - 1) {
            return vec![path];
        }
        let jumps = (1..=maze.0[row][column])
            .flat_map(|length| [(row, column + length), (row + length, column)]);
        jumps
            .filter(|cell| cell.0 < side && cell.1 < side)
            .flat_map(|cell| all_paths(maze, [path.clone(), vec![cell]].concat()))
            .collect()
    }

    fn verdict(input: &str, answer: &str, output: &str) -> Result<std::result::Result<(), String>> {
        check(input.as_bytes(), answer.as_bytes(), &mut output.as_bytes())
    }

    #[test]
    fn the_solver_finds_the_path_that_backtracking_finds_first() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..1500 {
            let maze = Maze::parse(generate(&mut random, 5).as_bytes()).unwrap();
            assert_eq!(
                maze.path(),
                all_paths(&maze, vec![(0, 0)]).into_iter().next(),
                "{}",
                maze.text()
            );
        }
    }

    #[test]
    fn the_checker_accepts_every_path_and_nothing_else() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..40 {
            let input = generate(&mut random, 3);
            let (maze, answer) = (
                Maze::parse(input.as_bytes()).unwrap(),
                solve(input.as_bytes()).unwrap(),
            );
            let (side, paths) = (maze.0.len(), all_paths(&maze, vec![(0, 0)]));
            for bits in 0..1usize << (side * side) {
                let marks: Vec<usize> = (0..side * side).map(|index| bits >> index & 1).collect();
                let cells: Vec<Cell> = (0..side * side)
                    .filter(|&index| marks[index] == 1)
                    .map(|index| (index / side, index % side))
                    .collect();
                assert_eq!(
                    verdict(&input, &answer, &line(&marks)).unwrap().is_ok(),
                    paths.contains(&cells),
                    "{input}{marks:?}"
                );
            }
        }
    }

    #[test]
    fn both_spellings_of_no_path_count() {
        for output in [
            "No path exists",
            "No path exists.\n",
            "No path exist.",
            "No  path exist\n",
        ] {
            assert_eq!(verdict("2 0 1 1 1", "No path exists", output), Ok(Ok(())));
        }
        assert!(
            verdict("2 0 1 1 1", "No path exists", "1769174131")
                .unwrap()
                .is_err()
        );
    }

    #[test]
    fn a_wrong_answer_file_is_not_the_students_fault() {
        assert!(verdict("2 1 1 1 1", "No path exists", "1 1 0 1").is_err());
        assert!(verdict("2 0 1 1 1", "1 1 0 1", "No path exists").is_err());
    }

    #[test]
    fn the_message_names_the_first_illegal_jump() {
        let fault = verdict("3 1 1 2 1 1 1 1 1 1", "1", "1 0 1 0 0 0 0 0 1")
            .unwrap()
            .unwrap_err();
        assert_eq!(
            fault,
            "the jump from row 1, column 1 to row 1, column 3 has length 2, but that cell holds 1"
        );
    }
}
