//! From source files to something that can be run. Languages are data: see `languages.toml`.

mod build;
mod java;
mod language;
mod precompiled;
mod recipe;
mod runnable;
mod scan;
mod toolchain;

pub use build::{Builder, Built, Shortcuts};
pub use language::{Language, LanguageSettings, Languages};
pub use recipe::{Recipe, Unbuildable};
pub use runnable::Program;
pub use scan::{extension_of, file_name_of, mentions, stem_of, without_comments};
