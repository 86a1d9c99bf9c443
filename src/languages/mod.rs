//! What the judge knows of each language. Most of that is data, in `languages.toml`, and
//! the rest is in `families/`. Nothing is
//! built or run here.

mod adapt;
mod admission;
mod driver;
mod families;
mod language;
mod placeholders;
mod staging;
mod table;

pub use adapt::for_rules;
pub use admission::{Unbuildable, admit, rejected};
pub use driver::{Driver, SOLUTION};
pub use families::{Probe, SUPPORT_FOLDER, StartUpHook, java};
pub use language::{Language, LanguageSettings, Words, is_called_main};
pub use placeholders::fault_in_command;
pub use staging::{OwnName, header_text, source_name, source_text};
pub use table::{Languages, OWN_BINARY, SQL};
