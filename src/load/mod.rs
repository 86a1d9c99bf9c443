//! Reads judge.toml, cases, packages and submissions into the model. Bad input is refused here,
//! before anything runs.

mod archive;
mod case_names;
mod class;
mod companions;
mod config;
mod course;
mod groups;
mod handin;
mod kattis;
mod luogu;
mod matching;
mod native;
mod settings;
mod solutions;
mod tree;

pub use archive::Unpacker;
pub use class::load_authors;
pub use config::{Mebibytes, NonNegative, Seconds};
pub use course::{Course, Purpose, Request, load_course};
pub use native::unanswered_inputs;
pub use settings::Overrides;
