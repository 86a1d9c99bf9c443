//! The sequence of inputs that a seed stands for.

use super::Reference;
use crate::files::{cleaned, first_bytes};
use crate::model::{Context, Result, bail};
use crate::problems::Builtin;
use crate::program::Program;

/// Sizes climb from 1 to the largest over this many inputs, then start again, so that even a slow
/// program meets large inputs.
const ROUND: u64 = 50;

pub struct Generator<'a, 'w> {
    reference: &'a Reference<'a, 'w>,
    maker: Maker,
    seed: u64,
    max_size: u32,
}

enum Maker {
    Builtin(&'static Builtin),
    Program(Box<Program>),
}

impl<'a, 'w> Generator<'a, 'w> {
    pub fn new(reference: &'a Reference<'a, 'w>, seed: u64, max_size: u32) -> Result<Self> {
        let problem = reference.problem;
        let maker = match (&problem.generator, reference.builtin()) {
            (Some(code), _) => Maker::Program(Box::new(reference.workshop.tool(code, &problem.rules, "generator")?)),
            (None, Some(builtin)) => Maker::Builtin(builtin),
            (None, None) => bail!(
                "{0} has no generator: under [problems.{0}] in judge.toml, set `generator` to a program that takes a seed and a size and prints an input",
                problem.name
            ),
        };
        Ok(Self { reference, maker, seed, max_size })
    }

    pub fn is_builtin(&self) -> bool {
        matches!(self.maker, Maker::Builtin(_))
    }

    /// Small sizes get most of the turns.
    pub fn size_at(&self, index: u64) -> u32 {
        f64::from(self.max_size).powf((index % ROUND) as f64 / (ROUND - 1) as f64).round() as u32
    }

    pub fn input(&self, index: u64, size: u32) -> Result<Vec<u8>> {
        let digest = blake3::hash([self.seed, index].map(u64::to_le_bytes).as_flattened());
        // It fits a signed 32-bit integer, as generators tend to assume.
        let seed = u32::from_le_bytes(std::array::from_fn(|place| digest.as_bytes()[place])) >> 1;
        let program = match &self.maker {
            Maker::Builtin(builtin) => {
                return Ok((builtin.generate)(&mut fastrand::Rng::with_seed(seed.into()), size).into());
            }
            Maker::Program(program) => program,
        };
        let Reference { workshop, problem, .. } = self.reference;
        let printed =
            workshop.output_of(program, &[seed.to_string(), size.to_string()], b"", &problem.rules.limits, "generator");
        let printed = printed.context(format_args!("with the arguments {seed} {size}"))?;
        if self.reference.keeps_bytes() {
            Ok(printed)
        } else {
            first_bytes(cleaned(printed.as_slice()), u64::MAX).context("cannot read the generated input")
        }
    }
}
