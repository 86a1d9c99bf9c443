//! From measured results to grades: who is who, lateness, the staff's adjustments, and whether the
//! run passes its gate. It never changes a score that was measured.

mod adjustments;
mod gate;
mod grades;
mod hand_out;
mod identity;
mod naming;
mod person;
mod row;
mod trace;
mod upload;

pub use adjustments::{chosen_files, read_adjustments};
pub use gate::{Gate, failing_rows, gate};
pub use grades::compute_grades;
pub use row::{Row, rows};
pub use upload::{Missing, Upload};
