//! Compares an output with an answer, in bounded memory, and describes the first difference. It
//! reads two streams and runs nothing.

mod choice;
mod contains;
mod loose;
mod mismatch;
mod number;
mod numbers;
mod patterns;
#[cfg(test)]
mod plain_comparer;
mod rows;
mod stream;
mod window;

pub use choice::compare;
pub use mismatch::{Fault, Mismatch};
pub use number::Number;
