//! What counts as white space and as a token, for comparing and for explaining alike.

/// Whether the byte is a space, or lies between tab and carriage return.
#[inline(always)]
pub fn is_space(byte: u8) -> bool {
    byte == b' ' || (b'\t'..=b'\r').contains(&byte)
}

pub fn tokens(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes
        .split(|&byte| is_space(byte))
        .filter(|token| !token.is_empty())
}
