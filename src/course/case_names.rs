//! The ways in which contests and judges name their test files.

use crate::model::names::{file_name_of, folder_of};
use regex_lite::Regex;
use std::sync::LazyLock;

/// Whether a test file is a case's input or its answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Input,
    Answer,
}

/// The commonest endings. Checking them first saves running the patterns on nearly every file.
const PLAIN_ENDINGS: [(&str, Side); 3] = [
    (".in", Side::Input),
    (".out", Side::Answer),
    (".ans", Side::Answer),
];

/// The naming schemes for test files. A pattern's capture groups, joined, give the case's name.
static SCHEMES: LazyLock<Vec<(Regex, Side)>> = LazyLock::new(|| {
    [
        // Notepad adds the .txt; Hydro numbers the extension.
        (r"(?i)^(.+)\.in(\d*)(?:\.txt)?$", Side::Input),
        (r"(?i)^(.+)\.(?:out|ans)(\d*)(?:\.txt)?$", Side::Answer),
        (r"(?i)^(.+)\.ou(\d+)$", Side::Answer),
        // HackerRank, CMS and Hydro.
        (r"(?i)^(.*?)input[-_.]?(\d[^.]*)\.txt$", Side::Input),
        (r"(?i)^(.*?)output[-_.]?(\d[^.]*)\.txt$", Side::Answer),
        // USACO, and Polygon.
        (r"^(?:I\.)?(\d+)$", Side::Input),
        (r"^(?:O\.(\d+)|(\d+)\.a)$", Side::Answer),
    ]
    .map(|(pattern, side)| (Regex::new(pattern).expect("the patterns are fixed"), side))
    .into()
});

/// Returns the side whose files a folder holds, if it has a name such as `in` or `output`.
pub fn side_of_folder(name: &str) -> Option<Side> {
    match name.to_lowercase().as_str() {
        "in" | "input" => Some(Side::Input),
        "out" | "output" => Some(Side::Answer),
        _ => None,
    }
}

/// Whether a file that matches no naming scheme still looks as if it was meant to be a test file.
pub fn resembles_case(path: &str) -> bool {
    let mut words = file_name_of(path).split(|character: char| !character.is_alphabetic());
    words.any(|word| {
        side_of_folder(word).is_some()
            || ["ans", "expected"].contains(&word.to_lowercase().as_str())
    })
}

/// Returns the case and the side that a file belongs to, given its path inside the problem.
pub fn classify(path: &str) -> Option<(String, Side)> {
    let mut parts: Vec<&str> = path.split('/').collect();
    let file = parts.pop()?;
    let folder_side = parts.iter().rev().find_map(|part| side_of_folder(part));
    parts.retain(|part| side_of_folder(part).is_none());
    let named = by_plain_ending(file).or_else(|| by_scheme(file));
    // A folder such as `in` decides the side, and makes a case of any file but a README.
    let (name, side) = match (named, folder_side) {
        (Some((name, side)), _) => (name, folder_side.unwrap_or(side)),
        (None, Some(side)) if !file.to_lowercase().starts_with("readme") => {
            (file.strip_suffix(".txt").unwrap_or(file).into(), side)
        }
        _ => return None,
    };
    parts.push(&name);
    Some((parts.join("/"), side))
}

/// Like [`classify`], for names such as `in.1.txt` and `out1.txt`. Stray files often have such names too, so
/// this is only for a folder that has no other cases.
pub fn classify_by_prefix(path: &str) -> Option<(String, Side)> {
    static PREFIXED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^(in|out)[-_.]?(\d.*)\.txt$").expect("the pattern is fixed")
    });
    let parts = PREFIXED.captures(file_name_of(path))?;
    Some((
        format!("{}{}", folder_of(path), &parts[2]),
        side_of_folder(&parts[1])?,
    ))
}

fn by_plain_ending(file: &str) -> Option<(String, Side)> {
    for (ending, side) in PLAIN_ENDINGS {
        if let Some(name) = file.strip_suffix(ending) {
            return Some((name.into(), side));
        }
    }
    None
}

fn by_scheme(file: &str) -> Option<(String, Side)> {
    let (pattern, side) = SCHEMES.iter().find(|(pattern, _)| pattern.is_match(file))?;
    let captures = pattern.captures(file)?;
    // Capture 0 is the whole match.
    let groups = captures.iter().skip(1).flatten();
    let name = groups.map(|group| group.as_str()).collect();
    Some((name, *side))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_scheme_pairs_up() {
        for (input, answer, name) in [
            ("test/sample-1.in", "test/sample-1.out", "test/sample-1"),
            ("A1.IN", "A1.ANS", "A1"),
            ("1.in.txt", "1.out.txt", "1"),
            ("input1.txt", "output1.txt", "1"),
            ("a.in1", "a.ou1", "a1"),
            ("a.in2", "a.out2", "a2"),
            ("in/hand_01.txt", "out/hand_01.txt", "hand_01"),
            ("in/7", "out/7", "7"),
            ("input/input00.txt", "output/output00.txt", "00"),
            ("tests/01", "tests/01.a", "tests/01"),
            ("I.1", "O.1", "1"),
            (
                "big/in/random_00.in",
                "big/out/random_00.out",
                "big/random_00",
            ),
        ] {
            assert_eq!(classify(input), Some((name.into(), Side::Input)));
            assert_eq!(classify(answer), Some((name.into(), Side::Answer)));
        }
        for other in [
            "README.md",
            "in/README.md",
            "input_format.txt",
            "check.cpp",
            "libx.a",
            "config.yml",
        ] {
            assert_eq!(classify(other), None, "{other}");
        }
    }

    /// Each scheme's input and answer, and the case that they make. `@` is a stem and `#` a number.
    const SCHEMES_IN_USE: [[&str; 3]; 8] = [
        ["@.in", "@.out", "@"],
        ["@.IN", "@.ANS", "@"],
        ["@.in.txt", "@.out.txt", "@"],
        ["@.in#", "@.ou#", "@#"],
        ["in/@.txt", "out/@.txt", "@"],
        ["input/input#.txt", "output/output#.txt", "#"],
        ["#", "#.a", "#"],
        ["I.#", "O.#", "#"],
    ];

    proptest::proptest! {
        #![proptest_config(crate::properties::seeded(500))]

        #[test]
        fn any_name_pairs_up_in_any_scheme(
            scheme in proptest::sample::select(SCHEMES_IN_USE.to_vec()),
            group in "(g[a-z0-9 ]{0,5}/){0,2}",
            stem in "[a-hA-H0-9é][a-hA-H0-9é_ -]{0,8}",
            number in "[0-9]{1,3}",
        ) {
            let fill = |form: &str| group.clone() + &form.replace('@', &stem).replace('#', &number);
            let [input, answer, name] = scheme.map(fill);
            assert_eq!(classify(&input), Some((name.clone(), Side::Input)));
            assert_eq!(classify(&answer), Some((name, Side::Answer)));
        }
    }
}
