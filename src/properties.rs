//! The settings that all property tests share.

use proptest::test_runner::{Config, RngSeed};

/// The same inputs on every run, so that a test never fails by chance.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
