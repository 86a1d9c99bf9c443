//! The functions that the `sqlite3` shell has and the bundled SQLite lacks: mathematics, and `REGEXP`.
//! A query that works where a student tried it must work here.

use regex_lite::Regex;
use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, Result};

type OfOne = fn(f64) -> f64;
type OfTwo = fn(f64, f64) -> f64;

const FLAGS: FunctionFlags = FunctionFlags::SQLITE_UTF8
    .union(FunctionFlags::SQLITE_DETERMINISTIC)
    .union(FunctionFlags::SQLITE_INNOCUOUS);

/// SQLite turns NaN into NULL, which is its answer outside a function's domain.
const OF_ONE: &[(&str, OfOne)] = &[
    ("acos", f64::acos),
    ("acosh", f64::acosh),
    ("asin", f64::asin),
    ("asinh", f64::asinh),
    ("atan", f64::atan),
    ("atanh", f64::atanh),
    ("cos", f64::cos),
    ("cosh", f64::cosh),
    ("sin", f64::sin),
    ("sinh", f64::sinh),
    ("tan", f64::tan),
    ("tanh", f64::tanh),
    ("degrees", f64::to_degrees),
    ("radians", f64::to_radians),
    ("exp", f64::exp),
    ("sqrt", f64::sqrt),
    ("ln", |x| positive(x).ln()),
    ("log", |x| positive(x).log10()),
    ("log10", |x| positive(x).log10()),
    ("log2", |x| positive(x).log2()),
];
/// These give an integer back unchanged.
const ROUNDINGS: &[(&str, OfOne)] = &[
    ("ceil", f64::ceil),
    ("ceiling", f64::ceil),
    ("floor", f64::floor),
    ("trunc", f64::trunc),
];
const OF_TWO: &[(&str, OfTwo)] = &[
    ("atan2", f64::atan2),
    ("pow", f64::powf),
    ("power", f64::powf),
    ("mod", |x, y| x % y),
    ("log", |base, x| positive(x).ln() / positive(base.ln())),
];

pub fn add_to(database: &Connection) -> Result<()> {
    database.create_scalar_function("pi", 0, FLAGS, |_| Ok(std::f64::consts::PI))?;
    for &(name, function) in OF_ONE {
        database.create_scalar_function(name, 1, FLAGS, move |call| {
            Ok(number(call, 0).map(function))
        })?;
    }
    for &(name, round) in ROUNDINGS {
        database.create_scalar_function(name, 1, FLAGS, move |call| match call.get_raw(0) {
            ValueRef::Integer(whole) => Ok(Value::Integer(whole)),
            _ => Ok(number(call, 0).map(round).into()),
        })?;
    }
    for &(name, function) in OF_TWO {
        database.create_scalar_function(name, 2, FLAGS, move |call| {
            let arguments = number(call, 0).zip(number(call, 1));
            Ok(arguments.map(|(x, y)| function(x, y)))
        })?;
    }
    database.create_scalar_function("regexp", 2, FLAGS, regexp)
}

fn positive(x: f64) -> f64 {
    if x > 0.0 { x } else { f64::NAN }
}

/// An argument as a number. Text counts if it spells one.
fn number(call: &Context, index: usize) -> Option<f64> {
    match call.get_raw(index) {
        ValueRef::Integer(whole) => Some(whole as f64),
        ValueRef::Real(real) => Some(real),
        other => other.as_str().ok()?.trim().parse().ok(),
    }
}

fn text(value: ValueRef) -> Option<String> {
    match value {
        ValueRef::Null => None,
        ValueRef::Integer(whole) => Some(whole.to_string()),
        ValueRef::Real(real) => Some(format!("{real:?}")),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            Some(String::from_utf8_lossy(bytes).into())
        }
    }
}

/// `TEXT REGEXP PATTERN`, which SQLite calls with the pattern first.
fn regexp(call: &mut Context) -> Result<Option<bool>> {
    let Some((pattern, subject)) = text(call.get_raw(0)).zip(text(call.get_raw(1))) else {
        return Ok(None);
    };
    let compiled = call.get_or_create_aux(0, |_| Regex::new(&pattern))?;
    Ok(Some(compiled.is_match(&subject)))
}
