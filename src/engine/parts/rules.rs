//! The part that `forbid` and `require` decide. Any breach costs all of it.

use super::added::{nothing_to_check, on_the_program, score_by};
use super::part::{Measured, Part};
use crate::languages::Languages;
use crate::model::{Cause, Finding, PartMethod, PartScore, PartSpec, Problem, Result, Source};
use crate::programs::{CodeFile, RuleBreach, RulesCheck, own_code};
use std::sync::Arc;

struct RulesPart {
    spec: Arc<PartSpec>,
    forbid: Vec<String>,
    require: Vec<String>,
}

pub fn parts_of(problem: &Problem) -> Vec<Box<dyn Part>> {
    let mut parts: Vec<Box<dyn Part>> = Vec::new();
    for spec in &problem.parts {
        if let PartMethod::Rules { forbid, require } = spec.method.clone() {
            parts.push(Box::new(RulesPart {
                spec: spec.clone(),
                forbid,
                require,
            }));
        }
    }
    parts
}

impl Part for RulesPart {
    fn is_added(&self) -> bool {
        true
    }

    fn score(&self, measured: &Measured) -> Result<PartScore> {
        let languages = measured.prepared.executor.languages;
        score_by(
            &self.spec,
            on_the_program(&self.spec, measured, |source| {
                self.findings(source, languages)
            }),
        )
    }
}

impl RulesPart {
    fn findings(&self, source: &Source, languages: &Languages) -> Result<Vec<Finding>> {
        let files = own_code(source, languages)?;
        if files.is_empty() {
            return Ok(nothing_to_check(&self.spec, "no code was handed in"));
        }
        let mut breaches = Vec::new();
        let mut lacking = self.require.clone();
        for (file, cells) in &files {
            let Some(language) = languages.of_source_or_header(&file.name) else {
                continue;
            };
            let written = cells
                .written_files()
                .filter(|(name, _)| language.is_source(name));
            let mut code = vec![file.clone()];
            code.extend(written.map(|(name, text)| CodeFile {
                name: name.into(),
                role: file.role,
                text: text.into(),
            }));
            let check = RulesCheck {
                files: &code,
                language,
                cells,
                forbid: &self.forbid,
                require: &lacking,
            };
            let (forbidden, still_lacking): (Vec<_>, Vec<_>) = check
                .breaches()
                .into_iter()
                .partition(|breach| breach.place.is_some());
            breaches.extend(forbidden);
            lacking = still_lacking
                .into_iter()
                .map(|breach| breach.rule)
                .collect();
        }
        breaches.extend(
            lacking
                .into_iter()
                .map(|rule| RuleBreach { rule, place: None }),
        );
        let mut cost = self.spec.points.clone();
        let finding = |RuleBreach { rule, place }| {
            let text = match place {
                Some(_) => format!("`{rule}` is not allowed here"),
                None => format!("`{rule}` is required, but the code does not use it"),
            };
            Finding::costing(
                &std::mem::take(&mut cost),
                Cause::BrokenRule { rule },
                text,
                place,
            )
        };
        Ok(breaches.into_iter().map(finding).collect())
    }
}
