//! Compares an output with an answer, in bounded memory, and describes the first difference. It
//! reads two streams and runs nothing.

mod mismatch;
mod number;
#[cfg(test)]
mod plain_comparer;
mod stream;
mod window;

pub use mismatch::{Fault, Mismatch};
pub use number::Number;
pub use stream::compare;
