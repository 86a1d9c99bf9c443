//! The gradebook.

use super::format::Format;
use crate::gradebook;
use crate::model::{Points, Report, text::visible};
use std::io::{self, Write};

pub const FORMAT: Format = Format {
    flag: "csv",
    help: "The gradebook",
    is_for_one_student: false,
    write: |report, _, out| write(report, out),
};

fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    // Without the mark, Excel reads the file in the machine's old code page.
    out.write_all("\u{feff}".as_bytes())?;
    let mut writer = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .from_writer(out);
    let problems = || report.problems.iter().map(|problem| problem.name.as_str());
    writer.write_record(
        ["author", "id", "late"]
            .into_iter()
            .chain(problems())
            .chain(["total"])
            .map(as_text),
    )?;
    for row in gradebook::rows(report) {
        let first = row.results[0];
        let who = [
            row.author,
            first.id.as_deref().unwrap_or_default(),
            if first.late { "late" } else { "" },
        ]
        .map(as_text);
        let scores = problems()
            .map(|problem| {
                row.on(problem)
                    .and_then(|result| result.exact_score.clone())
            })
            .chain([row.total()]);
        writer.write_record(who.into_iter().chain(
            scores.map(|score| score.as_ref().map(Points::to_string).unwrap_or_default()),
        ))?;
    }
    writer.flush()
}

/// Puts an apostrophe before whatever a spreadsheet would take for a formula. In many countries it
/// splits cells at semicolons, so a formula can start after one too.
fn as_text(text: &str) -> String {
    let guard = |part: &str| {
        if part
            .trim_start_matches([' ', '"'])
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        {
            format!("'{part}")
        } else {
            part.into()
        }
    };
    visible(text)
        .split(';')
        .map(guard)
        .collect::<Vec<_>>()
        .join(";")
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_cell_starts_a_formula() {
        assert_eq!(
            ["=1+1", " @a", "a;-2", "\t=1", "Jean-Luc"].map(super::as_text),
            ["'=1+1", "' @a", "a;'-2", "\\t=1", "Jean-Luc"]
        );
    }
}
