//! The settings by which an output is compared with an answer file.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Ignore the amount and kind of white space
    #[default]
    Tokens,
    /// The same tokens on the same lines
    Lines,
    /// The same bytes
    Exact,
    /// The same numbers in the same order, whatever the other text
    Numbers,
    /// Each line of the answer somewhere in the output, in order
    Contains,
    /// Each line of the answer is a pattern for that line of the output
    Regex,
    /// The same lines, in any order
    Rows,
}

impl Mode {
    /// Whether an output may differ from the answer in more than its white space.
    pub fn is_loose(self) -> bool {
        matches!(self, Self::Numbers | Self::Contains | Self::Regex)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Comparison {
    pub mode: Mode,
    /// Whether to ignore the case of ASCII letters, as Kattis does.
    pub ignore_case: bool,
    /// Whether to ignore the case of all other letters.
    pub ignore_case_beyond_ascii: bool,
    pub tolerance: Option<Tolerance>,
    /// Whether every blank line of the output is a row, as it is when a query selects one NULL.
    pub prints_blank_rows: bool,
}

/// How far a number may be from the answer's. It passes if it is within either bound.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Tolerance {
    pub absolute: f64,
    pub relative: f64,
    /// Whether two integers get the tolerance too, as in Kattis. Otherwise they must be equal.
    pub covers_integers: bool,
}

impl Comparison {
    /// Makes the comparison for this judge's own format, in which one tolerance is both absolute
    /// and relative.
    pub fn native(mode: Mode, tolerance: Option<f64>) -> Self {
        let tolerance = tolerance.map(|bound| Tolerance {
            absolute: bound,
            relative: bound,
            covers_integers: false,
        });
        Self {
            mode,
            tolerance,
            ..Self::default()
        }
    }

    pub fn ignoring_case(self, ignore_case: bool) -> Self {
        Self {
            ignore_case,
            ignore_case_beyond_ascii: ignore_case,
            ..self
        }
    }

    /// Reads the flags of the Kattis default validator.
    pub fn kattis(flags: &[String]) -> Result<Self, String> {
        let mut mode = Mode::Tokens;
        let mut ignore_case = true;
        let mut absolute = None;
        let mut relative = None;
        let mut flags = flags.iter();
        while let Some(flag) = flags.next() {
            match flag.as_str() {
                "case_sensitive" => ignore_case = false,
                "space_change_sensitive" => mode = Mode::Exact,
                "float_absolute_tolerance" => absolute = Some(parse_bound(flag, flags.next())?),
                "float_relative_tolerance" => relative = Some(parse_bound(flag, flags.next())?),
                "float_tolerance" => {
                    absolute = Some(parse_bound(flag, flags.next())?);
                    relative = absolute;
                }
                _ => return Err(format!("the default validator has no flag `{flag}`")),
            }
        }
        let tolerance = absolute.or(relative).map(|_| Tolerance {
            absolute: absolute.unwrap_or(0.0),
            relative: relative.unwrap_or(0.0),
            covers_integers: true,
        });
        Ok(Self {
            prints_blank_rows: false,
            mode,
            ignore_case,
            ignore_case_beyond_ascii: false,
            tolerance,
        })
    }

    /// Whether test data is used as saved, with its line ends and byte-order mark.
    pub fn keeps_bytes(&self) -> bool {
        self.mode == Mode::Exact
    }
}

fn parse_bound(flag: &str, text: Option<&String>) -> Result<f64, String> {
    match text.and_then(|text| text.parse::<f64>().ok()) {
        Some(bound) if bound.is_finite() && bound >= 0.0 => Ok(bound),
        _ => Err(format!("`{flag}` needs a number, 0 or more, after it")),
    }
}
