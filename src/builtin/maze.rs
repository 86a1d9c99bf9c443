//! The maze problem: a rat jumps right or down to the far corner. Many paths are valid, so it has a checker.

use super::input::MAX_INPUT_BYTES;
use super::numbers::{Numbers, line, lower_than, shown};
use super::problem::Builtin;
use crate::files::first_bytes;
use crate::model::{Blame, Context, MIB, OrBlame, Result, bail};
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
/// The generator keeps to the range of the shipped cases.
const MAX_GENERATED_SIDE: usize = 50;
const MAX_DEAD_END_CHANCE: f64 = 0.7;
/// In a larger maze, the shrinker removes a row only with the column of the same number.
const MAX_SIDE_TO_REMOVE_ANY_PAIR: usize = 8;
/// The largest maze in which the shrinker lowers single cells. A larger one has thousands of such changes.
const MAX_SIDE_TO_LOWER_CELLS: usize = 16;
/// The output that the checker reads for each mark: enough for generous spacing, but not for a flood.
const OUTPUT_BYTES_PER_MARK: u64 = 32;

/// A row and a column, from 0.
type Square = (usize, usize);

/// Every cell of a maze, row by row.
fn cells(side: usize) -> impl Iterator<Item = Square> {
    (0..side * side).map(move |index| (index / side, index % side))
}

/// A cell as messages name it, counting from 1.
fn cell_name((row, column): Square) -> String {
    format!("row {}, column {}", row + 1, column + 1)
}

/// A square grid in which each cell holds the length of the longest jump from it.
#[derive(Clone)]
struct Maze(Vec<Vec<usize>>);

impl Maze {
    fn parse(input: &[u8]) -> Result<Self> {
        let mut numbers = Numbers::new(input);
        let side = numbers.read("N", 1..=MAX_SIDE)?;
        let mut rows = Vec::new();
        for row in 1..=side {
            let read_cell =
                |column| numbers.read(format_args!("row {row}, column {column}"), 0..=usize::MAX);
            rows.push((1..=side).map(read_cell).collect::<Result<_>>()?);
        }
        numbers.finish()?;
        Ok(Self(rows))
    }

    fn text(&self) -> String {
        let mut text = line(&[self.0.len()]);
        for row in &self.0 {
            text += &line(row);
        }
        text
    }

    /// For each cell, whether the exit can be reached from it.
    fn cells_that_lead_out(&self) -> Vec<Vec<bool>> {
        let last = self.0.len() - 1;
        let mut leads_out = vec![vec![false; last + 1]; last + 1];
        // Only the nearest cell that leads out matters, so a cell is O(1) however far it jumps.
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
                    nearest_right = Some(column);
                    nearest_below[column] = Some(row);
                }
            }
        }
        leads_out
    }

    /// Returns a path to the exit, if there is one. Each step is the shortest jump from which the exit can
    /// still be reached, preferring right to down.
    fn path(&self) -> Option<Vec<Square>> {
        let last = self.0.len() - 1;
        let leads_out = self.cells_that_lead_out();
        if !leads_out[0][0] {
            return None;
        }
        let next = |&(row, column): &Square| {
            let reach = self.0[row][column].min(last);
            (1..=reach)
                .flat_map(|length| [(row, column + length), (row + length, column)])
                .find(|&(row, column)| row <= last && column <= last && leads_out[row][column])
        };
        Some(std::iter::successors(Some((0, 0)), next).collect())
    }

    /// Follows the path in a matrix of marks. The error is the first thing wrong with it.
    fn follow(&self, output: &[u8]) -> std::result::Result<(), String> {
        let side = self.0.len();
        let mut marks = words(output);
        let mut last_marked: Option<Square> = None;
        for cell in cells(side) {
            let Some(mark) = marks.next() else {
                return Err(format!(
                    "the output ends before {}: expected {side} rows of {side} marks",
                    cell_name(cell)
                ));
            };
            match (mark, last_marked) {
                (b"0", None) => return Err("the start, at row 1, column 1, is not marked".into()),
                (b"0", Some(_)) => continue,
                (b"1", None) => {}
                (b"1", Some(from)) => self.check_jump(from, cell)?,
                _ => {
                    return Err(format!(
                        "expected 0 or 1 for {}, got `{}`",
                        cell_name(cell),
                        shown(mark)
                    ));
                }
            }
            last_marked = Some(cell);
        }
        if let Some(extra) = marks.next() {
            return Err(format!(
                "expected the output to end after {side} rows, got `{}`",
                shown(extra)
            ));
        }
        if let Some(end) = last_marked
            && end != (side - 1, side - 1)
        {
            return Err(format!(
                "the path stops at {}, short of the exit",
                cell_name(end)
            ));
        }
        Ok(())
    }

    /// Checks that the jump is legal. `to` must come after `from` in reading order.
    fn check_jump(&self, from: Square, to: Square) -> std::result::Result<(), String> {
        if from.0 != to.0 && from.1 != to.1 {
            return Err(format!(
                "{} is marked, but is neither right of nor below {}",
                cell_name(to),
                cell_name(from)
            ));
        }
        let length = (to.0 - from.0) + (to.1 - from.1);
        let reach = self.0[from.0][from.1];
        if length > reach {
            return Err(format!(
                "the jump from {} to {} has length {length}, but that cell holds {reach}",
                cell_name(from),
                cell_name(to)
            ));
        }
        Ok(())
    }
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
}

