//! Guesses at what an output would be without its prompts and debug lines.

use crate::judging::compare::Number;
use crate::judging::tokens::{is_space, tokens};
use crate::model::Mode;
use regex_lite::Regex;
use std::collections::HashSet;
use std::sync::LazyLock;

const PROMPT_ENDINGS: &[u8] = b":=?>";
const FULL_WIDTH_COLON: &[u8] = "：".as_bytes();

/// The output with its extra text taken out, in each of several ways.
pub fn without_extra_text(answer: &[u8], output: &[u8], mode: Mode) -> Vec<Vec<u8>> {
    let cleaner = Cleaner {
        answer_words: tokens(answer).filter(|token| is_word(token)).collect(),
        mode,
    };
    let lines = || output.split_inclusive(|&byte| byte == b'\n');
    let clean_lines: Vec<&[u8]> = lines().filter(|line| !cleaner.has_stray(line)).collect();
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

/// The first prompt that the answer lacks, and the output without any. Only a request counts here,
/// as a label such as `Sum:` may be a part of the mistake.
pub fn without_prompts(answer: &[u8], output: &[u8]) -> Option<(String, Vec<u8>)> {
    static PROMPT: LazyLock<Regex> = LazyLock::new(|| {
        let request = r"(?:please|enter|input|type in|give|how many|what is)\b";
        let pattern =
            format!(r"(?i)\b{request}(?:[^:?>\n]{{0,80}}[:?>]+[ \t]*\n?|[^\d\n]{{0,80}}\n)");
        Regex::new(&pattern).expect("the pattern is fixed")
    });
    let (answer, output) = (str::from_utf8(answer).ok()?, str::from_utf8(output).ok()?);
    let first = PROMPT
        .find(output)
        .filter(|first| !PROMPT.is_match(answer) && output[..first.start()].trim().is_empty())?;
    Some((
        first.as_str().trim().into(),
        PROMPT.replace_all(output, "").into_owned().into(),
    ))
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

    fn without_strays(&self, text: &[u8]) -> Vec<u8> {
        let pieces = text.split_inclusive(|&byte| is_space(byte));
        let kept: Vec<&[u8]> = pieces
            .filter(|piece| !self.is_stray(piece.trim_ascii()))
            .collect();
        kept.concat()
    }

    /// The whole line, if it has no prompt with a stray word in it.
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
