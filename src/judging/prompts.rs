//! Takes the prompts out of what a program printed, and shows its dialogue as a screen would.

use crate::exec::Waits;
use crate::model::text;

const DIALOGUE_LINES: usize = 20;

/// Returns the output without its prompts. A prompt is the text on the unfinished line at one of the `waits`,
/// which are the offsets in the output at which the program waited for input.
fn without_prompts(output: &[u8], waits: &[u64]) -> Vec<u8> {
    let mut kept = Vec::new();
    let mut start = 0;
    for &wait in waits {
        // The person's Enter starts a new line on the screen, so only the text since then counts.
        let end = output.len().min(wait as usize);
        let finished =
            memchr::memrchr(b'\n', &output[start..end]).map_or(0, |line_break| line_break + 1);
        kept.extend(&output[start..start + finished]);
        start = end;
    }
    kept.extend(&output[start..]);
    kept
}

/// Returns the versions of the output that may count as the program's answer, with and without prompts, the
/// likeliest first. There is always at least one.
pub fn readings(output: Vec<u8>, waits: &Waits) -> Vec<Vec<u8>> {
    let mut readings = vec![without_prompts(&output, &waits.printed)];
    // A program may print its result with no line break, and then wait for a key before it ends.
    if let [before_the_end @ .., _] = &waits.printed[..]
        && waits.met_the_end
    {
        readings.push(without_prompts(&output, before_the_end));
    }
    readings.push(output);
    readings.dedup();
    readings
}

/// Interleaves the output with the typed input, as a terminal would show them. Both may be truncated.
pub fn dialogue(output: &[u8], input: &[u8], waits: &Waits) -> String {
    let mut screen = Vec::new();
    let mut typed = input.split_inclusive(|&byte| byte == b'\n');
    let mut start = 0;
    for &wait in &waits.printed {
        let end = output.len().min(wait as usize);
        screen.extend(&output[start..end]);
        screen.extend(typed.next().unwrap_or_default());
        start = end;
    }
    screen.extend(&output[start..]);
    text::head(&screen, DIALOGUE_LINES)
}
