//! The source keeps to the layout in docs/development.md: imports run one way.

use crate::support::shipped;
use regex_lite::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// Each source file, by its module path, with the paths that it names after `crate::` or `super::`.
fn imports() -> BTreeMap<PathBuf, BTreeSet<PathBuf>> {
    let pattern = Regex::new(r"\b(crate|super)\b((?:::\w+)*)(?:::\{([^;]*)\};)?").unwrap();
    let mut imports = BTreeMap::new();
    for entry in walkdir::WalkDir::new(shipped("src")).into_iter().flatten() {
        let Some(name) = entry.relative_path().to_str().unwrap().strip_suffix(".rs") else {
            continue;
        };
        let module = PathBuf::from(name.trim_end_matches("/mod"));
        let text = fs::read_to_string(entry.path()).unwrap();
        let code = text
            .split("mod tests {")
            .next()
            .unwrap()
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"));
        let code = code
            .collect::<Vec<_>>()
            .join("\n")
            .replace("pub(crate)", "")
            .replace("pub(super)", "");
        // A macro must name its own module in full, and `platform` is the other name of `linux`.
        let code = code.replace("$crate", "").replace("platform", "linux");
        let mut named = BTreeSet::new();
        for found in pattern
            .captures_iter(&code)
            .filter(|found| found[0].contains("::"))
        {
            let base = if &found[1] == "super" {
                module.parent().unwrap()
            } else {
                Path::new("")
            };
            let path = base.join(found[2].trim_start_matches(':').replace("::", "/"));
            let list = found.get(3).map_or("", |list| list.as_str());
            for item in list.trim().trim_end_matches(',').split(',') {
                named.insert(path.join(item.trim().replace("::", "/")));
            }
        }
        imports.insert(module, named);
    }
    imports
}

fn top_of(path: &Path) -> &str {
    path.iter().next().unwrap_or_default().to_str().unwrap()
}

#[test]
fn each_folder_imports_only_from_those_below_it() {
    let manual = fs::read_to_string(shipped("docs/development.md")).unwrap();
    let row = Regex::new(r"(?m)^\| `(\w+)(?:/|\.rs)` \|").unwrap();
    let order: Vec<String> = row
        .captures_iter(&manual)
        .map(|found| found[1].into())
        .collect();
    let rank = |path: &Path| order.iter().position(|folder| folder == top_of(path));
    for (module, named) in imports() {
        if ["lib", "main", "properties"].contains(&top_of(&module)) {
            continue;
        }
        assert!(
            rank(&module).is_some(),
            "the manual does not list {module:?}"
        );
        for path in named.iter().filter(|path| rank(path).is_some()) {
            assert!(
                rank(path) >= rank(&module),
                "{module:?} imports {path:?}, which lies above it"
            );
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let imports = imports();
    let mut remaining: BTreeMap<&Path, BTreeSet<&Path>> = BTreeMap::new();
    for (module, named) in &imports {
        let file_of = |path: &PathBuf| {
            path.ancestors()
                .find_map(|above| imports.get_key_value(above))
        };
        let files = named
            .iter()
            .filter_map(file_of)
            .map(|(file, _)| file.as_path());
        // A folder's mod.rs depends on everything that it holds.
        let children = imports
            .keys()
            .filter(|child| child.parent() == Some(module))
            .map(PathBuf::as_path);
        let is_test = |file: &&Path| file.ends_with("properties");
        remaining.insert(
            module,
            files
                .chain(children)
                .filter(|file| file != module && !is_test(file))
                .collect(),
        );
    }
    // Every file on a circle both imports and is imported by another that is left.
    loop {
        let left: BTreeSet<&Path> = remaining.keys().copied().collect();
        let imported: BTreeSet<&Path> = remaining.values().flatten().copied().collect();
        remaining.retain(|file, needs| imported.contains(file) && !needs.is_disjoint(&left));
        if remaining.len() == left.len() {
            break;
        }
    }
    assert!(
        remaining.is_empty(),
        "a circle runs through {:?}",
        remaining.keys()
    );
}

#[test]
fn feedback_is_written_from_the_students_view_alone() {
    let whole_report =
        Regex::new(r"\b(Report|Row|rows|Outcome|PersonView|for_staff|gradebook)\b").unwrap();
    for entry in fs::read_dir(shipped("src/report/feedback")).unwrap() {
        let path = entry.unwrap().path();
        let code = fs::read_to_string(&path).unwrap();
        assert_eq!(
            whole_report.find(&code).map(|found| found.as_str()),
            None,
            "{path:?}"
        );
    }
}

#[test]
fn one_type_name_stands_for_one_type() {
    let declaration =
        Regex::new(r"(?m)^(?:pub(?:\(\w+\))? )?(?:struct|enum|trait|type) (\w+)").unwrap();
    // The library's public names wrap inner types, and the portable runner stands in for Linux's.
    let stand_ins = ["library.rs", "portable.rs"];
    let mut homes = BTreeMap::new();
    for entry in walkdir::WalkDir::new(shipped("src")).into_iter().flatten() {
        let path = entry.path();
        if path.extension().is_none_or(|extension| extension != "rs")
            || stand_ins.iter().any(|name| path.ends_with(name))
        {
            continue;
        }
        for found in declaration.captures_iter(&fs::read_to_string(path).unwrap()) {
            let other = homes.insert(found[1].to_string(), path.to_path_buf());
            assert_eq!(other, None, "{} is in {path:?} too", &found[1]);
        }
    }
}
