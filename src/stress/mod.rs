//! Makes new cases: answers from the reference solver, and inputs on which a program fails.

mod generator;
mod reference;
mod search;

pub use reference::Reference;
pub use search::{Budget, Finding, Search};
