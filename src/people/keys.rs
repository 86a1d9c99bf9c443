//! Looks people up by an id or a name, however it was typed.

use crate::files::copies::folded;
use std::collections::HashMap;

/// The same for two spellings of one id: spreadsheets drop the zeros before a number, and logins
/// ignore letter case.
pub fn loose_key(id: &str) -> String {
    let is_a_number = id.bytes().all(|byte| byte.is_ascii_digit());
    if is_a_number {
        format!("#{}", id.trim_start_matches('0'))
    } else {
        folded(id)
    }
}

/// The positions in a list of those who have each id.
#[derive(Default)]
pub struct IdIndex {
    exact: HashMap<String, Vec<usize>>,
    loose: HashMap<String, Vec<usize>>,
}

impl IdIndex {
    /// Positions must be added in order.
    pub fn add(&mut self, id: &str, position: usize) {
        for (index, key) in [
            (&mut self.exact, id.to_string()),
            (&mut self.loose, loose_key(id)),
        ] {
            let positions = index.entry(key).or_default();
            if positions.last() != Some(&position) {
                positions.push(position);
            }
        }
    }

    /// Those who have exactly this id or, if nobody has, another spelling of it.
    pub fn find(&self, id: &str) -> &[usize] {
        let found = self
            .exact
            .get(id)
            .or_else(|| self.loose.get(&loose_key(id)));
        found.map_or(&[], Vec::as_slice)
    }
}
