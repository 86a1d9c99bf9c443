//! The report flags: their files are checked before the work, and written after it.

use super::console;
use super::file_flags::FileFlags;
use crate::files::WholeFile;
use crate::gradebook;
use crate::gradebook::Gate;
use crate::model::{Error, OrBlame, Points, Report, Result, bail};
use crate::report::{Format, View, feedback, github, json, terminal};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct ReportFlags {
    /// Pass if every author reaches this share of the points [default: everything accepted]
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    min_score: Option<Points>,
    /// List every case
    #[arg(short, long)]
    verbose: bool,
    /// List whose score differs from this earlier JSON report
    #[arg(long, value_name = "OLD.json")]
    since: Option<PathBuf>,
    #[command(flatten)]
    files: FileFlags,
    /// A text file for each author
    #[arg(long, value_name = "DIR")]
    feedback: Option<PathBuf>,
}

impl ReportFlags {
    /// Every file and folder that the reports are written to or read from.
    pub fn paths(&self) -> Vec<PathBuf> {
        let files = self.files.0.iter().map(|(_, path)| path);
        files
            .chain(&self.feedback)
            .chain(&self.since)
            .cloned()
            .collect()
    }
}

fn percentage(text: &str) -> std::result::Result<Points, &'static str> {
    let range = Points::whole(0)..=Points::whole(100);
    Points::parse(text.strip_suffix('%').unwrap_or(text))
        .filter(|percent| range.contains(percent))
        .ok_or("must be a number from 0 to 100")
}

/// A report that was asked for.
struct Destination {
    format: &'static Format,
    /// Without a file, it goes to standard output.
    file: Option<WholeFile>,
}

impl Destination {
    fn write(&self, report: &Report, view: &View) -> Result<()> {
        let fill = |out: &mut dyn Write| (self.format.write)(report, view, out);
        match &self.file {
            Some(file) => file.write(fill),
            None => console::print_to(io::stdout().lock(), fill),
        }
    }
}

pub struct Reports<'a> {
    flags: &'a ReportFlags,
    destinations: Vec<Destination>,
    earlier: Option<Report>,
}

impl<'a> Reports<'a> {
    /// Fails now, before any work is done, if a report could not be written afterwards.
    pub fn reserve(flags: &'a ReportFlags, students: usize) -> Result<Self> {
        for (format, _) in &flags.files.0 {
            if format.is_for_one_student && students > 1 {
                bail!(
                    CommandLine,
                    "--{} holds one student's results, but there are {students}: give one folder with -s",
                    format.flag
                );
            }
        }
        let earlier = flags.since.as_deref().map(json::read).transpose()?;
        if let Some(folder) = &flags.feedback {
            fs::create_dir_all(folder).writing(folder)?;
            tempfile::tempfile_in(folder).writing(folder)?;
        }
        let mut destinations: Vec<Destination> = Vec::new();
        for (format, path) in &flags.files.0 {
            let is_stdout = path == "-" || path == "/dev/stdout";
            let file = if is_stdout {
                None
            } else {
                Some(WholeFile::reserve(path)?)
            };
            if path != "/dev/null" && destinations.iter().any(|other| other.file == file) {
                bail!(
                    CommandLine,
                    "two reports would go to {}: give each its own file",
                    path.display()
                );
            }
            destinations.push(Destination { format, file });
        }
        Ok(Self {
            flags,
            destinations,
            earlier,
        })
    }

    /// One report that cannot be written does not cost the others.
    pub fn write(&self, report: &Report) -> Result<Gate> {
        let view = View {
            min_score: self.flags.min_score.as_ref(),
            verbose: self.flags.verbose,
            since: self.earlier.as_ref(),
        };
        let mut written: Vec<Result<()>> = Vec::new();
        for destination in &self.destinations {
            written.push(destination.write(report, &view));
        }
        if let Some(folder) = &self.flags.feedback {
            written.push(feedback::write(report, folder));
        }
        written.push(self.print_table(report, &view));
        if let Some(path) = env::var_os("GITHUB_STEP_SUMMARY").filter(|_| is_for_github(report))
            && let Err(error) = append_summary(report, &view, path.as_ref())
        {
            // Nobody asked for the summary, so its loss does not change the gate.
            console::print_error(&error);
        }
        Error::all(written.into_iter().filter_map(Result::err))?;
        Ok(gradebook::gate(report, view.min_score))
    }

    fn print_table(&self, report: &Report, view: &View) -> Result<()> {
        let table = |out: &mut dyn Write| {
            terminal::write(report, view, out)?;
            if is_for_github(report) {
                github::write_annotations(report, out)?;
            }
            Ok(())
        };
        let stdout_is_taken = self
            .destinations
            .iter()
            .any(|destination| destination.file.is_none());
        if stdout_is_taken {
            console::print_to(anstream::stderr(), table)
        } else {
            console::print(table)
        }
    }
}

/// A shard's verdicts are left for the merge to show.
fn is_for_github(report: &Report) -> bool {
    env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") && report.shard.is_none()
}

fn append_summary(report: &Report, view: &View, path: &Path) -> Result<()> {
    let mut file = fs::File::options()
        .create(true)
        .append(true)
        .open(path)
        .writing(path)?;
    let mut text = Vec::new();
    github::write_summary(
        report,
        view,
        file.metadata().writing(path)?.len() as usize,
        &mut text,
    )
    .and_then(|()| file.write_all(&text))
    .writing(path)
}
