//! `judge init`.

use super::console::print_line;
use crate::files::write_new;
use crate::model::{Gate, Result, bail};
use crate::problems;
use std::path::PathBuf;

/// The problem is a built-in one, so that the course passes with no compiler installed.
const PROBLEM: &str = "pawn";
const INPUTS: [(&str, &str); 3] =
    [("sample", "6 6 3 3\n"), ("start-controlled", "5 5 1 2\n"), ("beyond-32-bits", "20 20 4 0\n")];
const FILES: [(&str, &str); 3] = [
    ("judge.toml", include_str!("starter/judge.toml")),
    (".github/workflows/judge.yml", include_str!("starter/workflow.yml")),
    ("cases/pawn/README.md", include_str!("../../cases/pawn/README.md")),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// Made if it does not exist; no file in it is overwritten
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(Arguments { folder }: &Arguments) -> Result<Gate> {
    let mut files: Vec<(PathBuf, String)> = FILES.map(|(name, text)| (folder.join(name), text.into())).into();
    for (name, input) in INPUTS {
        let path = folder.join("cases").join(PROBLEM).join(name);
        files.push((path.with_extension("in"), input.into()));
        files.push((path.with_extension("out"), (problems::find(PROBLEM)?.solve)(input.as_bytes())?));
    }
    if let Some((taken, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        bail!("{} already exists, so nothing was written: choose another folder", taken.display());
    }
    for (path, text) in &files {
        write_new(path, text.as_bytes())?;
        print_line(format!("wrote {}", path.display()))?;
    }
    let cases = folder.join("cases/").display().to_string();
    print_line(format!("Next: judge {}", shlex::try_quote(&cases).unwrap_or_default())).map(|()| Gate::Passed)
}
