//! Reads what kind of problem a package is, and refuses the kinds that cannot be graded.

use crate::course::dialect::Dialect;
use crate::files::yaml::{Mapping, find, strings, text};
use crate::model::{Result, bail};
use std::path::Path;

/// The words that `type` and `validation` may hold.
const SUPPORTED_WORDS: [&str; 7] = [
    "pass-fail",
    "scoring",
    "interactive",
    "multi-pass",
    "default",
    "custom",
    "score",
];

/// What problem.yaml says of the kind of problem, in either version's words.
pub struct ProblemKind {
    pub dialect: Dialect,
    /// Whether the version is 2025-09 itself, which is stricter than its drafts.
    pub is_final_2025: bool,
    pub scored: bool,
    /// Whether a legacy package's validator scores each case.
    pub validator_scores: bool,
    pub interactive: bool,
    pub multi_pass: bool,
    pub custom_validator: bool,
}

impl ProblemKind {
    pub fn of(yaml: &Mapping, folder: &Path) -> Result<Self> {
        let version = find(yaml, "problem_format_version").map_or("legacy".into(), text);
        let dialect = dialect_of(&version)?;
        let words = [strings(yaml.get("type")), strings(yaml.get("validation"))].concat();
        check_supported(&words, yaml, folder)?;

        let has = |word: &str| words.iter().any(|given| given == word);
        let interactive = has("interactive");
        let multi_pass = has("multi-pass");
        // A modern package asks for a custom validator simply by containing one.
        let holds_validator =
            dialect == Dialect::Modern && !has("default") && has_validator_folder(folder);
        Ok(Self {
            dialect,
            is_final_2025: version == "2025-09",
            scored: has("scoring"),
            validator_scores: has("score"),
            interactive,
            multi_pass,
            custom_validator: has("custom") || interactive || multi_pass || holds_validator,
        })
    }
}

fn dialect_of(version: &str) -> Result<Dialect> {
    match version.trim_end_matches("-draft") {
        "legacy" | "legacy-icpc" => Ok(Dialect::Legacy),
        "2023-07" | "2025-09" => Ok(Dialect::Modern),
        _ => bail!(
            Course,
            "`problem_format_version: {version}` is not supported, only legacy, 2023-07 and 2025-09"
        ),
    }
}

fn check_supported(words: &[String], yaml: &Mapping, folder: &Path) -> Result<()> {
    for word in words {
        if !SUPPORTED_WORDS.contains(&word.as_str()) {
            bail!(Course, "`{word}` problems are not supported");
        }
    }
    for key in ["grading.objective", "scoring.objective"] {
        if find(yaml, key).is_some_and(|objective| objective == "min") {
            bail!(
                Course,
                "`objective: min` is not supported: a higher score is always better here"
            );
        }
    }
    if folder.join("static_validator").exists() {
        bail!(Course, "static_validator is not supported");
    }
    Ok(())
}

fn has_validator_folder(package: &Path) -> bool {
    package.join("output_validator").is_dir() || package.join("output_validators").is_dir()
}