/// Whether the text is `No path exists`, or `No path exist`: the statement is known in both spellings.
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
    for (row, column) in path {
        // A mark and the space after it take two bytes.
        let offset = 2 * (row * side + column);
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
                "the answer file does not say `No path exists`, but there is none: \
                 correct the file"
            )
        }
        _ => {}
    }
    let room = (OUTPUT_BYTES_PER_MARK * maze.0.len().pow(2) as u64 + MIB).min(MAX_INPUT_BYTES);
    let output =
        first_bytes(output, room + 1).or_blame(Blame::Machine, "cannot read the output")?;
    if output.len() as u64 > room {
        return Ok(Err("the output is far too long for this maze".into()));
    }
    Ok(match (says_no_path(&output), has_path) {
        (true, true) => Err("the output says that no path exists, but there is one".into()),
        (true, false) => Ok(()),
        (false, true) => maze.follow(&output),
        (false, false) => maze
            .follow(&output)
            .map_err(|fault| format!("expected `No path exists`; as a path: {fault}")),
    })
}

fn generate(random: &mut fastrand::Rng, size: u32) -> String {
    let side = random.usize(1..=(size as usize).min(MAX_GENERATED_SIDE));
    let longest = random.usize(1..=side);
    let dead_end_chance = random.f64() * MAX_DEAD_END_CHANCE;
    let mut cell = || {
        if random.f64() < dead_end_chance {
            0
        } else {
            random.usize(1..=longest)
        }
    };
    let rows = (0..side).map(|_| (0..side).map(|_| cell()).collect());
    Maze(rows.collect()).text()
}

fn shrink(input: &[u8]) -> Vec<String> {
    let Ok(maze) = Maze::parse(input) else {
        return Vec::new();
    };
    let side = maze.0.len();
    let mut smaller = Vec::new();
    for (row, column) in cells(side) {
        if side > 1 && (side <= MAX_SIDE_TO_REMOVE_ANY_PAIR || row == column) {
            let mut rest = maze.clone();
            rest.0.remove(row);
            for other_row in &mut rest.0 {
                other_row.remove(column);
            }
            smaller.push(rest.text());
        }
    }
    if side <= MAX_SIDE_TO_LOWER_CELLS {
        for (row, column) in cells(side) {
            for value in lower_than(maze.0[row][column]) {
                let mut lowered = maze.clone();
                lowered.0[row][column] = value;
                smaller.push(lowered.text());
            }
        }
    }
    smaller
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every path, in the order in which backtracking finds them.
    fn all_paths(maze: &Maze, path: Vec<Square>) -> Vec<Vec<Square>> {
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
                let cells: Vec<Square> = (0..side * side)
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
