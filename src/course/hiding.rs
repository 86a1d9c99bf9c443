//! The `hidden` patterns, and what each of them matches.

use super::config::Settings;
use crate::model::names::without_values;
use crate::model::{Blame, OrBlame, Result};
use globset::{Glob, GlobMatcher};
use std::path::Path;

/// Those of `hidden`, and one for each hidden group.
pub fn patterns(settings: &Settings) -> Vec<String> {
    let mut patterns = settings.hidden.clone().unwrap_or_default();
    let hidden_groups = settings.groups.iter().filter(|(_, group)| group.hidden);
    patterns.extend(hidden_groups.map(|(name, _)| globset::escape(name)));
    patterns
}

pub fn matcher(pattern: &str) -> Result<GlobMatcher> {
    let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
    let glob = Glob::new(pattern).or_blame(Blame::Course, "a `hidden` pattern is not valid")?;
    Ok(glob.compile_matcher())
}

/// A pattern may be written for a group, a case or a case's file.
pub fn matches_case(matcher: &GlobMatcher, case: &str) -> bool {
    Path::new(case)
        .ancestors()
        .any(|part| matcher.is_match(part))
        || matcher.is_match(format!("{case}.in"))
}

/// It may also be written for a test's file, or for its name without its class or its parameters.
/// The brackets of a name that is copied from a report are meant as they stand.
pub fn matches_test(matcher: &GlobMatcher, name: &str, file: &str) -> bool {
    let bare = without_values(name);
    let mut parts = bare.split('/').chain([file]);
    matches_case(matcher, name)
        || matches_case(matcher, bare)
        || parts.any(|part| matcher.is_match(part))
        || name.ends_with(']') && name.ends_with(matcher.glob().glob())
}
