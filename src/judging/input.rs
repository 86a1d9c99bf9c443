//! The forms in which a case's input can be fed to a program.

use crate::building::Program;
use crate::exec::Piece;
use crate::files::{first_bytes, open_data, unterminated};
use crate::model::{Blame, Case, OrBlame, Result, Rules, TryReason};
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;

const INPUT_BYTES_SEARCHED: u64 = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
pub enum InputForm {
    /// In UTF-8, with LF line ends and a final one.
    Cleaned,
    /// The same, but with no final line break added.
    Unterminated,
    AsSaved,
}

/// How a case's input is given to a program. It may differ between the tries at one case.
#[derive(Clone, Copy)]
pub struct Feeding {
    pub(super) form: InputForm,
    /// Whether the author's own test inputs are taken out of the working folder.
    pub(super) hides_trial_inputs: bool,
    /// Set where the input is typed, and prompts are dropped.
    pub(super) typed_by: Option<Piece>,
}

impl Feeding {
    pub fn usual(rules: &Rules, case: &Case) -> Self {
        Self {
            form: InputForm::usual(rules, case),
            hides_trial_inputs: false,
            typed_by: (rules.ignores_prompts && rules.input_file.is_none()).then_some(Piece::Line),
        }
    }

    /// The other feedings to try when the usual one fails, each with the reason for that try.
    pub fn fallbacks(rules: &Rules, case: &Case, program: &Program) -> Vec<(Self, TryReason)> {
        let usual = Self::usual(rules, case);
        let mut fallbacks = Vec::new();
        for form in InputForm::fallbacks(rules, case) {
            let reason = match form {
                InputForm::AsSaved => TryReason::InputAsSaved,
                _ => TryReason::NoFinalLineBreak,
            };
            fallbacks.push((Self { form, ..usual }, reason));
        }
        if !trial_files(rules, case, program).is_empty() {
            fallbacks.push((
                Self {
                    hides_trial_inputs: true,
                    ..usual
                },
                TryReason::WithoutOwnFiles,
            ));
        }
        if usual.typed_by.is_some() {
            // A loop that asks for each number of one line waits for only the first of them.
            if has_a_space(case) {
                fallbacks.push((
                    Self {
                        typed_by: Some(Piece::Word),
                        ..usual
                    },
                    TryReason::TypedByWord,
                ));
            }
            // Also try untyped input with no prompts dropped, as a right program may be unable to read from
            // a pipe.
            fallbacks.push((
                Self {
                    typed_by: None,
                    ..usual
                },
                TryReason::NotTyped,
            ));
        }
        fallbacks
    }
}

impl InputForm {
    fn usual(rules: &Rules, case: &Case) -> Self {
        let is_cleaned = rules
            .clean_input
            .unwrap_or(case.options.cleans_input || !case.options.comparison.keeps_bytes());
        if is_cleaned {
            Self::Cleaned
        } else {
            Self::AsSaved
        }
    }

    /// The forms that get a try when the usual one fails. An answer may have been made from an input
    /// without a final line break, and then the one that we add must not cost anyone the case.
    fn fallbacks(rules: &Rules, case: &Case) -> Vec<Self> {
        let is_free = rules.clean_input.is_none() && Self::usual(rules, case) == Self::Cleaned;
        let Some(saved_length) = length_if_unterminated(case).filter(|_| is_free) else {
            return Vec::new();
        };
        let cleaned = Self::Unterminated
            .open(case)
            .ok()
            .and_then(|mut input| io::copy(&mut input, &mut io::sink()).ok());
        if cleaned == Some(saved_length) {
            vec![Self::Unterminated]
        } else {
            vec![Self::Unterminated, Self::AsSaved]
        }
    }

    pub(super) fn open(self, case: &Case) -> Result<Box<dyn Read>> {
        match self {
            Self::Unterminated => Ok(Box::new(unterminated(
                File::open(&case.input).reading(Blame::Course, &case.input)?,
            ))),
            Self::Cleaned | Self::AsSaved => open_data(&case.input, self == Self::AsSaved),
        }
    }
}

/// The author's own files that may get in a case's way: their trial inputs, and any file at a path that
/// the case names and does not give. The case may well be about a file that is not there.
pub(super) fn trial_files(rules: &Rules, case: &Case, program: &Program) -> Vec<String> {
    let mut files = program.trial_inputs().to_vec();
    if program.data_files().is_empty() {
        return files;
    }
    let input = File::open(&case.input).and_then(|file| first_bytes(file, INPUT_BYTES_SEARCHED));
    let input = String::from_utf8_lossy(&input.unwrap_or_default()).into_owned();
    let arguments = case.options.arguments.iter().map(String::as_str);
    for word in arguments.chain(input.split_whitespace()) {
        let path = word.trim_start_matches("./");
        let is_given = rules.files.contains_key(path) || case.options.files.contains_key(path);
        if program.data_files().contains(path) && !is_given {
            files.push(path.into());
        }
    }
    files
}

fn has_a_space(case: &Case) -> bool {
    let start = File::open(&case.input).and_then(|file| first_bytes(file, INPUT_BYTES_SEARCHED));
    start.is_ok_and(|start| start.contains(&b' '))
}

/// The size of the input file, if it is not empty and its last line has no line break.
fn length_if_unterminated(case: &Case) -> Option<u64> {
    let file = File::open(&case.input).ok()?;
    let length = file.metadata().ok()?.len();
    let mut end = [0; 2];
    let count = file.read_at(&mut end, length.saturating_sub(2)).ok()?;
    // The second ending is that of UTF-16.
    let is_terminated = matches!(end[..count], [] | [.., b'\n'] | [b'\n', 0]);
    (!is_terminated).then_some(length)
}
