//! The levels at which programs can be confined.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Isolation {
    /// Landlock and seccomp.
    Landlock,
    /// A spare user and seccomp, for root on a kernel without Landlock.
    User,
    /// Limits only.
    None,
}

impl Isolation {
    pub fn name(self) -> &'static str {
        match self {
            Self::Landlock => "landlock",
            Self::User => "user",
            Self::None => "none",
        }
    }
}
