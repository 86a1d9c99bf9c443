//! Decides whether an output is right, and explains why not.

mod compare;
mod crash;
mod dialogue;
mod explain;
mod mistake;
mod number;
#[cfg(test)]
mod plain_comparer;
mod protocol;
mod validator;
mod window;

pub use compare::compare;
pub use crash::examine_crash;
pub use dialogue::converse;
pub use mistake::{likely_mistake, output_digest};
pub use protocol::Ruling;
pub use validator::{Bench, ValidatorRun};

/// Space, and tab to carriage return.
#[inline(always)]
fn is_space(byte: u8) -> bool {
    byte == b' ' || (b'\t'..=b'\r').contains(&byte)
}

fn tokens(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(|&byte| is_space(byte)).filter(|token| !token.is_empty())
}
