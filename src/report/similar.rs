//! Similar pairs, for the terminal and for scripts. The words offer evidence, and never accuse.

use super::csv::as_text;
use super::details::listed;
use super::table::{Align, Cell, Table};
use crate::model::text::{counted, some_of, visible};
use crate::model::{Compared, Download, REPORT_FORMAT, SimilarPair, Similarity};
use std::io::{self, Write};

pub const CAUTION: &str = "A score says how alike two programs are, and not why. Read the code before you draw any conclusion.";
const PAIRS_PRINTED: usize = 50;

pub fn standing(pair: &SimilarPair) -> String {
    let namesakes = if pair.same_name {
        "; they have the same name, and may be one person"
    } else {
        ""
    };
    format!("above {}% of pairs{namesakes}", pair.above)
}

pub fn shared_outputs(pair: &SimilarPair) -> Option<String> {
    let cases = &pair.same_wrong_outputs;
    (!cases.is_empty()).then(|| {
        visible(format!(
            "the same rare wrong output on {}",
            some_of(cases, 4)
        ))
    })
}

/// A problem's clusters, and what was not compared.
pub fn remarks(compared: &Compared) -> Vec<String> {
    let cluster = |authors: &Vec<String>| {
        let is_most = 2 * authors.len() > compared.programs;
        let advice = if is_most {
            "; if they were given that code, name it with --starter"
        } else {
            ""
        };
        format!(
            "{} are linked by high scores: {}{advice}",
            counted(authors.len(), "program"),
            listed(authors)
        )
    };
    let mut lines: Vec<String> = compared.clusters.iter().map(cluster).collect();
    if !compared.too_short.is_empty() {
        lines.push(format!(
            "too short to tell apart, once shared and starter code is left out: {}",
            some_of(&compared.too_short, 20)
        ));
    }
    if compared.too_short.len() > 2 && 2 * compared.too_short.len() > compared.programs {
        lines.push("that is most of the class: either the task is short, or they share nearly all their code".into());
    }
    if !compared.without_code.is_empty() {
        lines.push(format!(
            "not compared, as no program of theirs was found: {}",
            some_of(&compared.without_code, 20)
        ));
    }
    lines.extend(compared.notes.iter().cloned());
    lines
        .iter()
        .map(|line| visible(format!("{}: {line}", compared.problem)))
        .collect()
}

pub fn write_table(
    found: &Similarity,
    download: Option<&Download>,
    out: &mut dyn Write,
) -> io::Result<()> {
    if let Some(download) = download {
        writeln!(
            out,
            "Layout: {}, with {}\n",
            download.layout,
            counted(download.authors, "author")
        )?;
    }
    let pairs = &found.similar[..found
        .similar
        .len()
        .min(PAIRS_PRINTED * found.compared.len())];
    let mut table = Table::default();
    table.column("problem", Align::Left, pairs, |pair| {
        Cell::plain(&pair.problem)
    });
    table.column("author", Align::Left, pairs, |pair| Cell::plain(&pair.a));
    table.column("author", Align::Left, pairs, |pair| Cell::plain(&pair.b));
    table.column("score", Align::Right, pairs, |pair| {
        Cell::plain(format!("{:.2}", pair.score))
    });
    table.column("", Align::Left, pairs, |pair| Cell::plain(standing(pair)));
    table.write(out, "")?;
    writeln!(
        out,
        "{}",
        if pairs.is_empty() {
            "There is no pair to compare."
        } else {
            ""
        }
    )?;
    for line in found.compared.iter().flat_map(remarks) {
        writeln!(out, "{line}")?;
    }
    writeln!(out, "{CAUTION}")
}

pub fn write_json(found: &Similarity, out: &mut dyn Write) -> io::Result<()> {
    #[derive(serde::Serialize)]
    struct Document<'a> {
        format: u32,
        #[serde(flatten)]
        found: &'a Similarity,
    }
    serde_json::to_writer_pretty(
        &mut *out,
        &Document {
            format: REPORT_FORMAT,
            found,
        },
    )?;
    writeln!(out)
}

pub fn write_csv(found: &Similarity, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = super::csv::for_spreadsheets(out)?;
    writer.write_record(["problem", "a", "b", "score"])?;
    for pair in &found.similar {
        writer.write_record([
            as_text(&pair.problem),
            as_text(&pair.a),
            as_text(&pair.b),
            pair.score.to_string(),
        ])?;
    }
    writer.flush()
}
