//! Rust: a Cargo project whose program uses the project's own library.

use super::family::{Family, OwnLibrary};
use crate::model::names::folder_of;
use crate::source::mentions;

const LIBRARY: &str = "library";

pub struct Rust;

impl Family for Rust {
    fn own_library(&self, entry: &str, read: &dyn Fn(&str) -> Vec<u8>) -> Option<OwnLibrary> {
        let sources = folder_of(entry).trim_end_matches("bin/");
        let project = sources.strip_suffix("src/")?;
        let root = format!("{sources}lib.rs");
        let manifest: toml::Table =
            toml::from_slice(&read(&format!("{project}Cargo.toml"))).ok()?;
        let name_in = |table: &str| manifest.get(table)?.get("name")?.as_str();
        let name = name_in("lib").or(name_in("package"))?.replace('-', "_");
        let is_an_identifier = name
            .chars()
            .all(|letter| letter.is_alphanumeric() || letter == '_');
        // `mod lib;` compiles the file as a part of the program.
        let is_a_module = mentions(&read(entry), "mod lib");
        if !is_an_identifier || is_a_module || read(&root).is_empty() {
            return None;
        }
        let output = format!("lib{LIBRARY}.rlib");
        let root = format!("./{root}");
        let command = [
            "rustc",
            "{flags}",
            "--crate-type=rlib",
            "--crate-name",
            LIBRARY,
            "-o",
            &output,
            &root,
        ];
        Some(OwnLibrary {
            command: command.map(String::from).into(),
            link_arguments: vec!["--extern".into(), format!("{name}={output}")],
        })
    }
}
