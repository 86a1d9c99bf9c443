//! What a command reads, and what the report that it reads was made from. No output may replace any of it.

use crate::files::first_bytes;
use crate::model::{Report, Result, bail};
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// Texts that identify the judge's own output. Each kind of file that it writes has one near its start.
const OWN_MARKS: [&str; 9] = [
    "\"format\": ",
    "\"execution_time\": ",
    "author,id,late,",
    "problem,a,b,score",
    "<testsuites name=\"judge\"",
    "; isolation: ",
    "content=\"default-src 'none'; style-src",
    "Feedback for ",
    "\"output_format\": ",
];
const START_BYTES: u64 = 2048;

#[derive(Default)]
pub struct Inputs {
    /// Files and folders. A file in such a folder is an input, unless the judge wrote it.
    pub paths: Vec<PathBuf>,
    /// JSON reports, which only `--json` may write anew.
    pub reports: Vec<PathBuf>,
    /// The header of the upload, by which an earlier one is known.
    pub upload_header: Vec<String>,
}

impl Inputs {
    /// Adds the files that the report was made from. An older report has no list of them, but names some.
    pub fn add_those_of(&mut self, report: &Report) {
        let rows = report.decisions.adjustments.iter();
        let sheets = rows.filter_map(|row| Some(row.place.rsplit_once(", line ")?.0));
        let download = report
            .download
            .iter()
            .map(|download| download.path.as_str());
        let sources = report
            .results
            .iter()
            .filter_map(|result| result.source.as_deref());
        let listed = report
            .inputs
            .iter()
            .chain(report.arguments.first())
            .map(String::as_str);
        self.paths.extend(
            listed
                .chain(sheets)
                .chain(download)
                .chain(sources)
                .map(PathBuf::from),
        );
        self.paths.sort();
        self.paths.dedup();
    }

    /// Fails if the output of this flag would replace an input.
    pub fn protect_from(&self, flag: &str, output: &Path) -> Result<()> {
        let Some(file) = identity(output) else {
            return Ok(());
        };
        let reports = self.reports.iter().filter(|_| flag != "json");
        let is_named = self
            .paths
            .iter()
            .chain(reports)
            .any(|input| identity(input) == Some(file));
        if is_named || (!self.is_an_earlier_output(output) && self.lies_in_a_folder(output)) {
            bail!(
                CommandLine,
                "--{flag} would replace {}, which is an input: give it another file",
                output.display()
            );
        }
        Ok(())
    }

    fn lies_in_a_folder(&self, output: &Path) -> bool {
        let real = output.canonicalize().unwrap_or_default();
        let mut inputs = self
            .paths
            .iter()
            .filter_map(|path| path.canonicalize().ok());
        inputs.any(|input| real.starts_with(input))
    }

    fn is_an_earlier_output(&self, path: &Path) -> bool {
        let start = File::open(path).and_then(|file| first_bytes(file, START_BYTES));
        let start = String::from_utf8_lossy(&start.unwrap_or_default()).into_owned();
        let first_line = start.lines().next().unwrap_or_default();
        let is_an_upload = !self.upload_header.is_empty()
            && self
                .upload_header
                .iter()
                .all(|title| first_line.contains(title));
        start.is_empty() || is_an_upload || OWN_MARKS.iter().any(|mark| start.contains(mark))
    }
}

/// A file's device and inode, which are the same for all its names; `None` for a folder or a device.
fn identity(path: &Path) -> Option<(u64, u64)> {
    let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    Some((file.dev(), file.ino()))
}

/// Records these paths as the report's inputs, made absolute so that they hold from any folder.
pub fn remember<'p>(report: &mut Report, paths: impl IntoIterator<Item = &'p PathBuf>) {
    let real = paths
        .into_iter()
        .filter_map(|path| path.canonicalize().ok());
    report
        .inputs
        .extend(real.map(|path| path.display().to_string()));
    report.inputs.sort();
    report.inputs.dedup();
}
