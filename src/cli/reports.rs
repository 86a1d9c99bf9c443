//! The report flags: their files are checked before the work, and written after it.

use super::console;
use crate::files::WholeFile;
use crate::model::{Context, Gate, Points, Report, Result, bail};
use crate::report::{View, csv, feedback, github, gradescope, html, json, junit, markdown, terminal};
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
    /// Everything, for scripts and for `judge merge`; `-` as a FILE is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// JUnit XML, for GitLab and Jenkins
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// The gradebook
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// The table and the failures
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// One page that works offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// One student's results.json
    #[arg(long, value_name = "FILE")]
    gradescope: Option<PathBuf>,
    /// A text file for each author
    #[arg(long, value_name = "DIR")]
    feedback: Option<PathBuf>,
}

fn percentage(text: &str) -> std::result::Result<Points, &'static str> {
    let range = Points::whole(0)..=Points::whole(100);
    Points::parse(text.strip_suffix('%').unwrap_or(text))
        .filter(|percent| range.contains(percent))
        .ok_or("must be a number from 0 to 100")
}

type Render = fn(&Report, &View, &mut dyn Write) -> io::Result<()>;

pub struct Reports<'a> {
    flags: &'a ReportFlags,
    /// Without a file, it goes to standard output.
    files: Vec<(Option<WholeFile>, Render)>,
    earlier: Option<Report>,
}

impl<'a> Reports<'a> {
    pub fn reserve(flags: &'a ReportFlags, students: usize) -> Result<Self> {
        if flags.gradescope.is_some() && students > 1 {
            bail!("--gradescope holds one student's results, but there are {students}: give one folder with -s");
        }
        let kinds: [(&Option<PathBuf>, Render); 6] = [
            (&flags.json, |report, _, out| json::write(report, out)),
            (&flags.junit, |report, _, out| junit::write(report, out)),
            (&flags.csv, |report, _, out| csv::write(report, out)),
            (&flags.markdown, markdown::write),
            (&flags.html, html::write),
            (&flags.gradescope, |report, _, out| gradescope::write(report, out)),
        ];
        let earlier = flags.since.as_deref().map(json::read).transpose()?;
        if let Some(folder) = &flags.feedback {
            fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)).writing(folder)?;
        }
        let mut files = Vec::new();
        for (path, render) in kinds.into_iter().filter_map(|(path, render)| Some((path.as_deref()?, render))) {
            let is_stdout = ["-", "/dev/stdout"].map(Path::new).contains(&path);
            let file = (!is_stdout).then(|| WholeFile::reserve(path)).transpose()?;
            if path != "/dev/null" && files.iter().any(|(other, _)| *other == file) {
                bail!("two reports would go to {}: give each its own file", path.display());
            }
            files.push((file, render));
        }
        Ok(Self { flags, files, earlier })
    }

    /// One report that cannot be written does not cost the others.
    pub fn write(&self, report: &Report) -> Result<Gate> {
        let view = View {
            min_score: self.flags.min_score.as_ref(),
            verbose: self.flags.verbose,
            since: self.earlier.as_ref(),
        };
        let write_file = |(file, render): &(Option<WholeFile>, Render)| match file {
            Some(file) => file.write(|out| render(report, &view, out)),
            None => console::print_to(io::stdout().lock(), |out| render(report, &view, out)),
        };
        let mut written: Vec<Result<()>> = self.files.iter().map(write_file).collect();
        written.extend(self.flags.feedback.iter().map(|folder| feedback::write(report, folder)));
        // A shard's verdicts are shown by the merge.
        let on_github = env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") && report.shard.is_none();
        let table = |out: &mut dyn Write| {
            terminal::write(report, &view, out)?;
            if on_github { github::write_annotations(report, out) } else { Ok(()) }
        };
        let stdout_is_taken = self.files.iter().any(|(file, _)| file.is_none());
        written.push(if stdout_is_taken {
            console::print_to(anstream::stderr(), table)
        } else {
            console::print(table)
        });
        if let Some(path) = env::var_os("GITHUB_STEP_SUMMARY").filter(|_| on_github) {
            // Nobody asked for it, so its loss does not change the gate.
            append_summary(report, &view, path.as_ref()).unwrap_or_else(|error| console::print_error(&error));
        }
        written.into_iter().collect::<Result<()>>().map(|()| report.gate(view.min_score))
    }
}

fn append_summary(report: &Report, view: &View, path: &Path) -> Result<()> {
    let mut file = fs::File::options().create(true).append(true).open(path).writing(path)?;
    let mut text = Vec::new();
    github::write_summary(report, view, file.metadata().writing(path)?.len() as usize, &mut text)
        .and_then(|()| file.write_all(&text))
        .writing(path)
}
