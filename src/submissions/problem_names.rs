//! Which problem a student's file or folder is named for. Only names are looked at here.

use crate::files::copies::{folded, without_suffix};
use crate::model::names::stem_of;

/// The problem that a file or folder is named for.
pub fn problem_named<'a>(name: &str, problems: &'a [String]) -> Option<&'a str> {
    let squeezed = |text: &str| folded(text).replace(['-', '_', ' '], "");
    let stems = |name: &str| {
        [
            name,
            name.rsplit_once('.').map_or(name, |(stem, _)| stem),
            name.split('.').next().unwrap_or(name),
        ]
        .map(String::from)
    };
    let (as_given, bare) = (stems(name), stems(&without_suffix(name).0));
    let once_less = stems(
        as_given[2]
            .rsplit_once('-')
            .filter(|(_, copy)| copy.parse::<u32>().is_ok())
            .map_or(name, |(stem, _)| stem),
    );
    // `p-1.c` is a copy of p.c before it is p1.c, unless a problem is called just that.
    type Form<'a> = &'a dyn Fn(&str) -> String;
    let tries: [(&[String; 3], Form); 6] = [
        (&as_given, &|text| text.into()),
        (&as_given, &folded),
        (&once_less, &folded),
        (&bare, &folded),
        (&as_given, &squeezed),
        (&bare, &squeezed),
    ];
    tries
        .iter()
        .find_map(|(stems, form)| {
            stems
                .iter()
                .map(|stem| form(stem))
                .find_map(|stem| problems.iter().find(|problem| form(problem) == stem))
        })
        .map(String::as_str)
}

/// The one problem that a longer name has among its words, as `hw1_sum.c` has.
pub fn problem_within<'a>(path: &str, problems: &'a [String]) -> Option<&'a str> {
    let spaced = |text: &str| {
        format!(
            " {} ",
            folded(text).replace(|character: char| !character.is_alphanumeric(), " ")
        )
    };
    let words = spaced(stem_of(path));
    let mut within = problems
        .iter()
        .filter(|problem| words.contains(&spaced(problem)));
    within
        .next()
        .filter(|_| within.next().is_none())
        .map(String::as_str)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_as_people_and_sites_write_them() {
        let problems = [
            "sum",
            "p",
            "p1",
            "q-1",
            "knight-tour",
            "caf\u{e9}",
            "过河卒",
        ]
        .map(String::from);
        for (name, problem) in [
            ("Sum.JAVA", "sum"),
            ("sum (2).cpp", "sum"),
            ("sum-1.cpp", "sum"),
            ("sum(1)-3.py", "sum"),
            ("sum - Copy.c", "sum"),
            ("sum.cpp.cpp", "sum"),
            ("p-1.c", "p"),
            ("q-1.c", "q-1"),
            ("q-1-1.c", "q-1"),
            ("KnightTour.java", "knight-tour"),
            ("cafe\u{301}.py", "caf\u{e9}"),
            ("过河卒（1）.cpp", "过河卒"),
            ("summary.py", ""),
            ("sum2.py", ""),
        ] {
            assert_eq!(
                problem_named(name, &problems).unwrap_or_default(),
                problem,
                "{name}"
            );
        }
    }
}
