//! What the judge knows of each language. Most of that is data, in `languages.toml`. Nothing is
//! built or run here.

mod adapt;
mod admission;
mod class_file;
mod driver;
pub mod java;
mod language;
mod placeholders;
mod staging;
mod table;

pub use adapt::{SUPPORT_FOLDER, for_rules};
pub use admission::{Unbuildable, admit, rejected};
pub use driver::{Driver, SOLUTION};
pub use language::{Language, LanguageSettings, Words, is_called_main};
pub use placeholders::fault_in_command;
pub use staging::{OwnName, header_text, source_name, source_text};
pub use table::Languages;
