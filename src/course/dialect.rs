//! Names the sets of conventions that a problem can follow.

/// The conventions that a problem follows. They decide the default limits, the scoring, and what a folder of
/// `submissions/` promises.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// A plain folder of cases.
    Native,
    /// A Kattis package from before 2023-07.
    Legacy,
    /// A Kattis package of 2025-09 or one of its drafts.
    Modern,
}
