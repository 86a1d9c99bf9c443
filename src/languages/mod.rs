//! From source files to something that can be run. Languages are data: see `languages.toml`.
//!
//! This module knows no test cases or verdicts, and leaves limits and confinement to `exec`.

mod build;
mod class_file;
mod companions;
mod compiler;
mod driver;
mod java;
mod language;
mod linking;
mod placeholders;
mod precompiled;
mod python;
mod recipe;
mod runnable;
mod scan;
mod staging;
mod toolchain;
mod working_folder;
mod workspace;

pub use build::{Builder, Built, Shortcuts};
pub use companions::{gather, text_of};
pub use language::{Language, LanguageSettings, Languages, is_called_main};
pub use recipe::{Recipe, Unbuildable};
pub use runnable::Program;
pub use scan::mentions;
pub use workspace::is_as_handed_in;
