//! A score as a list of parts, each with what cost its points.

use super::cause::{Cause, Place};
use super::points::Points;
use serde::{Deserialize, Serialize};

/// What one program earned in one part of a problem.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PartScore {
    /// `cases`, `tests`, or the name of a part in judge.toml.
    pub part: String,
    /// The points earned; absent where the result has no score.
    pub exact_score: Option<Points>,
    pub exact_max_score: Points,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    /// Why a part of judge.toml could not be measured. It is for staff.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
}

/// One reason why a part is short of its points.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    /// What it costs, as a negative number. Absent where a package's own rules combine the cases.
    pub points: Option<Points>,
    pub cause: Cause,
    /// In a part of judge.toml, what the student is told.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub places: Vec<Place>,
    /// Whether it was learnt from hidden data, and so is not for the student.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub for_staff: bool,
}

impl Finding {
    /// A finding that costs this many points, which may be 0.
    pub fn costing(
        points: &Points,
        cause: Cause,
        text: impl Into<String>,
        place: Option<Place>,
    ) -> Self {
        Self {
            points: Some(&Points::default() - points),
            cause,
            text: text.into(),
            places: place.into_iter().collect(),
            for_staff: false,
        }
    }
}
