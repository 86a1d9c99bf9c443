//! The families of languages that the judge treats in a way of their own.

use serde::{Deserialize, Serialize};

/// The value of a language's `family` key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FamilyName {
    /// A language that its commands describe in full.
    #[default]
    Plain,
    /// C and C++.
    C,
    Java,
    Python,
    Rust,
}
