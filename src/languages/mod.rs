//! From source files to something that can be run. Languages are data: see `languages.toml`.

mod build;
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
