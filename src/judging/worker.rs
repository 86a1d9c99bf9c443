//! The runners that one thread judges with.

use super::validator::ValidatorRunner;
use crate::exec::{Runner, Sandbox};
use crate::model::Result;

pub struct Worker<'a> {
    /// Runs submissions and compilers.
    pub runner: Runner<'a>,
    /// Runs checkers and interactors. It is set up on first use, as most problems have none.
    for_validators: Option<ValidatorRunner<'a>>,
    sandbox: &'a Sandbox,
}

impl<'a> Worker<'a> {
    pub fn new(sandbox: &'a Sandbox) -> Result<Self> {
        Ok(Self {
            runner: Runner::new(sandbox)?,
            for_validators: None,
            sandbox,
        })
    }

    pub(super) fn both_runners(&mut self) -> Result<(&mut Runner<'a>, &mut ValidatorRunner<'a>)> {
        let for_validators = match self.for_validators.take() {
            Some(existing) => existing,
            None => ValidatorRunner::new(self.sandbox)?,
        };
        Ok((&mut self.runner, self.for_validators.insert(for_validators)))
    }
}
