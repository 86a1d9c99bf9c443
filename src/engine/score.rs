//! From the cases' results to the points of each group, in exact fractions.

use crate::model::{
    CaseResult, Credit, Grade, Group, LegacyRule, Member, Points, Result, Rule, Verdict, bail, text,
};
use std::collections::BTreeMap;

/// Runs a package's grader with these arguments on this input, and returns what it prints.
pub type Grader<'a> = &'a dyn Fn(&[String], &[u8]) -> Result<Vec<u8>>;

/// The most that a group can earn. Zero where only a validator knows.
pub fn max_score(group: &Group) -> Points {
    let members = |per_case: Points| {
        let of_member = move |member: &Member| {
            if let Member::Group(inner) = member {
                max_score(inner)
            } else {
                per_case.clone()
            }
        };
        group
            .members
            .iter()
            .filter(|member| !is_ignored(member, group))
            .map(of_member)
    };
    match &group.rule {
        Rule::Each(points) | Rule::All(points) | Rule::PassFail(points) => points.clone(),
        Rule::Sum => members(Points::default()).sum(),
        Rule::Least => members(Points::default()).min().unwrap_or_default(),
        Rule::Legacy(rule) => rule
            .best_score
            .clone()
            .unwrap_or_else(|| aggregate(rule, members(rule.accept_score.clone()).collect())),
    }
}

fn is_ignored(member: &Member, parent: &Group) -> bool {
    matches!((member, &parent.rule), (Member::Group(inner), Rule::Legacy(rule)) if inner.name == "sample" && rule.has("ignore_sample"))
}

fn aggregate(rule: &LegacyRule, scores: Vec<Points>) -> Points {
    let count = scores.len();
    match rule.last_of(&["sum", "avg", "min", "max"]) {
        "min" => scores.into_iter().min().unwrap_or_default(),
        "max" => scores.into_iter().max().unwrap_or_default(),
        "avg" => scores.into_iter().sum::<Points>().share(count),
        _ => scores.into_iter().sum(),
    }
}

/// By group name; the whole problem is the empty name.
pub fn grades(
    root: &Group,
    cases: &[CaseResult],
    grader: Grader,
) -> Result<BTreeMap<String, Grade>> {
    let mut scorer = Scorer {
        root,
        cases,
        grader,
        grades: BTreeMap::new(),
    };
    let mut whole = scorer.grade(root)?;
    // Outside legacy packages, a problem is accepted in part as soon as it scores.
    if !matches!(root.rule, Rule::Legacy(_)) && !whole.score.is_zero() {
        whole.verdict = if whole.score < max_score(root) {
            Verdict::Ac
        } else {
            whole.verdict
        };
    }
    scorer.grades.insert(String::new(), whole);
    Ok(scorer.grades)
}

struct Scorer<'a> {
    root: &'a Group,
    cases: &'a [CaseResult],
    grader: Grader<'a>,
    grades: BTreeMap<String, Grade>,
}

