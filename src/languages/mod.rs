//! From source files to something that can be run. Languages are data: see `languages.toml`.
//!
//! This module knows no test cases or verdicts, and leaves limits and confinement to `exec`.

mod build;
mod class_file;
mod companions;
mod java;
mod language;
mod precompiled;
mod recipe;
mod runnable;
mod scan;
mod toolchain;

pub use build::{Builder, Built, Shortcuts};
pub use companions::{gather, text_of};
pub use language::{Language, LanguageSettings, Languages};
pub use recipe::{Recipe, Unbuildable};
pub use runnable::Program;
pub use scan::mentions;
