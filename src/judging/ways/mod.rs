//! The ways to judge a case, one to a file. `passes` and `wrong_answer` hold steps that they share.

mod answer_file;
mod builtin_checker;
mod checker;
mod interactor;
mod passes;
mod wrong_answer;

use super::way::Way;
use crate::model::Rules;

/// The special ways of judging, in order of priority: the first that applies to a problem is used.
const WAYS: &[&dyn Way] = &[
    &interactor::Interactor,
    &checker::Checker,
    &builtin_checker::BuiltinChecker,
];

/// Returns the way to judge a problem. By default the output is compared with the answer file.
pub fn way_for(rules: &Rules) -> &'static dyn Way {
    let special = WAYS.iter().find(|way| way.applies_to(rules));
    special.copied().unwrap_or(&answer_file::AnswerFile)
}
