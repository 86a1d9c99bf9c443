//! Which files make up a program, and whether their code keeps to the rules of a problem.

mod companions;
mod token_rules;

pub use companions::{gather, references};
pub use token_rules::{Written, breaches, fault_in_rule};
