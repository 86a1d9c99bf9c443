//! From measured results to grades: each author's totals, and whether the run passes its gate. It
//! reads a finished report, and never changes what was measured.

mod gate;
mod row;

pub use gate::{Gate, failing_rows, gate};
pub use row::{Row, rows};
