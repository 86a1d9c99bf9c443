//! Chooses which of an author's other sources to compile with a program. It starts with the program's own.
//! If that fails, it adds the spare ones, and then leaves out any that the compiler rejects, so that a
//! broken scrap beside a right solution costs nothing.

use super::compiler::CompileFailure;
use super::workspace::Library;
use crate::model::names::file_name_of;
use crate::model::{Rejection, Result, text};

/// The most choices of sources that are tried. Each is a whole compile.
const MAX_ROUNDS: usize = 8;
/// The most spare sources that are added to a program.
const MAX_BORROWED: usize = 200;
const LINES_ON_LEFT_OUT: usize = 12;

/// Compiles the program with these further sources, and returns the failure if there is one.
pub type Compile<'c> = &'c mut dyn FnMut(&[&str]) -> Result<Option<CompileFailure>>;

pub fn own_sources(libraries: &[Library]) -> Vec<&str> {
    libraries
        .iter()
        .filter(|library| library.is_own)
        .map(|library| library.name.as_str())
        .collect()
}

/// Tries choices of the libraries until one compiles. Returns the rejection if none does.
pub fn compile_with_libraries(
    libraries: &[Library],
    compile: Compile,
) -> Result<Option<Rejection>> {
    let mut chosen = own_sources(libraries);
    let borrowed = libraries
        .iter()
        .filter(|library| !library.is_own)
        .take(MAX_BORROWED);
    let mut borrowed: Vec<&str> = borrowed.map(|library| library.name.as_str()).collect();
    let mut left_out = String::new();
    for round in 1.. {
        let Some(CompileFailure {
            mut rejection,
            output,
            hit_a_limit,
        }) = compile(&chosen)?
        else {
            break;
        };
        let blamed = blamed_in(&output, &chosen);
        let is_needed = |name: &&str| {
            libraries
                .iter()
                .any(|library| library.is_needed && library.name == *name)
        };
        let got_to_linking =
            output.contains("multiple definition") || output.contains("undefined reference");
        if !got_to_linking && blamed.iter().any(is_needed) {
            return Ok(Some(rejection));
        }
        if !borrowed.is_empty() && !hit_a_limit {
            chosen.append(&mut borrowed);
            continue;
        }
        if blamed.is_empty() || hit_a_limit || round == MAX_ROUNDS {
            rejection.message += &left_out;
            return Ok(Some(rejection));
        }
        if left_out.is_empty() {
            left_out = explain_left_out(&blamed, &output);
        }
        chosen.retain(|name| !blamed.contains(name));
    }
    Ok(None)
}

/// A note that names the sources that were left out, and quotes their errors. The program may have needed
/// one of them.
fn explain_left_out(blamed: &[&str], output: &str) -> String {
    let start = output
        .lines()
        .position(|line| blamed.iter().any(|name| line.contains(file_name_of(name))));
    let lines: Vec<&str> = output.lines().skip(start.unwrap_or(0)).collect();
    let excerpt = text::head(lines.join("\n").as_bytes(), LINES_ON_LEFT_OUT);
    format!(
        "\nThat is without {}, which did not compile with it:\n{excerpt}",
        text::some_of(blamed, 3)
    )
}

/// The libraries at which the compiler's or the linker's errors point.
fn blamed_in<'a>(output: &str, libraries: &[&'a str]) -> Vec<&'a str> {
    let mut blamed = Vec::new();
    let mut includers = Vec::new();
    for line in output.lines() {
        let line = line
            .split_once("ld: ")
            .map_or(line, |(_, from_linker)| from_linker);
        let through_header = line
            .trim_start()
            .trim_start_matches("In file included ")
            .strip_prefix("from ");
        let Some((file, complaint)) = through_header.unwrap_or(line).split_once(':') else {
            continue;
        };
        let file = file.trim_start_matches("./");
        let exact = libraries.iter().find(|name| **name == file);
        if through_header.is_some() {
            includers.extend(exact);
        } else if complaint.contains("multiple definition")
            || complaint.contains("undefined reference")
        {
            // The linker gives no folder. Of files with one name, the farthest is taken to be at fault.
            blamed.extend(
                libraries
                    .iter()
                    .rfind(|name| file_name_of(name) == file_name_of(file)),
            );
        } else if !complaint.contains("warning:")
            && !complaint.contains("note:")
            && !complaint.trim_start().starts_with("In ")
        {
            blamed.extend(exact);
        }
    }
    if blamed.is_empty() {
        blamed = includers;
    }
    blamed.sort_unstable();
    blamed.dedup();
    blamed
}
