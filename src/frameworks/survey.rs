//! What the text of a test file says: which framework it is for, and which file it tests.

use crate::model::names::{extension_of, file_name_of, stem_of};
use crate::model::{FamilyName, Framework, Result, TestSuite, bail};
use crate::source::{mentions, words};
use regex_lite::Regex;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns are fixed")
}

pub fn framework_of(name: &str, text: &[u8]) -> Option<Framework> {
    let text = String::from_utf8_lossy(text).replace('\r', "\n");
    let has = |sign: &str| pattern(sign).is_match(&text);
    match extension_of(name) {
        "java" if has(r"\borg\.junit\.jupiter\b") => Some(Framework::Junit5),
        "java" if has(r"\borg\.junit\b|\bjunit\.framework\b") => Some(Framework::Junit4),
        "py" if has(
            r"(?m)^\s*(?:import|from) pytest\b|^(?:async )?def test|^class Test\w*(?:\(\s*(?:object)?\s*\))?:",
        ) =>
        {
            Some(Framework::Pytest)
        }
        "py" if has(r"TestCase\b|(?m)^\s+def test\w*\(self") => Some(Framework::Unittest),
        _ if has(r"(?m)^\s*>>> ") => Some(Framework::Doctest),
        _ => None,
    }
}

/// The file name by which the tests know the solver, and so each student's program.
pub fn subject_of(suite: &TestSuite, entry: &str, solver: &[u8], problem: &str) -> Result<String> {
    let own_name = file_name_of(entry);
    if suite.framework().family() != Some(FamilyName::Python) || suite.files.contains_key(own_name)
    {
        return Ok(own_name.into());
    }
    let texts: Vec<_> = suite
        .files
        .values()
        .map(|text| String::from_utf8_lossy(text))
        .collect();
    let tests = texts.join("\n");
    let import =
        pattern(r"(?m)^[\s>.]*(?:from (\w[\w.]*) import (\([^)]*|.*)|import (\w[\w., ]*))");
    let defines = |name: &str| {
        let definition = format!(r"(?m)^(?:async def|def|class) {name}\b|^{name} *[:=]");
        !name.is_empty() && pattern(&definition).is_match(&String::from_utf8_lossy(solver))
    };
    // A module is the solver if it has the solver's name or the problem's, or else its functions.
    let mut candidates = Vec::new();
    let mut imports = Vec::new();
    for found in import.captures_iter(&tests) {
        let modules = found
            .get(1)
            .or(found.get(3))
            .map_or("", |list| list.as_str());
        let imported = found.get(2).map_or("", |names| names.as_str());
        let names = modules
            .split(',')
            .filter_map(|item| item.split_whitespace().next());
        imports.extend(names.map(|module| (module, imported)));
    }
    imports.retain(|(module, _)| !module.starts_with("gradescope_utils"));
    for (module, imported) in imports {
        let uses = pattern(&format!(r"\b{module}\.(\w+)"));
        let mut used: Vec<&str> = uses
            .captures_iter(&tests)
            .filter_map(|name| Some(name.get(1)?.as_str()))
            .collect();
        used.extend(words(imported));
        let signs = [
            module.rsplit('.').next() == Some(stem_of(entry)),
            module == problem.replace('-', "_"),
            used.iter().any(|name| defines(name)),
            imported.trim() == "*" && !["unittest", "pytest", "math"].contains(&module),
        ];
        candidates.extend(
            signs
                .iter()
                .position(|&sign| sign)
                .map(|rank| (rank, module.to_string())),
        );
    }
    match candidates.into_iter().min_by_key(|(rank, _)| *rank) {
        Some((_, module)) => Ok(format!("{}.py", module.replace('.', "/"))),
        // Tests may also start the file as a script, or import it by its name in quotes.
        None if mentions(tests.as_bytes(), stem_of(entry)) => Ok(format!("{}.py", stem_of(entry))),
        None => bail!(
            Course,
            "the tests import nothing from the solver {own_name}, so they would pass whatever a student wrote; give it the name that they import"
        ),
    }
}

/// The top-level names that a file of these tests imports, if they are in Python.
pub fn imported_packages(suite: &TestSuite, text: &[u8]) -> Vec<String> {
    if suite.framework().family() != Some(FamilyName::Python) {
        return Vec::new();
    }
    let text = String::from_utf8_lossy(text);
    let import = pattern(r"(?m)^[\s>.]*(?:from +(\w+)|import +([\w., ]+))");
    let lists = import
        .captures_iter(&text)
        .filter_map(|found| found.get(1).or(found.get(2)));
    let names = lists.flat_map(|list| list.as_str().split(','));
    names
        .filter_map(|name| words(name.trim()).next())
        .filter(|name| !name.is_empty())
        .map(Into::into)
        .collect()
}

pub fn imports_junit_4(text: &[u8]) -> bool {
    let import = pattern(
        r"(?m)^\s*import +(?:static +)?(?:org\.junit\.(?:[A-Z*]|rules|runner|experimental|function)|junit\.framework)",
    );
    import.is_match(&String::from_utf8_lossy(text))
}

/// The paths of the files that a file of these tests loads from the class path, if they are in Java.
pub fn resources_named_in(suite: &TestSuite, text: &[u8]) -> Vec<String> {
    if suite.framework().family() != Some(FamilyName::Java) {
        return Vec::new();
    }
    let text = String::from_utf8_lossy(text);
    let uses =
        pattern(r#"\bresources *= *(?:\{[^}]*|"[^"]*")|\bgetResource(?:AsStream)?\( *"[^"]*""#);
    let lists = uses.find_iter(&text).map(|found| found.as_str());
    let names = lists.flat_map(|list| list.split('"').skip(1).step_by(2));
    names
        .filter(|name| !name.contains(".."))
        .map(|name| name.trim_start_matches('/').into())
        .collect()
}
