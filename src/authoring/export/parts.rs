//! The parts that students can check for themselves: linters, rules and the memory check.

use crate::model::{LinterSetup, PartMethod, PartSpec, Problem, part_label};
use std::collections::BTreeMap;
use toml::{Table, Value};

#[derive(Default)]
pub struct ExportedParts {
    /// The keys `parts` and `starter`.
    pub settings: Table,
    /// By their paths in the export.
    pub files: BTreeMap<String, Vec<u8>>,
    pub left_out: Vec<String>,
}

pub fn is_exported(part: &PartSpec) -> bool {
    !matches!(
        part.method,
        PartMethod::ByHand(_) | PartMethod::StudentTests { .. }
    )
}

impl ExportedParts {
    /// `folder` is what the problem's files go by in the export.
    pub fn of(problem: &Problem, folder: &str) -> Self {
        let mut exported = Self::default();
        let mut tables = Table::new();
        for part in &problem.parts {
            let mut table = Table::new();
            table.insert("points".into(), part.points.to_f64().into());
            match &part.method {
                PartMethod::Linter(setup) => exported.add_linter(
                    setup,
                    &format!("linters/{folder}/{}", tables.len() + 1),
                    &mut table,
                ),
                PartMethod::Rules { forbid, require } => table.extend([
                    ("forbid".into(), forbid.clone().into()),
                    ("require".into(), require.clone().into()),
                ]),
                PartMethod::MemoryCheck
                    if problem.cases[problem.plain_cases()]
                        .iter()
                        .any(|case| !case.hidden) =>
                {
                    _ = table.insert("memory_check".into(), true.into())
                }
                _ => {
                    exported.left_out.push(format!(
                        "the part {}",
                        part_label(&problem.name, &part.name)
                    ));
                    continue;
                }
            }
            tables.insert(part.name.clone(), table.into());
        }
        if tables.is_empty() {
            return exported;
        }
        exported.settings.insert("parts".into(), tables.into());
        for (name, text) in &problem.starter {
            exported
                .files
                .insert(format!("starter/{folder}/{name}"), text.clone());
            exported
                .settings
                .insert("starter".into(), format!("starter/{folder}").into());
        }
        exported
    }

    fn add_linter(&mut self, setup: &LinterSetup, folder: &str, table: &mut Table) {
        let mut set = |key: &str, value: Value| _ = table.insert(key.into(), value);
        for (name, text) in &setup.files {
            self.files.insert(format!("{folder}/{name}"), text.clone());
            if setup.name.is_some() {
                set("linter_config", format!("{folder}/{name}").into());
            }
        }
        match &setup.name {
            Some(name) => set("linter", name.as_str().into()),
            None => set(
                "linter_command",
                Vec::from_iter(
                    setup
                        .command
                        .iter()
                        .map(|word| word.replace("{dir}", folder)),
                )
                .into(),
            ),
        }
        set("per_finding", setup.per_finding.to_f64().into());
        set("allow_silencing", setup.allows_silencing.into());
        if let Some(most) = setup.most_per_rule {
            set("most_per_rule", (most as i64).into());
        }
    }
}
