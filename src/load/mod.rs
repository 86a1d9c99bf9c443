//! Reads judge.toml, cases, packages and submissions into the model. Bad input is refused here,
//! before anything runs.

mod archive;
mod case_names;
mod class;
mod companions;
mod config;
mod course;
mod file_names;
mod groups;
mod handin;
mod kattis;
mod luogu;
mod matching;
mod native;
mod new_case;
mod settings;
mod solutions;
mod tree;
mod yaml;

pub use archive::Unpacker;
pub use class::load_authors;
pub use config::{Mebibytes, NonNegative, Seconds};
pub use course::{Course, Purpose, Request, load_course, load_languages};
pub use new_case::{NewCase, unanswered_inputs};
pub use settings::Overrides;
pub use tree::code_of;
