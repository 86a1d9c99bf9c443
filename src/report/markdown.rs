//! GitHub-flavoured Markdown, for a comment or a step summary.

use super::format::Format;
use super::table::{Align, Cell};
use super::{View, details, overview, remarks};
use crate::model::Report;
use std::io::{self, Write};

pub const FORMAT: Format = Format {
    flag: "markdown",
    help: "The table and the failures",
    is_for_one_student: false,
    write,
};

fn write(report: &Report, view: &View, out: &mut dyn Write) -> io::Result<()> {
    blocks(report, view)
        .iter()
        .try_for_each(|block| out.write_all(block.as_bytes()))
}

/// The document in pieces, after any of which it can be cut.
pub(super) fn blocks(report: &Report, view: &View) -> Vec<String> {
    let (word, reason) = remarks::outcome(report, view);
    let mut blocks = vec![format!(
        "## {word}: {reason}\n\n{}\n\n",
        escaped(&remarks::circumstances(report))
    )];
    let table = overview::verdict_table(report);
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let text = |cell: &Cell| escaped(&cell.text);
    if !table.rows.is_empty() {
        let rule = table.columns.iter().map(|(_, align)| {
            if *align == Align::Right {
                "---:"
            } else {
                "---"
            }
            .into()
        });
        blocks.push(
            line(table.columns.iter().map(|(title, _)| text(title)).collect())
                + &line(rule.collect()),
        );
    }
    blocks.extend(
        table
            .rows
            .iter()
            .map(|row| line(row.iter().map(text).collect())),
    );
    for section in remarks::sections(report, view) {
        blocks.push(format!("\n### {}\n\n", section.title));
        for remark in &section.remarks {
            blocks.push(format!("- {}\n", escaped(remark.text.trim_start())));
            blocks.extend(
                remark
                    .more
                    .iter()
                    .map(|line| format!("  - {}\n", escaped(line))),
            );
        }
    }
    for failure in details::failures(&report.results) {
        blocks.push(format!(
            "\n### {} {}\n\n{}",
            failure.verdict,
            escaped(&failure.title()),
            fenced(&failure.details.plain(""))
        ));
    }
    blocks
}

fn escaped(text: &str) -> String {
    let mut safe = String::new();
    for (offset, character) in text.char_indices() {
        let before = &text[..offset];
        match character {
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '&' => safe.push_str("&amp;"),
            // An entity keeps GitHub from making a link.
            ':' if text[offset..].starts_with("://") => safe.push_str("&#58;"),
            '.' if before.ends_with("www") => safe.push_str("&#46;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' | '!' | '@' => {
                safe.extend(['\\', character])
            }
            // These start a list only at the start of a line.
            '-' | '+' if offset == 0 => safe.extend(['\\', character]),
            '.' | ')'
                if text[offset + 1..].starts_with(' ')
                    && before.bytes().all(|byte| byte.is_ascii_digit()) =>
            {
                safe.extend(['\\', character])
            }
            _ => safe.push(character),
        }
    }
    safe
}

/// In a fence that is longer than any inside it.
fn fenced(lines: &str) -> String {
    let longest = lines
        .split(|character| character != '`')
        .map(str::len)
        .max()
        .unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    if lines.is_empty() {
        String::new()
    } else {
        format!("{fence}text\n{lines}{fence}\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_stays_text() {
        assert_eq!(
            escaped("<b>[a](http://x)|*1.5*"),
            r"&lt;b&gt;\[a\](http&#58;//x)\|\*1.5\*"
        );
        assert_eq!(fenced("````\n# x\n"), "`````text\n````\n# x\n`````\n");
    }
}
