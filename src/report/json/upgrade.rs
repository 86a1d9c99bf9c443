//! Fills in what reports of earlier releases hold only in the words of their messages. Those words are
//! fixed, as the files are, so this is the one place where they are read back.

use crate::model::{CaseResult, Cause, Finding, OtherBuilds, Outcome, PartScore, Place, Report};
use regex_lite::Regex;
use std::sync::LazyLock;

static PLACE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([^\s:(]+):(\d+)").expect("the pattern is fixed"));

pub fn upgrade(report: &mut Report) {
    for result in report
        .results
        .iter_mut()
        .filter(|result| result.parts.is_empty())
    {
        for case in &mut result.cases {
            if case.fragile && !case.diagnosis.is_empty() {
                case.other_builds = Some(other_builds_in(&case.diagnosis));
            }
        }
        result.parts.push(only_part_of(result));
    }
}

fn other_builds_in(diagnosis: &str) -> OtherBuilds {
    OtherBuilds {
        passes_unoptimised: diagnosis.contains("built without optimisation"),
        fault: diagnosis
            .lines()
            .find(|line| line.contains(" at "))
            .map(Into::into),
    }
}

fn only_part_of(result: &Outcome) -> PartScore {
    let finding = |verdict, text: &str, for_staff| Finding {
        text: String::new(),
        points: None,
        cause: Cause::Verdict { verdict },
        places: PLACE
            .captures_iter(text)
            .filter_map(|found| Place::parse(&found[1], &found[2]))
            .collect(),
        for_staff,
    };
    let of_case = |case: &CaseResult| {
        finding(
            case.verdict,
            &format!("{}\n{}", case.message, case.diagnosis),
            case.hidden || case.for_staff,
        )
    };
    let first_line = result.message.lines().next();
    let mut findings = Vec::from_iter(first_line.map(|line| finding(result.verdict, line, false)));
    findings.extend(result.failures().map(of_case));
    findings.retain(|finding| !finding.places.is_empty());
    PartScore {
        fault: None,
        part: "cases".into(),
        exact_score: result.exact_score.clone(),
        exact_max_score: result.exact_max_score.clone(),
        findings,
    }
}
