//! Lenient readings of YAML values: real packages write a list as a string, and a number as text.

use crate::model::{Result, bail};
use serde_json::Value;

pub type Mapping = serde_json::Map<String, Value>;

pub fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// A list's items, or a string's words.
pub fn strings(value: Option<&Value>) -> Vec<String> {
    match value {
        None | Some(Value::Null) => Vec::new(),
        Some(Value::Array(items)) => items.iter().map(text).collect(),
        Some(Value::Object(flags)) => {
            flags.iter().filter(|(_, set)| **set == true).map(|(flag, _)| flag.clone()).collect()
        }
        Some(other) => text(other).split_whitespace().map(String::from).collect(),
    }
}

pub fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number: &f64| number.is_finite())
}

/// The value at a path of keys such as `limits.memory`, unless it is null.
pub fn find<'a>(mapping: &'a Mapping, path: &str) -> Option<&'a Value> {
    let mut keys = path.split('.');
    keys.next()
        .and_then(|first| mapping.get(first))
        .and_then(|value| keys.try_fold(value, |value, key| value.get(key)))
        .filter(|value| !value.is_null())
}

/// A number that passes the check of `T`, if the key is there.
pub fn checked<T: TryFrom<f64, Error = &'static str>>(mapping: &Mapping, path: &str) -> Result<Option<T>> {
    let Some(value) = find(mapping, path) else { return Ok(None) };
    match T::try_from(number(value).unwrap_or(f64::NAN)) {
        Ok(number) => Ok(Some(number)),
        Err(needed) => bail!("`{path}` is {value}, but {needed}"),
    }
}
