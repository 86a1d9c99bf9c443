//! Runs a linter on code in the sandbox, and reads what it finds. It knows nothing of points or authors.

mod linter;
mod output;
mod table;
mod texts;

pub use linter::{LintedCode, Linter};
pub use output::{Lint, LintResult};
pub use table::{check_linter_name, ready_linters};
pub use texts::lines_from_starter;
