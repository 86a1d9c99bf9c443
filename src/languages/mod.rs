//! From source files to something that can be run. Languages are data: see `languages.toml`.
//!
//! This module knows no test cases or verdicts, and leaves limits and confinement to `exec`.

mod adapt;
mod admission;
mod batch;
mod broken_module;
mod build;
mod class_file;
mod companions;
mod compiler;
mod driver;
mod first_error;
mod java;
mod language;
mod linking;
mod notebook;
mod overlay;
mod own_build;
mod placeholders;
mod precompiled;
mod probes;
mod python;
mod recipe;
mod runnable;
mod scan;
mod staging;
mod table;
mod test_recipe;
pub mod testing;
mod token_rules;
mod tokens;
mod toolchain;
mod working_folder;
mod workspace;

pub use admission::Unbuildable;
pub use build::{Builder, Built, Shortcuts};
pub use companions::{gather, references, text_of};
pub use java::package_of as java_package_of;
pub use language::{Language, LanguageSettings, Words, is_called_main};
pub use notebook::program_of as notebook_program;
pub use own_build::project_folder;
pub use placeholders::fault_in as fault_in_command;
pub use probes::Probe;
pub use recipe::Recipe;
pub use runnable::Program;
pub use scan::{mentions, words};
pub use table::Languages;
pub use token_rules::fault_in_rule;
pub use tokens::{LITERAL, Syntax, Token, tokens};
pub use workspace::is_as_handed_in;