impl Scorer<'_> {
    fn grade(&mut self, group: &Group) -> Result<Grade> {
        let all_pass = |cases: Vec<usize>| {
            cases
                .into_iter()
                .all(|index| self.cases[index].verdict == Verdict::Ac)
        };
        let (is_open, is_solved) = (
            group
                .requires
                .iter()
                .all(|name| all_pass(self.root.cases_of(name))),
            all_pass(group.cases()),
        );
        let score = match &group.rule {
            Rule::Legacy(rule) => {
                return self
                    .legacy(group, rule)
                    .inspect(|grade| _ = self.grades.insert(group.name.clone(), grade.clone()));
            }
            _ if !is_open => Points::default(),
            Rule::PassFail(points) => {
                if let Some(index) = group
                    .cases()
                    .into_iter()
                    .find(|&index| self.cases[index].credit.is_some() && !group.name.is_empty())
                {
                    bail!(
                        Course,
                        "the validator scored the case {}, but its group is pass-fail",
                        self.cases[index].name
                    );
                }
                if is_solved {
                    points.clone()
                } else {
                    Points::default()
                }
            }
            Rule::Each(points) => self.shared(group, &points.share(group.members.len()))?,
            Rule::All(points) => self
                .scores(group, Some(points))?
                .into_iter()
                .min()
                .unwrap_or_default(),
            Rule::Sum => self.scores(group, None)?.into_iter().sum(),
            Rule::Least => self
                .scores(group, None)?
                .into_iter()
                .min()
                .unwrap_or_default(),
        };
        let grade = Grade {
            verdict: if is_solved { Verdict::Ac } else { Verdict::Wa },
            score,
        };
        self.grades.insert(group.name.clone(), grade.clone());
        Ok(grade)
    }

    /// Plain passes are counted rather than added, as adding fractions is slow.
    fn shared(&self, group: &Group, worth: &Points) -> Result<Points> {
        let (credited, plain): (Vec<&CaseResult>, Vec<&CaseResult>) = group
            .cases()
            .into_iter()
            .map(|index| &self.cases[index])
            .partition(|case| case.credit.is_some());
        let passes = Points::whole(
            plain
                .iter()
                .filter(|case| case.verdict == Verdict::Ac)
                .count(),
        );
        credited
            .into_iter()
            .map(|case| case_score(case, Some(worth)))
            .chain([Ok(worth * &passes)])
            .sum()
    }

    fn scores(&mut self, group: &Group, worth: Option<&Points>) -> Result<Vec<Points>> {
        let score = |member: &Member| match member {
            Member::Case(index) => case_score(&self.cases[*index], worth),
            Member::Group(inner) => Ok(self.grade(inner)?.score),
        };
        group.members.iter().map(score).collect()
    }

    fn legacy(&mut self, group: &Group, rule: &LegacyRule) -> Result<Grade> {
        let mut grades = Vec::new();
        for member in &group.members {
            let grade = match member {
                Member::Group(inner) => self.grade(inner)?,
                Member::Case(index) => {
                    let CaseResult {
                        verdict, credit, ..
                    } = self.cases[*index];
                    let score = match (verdict, credit) {
                        (Verdict::Ac, Some(Credit::Points(points))) => Points::written_as(points),
                        (_, Some(Credit::Share(share))) => {
                            &rule.accept_score * &Points::written_as(share)
                        }
                        (Verdict::Ac, None) => rule.accept_score.clone(),
                        _ => rule.reject_score.clone(),
                    };
                    Grade { verdict, score }
                }
            };
            if grade.verdict != Verdict::Skip && !is_ignored(member, group) {
                grades.push(grade);
            }
            if rule.stop_on_reject
                && grades
                    .last()
                    .is_some_and(|grade| grade.verdict != Verdict::Ac)
            {
                break;
            }
        }
        let grade = match grades.iter().find(|grade| grade.verdict != Verdict::Ac) {
            _ if grades.is_empty() => Grade {
                verdict: Verdict::Skip,
                score: Points::default(),
            },
            _ if rule.custom_grader => self.ask_grader(rule, &grades)?,
            failed => {
                let is_forgiven = rule.last_of(&["worst_error", "first_error", "always_accept"])
                    == "always_accept"
                    || (rule.has("accept_if_any_accepted")
                        && grades.iter().any(|grade| grade.verdict == Verdict::Ac));
                let verdict = failed
                    .filter(|_| !is_forgiven)
                    .map_or(Verdict::Ac, |grade| grade.verdict);
                Grade {
                    verdict,
                    score: aggregate(rule, grades.into_iter().map(|grade| grade.score).collect()),
                }
            }
        };
        Ok(if grade.verdict.is_failure() {
            Grade {
                score: rule.reject_score.clone(),
                ..grade
            }
        } else {
            grade
        })
    }

    fn ask_grader(&self, rule: &LegacyRule, grades: &[Grade]) -> Result<Grade> {
        const NAMES: [(&str, Verdict); 6] = [
            ("AC", Verdict::Ac),
            ("WA", Verdict::Wa),
            ("TLE", Verdict::Tle),
            ("RTE", Verdict::Re),
            ("RTE", Verdict::Mle),
            ("WA", Verdict::Ole),
        ];
        let line = |grade: &Grade| {
            format!(
                "{} {}\n",
                NAMES
                    .iter()
                    .find(|(_, verdict)| *verdict == grade.verdict)
                    .map_or("JE", |(name, _)| name),
                grade.score.to_f64()
            )
        };
        let said = (self.grader)(
            &rule.grader_flags,
            grades.iter().map(line).collect::<String>().as_bytes(),
        )?;
        if let [name, score] = String::from_utf8_lossy(&said)
            .split_whitespace()
            .collect::<Vec<_>>()[..]
            && let (Some((_, verdict)), Some(score)) = (
                NAMES.iter().find(|(known, _)| *known == name),
                Points::parse(score),
            )
        {
            return Ok(Grade {
                verdict: *verdict,
                score,
            });
        }
        bail!(
            Course,
            "the grader printed `{}`, not a verdict and a score",
            text::head(&said, 1)
        )
    }
}

/// `worth` is absent where the score is unbounded.
fn case_score(case: &CaseResult, worth: Option<&Points>) -> Result<Points> {
    Ok(match (case.credit, worth) {
        // A sample is worth nothing, whatever its validator gives.
        (_, Some(worth)) if worth.is_zero() => Points::default(),
        (Some(Credit::Points(points)), _)
            if points < 0.0 || worth.is_some_and(|worth| points > worth.to_f64() + 1e-6) =>
        {
            bail!(
                Course,
                "the validator gave the case {} {points} points, outside what it is worth",
                case.name
            )
        }
        (Some(Credit::Points(points)), _) => worth
            .into_iter()
            .cloned()
            .chain([Points::written_as(points)])
            .min()
            .unwrap_or_default(),
        (Some(Credit::Share(share)), Some(worth)) => worth * &Points::written_as(share),
        _ if case.verdict != Verdict::Ac => Points::default(),
        (None, Some(worth)) => worth.clone(),
        (_, None) => {
            bail!(
                Course,
                "the validator wrote no score.txt for the case {}, whose score is unbounded",
                case.name
            )
        }
    })
}
