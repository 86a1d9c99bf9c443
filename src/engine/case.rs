//! Judges one program on one case. It sees the problem's rules and nothing else of it.

use super::attempt::Attempt;
use super::workshop::{Station, Workshop};
use crate::model::{Afterwards, Case, CaseResult, Check, Clock, Result, Rules, Validator, Verdict};
use crate::program::Program;

pub struct CaseJudge<'a, 'w> {
    workshop: &'a Workshop<'w>,
    rules: &'a Rules,
    /// Built in the order of [`validators_of`].
    validators: Vec<(&'a Validator, Program)>,
}

pub struct Judged {
    pub result: CaseResult,
    /// Whether another day would give the same verdict, so that it may be cached.
    pub lasting: bool,
}

pub(super) fn validators_of(check: &Check) -> Vec<(&Validator, &'static str)> {
    match check {
        Check::Compare | Check::Builtin(_) => Vec::new(),
        Check::Checkers(checkers) => checkers.iter().map(|checker| (checker, "checker")).collect(),
        Check::Interactor { interactor, then: Afterwards::Checker(checker) } => {
            vec![(interactor, "interactor"), (checker, "checker")]
        }
        Check::Interactor { interactor, .. } => vec![(interactor, "interactor")],
    }
}

impl<'a, 'w> CaseJudge<'a, 'w> {
    pub fn new(workshop: &'a Workshop<'w>, rules: &'a Rules) -> Result<Self> {
        let built = validators_of(&rules.check)
            .into_iter()
            .map(|(validator, role)| Ok((validator, workshop.tool(&validator.code, rules, role)?)));
        Ok(Self { workshop, rules, validators: built.collect::<Result<_>>()? })
    }

    pub fn judge(&self, program: &Program, case: &Case) -> Judged {
        self.fairly(program, case, &mut |attempt, station| attempt.run(station))
    }

    /// What the program prints on the case, unchecked, or else how it failed.
    pub fn output(&self, program: &Program, case: &Case) -> std::result::Result<Vec<u8>, Box<CaseResult>> {
        let mut printed = Vec::new();
        let Judged { result, .. } =
            self.fairly(program, case, &mut |attempt, station| attempt.run_unchecked(station, &mut printed));
        if result.verdict == Verdict::Ac { Ok(printed) } else { Err(Box::new(result)) }
    }

    /// Makes an attempt, and a second one alone if load may have decided the first.
    fn fairly(
        &self,
        program: &Program,
        case: &Case,
        work: &mut dyn FnMut(&mut Attempt, &mut Station) -> Result<CaseResult>,
    ) -> Judged {
        let mut attempt = |alone: bool| {
            let mut attempt = Attempt::new(self.rules, &self.validators, program, case, alone);
            let mut result = self.workshop.at_station(alone, |station| work(&mut attempt, station));
            if result.as_ref().is_ok_and(|result| result.verdict == Verdict::Re) {
                // A runtime that cannot start here crashes every program.
                result = self.workshop.builder.prove(program.language()).and(result);
            }
            attempt.finish(result)
        };
        let (mut result, doubtful) = attempt(false);
        if doubtful {
            result = CaseResult { rerun: true, ..attempt(true).0 };
        }
        let depends_on_load = result.verdict == Verdict::Tle && (doubtful || result.clock == Some(Clock::Wall));
        // It may be installed by tomorrow.
        let lacks_module = result.evidence.as_ref().is_some_and(|evidence| {
            ["No module named", "Cannot find module"].iter().any(|sign| evidence.stderr.contains(sign))
        });
        Judged { lasting: result.verdict != Verdict::Je && !depends_on_load && !lacks_module, result }
    }
}
