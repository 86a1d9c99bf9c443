//! Guesses at what an output would be without its prompts and debug lines.

use crate::judging::compare::Number;
use crate::judging::tokens::{is_space, tokens};
use crate::model::Mode;
use regex_lite::{Captures, Regex};
use std::collections::HashSet;
use std::sync::LazyLock;

const PROMPT_ENDINGS: &[u8] = b":=?>";
const FULL_WIDTH_COLON: &[u8] = "：".as_bytes();

/// Returns several guesses at the output without its extra text.
pub fn without_extra_text(answer: &[u8], output: &[u8], mode: Mode) -> Vec<Vec<u8>> {
    let cleaner = Cleaner {
        answer_words: tokens(answer).filter(|token| is_word(token)).collect(),
        mode,
    };
    let lines = || output.split_inclusive(|&byte| byte == b'\n');
    let clean_lines: Vec<&[u8]> = lines().filter(|line| !cleaner.is_an_aside(line)).collect();
    let unprompted_lines: Vec<&[u8]> = lines().map(|line| cleaner.after_prompt(line)).collect();
    let without_prompts = unprompted_lines.concat();

    let mut guesses = vec![clean_lines.concat(), without_prompts.clone()];
    // Where the answer has words, a stray one can change the meaning, as in "not possible".
    if cleaner.answer_words.is_empty() {
        guesses.push(cleaner.without_strays(output));
        guesses.push(cleaner.without_strays(&without_prompts));
    }
    // The whole answer may follow the last prompt.
    if let Some(line) = lines().rfind(|line| cleaner.has_stray(line)) {
        guesses.push(cleaner.after_prompt(line).to_vec());
    }
    guesses
}

/// Returns the output's first prompt and the output without its prompts, if it has one and the answer has
/// none. Only a request or a question counts, as a label such as `Sum:` may be part of the mistake.
pub fn without_prompts(answer: &[u8], output: &[u8]) -> Option<(String, Vec<u8>)> {
    static PROMPT: LazyLock<Regex> = LazyLock::new(|| {
        let request = r"\b(?:please|enter|input|type|give|how many|what is)\b";
        let rest = r"(?:[^:?>\n]{0,80}[:?>]+[ \t]*\n?|[^\d\n-]{0,80}\n?)";
        let question = r"^[^\d?\n]{1,60}\?[ \t]";
        Regex::new(&format!("(?im){request}{rest}|{question}")).expect("the pattern is fixed")
    });
    let (answer, output) = (str::from_utf8(answer).ok()?, str::from_utf8(output).ok()?);
    let first = PROMPT.find(output).filter(|_| !PROMPT.is_match(answer))?;
    // A prompt with no closing punctuation runs on into the answer's first label, which must be kept.
    let label = answer
        .split_whitespace()
        .next()
        .filter(|word| is_word(word.as_bytes()));
    let label_in = |prompt: &str| Some(prompt.rfind(&format!(" {}", label?))? + 1);
    let keep_label = |found: &Captures| {
        label_in(&found[0])
            .map_or("", |start| &found[0][start..])
            .to_string()
    };
    let rest = PROMPT.replace_all(&output[first.start()..], keep_label);
    let prompt = first.as_str();
    let prompt = prompt[..label_in(prompt).unwrap_or(prompt.len())].trim();
    // After a greeting, or without closing punctuation, it counts as a prompt only if what is left has as
    // many words as the answer.
    let greeting = output[..first.start()].trim();
    let is_plain = greeting.is_empty() && prompt.ends_with([':', '?', '>']);
    let has_the_shape = rest.split_whitespace().count() == answer.split_whitespace().count();
    let may_hold_a_result = greeting.contains(|letter: char| letter.is_ascii_digit());
    (is_plain || (has_the_shape && !may_hold_a_result))
        .then(|| (prompt.into(), rest.into_owned().into()))
}

fn is_word(token: &[u8]) -> bool {
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    token.iter().any(is_letter) && Number::at_start(token).is_none()
}

/// Finds and removes stray words, which are those that the answer does not have.
struct Cleaner<'a> {
    answer_words: HashSet<&'a [u8]>,
    mode: Mode,
}

impl Cleaner<'_> {
    fn is_stray(&self, token: &[u8]) -> bool {
        is_word(token) && !self.answer_words.contains(token)
    }

    fn has_stray(&self, text: &[u8]) -> bool {
        tokens(text).any(|token| self.is_stray(token))
    }

    /// Whether the line is extra text, such as a prompt or debug output. A line such as `NO` or `Not Prime`
    /// beside the right one is not: it is a second answer.
    fn is_an_aside(&self, line: &[u8]) -> bool {
        let is_like_the_answer = tokens(line).count() == 1
            || tokens(line).any(|token| self.answer_words.contains(token));
        let is_a_second_answer =
            !self.answer_words.is_empty() && is_like_the_answer && prompt_end(line).is_none();
        self.has_stray(line) && !is_a_second_answer
    }

    fn without_strays(&self, text: &[u8]) -> Vec<u8> {
        let pieces = text.split_inclusive(|&byte| is_space(byte));
        let kept: Vec<&[u8]> = pieces
            .filter(|piece| !self.is_stray(piece.trim_ascii()))
            .collect();
        kept.concat()
    }

    /// Returns the part of the line after its prompt, or the whole line if it has no prompt with a
    /// stray word.
    fn after_prompt<'l>(&self, line: &'l [u8]) -> &'l [u8] {
        let Some(end) = prompt_end(line) else {
            return line;
        };
        let (prompt, rest) = line.split_at(end);
        if !self.has_stray(prompt) {
            line
        } else if self.mode == Mode::Exact {
            rest.trim_ascii_start()
        } else {
            rest
        }
    }
}

/// The offset just past the last character that could end a prompt.
fn prompt_end(line: &[u8]) -> Option<usize> {
    let ascii = line.iter().rposition(|byte| PROMPT_ENDINGS.contains(byte));
    let wide = memchr::memmem::rfind(line, FULL_WIDTH_COLON);
    let past_ascii = ascii.map(|start| start + 1);
    let past_wide = wide.map(|start| start + FULL_WIDTH_COLON.len());
    past_ascii.max(past_wide)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_is_parted_from_the_result_and_from_nothing_else() {
        for (answer, output, parted) in [
            ("6", "Type a number: 7", Some(("Type a number:", "7"))),
            ("6", "Number? 7", Some(("Number?", "7"))),
            ("6", "Enter a number -7", Some(("Enter a number", "-7"))),
            ("6", "Welcome!\nEnter n: 7", Some(("Enter n:", "7"))),
            (
                "Sum: 6",
                "Enter a number Sum: 6",
                Some(("Enter a number", "Sum: 6")),
            ),
            ("Invalid", "Input is wrong\n", None),
            ("6", "Enter 2 numbers 7", None),
            ("6", "7\nEnter n: 6", None),
        ] {
            let found = without_prompts(answer.as_bytes(), output.as_bytes());
            assert_eq!(
                found,
                parted.map(|(prompt, rest)| (prompt.into(), rest.into())),
                "{output}"
            );
        }
    }
}
