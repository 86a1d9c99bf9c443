//! Columns that line up in a terminal, whatever the script of their text.

use crate::model::Verdict;
use crate::model::text::visible;
use anstyle::{AnsiColor, Style};
use std::io::{self, Write};
use unicode_width::UnicodeWidthStr;

const COLUMN_GAP: usize = 2;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default();

pub fn style_of(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Ac => GOOD,
        Verdict::Wa | Verdict::Re | Verdict::Ce => BAD,
        Verdict::Tle | Verdict::Mle | Verdict::Ole => WARNING,
        Verdict::Je => AnsiColor::Magenta.on_default().bold(),
        Verdict::Miss | Verdict::Skip => DIM,
    }
}

#[derive(Clone, Default)]
pub struct Cell {
    pub text: String,
    pub style: Style,
}

impl Cell {
    pub fn styled(text: impl AsRef<str>, style: Style) -> Self {
        Self {
            text: visible(text.as_ref()),
            style,
        }
    }

    pub fn plain(text: impl AsRef<str>) -> Self {
        Self::styled(text, Style::new())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Align {
    Left,
    Right,
}

pub struct Column {
    pub title: Cell,
    pub align: Align,
}

#[derive(Default)]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    /// Adds a column with a cell for each item, unless all the cells are empty.
    pub fn column<T>(&mut self, title: &str, align: Align, items: &[T], cell: impl Fn(&T) -> Cell) {
        let cells: Vec<Cell> = items.iter().map(cell).collect();
        if cells.iter().all(|cell| cell.text.is_empty()) {
            return;
        }
        let title = Cell::styled(title, BOLD);
        self.columns.push(Column { title, align });
        self.rows.resize(items.len(), Vec::new());
        for (row, cell) in self.rows.iter_mut().zip(cells) {
            row.push(cell);
        }
    }

    pub fn write(&self, out: &mut dyn Write, indent: &str) -> io::Result<()> {
        let titles: Vec<Cell> = self
            .columns
            .iter()
            .map(|column| column.title.clone())
            .collect();
        let rows = || std::iter::once(&titles).chain(&self.rows);
        let widths: Vec<usize> = (0..titles.len())
            .map(|index| rows().map(|row| row[index].text.width()).max().unwrap_or(0))
            .collect();
        for row in rows().filter(|row| !row.is_empty()) {
            // Spaces are held back until there is text after them, so that no line ends in spaces.
            let mut spaces = indent.len();
            for (index, Cell { text, style }) in row.iter().enumerate() {
                let align = self.columns[index].align;
                let padding = widths[index] - text.width();
                if align == Align::Right {
                    spaces += padding;
                }
                if !text.is_empty() {
                    write!(out, "{}{style}{text}{style:#}", " ".repeat(spaces))?;
                    spaces = 0;
                }
                if align == Align::Left {
                    spaces += padding;
                }
                spaces += COLUMN_GAP;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
