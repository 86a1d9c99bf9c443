//! The units in which sizes are given.

/// The bytes in a mebibyte.
pub const MIB: u64 = 1 << 20;
