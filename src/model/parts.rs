//! A score as a list of parts, each with what cost its points.

use super::cause::{Cause, Place};
use super::points::Points;
use serde::{Deserialize, Serialize};

/// What one program earned in one part of a problem.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PartScore {
    /// `cases` or `tests`.
    pub part: String,
    /// Absent where the result has no score.
    pub exact_score: Option<Points>,
    pub exact_max_score: Points,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
}

/// One reason why a part is short of its points.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    /// What it costs, as a negative number. Absent where a package's own rules combine the cases.
    pub points: Option<Points>,
    pub cause: Cause,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub places: Vec<Place>,
    /// Whether it was learnt from hidden data, and so is not for the student.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub for_staff: bool,
}
