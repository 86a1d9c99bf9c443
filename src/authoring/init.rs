//! Starts a course from the files in `starter/`.

use crate::builtin;
use crate::files::write_new;
use crate::model::{Result, bail};
use std::path::{Path, PathBuf};

/// The starter course's problem. It is built in, so that the course passes with no compiler installed.
const PROBLEM: &str = "pawn";
const INPUTS: [(&str, &str); 3] = [
    ("sample", "6 6 3 3\n"),
    ("start-controlled", "5 5 1 2\n"),
    ("beyond-32-bits", "20 20 4 0\n"),
];
const FILES: [(&str, &str); 3] = [
    ("judge.toml", include_str!("starter/judge.toml")),
    (
        ".github/workflows/judge.yml",
        include_str!("starter/workflow.yml"),
    ),
    (
        "cases/pawn/README.md",
        include_str!("../../cases/pawn/README.md"),
    ),
];

/// Writes the starter course, calling `on_written` with each new file. If any of the files exists already,
/// none is written.
pub fn start_course(folder: &Path, on_written: &dyn Fn(&Path) -> Result<()>) -> Result<()> {
    let mut files: Vec<(PathBuf, String)> = FILES
        .map(|(name, text)| (folder.join(name), text.into()))
        .into();
    let solve = builtin::find(PROBLEM)?.solve;
    for (name, input) in INPUTS {
        let path = folder.join("cases").join(PROBLEM).join(name);
        files.push((path.with_extension("in"), input.into()));
        files.push((path.with_extension("out"), solve(input.as_bytes())?));
    }
    if let Some((taken, _)) = files
        .iter()
        .find(|(path, _)| path.symlink_metadata().is_ok())
    {
        bail!(
            CommandLine,
            "{} already exists, so nothing was written: choose another folder",
            taken.display()
        );
    }
    for (path, text) in &files {
        write_new(path, text.as_bytes())?;
        on_written(path)?;
    }
    Ok(())
}
