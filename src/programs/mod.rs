//! Which files make up a program, and whether their code keeps to the rules of a problem.

mod file_list;
mod own_code;
mod reach;
mod teachers_files;
mod token_rules;

pub use file_list::{FileList, list_files};
pub use own_code::own_code;
pub use reach::CodeIndex;
pub use teachers_files::{files_needed_by, gather};
pub use token_rules::{CodeFile, RuleBreach, RulesCheck, fault_in_rule};
