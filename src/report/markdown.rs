//! GitHub-flavoured Markdown, for a comment or a step summary.

use super::format::{Format, View};
use super::remarks::{self, Conclusion};
use super::table::{Align, Column, Table};
use super::{details, overview};
use crate::model::Report;
use std::io::{self, Write};

pub const FORMAT: Format = Format {
    flag: "markdown",
    help: "The table and the failures",
    is_for_one_student: false,
    write,
};

fn write(report: &Report, view: &View, out: &mut dyn Write) -> io::Result<()> {
    for block in blocks(report, view) {
        out.write_all(block.as_bytes())?;
    }
    Ok(())
}

/// The document in pieces, after any of which it can be cut.
pub(super) fn blocks(report: &Report, view: &View) -> Vec<String> {
    let Conclusion { word, reason } = remarks::conclusion(report, view);
    let mut blocks = vec![format!(
        "## {word}: {reason}\n\n{}\n\n",
        escaped(&remarks::preamble(report))
    )];
    blocks.extend(table_blocks(&overview::verdict_table(report)));
    for section in remarks::sections(report, view) {
        blocks.push(format!("\n### {}\n\n", section.title));
        for remark in &section.remarks {
            blocks.push(format!("- {}\n", escaped(remark.text.trim_start())));
            for line in &remark.more {
                blocks.push(format!("  - {}\n", escaped(line)));
            }
        }
    }
    for failure in details::failures(report) {
        blocks.push(format!(
            "\n### {} {}\n\n{}",
            failure.verdict,
            escaped(&failure.title()),
            fenced(&failure.details.plain(""))
        ));
    }
    blocks
}

/// The head of the table is one block, and each row is another.
fn table_blocks(table: &Table) -> Vec<String> {
    if table.rows.is_empty() {
        return Vec::new();
    }
    let rule = |column: &Column| match column.align {
        Align::Left => "---".to_string(),
        Align::Right => "---:".to_string(),
    };
    let titles = table_line(&table.columns, |column| escaped(&column.title.text));
    let mut blocks = vec![titles + &table_line(&table.columns, rule)];
    for row in &table.rows {
        blocks.push(table_line(row, |cell| escaped(&cell.text)));
    }
    blocks
}

fn table_line<T>(items: &[T], text: impl Fn(&T) -> String) -> String {
    let cells: Vec<String> = items.iter().map(text).collect();
    format!("| {} |\n", cells.join(" | "))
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
            // So do "1. " and "1) ".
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

/// A code block, whose fence is longer than any run of backticks inside it.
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
