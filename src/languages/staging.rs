//! Makes a file of code acceptable to its compiler: in its encoding, and in its name.

use super::language::Language;
use crate::files::{decoded, first_bytes};
use crate::model::Place;
use crate::model::names::{extension_of, file_name_of, folder_of, stem_of};

/// A Python file declares its encoding in its first two lines, so this much is searched for it.
const ENCODING_DECLARATION_BYTES: usize = 200;

/// A header's text, without a byte-order mark and not in UTF-16.
pub fn header_text(text: &[u8]) -> Vec<u8> {
    first_bytes(decoded(text), u64::MAX).unwrap_or_default()
}

/// The same for a source. A comment saved in an old code page should not fail the build, so stray
/// bytes are replaced too, unless a Python file declares such an encoding.
pub fn source_text(text: &[u8], language: &Language) -> Vec<u8> {
    let text = header_text(text);
    if language.needs_utf8 && !declares_legacy_encoding(&text) {
        return String::from_utf8_lossy(&text).into_owned().into();
    }
    text
}

/// Whether it starts with a line such as `# coding: latin-1`.
fn declares_legacy_encoding(text: &[u8]) -> bool {
    let start = &text[..text.len().min(ENCODING_DECLARATION_BYTES)];
    let start = String::from_utf8_lossy(start).to_lowercase();
    (start.contains("coding:") || start.contains("coding=")) && !start.contains("utf")
}

/// The name with an extension that the language knows and, for Java, the stem that javac wants.
pub fn source_name(name: &str, text: &[u8], language: &Language) -> String {
    let stem = language.quirks().source_stem(stem_of(name), text);
    let extensions = &language.extensions;
    let known = |extension: &str| extensions.iter().find(|known| *known == extension);
    let extension = known(extension_of(name))
        .or(known(&extension_of(name).to_lowercase()))
        .unwrap_or(&extensions[0]);
    format!("{}{stem}.{extension}", folder_of(name))
}

/// A file that is compiled under another name than its author gave it.
#[derive(Default)]
pub struct OwnName {
    pub staged: String,
    pub own: String,
}

impl OwnName {
    /// The place, under the author's name if it is in that file.
    pub fn of_place(&self, mut place: Place) -> Place {
        if file_name_of(&place.file) == self.staged {
            place.file = format!("{}{}", folder_of(&place.file), self.own);
        }
        place
    }

    /// The message, with the author's name wherever it points into that file.
    pub fn put_in(&self, message: String) -> String {
        if self.staged == self.own {
            return message;
        }
        let place = format!(
            r#"(?m)(^|[\s("/]){}([:"]|, line)"#,
            regex_lite::escape(&self.staged)
        );
        let Ok(place) = regex_lite::Regex::new(&place) else {
            return message;
        };
        place
            .replace_all(&message, |found: &regex_lite::Captures| {
                format!("{}{}{}", &found[1], self.own, &found[2])
            })
            .into()
    }
}
