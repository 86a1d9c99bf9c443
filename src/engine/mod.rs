//! Plans the work, runs it in parallel, and collects a report. Nothing here prints.

mod attempt;
mod cache;
mod case;
mod entry;
mod grade;
mod insight;
mod keys;
mod merge;
mod plan;
mod score;
mod stops;
mod verdict;
mod workshop;

pub use cache::Cache;
pub use case::CaseJudge;
pub use grade::{Options, Progress, grade};
pub use merge::merge;
pub use plan::Shard;
pub use workshop::Workshop;
