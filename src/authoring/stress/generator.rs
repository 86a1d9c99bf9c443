//! Generates the reproducible sequence of inputs for a seed.

use crate::authoring::reference::Reference;
use crate::building::Program;
use crate::builtin::Builtin;
use crate::files::{cleaned, first_bytes};
use crate::judging::Tool;
use crate::model::{Blame, Context, OrBlame, Result, bail};

/// The number of inputs over which sizes climb from 1 to the largest. They then start again, so that even a
/// slow program meets large inputs.
const ROUND: u64 = 50;

pub struct Generator<'a, 'e> {
    reference: &'a Reference<'a, 'e>,
    maker: Maker,
    seed: u64,
    max_size: u32,
}

enum Maker {
    Builtin(&'static Builtin),
    Program(Box<Program>),
}

impl<'a, 'e> Generator<'a, 'e> {
    pub fn new(reference: &'a Reference<'a, 'e>, seed: u64, max_size: u32) -> Result<Self> {
        let problem = reference.problem;
        let maker = match (&problem.generator, reference.builtin()) {
            (Some(code), _) => {
                let tool = Tool {
                    code,
                    title: "generator",
                };
                let program = reference.executor.build_tool(&tool, &problem.rules)?;
                Maker::Program(Box::new(program))
            }
            (None, Some(builtin)) => Maker::Builtin(builtin),
            (None, None) => bail!(
                Course,
                "{0} has no generator: under [problems.{0}] in judge.toml, set \
                 `generator` to a program that takes a seed and a size and prints an input",
                problem.name
            ),
        };
        Ok(Self {
            reference,
            maker,
            seed,
            max_size,
        })
    }

    pub fn is_builtin(&self) -> bool {
        matches!(self.maker, Maker::Builtin(_))
    }

    /// Returns the size of the input at this index. Sizes grow geometrically in a round, so most are small.
    pub fn size_at(&self, index: u64) -> u32 {
        let share_of_round = (index % ROUND) as f64 / (ROUND - 1) as f64;
        f64::from(self.max_size).powf(share_of_round).round() as u32
    }

    /// The seed of one input. It fits a signed 32-bit integer, as generators tend to assume.
    fn seed_at(&self, index: u64) -> u32 {
        let digest = blake3::hash([self.seed, index].map(u64::to_le_bytes).as_flattened());
        let first_four = std::array::from_fn(|place| digest.as_bytes()[place]);
        u32::from_le_bytes(first_four) >> 1
    }

    pub fn input(&self, index: u64, size: u32) -> Result<Vec<u8>> {
        let seed = self.seed_at(index);
        match &self.maker {
            Maker::Builtin(builtin) => {
                let mut random = fastrand::Rng::with_seed(seed.into());
                Ok((builtin.generate)(&mut random, size).into())
            }
            Maker::Program(program) => self.run(program, seed, size),
        }
    }

    fn run(&self, program: &Program, seed: u32, size: u32) -> Result<Vec<u8>> {
        let Reference {
            executor, problem, ..
        } = self.reference;
        let printed = executor.output_of(
            program,
            "generator",
            &[seed.to_string(), size.to_string()],
            b"",
            &problem.rules.limits,
        );
        let printed = printed.context(format_args!("with the arguments {seed} {size}"))?;
        if self.reference.keeps_bytes() {
            Ok(printed)
        } else {
            first_bytes(cleaned(printed.as_slice()), u64::MAX)
                .or_blame(Blame::Machine, "cannot read the generated input")
        }
    }
}
