//! Reads YAML with every scalar kept as it was written, since `007`, `n` and `1e9` may be a
//! program's arguments. Values are read leniently: real packages write a list as a string, and a
//! number as text.

use super::read::read_settings;
use crate::model::{Blame, OrBlame, Result, bail};
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer};
use serde_json::Value;
use std::path::Path;

pub type Mapping = serde_json::Map<String, Value>;

/// A file's top-level mapping; empty if the file is empty or absent.
pub fn read_yaml(path: &Path) -> Result<Mapping> {
    if path.exists() {
        parse_yaml(&read_settings(path)?).reading(Blame::Course, path)
    } else {
        Ok(Mapping::new())
    }
}

/// Parses a YAML mapping, keeping each scalar as its text. The first pass finds which values are scalars, so
/// that the second can ask for their text.
pub fn parse_yaml(text: &str) -> std::result::Result<Mapping, Box<serde_saphyr::Error>> {
    let Some(shape) = serde_saphyr::from_str::<Option<Mapping>>(text)? else {
        return Ok(Mapping::new());
    };
    let written = serde_saphyr::with_deserializer_from_str(text, |reader| {
        AsWritten(&shape.into()).deserialize(reader)
    })?;
    Ok(written.as_object().cloned().unwrap_or_default())
}

/// Reads a value again, given its shape from the first reading.
struct AsWritten<'a>(&'a Value);

impl<'de> DeserializeSeed<'de> for AsWritten<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> std::result::Result<Value, D::Error> {
        match self.0 {
            Value::Array(_) => reader.deserialize_seq(self),
            Value::Object(_) => reader.deserialize_map(self),
            Value::Null => Value::deserialize(reader),
            _ => String::deserialize(reader).map(Value::String),
        }
    }
}

impl<'de> de::Visitor<'de> for AsWritten<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a list or a mapping")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut list: A) -> std::result::Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(AsWritten(&self.0[items.len()]))? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: de::MapAccess<'de>>(
        self,
        mut entries: A,
    ) -> std::result::Result<Value, A::Error> {
        let mut mapping = Mapping::new();
        while let Some(key) = entries.next_key::<String>()? {
            let value = entries.next_value_seed(AsWritten(&self.0[&key]))?;
            mapping.insert(key, value);
        }
        Ok(mapping.into())
    }
}

pub fn is_true(value: &Value) -> bool {
    ["true", "yes", "on"]
        .iter()
        .any(|word| text(value).eq_ignore_ascii_case(word))
}

pub fn text(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), String::from)
}

/// Returns a value as a list: a list's items, a string's words, or the keys that a mapping sets to true.
pub fn strings(value: Option<&Value>) -> Vec<String> {
    match value {
        None | Some(Value::Null) => Vec::new(),
        Some(Value::Array(items)) => items.iter().map(text).collect(),
        Some(Value::Object(flags)) => flags
            .iter()
            .filter(|(_, set)| is_true(set))
            .map(|(flag, _)| flag.clone())
            .collect(),
        Some(other) => text(other).split_whitespace().map(String::from).collect(),
    }
}

pub fn number(value: &Value) -> Option<f64> {
    let number: f64 = value.as_str()?.trim().parse().ok()?;
    number.is_finite().then_some(number)
}

/// The value at a path of keys such as `limits.memory`, unless it is null.
pub fn find<'a>(mapping: &'a Mapping, path: &str) -> Option<&'a Value> {
    let mut keys = path.split('.');
    let mut value = mapping.get(keys.next()?)?;
    for key in keys {
        value = value.get(key)?;
    }
    (!value.is_null()).then_some(value)
}

/// Reads the number at `path` and validates it as a `T`. Returns `None` if the key is absent.
pub fn checked<T: TryFrom<f64, Error = &'static str>>(
    mapping: &Mapping,
    path: &str,
) -> Result<Option<T>> {
    let Some(value) = find(mapping, path) else {
        return Ok(None);
    };
    // NaN fails every check, so a value that is not a number gets the same message as one out of range.
    match T::try_from(number(value).unwrap_or(f64::NAN)) {
        Ok(number) => Ok(Some(number)),
        Err(needed) => bail!(Course, "`{path}` is {}, but {needed}", text(value)),
    }
}
