//! Java ties a file's name to its public class, and starts from a class rather than a file.

use super::scan::without_comments;
use crate::model::names::stem_of;
use std::path::Path;

/// The types that a file declares outside any other, each with whether it is public.
fn top_level_types(text: &[u8]) -> Vec<(String, bool)> {
    let mut depth = 0i32;
    let outer_character = |character: char| {
        depth +=
            i32::from(matches!(character, '{' | '(')) - i32::from(matches!(character, '}' | ')'));
        if depth == 0 && (character.is_alphanumeric() || "_$".contains(character)) {
            character
        } else {
            ' '
        }
    };
    let outer: String = without_comments(text)
        .chars()
        .map(outer_character)
        .collect();
    let (mut types, mut public) = (Vec::new(), false);
    let mut words = outer.split_whitespace();
    while let Some(word) = words.next() {
        match word {
            "public" => public = true,
            "class" | "interface" | "enum" | "record" => types.extend(
                words
                    .next()
                    .map(|name| (name.to_string(), std::mem::take(&mut public))),
            ),
            _ => {}
        }
    }
    types
}

/// The name that javac insists on, if the file has a public class.
pub fn required_stem(text: &[u8]) -> Option<String> {
    top_level_types(text)
        .into_iter()
        .find_map(|(name, public)| public.then_some(name))
}

/// The compiled class with a main method, by preference one from the entry file.
pub fn main_class(build: &Path, entry: &str, entry_text: &[u8]) -> Option<String> {
    let classes = if build.join("classes").is_dir() {
        build.join("classes")
    } else {
        build.into()
    };
    let own_types = top_level_types(entry_text);
    let files = walkdir::WalkDir::new(&classes)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    let runnable = files.filter(|file| {
        std::fs::read(file.path()).is_ok_and(|bytes| declares_main(&bytes) == Some(true))
    });
    let names = runnable.filter_map(|file| {
        Some(
            file.path()
                .strip_prefix(&classes)
                .ok()?
                .to_str()?
                .strip_suffix(".class")?
                .replace('/', "."),
        )
    });
    names.min_by_key(|class| {
        let simple = class.rsplit('.').next().unwrap_or(class);
        (
            simple != stem_of(entry),
            !own_types.iter().any(|(name, _)| name == simple),
            simple != "Main",
            simple.contains('$'),
        )
    })
}

/// Reads a class file as far as its methods (JVM specification, chapter 4).
fn declares_main(bytes: &[u8]) -> Option<bool> {
    let mut class = Cursor(bytes.strip_prefix(b"\xca\xfe\xba\xbe")?);
    class.take(4)?;
    let count = class.number(2)?;
    let mut texts: Vec<&[u8]> = vec![b""];
    while texts.len() < count {
        let tag = class.number(1)?;
        let length = match tag {
            1 => class.number(2)?,
            7 | 8 | 16 | 19 | 20 => 2,
            15 => 3,
            5 | 6 => 8,
            _ => 4,
        };
        let content = class.take(length)?;
        // A long or a double takes two slots.
        texts.extend(std::iter::repeat_n(
            content,
            if matches!(tag, 5 | 6) { 2 } else { 1 },
        ));
    }
    class.take(6)?;
    let interfaces = class.number(2)?;
    class.take(2 * interfaces)?;
    // Fields and methods have one layout, and only a method's descriptor starts with a bracket.
    for _ in 0..2 {
        for _ in 0..class.number(2)? {
            class.take(2)?;
            let (name, descriptor) = (*texts.get(class.number(2)?)?, *texts.get(class.number(2)?)?);
            if name == b"main" && matches!(descriptor, b"([Ljava/lang/String;)V" | b"()V") {
                return Some(true);
            }
            for _ in 0..class.number(2)? {
                class.take(2)?;
                let length = class.number(4)?;
                class.take(length)?;
            }
        }
    }
    Some(false)
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    fn number(&mut self, width: usize) -> Option<usize> {
        Some(
            self.take(width)?
                .iter()
                .fold(0, |value, &byte| value << 8 | usize::from(byte)),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_public_top_level_class_names_the_file() {
        let stem = |text: &str| required_stem(text.as_bytes());
        assert_eq!(
            stem("// public class Old\nclass A { char c = '{'; public class B {} }\npublic final class 骑士 {}")
                .as_deref(),
            Some("骑士")
        );
        assert_eq!(
            stem(
                "@Uses(X.class) class A { String s = \"} public class C\"; public static class B {} }"
            ),
            None
        );
    }
}
